//! The text form. It is read with one token of lookahead and no recursion.

mod lexer;
mod printer;

use altitude_base::{Diagnostic, Errors, Span};
use logos::{Lexer, Logos};

use self::lexer::Token;
use crate::syntax::{Function, Instruction, Item, Literal, Parameter, Program, TypeName};

type Parsed<T> = Result<T, Diagnostic>;

pub(crate) fn read(text: &str) -> Result<Program, Vec<Diagnostic>> {
    let mut parser = Parser {
        lexer: Token::lexer(text),
        token: Token::End,
        previous: Span::NONE,
        errors: Errors::default(),
    };
    parser.advance();
    let program = parser.program();
    parser.errors.check().map(|()| program)
}

struct Parser<'a> {
    /// Stands at `token`.
    lexer: Lexer<'a, Token>,
    token: Token,
    /// The span of the token before.
    previous: Span,
    errors: Errors,
}

impl<'a> Parser<'a> {
    /// `program = function*`
    fn program(&mut self) -> Program {
        let mut functions = Vec::new();
        while self.token != Token::End && !self.errors.is_full() {
            match self.function() {
                Ok(function) => functions.push(function),
                Err(error) => {
                    self.errors.report(|| error);
                    self.skip_to(&[Token::CloseBrace]);
                    self.advance();
                }
            }
        }
        Program { functions }
    }

    /// `function = FUNCTION parameters? annotation? "{" item* "}"`
    fn function(&mut self) -> Parsed<Function> {
        let span = self.span();
        match self.lexer.slice() {
            "from" => return Err(Diagnostic::unsupported(span, "importing")),
            "struct" => return Err(Diagnostic::unsupported(span, "a struct")),
            _ => {}
        }
        let name = self.expect(Token::Function, "a function, such as `@main`")?[1..].to_owned();
        let args = self.parameters()?;
        let result = self.annotation()?;
        self.expect(Token::OpenBrace, "`{`")?;
        let mut instrs = Vec::new();
        while !matches!(self.token, Token::CloseBrace | Token::End) && !self.errors.is_full() {
            match self.item() {
                Ok(item) => instrs.push(item),
                Err(error) => {
                    self.errors.report(|| error);
                    self.skip_to(&[Token::Semicolon, Token::CloseBrace]);
                    self.eat(Token::Semicolon);
                }
            }
        }
        self.expect(Token::CloseBrace, "`}`")?;
        Ok(Function { name, args, result, instrs, span, end: self.previous })
    }

    /// `parameters = "(" (WORD ":" type) % "," ")"`
    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        let mut parameters = Vec::new();
        if !self.eat(Token::OpenParen) {
            return Ok(parameters);
        }
        while !self.eat(Token::CloseParen) {
            if !parameters.is_empty() {
                self.expect(Token::Comma, "`,` or `)`")?;
            }
            let start = self.span();
            let name = self.expect(Token::Word, "a parameter")?.to_owned();
            self.expect(Token::Colon, "`:` and the parameter's type")?;
            let ty = self.ty()?;
            parameters.push(Parameter { name, ty, span: start.to(self.previous) });
        }
        Ok(parameters)
    }

    /// `annotation = ":" type`
    fn annotation(&mut self) -> Parsed<Option<TypeName>> {
        self.eat(Token::Colon).then(|| self.ty()).transpose()
    }

    /// `type = WORD | "ptr" "<" type ">"`
    fn ty(&mut self) -> Parsed<TypeName> {
        let mut depth = 0;
        let base = loop {
            let span = self.span();
            let word = self.expect(Token::Word, "a type")?;
            if !self.eat(Token::OpenAngle) {
                break word.to_owned();
            }
            if word != "ptr" {
                return Err(Diagnostic::error(span, "only `ptr` takes a type parameter"));
            }
            depth = TypeName::deeper(depth).map_err(|message| Diagnostic::error(span, message))?;
        };
        for _ in 0..depth {
            self.expect(Token::CloseAngle, "`>`")?;
        }
        Ok(TypeName { base, depth })
    }

    /// `item = LABEL ":" | (WORD annotation? "=")? ("const" literal | WORD operands) ";"`
    fn item(&mut self) -> Parsed<Item> {
        let start = self.span();
        if self.token == Token::Label {
            let label = self.advance()[1..].to_owned();
            self.expect(Token::Colon, "`:` after the label")?;
            return Ok(Item::Label(label, start));
        }
        let mut instruction = Instruction::default();
        let mut word = self.expect(Token::Word, "an instruction or a label")?;
        if matches!(self.token, Token::Colon | Token::Equals) {
            instruction.dest = Some(word.to_owned());
            instruction.ty = self.annotation()?;
            self.expect(Token::Equals, "`=`")?;
            word = self.expect(Token::Word, "an operation")?;
        }
        instruction.op = word.to_owned();
        if word == "const" {
            instruction.value = Some(self.literal()?);
        } else {
            self.operands(&mut instruction);
        }
        instruction.span = start.to(self.previous);
        if self.token == Token::Number && word != "const" {
            let help = "operands are variables: give the number a name with `const` first";
            return Err(self.expected("a variable").with_help(help));
        }
        self.expect(Token::Semicolon, "`;`")?;
        Ok(Item::Instruction(instruction))
    }

    /// `operands = (WORD | FUNCTION | LABEL)*`
    fn operands(&mut self, instruction: &mut Instruction) {
        loop {
            match self.token {
                Token::Word => instruction.args.push(self.advance().to_owned()),
                Token::Function => instruction.funcs.push(self.advance()[1..].to_owned()),
                Token::Label => instruction.labels.push(self.advance()[1..].to_owned()),
                _ => return,
            }
        }
    }

    /// `literal = NUMBER | CHAR | "true" | "false"`
    fn literal(&mut self) -> Parsed<Literal> {
        let literal = match (self.token, self.lexer.slice()) {
            (Token::Number, digits) => digits.parse().map(Literal::Int).unwrap_or_else(|_| {
                Literal::Float(digits.parse().expect("every number token is a float to Rust"))
            }),
            (Token::Char, quoted) => Literal::Char(lexer::character(quoted)),
            (Token::Word, "true") => Literal::Bool(true),
            (Token::Word, "false") => Literal::Bool(false),
            (Token::Word, "nullptr") => {
                return Err(Diagnostic::unsupported(self.span(), "`nullptr`"));
            }
            _ => return Err(self.expected("a number, a character, `true` or `false`")),
        };
        self.advance();
        Ok(literal)
    }

    fn span(&self) -> Span {
        self.lexer.span().into()
    }

    /// Passes the current token, and returns its text.
    fn advance(&mut self) -> &'a str {
        let text = self.lexer.slice();
        self.previous = self.span();
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Stray));
        text
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    fn skip_to(&mut self, tokens: &[Token]) {
        while self.token != Token::End && !tokens.contains(&self.token) {
            self.advance();
        }
    }

    fn expect(&mut self, token: Token, what: &str) -> Parsed<&'a str> {
        if self.token == token { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        if self.token == Token::End {
            return Diagnostic::error(self.previous, format!("expected {what}, but the file ends"));
        }
        let found = self.lexer.slice().replace(char::is_control, "\u{fffd}");
        Diagnostic::error(self.span(), format!("expected {what}, found `{found}`"))
    }
}

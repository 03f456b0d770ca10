//! Reading operands, operations and terminators.

use altitude_base::{
    BinOp, Comparison, Conversion, Declarations, Diagnostic, Format, Intrinsic, Name, Piece,
    Scalar, Span, Symbol, Type, UnOp, counted,
};

use super::Token;
use super::intrinsics::TYPED;
use super::read_declarations::declared_twice;
use super::reader::{Read, Reader};
use super::{ACCESSES, CONVERSIONS, MODES, UNSIGNED};
use crate::{Address, Constant, Op, Slot, Terminator};

/// The names of the function being read, and what they stand for.
pub trait Scope {
    /// What its operations take as operands.
    type Operand: Copy;
    /// What its terminators jump to.
    type Target: Copy;

    /// The declarations of the module.
    fn declarations(&self) -> &Declarations;

    /// The address of the slot `name`, if there is one.
    fn slot(&self, name: &str) -> Option<Constant>;

    /// Where `name` was declared in this function, if it has been.
    fn declared(&self, name: &str) -> Option<Span>;

    /// The register `name`, which is used at `span`.
    fn register(&mut self, name: Name, span: Span) -> Read<Self::Operand>;

    /// `constant` as an operand.
    fn constant(&mut self, constant: Constant) -> Self::Operand;

    /// The label `name`, which is used at `span`.
    fn target(&mut self, name: Name, span: Span) -> Self::Target;

    /// The operands of the `param` lines since the last call, if calls may be written that way.
    fn take_params(&mut self) -> Option<Vec<Self::Operand>> {
        None
    }

    /// Takes the address of a variable, if one is next and variables have addresses.
    fn variable_address(&mut self, _: &mut Reader<'_>) -> Read<Option<Self::Operand>> {
        Ok(None)
    }

    /// The address of the slot, global or function `name`, if there is one.
    fn object(&self, name: &str) -> Option<Constant> {
        self.slot(name).or_else(|| self.declarations().find(name).map(Constant::Symbol))
    }

    /// Checks that `name` is free to be declared at `span`.
    fn claim(&self, name: &str, span: Span) -> Read<()> {
        match (self.declared(name), self.declarations().find(name)) {
            (Some(earlier), _) => Err(declared_twice(name, span, earlier)),
            (_, Some(_)) => Err(Diagnostic::error(
                span,
                format!("`{name}` is the name of a function or global"),
            )),
            _ => Ok(()),
        }
    }
}

impl Reader<'_> {
    /// Takes `name size 8 align 4`, which follows the word `slot`.
    pub fn slot(&mut self, scope: &impl Scope) -> Read<(Name, Slot, Span)> {
        let (span, name) = (self.span(), self.name()?);
        scope.claim(&name, span)?;
        let (size, align) = self.layout()?;
        Ok((name.clone(), Slot::new(Some(name), size, align), span))
    }

    /// Takes a label that is jumped to.
    pub fn target<S: Scope>(&mut self, scope: &mut S) -> Read<S::Target> {
        let (span, name) = (self.span(), self.label()?);
        Ok(scope.target(name, span))
    }

    /// Takes an operand.
    pub fn operand<S: Scope>(&mut self, scope: &mut S) -> Read<S::Operand> {
        if let Some(address) = scope.variable_address(self)? {
            return Ok(address);
        }
        if let Some(constant) = self.constant(scope)? {
            return Ok(scope.constant(constant));
        }
        let (span, name) = (self.span(), self.name().map_err(|_| self.expected("an operand"))?);
        if scope.object(&name).is_some() {
            let message = format!("`{name}` is in memory, so it cannot be an operand");
            return Err(Diagnostic::error(span, message)
                .with_help(format!("load it first, or write `&{name}`")));
        }
        scope.register(name, span)
    }

    fn constant(&mut self, scope: &impl Scope) -> Read<Option<Constant>> {
        let words =
            [(true.into(), "true"), (false.into(), "false"), (Scalar::zero(Type::Ptr), "null")];
        if let Some(value) = self.one_of(&words) {
            return Ok(Some(value.into()));
        }
        if self.at_number() {
            return Ok(Some(self.literal()?.into()));
        }
        if self.eat("&") {
            return self
                .object(scope)
                .map(Some)
                .ok_or_else(|| self.expected("a slot, a global or a function"));
        }
        // `undef(i32)` and `f64(0x7ff0000000000000)`, which `switch undef (1: B1)` is not.
        let ty = Type::ALL.iter().copied().find(|ty| ty.name() == self.peek(0));
        let is_bits = ty.is_some() && self.peek(2).starts_with("0x");
        let is_undef =
            self.peek(0) == "undef" && Type::ALL.iter().any(|ty| ty.name() == self.peek(2));
        if !(is_bits || is_undef) || self.peek(1) != "(" {
            return Ok(None);
        }
        self.position += 2;
        let constant = match ty {
            Some(ty) => Scalar::from_bits(ty, self.integer()?).into(),
            None => Constant::Undef(self.ty()?),
        };
        self.expect(")")?;
        Ok(Some(constant))
    }

    /// Takes the name of a slot, global or function if one is next, and gives its address.
    fn object(&mut self, scope: &impl Scope) -> Option<Constant> {
        let start = self.position;
        let is_reserved = matches!(self.peek(0), "call" | "true" | "false" | "null");
        let address =
            self.name().ok().filter(|_| !is_reserved).and_then(|name| scope.object(&name));
        if address.is_none() {
            self.position = start;
        }
        address
    }

    /// Whether the line assigns to a register, and does not store to memory.
    pub fn at_assignment(&mut self, scope: &impl Scope) -> bool {
        let start = self.position;
        let assigns = self.peek(1) == "=" && self.object(scope).is_none();
        self.position = start;
        assigns
    }

    /// Takes an operation that has no destination: a store, a call or an intrinsic.
    pub fn effect<S: Scope>(&mut self, scope: &mut S) -> Read<Op<S::Operand>> {
        if let Some(op) = self.call_or_intrinsic(scope)? {
            return Ok(op);
        }
        let unknown = self.expected("an instruction");
        if !matches!((self.peek(0), self.peek(1)), ("*", _) | (_, "=" | "[" | "(")) {
            return Err(unknown);
        }
        let Ok(at) = self.place_or_operand(scope)? else { return Err(unknown) };
        self.expect("=")?;
        let value = self.operand(scope)?;
        Ok(Op::Store(self.one_of(ACCESSES).unwrap_or_default(), at, value))
    }

    /// Takes an operation whose result goes to a register of type `ty`.
    pub fn operation<S: Scope>(&mut self, scope: &mut S, ty: Type) -> Read<Op<S::Operand>> {
        if let Some(op) = self.call_or_intrinsic(scope)? {
            return Ok(op);
        }
        if self.peek(1) == "(" && self.eat("select") {
            let (span, operands) = (self.span(), self.list(|reader| reader.operand(scope))?);
            let [test, a, b] = operands[..] else {
                return Err(Diagnostic::error(span, "`select` takes three operands"));
            };
            return Ok(Op::Select(test, a, b));
        }
        if self.eat("(") {
            let to = self.ty()?;
            self.expect(")")?;
            let operand = self.operand(scope)?;
            let how = match self.eat("lane") {
                true => Conversion::Lane(self.integer()?),
                false => self.one_of(CONVERSIONS).unwrap_or(Conversion::Signed),
            };
            return Ok(Op::Convert(how, to, operand));
        }
        let is_next =
            |op: &&UnOp| op.symbol(ty) == self.peek(0) && op.is_named() == (self.peek(1) == "(");
        if let Some(&op) = UnOp::ALL.iter().find(is_next).filter(|_| !self.at_number()) {
            self.advance();
            self.eat("(");
            let operand = self.operand(scope)?;
            if op.is_named() {
                self.expect(")")?;
            }
            return Ok(Op::Unary(op, operand));
        }

        let left = match self.place_or_operand(scope)? {
            Ok(at) => return Ok(Op::Load(ty, self.one_of(ACCESSES).unwrap_or_default(), at)),
            Err(operand) => operand,
        };
        if ty == Type::Ptr && self.eat("+") {
            return Ok(Op::Address(self.offset(scope, left)?));
        }
        if let Some((test, right)) = self.comparison(scope)? {
            return Ok(Op::Compare(test, left, right));
        }
        let symbol = self.peek(0);
        let operators = BinOp::ALL.iter().chain(BinOp::EXCESSES).chain(BinOp::SHUFFLES);
        let mut operators = operators.filter(|op| op.symbol() == symbol);
        let Some(&signed) = operators.next() else { return Ok(Op::Copy(left)) };
        self.advance();
        let right = self.operand(scope)?;
        let unsigned = operators.find(|op| op.is_unsigned());
        let op = unsigned.copied().filter(|_| self.one_of(UNSIGNED).is_some()).unwrap_or(signed);
        Ok(Op::Binary(op, self.one_of(MODES).unwrap_or_default(), left, right))
    }

    /// Takes `*p`, `a[i * 4]` or the name of an object; or else the operand that is there.
    fn place_or_operand<S: Scope>(
        &mut self,
        scope: &mut S,
    ) -> Read<Result<Address<S::Operand>, S::Operand>> {
        if self.eat("*") {
            return Ok(Ok(Address::at(self.operand(scope)?)));
        }
        let object = if self.peek(1) == "(" { None } else { self.object(scope) };
        let base = match object {
            Some(address) => scope.constant(address),
            None => self.operand(scope)?,
        };
        if !self.eat("[") {
            return Ok(if object.is_some() { Ok(Address::at(base)) } else { Err(base) });
        }
        let at = self.offset(scope, base)?;
        self.expect("]")?;
        Ok(Ok(at))
    }

    fn offset<S: Scope>(&mut self, scope: &mut S, base: S::Operand) -> Read<Address<S::Operand>> {
        let index = self.operand(scope)?;
        Ok(Address::element(base, index, if self.eat("*") { self.integer()? } else { 1 }))
    }

    /// Takes the rest of a comparison, if one is next.
    fn comparison<S: Scope>(&mut self, scope: &mut S) -> Read<Option<(Comparison, S::Operand)>> {
        let Some(&test) = Comparison::ALL.iter().find(|test| self.eat(test.symbol())) else {
            return Ok(None);
        };
        let right = self.operand(scope)?;
        Ok(Some((if self.one_of(UNSIGNED).is_some() { test.unsigned() } else { test }, right)))
    }

    fn call_or_intrinsic<S: Scope>(&mut self, scope: &mut S) -> Read<Option<Op<S::Operand>>> {
        let is_tail_call = self.peek(1) == "call" && self.eat("tail");
        if self.eat("call") {
            return self.call(scope).map(|call| Some(call.with_tail_call(is_tail_call)));
        }
        if self.peek(1) != "(" {
            return Ok(None);
        }
        if let Some(what) = Intrinsic::NAMED.iter().find(|what| self.eat(what.name())) {
            return Ok(Some(Op::intrinsic(
                what.clone(),
                self.list(|reader| reader.operand(scope))?,
            )));
        }
        if let Some(make) = TYPED.iter().find(|make| self.eat(make(Type::I64).name())) {
            let operands = self.list(|reader| reader.operand(scope))?;
            self.expect("as")?;
            return Ok(Some(Op::intrinsic(make(self.ty()?), operands)));
        }
        if self.eat("asm") {
            let operands = self.list(|reader| reader.operand(scope))?;
            return Ok(Some(Op::intrinsic(Intrinsic::Assembly(self.assembly()?.into()), operands)));
        }
        if self.eat("va_arg") {
            let operands = self.list(|reader| reader.operand(scope))?;
            self.expect("as")?;
            return Ok(Some(Op::intrinsic(Intrinsic::VaArg(self.param()?), operands)));
        }
        if !self.eat("print") {
            return Ok(None);
        }
        self.advance();
        let (span, template) = (self.span(), self.quoted_text(Token::String)?);
        let pieces = pieces(&template).ok_or_else(|| {
            Diagnostic::error(span, "braces must hold a format, as in `{decimal}`, or be doubled")
        })?;
        let mut operands = Vec::new();
        while self.eat(",") {
            operands.push(self.operand(scope)?);
        }
        self.expect(")")?;
        Ok(Some(Op::intrinsic(Intrinsic::print(pieces), operands)))
    }

    fn call<S: Scope>(&mut self, scope: &mut S) -> Read<Op<S::Operand>> {
        // In `call ptr(0x10)(a)`, the callee is a constant even if a function is called `ptr`.
        let is_constant = matches!([1, 3, 4].map(|ahead| self.peek(ahead)), ["(", ")", "(" | ","]);
        let (span, object) = (self.span(), if is_constant { None } else { self.object(scope) });
        let callee = match object {
            Some(address) => scope.constant(address),
            None => self.operand(scope)?,
        };
        let args = if self.peek(0) == ","
            && let Some(params) = scope.take_params()
        {
            self.advance();
            let (span, count) = (self.span(), self.integer::<usize>()?);
            if count != params.len() {
                let message = format!(
                    "the call takes {count}, but follows {}",
                    counted(params.len(), "`param` line")
                );
                return Err(Diagnostic::error(span, message));
            }
            params
        } else {
            self.list(|reader| reader.operand(scope))?
        };
        let signature = match object {
            _ if self.eat("as") => self.signature(false)?.0.into(),
            Some(Constant::Symbol(Symbol::Function(id))) => {
                scope.declarations().function(id).signature().clone()
            }
            _ => {
                return Err(Diagnostic::error(
                    span,
                    "a call through a pointer needs `as` and a signature",
                ));
            }
        };
        Ok(Op::call(callee, signature, args))
    }

    /// Takes `if` or `ifFalse`, and tells whether it was the first.
    pub(crate) fn branch_keyword(&mut self) -> Option<bool> {
        [(true, "if"), (false, "ifFalse")]
            .into_iter()
            .find(|(_, word)| self.keyword(word))
            .unzip()
            .0
    }

    /// Takes a terminator, if one is next. `otherwise` gives a branch its second target when the
    /// line does not, with `else`.
    pub fn terminator<S: Scope>(
        &mut self,
        scope: &mut S,
        otherwise: impl FnOnce(&mut Self, &mut S) -> Read<S::Target>,
    ) -> Read<Option<Terminator<S::Operand, S::Target>>> {
        Ok(Some(if self.keyword("goto") {
            Terminator::Jump(self.target(scope)?)
        } else if let Some(on_true) = self.branch_keyword() {
            let left = self.operand(scope)?;
            let comparison = if on_true { self.comparison(scope)? } else { None };
            let flag_test = if on_true { Comparison::Ne } else { Comparison::Eq };
            let (test, right) =
                comparison.unwrap_or_else(|| (flag_test, scope.constant(false.into())));
            self.expect("goto")?;
            let then = self.target(scope)?;
            let otherwise =
                if self.eat("else") { self.target(scope)? } else { otherwise(self, scope)? };
            Terminator::Branch { test, left, right, then, otherwise }
        } else if self.keyword("switch") {
            let value = self.operand(scope)?;
            let cases = self.list(|reader| {
                let case = reader.integer()?;
                reader.expect(":")?;
                Ok((case, reader.target(scope)?))
            })?;
            self.expect("else")?;
            Terminator::switch(value, cases, self.target(scope)?)
                .with_computed_goto(self.eat("computed"))
        } else if self.keyword("return") {
            Terminator::Return(if matches!(self.peek(0), "\n" | ";") {
                None
            } else {
                Some(self.operand(scope)?)
            })
        } else if self.keyword("trap") {
            Terminator::Trap(self.quoted_text(Token::String)?.into())
        } else {
            return Ok(None);
        }))
    }
}

/// The inverse of [`Piece::template`].
pub(crate) fn pieces(mut template: &str) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    while let Some(brace) = template.find(['{', '}']) {
        let (text, rest) = template.split_at(brace);
        pieces.push(Piece::Text(text.into()));
        let name;
        if rest.starts_with("{{") || rest.starts_with("}}") {
            pieces.push(Piece::Text(rest[..1].into()));
            template = &rest[2..];
        } else {
            (name, template) = rest.strip_prefix('{')?.split_once('}')?;
            pieces.push(Piece::Value(*Format::ALL.iter().find(|format| format.name() == name)?));
        }
    }
    pieces.push(Piece::Text(template.into()));
    Some(pieces)
}

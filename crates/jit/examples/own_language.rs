//! A Lisp with closures, `match`, tail calls and checked integers, as a read-eval-print loop. Each input
//! is built as a typed tree, optimized, compiled into this process, and called.
//!
//! A value is a word: twice an integer, or one more than an object's address. An object's header is the
//! number of its constructor. A closure's is the complement of its arity, and its code comes next.

use std::mem::take;

use altitude_jit::base::{BinOp, Binding, Comparison, Diagnostic, FuncId, Linkage};
use altitude_jit::base::{Sources, Span, Type};
use altitude_jit::hir::{Builder, ExprId, TypeId, VarId};
use altitude_jit::{Engine, Level, catch};

type Result<T> = std::result::Result<T, Diagnostic>;
type Tree = Result<ExprId>;

fn error(span: Span, message: &str) -> Diagnostic {
    Diagnostic::error(span, message)
}

/// A word, or with `items` a list, and where it is in the text.
#[derive(Default)]
struct Form {
    word: String,
    items: Vec<Form>,
    span: Span,
}

/// The forms of `text`, which lies at `start` among the sources.
fn read(text: &str, start: usize) -> Result<Vec<Form>> {
    let (mut open, mut items, mut rest) = (Vec::new(), Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let length = rest.find(|c: char| c.is_whitespace() || "()".contains(c));
        let (word, after) = rest.split_at(length.unwrap_or(rest.len()).max(1));
        let span = Span::new(start + text.len() - rest.len(), start + text.len() - after.len());
        match word {
            "(" => open.push((span, take(&mut items))),
            ")" => {
                let (first, outer) = open.pop().ok_or(error(span, "nothing is open"))?;
                let inner = std::mem::replace(&mut items, outer);
                items.push(Form { items: inner, span: first.to(span), ..Form::default() });
            }
            _ => items.push(Form { word: word.into(), span, ..Form::default() }),
        }
        rest = after.trim_start();
    }
    open.pop().map_or(Ok(items), |(span, _)| Err(error(span, "this is never closed")))
}

impl Form {
    /// The first item and the others. A word stands for a list of just itself.
    fn split(&self) -> (&Self, &[Self]) {
        self.items.split_first().unwrap_or((self, &[]))
    }

    fn key(&self) -> (String, usize) {
        (self.split().0.word.clone(), self.split().1.len())
    }

    fn number(&self) -> Option<i64> {
        self.word.parse::<i64>().ok()?.checked_mul(2)
    }
}

/// What outlasts an input: each function and each constructor, with its arity.
type Known = Vec<(String, usize)>;

struct Translator {
    b: Builder,
    word: TypeId,
    known: Known,
    scope: Vec<(String, VarId)>,
}

impl Translator {
    fn new(known: Known) -> Self {
        let b = Builder::new();
        Self { word: b.types().plain(Type::I64), b, known, scope: Vec::new() }
    }

    /// The function `name`, declared if it is new. Before its `arity` values it takes its closure.
    fn function(&mut self, name: &str, arity: usize, linkage: Linkage) -> FuncId {
        self.b.declarations().find_function(name).unwrap_or_else(|| {
            let ty = self.b.types_mut().function(vec![self.word; 1 + arity], self.word);
            let id = self.b.declare_function(name, ty);
            self.b.declarations_mut().function_mut(id).set_linkage(linkage);
            id
        })
    }

    /// Gives the function `id` its body, which finds what is now in scope in its closure.
    fn define(&mut self, id: FuncId, params: &[Form], body: &Form) -> Result<()> {
        let names = ["closure ()"].into_iter().chain(params.iter().map(|param| &*param.word));
        let variables = self.b.begin(id, names.clone().map(|name| (name, body.span)));
        let (outer, mut steps) = (take(&mut self.scope), Vec::new());
        for (position, (name, _)) in (2..).zip(&outer) {
            let value = self.field(variables[0], position);
            let (variable, declaration) = self.b.declare(&**name, value);
            self.scope.push((name.clone(), variable));
            steps.push(declaration);
        }
        self.scope.extend(names.map(String::from).zip(variables));
        let result = self.expression(body, true)?;
        steps.push(self.b.return_value(result));
        let body = self.b.block(steps);
        self.b.end(body);
        self.scope = outer;
        Ok(())
    }

    fn expression(&mut self, form: &Form, is_tail: bool) -> Tree {
        let ((head, rest), word) = (form.split(), self.word);
        let local = |name: &str| self.scope.iter().rfind(|(own, _)| own == name).map(|&(_, id)| id);
        let is_direct = local(&head.word).is_none() && self.known.contains(&form.key());
        Ok(match (&*head.word, rest) {
            _ if let Some(number) = form.number() => self.b.at(form.span).int(number, word),
            _ if let Some(variable) = local(&form.word) => self.b.at(form.span).var(variable),
            _ if let Some(header) = self.constructor(form) => {
                self.operands(rest).map(|fields| self.object(header, fields))?
            }
            _ if form.items.is_empty() => return Err(error(form.span, "this means nothing here")),
            ("if", [test, then, otherwise]) => {
                let test = self.expression(test, false)?;
                let test = self.b.convert(test, self.b.types().plain(Type::Bool));
                let [then, otherwise] = [then, otherwise].map(|arm| self.expression(arm, is_tail));
                self.b.conditional(test, then?, otherwise?)
            }
            ("match", [subject, arms @ ..]) => {
                let subject = self.expression(subject, false)?;
                self.bind(subject, |this, subject| this.arms(subject, arms, form.span, is_tail))?
            }
            ("fn", [params, body]) => self.closure(&params.items, body)?,
            ("+" | "-" | "*" | "/" | "<", [_, _]) => self.arithmetic(form)?,
            (name, args) if is_direct => {
                let args = [vec![self.b.zero(word)], self.operands(args)?].concat();
                let callee = self.function(name, rest.len(), Linkage::Import);
                let b = self.b.at(form.span);
                if is_tail { b.tail_call(callee, args) } else { b.call(callee, args) }
            }
            _ => {
                let callee = self.expression(head, false)?;
                self.bind(callee, |this, callee| this.apply(callee, form, is_tail))?
            }
        })
    }

    fn operands(&mut self, forms: &[Form]) -> Result<Vec<ExprId>> {
        forms.iter().map(|form| self.expression(form, false)).collect()
    }

    /// What `then` makes of a variable that holds `value`.
    fn bind(&mut self, value: ExprId, then: impl FnOnce(&mut Self, VarId) -> Tree) -> Tree {
        let (variable, declaration) = self.b.declare("held", value);
        let result = then(self, variable)?;
        Ok(self.b.sequence(declaration, Some(result)))
    }

    fn equals(&mut self, value: ExprId, constant: i64) -> ExprId {
        let constant = self.b.int(constant, self.word);
        self.b.compare(Comparison::Eq, value, constant)
    }

    /// Whether the lowest bit of `value` is `bit`.
    fn has_tag(&mut self, value: VarId, bit: i64) -> ExprId {
        let (value, one) = (self.b.var(value), self.b.int(1, self.word));
        let tag = self.b.binary(BinOp::And, value, one);
        self.equals(tag, bit)
    }

    fn integer(&mut self, form: &Form) -> Tree {
        let value = self.expression(form, false)?;
        self.bind(value, |this, value| {
            let (is_integer, value) = (this.has_tag(value, 0), this.b.var(value));
            let wrong = this.b.at(form.span).trap("this is no integer");
            Ok(this.b.conditional(is_integer, value, wrong))
        })
    }

    fn arithmetic(&mut self, form: &Form) -> Tree {
        let (left, right) = (self.integer(&form.items[1])?, self.integer(&form.items[2])?);
        let (two, b) = (self.b.int(2, self.word), self.b.at(form.span));
        let (op, left, right) = match &*form.items[0].word {
            "+" => (BinOp::Add, left, right),
            "-" => (BinOp::Sub, left, right),
            "*" => (BinOp::Mul, b.binary(BinOp::Div, left, two), right),
            "/" => (BinOp::Mul, b.checked(BinOp::Div, left, right), two),
            _ => {
                let holds = b.compare(Comparison::Lt, left, right);
                (BinOp::Mul, b.convert(holds, self.word), two)
            }
        };
        Ok(b.checked(op, left, right))
    }

    /// The header of the objects that `form` makes or matches, if it starts with a capital.
    fn constructor(&mut self, form: &Form) -> Option<i64> {
        let key = Some(form.key()).filter(|(name, _)| name.starts_with(char::is_uppercase))?;
        self.known.extend(Some(key.clone()).filter(|key| !self.known.contains(key)));
        self.known.iter().position(|known| *known == key).map(|number| number as i64)
    }

    /// The word at `position` in the `object`, as a place.
    fn field(&mut self, object: VarId, position: i64) -> ExprId {
        let (object, offset) = (self.b.var(object), self.b.int(8 * position - 1, self.word));
        let address = self.b.binary(BinOp::Add, object, offset);
        let pointer = self.b.convert(address, self.b.types().plain_pointer(Type::I64));
        self.b.deref(pointer)
    }

    fn object(&mut self, header: i64, fields: Vec<ExprId>) -> ExprId {
        let words = [vec![self.b.int(header, self.word)], fields].concat();
        let allocate = self.function("allocate ()", 0, Linkage::Import);
        let count = self.b.int(words.len() as i64, self.word);
        let memory = self.b.call(allocate, [count]);
        let (object, declaration) = self.b.declare("object", memory);
        let mut steps = vec![declaration];
        for (position, value) in (0..).zip(words) {
            let field = self.field(object, position);
            let store = self.b.assign(field, value);
            steps.push(self.b.evaluate(store));
        }
        let (steps, object) = (self.b.block(steps), self.b.var(object));
        self.b.sequence(steps, Some(object))
    }

    /// Whether `value` is an object with this `header`.
    fn is_object(&mut self, value: VarId, header: i64) -> ExprId {
        let (is_pointer, own) = (self.has_tag(value, 1), self.field(value, 0));
        let is_same = self.equals(own, header);
        self.b.and(is_pointer, is_same)
    }

    /// The function of a closure is begun and ended in the middle of the one around it.
    fn closure(&mut self, params: &[Form], body: &Form) -> Tree {
        let code = self.function(&format!("fn {:?}", body.span), params.len(), Linkage::Internal);
        self.define(code, params, body)?;
        let code = self.b.function_pointer(code);
        let mut fields = vec![self.b.convert(code, self.word)];
        fields.extend(self.scope.iter().map(|&(_, variable)| self.b.var(variable)));
        Ok(self.object(!(params.len() as i64), fields))
    }

    fn apply(&mut self, closure: VarId, form: &Form, is_tail: bool) -> Tree {
        let args = [vec![self.b.var(closure)], self.operands(form.split().1)?].concat();
        let (fits, code) = (self.is_object(closure, -(args.len() as i64)), self.field(closure, 1));
        let b = self.b.at(form.span);
        let ty = b.types_mut().function(vec![self.word; args.len()], self.word);
        let pointer = b.types_mut().pointer(ty);
        let code = b.convert(code, pointer);
        let make = if is_tail { Builder::tail_call_pointer } else { Builder::call_pointer };
        let call = make(b, code, args);
        let wrong = b.trap("this is no function of so many arguments");
        Ok(b.conditional(fits, call, wrong))
    }

    fn arms(&mut self, subject: VarId, arms: &[Form], span: Span, is_tail: bool) -> Tree {
        let Some(arm) = arms.first() else { return Ok(self.b.at(span).trap("no arm matches")) };
        let [pattern, body] = &arm.items[..] else { return Err(error(arm.span, "this is no arm")) };
        let outer = self.scope.len();
        let (test, then) = (self.pattern(subject, pattern)?, self.expression(body, is_tail)?);
        self.scope.truncate(outer);
        let otherwise = self.arms(subject, &arms[1..], span, is_tail)?;
        Ok(self.b.conditional(test, then, otherwise))
    }

    /// Whether `subject` matches. The names in the `pattern` come into scope.
    fn pattern(&mut self, subject: VarId, pattern: &Form) -> Tree {
        if let Some(number) = pattern.number() {
            let subject = self.b.var(subject);
            return Ok(self.equals(subject, number));
        }
        let Some(header) = self.constructor(pattern) else {
            self.scope.push((pattern.word.clone(), subject));
            let matches_all = (!pattern.word.is_empty()).then(|| self.b.bool(true));
            return matches_all.ok_or(error(pattern.span, "this is no pattern"));
        };
        let mut test = self.is_object(subject, header);
        for (position, part) in (1..).zip(pattern.split().1) {
            let field = self.field(subject, position);
            let matches = self.bind(field, |this, field| this.pattern(field, part))?;
            test = self.b.and(test, matches);
        }
        Ok(test)
    }
}

/// Nothing is ever collected.
extern "C" fn allocate(words: usize) -> usize {
    vec![0i64; words].leak().as_mut_ptr().expose_provenance() + 1
}

/// Defines the functions of `forms`, which may call each other.
fn define(forms: &[&Form], engine: &mut Engine, known: &mut Known) -> Result<()> {
    let (mut translator, mut bodies) = (Translator::new(known.clone()), Vec::new());
    for form in forms {
        let [name, params, body] = form.split().1 else {
            return Err(error(form.span, "expected (def NAME (PARAMETERS) VALUE)"));
        };
        translator.known.push((name.word.clone(), params.items.len()));
        let id = translator.function(&name.word, params.items.len(), Linkage::Export);
        let prototype = translator.b.declarations_mut().function_mut(id);
        prototype.set_span(name.span).set_binding(Binding::default().with_weak(true));
        bodies.push((id, &params.items, body));
    }
    bodies.into_iter().try_for_each(|(id, params, body)| translator.define(id, params, body))?;
    engine.replace(translator.b.finish()).map(|_| *known = translator.known)
}

#[expect(unsafe_code)]
fn evaluate(form: &Form, engine: &mut Engine, known: &Known) -> Result<String> {
    let mut translator = Translator::new(known.clone());
    let id = translator.function("input ()", 0, Linkage::Export);
    translator.define(id, &[], form)?;
    let unit = engine.add(translator.b.finish())?;
    let address = engine.address("input ()").expect("it has just been added");
    // SAFETY: that is its type. No value outlives the input, so no closure points to freed code.
    let input: extern "C-unwind" fn(i64) -> i64 = unsafe { std::mem::transmute(address) };
    let outcome = catch(|| input(0));
    engine.free([unit])?;
    Ok(outcome.map(|word| if word % 2 == 0 { (word / 2).to_string() } else { "object".into() })?)
}

/// Answers each input, which ends with the line that closes its last list.
pub(crate) fn repl(level: Level, lines: impl Iterator<Item = String>, mut say: impl FnMut(String)) {
    let (mut engine, mut known) = (Engine::new(level), Known::new());
    engine.define("allocate ()", allocate as *const u8).expect("the engine is empty");
    let (mut lines, mut text, mut sources) = (lines.peekable(), String::new(), Sources::new());
    while let Some(line) = lines.next() {
        text += &(line + "\n");
        if text.matches('(').count() > text.matches(')').count() && lines.peek().is_some() {
            continue;
        }
        let file = sources.add(format!("input {}", sources.files().len() + 1), take(&mut text));
        let outcome = read(file.text(), file.start()).and_then(|forms| {
            let (defs, others): (Vec<_>, _) = forms.iter().partition(|f| f.split().0.word == "def");
            define(&defs, &mut engine, &mut known)?;
            others.iter().try_for_each(|form| evaluate(form, &mut engine, &known).map(&mut say))
        });
        if let Err(fault) = outcome {
            let place = sources.locate(fault.span()).map(|place| format!("{place}: "));
            say(place.unwrap_or_default() + fault.message());
        }
    }
}

fn main() {
    let lines = std::io::stdin().lines().map_while(|line| line.ok());
    repl(Level::O2, lines, |answer| println!("{answer}"));
}

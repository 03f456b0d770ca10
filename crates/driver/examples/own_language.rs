//! A small Lisp of 64-bit integers: built as a typed tree, optimized, compiled into this process,
//! and called from Rust, which it calls in turn.

use altitude_driver::base::{BinOp, Comparison, Diagnostic, Linkage, Mode, Sources, Span, Type};
use altitude_driver::hir::{Builder, ExprId, Module, Stmt, TypeId, VarId};
use altitude_driver::{Compilation, Error, Ir, Level, Program, Registry, Reporter};

const PROGRAM: &str = "
(def fib (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(def table (i last) (do (while (< i last) (do (report i (fib i)) (set i (+ i 1)))) (fib last)))
";

/// A word, or with `items` a list, and where it is in the text.
struct Form<'a> {
    word: &'a str,
    items: Vec<Form<'a>>,
    span: Span,
}

fn read(text: &str) -> Result<Vec<Form<'_>>, Diagnostic> {
    let (mut open, mut items, mut rest) = (Vec::new(), Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let length = rest.find(|c: char| c.is_whitespace() || "()".contains(c));
        let (word, after) = rest.split_at(length.unwrap_or(rest.len()).max(1));
        let span = Span::new(text.len() - rest.len(), text.len() - after.len());
        match word {
            "(" => open.push((span, std::mem::take(&mut items))),
            ")" => {
                let (start, outer) =
                    open.pop().ok_or(Diagnostic::error(span, "nothing is open"))?;
                let inner = std::mem::replace(&mut items, outer);
                items.push(Form { word: "", items: inner, span: start.to(span) });
            }
            _ => items.push(Form { word, items: Vec::new(), span }),
        }
        rest = after.trim_start();
    }
    open.pop().map_or(Ok(items), |(span, _)| Err(Diagnostic::error(span, "this is never closed")))
}

struct Translator<'a> {
    b: Builder,
    int: TypeId,
    params: Vec<(&'a str, VarId)>,
}

fn translate(forms: &[Form<'_>]) -> Result<Module, Diagnostic> {
    let mut b = Builder::new();
    let int = b.types().plain(Type::I64);
    let ty = b.types_mut().function([int, int], int);
    let report = b.declare_function("report", ty);
    b.declarations_mut().function_mut(report).set_linkage(Linkage::Import);

    let mut translator = Translator { b, int, params: Vec::new() };
    forms.iter().try_for_each(|form| translator.function(form))?;
    Ok(translator.b.finish())
}

impl<'a> Translator<'a> {
    fn function(&mut self, form: &Form<'a>) -> Result<(), Diagnostic> {
        let [Form { word: "def", .. }, name, params, body] = &form.items[..] else {
            return Err(Diagnostic::error(form.span, "expected (def NAME (PARAMETERS) BODY)"));
        };
        let ty = self.b.types_mut().function(vec![self.int; params.items.len()], self.int);
        let id = self.b.at(name.span).declare_function(name.word, ty);
        let variables = self.b.begin(id, params.items.iter().map(|it| (it.word, it.span)));
        self.params = params.items.iter().map(|it| it.word).zip(variables).collect();
        let result = self.expression(body)?;
        let body = self.b.stmt(Stmt::Return(Some(result)));
        self.b.end(body);
        Ok(())
    }

    fn expression(&mut self, form: &Form<'a>) -> Result<ExprId, Diagnostic> {
        let unknown = |it: &Form<'_>| Diagnostic::error(it.span, "this means nothing here");
        let Some((head, rest)) = form.items.split_first() else {
            let param = self.params.iter().find(|(name, _)| *name == form.word);
            return match (form.word.parse(), param) {
                (Ok(number), _) => Ok(self.b.at(form.span).int(number, self.int)),
                (_, Some(&(_, variable))) => Ok(self.b.at(form.span).var(variable)),
                _ => Err(unknown(form)),
            };
        };
        let operands: Vec<_> =
            rest.iter().map(|it| self.expression(it)).collect::<Result<_, _>>()?;
        let b = self.b.at(form.span);
        let boolean = b.types().plain(Type::Bool);
        Ok(match (head.word, &operands[..]) {
            ("+", &[left, right]) => b.binary(BinOp::Add, left, right),
            ("-", &[left, right]) => b.binary(BinOp::Sub, left, right),
            ("/", &[left, right]) => b.binary_in(Mode::Checked, BinOp::Div, left, right),
            ("<", &[left, right]) => {
                let holds = b.compare(Comparison::Lt, left, right);
                b.convert(holds, self.int)
            }
            ("set", &[target, value]) => b.assign(target, value),
            ("if", &[test, then, otherwise]) => {
                let test = b.convert(test, boolean);
                b.conditional(test, then, otherwise)
            }
            ("do", &[first, second]) => {
                let first = b.stmt(Stmt::Expr(first));
                b.sequence(first, Some(second))
            }
            ("while", &[test, body]) => {
                let (test, body) = (b.convert(test, boolean), b.stmt(Stmt::Expr(body)));
                let (all, zero) =
                    (b.stmt(Stmt::While { test, step: None, body }), b.zero(self.int));
                b.sequence(all, Some(zero))
            }
            (name, _) => {
                let callee = b.declarations().find_function(name).ok_or_else(|| unknown(head))?;
                b.call(callee, operands)
            }
        })
    }
}

extern "C" fn report(n: i64, fib: i64) -> i64 {
    println!("fib({n}) = {fib}");
    0
}

fn run(text: &str, sources: &mut Sources) -> Result<i64, Error> {
    let module = translate(&read(sources.add("table.lisp", text).text())?)?;
    let table = module.declarations().find_function("table");
    let table =
        table.filter(|&id| module.declarations().function(id).signature().params().len() == 2);
    let program = Program::new(Ir::Hir(module))?;

    let mut compilation = Compilation::new(program, Registry::new().preset(Level::O2));
    let jit = compilation.jit(sources, &[("report", report as *const u8)])?;
    let address = table.and_then(|id| jit.address(id));
    let address = address.ok_or(Diagnostic::error(Span::NONE, "there is no (table FIRST LAST)"))?;
    // SAFETY: it has two parameters, all values are `i64`, and the JIT never releases its code.
    #[expect(unsafe_code)]
    let table: extern "C" fn(i64, i64) -> i64 = unsafe { std::mem::transmute(address) };
    Ok(table(25, 30))
}

fn main() -> std::io::Result<()> {
    let mut sources = Sources::new();
    match run(PROGRAM, &mut sources) {
        Ok(result) => println!("table(25, 30) = {result}"),
        Err(error) => Reporter::new(&sources).error(&error, &mut std::io::stderr())?,
    }
    Ok(())
}

#[test]
fn programs_run_and_mistakes_are_located() {
    assert_eq!(run(PROGRAM, &mut Sources::new()).unwrap(), 832_040);
    for wrong in ["(fob 1)", "(report 1)", "(set 1 2)", "(+ 1 c)"] {
        let text = format!("(def table (a b) {wrong})");
        let Err(Error::Input(errors)) = run(&text, &mut Sources::new()) else { panic!("{wrong}") };
        assert!(wrong.contains(&text[errors[0].span().start()..errors[0].span().end()]));
    }
}

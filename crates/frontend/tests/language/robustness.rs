//! Whatever the text, there are errors that point into it, or a tree that verifies.

use altitude_base::Span;
use altitude_frontend::compile;
use fastrand::Rng;

use crate::textbook::{CASES, example};

/// Whether `text` compiles.
fn check(text: &str) -> bool {
    let result = std::panic::catch_unwind(|| compile(text, None));
    match result.unwrap_or_else(|_| panic!("the front end panicked on:\n{text}")) {
        Ok(program) => {
            assert_eq!(altitude_hir::verify(program.module()), Ok(()), "{text}");
            true
        }
        Err(errors) => {
            let is_placed =
                |span: Span| span == Span::NONE || text.get(span.start()..span.end()).is_some();
            assert!(!errors.is_empty() && errors.iter().all(|it| is_placed(it.span())), "{text}");
            false
        }
    }
}

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

#[test]
fn damaged_examples() {
    const WORDS: &str = "( ) [ ] { } : ; , \n \t = * & − . .. -> ? ' \" /* 0 2.5 x a n int void var const record if else do for return function sizeof null";
    let examples: Vec<_> = CASES.iter().map(|(name, ..)| example(name)).collect();
    let mut rng = Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..4_000 {
        let mut text = rng.choice(&examples).unwrap().clone();
        for _ in 0..rng.usize(1..=2) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..4));
            text.replace_range(start..end, if rng.bool() { pick(&mut rng, WORDS) } else { " " });
        }
        valid += usize::from(check(&text));
    }
    assert!(valid > 100, "only {valid} got as far as translation");
}

fn expression(rng: &mut Rng, depth: usize) -> String {
    const LEAVES: &str = "0 1 2L 2.5 'c' true null k i f b c p v a m w r s u x y z n d";
    const FORMS: &str = "(_+_) (_-_) (_*_) (_%_) (_<<_) (_&_) (_<_) (_==_) (_&&_) (_?_:_) (_,_) (_=_) (_+=_) (_-=_) (_|=_) \
        (-_) (!_) (~_) (*_) (&_) (_++) _[_] _[_][_] (_).n (_).e (_)->n g(_) h(_,_) j(_) sizeof(_) ((int)_) ((bool)_) ((char*)_)";
    if depth == 0 || rng.usize(..4) == 0 {
        return pick(rng, LEAVES).into();
    }
    let form = pick(rng, FORMS);
    form.chars().map(|it| if it == '_' { expression(rng, depth - 1) } else { it.into() }).collect()
}

#[test]
fn random_operands_of_every_type() {
    const DECLARATIONS: &str =
        "const k = 1; int i; float f; bool b; char c; int *p; void *v; int a[2]; int m[2][2]
        column_major int w[1..2][2]; record R { int n; int e[2] } R r; R *s; var u; x = 0
        function g(t): return t
        function h(int n, int d[n][n]) {}
        function j(e[]): return r
    ";
    const STATEMENTS: [&str; 8] = [
        "_",
        "y = _; z = _",
        "if (_) print(_)",
        "var t = _; t = _",
        "const t = _; int o[] = {_, t}",
        "char o[_]",
        "function l(y, z, n, int d[][n]): return _",
        "function l(y, z, n, d, o[_]) { _; return _ }",
    ];
    let mut rng = Rng::with_seed(2);
    let mut valid = 0;
    for _ in 0..4_000 {
        let form = rng.choice(STATEMENTS).unwrap();
        let fill = |it: char| if it == '_' { expression(&mut rng, 2) } else { it.into() };
        let statement: String = form.chars().map(fill).collect();
        valid += usize::from(check(&format!("{}\n{statement}", DECLARATIONS.replace("    ", ""))));
    }
    assert!(valid > 400, "only {valid} got as far as translation");
}

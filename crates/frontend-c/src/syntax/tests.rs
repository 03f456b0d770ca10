//! Tests from C text, through the system's preprocessor, to trees, places and errors.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use altitude_base::{Sources, Span};
use expect_test::{Expect, expect};

use super::ast::*;
use super::{SystemHeaders, parse};
use crate::preprocess::{Options, preprocess};
use crate::types::Format;

struct Parsed {
    ast: Ast,
    system: SystemHeaders,
    sources: Sources,
}

/// The errors are one to a line.
fn parse_with(path: &Path, text: Option<&[u8]>, options: &Options) -> Result<Parsed, String> {
    let mut sources = Sources::new();
    match preprocess(path, text, options, &mut sources).and_then(|unit| parse(&unit, &mut sources))
    {
        Ok((ast, system)) => Ok(Parsed { ast, system, sources }),
        Err(errors) => Err(errors.iter().fold(String::new(), |all, error| {
            let place = sources.locate(error.span()).map(|at| format!("{at}: "));
            let help = error.help().map(|help| format!(" ({help})"));
            format!("{all}{}{error}{}\n", place.unwrap_or_default(), help.unwrap_or_default())
        })),
    }
}

fn parse_text(text: impl AsRef<[u8]>) -> Result<Parsed, String> {
    parse_with(Path::new("<stdin>"), Some(text.as_ref()), &Options::new())
}

impl Parsed {
    fn text(&self, span: Span) -> &str {
        self.sources.text(span).unwrap()
    }

    /// An expression with all its parentheses.
    fn show(&self, id: ExprId) -> String {
        let show = |id: &ExprId| self.show(*id);
        let (expr, span) = &self.ast.exprs[id];
        match expr {
            Expr::Integer(Integer { value, is_unsigned, longs, .. }) => {
                let unsigned = if *is_unsigned { "u" } else { "" };
                format!("{value}{unsigned}{}", "l".repeat((*longs).into()))
            }
            Expr::Float(float) => match float.value {
                Some((real, bits)) => {
                    let value = f64::from_bits(real.format().convert(bits, Format::Double) as u64);
                    format!("{real:?}({value:?}){}", if float.is_imaginary { "i" } else { "" })
                }
                None => "Exotic".into(),
            },
            Expr::Character(encoding, value) => format!("{encoding:?} {value}"),
            Expr::String(encoding, bytes) => format!("{encoding:?} {bytes:x?}"),
            Expr::Unary(op, operand) => format!("({op:?} {})", show(operand)),
            Expr::Binary(op, a, b) => format!("({} {op:?} {})", show(a), show(b)),
            Expr::Assign(_, a, b) => format!("({} = {})", show(a), show(b)),
            Expr::Comma(a, b) => format!("({}, {})", show(a), show(b)),
            Expr::Conditional { test, then, otherwise } => {
                let then = then.as_ref().map(show).unwrap_or_default();
                format!("({} ? {then} : {})", show(test), show(otherwise))
            }
            Expr::Cast(_, operand) => format!("(cast {})", show(operand)),
            Expr::SizeofExpr(operand) => format!("(sizeof {})", show(operand)),
            Expr::Member(record, name) => format!("({}.{})", show(record), self.text(name.span)),
            Expr::Name(name) => self.ast.names[*name].to_string(),
            _ => format!("`{}`", self.text(*span)),
        }
    }

    /// Where each name in an expression is said to be.
    fn places(&self) -> String {
        let mut places = String::new();
        for (expr, span) in self.ast.exprs.values() {
            if let Expr::Name(name) = *expr {
                let (name, place) = (&self.ast.names[name], self.sources.locate(*span).unwrap());
                writeln!(places, "{name} {place} {:?}", self.text(*span)).unwrap();
            }
        }
        places
    }
}

/// Shows the expression statements and the declarations of a function's body, where `T` is a type.
fn check(body: impl AsRef<[u8]>, expected: Expect) {
    let parsed = parse_text([b"typedef int T; void f() {", body.as_ref(), b"}"].concat()).unwrap();
    let lines = parsed.ast.stmts.values().filter_map(|(stmt, span)| match stmt {
        Stmt::Expr(value) => Some(parsed.show(*value) + "\n"),
        Stmt::Declaration(_) => Some(format!("declares {}\n", parsed.text(*span))),
        _ => None,
    });
    expected.assert_eq(&lines.collect::<String>());
}

fn check_places(text: impl AsRef<[u8]>, expected: Expect) {
    expected.assert_eq(&parse_text(text).unwrap().places());
}

fn check_errors(text: &str, expected: Expect) {
    expected.assert_eq(&parse_text(text).err().unwrap());
}

#[test]
fn operators_bind_as_in_the_standard() {
    check(
        "a - b - c * d << e < f == g & h ^ i | j && k || l;
         a = b += c ? d, e : f ?: g, h;
         -(T)*p->x; (a) - b; sizeof (T) * p; sizeof (T){1}.x; a<:0:>;",
        expect![[r#"
            ((((((((((a Sub b) Sub (c Mul d)) Shl e) Lt f) Eq g) BitAnd h) BitXor i) BitOr j) And k) Or l)
            ((a = (b = (c ? (d, e) : (f ?  : g)))), h)
            (Minus (cast (Deref ((Deref p).x))))
            (a Sub b)
            (`sizeof (T)` Mul p)
            (sizeof (`(T){1}`.x))
            `a<:0:>`
        "#]],
    );
}

#[test]
fn numbers() {
    check(
        "017; 0b101u; 0xFFFFFFFFFFFFFFFFllU; 09.5; .1f; 1e400; 0x1.8p1; 0x.8p-148f; 0.1L; 2i; 1.f128;",
        expect![[r#"
            15
            5u
            18446744073709551615ull
            Double(9.5)
            Float(0.10000000149011612)
            Double(inf)
            Double(3.0)
            Float(1.401298464324817e-45)
            LongDouble(0.1)
            2
            Float128(1.0)
        "#]],
    );
}

#[test]
fn characters_strings_and_names() {
    check(
        r#"'\xff'; 'ab'; '\e'; L'\xffffffff'; U'\xffffffff'; u'é'; "\1234\\" u8"\u00e9";
           "\xe9" u"😀"; L"é" "a"; $a + caf\u00e9 + café;"#,
        expect![[r#"
            Bytes -1
            Bytes 24930
            Bytes 27
            Wide -1
            Utf32 4294967295
            Utf16 233
            Bytes [53, 34, 5c, c3, a9]
            Utf16 [e9, 0, 3d, d8, 0, de]
            Wide [e9, 0, 0, 0, 61, 0, 0, 0]
            (($a Add café) Add café)
        "#]],
    );
    check(
        b"/* \xe9 */ \"\xe9\";",
        expect![[r#"
        Bytes [e9]
    "#]],
    );
}

#[test]
fn typedef_names_are_hidden_and_uncovered() {
    check(
        "{ int T = sizeof (T) * a; T * b; } T * c;
         { enum { T }; T * d; }
         for (int T;;) T * e;
         if (sizeof (enum { T })) T * f;
         struct { int T; }; int g(int T); T: T * h;
         int i(T T) { T * j; }",
        expect![[r#"
            declares int T = sizeof (T) * a;
            (T Mul b)
            declares T * c;
            declares enum { T };
            (T Mul d)
            declares int T;
            (T Mul e)
            (T Mul f)
            declares struct { int T; };
            declares int g(int T);
            declares T * h;
            (T Mul j)
        "#]],
    );
}

#[test]
fn derivations_go_from_the_name_outwards() {
    let text =
        "typedef int T; int *(*a[3])(void), b(x, y); void c(int (T)), d(int (e), int (*)[*]);";
    let parsed = parse_text(text).unwrap();
    let mut shown = String::new();
    for declarator in
        parsed.ast.declarators.values().filter(|declarator| !declarator.derivations.is_empty())
    {
        let kinds = declarator.derivations.iter().map(|derivation| match derivation {
            Derivation::Pointer(_) => "pointer",
            Derivation::Array(..) => "array",
            Derivation::Function(..) => "function",
            Derivation::OldFunction(_) => "old function",
        });
        let kinds = kinds.collect::<Vec<_>>().join(", ");
        writeln!(shown, "{}: {kinds}", parsed.text(declarator.span)).unwrap();
    }
    expect![[r#"
        *(*a[3])(void): array, pointer, function, pointer
        b(x, y): old function
        (T): function
        c(int (T)): function
        (*)[*]: pointer, array
        d(int (e), int (*)[*]): function
    "#]]
    .assert_eq(&shown);
}

#[test]
fn what_gcc_accepts_by_default() {
    let programs = [
        "",
        "x; *p; static y;; main(a, b) char **b; register a; { return; }",
        "struct e {}; struct s { ; int : 3, a : 1; union { int b; }; int c };",
        "int a[] = { [0 ... 2] 1, [3] = 2, }, b[1] = {}; struct { int x; } s = { x: 1 };",
        "void f(int a[static const 1], ...) { a: int x; switch (x) { case 1 ... 2: default: } }",
        "void f() { __label__ l; l: __attribute__((unused)); goto *&&l; ({ 1; }); }",
        "void f() { asm volatile goto (\"\" : : \"r\"(1) : : l); l:; } asm(\"\");",
        "int __attribute__((a)) * __attribute__((const)) (__attribute__((b(1), ,)) f)(\
         int x __attribute__((c))) __asm__(\"g\") __attribute__(()), __attribute__((d)) y;",
        "enum __attribute__((packed)) e { A __attribute__((unused)) = 1, } __attribute__((e));",
        "[[gnu::aligned(8), other::thing(+)]] int a [[maybe_unused]]; void f() { [[fallthrough]]; }",
        "__extension__ _Alignas(int) _Atomic(long) a; typeof(a) b; __typeof__(int *) _Atomic c;",
        "int a = _Generic(1, int: 1, default: 2) + __builtin_offsetof(struct s, a.b[1]);",
    ];
    for program in programs {
        assert_eq!(parse_text(program).err(), None, "{program}");
    }
}

#[test]
fn the_standard_decides_the_keywords() {
    let strict = Options::new().with_flag("-std=c17");
    assert!(parse_with(Path::new("-"), Some(b"int asm, typeof;"), &strict).is_ok());
    assert!(parse_text("int asm, typeof;").is_err());
}

#[test]
fn pragma_pack_is_a_stack() {
    let pragmas = ["(2)", "(push, a, 1)", "(push, 4)", "(3)", "(pop)", "(push)", "(pop, a)", "()"];
    let text = pragmas.map(|arguments| format!("#pragma pack{arguments}\nstruct {{}};\n")).concat();
    let ast = parse_text(text).unwrap().ast;
    let packs = ast.specifiers.values().filter_map(|specifiers| match &specifiers.types[0] {
        TypeSpecifier::Record(record) => Some(record.settings.pack.unwrap_or(0)),
        _ => None,
    });
    assert_eq!(packs.collect::<Vec<_>>(), [2, 1, 4, 4, 1, 1, 2, 0]);
}

#[test]
fn tokens_keep_their_columns_and_expansions_point_at_the_use() {
    check_places(
        "\u{feff}#define M(x) (x + m)\n#define N n\nint v =   a /* b\n */ +\tM(c) +  d + N(e) + M(f\n\
         )  + g + \\\n  h + __LINE__ + é  + i;",
        expect![[r#"
            a <stdin>:3:11 "a"
            c <stdin>:4:7 "M(c)"
            m <stdin>:4:7 "M(c)"
            d <stdin>:4:15 "d"
            n <stdin>:4:19 "N"
            e <stdin>:4:21 "e"
            f <stdin>:4:26 "M(f\n)"
            m <stdin>:4:26 "M(f\n)"
            g <stdin>:5:6 "g"
            h <stdin>:6:3 "h"
            é <stdin>:6:18 "é"
            i <stdin>:6:23 "i"
        "#]],
    );
    check_places(
        b"int v = /* \xe9 */ \"\xe9\"  [a];",
        expect![[r#"
        a <stdin>:1:23 "a"
    "#]],
    );
}

#[test]
fn line_directives_are_followed() {
    check_places(
        "int v = a +\n#line 70 \"absent.y\"\nb +\n#line 7\nc +\n#line 2000000000\nd;",
        expect![[r#"
            a <stdin>:1:9 "a"
            b absent.y:70:1 "b"
            c absent.y:7:1 "c"
            d absent.y from line 2000000000:1:1 "d"
        "#]],
    );
}

#[test]
fn headers_follow_the_main_file_and_hold_their_own_spans() {
    let directory = tempfile::tempdir().unwrap();
    let main = directory.path().join("main.c");
    fs::write(&main, "#include <system.h>\nint v = USE +\n#include \"user.h\"\n;").unwrap();
    fs::write(directory.path().join("user.h"), "  user").unwrap();
    let include = directory.path().join("include");
    fs::create_dir(&include).unwrap();
    fs::write(include.join("system.h"), "#define USE used\nint w = system;").unwrap();

    let options = Options::new().with_flag("-isystem").with_flag(include);
    let parsed = parse_with(&main, None, &options).unwrap();
    assert_eq!(Path::new(parsed.sources.files()[0].name()), main);
    let spans = parsed
        .ast
        .exprs
        .values()
        .map(|&(_, span)| (parsed.text(span), parsed.system.contains(span)));
    let expected = [("system", true), ("USE", false), ("user", false), ("USE", false)];
    assert_eq!(spans.collect::<Vec<_>>(), expected);
}

#[test]
fn the_preprocessors_errors_keep_their_places() {
    let errors = parse_text("#warning dropped\n#error stop\n#include <absent.h>").err().unwrap();
    let lines: Vec<_> = errors.lines().collect();
    assert!(
        matches!(lines[..], [stop, absent]
        if stop.starts_with("error: <stdin>:2:2: ") && absent.contains("absent.h")),
        "{errors}"
    );
}

#[test]
fn a_file_is_never_taken_for_options() {
    let directory = tempfile::tempdir().unwrap();
    // As a file of options, it would name one that exists where tests run.
    let path = directory.path().join("@Cargo.toml");
    fs::write(&path, "int a;").unwrap();
    assert_eq!(parse_with(&path, None, &Options::new()).err(), None);
}

#[test]
fn bad_tokens() {
    check_errors(
        "a = 08; b = 1x; c = 1e+; d = 0x1.; e = 0x; f = 18446744073709551616; g = 0x.p1;\n\
         h = ''; i = '\\x'; j = \"\\ud800\"; k = u\"\" L\"\"; l = @;\nm = \"open;",
        expect![[r#"
            <stdin>:1:5: error: `8` is not an octal digit
            <stdin>:1:13: error: an integer cannot end in `x`
            <stdin>:1:21: error: this exponent has no digits
            <stdin>:1:30: error: a hexadecimal fraction needs an exponent, as `p0`
            <stdin>:1:40: error: this number has no digits after its prefix
            <stdin>:1:48: error: this integer does not fit in 64 bits
            <stdin>:1:74: error: this floating constant has no digits
            <stdin>:2:5: error: this character constant is empty
            <stdin>:2:13: error: `\x` needs a hexadecimal digit
            <stdin>:2:23: error: a universal character name cannot stand for this code
            <stdin>:2:37: error: strings with different prefixes cannot be joined
            <stdin>:2:50: error: stray `@` in the program
            <stdin>:3:5: error: this string has no closing `"`
        "#]],
    );
}

#[test]
fn parsing_goes_on_after_an_error() {
    check_errors(
        "typedef int size;
szie a;
struct s { int b c; static int d; };
int f(int e,) { return 1; }
int g(void) {
    int while;
    for (a = ; a; a++) { a; }
    if (a) int b; else a;
    a = (size + 1;
    a = size;
    else a;
    return a
}
}
struct t { int a; } int b;
int h(void) { if (a) {",
        expect![[r#"
            <stdin>:2:1: error: unknown type name `szie` (did you mean `size`?)
            <stdin>:3:16: error: expected `;` after `b`
            <stdin>:3:21: error: a member or a type name can have no storage class, nor be `inline`
            <stdin>:4:13: error: expected a parameter, found `)`
            <stdin>:6:9: error: expected a name, found `while` (`while` is a reserved word)
            <stdin>:7:14: error: expected an expression, found `;`
            <stdin>:8:12: error: expected a statement, found `int`
            <stdin>:9:15: error: expected `)`, found `+`
            <stdin>:10:9: error: expected an expression, found `size` (`size` is the name of a type)
            <stdin>:12:12: error: expected `;` after `a`
            <stdin>:14:1: error: expected a declaration, found `}`
            <stdin>:15:19: error: expected `;` after `}`
            <stdin>:16:23: error: expected `}`, found the end of the file
        "#]],
    );
}

#[test]
fn long_and_deep_programs() {
    let function = |body: String| parse_text(format!("void f() {{ {body} }}")).err();
    let nest = |depth| format!("{}1{};", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(function("if (a) b; else ".repeat(5_000) + ";"), None);
    assert_eq!(function("case 1: ".repeat(10_000)), None);
    assert_eq!(function("a + ".repeat(10_000) + &"- ".repeat(10_000) + "a;"), None);
    assert_eq!(function("a = ".repeat(10_000) + "a;"), None);
    assert_eq!(function(nest(9_999)), None);
    expect![[r#"
        <stdin>:1:10011: error: brackets nest more than 10000 deep here
    "#]]
    .assert_eq(&function(nest(10_000)).unwrap());
    assert_eq!(function("a b c;".repeat(1_000)).unwrap().lines().count(), super::MAX_ERRORS + 1);
}

#[test]
fn any_row_of_tokens_gets_a_tree_or_located_errors() {
    let words: Vec<_> =
        "( ) [ ] { } ; , : ? * = . ... a T 1 \"\" ' int struct enum typedef sizeof \
                         if else for do case asm __attribute__ _Generic \n"
            .split(' ')
            .collect();
    let mut unit =
        preprocess(Path::new("-"), Some(b"int a;"), &Options::new(), &mut Sources::new()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for start in ["", "void f() {", "struct s {", "int a ="].repeat(100) {
        let row: Vec<_> = (0..12).map(|_| words[random.usize(..words.len())]).collect();
        let text = format!("typedef int T; {start} {}", row.join(" "));
        (unit.original, unit.text) = (text.clone().into(), text.clone().into());
        let mut sources = Sources::new();
        let errors = parse(&unit, &mut sources).err().unwrap_or_default();
        assert!(errors.iter().all(|error| sources.locate(error.span()).is_some()), "{text}");
    }
}

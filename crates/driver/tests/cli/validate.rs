//! The guard: on sound passes, on programs that are themselves at fault, and on planted passes.

use altitude_base::{BinOp, Mode, Scalar, Sources, Span, Symbol, Type};
use altitude_driver::{Compilation, Fault, Guard, Ir, Language, Pass, Program};
use altitude_driver::{ReadOptions, Registry, Verdict};
use altitude_ssa::{self as ssa, Function, Op, Terminator};
use expect_test::{Expect, expect};

use crate::{altitude, check, folder_with, outcome, transcript};

const CHECKSUM: &str = r#"
int printf(const char *, ...);
static int table[16];
static unsigned mix(unsigned hash, unsigned word) { return (hash ^ word) * 16777619u; }
static int gap(int a, int b) { return a > b ? a - b : b - a; }
static void fill(int n) { for (int i = 0; i < n; i++) table[i] = i * i % 7; }
int main(void) {
    unsigned hash = 1;
    fill(16);
    for (int i = 0; i < 15; i++)
        if (table[i] != 2) hash = mix(hash, gap(table[i], table[i + 1]));
    printf("checksum\n%u\n", hash);
    return 0;
}"#;

fn read(language: Language, text: &str) -> Program {
    Program::read(&mut Sources::new(), "a", text.into(), language, &ReadOptions::new()).unwrap()
}

/// What `guard` makes of `program`, with `pass` planted between two that are sound.
fn verdict(guard: &Guard<'_>, program: Program, pass: Pass) -> Verdict {
    let mut registry = Registry::new();
    let names = ["clean-cfg", pass.name(), "dce"].map(String::from);
    registry.register(pass).unwrap();
    guard.validate(&mut Compilation::new(program, registry.pipeline(names).unwrap())).unwrap()
}

#[track_caller]
fn fault(guard: &Guard<'_>, program: Program, pass: Pass) -> Box<Fault> {
    match verdict(guard, program, pass) {
        Verdict::Fault(fault) => fault,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn check_planted(source: &str, edit: fn(&mut Function), expected: Expect) {
    let guard = Guard::new().with_input(&b"42"[..]).with_fuel(100_000);
    expected.assert_eq(&match verdict(&guard, read(Language::C, source), planted(edit)) {
        Verdict::Sound { behaviour, .. } => format!("sound: {behaviour}"),
        Verdict::Undefined(stop) => stop.to_string(),
        Verdict::Fault(fault) => fault.to_string(),
        other => panic!("{other:?}"),
    });
}

fn planted(edit: fn(&mut Function)) -> Pass {
    Pass::on_ssa("planted", move |function, _| edit(function))
}

fn edit_ops(function: &mut Function, mut edit: impl FnMut(&mut Op<ssa::Value>)) {
    for inst in Vec::from_iter(function.blocks().flat_map(|block| function.insts(block).to_vec())) {
        edit(function.op_mut(inst).unwrap());
    }
}

/// Right for sums and products, so it changes more functions than it spoils.
fn commute(function: &mut Function) {
    edit_ops(function, |op| {
        if let Op::Binary(BinOp::Add | BinOp::Mul | BinOp::Sub, _, left, right) = op {
            std::mem::swap(left, right);
        }
    });
}

fn edit_terminators(function: &mut Function, edit: impl Fn(&mut Terminator<ssa::Value>)) {
    for block in function.blocks() {
        let mut terminator = function.terminator(block).clone();
        edit(&mut terminator);
        function.set_terminator(block, terminator, Span::NONE);
    }
    function.prune();
}

#[test]
fn a_planted_pass_is_named_and_its_program_reduced() {
    let guard = Guard::new();
    let found = fault(&guard, read(Language::C, CHECKSUM), planted(commute));
    expect![[r#"
        pass `planted`, in `gap`, changes line 2 of the output
          before: "3116434224\n"
          after:  "1764801850\n"
        == before planted ==
        internal function gap(a: i32, b: i32) -> i32 {  # 4 blocks, 4 edges
        B0:  # entry
            if a > b goto B1 else B2
        B1:  # from B0
            t1: i32 = a - b nowrap
            goto B3
        B2:  # from B0
            t2: i32 = b - a nowrap
            goto B3
        B3:  # from B1, B2
            t3: i32 = phi(B1: t1, B2: t2)
            return t3
        }

        == after planted ==
        internal function gap(a: i32, b: i32) -> i32 {  # 4 blocks, 4 edges
        B0:  # entry
            if a > b goto B1 else B2
        B1:  # from B0
            t1: i32 = b - a nowrap
            goto B3
        B2:  # from B0
            t2: i32 = a - b nowrap
            goto B3
        B3:  # from B1, B2
            t3: i32 = phi(B1: t1, B2: t2)
            return t3
        }

    "#]]
    .assert_eq(&format!("{found}\n{}", found.listing()));

    let mut left = usize::MAX;
    let reduced = guard.reduce(&found, |progress| left = progress.instructions()).unwrap();
    let text = ssa::print(&reduced).to_string();
    assert!(left < 15, "{text}");
    assert_eq!(fault(&guard, read(Language::Ssa, &text), planted(commute)).pass(), "planted");
    expect![[r#"
        version 1

        internal function gap(a: i32, b: i32) -> i32 {  # 1 block, 0 edges
        B0:  # entry
            t2: i32 = b - a nowrap
            return t2
        }

        function main() -> i32 {  # 1 block, 0 edges
        B0:  # entry
            t5: i32 = call gap(1, 0)
            print("{decimal}\n", t5)
            return 0
        }

        entry main argv exit
    "#]]
    .assert_eq(&text);
}

#[test]
fn a_pass_on_the_module_is_narrowed_to_a_function() {
    let pass = Pass::on_ssa_module("planted", |module, _| {
        let unused = module.declarations().find_function("unused").unwrap();
        module.retain(|symbol| symbol != Symbol::Function(unused));
        module.split_mut().1.into_iter().for_each(|(_, function)| commute(function));
    });
    let program = read(Language::C, &format!("{CHECKSUM} void unused(void) {{}}"));
    assert_eq!(fault(&Guard::new(), program, pass).function(), Some("gap"));
}

#[test]
fn the_exit_status_and_termination_count() {
    check_planted(
        "int main(int n, char **v) { return 3 - n; }",
        commute,
        expect![[r#"
        pass `planted`, in `main`, changes the exit status
          before: exit status 2
          after:  exit status 254"#]],
    );
    let always = |function: &mut Function| {
        edit_terminators(function, |terminator| {
            if let Terminator::Branch { then, otherwise, .. } = *terminator {
                *terminator = Terminator::Jump(then.min(otherwise));
            }
        })
    };
    check_planted(
        "int main(void) { for (int i = 0; i < 9; i++); return 0; }",
        always,
        expect![[r#"
            pass `planted`, in `main`, changes how the program ends
              before: exit status 0
              after:  still running after 101312 steps"#]],
    );
}

#[test]
fn input_is_replayed() {
    let source = "int getchar(void); int main(void) { int c = getchar(); return c + getchar(); }";
    check_planted(source, commute, expect!["sound: 0 bytes of output, exit status 102"]);
}

#[test]
fn a_trap_may_go_but_not_come() {
    let program = read(Language::Src, "function f(x):\n  y = 1 / x\n  return 2");
    let verdict = verdict(&Guard::new().with_args(["0"]), program, planted(|_| {}));
    assert!(matches!(verdict, Verdict::Sound { behaviour, .. } if behaviour.ending().is_err()));

    let divide = |function: &mut Function| {
        let zero = function.constant(Scalar::zero(Type::I32));
        let op = Op::Binary(BinOp::Div, Mode::Checked, zero, zero);
        function.append(function.entry(), op, Span::NONE);
    };
    check_planted(
        "int main(void) { return 0; }",
        divide,
        expect![[r#"
        pass `planted`, in `main`, changes how the program ends
          before: exit status 0
          after:  trap: division by zero"#]],
    );
}

#[test]
fn an_abort_must_stay() {
    let forget = |function: &mut Function| function.insts_mut(function.entry()).clear();
    check_planted(
        "void abort(void); int main(void) { abort(); return 0; }",
        forget,
        expect![[r#"
        pass `planted`, in `main`, changes how the program ends
          before: trap: the program called `abort`
          after:  exit status 0"#]],
    );
}

#[test]
fn a_program_that_does_not_end_is_compared_as_far_as_it_got() {
    let source =
        |step| format!("int putchar(int); int main(int n) {{ for (;;) putchar({step}); }}");
    check_planted(
        &source("'a' + n"),
        commute,
        expect!["sound: 14285 bytes of output, still running after 100000 steps"],
    );
    let spoilt = fault(
        &Guard::new().with_fuel(100),
        read(Language::C, &source("'a' - n")),
        planted(commute),
    );
    assert_eq!(spoilt.function(), Some("main"));
}

#[test]
fn broken_code_and_crashes_are_reduced_too() {
    let backwards = |function: &mut Function| function.insts_mut(function.entry()).reverse();
    let crash = |function: &mut Function| assert!(function.params().len() < 2, "too many");
    let reports = [backwards, crash].map(|edit: fn(&mut Function)| {
        let guard = Guard::new();
        let found = fault(&guard, read(Language::C, CHECKSUM), planted(edit));
        assert_eq!(found.function(), Some("mix"));
        let mut left = usize::MAX;
        let reduced = guard.reduce(&found, |progress| left = progress.instructions()).unwrap();
        assert!(left < 15 && Ir::Ssa(reduced).verify().is_ok());
        found.to_string()
    });
    expect![[r#"
        pass `planted` fails in `mix`, block B0: v2 is defined in B0, at a point that does not dominate this use
        pass `planted` fails in `mix`: too many"#]]
    .assert_eq(&reports.join("\n"));
}

#[test]
#[cfg(all(feature = "native", feature = "wasmi"))]
fn sound_passes() {
    check(
        "validate a.src -O0 -- 4",
        "function f(x): return x * x",
        expect![[r#"
            ok: 3 bytes of output, exit status 0
            4 steps, of which 4 changed the code
            back ends that agree: native, wasm
        "#]],
    );
}

#[test]
fn undefined_behaviour_is_the_programs_own() {
    let returning = |value| format!("int a[2];\nint main(int n) {{\n  return {value};\n}}");
    check(
        "validate a.c",
        returning("2147483647 + n"),
        expect![[r#"
        trap: signed overflow: 2147483647 + 1 in i32
           ╭─[ a.c:3:10 ]
           │
         3 │   return 2147483647 + n;
           │          ───────┬──────
           │                 ╰──────── here
        ───╯
          in main
        the program's own behaviour is undefined, so no pass is to blame
        [exit 4]
    "#]],
    );
    check(
        "validate a.c",
        returning("a[n + 1]"),
        expect![[r#"
        trap: out of bounds: read of 4 bytes at offset 8 in an object of 8 bytes
           ╭─[ a.c:3:10 ]
           │
         3 │   return a[n + 1];
           │          ────┬───
           │              ╰───── here
        ───╯
          in main
        the program's own behaviour is undefined, so no pass is to blame
        [exit 4]
    "#]],
    );
    check(
        "validate a.c",
        returning("1 / (n - 1)"),
        expect![[r#"
        trap: division by zero
           ╭─[ a.c:3:10 ]
           │
         3 │   return 1 / (n - 1);
           │          ─────┬─────
           │               ╰─────── here
        ───╯
          in main
        the program's own behaviour is undefined, so no pass is to blame
        [exit 4]
    "#]],
    );
}

#[test]
fn overflow_wraps_in_an_ordinary_run() {
    check(
        "run a.c",
        "int main(int n) { return 2147483647 + n < 0; }",
        expect![[r#"
        [exit 1]
    "#]],
    );
}

#[test]
fn no_pass_is_blamed_for_what_is_uninitialized() {
    check_planted(
        "int main(void) { int x; return x; }",
        commute,
        expect!["trap: the exit status depends on an uninitialized value or an address"],
    );
    check_planted(
        "int main(void) { int x[2]; return 1 - x[1]; }",
        commute,
        expect!["trap: the exit status depends on an uninitialized value or an address"],
    );
    let heap =
        |call| format!("void *malloc(), *calloc(); int main(void) {{ return *(int *){call}; }}");
    check_planted(
        &heap("malloc(4L)"),
        commute,
        expect!["trap: the exit status depends on an uninitialized value or an address"],
    );
    check_planted(
        &heap("calloc(1L, 4L)"),
        commute,
        expect!["sound: 0 bytes of output, exit status 0"],
    );
}

#[test]
fn a_pass_may_choose_any_value_for_an_unassigned_variable() {
    let choose = |function: &mut Function| {
        let undefined = function.constant(ssa::Constant::Undef(Type::I32));
        let mut replacements = ssa::Replacements::new();
        replacements.insert(undefined, function.constant(Scalar::int(Type::I32, 5)));
        function.replace(replacements);
    };
    let source = "int main(int n) { int x; if (n > 1) x = 5; return x == 5; }";
    check_planted(source, choose, expect!["trap: use of an uninitialized variable"]);
    check(
        "validate a.c",
        "int main(int n) {\n  int x;\n  return x + n;\n}",
        expect![[r#"
            warning: `x` is read before it is assigned
               ╭─[ a.c:3:10 ]
               │
             2 │   int x;
               │       ┬
               │       ╰── declared here, without a value
             3 │   return x + n;
               │          ┬
               │          ╰── here
            ───╯
            trap: use of an uninitialized variable
               ╭─[ a.c:3:10 ]
               │
             3 │   return x + n;
               │          ──┬──
               │            ╰──── here
            ───╯
            the program's own behaviour is undefined, so no pass is to blame
            [exit 4]
        "#]],
    );
}

#[test]
fn overflow_is_found_below_the_tree_too() {
    let text = outcome("pipeline a.c --emit ssa", "int main(int n) { return 2147483647 + n; }");
    check(
        "validate a.ssa",
        text,
        expect![[r#"
            trap: signed overflow: 2147483647 + 1 in i32
               ╭─[ a.ssa:5:5 ]
               │
             5 │     t1: i32 = 2147483647 + n nowrap
               │     ───────────────┬───────────────
               │                    ╰───────────────── here
            ───╯
              in main
            the program's own behaviour is undefined, so no pass is to blame
            [exit 4]
        "#]],
    );
}

/// The signature lies, which makes a sound pass look wrong.
#[test]
fn the_command_reports_and_reduces() {
    let text = r#"
        function shout(x: i32) -> i32 pure {
        B0:
            print("{decimal}\n", x)
            return x
        }
        function main() {
        B0:
            a: i32 = 2 + 3
            b: i32 = call shout(a)
            return
        }
        entry main()"#;
    let folder = folder_with("a.ssa", text);
    let run = |line| transcript(&altitude(folder.path(), line));
    expect![[r#"
        == before dce ==
        function main() {  # 1 block, 0 edges
        B0:  # entry
            a: i32 = 2 + 3
            b: i32 = call shout(a)
            return
        }

        == after dce ==
        function main() {  # 1 block, 0 edges
        B0:  # entry
            return
        }

        internal error: pass `dce`, in `main`, changes line 1 of the output
          before: "5\n"
          after:  nothing
        reduced to 4 instructions: altitude validate a.reduced.ssa --passes dce
        [exit 5]
    "#]]
    .assert_eq(&run("validate a.ssa --passes clean-cfg,dce --reduce"));
    assert!(run("validate a.reduced.ssa --passes dce").ends_with("[exit 5]\n"));
}

//! Whole programs on the VM, most of them against the interpreter of the stack altitude.

use std::fmt::Write;

use altitude_backend_miden::{Cycles, Placement, compile, run};
use altitude_machine::{Exit, Host, Stop};
use altitude_stack::{self as stack, Module, Target};
use altitude_tests::{Behaviour, for_each_seed, random_graph, random_integer_tree};
use expect_test::expect;

use crate::{from_lir, from_src, graphs, line};

fn on_vm(module: &Module, host: Host<'_>, cycles: Cycles) -> Result<Exit, Stop> {
    run(&compile(module, Placement::Stack).unwrap(), host, cycles)
}

#[track_caller]
fn agrees(module: &Module, args: &[&str]) {
    let target = Target::with_reach(16);
    let expected = Behaviour::of(u64::MAX, |host| stack::run(module, target, host.with_args(args)));
    let found = Behaviour::of(0, |host| on_vm(module, host.with_args(args), Cycles::Ignored));
    assert_eq!(found, expected);
}

/// What the program prints, and why and on which line it stops.
fn stop(text: &str, module: &Module, args: &[&str]) -> String {
    let mut output = Vec::new();
    let stop = on_vm(module, Host::new(&mut output).with_args(args), Cycles::Ignored).unwrap_err();
    let (output, line) = (String::from_utf8(output).unwrap(), line(text, stop.span()));
    format!("{output:?} {:?} on line {line}: {}\n", stop.cause(), stop.message())
}

#[test]
fn random_trees_behave_alike() {
    for_each_seed(4, |seed| {
        agrees(&graphs(&altitude_lir::lower(&random_integer_tree(seed)).unwrap()), &[]);
    });
}

#[test]
fn random_graphs_behave_alike_wherever_values_are_kept() {
    for_each_seed(20, |seed| {
        let module = graphs(&random_graph(seed));
        let expected = Behaviour::of(u64::MAX, |host| altitude_lir::run(&random_graph(seed), host));
        for placement in [Placement::Stack, Placement::Locals] {
            let assembly = compile(&module, placement).unwrap();
            let on_vm = |host: Host<'_>| run(&assembly, host, Cycles::Counted);
            assert_eq!(Behaviour::of(u64::MAX, on_vm), expected, "{placement:?}");
        }
    });
}

#[test]
fn each_call_of_a_recursive_function_has_its_own_memory_and_spills() {
    let names: Vec<_> = (0..12).map(|number| format!("v{number}")).collect();
    let values: String =
        names.iter().map(|v| format!("long {v} = own[n % 3] * {};", &v[1..])).collect();
    let text = format!(
        "record Pair {{ char tag; long value; }}
         function change(Pair p) -> Pair {{ p.value += 1; return p; }}
         function down(int n, long *above) -> long {{
             if (n == 0) return 0;
             long own[3] = {{ n, *above, 5000000000 }};
             Pair p; p.value = n;
             {values}
             long below = across(n - 1, &own[0]);
             return below + change(p).value - p.value + own[0] + {};
         }}
         function across(int n, long *above) -> long {{ return down(n, above) ^ *above; }}
         function main() {{ long start = 3; print(down(7, &start)); }}",
        names.join(" - ")
    );
    let module = from_src(&text);
    assert!(compile(&module, Placement::Stack).unwrap().text().contains("loc_load"));
    agrees(&module, &[]);
}

#[test]
fn recursion_goes_deeper_than_the_vm_allows_by_default() {
    let text = "function depth(n) { if (n == 0) return 0; return depth(n - 1) + n; }";
    agrees(&from_src(text), &["20000"]);
}

#[test]
fn arguments_that_do_not_fit_on_the_stack_come_as_advice() {
    for count in [8, 9] {
        let names: Vec<_> = (0..count).map(|number| format!("a{number}")).collect();
        let (params, list) = (names.join(", long "), names.join(", "));
        let text = format!("function f(long {params}) -> long {{ print({list}); return a1; }}");
        let args: Vec<_> =
            (0..count).map(|number| (-5_000_000_007i64 * number).to_string()).collect();
        agrees(&from_src(&text), &args.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn bytes_are_copied_and_cleared_at_every_alignment() {
    let mut body = String::new();
    for (to, from, size) in [(0, 4, 12), (4, 0, 12), (1, 2, 9), (3, 1, 10), (8, 8, 0), (4, 8, 7)] {
        _ = write!(
            body,
            "copy_bytes(&work, &pattern, 16i64)
             to = &work + {to}
             from = &work + {from}
             copy_bytes(to, from, {size}i64)
             call show()
             zero_bytes(to, {size}i64)
             call show()\n"
        );
    }
    let text = format!(
        r#"global pattern size 16 align 8 = "abcdefghijklmnop"
        global work size 16 align 8
        global link size 8 align 8, 0: &work + 3
        function show() {{
            var a, b: i64
            var p: ptr
            var across: i16
            a = work
            b = work[8]
            p = link
            across = *p
            print("{{decimal}} {{decimal}} {{decimal}}\n", a, b, across)
        }}
        function main() {{
            var to, from: ptr
            {body}
        }}
        entry main()"#
    );
    agrees(&from_lir(&text), &[]);
}

#[test]
fn freed_memory_is_reused_and_live_memory_is_not() {
    let text = r#"
        function main() {
            var turn, read: i32
            var kept, huge, small: ptr
            turn = 0
            kept = alloc(1i64, 4i64)
            *kept = 77
        again:
            huge = alloc(50000000i64, 8i64)
            small = alloc(1i64, 4i64)
            huge[399999996] = turn
            *small = turn
            free(huge)
            free(small)
            free(null)
            turn = turn + 1
            if turn < 10 goto again
            read = *kept
            print("{decimal}", read)
        }
        entry main()"#;
    let behaviour = Behaviour::of(0, |host| on_vm(&from_lir(text), host, Cycles::Ignored));
    expect![[r#"Behaviour { output: "77", ending: Exit(0) }"#]]
        .assert_eq(&format!("{behaviour:?}"));
}

#[test]
fn pointers_keep_all_their_bits() {
    let text = r#"
        global g size 8 align 8
        function main(n: i64) {
            var far, same: ptr
            var back: i64
            var is_equal: bool
            far = &g + n * 8
            is_equal = far == &g
            same = (ptr) n bits
            g = same
            same = g
            back = (i64) same bits
            print("{bool} {decimal}", is_equal, back)
        }
        entry main(n: decimal)"#;
    agrees(&from_lir(text), &["4294967296"]);
}

#[test]
fn names_and_text_stay_what_they_are() {
    let names = ["`while`", "`end`", "`Upper`", "`a.b`", "a_b", "`é\\nend`", "i32_div", "`9`"];
    let mut text = String::new();
    for name in names {
        let line = r#"print("\"\n# end é€😀 {decimal}{char}{char}\0", n, 233, 65i8)"#;
        _ = writeln!(text, "function {name}(n: i32) {{\nn = 100 / n\n{line}\n}}");
    }
    let calls = names.map(|name| format!("call {name}(n)\n")).concat();
    text += &format!("function main(n: i32) {{\n{calls}}}\nentry main(n: decimal)");
    agrees(&from_lir(&text), &["-7"]);
}

#[test]
fn a_stop_has_its_cause_and_its_line() {
    let text = r#"function main(which: i32, n: i64) {
            var q: i64
            var c: i32
            var p: ptr
            print("before")
            switch which (0: first, 1: second, 2: heap, 3: letter, 4: askew, 5: frames) else own
        first:
            q = 7i64 / n checked
            goto done
        second:
            q = 7i64 / n checked
            goto done
        heap:
            p = alloc(n, 8i64)
            q = *p
            goto done
        letter:
            c = code_point(n)
            q = (i64) c
            goto done
        askew:
            p = alloc(2i64, 8i64)
            q = p[n]
            goto done
        frames:
            call deep()
        own:
            trap "a \"reason\"\n\\"
        done:
            print("{decimal}", q)
        }
        function deep() {
            slot big size 100000000 align 4
            big = 1
            call deep()
        }
        entry main(which: decimal, n: decimal)"#;
    let module = from_lir(text);
    let runs = ["0 0", "1 0", "2 -1", "2 4294967296", "2 268435456", "3 55296", "3 1114112"];
    let runs = runs.into_iter().chain(["4 2", "5 0", "6 0"]);
    let stops = runs.map(|args| stop(text, &module, &args.split(' ').collect::<Vec<_>>()));
    expect![[r#"
        "before" Trap on line 8: division by zero
        "before" Trap on line 11: division by zero
        "before" Trap on line 14: cannot allocate a negative number of elements
        "before" Exhausted on line 14: out of memory
        "before" Exhausted on line 14: out of memory
        "before" Trap on line 18: not the number of a character
        "before" Trap on line 18: not the number of a character
        "before" Unsupported on line 23: an access that is not aligned to 4 bytes, on Miden
        "before" Exhausted on line 32: stack overflow
        "before" Abort on line 28: a ?reason???
    "#]]
    .assert_eq(&stops.collect::<String>());
}

#[test]
fn cycles_are_taken_from_the_fuel() {
    let module = from_src("function f(n) { while (n != 0) n = n - 2; return n; }");
    let run = |n: &str| {
        on_vm(&module, Host::new(&mut Vec::new()).with_args([n]).with_fuel(1000), Cycles::Counted)
    };
    let [one, two, three] = ["2", "4", "6"].map(|n| run(n).unwrap().steps());
    assert!(one < two && two - one == three - two);
    assert_eq!(run("1").unwrap_err().cause(), altitude_machine::Cause::OutOfFuel);
}

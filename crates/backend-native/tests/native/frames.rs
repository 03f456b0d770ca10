//! Code that does without a frame: sibling calls, early returns, and aggregates in registers.

use altitude_backend_native::{Jit, MachineCode, Options};

fn optimized() -> Options {
    Options::new().with_optimization(true)
}

/// The assembly of the function `f` of the module `text`.
fn listing(text: &str, options: &Options) -> String {
    let module = crate::parse(text);
    let id = module.declarations().find_function("f").unwrap();
    MachineCode::new(module, options).assembly(id).unwrap()
}

fn mnemonics(text: &str, options: &Options) -> Vec<String> {
    let listing = listing(text, options);
    let words = listing.lines().filter_map(|line| line.strip_prefix("    ")?.split(' ').next());
    words.filter(|word| !word.starts_with('.')).map(String::from).collect()
}

fn run(text: &str, (x, y): (u64, u64)) -> u64 {
    let module = crate::parse(text);
    crate::function(&Jit::new(&module, &optimized()).unwrap(), &module, "f")(x, y)
}

#[test]
fn mutual_tail_calls_take_no_stack() {
    let step = |name, next| {
        format!(
            "function {name}(n: i64, sum: i64) -> i64 {{
            in:\n if n == 0i64 goto out else on
            out:\n return sum
            on:\n less: i64 = n - 1i64; more: i64 = sum + 2i64
                all: i64 = call {next}(less, more); return all
            }}\n"
        )
    };
    let text = step("f", "g") + &step("g", "f");
    assert_eq!(run(&text, (20_000_000, 1)), 40_000_001);
    assert!(mnemonics(&text, &optimized().with_sibling_calls(false)).contains(&"call".into()));
}

#[test]
fn a_call_stays_if_the_callee_needs_the_frame() {
    let lends_a_slot = "import function g(ptr)
        function f() {\n slot own size 4 align 4; call g(&own); return \n}";
    let passes_on_stack = "import function g(i64, i64, i64, i64, i64, i64, i64)
        function f(x: i64) {\n call g(x, x, x, x, x, x, x); return \n}";
    for text in [lends_a_slot, passes_on_stack] {
        assert!(mnemonics(text, &optimized()).contains(&"call".into()), "{text}");
    }
}

#[test]
fn an_early_return_saves_no_register() {
    let text = "function f(x: i64, y: i64) -> i64 {
        in:\n if x < 2i64 goto out else on
        on:\n one: i64 = x - 1i64; a: i64 = call f(one, y)
            two: i64 = x - 2i64; b: i64 = call f(two, y)
            c: i64 = a + b; sum: i64 = c + y; goto out
        out:\n result: i64 = phi(in: x, on: sum); return result
        }";
    let code = mnemonics(text, &optimized());
    let first = |prefix| code.iter().position(|word| word.starts_with(prefix)).unwrap();
    assert!(first("j") < first("push"), "{code:?}");
    // The tenth Fibonacci number, and `y` for each of the 88 calls that do not return early.
    assert_eq!(run(text, (10, 1000)), 88_055);
}

#[test]
fn a_pair_that_only_passes_through_needs_no_slot() {
    let pair = "size 16 align 8, 0: i64, 8: f64";
    let text = format!(
        "function f(out: ptr result({pair}), x: i64, y: f64) {{
            out[0] = x; out[8] = y; return
        }}"
    );
    let listing = listing(&text, &optimized());
    assert!(!listing.contains("%rsp"), "{listing}");
}

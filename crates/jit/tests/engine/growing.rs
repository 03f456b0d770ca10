//! Adding, replacing and freeing.

use altitude_jit::{Engine, Level};
use expect_test::expect;

use crate::{LEVELS, add, call, module};

fn adder(name: &str, amount: i64) -> String {
    format!("function {name}(n: i64) -> i64 {{; n = n + {amount}i64; return n; }};")
}

fn caller(name: &str, callee: &str) -> String {
    format!("function {name}(n: i64) -> i64 {{; n = call {callee}(n); n = n * 2i64; return n; }};")
}

const IMPORT: &str = "import function f(i64) -> i64;";

#[test]
fn later_modules_use_earlier_functions_and_globals() {
    for level in LEVELS {
        let mut engine = Engine::new(level);
        add(&mut engine, &format!("global total size 8 align 8; {}", adder("f", 1)));
        add(
            &mut engine,
            &format!(
                "{IMPORT} import global total size 8 align 8
            function g(n: i64) -> i64 {{; n = call f(n); total = n; return n; }}"
            ),
        );
        assert_eq!(call(&engine, "g", 41), Ok(42));
        // SAFETY: it is a global of eight bytes.
        assert_eq!(unsafe { *engine.address("total").unwrap().cast::<i64>() }, 42);
    }
}

#[test]
fn a_name_of_the_c_library_means_the_engines_own_function() {
    let mut engine = Engine::new(Level::O2);
    add(&mut engine, &adder("labs", 100));
    add(&mut engine, &format!("import function labs(i64) -> i64; {}", caller("g", "labs")));
    assert_eq!(call(&engine, "g", -1), Ok(198));
}

#[test]
fn a_replacement_is_seen_by_importers_and_through_old_pointers() {
    for level in LEVELS {
        let mut engine = Engine::new(level);
        let old = add(&mut engine, &adder("f", 1));
        add(&mut engine, &(IMPORT.to_owned() + &caller("g", "f")));
        let address = engine.address("f");
        engine.replace_ssa(module(&adder("f", 2))).unwrap();
        engine.free([old]).unwrap();
        assert_eq!((call(&engine, "g", 0), engine.address("f")), (Ok(4), address));
    }
}

#[test]
fn a_weak_function_is_replaced_in_its_own_module_too() {
    for level in LEVELS {
        let mut engine = Engine::new(level);
        add(&mut engine, &format!("weak {}{}", adder("f", 1), caller("g", "f")));
        assert_eq!(call(&engine, "g", 0), Ok(2));
        engine.replace_ssa(module(&adder("f", 5))).unwrap();
        assert_eq!(call(&engine, "g", 0), Ok(10));
    }
}

#[test]
fn what_cannot_be_linked_is_an_error_and_changes_nothing() {
    let mut engine = Engine::new(Level::O2);
    add(&mut engine, &format!("global v size 4 align 4; {}{}", adder("f", 1), caller("g", "f")));
    let mut said = String::new();
    for text in [
        &adder("f", 2),
        "function g() {; return; }",
        "global v size 4 align 4",
        "import global v size 8 align 8",
        "import function v()",
        "import function f(f64) -> i64",
        &format!("import function missing(i64) -> i64; {}", caller("g", "missing")),
        "global huge size 4000000000 align 8",
    ] {
        let fault = engine.replace_ssa(module(text)).unwrap_err();
        said += &format!("{} {:?}\n", fault.message(), fault.help());
    }
    said += engine.add_ssa(module(&adder("g", 1))).unwrap_err().help().unwrap();
    expect![[r#"
        `f` has been defined already Some("its own unit calls it, so it could only be replaced if it were weak")
        `g` has been defined as a function with other parameters or another result None
        `v` has been defined already Some("a global cannot be replaced, since code holds its address")
        `v` has been defined as a global of only 4 bytes None
        `v` has been defined as a global None
        `f` has been defined as a function with other parameters or another result None
        `missing`, which is not in the program or the C library None
        more than 1792 MiB of global data None
        `Engine::replace` replaces a function"#]].assert_eq(&said);
    assert_eq!((call(&engine, "g", 0), engine.address("huge")), (Ok(2), None));
}

#[test]
fn a_unit_is_freed_only_with_its_importers() {
    let mut engine = Engine::new(Level::O0);
    let f = add(&mut engine, &adder("f", 1));
    let g = add(&mut engine, &(IMPORT.to_owned() + &caller("g", "f")));
    let refusal = engine.free([f]).unwrap_err();
    assert_eq!(refusal.message(), "`f` cannot be freed while another unit imports it");
    engine.free([f, g]).unwrap();
    assert_eq!((engine.address("f"), engine.address("g")), (None, None));
    assert_eq!(engine.free([f]).unwrap_err().message(), "the unit has been freed already");
}

#[test]
fn a_global_in_reused_memory_starts_as_zeros() {
    let mut engine = Engine::new(Level::O0);
    for _ in 0..3 {
        let unit = add(
            &mut engine,
            "global v size 8 align 8
            function swap(n: i64) -> i64 {; var old: i64; old = v; v = n; return old; }",
        );
        assert_eq!([7, 8].map(|n| call(&engine, "swap", n)), [Ok(0), Ok(7)]);
        engine.free([unit]).unwrap();
    }
}

#[test]
fn many_functions_share_few_mappings_on_any_thread() {
    let fill = || {
        let mut engine = Engine::new(Level::O0);
        (0..1000).for_each(|number| _ = add(&mut engine, &adder(&format!("f{number}"), number)));
        assert!((0..1000).all(|number| call(&engine, &format!("f{number}"), 1) == Ok(number + 1)));
        std::fs::read_to_string("/proc/self/maps").unwrap().lines().count()
    };
    std::thread::scope(|scope| {
        for thread in [scope.spawn(fill), scope.spawn(fill)] {
            assert!(thread.join().unwrap() < 500);
        }
    });
}

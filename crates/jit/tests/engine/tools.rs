//! What gdb and perf are told.

use std::process::{self, Command};
use std::{env, fs};

use altitude_jit::{Engine, Level};

use crate::{add, call};

const NESTED: &str = "import function getpid() -> i32
    weak function generated_leaf(n: i64) -> i64 {; call getpid(); n = n + 1i64; return n; }
    function generated_root(n: i64) -> i64 {; n = call generated_leaf(n); n = n * 3i64; return n; }";

#[test]
fn perf_finds_each_function_in_its_map() {
    add(&mut Engine::new(Level::O2).with_names(false, true), NESTED);
    let path = format!("/tmp/perf-{}.map", process::id());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let mut names: Vec<_> = map.lines().map(|line| line.splitn(3, ' ').last().unwrap()).collect();
    names.sort();
    assert_eq!(names, ["generated_leaf", "generated_root"]);
}

/// The next test runs this one under gdb.
#[test]
fn code_that_is_named_to_gdb_runs() {
    let mut engine = Engine::new(Level::O2).with_names(true, false);
    let freed = add(&mut engine, "function gone() {; return; }");
    add(&mut engine, NESTED);
    engine.free([freed]).unwrap();
    assert_eq!(call(&engine, "generated_root", 1), Ok(6));
}

#[test]
fn gdb_stops_in_a_function_and_names_its_callers() {
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx", "-ex", "set breakpoint pending on", "-ex", "break generated_leaf"]);
    gdb.args(["-ex", "run", "-ex", "backtrace 3", "--args"]).arg(env::current_exe().unwrap());
    let Ok(output) = gdb.args(["--exact", "tools::code_that_is_named_to_gdb_runs"]).output() else {
        return eprintln!("skipped: there is no gdb");
    };
    let said = String::from_utf8_lossy(&output.stdout);
    let frames: Vec<_> = said.lines().filter(|line| line.starts_with('#')).collect();
    let callers = [" in generated_leaf ()", " in generated_root ()", " in engine::call"];
    assert!(
        frames.len() == 3 && frames.iter().zip(callers).all(|(frame, name)| frame.contains(name)),
        "{said}"
    );
}

//! What gdb shows of a program that has been built with `-g`.

mod library;
mod truth;

use std::fs;
use std::process::Command;

use expect_test::expect;
use tempfile::TempDir;

use crate::{altitude, folder_with, root, transcript};

const SHAPES: &str = include_str!("debugging/shapes.c");

/// A folder with an executable `a.out`.
struct Debuggee(TempDir);

impl Debuggee {
    /// Builds `source` with `-g` and `flags`. With `-S`, it goes through the system's assembler.
    fn build(name: &str, source: &str, flags: &str) -> Self {
        let this = Self(folder_with(name, source));
        let output = if flags.contains("-S") { "a.s" } else { "a.out" };
        let built = altitude(this.0.path(), &format!("build -g {flags} {name} -o {output}"));
        assert_eq!(transcript(&built), "");
        if output == "a.s" {
            assert_eq!(this.tool("cc a.s"), "");
        }
        this
    }

    fn tool(&self, line: &str) -> String {
        let words = Vec::from_iter(line.split_whitespace());
        let output = Command::new(words[0]).args(&words[1..]).current_dir(&self.0).output();
        transcript(&output.unwrap_or_else(|error| panic!("cannot run `{}`: {error}", words[0])))
    }

    /// What gdb prints for the commands of `script`.
    fn gdb(&self, script: &str) -> String {
        fs::write(self.0.path().join("script"), script).unwrap();
        self.tool("gdb -nx -batch -x script a.out")
    }

    /// What gdb prints for `commands` once it has stopped at `line`, without addresses.
    fn at(&self, line: usize, commands: &str) -> String {
        let start = format!("set print address off\nbreak {line}\nrun\necho @stopped\\n\n");
        let log = self.gdb(&(start + commands));
        log.split_once("@stopped\n").unwrap_or_else(|| panic!("{log}")).1.into()
    }
}

const QUESTIONS: &str = "
backtrace
info locals
print weights
print drawn
print last
up
info locals
print *shape
print shape->next->corners[1]
ptype struct shape
ptype enum colour
ptype draw
whatis drawn
up
print row[2]
";

/// The object writer and the assembler must tell the same.
fn answers(level: &str) -> String {
    let [object, text] = [level, &format!("{level} -S")]
        .map(|flags| Debuggee::build("shapes.c", SHAPES, flags).at(22, QUESTIONS));
    assert_eq!(object, text);
    object
}

#[test]
fn unoptimized_code_shows_every_variable_and_its_type() {
    expect![[r##"
        #0  area (from=..., to=...) at shapes.c:22
        #1  draw (shape=, times=2, scale=0.5) at shapes.c:32
        #2  main (argc=1, argv=) at shapes.c:44
        width = 3
        height = 4
        $1 = {{1.5, 2}, {3, 4}}
        $2 = 7
        $3 = 9
        #1  draw (shape=, times=2, scale=0.5) at shapes.c:32
        32	        drawn += total = area(shape->corners[0], shape->corners[1]);
        total = -1
        i = 0
        total = 0
        calls = 1
        $4 = {name = <string> "box", corners = {{x = 1, y = 2}, {x = 4, y = 6}}, colour = GREEN, filled = 1, layer = -3, {radius = 5.60519386e-45, sides = 4}, next = }
        $5 = {x = 4, y = 6}
        type = struct shape {
            const char *name;
            struct point corners[2];
            enum colour colour;
            unsigned int filled : 1;
            int layer : 5;
            union {
                float radius;
                int sides;
            };
            struct shape *next;
        }
        type = enum colour {RED, GREEN = 5, BLUE = -1}
        type = double (struct shape *, int, double)
        type = count_t
        #2  main (argc=1, argv=) at shapes.c:44
        44	    return draw(&box, argc + 1, 0.5) != 3 + row[0] || argc != 1;
        $6 = 20
    "##]].assert_eq(&answers("-O0"));
}

#[test]
fn optimized_code_shows_inlined_frames_and_live_variables() {
    expect![[r##"
        #0  area (from=..., to=...) at shapes.c:22
        #1  draw (shape=, times=2, scale=0.5) at shapes.c:32
        #2  main (argc=1, argv=<optimized out>) at shapes.c:44
        width = 3
        height = 4
        $1 = {{1.5, 2}, {3, 4}}
        $2 = 7
        $3 = 9
        #1  draw (shape=, times=2, scale=0.5) at shapes.c:32
        32	        drawn += total = area(shape->corners[0], shape->corners[1]);
        total = -1
        i = 0
        total = 0
        calls = 1
        $4 = {name = <string> "box", corners = {{x = 1, y = 2}, {x = 4, y = 6}}, colour = GREEN, filled = 1, layer = -3, {radius = 5.60519386e-45, sides = 4}, next = }
        $5 = {x = 4, y = 6}
        type = struct shape {
            const char *name;
            struct point corners[2];
            enum colour colour;
            unsigned int filled : 1;
            int layer : 5;
            union {
                float radius;
                int sides;
            };
            struct shape *next;
        }
        type = enum colour {RED, GREEN = 5, BLUE = -1}
        type = double (struct shape *, int, double)
        type = count_t
        #2  main (argc=1, argv=<optimized out>) at shapes.c:44
        44	    return draw(&box, argc + 1, 0.5) != 3 + row[0] || argc != 1;
        $6 = 20
    "##]].assert_eq(&answers("-O2"));
}

#[test]
fn a_variable_length_array_has_its_length() {
    let shown = Debuggee::build("shapes.c", SHAPES, "-O0").at(43, "print row\nwhatis row");
    assert_eq!(shown, "$1 = {0, 10, 20}\ntype = short [3]\n");
}

#[test]
fn a_breakpoint_on_a_function_finds_its_parameters_in_place() {
    for level in ["-O0", "-O2"] {
        let script = "set print address off\nbreak draw\nrun\nfinish";
        let log = Debuggee::build("shapes.c", SHAPES, level).gdb(script);
        assert!(log.contains("draw (shape=, times=2, scale=0.5) at shapes.c:"), "{log}");
        assert!(log.contains("Value returned is $1 = 3"), "{log}");
    }
}

#[test]
fn parameters_are_found_at_the_first_instruction_of_optimized_code() {
    let log =
        Debuggee::build("shapes.c", SHAPES, "-O2").gdb("set print address off\nbreak *draw\nrun");
    assert!(log.contains("draw (shape=, times=2, scale=0.5) at shapes.c:26"), "{log}");
}

#[test]
fn functions_in_sections_of_their_own_and_with_inline_assembly_are_described() {
    let source = r#"
        int unused(int a) { return a * 3; }
        __attribute__((noinline, section("own"))) int apart(int b, int *out) {
            static void *labels[] = {&&first, &&second};
            BARRIER;
            goto *labels[b & 1];
        first: return 1;
        second: *out = b;
            return 0;
        }
        int main(int argc, char **argv) { int c; return apart(argc + 2, &c) || c != 3; }"#;
    for barrier in ["0", "__asm__(\"nop\")"] {
        for level in ["-O0", "-O2"] {
            let flags =
                format!("{level} -DBARRIER={barrier} -ffunction-sections -Wl,--gc-sections");
            let debuggee = Debuggee::build("f.c", source, &flags);
            assert!(!debuggee.tool("nm a.out").contains("unused"));
            assert!(debuggee.tool("readelf --sections a.out").contains(" own "));
            let shown = debuggee.at(8, "backtrace\ncontinue");
            let stack = "#0  apart (b=3, out=) at f.c:8\n#1  main (";
            assert!(
                shown.starts_with(stack) && shown.contains("exited normally"),
                "{flags}: {shown}"
            );
        }
    }
}

#[test]
fn flags_choose_how_much_is_told_and_under_which_paths() {
    let entries = |flags| Debuggee::build("shapes.c", SHAPES, flags).tool("readelf -wi a.out");
    let lines = entries("-g1");
    assert!(lines.contains("DW_TAG_subprogram") && !lines.contains("DW_TAG_variable"), "{lines}");
    for flags in ["-fdebug-prefix-map=shap=lin", "-ffile-prefix-map=shap=lin -S"] {
        let mapped = entries(flags);
        assert!(mapped.contains("lines.c") && !mapped.contains("shapes.c"), "{mapped}");
    }
}

#[test]
fn frames_that_are_realigned_or_grow_show_their_variables() {
    let source = "
        __attribute__((noinline)) void look(void *at) { static void *volatile seen; seen = at; }
        __attribute__((noinline)) int f(int n, long a, long b, long c, long d, long e, long far) {
            _Alignas(ALIGN) int wide[2] = {n, 8};
            look(GROWS ? __builtin_alloca(n) : 0);
            look(wide);
            return far + n;
        }
        int main(int argc, char **argv) { return f(argc + 6, 0, 0, 0, 0, 0, -7); }";
    for shape in ["-DALIGN=64 -DGROWS=0", "-DALIGN=4 -DGROWS=1", "-DALIGN=64 -DGROWS=1"] {
        for level in ["-O0", "-O2"] {
            let debuggee = Debuggee::build("f.c", source, &format!("{level} {shape}"));
            let shown = debuggee.at(6, "print wide\nprint n\nprint far");
            assert_eq!(shown, "$1 = {7, 8}\n$2 = 7\n$3 = -7\n", "{level} {shape}");
        }
    }
}

#[test]
fn a_program_of_the_textbook_language_shows_its_variables() {
    let source = "function main() {
        int table[1..2][1..2];
        table[2][1] = 21;
        int x = 1;
        { var x = 2.5;
          print(x); }
    }";
    let shown = Debuggee::build("p.src", source, "-O0").at(6, "info locals\nprint table[2][1]");
    expect![[r#"
        x = 2.5
        table = {{0, 0}, {21, 0}}
        x = 1
        $1 = 21
    "#]]
    .assert_eq(&shown);
}

#[test]
fn the_code_is_the_same_with_and_without_debugging_information() {
    let folder = Debuggee(TempDir::new().unwrap());
    let folders = ["tests/c", "crates/driver/tests/cli/debugging", "examples"];
    let files = folders.iter().flat_map(|name| fs::read_dir(root().join(name)).unwrap());
    let mut compared = 0;
    for path in files.map(|entry| entry.unwrap().path()) {
        if !path.extension().is_some_and(|extension| extension == "c" || extension == "src") {
            continue;
        }
        for level in ["-O0", "-O2"] {
            let [without, with] = ["-g0", "-g"].map(|flag| {
                let mut build = Command::new(env!("CARGO_BIN_EXE_altitude"));
                build.args(["build", "-c", "-w", "-o", "a.o", level, flag]).arg(&path);
                assert_eq!(transcript(&build.current_dir(&folder.0).output().unwrap()), "");
                assert_eq!(folder.tool("strip --strip-debug a.o"), "");
                folder.tool("objdump --full-contents --reloc a.o")
            });
            assert!(without == with, "{} at {level}", path.display());
            compared += 1;
        }
    }
    assert!(compared > 40);
}

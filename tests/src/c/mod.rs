//! Random C programs, for what Csmith seldom writes. One grammar serves every [`Theme`].
//!
//! A program prints hashes of its memory and of the values that it has seen. Each module gives its
//! part of the argument that C allows only one output, given two's complement and IEEE 754:
//!
//! | module | argues that |
//! | --- | --- |
//! | `expressions` | nothing overflows, and the order of evaluation does not matter |
//! | `memory` | each access is to a live object, of its type |
//! | `control`, `functions` | the program ends |
//! | `long_jumps` | no value is read that `longjmp` has made indeterminate |
//!
//! A theme sets its sizes and how often each kind of statement comes, and each function varies
//! those weights again.
//!
//! | theme | has much of |
//! | --- | --- |
//! | `aliasing` | loads, stores and copies of all widths, through parameters, globals, the heap, escaped locals, fields and unions; calls that read and write the same memory; loops with several exits or none, `continue` and `goto` |
//! | `pressure` | dozens of live integers and floats, across loops, switches and calls of up to 30 arguments; variables that swap their values |
//! | `setjmp` | heap, global, volatile and `restrict` memory that changes between the two returns; `setjmp` nested and in loops; `longjmp` from callees |
//!
//! Most calls go through volatile pointers, so the callee is not inlined and cannot know its
//! arguments. By construction a program ends, has no undefined behaviour, and does not depend on
//! the order of evaluation. After a `longjmp` it reads only what C17 7.13.2.1 guarantees. It prints
//! a hash of its memory and variables after the calls of each function, so the first line that
//! differs names the function to look at, with its callees.
//!
//! There are no bit-fields, records passed by value, variadic definitions, infinities or NaNs.

mod control;
mod expressions;
mod functions;
mod long_jumps;
mod memory;
mod scalar;
mod statements;
mod theme;

use fastrand::Rng;

use self::functions::{Callee, Role, Scope};
use self::memory::Region;
use self::scalar::Scalar;
use self::theme::Shape;
pub use self::theme::Theme;

/// In place of the system's headers, which take longer to compile than the program.
const PRELUDE: &str = "\
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32;
typedef unsigned long u64; typedef float f32; typedef double f64;
int printf(const char *, ...); void exit(int); void *malloc(u64); void free(void *);
void *memmove(void *, const void *, u64); void *memset(void *, int, u64);
u64 seen;
char letters[] = \"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\";
int steps = 9;
void hash(const void *start, u64 size) {
    for (const u8 *byte = start; size > 0; size--) seen = seen * 31 + *byte++;
}
void (*volatile opaque_hash)(const void *, u64) = hash;";

/// A C program that ends with status 0, and has no undefined or unspecified behaviour.
pub fn random_c(seed: u64, theme: Theme) -> String {
    let mut random = Rng::with_seed(seed);
    let shape = theme.shape();
    let mut types = Scalar::ALL.to_vec();
    random.shuffle(&mut types);
    types.truncate(random.usize(shape.types.clone()));
    Generator {
        random,
        shape,
        types,
        globals: Vec::new(),
        hidden: Vec::new(),
        callees: Vec::new(),
        scope: Scope::default(),
        names: 0,
        depth: 0,
        text: String::new(),
    }
    .program()
}

struct Generator {
    random: Rng,
    shape: &'static Shape,
    /// The types of the program's memory. The fewer they are, the more pointers meet.
    types: Vec<Scalar>,
    /// The memory that every function can reach.
    globals: Vec<Region>,
    /// The globals that are reached only through a `restrict` parameter.
    hidden: Vec<String>,
    callees: Vec<Callee>,
    scope: Scope,
    /// How many names have been given out.
    names: usize,
    /// How many braces are open.
    depth: usize,
    text: String,
}

impl Generator {
    fn program(mut self) -> String {
        if self.shape.has_long_jumps {
            self.line(long_jumps::PRELUDE);
        }
        self.line(PRELUDE);
        self.define_memory();
        for _ in 0..self.random.usize(self.shape.functions.clone()) {
            let throws = self.shape.has_long_jumps && self.one_in(3);
            self.function(if throws { Role::Throwing } else { Role::Plain });
        }
        self.define_output();
        if self.one_in(2) {
            self.function(Role::Endless);
        }
        self.main();
        self.text
    }

    /// Defines `show`, which prints a line, and `step`, which at last ends the program.
    fn define_output(&mut self) {
        self.braces("void show(const char *after)", |this| {
            this.line("look();");
            for name in this.hidden.clone() {
                this.line(format!("opaque_hash({name}, sizeof {name});"));
            }
            this.line(r#"printf("%s %016lx\n", after, seen);"#);
        });
        self.line(r#"void step(void) { if (--steps == 0) { show("exit"); exit(0); } }"#);
        self.line("void (*volatile opaque_step)(void) = step;");
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{:1$}{2}\n", "", 4 * self.depth, line.as_ref());
    }

    /// Writes `head { … }`.
    fn braces(&mut self, head: impl AsRef<str>, inside: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
    }
}

//! Random loop nests over arrays, as the text of a program that prints a hash of its memory.
//!
//! All arrays are parts of one pool, so the calls of the kernel can make them overlap. A counter
//! stays between `base + 1` and `base + 18`, where `base` may be at either limit of its type.

use fastrand::Rng;

use crate::pick;

/// The length of a row, and the number of rows of each array.
const SIDE: usize = 21;
/// Numbers of iterations around the multiples of vector widths and unrolling factors.
const SIZES: &[i128] = &[0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 18];
/// The pool is filled with copies of so many elements. It has twice as many rows.
const CHUNK: usize = 53;
const COUNTERS: [&str; 3] = ["i", "j", "k"];

/// A language to write a nest in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// C, which has unsigned counters and promises that signed ones do not overflow.
    C,
    /// `.src`, in which all integers wrap.
    Src,
}

/// A program without undefined behaviour, whose function `kernel` has some nests.
pub fn random_nest(seed: u64, dialect: Dialect) -> String {
    let mut random = Rng::with_seed(seed);
    let (int, long) = (("int", -1 << 31, 1 << 31), ("long", -1 << 63, 1 << 63));
    let (elements, counters): (&[_], &[_]) = match dialect {
        Dialect::C => (
            &["unsigned", "unsigned", "double", "float", "unsigned long"],
            &[int, int, int, long, ("unsigned", 0, 1 << 32), ("unsigned long", 0, 1 << 64)],
        ),
        Dialect::Src => (&["int", "long", "double"], &[int, int, long]),
    };
    let (element, counter) = (pick(&mut random, elements), pick(&mut random, counters));
    let is_shifted = random.u8(..4) == 0;
    let text = String::new();
    Writer {
        random,
        dialect,
        element,
        counter,
        is_shifted,
        is_summing: false,
        contiguous: "i",
        open: Vec::new(),
        text,
    }
    .program()
}

struct Writer {
    random: Rng,
    dialect: Dialect,
    element: &'static str,
    /// The type of the counters, its least value, and the first that is too great for it.
    counter: (&'static str, i128, i128),
    /// Whether the counters start from `base`, and not from 0.
    is_shifted: bool,
    /// Whether the loop being written is between `s = 1` and a store of `s`.
    is_summing: bool,
    /// The counter that most accesses of this nest have in their last subscript.
    contiguous: &'static str,
    open: Vec<&'static str>,
    text: String,
}

impl Writer {
    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{:1$}{line}\n", "", 4 * self.open.len());
    }

    fn program(mut self) -> String {
        let (element, counter, rows) = (self.element, self.counter.0, CHUNK * 2);
        let width = pick(&mut self.random, &["w", "21"]);
        if self.dialect == Dialect::C {
            self.line("int printf(const char *, ...);");
            self.line("void print(long value) { printf(\"%ld\\n\", value); }");
        }
        self.line(&format!("{element} pool[{rows}][{SIDE}];\n{element} g[{SIDE} + 1][{SIDE}];"));
        self.line(&format!("{counter} global;\nstruct chunk {{ {element} all[{CHUNK}]; }};"));
        let arrays = ["a", "b", "c"].map(|name| format!("{element} {name}[][{width}]")).join(", ");
        self.line(&format!(
            "void kernel({counter} base, {counter} n, {counter} m, int w, {arrays}, \
             {element} *x, {element} *y) {{\n\
             {counter} i = 1, j = 2, k = 3; {element} s = 1, t = 2;"
        ));
        for _ in 0..self.random.u8(1..3) {
            let depth: usize = pick(&mut self.random, &[1, 2, 2, 2, 2, 3]);
            self.contiguous = pick(
                &mut self.random,
                &["i", "i", COUNTERS[depth.saturating_sub(2)], COUNTERS[depth - 1]],
            );
            self.repetition(depth);
        }
        for variable in COUNTERS {
            if self.one_in(4) {
                self.line(&format!("print({variable});"));
            }
        }
        if self.one_in(4) {
            self.line("g[0][0] += s; g[0][1] += t;");
        }
        self.line("}\nlong hash(void *memory, int count) {");
        let wrapping = if self.dialect == Dialect::C { "unsigned long" } else { "long" };
        self.line(&format!(
            "long *words = memory; {wrapping} sum = 0;\n\
             for (int i = 0; i < count; i++) sum = (sum ^ sum >> 29) * 1000003 + words[i];\nreturn sum;\n}}"
        ));
        self.line(&format!(
            "int main() {{\nvoid *memory = pool; struct chunk *chunks = memory;\n\
             for (int i = 0; i < {CHUNK}; i++) chunks[0].all[i] = i * i % 19 - 8;\n\
             for (int i = 1; i < 2 * {SIDE}; i++) chunks[i] = chunks[0];"
        ));
        (0..3).for_each(|_| self.call());
        self.line("print(hash(pool, sizeof(pool) / 8)); print(hash(g, sizeof(g) / 8));\n}");
        self.text
    }

    fn call(&mut self) {
        let [n, m] = [(); 2].map(|()| pick(&mut self.random, SIZES));
        let (_, least, beyond) = self.counter;
        let base = pick(&mut self.random, &[least, beyond - 2 - n.max(m).max(1)]);
        // No literal is the least number, or needs to be unsigned.
        let base = format!("({}) ({}L - 1)", self.counter.0, (base + 1) as i64);
        let mut rows = [0, 1, 2, 3, 4].map(|array| array * SIDE);
        if self.one_in(3) {
            let [moved, onto] = [self.random.usize(..5), self.random.usize(..4)];
            rows[moved] = rows[onto] + pick(&mut self.random, &[0, 0, 1, 2, n as usize, SIDE - 2]);
        }
        let [a, b, c, x, y] = rows;
        let column = if x < 4 * SIDE { self.random.usize(..3) } else { 0 };
        self.line(&format!(
            "global = {m}; kernel({base}, {n}, {m}, {SIDE}, &pool[{a}], &pool[{b}], &pool[{c}], \
             &pool[{x}][{column}], &pool[{y}][0]);"
        ));
    }

    /// The first or the last value of a counter, as a variable and what is added to it.
    fn end(&mut self, is_last: bool) -> (String, i32) {
        let base = if self.is_shifted { "base" } else { "" };
        match (self.random.u8(..10), is_last) {
            (0 | 1, _) if !self.open.is_empty() => {
                let gap = self.random.i32(0..2);
                (pick(&mut self.random, &self.open).into(), if is_last { -gap } else { gap })
            }
            (2, true) if !self.is_shifted => (String::new(), pick(&mut self.random, &[3, 9, 18])),
            (4, true) if !self.is_shifted && !self.open.is_empty() => (String::new(), 3),
            (choice, true) => {
                let size = if choice == 3 { "global" } else { ["n", "m"][usize::from(choice % 2)] };
                (if self.is_shifted { format!("base + {size}") } else { size.into() }, 0)
            }
            (choice, false) => (base.into(), if choice == 2 { 2 } else { 1 }),
        }
    }

    /// A nest of `depth` loops, with a statement or two around the inner ones.
    fn repetition(&mut self, depth: usize) {
        let counter = COUNTERS[self.open.len()];
        let (first, last, is_upward) = (self.end(false), self.end(true), !self.one_in(5));
        let length: i32 = if is_upward && !self.is_shifted && self.one_in(8) { 2 } else { 1 };
        let (start, bound, step, test) =
            if is_upward { (first, last, length, "<") } else { (last, first, -1, ">") };
        let is_strict = self.random.bool();
        let bound = plus(&bound.0, bound.1 + i32::from(is_strict) * step.signum());
        let test = format!("{counter} {test}{} {bound}", if is_strict { "" } else { "=" });
        let start = format!("{counter} = {}", plus(&start.0, start.1));
        let advance = format!("{counter} {}= {length}", if is_upward { "+" } else { "-" });
        let is_for = !self.one_in(8);
        let header = match is_for {
            true if self.random.bool() => {
                format!("for ({} {start}; {test}; {advance}) {{", self.counter.0)
            }
            true => format!("for ({start}; {test}; {advance}) {{"),
            false => format!("{start}; while ({test}) {{"),
        };
        self.line(&header);
        self.open.push(counter);
        if depth == 1 {
            (0..pick(&mut self.random, &[1, 1, 1, 2, 3])).for_each(|_| self.statement());
        } else {
            let is_sum = self.one_in(4);
            match is_sum {
                true => self.line("s = 1;"),
                false if self.one_in(3) => self.statement(),
                false => {}
            }
            self.is_summing = is_sum;
            self.repetition(depth - 1);
            self.is_summing = false;
            if self.one_in(8) {
                self.repetition(1);
            }
            if is_sum {
                let target = self.place(true);
                self.line(&format!("{target} = s;"));
            } else if self.one_in(4) {
                self.statement();
            }
        }
        self.open.pop();
        self.line(&if is_for { "}".into() } else { format!("{advance}; }}") });
    }

    fn statement(&mut self) {
        let (target, left, right) = (self.place(true), self.place(false), self.place(false));
        let value = match self.random.u8(..8) {
            0 => format!("{left} < {right} ? {left} : {right}"),
            1 => format!("{left} + t"),
            2 => left.clone(),
            3 | 4 => format!("{left} - {right}"),
            _ => format!("{left} * {right}"),
        };
        let statement = match self.random.u8(..16) {
            0 => format!("if ({left} < {right}) {target} = {value};"),
            1 => format!("t = {value}; {target} += t;"),
            2 => format!("{{ {} u = {value}; {target} -= u; }}", self.element),
            _ if self.is_summing => format!("s += {value};"),
            3 => format!("s += {value};"),
            5..8 => format!("{target} = {value};"),
            _ => format!("{target} += {value};"),
        };
        self.line(&statement);
    }

    /// Most of what is written is not read by another name, or few nests could be transformed.
    fn place(&mut self, is_written: bool) -> String {
        let mut counters = self.open.clone();
        self.random.shuffle(&mut counters);
        if !self.one_in(6) {
            counters.sort_by_key(|&counter| counter == self.contiguous);
        }
        let [row, column] =
            [counters[0], counters[counters.len() - 1]].map(|counter| self.subscript(counter));
        let (matrix, vector) = if is_written == self.one_in(6) { ("b", "y") } else { ("c", "x") };
        match self.random.u8(..12) {
            0 => format!("{vector}[{row}]"),
            1 | 2 => format!("{vector}[{column}]"),
            3 => format!("{vector}[({row}) * w + ({column})]"),
            4 => format!("g[{row}][{column}]"),
            5 | 6 if !is_written => format!("a[{row}][{column}]"),
            _ => format!("{matrix}[{row}][{column}]"),
        }
    }

    fn subscript(&mut self, counter: &str) -> String {
        let index = if self.is_shifted { format!("({counter} - base)") } else { counter.into() };
        match self.random.u8(..16) {
            0 => plus(&index, 1),
            1 => plus(&index, -1),
            2 => format!("20 - {index}"),
            3 => self.random.usize(..SIDE).to_string(),
            _ => index,
        }
    }
}

fn plus(variable: &str, constant: i32) -> String {
    match constant {
        _ if variable.is_empty() => constant.to_string(),
        0 => variable.into(),
        1.. => format!("{variable} + {constant}"),
        _ => format!("{variable} - {}", -constant),
    }
}

//! Every operation on every vector type, at each altitude that has a text, against Rust's own
//! arithmetic on arrays.

use std::fmt::Write;

use altitude_base::target::FeatureLevel;
use expect_test::expect;

use crate::outcome;

/// A program that prints one vector for each case, and what it should print.
#[derive(Default)]
struct Cases {
    /// The size of a vector, in bytes.
    size: usize,
    globals: String,
    functions: String,
    calls: String,
    expected: String,
    count: usize,
}

/// How many pairs of vectors each case is tried on. With two lanes, every two values then meet.
const ROUNDS: usize = 61;

impl Cases {
    /// `lines` make `r`, a `result`, from `a` and `b`, two of `ty` that lie in the global `ty.data`.
    fn add(&mut self, ty: &str, result: &str, lines: &str, expected: impl Fn(usize) -> Vec<u8>) {
        let (name, lines) = (format!("f{}", self.count), lines.replace("; ", "\n"));
        self.count += 1;
        let words = 0..self.size / 8;
        let (count, formats) = (words.len(), " {decimal}".repeat(words.len()));
        let lanes: String =
            words.clone().map(|at| format!("w{at}: i64 = (i64) words lane {at}\n")).collect();
        let names: String = words.map(|at| format!(", w{at}")).collect();
        writeln!(
            self.functions,
            "function {name}(p: ptr) {{
                a: {ty} = *p
                b: {ty} = p[32]
                {lines}
                words: i64x{count} = (i64x{count}) r bits
                {lanes}print(\"{name} {result}{formats}\\n\"{names})
                return
            }}"
        )
        .unwrap();
        writeln!(self.calls, "call each(&{name}, &{ty}.data)").unwrap();
        for round in 0..ROUNDS {
            let bytes = expected(round);
            let words =
                bytes.as_chunks().0.iter().map(|&word| format!(" {}", i64::from_le_bytes(word)));
            writeln!(self.expected, "{name} {result}{}", String::from_iter(words)).unwrap();
        }
    }

    /// They start one byte into their global, so that no vector is aligned.
    fn data(&mut self, ty: &str, bytes: impl Iterator<Item = u8>) {
        let text: String = bytes.map(|byte| format!("\\x{byte:02x}")).collect();
        writeln!(self.globals, "global {ty}.data size {} align 16 = \" {text}\"", 1 + 64 * ROUNDS)
            .unwrap();
    }

    fn program(&self) -> String {
        let Self { globals, functions, calls, .. } = self;
        format!(
            "{globals}{functions}
            function each(f: ptr, data: ptr) {{
            start:
                first: ptr = data + 1
                goto again
            again:
                i: i32 = phi(start: 0, again: next)
                p: ptr = first + i * 64
                call f(p) as (ptr)
                next: i32 = i + 1
                if next < {ROUNDS} goto again else done
            done:
                return
            }}
            function main() {{\n{calls}return\n}}
            entry main()"
        )
    }
}

/// Adds the cases for vectors of `$lane`, with `$values` in their lanes. `$unsigned` is as wide.
macro_rules! cases {
    ($cases:ident, $lane:ident, $unsigned:ty, $values:expr, |$a:ident, $b:ident| $($line:literal => $value:expr,)*) => {{
        let (size, lanes) = ($cases.size, $cases.size / size_of::<$lane>());
        let (lane, values) = (stringify!($lane), $values);
        let (ty, mask) = (format!("{lane}x{lanes}"), format!("i{}x{lanes}", 8 * size_of::<$lane>()));
        let pair = |round: usize, at: usize| -> ($lane, $lane) {
            let at = round * lanes + at;
            (values[at % values.len()], values[(at + at / values.len()) % values.len()])
        };
        let half = |round, second: bool| (0..lanes).flat_map(move |at| {
            if second { pair(round, at).1 } else { pair(round, at).0 }.to_le_bytes()
        }).chain(std::iter::repeat_n(0, 32 - size));
        $cases.data(&ty, (0..ROUNDS).flat_map(|it| half(it, false).chain(half(it, true))));
        let mut add = |result: &str, lines: &str, value: &dyn Fn(usize, usize) -> $unsigned| {
            let lines = lines.replace('T', &ty).replace('M', &mask).replace('L', lane).replace('F', &mask.replace('i', "f"));
            let bytes = |round| (0..lanes).flat_map(|at| value(round, at).to_le_bytes()).collect();
            $cases.add(&ty, result, &lines, bytes);
        };
        let bits = |value: $lane| <$unsigned>::from_le_bytes(value.to_le_bytes());
        $(add(&ty, $line, &|round, at| {
            #[allow(unused_variables)]
            let ($a, $b) = pair(round, at);
            <$unsigned>::from_le_bytes($value.to_le_bytes())
        });)*

        let tests: [(&str, fn(&$lane, &$lane) -> bool); 6] = [
            ("==", $lane::eq), ("!=", $lane::ne), ("<", $lane::lt),
            ("<=", $lane::le), (">", $lane::gt), (">=", $lane::ge),
        ];
        for (symbol, test) in tests {
            let holds = |round, at| test(&pair(round, at).0, &pair(round, at).1);
            let compare = format!("M = a {symbol} b");
            add(&mask, &format!("r: {compare}"), &|round, at| if holds(round, at) { !0 } else { 0 });
            add(&ty, &format!("m: {compare}; r: T = select(m, a, b)"), &|round, at| {
                bits(if holds(round, at) { pair(round, at).0 } else { pair(round, at).1 })
            });
        }
        for at in [0, 1, lanes / 2, lanes - 1] {
            let lines = format!("x: L = (L) b lane {at}; r: T = (T) x splat");
            add(&ty, &lines, &|round, _| bits(pair(round, at).1));
        }
        add(&ty, "r: T = reverse_lanes(a)", &|round, at| bits(pair(round, lanes - 1 - at).0));
        add(&ty, "x: L = *p; r: T = (T) x first", &|round, at| if at == 0 { bits(pair(round, 0).0) } else { 0 });
        add(&ty, &format!("x: L = (L) b lane {}; r: T = (T) x first", lanes - 1), &|round, at| {
            if at == 0 { bits(pair(round, lanes - 1).1) } else { 0 }
        });
        let (low, high) = (0..lanes / 2, lanes / 2..lanes);
        let shuffles: [(&str, Vec<usize>); 7] = [
            ("interleave_low", low.clone().flat_map(|at| [at, lanes + at]).collect()),
            ("interleave_high", high.clone().flat_map(|at| [at, lanes + at]).collect()),
            ("even_lanes", (0..2 * lanes).step_by(2).collect()),
            ("odd_lanes", (1..2 * lanes).step_by(2).collect()),
            ("low_halves", low.clone().chain(low.map(|at| lanes + at)).collect()),
            ("high_halves", high.clone().chain(high.map(|at| lanes + at)).collect()),
            ("splice", (lanes - 1..2 * lanes - 1).collect()),
        ];
        for (shuffle, sources) in shuffles {
            add(&ty, &format!("r: T = a {shuffle} b"), &|round, at| {
                let (a, b) = pair(round, sources[at] % lanes);
                bits(if sources[at] < lanes { a } else { b })
            });
        }
        let choice = "x: L = *p; y: L = p[32]; c: bool = x < y; r: T = select(c, a, b)";
        add(&ty, choice, &|round, at| {
            let ((x, y), (a, b)) = (pair(round, 0), pair(round, at));
            bits(if x < y { a } else { b })
        });
        // The phis exchange their values twice, and the vector passes through unaligned memory.
        let exchange = "goto top; top:; goto loop; loop:; x: T = phi(top: a, loop: y); \
            y: T = phi(top: b, loop: x); i: i32 = phi(top: 0, loop: j); j: i32 = i + 1; \
            if j < 4 goto loop else end; end:; scratch[1] = x; r: T = scratch[1]";
        add(&ty, exchange, &|round, at| bits(pair(round, at).1));

        if lane.starts_with('i') {
            add(&ty, "x: L = *p; r: T = (T) x ramp", &|round, at| {
                bits(pair(round, 0).0).wrapping_add(at as $unsigned)
            });
            let count = |round| bits(pair(round, 0).1) as u32;
            let shift = |symbol| format!("x: L = p[32]; n: T = (T) x splat; r: T = a {symbol}");
            add(&ty, &shift("<< n"), &|it, at| bits(pair(it, at).0).wrapping_shl(count(it)));
            add(&ty, &shift(">> n unsigned"), &|it, at| bits(pair(it, at).0).wrapping_shr(count(it)));
            let signs = |round| (0..lanes).map(move |at| u32::from(pair(round, at).0 < 0 as $lane) << at);
            let lines = format!("x: i32 = (i32) a signs; r: i32x{0} = (i32x{0}) x splat", size / 4);
            $cases.add(&ty, "signs", &lines, |it| signs(it).sum::<u32>().to_le_bytes().repeat(size / 4));
        }

        macro_rules! convert {
            ($to:ident) => {
                let count = size / size_of::<$to>();
                let result = format!("{}x{count}", stringify!($to));
                if matches!(lane, "i32" | "f32" | "f64") && result != ty {
                    let number = |round, at| if at < lanes { pair(round, at).0 as $to } else { 0 as $to };
                    $cases.add(&ty, &result, &format!("r: {result} = ({result}) a"), |round| {
                        (0..count).flat_map(|at| number(round, at).to_le_bytes()).collect()
                    });
                }
            };
        }
        convert!(i32);
        convert!(f32);
        convert!(f64);
    }};
}

macro_rules! integers {
    ($cases:ident, $lane:ident, $unsigned:ty $(, $line:literal => $float:ty)?) => {
        cases!($cases, $lane, $unsigned, [0, 1, -1, 7, 100, -93, 33, $lane::MIN, $lane::MAX, $lane::MAX / 3, 8], |a, b|
            "r: T = -a" => a.wrapping_neg(),
            "r: T = ~a" => !a,
            "r: T = a + b" => a.wrapping_add(b),
            "r: T = a - b" => a.wrapping_sub(b),
            "r: T = a * b" => a.wrapping_mul(b),
            "r: T = a & b" => a & b,
            "r: T = a | b" => a | b,
            "r: T = a ^ b" => a ^ b,
            "r: T = a << b" => a.wrapping_shl(b as u32),
            "r: T = a >> b" => a.wrapping_shr(b as u32),
            "r: T = a >> b unsigned" => (a as $unsigned).wrapping_shr(b as u32),
            "n: L = (L) 3; m: T = (T) n splat; r: T = a >> m" => a >> 3,
            "r: T = a < b unsigned" => -$lane::from((a as $unsigned) < b as $unsigned),
            "r: T = a <= b unsigned" => -$lane::from(a as $unsigned <= b as $unsigned),
            "r: T = a > b unsigned" => -$lane::from(a as $unsigned > b as $unsigned),
            "r: T = a >= b unsigned" => -$lane::from(a as $unsigned >= b as $unsigned),
            "m: T = a < b unsigned; r: T = select(m, a, b)" => (a as $unsigned).min(b as $unsigned),
            "n: T = -a; z: T = a ^ a; m: T = a < z; r: T = select(m, n, a)" => a.wrapping_abs(),
            "m: T = a * a; r: T = select(m, a, b)" => a.wrapping_mul(a) & a | !a.wrapping_mul(a) & b,
            $($line => a as $float,)?
        )
    };
}

/// Which NaN an operation gives is not defined, so each is turned into `a`.
macro_rules! floats {
    ($cases:ident, $lane:ident, $unsigned:ty) => {{
        let or = |value: $lane, a: $lane| if value.is_nan() { a } else { value };
        let values = [0.0, -0.0, 0.1, -3.0, 1e-40, $lane::NAN, $lane::INFINITY, $lane::MAX, 7.5, 1e9, -3e9];
        cases!($cases, $lane, $unsigned, values, |a, b|
            "r: T = -a" => -a,
            "r: T = float_abs(a)" => a.abs(),
            "x: T = float_sqrt(b); m: M = x == x; r: T = select(m, x, a)" => or(b.sqrt(), a),
            "x: T = a + b; m: M = x == x; r: T = select(m, x, a)" => or(a + b, a),
            "x: T = a - b; m: M = x == x; r: T = select(m, x, a)" => or(a - b, a),
            "x: T = a * b; m: M = x == x; r: T = select(m, x, a)" => or(a * b, a),
            "x: T = a / b; m: M = x == x; r: T = select(m, x, a)" => or(a / b, a),
        )
    }};
}

fn all(size: usize) -> Cases {
    let mut cases =
        Cases { size, globals: "global scratch size 33 align 16\n".into(), ..Cases::default() };
    integers!(cases, i8, u8);
    integers!(cases, i16, u16);
    integers!(cases, i32, u32);
    integers!(cases, i64, u64, "r: F = (F) a" => f64);
    floats!(cases, f32, u32);
    floats!(cases, f64, u64);
    cases
}

#[track_caller]
fn assert_prints(found: &str, cases: &Cases, way: &str) {
    for (found, expected) in found.lines().zip(cases.expected.lines()) {
        assert_eq!(found, expected, "{way}");
    }
    assert_eq!(found.lines().count(), cases.count * ROUNDS, "{way}");
}

#[track_caller]
fn check_each_lane(size: usize, levels: &[&str]) {
    let cases = all(size);
    let program = cases.program();
    let mut ways = ["--at ssa -O0", "--at lir -O1", "--at ssa -O2"].map(String::from).to_vec();
    let can_run = |level: &&&str| FeatureLevel::named(level) <= Some(FeatureLevel::of_host());
    for level in levels.iter().filter(can_run).filter(|_| cfg!(feature = "native")) {
        ways.extend(["-O0", "-O2"].map(|effort| format!("--at native {effort} --march {level}")));
    }
    for way in ways {
        assert_prints(&outcome(&format!("run a.ssa --verify-each {way}"), &program), &cases, &way);
    }
}

#[test]
fn each_lane_gets_what_rust_computes() {
    check_each_lane(16, &["x86-64", "x86-64-v2", "x86-64-v3"]);
}

#[test]
fn each_lane_of_a_wide_vector_gets_what_rust_computes() {
    check_each_lane(32, &["x86-64-v3"]);
}

#[test]
fn printed_text_reads_back() {
    let cases = all(32);
    let ssa = outcome("pipeline a.ssa -O0 --emit ssa", cases.program());
    assert_eq!(outcome("pipeline a.ssa -O0 --emit ssa", &ssa), ssa);
    let tac = outcome("pipeline a.ssa -O0 --emit opt-tac", &ssa);
    assert_eq!(outcome("pipeline a.lir -O0 --emit tac", &tac), tac);
    assert_prints(&outcome("run a.lir --at ssa -O1 --verify-each", &tac), &cases, "from its text");
}

#[test]
fn what_a_vector_cannot_be() {
    let faults = [
        "b: i32x4 = a / a",
        "b: i32x4 = a + a nowrap",
        "b: bool = a < a",
        "b: i32 = (i32) a lane 4",
        "b: i64x2 = (i64x2) 1 splat",
        "b: i32x4 = i32x4(0x1)",
        "b: i32x4 = *p volatile",
        "call p(a) as (i32x4)",
        "print(\"{decimal}\", a)",
        "if a == a goto end else end\nend:",
        "return\n}\nfunction g(a: f32x4) {",
    ];
    let said = |line: &str, fault: &str| {
        let text = format!("function f(p: ptr) {{\na: i32x4 = *p\n{fault}\nreturn\n}}");
        let said = outcome(line, text);
        format!("{} {}\n", said.lines().next().unwrap(), said.lines().last().unwrap())
    };
    let mut all: String = faults.iter().map(|fault| said("pipeline a.ssa", fault)).collect();
    all += &said("pipeline a.ssa -O0 --emit bril", "*p = a");
    expect![[r#"
        error: in `f`, block B0: `/` does not take (`a`: i32x4, `a`: i32x4) [exit 1]
        error: in `f`, block B0: `+ nowrap` does not take (`a`: i32x4, `a`: i32x4) [exit 1]
        error: in `f`, block B0: the result is i32x4, but its destination `b` is bool [exit 1]
        error: in `f`, block B0: `(i32) lane 4` does not take (`a`: i32x4) [exit 1]
        error: in `f`, block B0: `(i64x2) splat` does not take (1: i32) [exit 1]
        error: in `f`, block B0: a vector cannot be a constant [exit 1]
        error: in `f`, block B0: a load does not take (`p`: ptr) [exit 1]
        error: in `f`, block B0: the call of `p` cannot pass its arguments that way [exit 1]
        error: in `f`, block B0: `print` does not take (`a`: i32x4) [exit 1]
        error: in `f`, block B0: `==` does not take (`a`: i32x4, `a`: i32x4) [exit 1]
        error: `g` cannot pass its parameters that way [exit 1]
        unsupported: a vector in Bril [exit 3]
    "#]]
    .assert_eq(&all);
}

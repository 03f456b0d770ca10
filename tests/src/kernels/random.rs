//! Random loop bodies without undefined behaviour.

use fastrand::Rng;

const TYPES: &[&str] = &[
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "float",
    "double",
];

/// Each runs `i` through the elements that have two more on either side.
const HEADERS: &[&str] = &[
    "for (i = 2; i < n - 2; i++)",
    "for (i = 2; i <= n - 3; ++i)",
    "for (i = n - 3; i >= 2; i--)",
    "for (long i = 2; i + 2 < n; i++)",
    "for (unsigned i = n < 4 ? 1 : n - 3; i > 1; i--)",
    "for (i = 1; ++i < n - 2;)",
    "for (i = 2; i < n - 2; i += 2)",
];

/// Each keeps `i` where it is, and moves the arrays instead.
const POINTER_HEADERS: &[&str] = &[
    "i = 2; for (int left = n - 4; left-- > 0; a++, b++, c++)",
    "i = 2; if (n > 4) for (__typeof__(a) end = a + n - 4; a != end; a++, b++, c++)",
];

const OTHER_PLACES: &[&str] =
    &["a[i - 1]", "a[i + 2]", "a[i + 1]", "b[i + 1]", "b[i - 2]", "c[1 + i]"];
/// These need the arrays to stay where they are.
const FAR_PLACES: &[&str] = &["a[3]", "b[n / 2]", "c[n - 1 - i]", "b[i / 2u]"];

struct Generator {
    random: Rng,
    ty: &'static str,
    /// How `s` accumulates.
    reduction: &'static str,
    /// What it reads and writes.
    places: Vec<&'static str>,
}

/// A line for [`kernel_program`](crate::kernel_program).
pub fn random_kernel(seed: u64) -> String {
    let (ty, text) = kernel(seed);
    format!("{ty}: {text}")
}

/// The type of the elements, and the loop.
fn kernel(seed: u64) -> (&'static str, String) {
    let mut random = Rng::with_seed(seed);
    let (ty, moves_arrays) = (random.choice(TYPES).unwrap(), random.u32(..5) == 0);
    let header = random.choice(if moves_arrays { POINTER_HEADERS } else { HEADERS }).unwrap();
    let others = [OTHER_PLACES, if moves_arrays { &[] } else { FAR_PLACES }].concat();
    let reduction = random.choice(["+", "-", "^", "|", "&", "<", ">"]).unwrap();
    let mut places = ["a[i]", "b[i]", "c[i]"].repeat(2);
    places.extend((0..random.u32(..3)).map(|_| *random.choice(&others).unwrap()));
    let mut generator = Generator { random, ty, reduction, places };
    // What is not read first may be read only under a condition.
    let first = generator.random.usize(3..generator.places.len());
    let all = generator.places[first..].join(if generator.is_float() { " - " } else { " ^ " });
    let scale = if generator.is_float() { " / 8" } else { "" };
    let (start, rest) = (format!("t = ({all}){scale};"), generator.block(2));
    let body = match generator.random.u32(..8) {
        0 => format!("{rest} {start}"),
        1 => format!("{start} if ({}) continue; {rest}", generator.test(1)),
        2 => format!(
            "{start} if ({}) goto skip; {rest} skip: {}",
            generator.test(1),
            generator.statement(0)
        ),
        3 => format!("T t; {start} {rest} if (stops[i]) break; {}", generator.statement(0)),
        _ => format!("{start} {rest}"),
    };
    let before = "static char stops[70] = {[41] = 1}; unsigned long sum = 0; int where = 0;";
    (ty, format!("{before} {header} {{ {body} }} i ^= where << 8 ^ sum ^ sum >> 32;"))
}

impl Generator {
    fn is_float(&self) -> bool {
        matches!(self.ty, "float" | "double")
    }

    fn pick(&mut self, items: &[&'static str]) -> &'static str {
        items[self.random.usize(..items.len())]
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.random.u32(1..=depth + 1)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let value = self.value(2);
        // Floats must stay finite, since which NaN an operation gives is not defined.
        let value = if self.is_float() { format!("{value} / 16") } else { value };
        match (self.random.u32(..7), self.reduction) {
            (0, _) if depth > 0 => {
                format!("if ({}) {{ {} }} ", self.test(1), self.block(depth - 1))
            }
            (1, _) if depth > 0 => {
                let (test, then, otherwise) = (self.test(1), self.block(depth - 1), self.block(0));
                let place = self.element();
                format!(
                    "if ({test}) {{ {then} {place} = t; }} else {{ {otherwise} {place} = {value}; }} "
                )
            }
            (2, _) => format!("t = {value}; "),
            (3, _) if self.random.u32(..4) == 0 => {
                format!("{{ T x = {value}; if (x > s) s = x, where = i; }} ")
            }
            (3, _) if self.is_float() => format!("t -= {value}; "),
            (3, _) if self.random.u32(..3) == 0 => format!("sum += {value}; "),
            (3, test @ ("<" | ">")) => format!("{{ T x = {value}; if (x {test} s) s = x; }} "),
            (3, op) => format!("s = (unsigned long)s {op} {value}; "),
            _ => format!("{} = {value}; ", self.element()),
        }
    }

    fn element(&mut self) -> String {
        self.places[self.random.usize(..self.places.len())].into()
    }

    fn test(&mut self, depth: u32) -> String {
        match self.random.u32(..6) {
            0 if depth > 0 => {
                format!("({} {} {})", self.test(0), self.pick(&["&&", "||"]), self.test(0))
            }
            1 if depth > 0 => format!("!({})", self.test(0)),
            2 => "n & 1".into(),
            _ => {
                let test = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
                format!("{} {test} {}", self.value(depth), self.value(0))
            }
        }
    }

    fn value(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.random.u32(..12) {
                0 => self
                    .pick(&["(T)3", "(T)-1", "(T)100", "(T)n", "(T)i", "(T)(7 - 3 * (int)i)"])
                    .into(),
                1 => "t".into(),
                _ => self.element(),
            };
        };
        let (a, b) = (self.value(depth), self.value(depth));
        match self.random.u32(..10) {
            8 if self.is_float() => format!("(T)({a} * 0.7 - (float){b})"),
            9 if self.is_float() => format!(
                "(T)({})({a} > 99 || {a} < -99 ? 0 : {a})",
                self.pick(&["int", "short", "signed char"])
            ),
            8 => format!(
                "(T)(({}){a} * 3L + (unsigned char){b} >> 2)",
                self.pick(&["short", "signed char", "unsigned short"])
            ),
            9 => format!("(T)(int)((short){a} * 0.75f)"),
            0 => format!("(T)({} ? {a} : {b})", self.test(0)),
            1 => a,
            2 if self.is_float() => format!("(-{a} * (T)0.3)"),
            _ if self.is_float() => format!("({a} {} {b})", self.pick(&["+", "-"])),
            2 => format!("(T)({a} >> {})", self.random.u32(..8)),
            3 => format!("(T)((unsigned long){a} << {})", self.random.u32(..8)),
            4 => format!("(T)({})", self.test(0)),
            _ => format!(
                "(T)((unsigned long){a} {} {b})",
                self.pick(&["+", "-", "*", "&", "|", "^"])
            ),
        }
    }
}

//! Random signatures over all of C's types. One compiler builds the callers and the other the callees.

use std::fmt::Write;

use fastrand::Rng;

use super::session;

/// The types that are not records, each with its numbers: `$` is the object that holds them.
/// A variadic call promotes none but the first three.
const BASIC: &[(&str, &[&str])] = &[
    ("signed char", &["$"]),
    ("unsigned short", &["$"]),
    ("float", &["$"]),
    ("int", &["$"]),
    ("long", &["$"]),
    ("double", &["$"]),
    ("long double", &["$"]),
    ("__int128", &["$"]),
    ("_Float32", &["$"]),
    ("_Float64x", &["$"]),
    ("_Float128", &["$"]),
    ("_Complex float", PARTS),
    ("_Complex double", PARTS),
    ("_Complex long double", PARTS),
    ("_Complex _Float128", PARTS),
    ("_Complex int", PARTS),
    ("two_shorts", &["$[0]", "$[1]"]),
    ("two_floats", &["$[0]", "$[1]"]),
    ("two_doubles", &["$[0]", "$[1]"]),
    ("four_ints", &["$[0]", "$[1]", "$[2]", "$[3]"]),
];
const PROMOTED: usize = 3;
const PARTS: &[&str] = &["__real__ $", "__imag__ $"];

/// The value fills the high bits of a wide type, and the low bits of a fraction.
const PRELUDE: &str = r#"#include <stdarg.h>
#include <stdio.h>
typedef short two_shorts __attribute__((vector_size(4)));
typedef float two_floats __attribute__((vector_size(8)));
typedef double two_doubles __attribute__((vector_size(16)));
typedef int four_ints __attribute__((vector_size(16)));
#define VALUE(place, n) (__typeof__(place))((__typeof__(place))(-n * (sizeof(place) > 8 ? (__int128)1 << 90 : 1)) / 3)
#define SET(place, n) place = VALUE(place, n)
#define CHECK(place, n) if (place != VALUE(place, n)) printf("%s: %s\n", __func__, #place)
"#;

struct Shape {
    name: String,
    /// As in [`BASIC`].
    numbers: Vec<String>,
}

impl Shape {
    fn basic(random: &mut Rng, among: &[(&str, &[&str])]) -> Self {
        let (name, numbers) = among[random.usize(..among.len())];
        Self { name: name.into(), numbers: numbers.iter().map(|&number| number.into()).collect() }
    }

    /// Writes to `header` the declaration that it needs, if any.
    fn random(random: &mut Rng, among: &[(&str, &[&str])], header: &mut String) -> Self {
        if random.bool() {
            return Self::basic(random, among);
        }
        let keyword = if random.u8(..4) == 0 { "union" } else { "struct" };
        let mut shape = Self { name: format!("{keyword} s{}", header.len()), numbers: Vec::new() };
        write!(header, "{} {{", shape.name).unwrap();
        for member in 0..random.usize(1..4) {
            let Self { name, numbers } = Self::basic(random, BASIC);
            write!(header, " {name} m{member};").unwrap();
            if keyword == "struct" || member == 0 {
                let within = |number: &String| number.replace('$', &format!("$.m{member}"));
                shape.numbers.extend(numbers.iter().map(within));
            }
        }
        header.push_str(" };\n");
        shape
    }

    /// A statement for each number in the variable `v{variable}`, with a value that is its own.
    fn each(&self, variable: usize, action: &str) -> String {
        let statement = |(at, number): (usize, &String)| {
            let place = number.replace('$', &format!("v{variable}"));
            format!("{action}({place}, {});", variable * 13 + at + 4)
        };
        self.numbers.iter().enumerate().map(statement).collect()
    }
}

#[derive(Default)]
struct Program {
    header: String,
    callers: String,
    callees: String,
}

impl Program {
    /// Adds `caller{n}` and `callee{n}`, which check what they get from each other.
    fn add_case(&mut self, n: usize, random: &mut Rng) {
        let is_variadic = random.u8(..3) == 0;
        let among = if is_variadic { &BASIC[PROMOTED..] } else { BASIC };
        let result = Shape::random(random, BASIC, &mut self.header);
        let params = Vec::from_iter(
            (0..random.usize(1..14)).map(|_| Shape::random(random, among, &mut self.header)),
        );
        let list = |separator: &str, item: &dyn Fn(usize, &Shape) -> String| {
            Vec::from_iter((1..).zip(&params).map(|(v, shape)| item(v, shape))).join(separator)
        };
        let (declared, fetch) = if is_variadic {
            let fetch = list("", &|v, shape| format!("{0} v{v} = va_arg(list, {0});", shape.name));
            ("...".into(), format!("va_list list; va_start(list, first); {fetch}"))
        } else {
            (list(", ", &|v, shape| format!("{} v{v}", shape.name)), String::new())
        };
        let (ty, args) = (&result.name, list(", ", &|v, _| format!("v{v}")));
        let prototype = format!("{ty} callee{n}(int first, {declared})");
        let set = list("", &|v, shape| format!("{} v{v}; {}", shape.name, shape.each(v, "SET")));
        let check = list("", &|v, shape| shape.each(v, "CHECK"));
        let (set_result, check_result) = (result.each(0, "SET"), result.each(0, "CHECK"));
        self.header += &format!("{prototype};\n");
        self.callees +=
            &format!("{prototype} {{ {fetch} {check} {ty} v0; {set_result} return v0; }}\n");
        self.callers += &format!(
            "void caller{n}(void) {{ {set} {ty} v0 = callee{n}(0, {args}); {check_result} }}\n"
        );
    }
}

#[test]
fn they_agree_with_the_c_compiler_in_both_directions() {
    const CASES: usize = 100;
    let (mut program, mut random) = (Program::default(), Rng::with_seed(16));
    (0..CASES).for_each(|n| program.add_case(n, &mut random));
    let calls: String = (0..CASES).map(|n| format!("caller{n}();")).collect();
    let Program { header, callers, callees } = program;
    let callers = format!("{PRELUDE}{header}{callers}int main(void) {{ {calls} puts(\"done\"); }}");
    let callees = format!("{PRELUDE}{header}{callees}");
    let script = "cc -w -Wno-psabi -c callers.c callees.c && for level in -O0 -O2; do \
        altitude build $level callers.c callees.o && ./a.out; \
        altitude build $level callers.o callees.c && ./a.out; done";
    let shown = session(&[("callers.c", &callers), ("callees.c", &callees)], script);
    assert_eq!(shown.split_once('\n').unwrap().1, "done\n".repeat(4));
}

//! The calling convention, both ways, against the system's C compiler.
//!
//! C calls a function of ours with a random signature, which passes its arguments on to C and
//! returns C's result. It puts two more in front, so that a misplaced argument cannot be put right
//! by the same mistake on the way out.

use std::fmt::Write;

use fastrand::Rng;

/// C's name, ours, the size, and how a parameter of that type is extended.
type Scalar = (&'static str, &'static str, usize, &'static str);

const SCALARS: &[Scalar] = &[
    ("signed char", "i8", 1, " signed"),
    ("unsigned short", "i16", 2, " unsigned"),
    ("float", "f32", 4, ""),
    ("int", "i32", 4, ""),
    ("long", "i64", 8, ""),
    ("double", "f64", 8, ""),
];
/// From here on, the scalars are those that a variadic call does not promote.
const PROMOTED: usize = 3;

/// A type in both languages.
struct Shape {
    c: String,
    /// Its scalars, as suffixes of a C expression.
    members: Vec<String>,
    /// A scalar's type, or the description of an aggregate.
    ours: Result<Scalar, String>,
}

impl Shape {
    /// Writes to `c` the declaration that it needs, if any.
    fn random(random: &mut Rng, scalars: &[Scalar], c: &mut String) -> Self {
        if random.bool() {
            let scalar = scalars[random.usize(..scalars.len())];
            return Self { c: scalar.0.into(), members: vec![String::new()], ours: Ok(scalar) };
        }
        let name = format!("struct s{}", c.len());
        let count = if random.u8(..12) == 0 { 40 } else { random.usize(1..5) };
        let (mut size, mut align) = (0usize, if random.u8(..6) == 0 { 16 } else { 1 });
        write!(c, "struct __attribute__((aligned({align}))) s{} {{", c.len()).unwrap();
        let mut fields = String::new();
        for member in 0..count {
            let (c_type, ty, width, _) = SCALARS[random.usize(..SCALARS.len())];
            let offset = size.next_multiple_of(width);
            (size, align) = (offset + width, align.max(width));
            write!(c, " {c_type} m{member};").unwrap();
            write!(fields, ", {offset}: {ty}").unwrap();
        }
        c.push_str(" };\n");
        let members = (0..count).map(|member| format!(".m{member}")).collect();
        let size = size.next_multiple_of(align);
        Self { c: name, members, ours: Err(format!("(size {size} align {align}{fields})")) }
    }

    fn param(&self) -> String {
        match &self.ours {
            Ok((_, ty, _, extension)) => format!("{ty}{extension}"),
            Err(aggregate) => format!("ptr by_value{aggregate}"),
        }
    }

    /// A statement for each scalar of variable `v{number}`, with a value that is its own.
    fn each(&self, number: usize, action: &str) -> String {
        let statement =
            |(at, member)| format!("{action}(v{number}{member}, {});", number * 41 + at + 200);
        self.members.iter().enumerate().map(statement).collect()
    }
}

/// Writes case `n`, in which C's `case{n}` calls our `relay{n}`, which calls C's `sink{n}`.
fn case(n: usize, random: &mut Rng, ssa: &mut String, c: &mut String) {
    let (variadic, indirect) = (random.bool(), random.bool());
    let scalars = if variadic { &SCALARS[PROMOTED..] } else { SCALARS };
    let result = Shape::random(random, SCALARS, c);
    let params: Vec<_> =
        (0..random.usize(1..18)).map(|_| Shape::random(random, scalars, c)).collect();
    let list = |separator: &str, item: &dyn Fn(usize, &Shape) -> String| {
        (1..)
            .zip(&params)
            .map(|(number, shape)| item(number, shape))
            .collect::<Vec<_>>()
            .join(separator)
    };
    let args = list(", ", &|number, _| format!("v{number}"));

    let declared = list(", ", &|number, shape| format!("{} v{number}", shape.c));
    let (rest, fetch) = if variadic {
        let fetch =
            list("", &|number, shape| format!("{0} v{number} = va_arg(list, {0});", shape.c));
        ("...", format!("va_list list; va_start(list, y); {fetch}"))
    } else {
        (&*declared, String::new())
    };
    let (ty, set_result, check_result) =
        (&result.c, result.each(0, "SET"), result.each(0, "CHECK"));
    let check = list("", &|number, shape| shape.each(number, "CHECK"));
    let set =
        list("", &|number, shape| format!("{} v{number}; {}", shape.c, shape.each(number, "SET")));
    writeln!(
        c,
        "{ty} sink{n}(long x, double y, {rest}) {{ {fetch} CHECK(x, 7); CHECK(y, 8); {check} {ty} v0; {set_result} return v0; }}
        {ty} relay{n}({declared});
        static void case{n}(void) {{ {set} {ty} v0 = relay{n}({args}); {check_result} }}"
    )
    .unwrap();

    let (hidden, out, arrow, assign, value) = match &result.ours {
        Ok((_, ty, ..)) => {
            (String::new(), "", format!("-> {}", result.param()), format!("r: {ty} ="), "r")
        }
        Err(aggregate) => {
            (format!("ptr result{aggregate}, "), "out, ", String::new(), String::new(), "")
        }
    };
    let named = list(", ", &|number, shape| format!("v{number}: {}", shape.param()));
    let (types, dots) =
        (list(", ", &|_, shape| shape.param()), if variadic { "..., " } else { "" });
    let (first, callee) =
        (out.replace(',', ":"), if indirect { "p".into() } else { format!("sink{n}") });
    writeln!(
        ssa,
        "import function sink{n}()
        function relay{n}({first}{hidden}{named}) {arrow} {{
            p: ptr = &sink{n}
            {assign} call {callee}({out}7i64, 8.0, {args}) as ({hidden}i64, f64, {dots}{types}) {arrow}
            return {value}
        }}"
    )
    .unwrap();
}

#[test]
fn random_signatures_agree_with_the_c_compiler() {
    const CASES: usize = 120;
    let mut random = Rng::with_seed(5);
    let mut ssa = String::new();
    let mut c = String::from(
        r#"#include <stdarg.h>
        #include <stdio.h>
        #define SET(place, value) place = (__typeof__(place))value
        #define CHECK(place, value) if (place != (__typeof__(place))value) printf("%s: %s\n", __func__, #place)
        "#,
    );
    (0..CASES).for_each(|n| case(n, &mut random, &mut ssa, &mut c));
    let calls: String = (0..CASES).map(|n| format!("case{n}();")).collect();
    write!(c, "int main(void) {{ {calls} puts(\"done\"); }}").unwrap();

    for options in crate::levels() {
        let directory = crate::objects::compile(&ssa, &c, &options);
        crate::run(directory.path(), &["cc", "-Wno-psabi", "main.c", "ours.o", "-o", "program"]);
        assert_eq!(crate::run(directory.path(), &["program"]), "done\n");
    }
}

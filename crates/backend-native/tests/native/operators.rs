//! Every operator on every type, against `eval`, on the values at the edges.

use std::fmt::Write;

use altitude_backend_native::Jit;
use altitude_base::{BinOp, Comparison, Conversion, Mode, Scalar, Type, UnOp, eval};

/// Lines that compute `r` from `a` and `b`, and what `r` should be, where that is defined.
struct Case {
    operands: Type,
    result: Type,
    lines: String,
    expected: Box<dyn Fn(u64, u64) -> Option<u64>>,
}

impl Case {
    fn new(
        operands: Type,
        result: Type,
        expression: String,
        expected: impl Fn(u64, u64) -> Option<u64> + 'static,
    ) -> Self {
        let lines = format!("r: {result} = {expression}");
        Self { operands, result, lines, expected: Box::new(expected) }
    }
}

fn edges(ty: Type) -> Vec<u64> {
    let powers = [0, 1, 3, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63].map(|power| 1u64 << power);
    let mut words: Vec<u64> = if ty.is_float() {
        let near = powers.iter().flat_map(|&power| [-1.0, -0.5, 0.0].map(|by| power as f64 + by));
        let special = [f64::NAN, f64::INFINITY, f64::MAX, 1e-310, 0.1, 2f64.powi(64)];
        near.chain(special).flat_map(|x| [x, -x]).map(|x| Scalar::float(ty, x).word()).collect()
    } else {
        let near = powers.iter().flat_map(|&power| [power - 1, power, power + 1]);
        // The last two round differently if they go to `f32` by way of `f64`.
        let special = [0x0123_4567_89ab_cdef, 0x4000_0040_0000_0001, 0x8000_0080_0000_0001];
        near.chain(special).flat_map(|x| [x, x.wrapping_neg()]).map(|x| ty.wrap(x)).collect()
    };
    words.sort_unstable();
    words.dedup();
    words
}

/// The line that defines `name` as the low bits of the word `from`.
fn unpack(name: &str, ty: Type, from: &str) -> String {
    match ty {
        Type::Bool => format!("{name}: bool = {from} != 0i64"),
        _ => format!(
            "{name}.i: i{0} = (i{0}) {from}; {name}: {ty} = ({ty}) {name}.i bits",
            ty.bits()
        ),
    }
}

fn check(cases: &[Case]) {
    let mut text = String::new();
    for (number, case) in cases.iter().enumerate() {
        let [a, b] = [("a", "x"), ("b", "y")].map(|(name, from)| unpack(name, case.operands, from));
        let bits = match case.result {
            Type::Bool => "bits: bool = r".into(),
            ty => format!("bits: i{0} = (i{0}) r bits", ty.bits()),
        };
        let lines = &case.lines;
        let body =
            format!("{a}\n{b}\n{lines}\n{bits}\nword: i64 = (i64) bits unsigned\nreturn word");
        writeln!(text, "function f{number}(x: i64, y: i64) -> i64 {{\n{body}\n}}").unwrap();
    }
    let module = crate::parse(&text);
    for options in crate::levels() {
        let jit = Jit::new(&module, &options).unwrap();
        for (number, case) in cases.iter().enumerate() {
            let function = crate::function(&jit, &module, &format!("f{number}"));
            let edges = edges(case.operands);
            for (a, b) in edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))) {
                let Some(expected) = (case.expected)(a, b) else { continue };
                let [found, expected] =
                    [function(a, b), expected].map(|word| Scalar::from_bits(case.result, word));
                let both_nan =
                    case.result.is_float() && found.to_f64().is_nan() && expected.to_f64().is_nan();
                let (lines, ty) = (&case.lines, case.operands);
                assert!(
                    found == expected || both_nan,
                    "{lines} on {ty} {a:#x}, {b:#x}: {found}, not {expected}"
                );
            }
        }
    }
}

fn each<T: Copy>(operators: &[T]) -> impl Iterator<Item = (T, Type)> {
    operators.iter().flat_map(|&op| Type::SCALARS.iter().map(move |&ty| (op, ty)))
}

fn suffix(unsigned: bool) -> &'static str {
    if unsigned { " unsigned" } else { "" }
}

/// As `eval`, but undefined for `MIN / -1`, which expansion keeps from the back end.
fn binary(op: BinOp, ty: Type, a: u64, b: u64) -> Option<u64> {
    let overflows =
        op == BinOp::Div && ty.is_integer() && (a, b) == (ty.wrap(1 << (ty.bits() - 1)), !0);
    eval::binary(op, ty, a, b).filter(|_| !overflows)
}

#[test]
fn unary_operators() {
    let case = |(op, ty): (UnOp, Type)| {
        let expression = format!("{}{}", op.symbol(ty), if op.is_named() { "(a)" } else { "a" });
        Case::new(ty, ty, expression, move |a, _| Some(eval::unary(op, ty, a)))
    };
    check(&each(UnOp::ALL).filter(|&(op, ty)| op.accepts(ty)).map(case).collect::<Vec<_>>());
}

#[test]
fn binary_operators() {
    let case = |(op, ty): (BinOp, Type)| {
        let expression = format!("a {} b{}", op.symbol(), suffix(op.is_unsigned()));
        Case::new(ty, ty, expression, move |a, b| binary(op, ty, a, b))
    };
    let accepted = each(BinOp::ALL)
        .chain(each(BinOp::EXCESSES))
        .filter(|&(op, ty)| op.accepts(Mode::Plain, ty));
    check(&accepted.map(case).collect::<Vec<_>>());
}

/// Constants become immediates, and divisions by them become multiplications.
#[test]
fn binary_operators_on_constants() {
    let mut cases = Vec::new();
    for (op, ty) in each(BinOp::ALL).chain(each(BinOp::EXCESSES)).filter(|(_, ty)| ty.is_integer())
    {
        for constant in [
            -1,
            1,
            2,
            3,
            7,
            -8,
            10,
            65,
            -125,
            0xff,
            0xffff_ffff,
            1_000_000_007,
            i64::MAX,
            1 << (ty.bits() - 1),
        ] {
            let b = Scalar::int(ty, constant);
            let expression = format!("a {} {b}{ty}{}", op.symbol(), suffix(op.is_unsigned()));
            cases.push(Case::new(ty, ty, expression, move |a, _| binary(op, ty, a, b.word())));
        }
    }
    check(&cases);
}

#[test]
fn comparisons_as_values_and_as_branches() {
    let mut cases = Vec::new();
    for (test, ty) in each(Comparison::ALL).filter(|&(test, ty)| test.accepts(ty)) {
        let rights = [("b", !0), ("false", 0)];
        for &(right, mask) in &rights[..if ty == Type::Bool { 2 } else { 1 }] {
            let condition = format!("a {} {right}{}", test.symbol(), suffix(test.is_unsigned()));
            let expected = move |a, b| Some(eval::compare(test, ty, a, b & mask).into());
            let case = || Case::new(ty, Type::Bool, condition.clone(), expected);
            cases.push(case());
            for (first, second) in [("yes", "no"), ("no", "yes")] {
                let lines = format!(
                    "if {condition} goto yes else no
                    {first}:\n goto join \n {second}:\n goto join
                    join:\n r: bool = phi(yes: true, no: false)"
                );
                cases.push(Case { lines, ..case() });
            }
        }
    }
    check(&cases);
}

#[test]
fn conversions() {
    let kinds = [
        (Conversion::Signed, ""),
        (Conversion::Unsigned, " unsigned"),
        (Conversion::Bits, " bits"),
    ];
    let mut cases = Vec::new();
    for (how, suffix) in kinds {
        for (from, to) in each(Type::SCALARS).filter(|&(from, to)| how.accepts(from, to)) {
            let expected = move |a, _| Some(eval::convert(how, from, to, a));
            cases.push(Case::new(from, to, format!("({to}) a{suffix}"), expected));
        }
    }
    check(&cases);
}

/// Some of these results cannot be negative, and so are extended with zeros.
#[test]
fn signs_of_masked_and_shifted_numbers() {
    let mut cases = Vec::new();
    for (op, ty) in each(&[BinOp::And, BinOp::ShrUnsigned]).filter(|(_, ty)| ty.is_integer()) {
        for constant in [-128, -1, 0, 1, 7, 8, 16, 31, 32, 127] {
            let b = Scalar::int(ty, constant);
            let operation = format!("a {} {b}{ty}{}", op.symbol(), suffix(op.is_unsigned()));
            let lines = format!("c: {ty} = {operation}; r: i64 = (i64) c");
            let expected = Box::new(move |a, _| binary(op, ty, a, b.word()));
            cases.push(Case { operands: ty, result: Type::I64, lines, expected });
        }
    }
    check(&cases);
}

#[test]
fn selection() {
    let case = |&ty: &Type| Case {
        operands: ty,
        result: ty,
        lines: format!("c: bool = x < y; r: {ty} = select(c, a, b)"),
        expected: Box::new(|a, b| Some(if (a as i64) < b as i64 { a } else { b })),
    };
    check(&Type::SCALARS.iter().map(case).collect::<Vec<_>>());
}

#[test]
fn switches_sparse_and_dense() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cases = Vec::new();
    for &ty in Type::ALL.iter().filter(|ty| ty.is_integer()).cycle().take(60) {
        let edges = edges(ty);
        let mut keys = Vec::new();
        for _ in 0..random.usize(1..8) {
            let (around, reach) = (edges[random.usize(..edges.len())], random.i64(0..12));
            let run = (-reach..=reach).filter(|_| random.u8(..4) > 0).chain([0]);
            keys.extend(run.map(|by| ty.wrap(around.wrapping_add_signed(by)) as i64));
        }
        keys.sort_unstable();
        keys.dedup();
        let arms: Vec<_> =
            keys.iter().map(|key| format!("{key}: L{}", key.rem_euclid(3))).collect();
        // `L2` has a phi, and so is entered through a landing block.
        let lines = format!(
            "goto top \n top:\n switch a ({}) else L2
            L0:\n goto L2 \n L1:\n goto L2
            L2:\n r: i32 = phi(top: 2, L0: 0, L1: 1)",
            arms.join(", ")
        );
        let expected = move |a, _| {
            Some(keys.binary_search(&(a as i64)).map_or(2, |at| keys[at].rem_euclid(3) as u64))
        };
        cases.push(Case { operands: ty, result: Type::I32, lines, expected: Box::new(expected) });
    }
    check(&cases);
}

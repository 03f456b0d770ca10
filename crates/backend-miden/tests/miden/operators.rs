//! Every built-in against `base`'s evaluation, on edge values and seeded random ones.

use altitude_backend_miden::{Cycles, Placement, compile, run};
use altitude_base::{
    Access, Arguments, BinOp, Comparison, Conversion, Entry, Format, Global, Intrinsic, Mode,
    Outcome, Piece, Prototype, Scalar, Signature, Symbol, Type, UnOp, eval,
};
use altitude_machine::Host;
use altitude_stack::{Address, Builder, Constant, Module, Op};

const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// An operand of a case, which is tried on each of a list of pairs.
#[derive(Clone, Copy, Debug)]
enum Operand {
    Left,
    Right,
    /// The right one, or 1 in the place of zero.
    Divisor,
    /// Known to the compiler, which then folds the built-in.
    Fixed(u64),
}

impl Operand {
    fn of(self, ty: Type, [left, right]: [u64; 2]) -> u64 {
        match self {
            Self::Left => left,
            Self::Right => right,
            Self::Divisor => right.max(1),
            Self::Fixed(bits) => ty.wrap(bits),
        }
    }
}

fn edges(ty: Type) -> Vec<u64> {
    let sign = 1 << (ty.bits() - 1);
    let small = [0, 1, 2, 7, 31, 32, 33, 63, u64::MAX, u64::MAX - 1, sign, sign - 1, sign + 1];
    // Round the boundary between the halves, and round the order of the VM's field.
    let wide = [(1 << 31) - 1, 1 << 31, (1 << 32) - 1, 1 << 32, 0xffff_ffff_0000_0001];
    let mut edges: Vec<_> = small.into_iter().chain(wide).map(|bits| ty.wrap(bits)).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// Of every length, and of both signs.
fn random(ty: Type, random: &mut fastrand::Rng) -> u64 {
    let bits = ty.unsigned(random.u64(..)) >> random.u32(..ty.bits());
    ty.wrap(if random.bool() { bits } else { !bits })
}

/// Every operator that takes a `ty`, on `left` and `right`.
fn cases(ty: Type, left: Operand, right: Operand) -> Vec<Op<Operand>> {
    let binary = BinOp::ALL.iter().filter(|op| op.accepts(Mode::Plain, ty)).filter_map(|&op| {
        Some(match right {
            Operand::Right if op.divides() => Op::Binary(op, Mode::Checked, left, Operand::Divisor),
            Operand::Fixed(0) if op.divides() => return None,
            _ => Op::binary(op, left, right),
        })
    });
    let tests = Comparison::ALL.iter().filter(|test| test.accepts(ty));
    binary.chain(tests.map(|&test| Op::Compare(test, left, right))).collect()
}

fn cases_of_one(ty: Type, operand: Operand) -> Vec<Op<Operand>> {
    let unary = UnOp::ALL.iter().filter(|op| op.accepts(ty)).map(|&op| Op::Unary(op, operand));
    let conversions = [Conversion::Signed, Conversion::Unsigned, Conversion::Bits]
        .into_iter()
        .flat_map(|how| INTEGERS.map(|to| (how, to)))
        .filter(|&(how, to)| how.accepts(ty, to));
    unary.chain(conversions.map(|(how, to)| Op::Convert(how, to, operand))).collect()
}

fn expected(ty: Type, case: &Op<Operand>, pair: [u64; 2]) -> Scalar {
    match case.map(|operand| operand.of(ty, pair)) {
        Op::Unary(op, a) => Scalar::from_bits(ty, eval::unary(op, ty, a)),
        Op::Binary(op, _, a, b) => Scalar::from_bits(ty, eval::binary(op, ty, a, b).unwrap()),
        Op::Compare(test, a, b) => eval::compare(test, ty, a, b).into(),
        Op::Convert(how, to, a) => Scalar::from_bits(to, eval::convert(how, ty, to, a)),
        _ => unreachable!(),
    }
}

/// A loop over a table of `pairs` that prints each of `cases`.
fn program(ty: Type, cases: &[Op<Operand>], pairs: &[[u64; 2]]) -> Module {
    const COLUMNS: [Operand; 3] = [Operand::Left, Operand::Right, Operand::Divisor];
    let words = pairs.iter().flat_map(|&pair| COLUMNS.map(|column| column.of(ty, pair)));
    let mut table = Global::new("table", 24 * pairs.len() as u64, 8);
    table.set_contents(words.flat_map(u64::to_le_bytes).collect(), Vec::new());
    let mut module = Module::new();
    let table = Symbol::Global(module.declarations_mut().add_global(table));

    let mut b = Builder::new();
    let (table, first) = (b.constant(Constant::Symbol(table)), b.constant(0));
    b.do_while([first], |b, [mut at]| {
        let [left, right, divisor] = COLUMNS.map(|_| {
            let (address, one) = (Address::element(table, at, 8), b.constant(1));
            at = b.binary(BinOp::Add, at, one);
            b.value(&Op::Load(ty, Access::Plain, address))
        });
        for case in cases {
            let op = case.map(|operand| match operand {
                Operand::Left => left,
                Operand::Right => right,
                Operand::Divisor => divisor,
                Operand::Fixed(bits) => b.constant(Scalar::from_bits(ty, bits)),
            });
            let result = b.value(&op);
            let format = Format::of(b.ty(result).unwrap()).unwrap();
            b.op(&Op::intrinsic(Intrinsic::print_line([Piece::Value(format)]), [result]));
        }
        let end = b.constant(3 * pairs.len() as i32);
        ([at], b.compare(Comparison::Ne, at, end))
    });

    let main = Prototype::new("main", Signature::new([Type::I32; 0], None));
    let main = module.declarations_mut().add_function(main);
    module.define(main, b.finish(&[]).unwrap());
    let entry = Entry::new(main, Arguments::Named(Vec::new()), Outcome::Ignore);
    module.declarations_mut().set_entry(entry);
    module
}

fn check(ty: Type, cases: &[Op<Operand>], pairs: &[[u64; 2]]) {
    let (module, mut output) = (program(ty, cases, pairs), Vec::new());
    let assembly = compile(&module, Placement::Stack).unwrap();
    run(&assembly, Host::new(&mut output), Cycles::Ignored).unwrap();
    let mut lines = str::from_utf8(&output).unwrap().lines();
    for (&pair, case) in pairs.iter().flat_map(|pair| cases.iter().map(move |case| (pair, case))) {
        let expected = expected(ty, case, pair).to_string();
        assert_eq!(lines.next(), Some(&*expected), "{case:?} in {ty} on {pair:x?}");
    }
    assert_eq!(lines.next(), None);
}

#[test]
fn operators_agree_on_what_only_the_run_knows() {
    let mut seeded = fastrand::Rng::with_seed(1);
    for ty in INTEGERS.into_iter().chain([Type::Bool]) {
        let edges = edges(ty);
        let mut pairs: Vec<_> =
            edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b])).collect();
        pairs.extend((0..150).map(|_| [random(ty, &mut seeded), random(ty, &mut seeded)]));
        let cases = [cases(ty, Operand::Left, Operand::Right), cases_of_one(ty, Operand::Left)];
        check(ty, &cases.concat(), &pairs);
    }
}

#[test]
fn operators_agree_when_they_are_folded_round_constants() {
    let mut seeded = fastrand::Rng::with_seed(2);
    for ty in INTEGERS.into_iter().chain([Type::Bool]) {
        let mut values = edges(ty);
        values.extend([(); 2].map(|()| random(ty, &mut seeded)));
        let pairs: Vec<_> = values.iter().map(|&value| [value; 2]).collect();
        let (mut partly, mut wholly) = (Vec::new(), Vec::new());
        for fixed in values.iter().copied().map(Operand::Fixed) {
            let other = Operand::Fixed(values[seeded.usize(..values.len())]);
            partly.extend(
                [cases(ty, Operand::Left, fixed), cases(ty, fixed, Operand::Right)].concat(),
            );
            wholly.extend([cases(ty, other, fixed), cases_of_one(ty, fixed)].concat());
        }
        check(ty, &partly, &pairs);
        check(ty, &wholly, &pairs[..1]);
    }
}

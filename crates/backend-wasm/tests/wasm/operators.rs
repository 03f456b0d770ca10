//! Every operator on every type, on the values at the edges.

use altitude_base::{
    Access, Arguments, BinOp, Comparison, Conversion, Entry, Format, Global, Intrinsic, Outcome,
    Piece, Prototype, Scalar, Signature, Symbol, Type, UnOp,
};
use altitude_lir::{Address, Builder, Constant, Function, Module, Op, Operand, Terminator};

const EDGES: i32 = 20;

fn edges(ty: Type) -> [u64; EDGES as usize] {
    if ty.is_float() {
        let (nan, infinity) = (f64::NAN, f64::INFINITY);
        let small = [0.0, -0.0, 0.5, -1.5, 127.9, 128.0, -129.0, 255.5, 256.0, 32768.0];
        let large = [-32769.0, 65536.0, 2147483648.0, -3e9, 5e9, 1e19, -1e19, 1e300, infinity, nan];
        let all = [small, large].concat();
        return std::array::from_fn(|at| Scalar::float(ty, all[at]).word());
    }
    let lowest = 1 << (ty.bits() - 1);
    let small = [0, 1, 2, 7, 8, 17, 33, 65, 0xff, 0x8000];
    // The last two round differently if they go to `f32` by way of `f64`.
    let large = [!0, !1, !8, lowest, lowest - 1, lowest + 1, 1 << 31, 0x0123_4567_89ab_cdef];
    let all = [&small[..], &large, &[0x4000_0040_0000_0001, 0x8000_0080_0000_0001]].concat();
    std::array::from_fn(|at| ty.wrap(all[at]))
}

/// The function that prints a hash of what `op` gives for each pair of `edges`.
fn trial(op: &Op<Type>, ty: Type, edges: Operand) -> Function {
    let mut code = Builder::new();
    let (pair, hash, again, done) =
        (code.var(None, Type::I32), code.var(None, Type::I64), code.label(), code.label());
    code.assign(pair, Op::Copy(0.into()));
    code.assign(hash, Op::Copy(0i64.into()));
    code.place(again);
    let [a, mut b] = [BinOp::Rem, BinOp::Div].map(|part| {
        let index = code.compute(Op::binary(part, pair.into(), EDGES.into()));
        code.compute(Op::Load(ty, Access::Plain, Address::element(edges, index, 8)))
    });
    if matches!(op, Op::Binary(op, ..) if op.divides() && ty.is_integer()) {
        let is_zero = code.compute(Op::Compare(Comparison::Eq, b, Scalar::zero(ty).into()));
        b = code.compute(Op::Select(is_zero, Scalar::int(ty, 3).into(), b));
    }
    let mut operands = [a, b].into_iter();
    let mut result = code.compute(op.map(|_| operands.next().unwrap()));

    let to = op.result_type(|ty| ty).unwrap();
    if to.is_float() {
        // The bits of a NaN are the engine's choice.
        let is_nan = code.compute(Op::Compare(Comparison::Ne, result, result));
        result = code.compute(Op::Select(is_nan, Scalar::float(to, 42.0).into(), result));
    }
    if to.is_float() || to == Type::Ptr {
        let bits = if to == Type::F32 { Type::I32 } else { Type::I64 };
        result = code.compute(Op::Convert(Conversion::Bits, bits, result));
    }
    // Widening with the sign shows whether the spare bits of a narrow result are right.
    let how = if to == Type::Bool { Conversion::Unsigned } else { Conversion::Signed };
    let word = code.compute(Op::Convert(how, Type::I64, result));
    let high = code.compute(Op::binary(BinOp::ShrUnsigned, hash.into(), 29i64.into()));
    code.assign(hash, Op::binary(BinOp::Xor, hash.into(), high));
    code.assign(hash, Op::binary(BinOp::Mul, hash.into(), 1_000_003i64.into()));
    code.assign(hash, Op::binary(BinOp::Add, hash.into(), word));

    code.assign(pair, Op::binary(BinOp::Add, pair.into(), 1.into()));
    let pairs = if operands.len() == 0 { EDGES * EDGES } else { EDGES };
    let (test, left, right) = (Comparison::Lt, pair.into(), pairs.into());
    code.terminate(Terminator::Branch { test, left, right, then: again, otherwise: done });
    code.place(done);
    let line = [Piece::Text(format!("{op:?}").into()), Piece::Value(Format::Decimal)];
    code.perform(Op::intrinsic(Intrinsic::print_line(line), [hash.into()]));
    code.terminate(Terminator::Return(None));
    code.finish().unwrap()
}

#[test]
fn every_operator_agrees_with_the_interpreter() {
    let types = || Type::ALL.iter().copied().filter(|ty| ty.size() <= 8);
    let (mut module, mut main) = (Module::new(), Builder::new());
    let prototype = Prototype::new("trial", Signature::default());
    for ty in types() {
        let mut global = Global::new("edges", 8 * EDGES as u64, 8);
        global.set_contents(edges(ty).map(u64::to_le_bytes).concat(), Vec::new());
        let edges = Constant::Symbol(Symbol::Global(module.declarations_mut().add_global(global)));

        let mut ops = Vec::from_iter(UnOp::ALL.iter().map(|&op| Op::Unary(op, ty)));
        ops.extend(BinOp::ALL.iter().chain(BinOp::EXCESSES).map(|&op| Op::binary(op, ty, ty)));
        ops.extend(Comparison::ALL.iter().map(|&test| Op::Compare(test, ty, ty)));
        for how in [Conversion::Signed, Conversion::Unsigned, Conversion::Bits] {
            ops.extend(types().map(|to| Op::Convert(how, to, ty)));
        }
        for op in ops.iter().filter(|op| op.is_well_typed()) {
            let id = module.declarations_mut().add_function(prototype.clone());
            module.define(id, trial(op, ty, edges.into()));
            let callee = Constant::Symbol(Symbol::Function(id)).into();
            main.perform(Op::call(callee, prototype.signature().clone(), []));
        }
    }
    main.terminate(Terminator::Return(None));
    let id = module.declarations_mut().add_function(prototype);
    module.define(id, main.finish().unwrap());
    module.declarations_mut().set_entry(Entry::new(id, Arguments::Named(vec![]), Outcome::Ignore));
    crate::check(&module);
}

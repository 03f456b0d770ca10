//! The description of x86-64, at each of its levels.

use super::{Cost, FeatureLevel, Operation, TargetDescription};
use crate::{BinOp, Conversion, Type};

impl TargetDescription {
    /// Any x86-64 processor.
    pub const X86_64: Self = Self {
        word_bits: 64,
        vector_bits: 128,
        registers: 16,
        has_cache: true,
        two_address: true,
        counts_instructions: false,
        costs: |operation, ty| costs(FeatureLevel::Baseline, operation, ty),
    };
}

impl FeatureLevel {
    /// What the passes are told of a processor of this level.
    pub fn description(self) -> TargetDescription {
        let baseline = TargetDescription::X86_64;
        match self {
            Self::Baseline => baseline,
            Self::V2 => baseline.with_costs(|operation, ty| costs(Self::V2, operation, ty)),
            Self::V3 => baseline
                .with_vector_bits(256)
                .with_two_address(false)
                .with_costs(|operation, ty| costs(Self::V3, operation, ty)),
        }
    }
}

fn costs(level: FeatureLevel, operation: Operation, ty: Type) -> Cost {
    if !has_instruction(level, operation, ty) {
        return Cost::Emulated;
    }
    match operation {
        Operation::Scale(1 | 2 | 4 | 8) | Operation::Compare => Cost::Cheap,
        Operation::Scale(_) | Operation::Binary(BinOp::Mul) => Cost::Slow,
        Operation::Binary(operator) if operator.divides() => Cost::Slow,
        // AVX2 shuffles within each half, and takes further instructions to cross between them.
        Operation::Binary(operator) if operator.shuffles() => {
            if ty.bits() > 128 {
                Cost::Slow
            } else {
                Cost::Cheap
            }
        }
        _ if ty.lane().is_float() => Cost::Slow,
        _ => Cost::Cheap,
    }
}

fn has_instruction(level: FeatureLevel, operation: Operation, ty: Type) -> bool {
    let lane = ty.lane();
    match operation {
        // `cmov` works on the general registers only.
        Operation::Select => !ty.is_float() && !ty.is_vector(),
        _ if !ty.is_vector() => true,
        _ if ty.bits() > level.description().vector_bits => false,
        Operation::Binary(BinOp::Mul) => !matches!(lane, Type::I8 | Type::I64),
        Operation::Binary(operator) if operator.divides() => lane.is_float(),
        Operation::Binary(BinOp::Shr) => lane != Type::I64,
        Operation::Compare => lane != Type::I64 || level >= FeatureLevel::V2,
        Operation::ShiftByLane => lane == Type::I32 && level >= FeatureLevel::V3,
        Operation::Convert(Conversion::Unsigned) => false,
        _ => true,
    }
}

//! Bytes and halfwords that are loaded, and then filled with zeros.
//!
//! The load itself fills its register so. Cranelift uses that only if one extension is the sole
//! user of the load, and else extends again for each.

use altitude_base::{Access, Conversion, Type};
use altitude_ssa::{Address, Function, Op, Value};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use rustc_hash::FxHashMap;

use super::memory::FLAGS;
use super::{Pointer, Translator, machine_type};

/// Each such load, and its 64 bits once it has been translated.
#[derive(Default)]
pub(super) struct WideLoads(FxHashMap<Value, Option<ir::Value>>);

impl WideLoads {
    pub(super) fn of(body: &Function) -> Self {
        let insts = body.blocks().flat_map(|block| body.insts(block));
        let loads = insts.filter_map(|&inst| {
            let &Op::Convert(Conversion::Unsigned, _, load) = body.op(inst)? else { return None };
            matches!(body.op(load)?, Op::Load(Type::I8 | Type::I16, Access::Plain, _))
                .then_some((load, None))
        });
        Self(loads.collect())
    }

    pub(super) fn contains(&self, load: Value) -> bool {
        self.0.contains_key(&load)
    }

    pub(super) fn get(&self, load: Value) -> Option<ir::Value> {
        *self.0.get(&load)?
    }
}

impl Translator<'_> {
    /// The result of `load`, which is one of the [`WideLoads`].
    pub(super) fn load_wide(&mut self, load: Value, ty: Type, at: Address<Value>) -> ir::Value {
        let Pointer { base, offset } = self.address(at);
        let wide = match ty {
            Type::I8 => self.ins().uload8(I64, FLAGS, base, offset),
            _ => self.ins().uload16(I64, FLAGS, base, offset),
        };
        self.wide_loads.0.insert(load, Some(wide));
        self.ins().ireduce(machine_type(ty), wide)
    }
}

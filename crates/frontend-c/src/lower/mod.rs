//! Lowering: declarations and statements to HIR, and the things in C that HIR has no node for.

mod assembly;
mod atomics;
mod bit_fields;
mod complex;
mod declarations;
mod functions;
mod labels;
mod long_reals;
mod parts;
mod stack;
mod statements;
mod switches;
mod templates;
mod vectors;
mod volatile;
mod wide;

pub(crate) use self::assembly::register_named;
pub(crate) use self::labels::AddressedLabels;
pub(crate) use self::templates::{Instance, Templates};

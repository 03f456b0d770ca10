#![doc = include_str!("../README.md")]

mod advice;
#[cfg(feature = "native")]
mod assembler;
mod batch;
mod clock;
mod compilation;
mod error;
mod input;
mod ir;
#[doc(hidden)]
pub mod live;
mod lowering;
#[cfg(feature = "miden-vm")]
mod miden;
#[cfg(feature = "native")]
mod native;
mod parallel;
mod pass;
mod passes;
mod registry;
mod report;
#[doc(hidden)]
pub mod scratch;
mod stage;
mod target;
mod trace;
mod validate;
mod views;
#[cfg(feature = "wasmi")]
mod wasm;

pub use {
    altitude_base as base, altitude_hir as hir, altitude_lir as lir, altitude_machine as machine,
    altitude_opt as opt, altitude_ssa as ssa, altitude_stack as stack,
};

#[cfg(feature = "miden-vm")]
pub use altitude_backend_miden::{Cycles, Placement};
#[cfg(feature = "native")]
pub use altitude_backend_native::{Jit, MachineCode};
pub use altitude_opt::Context;
pub use compilation::{Compilation, Remark};
pub use error::Error;
pub use input::{Language, Program, ReadOptions};
pub use ir::{Altitude, Ir};
#[cfg(feature = "native")]
pub use native::{Loaded, ObjectOptions};
pub use pass::Pass;
pub use registry::{Level, Pipeline, Registry};
pub use report::Reporter;
pub use stage::Stage;
pub use target::Target;
pub use trace::Trace;
pub use validate::{Behaviour, Coverage, Fault, Guard, Progress, Verdict};
pub use views::{Exploration, Explorer, Format, View, ViewOptions, render};

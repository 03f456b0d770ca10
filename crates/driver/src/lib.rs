//! The pass manager, and all of Altitude behind one door.
//!
//! A [`Program`] is read at some [`Altitude`]. A [`Registry`] of passes makes a [`Pipeline`], and a
//! [`Compilation`] takes the program down through it, stopping at any [`Stage`] for a [`View`] or
//! a run.
//!
//! ```
//! use altitude_base::Sources;
//! use altitude_driver::{Compilation, Language, Level, Program, ReadOptions, Registry, Stage};
//! use altitude_machine::Host;
//!
//! let text = "function square(x): return x * x";
//! let program = Program::read(&mut Sources::new(), "square.src", text.into(), Language::Src, &ReadOptions::new())?;
//! let mut compilation = Compilation::new(program, Registry::new().preset(Level::O1));
//! let mut output = Vec::new();
//! compilation.advance(Stage::Optimized)?.run(Host::new(&mut output).with_args(["7"]))?;
//! assert_eq!(output, b"49\n");
//! # Ok::<(), altitude_driver::Error>(())
//! ```

mod compilation;
mod error;
mod input;
mod ir;
#[cfg(feature = "miden-vm")]
mod miden;
#[cfg(feature = "native")]
mod native;
mod parallel;
mod pass;
mod passes;
mod registry;
mod report;
mod validate;
mod views;
#[cfg(feature = "wasmi")]
mod wasm;

#[cfg(feature = "miden-vm")]
pub use altitude_backend_miden::{Cycles, Placement};
pub use altitude_opt::Context;
pub use compilation::{Compilation, Stage, Trace};
pub use error::Error;
pub use input::{Language, Program, ReadOptions};
pub use ir::{Altitude, Ir};
#[cfg(feature = "native")]
pub use native::{Loaded, ObjectOptions};
pub use pass::Pass;
pub use registry::{Level, Pipeline, Registry, Target};
pub use report::Reporter;
pub use validate::{Behaviour, Fault, Guard, Progress, Verdict};
pub use views::{Format, View, ViewOptions, render};

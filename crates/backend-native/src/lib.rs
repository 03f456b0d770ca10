//! The machine altitude: SSA form to x86-64, through Cranelift.
//!
//! The input is a verified module that has been through the expansion pass, so that it asks for
//! nothing but arithmetic, memory and calls. It becomes an ELF [`object`], a [`Jit`] in this
//! process, or [`assembly`] to read.
//!
//! ```
//! use altitude_backend_native::{Jit, Options};
//!
//! let module = altitude_ssa::parse("
//!     function main(argc: i32) -> i32 {
//!     B0:
//!         twice: i32 = argc + argc
//!         return twice
//!     }
//!     entry main argv exit
//! ")?;
//! let jit = Jit::new(&module, &Options::new().optimizing(true))?;
//! assert_eq!(jit.run_main(&["program".into(), "argument".into()])?, 4);
//! # Ok::<(), altitude_base::Diagnostic>(())
//! ```

mod assembly;
mod compile;
mod dwarf;
mod elf;
mod jit;
mod link;
mod options;
mod symbols;
mod translate;
mod x86_64;

pub use assembly::assembly;
pub use elf::object;
pub use jit::Jit;
pub use options::Options;

//! One program for each crate, which uses that crate alone. `cargo xtask standalone` builds all but
//! the driver's outside the workspace too.

mod abi;
mod backend_llvm;
mod backend_miden;
mod backend_native;
mod backend_wasm;
mod base;
mod bindings;
mod bril;
mod debugging;
mod driver;
mod expand;
mod exploring;
mod frontend;
mod frontend_c;
mod hir;
mod hosts;
mod jit;
mod labels;
mod linking;
mod lir;
mod listings;
mod loops;
mod machine;
mod machine_code;
mod opt;
mod passes;
mod render;
mod rtl;
mod ssa;
mod stack;
mod targets;
mod tools;

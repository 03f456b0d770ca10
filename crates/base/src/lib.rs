#![doc = include_str!("../README.md")]

mod assembly;
mod binding;
mod bit_set;
pub mod debug;
mod declarations;
mod diagnostic;
#[doc(hidden)]
pub mod effects;
mod entry;
mod errors;
pub mod eval;
mod extended;
mod global;
pub mod graph;
mod id;
mod intrinsic;
mod lines;
mod linking;
mod module;
mod names;
mod operators;
#[doc(hidden)]
pub mod owner;
mod remarks;
mod scalar;
mod scoped_map;
mod signature;
mod source;
pub mod target;

pub use assembly::{Assembly, Fragment};
pub use binding::{Binding, Visibility};
pub use bit_set::BitSet;
pub use declarations::{
    Declarations, FuncId, GlobalId, Inlining, Linkage, Prototype, StackGuard, Symbol,
};
pub use diagnostic::{Diagnostic, Severity, closest};
pub use entry::{Arguments, Entry, Outcome};
pub use errors::Errors;
pub use extended::Extended;
pub use global::{Global, Relocation};
pub use id::{Id, IdVec};
pub use intrinsic::{Format, Intrinsic, Piece};
#[doc(hidden)]
pub use lines::Lines;
pub use linking::Alias;
pub use module::Module;
pub use names::UniqueNames;
pub use operators::{Access, BinOp, Comparison, Conversion, Mode, UnOp};
pub use remarks::Remarks;
pub use scalar::{Scalar, Type};
pub use scoped_map::ScopedMap;
pub use signature::{Aggregate, Param, Passing, Purity, Signature};
pub use source::{Location, SourceFile, Sources, Span};

/// A name from the program. Cheap to clone, since every altitude keeps it.
pub type Name = std::sync::Arc<str>;

/// Runs one step of a recursive walk, on a new stack segment if the current one is nearly full.
///
/// A tree is as deep as its builder likes, so every recursion over one goes through here.
#[inline]
pub fn recurse<R>(step: impl FnOnce() -> R) -> R {
    const RED_ZONE: usize = 128 << 10;
    const SEGMENT: usize = 8 << 20;
    stacker::maybe_grow(RED_ZONE, SEGMENT, step)
}

/// What `work` makes of each of `items`, in their order. With the feature `parallel`, all processors
/// share the work.
#[doc(hidden)]
pub fn map_in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    #[cfg(feature = "parallel")]
    {
        use rayon::prelude::*;
        Vec::from_iter(items).into_par_iter().map(work).collect()
    }
    #[cfg(not(feature = "parallel"))]
    items.into_iter().map(work).collect()
}

/// `count` and `noun` in agreement: "1 block", "6 blocks".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

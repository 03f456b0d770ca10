//! The text of modules and instructions, which reads back as what was written.

mod intrinsics;
mod labels;
mod lexer;
mod names;
mod read_code;
mod read_declarations;
mod reader;
mod scanner;
mod version;
mod write_code;
mod write_declarations;

pub use labels::Labels;
pub(super) use names::spell_label;
pub use read_code::Scope;
pub(crate) use read_code::pieces;
pub(crate) use read_declarations::declared_twice;
pub use read_declarations::{Header, read_module};
pub use reader::Reader;
pub(crate) use scanner::{Dialect, Token, run};
pub use version::version_line;
pub use write_code::{CallStyle, Writer};
pub(crate) use write_code::{with, with_conversion};
pub use write_declarations::write_module;

use altitude_base::{Access, Conversion, Inlining, Linkage, Mode, Purity, StackGuard, Visibility};

/// The words that follow an instruction, or precede a declaration, when it is not the usual kind.
pub(crate) const MODES: &[(Mode, &str)] =
    &[(Mode::NoOverflow, "nowrap"), (Mode::Checked, "checked")];
pub(crate) const ACCESSES: &[(Access, &str)] =
    &[(Access::Volatile, "volatile"), (Access::Atomic, "atomic")];
pub(crate) const CONVERSIONS: &[(Conversion, &str)] = &[
    (Conversion::Unsigned, "unsigned"),
    (Conversion::Bits, "bits"),
    (Conversion::Splat, "splat"),
    (Conversion::Ramp, "ramp"),
    (Conversion::Signs, "signs"),
    (Conversion::First, "first"),
];
const INLININGS: &[(Inlining, &str)] = &[
    (Inlining::Hinted, "inline_hint"),
    (Inlining::Always, "always_inline"),
    (Inlining::Never, "noinline"),
];
const GUARDS: &[(StackGuard, &str)] =
    &[(StackGuard::IfExposed, "guarded"), (StackGuard::Always, "always_guarded")];
const LINKAGES: &[(Linkage, &str)] =
    &[(Linkage::Internal, "internal"), (Linkage::Import, "import")];
const VISIBILITIES: &[(Visibility, &str)] =
    &[(Visibility::Protected, "protected"), (Visibility::Hidden, "hidden")];
const PURITIES: &[(Purity, &str)] =
    &[(Purity::NoWrites, "no_writes"), (Purity::ReadOnly, "read_only"), (Purity::Pure, "pure")];
pub(crate) const UNSIGNED: &[(bool, &str)] = &[(true, "unsigned")];

fn word_for<T: PartialEq>(words: &[(T, &'static str)], value: T) -> Option<&'static str> {
    words.iter().find(|(known, _)| *known == value).map(|&(_, word)| word)
}

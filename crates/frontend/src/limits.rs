//! How large a program may be. `docs/reference/language.md` lists the same figures.

/// Bytes of source text. It keeps every offset and every id within 32 bits.
pub(crate) const TEXT_BYTES: usize = 1 << 30;

/// Brackets and blocks that are open at once.
pub(crate) const NESTING: usize = 10_000;

/// The `*`s and dimensions of one type, together.
pub(crate) const TYPE_DEPTH: usize = 32;

/// Bytes in one array or record. It lets `sizeof` be an `int`.
pub(crate) const OBJECT_BYTES: u64 = 1 << 30;

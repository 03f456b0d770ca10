//! GNU attributes and `_Alignas`. One that changes a program's meaning is honoured or refused.

use altitude_base::Span;

use crate::syntax::ast::{Attribute, Expr, ExprId};
use crate::translator::{Checked, Translator, fail, unsupported};
use crate::types::{Int, Kind, Ty};

/// The alignment of `aligned` without an argument.
const LARGEST_NATURAL_ALIGNMENT: u32 = 16;
const LARGEST_ALIGNMENT: u32 = 1 << 28;

/// What is declared with one of these is refused when it is defined or used.
const REFUSED: &[&str] = &[
    "alias",
    "cleanup",
    "constructor",
    "destructor",
    "ifunc",
    "interrupt",
    "ms_abi",
    "naked",
    "section",
    "weak",
    "weakref",
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    pub(crate) is_packed: bool,
    pub(crate) align: Option<u32>,
    /// What `_Alignas` alone asks for. It has stricter rules than `aligned`.
    pub(crate) alignas: Option<u32>,
    pub(crate) is_gnu_inline: bool,
    pub(crate) returns_twice: bool,
    pub(crate) is_transparent: bool,
    pub(crate) refused: Option<(&'static str, Span)>,
    /// The size that `mode` gives an integer type.
    mode: Option<u64>,
    vector_size: Option<u64>,
}

impl Attributes {
    pub(crate) fn check_honoured(&self) -> Checked<()> {
        self.refused
            .map_or(Ok(()), |(name, span)| unsupported(span, format!("the attribute `{name}`")))
    }

    /// Adds what another declaration of the same thing says.
    pub(crate) fn merge(&mut self, other: Self) {
        self.align = self.align.max(other.align);
        self.is_gnu_inline |= other.is_gnu_inline;
        self.returns_twice |= other.returns_twice;
        self.refused = self.refused.or(other.refused);
    }
}

impl Translator<'_> {
    /// `known`, with what `list` adds.
    pub(crate) fn attributes(
        &mut self,
        mut known: Attributes,
        list: &[Attribute],
    ) -> Checked<Attributes> {
        for attribute in list {
            let (name, args) = match attribute {
                Attribute::Gnu(name, args) => (name, args),
                Attribute::Alignas(align) => {
                    known.alignas = known.alignas.max(self.alignment(*align)?);
                    known.align = known.align.max(known.alignas);
                    continue;
                }
            };
            match (self.spelling(name.ident).trim_matches('_'), &args[..]) {
                ("packed", _) => known.is_packed = true,
                ("aligned", []) => known.align = known.align.max(Some(LARGEST_NATURAL_ALIGNMENT)),
                ("aligned", &[align]) => known.align = known.align.max(self.alignment(align)?),
                ("gnu_inline", _) => known.is_gnu_inline = true,
                ("returns_twice", _) => known.returns_twice = true,
                ("transparent_union", _) => known.is_transparent = true,
                ("vector_size", &[size]) => {
                    known.vector_size = self.alignment(size)?.map(u64::from)
                }
                ("mode", &[mode]) => known.mode = Some(self.mode(mode)),
                (layout @ ("ms_struct" | "scalar_storage_order"), _) => {
                    return unsupported(name.span, format!("the attribute `{layout}`"));
                }
                (other, _) => {
                    let refused = REFUSED.iter().find(|&&refused| refused == other);
                    known.refused = known.refused.or(refused.map(|&refused| (refused, name.span)));
                }
            }
        }
        Ok(known)
    }

    /// Zero asks for no alignment.
    fn alignment(&mut self, id: ExprId) -> Checked<Option<u32>> {
        match u32::try_from(self.integer_constant(id, "an alignment")?) {
            Ok(0) => Ok(None),
            Ok(align) if align.is_power_of_two() && align <= LARGEST_ALIGNMENT => Ok(Some(align)),
            _ => fail(self.ast.exprs[id].1, "an alignment must be a power of two, up to 2²⁸"),
        }
    }

    /// The size of an integer machine mode, or zero for any other.
    fn mode(&self, id: ExprId) -> u64 {
        let Expr::Name(name) = self.ast.exprs[id].0 else { return 0 };
        match self.spelling(name).trim_matches('_') {
            "QI" | "byte" => 1,
            "HI" => 2,
            "SI" => 4,
            "DI" | "word" | "pointer" => 8,
            "TI" => 16,
            _ => 0,
        }
    }

    /// `ty`, as the attributes `mode` and `vector_size` change it.
    pub(crate) fn resized(&mut self, ty: Ty, attributes: Attributes, span: Span) -> Checked<Ty> {
        let resized = match (attributes.vector_size, attributes.mode) {
            (Some(size), _) => self.intern(Kind::Exotic("vector", size, size as u32)),
            (None, Some(size)) => {
                match self.types.int(ty).and_then(|int| Int::sized(size, int.is_signed())) {
                    Some(int) => int.into(),
                    None => return unsupported(span, "a machine mode that is not an integer's"),
                }
            }
            (None, None) => return Ok(ty),
        };
        Ok(resized.with(ty.qualifiers))
    }
}

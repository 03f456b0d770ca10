//! GNU attributes and `_Alignas`. One that changes a program's meaning is honoured or refused.

use altitude_base::{Diagnostic, Inlining, Span, Visibility};

use super::attribute_table::{self, Reach, STANDARD, Treatment, plain};
use crate::report::{Checked, Report, fail, unsupported};
use crate::syntax::ast::{Ast, Attribute, Expr, ExprId, Pragma, Specifiers, Word};
use crate::syntax::{tuning, visibility};
use crate::translator::Translator;
use crate::types::{Int, Kind, Ty};

/// The alignment of `aligned` without an argument.
const LARGEST_NATURAL_ALIGNMENT: u32 = 16;
const LARGEST_ALIGNMENT: u32 = 1 << 28;
/// An operation on a vector is spelt out for each lane.
const MOST_LANES: u64 = 1024;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    pub(crate) is_packed: bool,
    pub(crate) align: Option<u32>,
    /// What `_Alignas` alone asks for. It has stricter rules than `aligned`.
    pub(crate) alignas: Option<u32>,
    pub(crate) returns_twice: bool,
    pub(crate) never_returns: bool,
    pub(crate) is_cold: bool,
    pub(crate) inlining: Inlining,
    pub(crate) is_transparent: bool,
    pub(crate) is_weak: bool,
    /// What `common` or `nocommon` says.
    pub(crate) is_common: Option<bool>,
    pub(crate) is_used: bool,
    pub(crate) visibility: Option<Visibility>,
    /// What `#pragma GCC visibility` says, which counts only without the attribute.
    pub(crate) pragma_visibility: Option<Visibility>,
    /// Whether signed overflow wraps in the function.
    pub(crate) wraps: bool,
    /// What `stack_protect` or `no_stack_protector` says.
    pub(crate) is_guarded: Option<bool>,
    /// The string that names its section.
    pub(crate) section: Option<ExprId>,
    /// The function that is given the variable's address when its scope is left.
    pub(crate) cleanup: Option<ExprId>,
    /// The priorities with which it runs before `main`, and after it.
    pub(crate) constructor: Option<Priority>,
    pub(crate) destructor: Option<Priority>,
    /// Of those that are refused, the one that has an effect soonest.
    refused: Option<Refusal>,
    /// The size that `mode` gives an integer type.
    pub(super) mode: Option<u64>,
    vector_size: Option<u64>,
}

/// A constructor with a lower number runs sooner, and one without a number last.
pub(crate) type Priority = Option<u16>;

#[derive(Clone, Copy, Debug)]
struct Refusal {
    name: &'static str,
    span: Span,
    reach: Reach,
}

impl Attributes {
    /// Those that pragmas and keywords give a declaration.
    pub(crate) fn implied_by(&Specifiers { settings, is_noreturn, .. }: &Specifiers) -> Self {
        let (pragma_visibility, wraps) = (settings.visibility, settings.wraps);
        Self { pragma_visibility, wraps, never_returns: is_noreturn, ..Self::default() }
    }

    /// Refuses an attribute that has an effect at `reach`, or sooner.
    pub(crate) fn check_reaching(&self, reach: Reach) -> Checked<()> {
        match self.refused.filter(|refusal| refusal.reach >= reach) {
            Some(Refusal { name, span, .. }) => {
                unsupported(span, format!("the attribute `{name}`"))
            }
            None => Ok(()),
        }
    }

    /// Adds what another declaration of the same thing says.
    pub(crate) fn merge(&mut self, other: Self) {
        self.align = self.align.max(other.align);
        self.returns_twice |= other.returns_twice;
        self.never_returns |= other.never_returns;
        self.is_cold |= other.is_cold;
        self.inlining = self.inlining.max(other.inlining);
        self.is_weak |= other.is_weak;
        self.is_common = self.is_common.or(other.is_common);
        self.is_guarded = self.is_guarded.or(other.is_guarded);
        self.section = self.section.or(other.section);
        self.constructor = self.constructor.max(other.constructor);
        self.destructor = self.destructor.max(other.destructor);
        self.is_used |= other.is_used;
        self.wraps |= other.wraps;
        self.visibility = self.visibility.or(other.visibility);
        self.pragma_visibility = self.pragma_visibility.or(other.pragma_visibility);
        if let Some(refusal) = other.refused {
            self.refuse(refusal);
        }
    }

    fn refuse(&mut self, refusal: Refusal) {
        if self.refused.is_none_or(|known| known.reach < refusal.reach) {
            self.refused = Some(refusal);
        }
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
            match attribute_table::find(plain(self.spelling(name.ident))) {
                None | Some((_, Treatment::Harmless)) => {}
                Some((_, Treatment::Honoured)) => self.honour(&mut known, *name, args)?,
                Some(("scalar_storage_order", _)) if self.strings(args) == "little-endian" => {}
                Some((plain, Treatment::Refused(reach))) => {
                    known.refuse(Refusal { name: plain, span: name.span, reach })
                }
            }
        }
        Ok(known)
    }

    fn honour(&mut self, known: &mut Attributes, name: Word, args: &[ExprId]) -> Checked<()> {
        let refusal = |construct| Diagnostic::unsupported(name.span, construct);
        match (plain(self.spelling(name.ident)), args) {
            ("packed", _) => known.is_packed = true,
            ("aligned", []) => known.align = known.align.max(Some(LARGEST_NATURAL_ALIGNMENT)),
            ("aligned", &[align]) => known.align = known.align.max(self.alignment(align)?),
            // `Linking` has seen to these.
            ("gnu_inline", _) => {}
            ("alias" | "ifunc" | "symver" | "weakref", _) if self.body.is_none() => {}
            (plain @ ("alias" | "ifunc" | "symver" | "weakref"), _) => {
                return unsupported(
                    name.span,
                    format!("the attribute `{plain}` inside a function"),
                );
            }
            ("section", &[section]) if !self.ast.text_of(section).is_empty() => {
                known.section = Some(section)
            }
            ("cleanup", &[function]) => known.cleanup = Some(function),
            ("constructor", [] | [_]) => {
                (known.constructor, known.is_used) = (Some(self.priority(args)?), true)
            }
            ("destructor", [] | [_]) => {
                (known.destructor, known.is_used) = (Some(self.priority(args)?), true)
            }
            (plain @ ("stack_protect" | "no_stack_protector"), _) => {
                known.is_guarded = Some(plain == "stack_protect")
            }
            ("returns_twice", _) => known.returns_twice = true,
            ("noreturn", _) => known.never_returns = true,
            ("always_inline", _) => known.inlining = known.inlining.max(Inlining::Always),
            ("noinline" | "noipa", _) => known.inlining = Inlining::Never,
            ("cold", _) => known.is_cold = true,
            ("transparent_union", _) => known.is_transparent = true,
            ("vector_size", &[size]) => known.vector_size = self.alignment(size)?.map(u64::from),
            ("mode", &[mode]) => known.mode = Some(self.mode(mode)),
            ("weak", _) => known.is_weak = true,
            (plain @ ("common" | "nocommon"), _) => known.is_common = Some(plain == "common"),
            ("used" | "retain", _) => known.is_used = true,
            ("visibility", _) => match visibility(self.strings(args).as_bytes()) {
                Some(visibility) => known.visibility = Some(visibility),
                None => {
                    return fail!(
                        name.span,
                        "a visibility is \"default\", \"protected\", \"hidden\" or \"internal\""
                    );
                }
            },
            ("optimize", _) => {
                known.wraps |= tuning::optimize_wraps(&self.strings(args)).map_err(refusal)?
            }
            ("target", _) => tuning::check_target(&self.strings(args)).map_err(refusal)?,
            (plain, _) => {
                return fail!(name.span, "the attribute `{plain}` takes one argument");
            }
        }
        Ok(())
    }

    /// The strings among `args`, with commas between them.
    fn strings(&self, args: &[ExprId]) -> String {
        args.iter().map(|&arg| self.ast.text_of(arg)).collect::<Vec<_>>().join(",")
    }

    fn priority(&mut self, args: &[ExprId]) -> Checked<Priority> {
        let &[number] = args else { return Ok(None) };
        match u16::try_from(self.integer_constant(number, "a priority")?) {
            Ok(priority) => Ok(Some(priority)),
            Err(_) => fail!(self.ast.exprs[number].1, "a priority must be from 0 to 65535"),
        }
    }

    /// Zero asks for no alignment.
    fn alignment(&mut self, id: ExprId) -> Checked<Option<u32>> {
        match u32::try_from(self.integer_constant(id, "an alignment")?) {
            Ok(0) => Ok(None),
            Ok(align) if align.is_power_of_two() && align <= LARGEST_ALIGNMENT => Ok(Some(align)),
            _ => fail!(self.ast.exprs[id].1, "an alignment must be a power of two, up to 2²⁸"),
        }
    }

    /// The size of an integer machine mode, or zero for any other.
    fn mode(&self, id: ExprId) -> u64 {
        let Expr::Name(name) = self.ast.exprs[id].0 else { return 0 };
        match plain(self.spelling(name)) {
            "QI" | "byte" => 1,
            "HI" => 2,
            "SI" => 4,
            "DI" | "word" | "pointer" => 8,
            "TI" => 16,
            _ => 0,
        }
    }

    /// The vector of `size` bytes whose lanes have the type `lane`.
    fn vector_of(&mut self, lane: Ty, size: u64, span: Span) -> Checked<Ty> {
        let is_number = self.types.is_arithmetic(lane)
            && self.types.complex(lane).is_none()
            && !lane.is(Int::Bool);
        match self.types.size(lane).filter(|&width| is_number && width <= size) {
            Some(width) if size / width > MOST_LANES => {
                unsupported(span, format!("a vector of more than {MOST_LANES} lanes"))
            }
            Some(width) => Ok(self.intern(Kind::Vector(lane, size / width))),
            None => fail!(
                span,
                "a vector of {size} bytes cannot have lanes of type {}",
                self.types.quote(lane)
            ),
        }
    }

    /// `ty`, as the attributes `mode` and `vector_size` change it.
    pub(crate) fn resized(&mut self, ty: Ty, attributes: Attributes, span: Span) -> Checked<Ty> {
        let resized = match (attributes.vector_size, attributes.mode) {
            (Some(size), _) => self.vector_of(ty.unqualified(), size, span)?,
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

/// Reports the pragmas that are refused, and the pragmas and attributes that are unknown.
pub(crate) fn review_pragmas_and_attributes(ast: &Ast, report: &mut Report) {
    for &(ref pragma, span) in &ast.pragmas {
        match pragma {
            Pragma::Refused(construct) => _ = report.recover::<()>(unsupported(span, construct)),
            Pragma::Unknown(name) => report.warn_as(
                "unknown-pragmas",
                span,
                format!("the unknown `#pragma {name}` is ignored"),
            ),
            Pragma::Excused(name) => report.excuse(name, span),
            Pragma::Weak(..) | Pragma::Rename(..) => {}
        }
    }
    for &(word, is_gnu) in &ast.attribute_names {
        let name = plain(&ast.names[word.ident]);
        let is_known =
            if is_gnu { attribute_table::find(name).is_some() } else { STANDARD.contains(&name) };
        if !is_known {
            report.warn_as(
                "attributes",
                word.span,
                format!("the unknown attribute `{name}` is ignored"),
            );
        }
    }
}

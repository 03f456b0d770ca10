//! The first field of a row.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use altitude_base::{
    Access, BinOp, Comparison, Conversion, Intrinsic, Mode, Piece, Signature, Type, UnOp,
};

use crate::common::{ACCESSES, MODES, UNSIGNED, with, with_conversion};

/// What a row does. The fields are given as a quadruple has them: `arg1 arg2 result`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operator {
    /// `= y _ x`. As a triple `= x y`, where `x` may be an [`IndexedStore`](Self::IndexedStore).
    Assign,
    /// `copy y`: the triple that keeps what `y` holds now.
    Copy,
    /// `op a _ x`.
    Unary(UnOp),
    /// `op a b x`.
    Binary(BinOp, Mode),
    /// `test a b x`.
    Compare(Comparison),
    /// `(type) a _ x`.
    Convert(Conversion, Type),
    /// `select a b x`, after a `param` with the condition.
    Select,
    /// `&[] base index x`, for elements of this width.
    Address(u32),
    /// `=* pointer _ x`.
    Load(Type, Access),
    /// `=[] base index x`, for elements of this width.
    IndexedLoad(Type, Access, u32),
    /// `*= y _ pointer`. As a triple `*= pointer y`.
    Store(Access),
    /// `[]= y index base`, for elements of this width. As a triple `[]= base index`, which only
    /// names the element for an [`Assign`](Self::Assign).
    IndexedStore(Access, u32),
    /// `param a`.
    Param,
    /// `call f count x`, after that many `param`s.
    Call(Arc<Signature>),
    /// `name count _ x`, after that many `param`s.
    Intrinsic(Box<Intrinsic>),
    /// `goto _ _ target`.
    Goto,
    /// `if flag _ target`. A `goto` follows, unless the branch was written to fall through.
    If,
    /// `if< a b target`, likewise. It is two triples: a comparison and an `if`.
    IfCompare(Comparison),
    /// `switch a`, before its `case`s and a `goto`.
    Switch,
    /// `case value _ target`.
    Case,
    /// `return a`, or just `return`.
    Return,
    /// Stops the program, for this reason.
    Trap(Box<str>),
    /// `ifFalse flag _ target`, as [`If`](Self::If) is.
    IfFalse,
}

impl Operator {
    /// Whether the row is part of a transfer of control.
    pub fn transfers_control(&self) -> bool {
        use Operator::*;
        matches!(self, Goto | If | IfFalse | IfCompare(_) | Switch | Case | Return | Trap(_))
    }

    /// Whether it uses up the `param`s before it.
    pub(super) fn takes_params(&self) -> bool {
        matches!(self, Self::Select | Self::Call(_) | Self::Intrinsic(_))
    }

    /// Whether its first argument is an array or a function.
    pub(super) fn starts_with_base(&self) -> bool {
        matches!(self, Self::Address(_) | Self::IndexedLoad(..) | Self::Call(_))
    }
}

impl Display for Operator {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let scaled = |symbol: &str, width| match width {
            1 => symbol.to_owned(),
            _ => format!("{symbol} *{width}"),
        };
        let comparison =
            |test: Comparison| with(test.symbol().into(), UNSIGNED, test.is_unsigned());
        f.pad(&match *self {
            Self::Assign => "=".into(),
            Self::Copy => "copy".into(),
            Self::Unary(UnOp::Neg) => "minus".into(),
            Self::Unary(UnOp::Not) => "not".into(),
            // The others have one name for all types.
            Self::Unary(op) => op.symbol(Type::I64).into(),
            Self::Binary(op, mode) => {
                with(with(op.symbol().into(), UNSIGNED, op.is_unsigned()), MODES, mode)
            }
            Self::Compare(test) => comparison(test),
            Self::Convert(how, to) => with_conversion(format!("({to})"), how),
            Self::Select => "select".into(),
            Self::Address(width) => scaled("&[]", width),
            Self::Load(_, access) => with("=*".into(), ACCESSES, access),
            Self::IndexedLoad(_, access, width) => with(scaled("=[]", width), ACCESSES, access),
            Self::Store(access) => with("*=".into(), ACCESSES, access),
            Self::IndexedStore(access, width) => with(scaled("[]=", width), ACCESSES, access),
            Self::Param => "param".into(),
            Self::Call(ref signature) if signature.is_tail_call() => "tail call".into(),
            Self::Call(_) => "call".into(),
            Self::Intrinsic(ref what) => match &**what {
                Intrinsic::Print(pieces) => format!("print {}", Piece::template(pieces)),
                other => other.name().into(),
            },
            Self::Goto => "goto".into(),
            Self::If => "if".into(),
            Self::IfFalse => "ifFalse".into(),
            Self::IfCompare(test) => format!("if{}", comparison(test)),
            Self::Switch => "switch".into(),
            Self::Case => "case".into(),
            Self::Return => "return".into(),
            Self::Trap(ref reason) => format!("trap {reason:?}"),
        })
    }
}

//! Machine integers as affine expressions, with wrap-around accounted for.

use altitude_base::{BinOp, Mode};
use altitude_hir::{ExprId, VarId};
use rustc_hash::FxHashMap;

use super::{Affine, LoopId, Symbol};

/// The most symbols in one value. A longer sum becomes a symbol itself.
const MOST_TERMS: usize = 12;

/// The innermost loop in which something may change. Loops are numbered in preorder, so among
/// those around one place, the greater scope is the inner.
pub(crate) type Scope = Option<LoopId>;

/// An integer that is congruent to `affine` modulo `2^bits`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Integer {
    pub(crate) affine: Affine,
    pub(crate) bits: u32,
    /// Whether, read as signed, it is `affine` itself.
    pub(crate) exact: bool,
}

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

impl Interval {
    pub(crate) fn of_type(bits: u32, signed: bool) -> Self {
        let low = if signed { -(1 << (bits - 1)) } else { 0 };
        Self { low, high: low + (1 << bits) - 1 }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(crate) fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The member that is congruent to `value` modulo the length.
    fn wrap(self, value: i128) -> i128 {
        let length = self.high - self.low + 1;
        (value.rem_euclid(length) - self.low) % length + self.low
    }
}

/// A computation that is not affine. Equal ones share a symbol.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Opaque {
    Binary(BinOp, Integer, Integer),
    Reading { of: Integer, signed: bool },
}

/// What is known of a symbol, beyond its scope and its range.
pub(crate) enum Meaning {
    /// What this variable holds when the scan starts.
    Entry(VarId),
    /// What this global holds, as read outside all loops.
    Global(ExprId),
    /// It counts a loop, and stays within these bounds.
    Counter {
        low: Affine,
        high: Affine,
    },
    Opaque(Opaque),
}

/// The symbols of one function.
#[derive(Default)]
pub(crate) struct Symbols {
    all: Vec<(Scope, Interval)>,
    opaque: FxHashMap<Opaque, Symbol>,
    pub(crate) meanings: FxHashMap<Symbol, Meaning>,
}

impl Symbols {
    pub(crate) fn add(&mut self, scope: Scope, range: Interval) -> Symbol {
        self.all.push((scope, range));
        Symbol::new(self.all.len() - 1)
    }

    /// An integer of which nothing is known but where it changes.
    pub(crate) fn unknown(&mut self, scope: Scope, bits: u32) -> Integer {
        Integer { affine: self.add(scope, Interval::of_type(bits, true)).into(), bits, exact: true }
    }

    pub(crate) fn scope_of(&self, symbol: Symbol) -> Scope {
        self.all[symbol.index()].0
    }

    pub(crate) fn scope(&self, value: &Affine) -> Scope {
        value.symbols().filter_map(|symbol| self.scope_of(symbol)).max()
    }

    pub(crate) fn range(&self, value: &Affine) -> Option<Interval> {
        let (mut low, mut high) = (value.constant(), value.constant());
        for &(symbol, coefficient) in value.terms() {
            let range = self.all[symbol.index()].1;
            let (a, b) =
                (range.low.checked_mul(coefficient)?, range.high.checked_mul(coefficient)?);
            (low, high) = (low.checked_add(a.min(b))?, high.checked_add(a.max(b))?);
        }
        Some(Interval { low, high })
    }

    pub(crate) fn stays_within(&self, value: &Affine, limits: Interval) -> bool {
        self.range(value).is_some_and(|range| limits.contains(range))
    }

    /// The low `bits` of `affine`. If the program has `promised` that it fits, that is believed.
    pub(crate) fn integer(&self, affine: Affine, bits: u32, promised: bool) -> Integer {
        let limits = Interval::of_type(bits, true);
        let affine = affine.as_constant().map_or(affine, |value| limits.wrap(value).into());
        Integer { exact: promised || self.stays_within(&affine, limits), affine, bits }
    }

    /// The very number that `value` is, when read as signed or as unsigned.
    pub(crate) fn read(&mut self, value: &Integer, signed: bool) -> Affine {
        let limits = Interval::of_type(value.bits, signed);
        if let Some(constant) = value.affine.as_constant() {
            return limits.wrap(constant).into();
        }
        if (signed && value.exact) || self.stays_within(&value.affine, limits) {
            return value.affine.clone();
        }
        let scope = self.scope(&value.affine);
        self.name(Opaque::Reading { of: value.clone(), signed }, scope, limits)
    }

    pub(crate) fn convert(&mut self, value: Integer, bits: u32, signed: bool) -> Integer {
        match bits.cmp(&value.bits) {
            std::cmp::Ordering::Less => self.integer(value.affine, bits, false),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => {
                Integer { affine: self.read(&value, signed), bits, exact: true }
            }
        }
    }

    pub(crate) fn binary(&mut self, op: BinOp, mode: Mode, a: Integer, b: Integer) -> Integer {
        let bits = a.bits;
        let affine = match (op, a.affine.as_constant(), b.affine.as_constant()) {
            (BinOp::Add, ..) => a.affine.plus_times(1, &b.affine),
            (BinOp::Sub, ..) => a.affine.minus(&b.affine),
            (BinOp::Mul, Some(factor), _) => b.affine.times(factor),
            (BinOp::Mul, _, Some(factor)) => a.affine.times(factor),
            (BinOp::Shl, _, Some(count)) => a.affine.times(1 << count.rem_euclid(bits.into())),
            (BinOp::Div, Some(a), Some(b)) => a.checked_div(b).map(Affine::from),
            _ => None,
        };
        if let Some(affine) = affine.filter(|sum| sum.terms().len() <= MOST_TERMS) {
            return self.integer(affine, bits, mode == Mode::NoOverflow && a.exact && b.exact);
        }
        let scope = self.scope(&a.affine).max(self.scope(&b.affine));
        let affine = self.name(Opaque::Binary(op, a, b), scope, Interval::of_type(bits, true));
        Integer { affine, bits, exact: true }
    }

    fn name(&mut self, computation: Opaque, scope: Scope, range: Interval) -> Affine {
        if let Some(&known) = self.opaque.get(&computation) {
            return known.into();
        }
        let symbol = self.add(scope, range);
        self.meanings.insert(symbol, Meaning::Opaque(computation.clone()));
        self.opaque.insert(computation, symbol);
        symbol.into()
    }
}

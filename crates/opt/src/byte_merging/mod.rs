//! Words that a program moves a byte at a time, so as not to depend on the order of bytes.
//!
//! Each byte of an integer is traced to its origin. If the origins are neighbours in memory, or in
//! another integer, the shifts and ors amount to one load, a byte swap, or both. Stores are the same
//! in reverse. Memory is little-endian on every target, and no access needs to be aligned.

mod origins;
mod stores;

use altitude_base::{Access, BinOp, BitSet, Type, UnOp};
use altitude_ssa::{Address, Function, Op, Replacements, Value};

use self::origins::{Byte, Run, ZERO, bytes_of};
use crate::Context;
use crate::alias::plain_access;
use crate::support::emitter::{Emitter, insert_before, widest_integer};
use crate::support::op;

/// How many instructions before the word that they make up the loads are looked for.
const LOOK_BACK: usize = 64;

/// Replaces bytes that are loaded, stored or swapped one by one by operations on whole words.
pub fn merge_bytes(function: &mut Function, context: &Context<'_>) {
    let mut replacements = Replacements::new();
    // The parts of the words that have been merged, which are not worth merging themselves.
    let mut parts = BitSet::new(function.value_count());
    for block in function.blocks() {
        let mut merged = Vec::new();
        for position in (0..function.insts(block).len()).rev() {
            let inst = function.insts(block)[position];
            let Op::Binary(operator @ (BinOp::Or | BinOp::Xor | BinOp::Add), _, a, b) =
                *op(function, inst)
            else {
                continue;
            };
            if !parts.contains(inst) {
                let may_be_word = function.type_of(inst).is_integer()
                    && (operator == BinOp::Or
                        || is_shifted(function, a)
                        || is_shifted(function, b));
                if !may_be_word {
                    continue;
                }
                let Some(word) = Word::of(function, inst, &function.insts(block)[..position])
                else {
                    continue;
                };
                context.remark(function.span(inst), word.remark());
                let ty = function.type_of(inst);
                let mut emitter = Emitter::new(function, inst);
                replacements.insert(inst, word.emit(&mut emitter, ty));
                merged.push((position, emitter.insts));
            }
            for part in [a, b].into_iter().filter(|&part| function.op(part).is_some()) {
                parts.insert(part);
            }
        }
        insert_before(function, block, merged);
        stores::merge(function, context, block);
    }
    function.replace(replacements);
}

fn is_shifted(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Some(Op::Binary(BinOp::Shl, ..)))
}

/// Where the bytes of a word lie.
enum Source {
    Memory(Address<Value>),
    Integer(Value),
}

/// An integer that is a run of bytes with zeros around it.
struct Word {
    source: Source,
    run: Run,
    ty: Type,
    zeros_below: i64,
}

impl Word {
    /// What `inst` amounts to, if it comes after the instructions `before`.
    fn of(function: &Function, inst: Value, before: &[Value]) -> Option<Self> {
        let bytes = bytes_of(function, inst);
        let start = bytes.iter().position(|&byte| byte != ZERO)?;
        let bytes = &bytes[start..=bytes.iter().rposition(|&byte| byte != ZERO)?];
        if !matches!(bytes.len(), 2 | 4 | 8) {
            return None;
        }
        let (source, run) = match Run::in_one_value(bytes) {
            Some((value, _)) if value == inst => return None,
            Some((value, run)) => (Source::Integer(value), run),
            None => in_memory(function, bytes, before)?,
        };
        Some(Self {
            source,
            run,
            ty: widest_integer(bytes.len() as u64),
            zeros_below: start as i64,
        })
    }

    fn remark(&self) -> &'static str {
        match self.source {
            Source::Memory(_) => "these bytes are loaded at once",
            Source::Integer(_) => "these bytes are moved at once",
        }
    }

    fn emit(&self, emitter: &mut Emitter<'_>, to: Type) -> Value {
        let word = match self.source {
            Source::Memory(at) => {
                let loaded = emitter.emit(Op::Load(self.ty, Access::Plain, at));
                in_order(emitter, loaded, self.run)
            }
            Source::Integer(value) => extract(emitter, value, self.run, self.ty),
        };
        let word = emitter.resize(word, to);
        emitter.shift(BinOp::Shl, word, 8 * self.zeros_below)
    }
}

/// The address of `bytes`, if they are a run in memory that has not changed since they were loaded.
fn in_memory(function: &Function, bytes: &[Byte], before: &[Value]) -> Option<(Source, Run)> {
    let (mut first, mut offsets, mut starts) = (None, Vec::new(), Vec::new());
    for &byte in bytes {
        let Byte::Of(load, number) = byte else { return None };
        let loading @ &Op::Load(_, _, at) = function.op(load)? else { return None };
        let (location, _) = plain_access(function, loading)?;
        let mut recent = before.iter().rev().take(LOOK_BACK);
        if *recent.find(|&&inst| inst == load || op(function, inst).has_effect())? != load {
            return None;
        }
        let start = first.get_or_insert(location).distance_to(&location)?;
        offsets.push(start.checked_add(number)?);
        starts.push((start, at));
    }
    let run = Run::of(&offsets)?;
    let &(_, at) = starts.iter().find(|&&(start, _)| start == run.lowest)?;
    Some((Source::Memory(at), run))
}

/// The `run` of `value`, as a word of type `ty`.
fn extract(emitter: &mut Emitter<'_>, value: Value, run: Run, ty: Type) -> Value {
    let shifted = emitter.shift(BinOp::ShrUnsigned, value, 8 * run.lowest);
    let word = emitter.resize(shifted, ty);
    in_order(emitter, word, run)
}

fn in_order(emitter: &mut Emitter<'_>, word: Value, run: Run) -> Value {
    if run.is_swapped { emitter.emit(Op::Unary(UnOp::SwapBytes, word)) } else { word }
}

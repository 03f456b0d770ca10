//! Scalar replacement of aggregates, and promotion of slots to values.
//!
//! A slot qualifies if its address is only offset by constants and accessed as scalars. Those cut it
//! into *pieces*, and each piece becomes a variable. A copy or a clearing of bytes is first turned
//! into loads and stores along the same cuts. Accesses that start together, as those to the members
//! of a union do, share one piece, and the narrower ones are to its low bits.

use std::collections::BTreeMap;

use altitude_base::{Access, BinOp, Comparison, Conversion, IdVec, Intrinsic, Scalar, Span, Type};
use altitude_ssa::tools::Variables;
use altitude_ssa::{Address, Block, Constant, Function, Op, Replacements, SlotId, User, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::support::op;

/// A longer copy is better left as one.
const LONGEST_COPY: u64 = 128;

/// Keeps in values what slots held, where every access to them can be told apart.
pub fn promote_slots(function: &mut Function, context: &Context<'_>) {
    // After the second return of `setjmp`, a slot holds what no edge of the graph brings.
    if function.slots().is_empty() || function.is_reentered(context.declarations) {
        return;
    }
    function.prune();
    let mut survey = Survey::new(function);
    if survey.split_copies(function) {
        survey = Survey::new(function);
    }
    survey.promote(function);
    function.remove_unused_slots();
}

/// A place in a slot.
type Spot = (SlotId, u64);

/// `CopyBytes` or `ZeroBytes`, with its ends that lie in slots.
#[derive(Clone, Copy)]
struct Bulk {
    inst: Value,
    ends: [Option<Spot>; 2],
    size: u64,
}

struct Survey {
    /// What each address instruction points to.
    spots: FxHashMap<Value, Spot>,
    /// The pieces of each slot by offset, unless it does not qualify.
    pieces: IdVec<SlotId, Option<BTreeMap<u64, Type>>>,
    bulks: Vec<Bulk>,
    /// How many stores there are to each spot.
    stores: FxHashMap<Spot, u32>,
}

impl Survey {
    fn new(function: &Function) -> Self {
        let pieces = IdVec::filled(Some(BTreeMap::new()), function.slots().len());
        let (spots, bulks, stores) = Default::default();
        let mut survey = Self { spots, pieces, bulks, stores };
        for &block in function.graph().reverse_postorder() {
            function.insts(block).iter().for_each(|&inst| survey.instruction(function, inst));
        }
        function.for_each_use(|operand, user, _| match user {
            User::Value(inst) if function.op(inst).is_some() => {}
            _ => survey.rule_out(function, operand),
        });
        survey
    }

    fn instruction(&mut self, function: &Function, inst: Value) {
        let op = op(function, inst);
        match *op {
            Op::Address(at) if let Some(spot) = self.spot(function, at, 0) => {
                _ = self.spots.insert(inst, spot)
            }
            Op::Load(ty, Access::Plain, at) => self.access(function, at, ty),
            Op::Store(Access::Plain, at, value) => {
                self.access(function, at, function.type_of(value));
                self.rule_out(function, value);
                if let Some(spot) = self.spot(function, at, 0) {
                    *self.stores.entry(spot).or_default() += 1;
                }
            }
            Op::Intrinsic(ref what, ref operands)
                if let (Intrinsic::CopyBytes | Intrinsic::ZeroBytes, [pointers @ .., size]) =
                    (&**what, &operands[..])
                    && let Some(size) = function
                        .as_scalar(*size)
                        .map(Scalar::word)
                        .filter(|&size| size <= LONGEST_COPY) =>
            {
                let mut ends = [None; 2];
                for (end, &pointer) in ends.iter_mut().zip(pointers) {
                    *end = self.spot(function, Address::at(pointer), size);
                    if end.is_none() {
                        self.rule_out(function, pointer);
                    }
                }
                self.bulks.push(Bulk { inst, ends, size });
            }
            _ => op.for_each_operand(|operand| self.rule_out(function, operand)),
        }
    }

    fn pointee(&self, function: &Function, pointer: Value) -> Option<Spot> {
        if let Some(Constant::Slot(slot)) = function.as_constant(pointer) {
            Some((slot, 0))
        } else {
            self.spots.get(&pointer).copied()
        }
    }

    /// Where `at` is, if that is known and `size` bytes from there lie within a slot.
    fn spot(&self, function: &Function, at: Address<Value>, size: u64) -> Option<Spot> {
        let (slot, start) = self.pointee(function, at.base())?;
        let bytes = at.index().map_or(Some(0), |(index, width)| {
            function.as_scalar(index)?.signed().checked_mul(width.into())
        })?;
        let offset = start.checked_add_signed(bytes)?;
        (offset.checked_add(size)? <= function.slots()[slot].size()).then_some((slot, offset))
    }

    fn rule_out(&mut self, function: &Function, pointer: Value) {
        if let Some((slot, _)) = self.pointee(function, pointer) {
            self.pieces[slot] = None;
        }
    }

    fn access(&mut self, function: &Function, at: Address<Value>, ty: Type) {
        let spot = self.spot(function, at, ty.size().into()).filter(|_| !ty.is_vector());
        if !spot.is_some_and(|spot| self.cut(spot, ty)) {
            self.rule_out(function, at.base());
        }
    }

    /// Makes a piece for a `ty` at `spot`, unless that would overlap one that starts elsewhere.
    fn cut(&mut self, (slot, offset): Spot, ty: Type) -> bool {
        let Some(pieces) = &mut self.pieces[slot] else { return false };
        match pieces
            .range(..offset + u64::from(ty.size()))
            .next_back()
            .map(|(&start, &held)| (start, held))
        {
            Some((start, held)) if start == offset => {
                // A byte can hold a bool, but not the other way round.
                let grows = held == Type::Bool || held.size() < ty.size();
                pieces.insert(offset, if grows { ty } else { held });
                true
            }
            Some((start, held)) if start + u64::from(held.size()) > offset => false,
            _ => pieces.insert(offset, ty).is_none(),
        }
    }

    /// The pieces that start in the `size` bytes at `spot`, counted from there.
    fn pieces_in(&self, (slot, start): Spot, size: u64) -> Vec<(u64, Type)> {
        let inside = self.pieces[slot].iter().flat_map(|pieces| pieces.range(start..start + size));
        inside
            .map(|(&offset, &ty)| (offset - start, if ty == Type::Bool { Type::I8 } else { ty }))
            .collect()
    }

    /// Turns each bulk operation on a slot that qualifies into loads and stores, and tells whether
    /// there was one.
    fn split_copies(&mut self, function: &mut Function) -> bool {
        let bulks = std::mem::take(&mut self.bulks);
        bulks.iter().for_each(|bulk| self.fill_words(bulk));
        // Cuts spread along copies, forwards and backwards, so that both ends agree on them.
        for bulk in bulks.iter().chain(bulks.iter().rev()) {
            let [Some(a), Some(b)] = bulk.ends else { continue };
            for (from, (slot, start)) in [(a, b), (b, a)] {
                self.pieces_in(from, bulk.size)
                    .into_iter()
                    .for_each(|(offset, ty)| _ = self.cut((slot, start + offset), ty));
            }
        }

        let mut expansions = FxHashMap::<Value, Vec<Value>>::default();
        for bulk in bulks {
            let Some(spot) =
                bulk.ends.into_iter().flatten().find(|&(slot, _)| self.pieces[slot].is_some())
            else {
                continue;
            };
            if let Some(parts) = self.tile(spot, bulk.size) {
                for (slot, start) in bulk.ends.into_iter().flatten() {
                    parts.iter().for_each(|&(offset, ty)| _ = self.cut((slot, start + offset), ty));
                }
                expansions.insert(bulk.inst, expand(function, bulk.inst, &parts));
            } else {
                self.bulks.push(bulk);
            }
        }
        for block in function.blocks().filter(|_| !expansions.is_empty()) {
            for inst in std::mem::take(function.insts_mut(block)) {
                match expansions.get(&inst) {
                    Some(expansion) => function.insts_mut(block).extend(expansion),
                    None => function.insts_mut(block).push(inst),
                }
            }
        }
        !expansions.is_empty()
    }

    /// Widens each piece that is alone in a word of `bulk` to that word, unless it is stored again and again.
    ///
    /// The copy would otherwise write the word in parts, and a processor that then reads it whole must
    /// wait until they have all reached the cache.
    fn fill_words(&mut self, bulk: &Bulk) {
        for (slot, start) in bulk.ends.into_iter().flatten() {
            for (offset, ty) in self.pieces_in((slot, start), bulk.size) {
                let spot = (slot, start + offset);
                let starts_word = spot.1.is_multiple_of(8) && offset + 8 <= bulk.size;
                if starts_word
                    && ty.is_integer()
                    && self.stores.get(&spot).is_none_or(|&count| count == 1)
                {
                    self.cut(spot, Type::I64);
                }
            }
        }
    }

    /// Scalars that exactly cover the `size` bytes at `spot`: its pieces, and integers between them.
    fn tile(&self, spot: Spot, size: u64) -> Option<Vec<(u64, Type)>> {
        let (mut parts, mut next) = (Vec::new(), 0);
        for (offset, ty) in self
            .pieces_in(spot, size)
            .into_iter()
            .map(|(offset, ty)| (offset, Some(ty)))
            .chain([(size, None)])
        {
            while next < offset {
                let fits = |ty: &Type| {
                    (spot.1 + next).is_multiple_of(ty.size().into())
                        && next + u64::from(ty.size()) <= offset
                };
                let filler = [Type::I64, Type::I32, Type::I16, Type::I8].into_iter().find(fits)?;
                parts.push((next, filler));
                next += u64::from(filler.size());
            }
            parts.extend(ty.map(|ty| (offset, ty)));
            next += ty.map_or(0, |ty| u64::from(ty.size()));
        }
        (next == size).then_some(parts)
    }

    fn promote(mut self, function: &mut Function) {
        for (slot, _) in
            std::mem::take(&mut self.bulks).into_iter().flat_map(|bulk| bulk.ends).flatten()
        {
            self.pieces[slot] = None;
        }
        if self.pieces.values().all(Option::is_none) {
            return;
        }
        let (mut variables, mut replacements, mut by_spot) =
            (Variables::default(), Replacements::new(), FxHashMap::default());
        for block in function.blocks() {
            for inst in std::mem::take(function.insts_mut(block)) {
                let (at, stored) = match *op(function, inst) {
                    Op::Store(_, at, value) => (Some(at), Some(value)),
                    Op::Load(_, _, at) | Op::Address(at) => (Some(at), None),
                    _ => (None, None),
                };
                let spot = at.and_then(|at| self.spot(function, at, 0));
                let Some((spot, pieces)) =
                    spot.and_then(|spot| Some((spot, self.pieces[spot.0].as_ref()?)))
                else {
                    function.insts_mut(block).push(inst);
                    continue;
                };
                if self.spots.contains_key(&inst) {
                    continue;
                }
                let held = pieces[&spot.1];
                let variable = *by_spot.entry(spot).or_insert_with(|| {
                    let variable = variables.add(held, function.slots()[spot.0].name().cloned());
                    variables.stands_for(function, variable, spot);
                    variable
                });
                let mut code = Code { span: function.span(inst), function, block };
                let Some(mut value) = stored else {
                    let piece = variables.read(code.function, variable, block);
                    replacements.insert(inst, code.low_bits(piece, code.function.type_of(inst)));
                    continue;
                };
                if code.function.type_of(value).size() < held.size() {
                    let piece = variables.read(code.function, variable, block);
                    value = code.with_low_bits(piece, value);
                }
                let value = code.reinterpret(value, held);
                variables.write_for(function, inst, variable, block, value);
            }
        }
        variables.finish(function, replacements);
    }
}

/// The end of a block, where pieces are taken apart and put together.
struct Code<'f> {
    function: &'f mut Function,
    block: Block,
    span: Span,
}

impl Code<'_> {
    fn append(&mut self, op: Op<Value>) -> Value {
        self.function.append(self.block, op, self.span)
    }

    fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        reinterpreted(self.function, value, to).map_or(value, |op| self.append(op))
    }

    /// The bits of `value` as an integer of `size` bytes, with zeros added or high bits dropped.
    fn resized(&mut self, value: Value, size: u32) -> Value {
        let integer = |size| [Type::I8, Type::I16, Type::I32, Type::I64][u32::ilog2(size) as usize];
        let own = self.function.type_of(value).size();
        let bits = self.reinterpret(value, integer(own));
        if own == size {
            bits
        } else {
            self.append(Op::Convert(Conversion::Unsigned, integer(size), bits))
        }
    }

    /// What a load of a `ty` finds at the start of `piece`.
    fn low_bits(&mut self, piece: Value, ty: Type) -> Value {
        let is_whole = self.function.type_of(piece).size() == ty.size();
        let bits = if is_whole { piece } else { self.resized(piece, ty.size()) };
        self.reinterpret(bits, ty)
    }

    /// The bits of `piece` after a store of the narrower `value` at its start.
    fn with_low_bits(&mut self, piece: Value, value: Value) -> Value {
        let [size, stored] = [piece, value].map(|value| self.function.type_of(value).size());
        let [old, low] = [piece, value].map(|value| self.resized(value, size));
        let mask =
            self.function.constant(Scalar::int(self.function.type_of(old), -1 << (8 * stored)));
        let high = self.append(Op::binary(BinOp::And, old, mask));
        self.append(Op::binary(BinOp::Or, high, low))
    }
}

/// The loads and stores that do what the bulk operation `inst` does. All the loads come first,
/// since the two ends may overlap.
fn expand(function: &mut Function, inst: Value, parts: &[(u64, Type)]) -> Vec<Value> {
    let (mut operands, span) = (Vec::new(), function.span(inst));
    function.for_each_operand(inst, |operand| operands.push(operand));
    let (mut loads, mut stores) = (Vec::new(), Vec::new());
    for &(offset, ty) in parts {
        let offset = function.constant(offset as i32);
        let value = match operands[..] {
            [_, from, _] => *loads.push_mut(
                function
                    .add_inst(Op::Load(ty, Access::Plain, Address::element(from, offset, 1)), span),
            ),
            _ => function.constant(Scalar::zero(ty)),
        };
        stores.push(function.add_inst(
            Op::Store(Access::Plain, Address::element(operands[0], offset, 1), value),
            span,
        ));
    }
    let expansion = [loads, stores].concat();
    expansion.iter().for_each(|&part| function.copy_point(User::Value(inst), User::Value(part)));
    function.excuse_store(inst);
    expansion
}

/// What reads the bytes of `value` as a `to` of the same size, unless it is one already.
pub(crate) fn reinterpreted(function: &mut Function, value: Value, to: Type) -> Option<Op<Value>> {
    Some(match (function.ty(value)?, to) {
        (from, _) if from == to => return None,
        (Type::Bool, _) => Op::Convert(Conversion::Unsigned, to, value),
        (from, Type::Bool) => {
            Op::Compare(Comparison::Ne, value, function.constant(Scalar::zero(from)))
        }
        _ => Op::Convert(Conversion::Bits, to, value),
    })
}

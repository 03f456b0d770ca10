//! Variables that move from a slot into values, piece by piece.

use altitude_base::debug::LocalId;
use altitude_base::{Id, Type};
use rustc_hash::FxHashMap;

use super::{Binding, FrameId, Piece, Source, State};
use crate::tools::Variable;
use crate::{Block, Constant, Function, SlotId, Value};

/// Each state of a frame gets a binding for each of its pieces, so only so many are followed.
const MOST_PIECES: usize = 64;

/// What a pass has said of the [`Variables`](crate::tools::Variables) that take the place of slots.
#[derive(Debug, Default)]
pub(crate) struct Promotions {
    /// For each slot, its variables, with their offsets and types.
    pub(crate) slots: FxHashMap<SlotId, Vec<(Variable, u64, Type)>>,
    /// The stores that each block had, in order, each with the position of the instruction after it.
    pub(crate) stores: FxHashMap<Block, Vec<(usize, Variable, Value)>>,
}

/// The variables that hold the locals of each frame.
pub(crate) struct Pieces(FxHashMap<FrameId, Vec<(Variable, LocalId, Option<Piece>)>>);

impl Promotions {
    /// Takes from the frames of `function` the homes that have been promoted, and gives their pieces.
    pub(crate) fn take_pieces(&self, function: &mut Function) -> Option<Pieces> {
        if self.slots.is_empty() {
            return None;
        }
        let (losses, mut table) = (function.losses(), function.debug.take()?);
        let mut pieces = FxHashMap::<_, Vec<_>>::default();
        for (id, frame) in table.frames.values_mut().enumerate() {
            frame.homes.retain(|home| {
                let Source::Constant(Constant::Slot(slot)) = home.source else { return true };
                let Some(variables) = self.slots.get(&slot) else { return true };
                if let Ok(whole) = u16::try_from(function.slots()[slot].size())
                    && !losses.affect(function, home)
                {
                    let own = pieces.entry(FrameId::new(id)).or_default();
                    own.extend(variables.iter().map(|&(variable, offset, ty)| {
                        let piece = Piece { offset: offset as u16, size: ty.size() as u16, whole };
                        (variable, home.local, Some(piece).filter(|piece| piece.size < whole))
                    }));
                    own.truncate(MOST_PIECES);
                }
                false
            });
        }
        function.debug = Some(table);
        Some(Pieces(pieces)).filter(|pieces| !pieces.0.is_empty())
    }

    /// Binds `pieces` in the states of `block`. `on_entry` gives what each holds as the block starts.
    pub(crate) fn bind(
        &self,
        function: &mut Function,
        block: Block,
        pieces: &Pieces,
        on_entry: impl Fn(Variable) -> Option<Value>,
    ) {
        let steps = Vec::from_iter(function.steps(block));
        let stores = self.stores.get(&block).into_iter().flatten();
        let (mut stored, mut start) = (FxHashMap::default(), 0);
        for store in stores.map(Some).chain([None]) {
            let end = store.map_or(steps.len(), |&(position, ..)| position);
            // Where memory lags, so does what has taken its place.
            let mut exact = steps[start..end].to_vec();
            exact.retain(|&step| function.point(step).is_some_and(|point| !point.memory_lags));
            function.restate(&exact, |function, State { frame, bindings, .. }| {
                let own = pieces.0.get(frame).into_iter().flatten();
                let more = own.filter_map(|&(variable, local, piece)| {
                    let value = stored.get(&variable).copied().or_else(|| on_entry(variable))?;
                    Some(Binding { piece, ..Binding::new(local, Source::of(function, value)) })
                });
                bindings.iter().copied().chain(more).collect()
            });
            stored.extend(store.map(|&(_, variable, value)| (variable, value)));
            start = end;
        }
    }
}

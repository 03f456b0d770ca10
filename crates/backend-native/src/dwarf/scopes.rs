//! Which code belongs to which block of the source, and to which inlined call.

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use altitude_base::debug::{LocalId, Subprogram};
use altitude_base::{Id, IdVec, Span, define_id};
use altitude_ssa::debug::{FrameId, Table};
use rustc_hash::FxHashMap;

use super::trail::{Position, Stretch, extend};

define_id! {
    /// One of the [`Blocks`] of a function. The first is the function itself.
    pub(super) struct BlockId = "block";
}

/// The blocks of a function's text that declare something, each after those round it.
pub(super) struct Blocks(pub(super) IdVec<BlockId, Block>);

pub(super) struct Block {
    text: Span,
    parent: Option<BlockId>,
    pub(super) locals: Vec<LocalId>,
    /// By their positions among the function's.
    pub(super) statics: Vec<usize>,
}

impl Blocks {
    pub(super) fn of(subprogram: &Subprogram) -> Self {
        let (locals, statics) = (subprogram.locals(), subprogram.statics());
        let variables = locals.values().chain(statics.iter().map(|(_, variable)| variable));
        let mut texts = Vec::from_iter(variables.map(|variable| variable.scope()));
        texts.retain(|&text| text != Span::NONE);
        texts.sort_unstable_by_key(|text| (text.start(), Reverse(text.end())));
        texts.dedup();

        let block = |text, parent| Block { text, parent, locals: Vec::new(), statics: Vec::new() };
        let mut blocks = Self(vec![block(Span::NONE, None)].into());
        let mut ids = FxHashMap::from_iter([(Span::NONE, BlockId::new(0))]);
        for text in texts {
            let parent = blocks.innermost(text);
            ids.insert(text, blocks.0.push(block(text, Some(parent))));
        }
        for (id, local) in locals.iter() {
            blocks.0[ids[&local.scope()]].locals.push(id);
        }
        for (position, (_, variable)) in statics.iter().enumerate() {
            blocks.0[ids[&variable.scope()]].statics.push(position);
        }
        blocks
    }

    /// The innermost block in which `span` starts: the last that starts before it, or one round that.
    fn innermost(&self, span: Span) -> BlockId {
        let inner = &self.0.values().as_slice()[1..];
        let mut id =
            BlockId::new(inner.partition_point(|block| block.text.start() <= span.start()));
        while let Block { text, parent: Some(parent), .. } = self.0[id]
            && text.end() <= span.start()
        {
            id = parent;
        }
        id
    }
}

/// A block in one frame, with its code.
pub(super) struct Scope {
    pub(super) frame: FrameId,
    pub(super) block: BlockId,
    /// Its position among the scopes, which is an earlier one.
    pub(super) parent: Option<usize>,
    pub(super) code: Vec<Range<Position>>,
}

/// The scopes that have some of the `stretches`, the last of which ends at `end`. The function's own
/// is the first.
pub(super) fn scopes(
    table: &Table,
    blocks: &IdVec<FrameId, Rc<Blocks>>,
    stretches: &[Stretch],
    end: Position,
) -> Vec<Scope> {
    let around = |&(frame, block): &(FrameId, BlockId)| match blocks[frame].0[block].parent {
        Some(parent) => Some((frame, parent)),
        None => {
            table.frames[frame].call.map(|(caller, call)| (caller, blocks[caller].innermost(call)))
        }
    };
    let innermost = |stretch: &Stretch| {
        ((stretch.frame, blocks[stretch.frame].innermost(stretch.span)), stretch.start)
    };
    let mut runs = Vec::from_iter(stretches.iter().map(innermost));
    runs.dedup_by_key(|&mut (scope, _)| scope);

    let (mut scopes, mut positions) = (Vec::<Scope>::new(), FxHashMap::default());
    let ends = runs.iter().skip(1).map(|&(_, start)| start).chain([end]);
    for (&(scope, start), end) in runs.iter().zip(ends) {
        let path = Vec::from_iter(std::iter::successors(Some(scope), around));
        let mut parent = None;
        for &(frame, block) in path.iter().rev() {
            let position = *positions.entry((frame, block)).or_insert_with(|| {
                scopes.push(Scope { frame, block, parent, code: Vec::new() });
                scopes.len() - 1
            });
            extend(&mut scopes[position].code, start..end);
            parent = Some(position);
        }
    }
    scopes
}

//! Putting variables into SSA form: their phis are placed, and then a walk down the dominator tree
//! knows the reaching definition of each. Construction and [repair](crate::tools::Variables) share this.

use altitude_base::graph::{Frontiers, Lists};
use altitude_base::{Id, IdVec, Name, Type};

use crate::{Block, Constant, Function, PhiPlacement, Phis, Value};

/// The definition of each variable that reaches the current point of the walk.
pub(crate) struct Reaching<V: Id> {
    types: IdVec<V, Type>,
    values: IdVec<V, Option<Value>>,
    /// The textbook's stack for each variable, all in one: what each definition replaced.
    shadowed: Vec<(V, Option<Value>)>,
}

impl<V: Id> Reaching<V> {
    #[inline]
    pub(crate) fn value(&self, function: &mut Function, variable: V) -> Value {
        self.values[variable]
            .unwrap_or_else(|| function.constant(Constant::Undef(self.types[variable])))
    }

    /// The definition of `variable` that reaches this point, if one does.
    pub(crate) fn definition(&self, variable: V) -> Option<Value> {
        self.values[variable]
    }

    /// Has no definition of `variable` reach further. It must be dead here.
    pub(crate) fn kill(&mut self, variable: V) {
        self.shadowed.push((variable, self.values[variable].take()));
    }

    pub(crate) fn define(&mut self, variable: V, value: Value) {
        self.shadowed.push((variable, self.values[variable].replace(value)));
    }

    /// The stack of each variable, from the bottom.
    pub(crate) fn stacks(&self) -> IdVec<V, Vec<Value>> {
        let mut stacks = IdVec::filled(Vec::new(), self.values.len());
        let tops = self.values.iter().map(|(variable, &top)| (variable, top));
        for (variable, value) in self.shadowed.iter().copied().chain(tops) {
            stacks[variable].extend(value);
        }
        stacks
    }

    fn forget_since(&mut self, length: usize) {
        for (variable, value) in self.shadowed.drain(length..).rev() {
            self.values[variable] = value;
        }
    }
}

/// For each block, those of the first `count` variables whose `definitions` meet there: the phis of
/// minimal form. A debugger must know them, since it may ask for a variable where that is dead.
pub(crate) fn joins<V: Id>(
    function: &Function,
    count: usize,
    definitions: &[(V, Block)],
) -> Lists<Block, V> {
    let frontiers = Frontiers::new(&function.graph(), &function.dominators());
    let (definitions, mut joins) = (Lists::group(count, definitions.iter().copied()), Vec::new());
    for variable in (0..count).map(V::new).filter(|&variable| !definitions[variable].is_empty()) {
        let frontier = frontiers.iterated(definitions[variable].iter().copied());
        joins.extend(frontier.into_iter().map(|block| (block, variable)));
    }
    Lists::group(function.blocks().len(), joins.iter().copied())
}

/// Adds the phis of `variables` with their operands, and has `rename_block`, which is shown the phis of
/// its block, rename all else.
///
/// `definitions` are the blocks that assign each, and `uses` those that read it before they do. Gives the
/// phis of each block, with their variables.
pub(crate) fn rename<'a, V: Id>(
    function: &mut Function,
    variables: impl ExactSizeIterator<Item = (Option<&'a Name>, Type, Phis)>,
    definitions: &[(V, Block)],
    uses: &[(V, Block)],
    mut rename_block: impl FnMut(&mut Function, &mut Reaching<V>, Block, &[(V, Value)]),
) -> Lists<Block, (V, Value)> {
    let (graph, dominators, count) = (function.graph(), function.dominators(), variables.len());
    let [definitions, uses] =
        [definitions, uses].map(|pairs| Lists::group(count, pairs.iter().copied()));
    let mut placement = PhiPlacement::new(&graph, &dominators);
    let (mut types, mut phis) = (IdVec::new(), Vec::new());
    for (name, ty, form) in variables {
        let variable = types.push(ty);
        for &block in placement.place_for(form, &definitions[variable], &uses[variable]) {
            let phi = function.add_phi(block, ty, function.terminator_span(block));
            function.set_name(phi, name.cloned());
            phis.push((block, (variable, phi)));
        }
    }
    let phis = Lists::group(graph.node_count(), phis.iter().copied());

    let mut reaching = Reaching { types, values: IdVec::filled(None, count), shadowed: Vec::new() };
    // The blocks above the current one, each with the length of `shadowed` before it.
    let mut path: Vec<(Block, usize)> = Vec::new();
    for &block in dominators.preorder() {
        let is_left = |&mut (above, _): &mut _| !dominators.dominates(above, block);
        while let Some((_, length)) = path.pop_if(is_left) {
            reaching.forget_since(length);
        }
        path.push((block, reaching.shadowed.len()));

        phis[block].iter().for_each(|&(variable, phi)| reaching.define(variable, phi));
        rename_block(function, &mut reaching, block, &phis[block]);
        for &(variable, phi) in graph.successors(block).iter().flat_map(|&next| &phis[next]) {
            let value = reaching.value(function, variable);
            function.add_incoming(phi, block, value);
        }
    }
    phis
}

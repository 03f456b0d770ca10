//! Giving each instruction its [point](crate::debug), during the renaming.
//!
//! A block starts with the state in which its immediate dominator ends, less the variables whose
//! definitions meet at it. Minimal SSA form would have a phi for each of those. Where pruning has
//! left that phi, the variable is bound to it; elsewhere it is dead, and its value unknown.

use altitude_base::debug::LocalId;
use altitude_base::graph::Lists;
use altitude_base::{Id, IdVec, Span};
use altitude_lir::debug::{Description, Rewritten};
use altitude_lir::{self as lir, Operand, Var};

use super::Origins;
use super::renaming::{Reaching, joins};
use crate::debug::{Binding, Frame, FrameId, Point, Source, State, StateId, Table};
use crate::{Block, Constant, Function, User, Value};

/// A state has no more bindings than this, so that all states together take linear space. The
/// variables that were assigned longest ago give way, until they are read again.
const MOST_BINDINGS: usize = 96;

pub(super) struct States<'a> {
    source: &'a lir::Function,
    description: &'a Description,
    /// The variables whose definitions meet at each block.
    joins: Lists<Block, Var>,
    /// The state at the end of each block that the walk has left.
    exits: IdVec<Block, Option<StateId>>,
    bindings: Vec<Binding>,
    /// The state that has just those bindings, if there is one yet.
    state: Option<StateId>,
    /// The rewritten code that the walk is in.
    rewritten: Option<&'a Rewritten>,
    /// Whether the walk has seen only instructions that put parameters in their places.
    is_in_prologue: bool,
}

impl<'a> States<'a> {
    /// Gives `function`, whose blocks are laid out, its side table, if `source` is described.
    pub(super) fn new(
        source: &'a lir::Function,
        function: &mut Function,
        origins: &Origins,
        definitions: &[(Var, Block)],
    ) -> Option<Self> {
        let description = source.description()?;
        let home = |&(local, address): &(LocalId, Operand)| {
            let address = match address {
                Operand::Const(slot) => Source::Constant(slot),
                Operand::Var(var) => {
                    let position = source.params().iter().position(|&param| param == var)?;
                    Source::Value(function.params()[position])
                }
            };
            Some(Binding::new(local, address))
        };
        let homes = description.homes.iter().filter_map(home).collect();
        let unsettled = description.unsettled.iter().copied().collect();
        let own =
            Frame { subprogram: description.subprogram.clone(), call: None, homes, unsettled };
        let lost = description.lost.iter().copied().collect();
        let params = source.params().iter().zip(function.params());
        let params =
            params.filter_map(|(var, &value)| Some((value, *description.locals.get(var)?)));
        function.debug = Some(Box::new(Table::new(own, params.collect(), lost)));

        // To hide a variable is to assign it a value that nobody knows.
        let mut definitions = definitions.to_vec();
        for (block, origin) in origins.iter().filter_map(|(block, &origin)| Some((block, origin?)))
        {
            let steps = 0..=source.insts(origin).len();
            let mut met =
                Vec::from_iter(steps.filter_map(|at| description.rewritten_at(origin, at)));
            met.dedup_by(|a, b| std::ptr::eq(*a, *b));
            definitions.extend(met.iter().flat_map(|code| &code.hidden).map(|&var| (var, block)));
        }
        definitions.retain(|(var, _)| description.locals.contains_key(var));
        Some(Self {
            source,
            description,
            joins: joins(function, source.vars().len(), &definitions),
            exits: IdVec::filled(None, origins.len()),
            bindings: Vec::new(),
            state: None,
            rewritten: None,
            is_in_prologue: true,
        })
    }

    /// Starts on `block`, which has `phis`.
    pub(super) fn enter(&mut self, function: &Function, block: Block, phis: &[(Var, Value)]) {
        let above = function.dominators().immediate(block);
        (self.state, self.rewritten) = (above.and_then(|above| self.exits[above]), None);
        self.bindings = match self.state.zip(function.debug()) {
            Some((state, table)) => table.states[state].bindings.to_vec(),
            None => Vec::new(),
        };
        for position in 0..self.joins[block].len() {
            self.hide(self.joins[block][position]);
        }
        let params = self.source.params().iter().copied().zip(function.params().iter().copied());
        for (var, value) in params.filter(|_| above.is_none()).chain(phis.iter().copied()) {
            self.assign(function, var, value, Span::NONE);
        }
    }

    /// Moves on to instruction `index` of the block `origin` of the source, or to its terminator.
    pub(super) fn advance(
        &mut self,
        function: &Function,
        reaching: &Reaching<Var>,
        origin: Block,
        index: usize,
    ) {
        let rewritten = self.description.rewritten_at(origin, index);
        let previous = std::mem::replace(&mut self.rewritten, rewritten);
        if let Some(code) =
            rewritten.filter(|&code| !previous.is_some_and(|old| std::ptr::eq(old, code)))
        {
            code.hidden.iter().for_each(|&var| self.hide(var));
        }
        // No pass may change what the program reads, so a variable that is read has its true value.
        let source = self.source;
        let mut reveal = |operand: Operand| {
            if let Some(var) = operand.var()
                && let Some(&local) = self.description.locals.get(&var)
                && !self.bindings.iter().any(|binding| binding.local == local)
                && let Some(value) = reaching.definition(var)
            {
                self.assign(function, var, value, Span::NONE);
            }
        };
        match source.insts(origin).get(index) {
            Some(inst) => inst.op().for_each_operand(reveal),
            None => source.terminator(origin).operands().for_each(&mut reveal),
        }
    }

    /// Notes that the text at `span` gives `value` to `var`.
    pub(super) fn assign(&mut self, function: &Function, var: Var, value: Value, span: Span) {
        let Some(&local) = self.description.locals.get(&var) else { return };
        self.hide(var);
        let source = Source::of(function, value);
        if matches!(source, Source::Constant(Constant::Undef(_)))
            || self.rewritten.is_some_and(|code| code.hidden.binary_search(&var).is_ok())
        {
            return;
        }
        let locals = self.description.subprogram.locals();
        self.bindings.retain(|binding| match (locals[binding.local].scope(), span) {
            (Span::NONE, _) | (_, Span::NONE) => true,
            (scope, _) => (scope.start()..scope.end()).contains(&span.start()),
        });
        if self.bindings.len() == MOST_BINDINGS {
            let is_automatic = |binding: &Binding| !locals[binding.local].is_parameter();
            self.bindings.remove(self.bindings.iter().position(is_automatic).unwrap_or(0));
        }
        self.bindings.push(Binding::new(local, source));
        self.state = None;
    }

    fn hide(&mut self, var: Var) {
        if let Some(&local) = self.description.locals.get(&var)
            && let Some(position) = self.bindings.iter().position(|bound| bound.local == local)
        {
            self.bindings.remove(position);
            self.state = None;
        }
    }

    /// Gives `user`, which has just been made, the point that the walk is at.
    pub(super) fn place(&mut self, function: &mut Function, user: User) {
        if let User::Value(inst) = user
            && self.is_in_prologue
        {
            let locals = self.description.subprogram.locals().values();
            let mut params = locals.filter(|local| local.is_parameter());
            if params.any(|param| param.span() == function.span(inst)) {
                return;
            }
        }
        self.is_in_prologue = false;
        let table = function.debug.as_mut().expect("it was given one at the start");
        let state = *self.state.get_or_insert_with(|| {
            let bindings = self.bindings[..].into();
            table.states.push(State { frame: FrameId::new(0), caller: None, bindings })
        });
        if let User::Terminator(block) = user {
            self.exits[block] = Some(state);
        }
        function.set_point(user, Some(Point { state, memory_lags: self.rewritten.is_some() }));
    }
}

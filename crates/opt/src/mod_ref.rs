//! Mod/ref analysis (Banning, 1979): what each function may modify and refer to, and which of its
//! pointers it keeps. Callees come first, and [alias analysis](crate::alias) uses what is found.
//!
//! A global whose address is given to nobody is *hidden*: only code that names it can touch it. If no
//! such code writes it, it is a constant.

use altitude_base::effects::{Effects, Reach, Summary};
use altitude_base::{
    Access, FuncId, GlobalId, Linkage, Purity, Remarks, Symbol, Type, map_in_parallel,
};
use altitude_ssa::{Constant, Function, Module, Op, Value};
use rustc_hash::FxHashSet;

use crate::Context;
use crate::alias::calls::{self, Action};
use crate::alias::{Aliases, Origin, Touch, globals, reads, writes};
use crate::support::call_graph::CallGraph;
use crate::support::library::{self, Role};
use crate::support::op;

/// How often a function that calls itself is surveyed, before it is given up on.
const MOST_ROUNDS: usize = 4;

/// Sums up the effects of each function on memory, for the passes that follow.
///
/// The summaries hold as long as no function is made to do more than it did. The pass manager drops
/// them before any pass that is not Altitude's own, and after the last pass.
pub fn summarize_effects(module: &mut Module, remarks: &Remarks) {
    *module.declarations_mut().effects_mut() = of_library(module);
    let (mut given_away, mut written) = (FxHashSet::default(), FxHashSet::default());
    for level in CallGraph::new(module).levels() {
        let surveys = map_in_parallel(&level, |&id| survey(module, id, remarks));
        for (id, survey) in level.into_iter().zip(surveys) {
            let survey =
                if survey.calls_itself { settle(module, id, remarks, survey) } else { survey };
            given_away.extend(survey.given_away);
            written.extend(survey.written);
            if !module.declarations().is_replaceable(Symbol::Function(id)) {
                module.declarations_mut().effects_mut().functions.insert(id, survey.summary);
            }
        }
    }

    let declarations = module.declarations_mut();
    let relocations = declarations.globals().flat_map(|(_, global)| global.relocations());
    let known_elsewhere: FxHashSet<_> =
        relocations.map(|address| address.target()).chain(declarations.roots()).collect();
    for id in Vec::from_iter(declarations.globals().map(|(id, _)| id)) {
        let (symbol, global) = (Symbol::Global(id), declarations.global(id));
        // A linker gives out the bounds of a section.
        let is_hidden = global.linkage() == Linkage::Internal
            && !global.is_read_only()
            && !given_away.contains(&id)
            && !known_elsewhere.contains(&symbol)
            && declarations.section(symbol).is_none();
        if is_hidden && !written.contains(&id) && !global.is_thread_local() {
            remarks.note(global.span(), || format!("`{}` is never written", global.name()));
            declarations.global_mut(id).set_read_only(true);
        } else if is_hidden {
            declarations.effects_mut().hidden.insert(id);
        }
    }
}

/// The summaries of the functions of the C library that `module` imports.
fn of_library(module: &Module) -> Effects {
    let (declarations, mut effects) = (module.declarations(), Effects::default());
    for (id, prototype) in declarations.functions() {
        let (signature, mut summary) = (prototype.signature(), Summary::default());
        match library::role(declarations, id, signature) {
            // It sets `errno`.
            Some(Role::Allocates) => summary.writes.escaped = true,
            Some(Role::Copies | Role::Fills) => {
                summary.writes.params.insert(0);
                summary.reads.params.insert(1);
            }
            Some(Role::Computes(Purity::Pure | Purity::ReadOnly)) => {
                (0..signature.params().len()).for_each(|at| summary.reads.params.insert(at));
            }
            _ => continue,
        }
        if signature.result_type() == Some(Type::Ptr) {
            summary.keeps.insert(0);
        }
        effects.functions.insert(id, summary);
    }
    effects
}

/// What the body of one function shows.
#[derive(Default)]
struct Survey {
    summary: Summary,
    calls_itself: bool,
    given_away: Vec<GlobalId>,
    /// The globals that it stores to, or reads as volatile.
    written: Vec<GlobalId>,
}

/// The survey of a function that calls itself. `first` has taken those calls to do anything. Here
/// they start by doing nothing, and the summary grows until it holds of them too.
fn settle(module: &mut Module, id: FuncId, remarks: &Remarks, first: Survey) -> Survey {
    if module.declarations().is_replaceable(Symbol::Function(id)) {
        return first;
    }
    let mut assumed = Summary::default();
    for _ in 0..MOST_ROUNDS {
        module.declarations_mut().effects_mut().functions.insert(id, assumed.clone());
        let found = survey(module, id, remarks);
        if found.summary == assumed {
            return found;
        }
        assumed = found.summary;
    }
    first
}

fn survey(module: &Module, id: FuncId, remarks: &Remarks) -> Survey {
    let function = module.body(id).expect("only functions with bodies are in a level");
    let context = Context::new(module.declarations(), id, remarks);
    let (aliases, mut survey) = (Aliases::new(function, &context), Survey::default());
    for &inst in function.blocks().flat_map(|block| function.insts(block)) {
        let op = op(function, inst);
        survey.calls_itself |= function.callee(op) == Some(id);
        let (read, written) = (reads(function, op), writes(function, op));
        let changing = if let Op::Load(_, Access::Volatile, _) = op { read } else { written };
        if let Some(Touch::At(location)) = changing
            && let Some(Constant::Symbol(Symbol::Global(global))) =
                function.as_constant(aliases.root(function, location.object()))
        {
            survey.written.push(global);
        }
        let Summary { reads, writes, .. } = &mut survey.summary;
        for (action, touch, reach) in
            [(Action::Read, read, reads), (Action::Write, written, writes)]
        {
            let mut collector = Collector { function, aliases: &aliases, reach };
            match (touch, op) {
                (None, _) => {}
                (Some(Touch::At(location)), _) => collector.add(location.object()),
                (_, Op::Call(call)) => {
                    let summary = calls::summary(function, &context, op);
                    calls::arguments(call, summary, action).for_each(|arg| collector.add(arg));
                    collector.add_callees(summary.map(|summary| action.reach(summary)));
                }
                _ => collector.reach.add_everything(),
            }
        }
    }
    for (position, &param) in function.params().iter().enumerate() {
        if aliases.escapes(param) {
            survey.summary.keeps.insert(position);
        }
    }
    let given_away = globals(function).filter(|&(_, address)| aliases.is_given_away(address));
    Survey { given_away: given_away.map(|(global, _)| global).collect(), ..survey }
}

/// Adds what one function touches to its summary.
struct Collector<'a> {
    function: &'a Function,
    aliases: &'a Aliases<'a>,
    reach: &'a mut Reach,
}

impl Collector<'_> {
    /// Adds the object that `pointer` points into.
    fn add(&mut self, pointer: Value) {
        let root = self.aliases.root(self.function, pointer);
        let position = || self.function.params().iter().position(|&param| param == root);
        match self.aliases.origin(self.function, root) {
            Origin::Frame | Origin::Constant => {}
            Origin::Global(id) | Origin::Hidden(id) => self.reach.add_global(id),
            Origin::Param | Origin::Exclusive if let Some(position) = position() => {
                self.reach.params.insert(position);
            }
            _ => self.reach.escaped = true,
        }
    }

    /// Adds what a callee reaches in other ways than through its arguments.
    fn add_callees(&mut self, theirs: Option<&Reach>) {
        match theirs {
            Some(theirs) if !theirs.everything => {
                self.reach.escaped |= theirs.escaped;
                theirs.globals.iter().for_each(|&id| self.reach.add_global(id));
            }
            _ => self.reach.add_everything(),
        }
    }
}

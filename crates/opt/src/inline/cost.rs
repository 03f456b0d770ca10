//! The cost model: which calls are worth inlining.
//!
//! The cost of a call is its *growth*: the [size](super::size) of the callee with the constant
//! arguments folded in, less that of the call. The benefit is the time that the call takes, so the
//! growth that is allowed rises with the frequency of its block.

use std::cell::LazyCell;

use altitude_base::graph::frequency::COLD;
use altitude_base::{Declarations, FuncId, Inlining, Linkage, Symbol};
use altitude_ssa::tools::Likelihood;
use altitude_ssa::{Block, Call, Constant, Function, Module, Op, Terminator, Value};
use rustc_hash::FxHashMap;

use super::size;
use crate::Context;
use crate::support::call_graph::{CallGraph, agrees};
use crate::support::op;

/// A call costs more than its own instructions: the callee saves registers, and the caller keeps its
/// values out of the rest. So this much growth is free.
const OVERHEAD: usize = 4;
/// The growth that is allowed for a call that runs once in each call of its caller; and if the
/// callee is declared `inline`.
const GROWTH: f32 = 12.0;
const HINTED_GROWTH: f32 = 60.0;
/// That is multiplied by the square root of the call's frequency, within these bounds.
const HEAT: std::ops::RangeInclusive<f32> = 0.5..=4.0;
/// The address of a slot may free that slot, and that of a function make a call direct.
const PER_ADDRESS: usize = 8;
/// No call is allowed more than this, unless it is the only one or must be inlined.
const MOST_GROWTH: usize = 220;
/// A private function with one call moves, and so costs nothing but a larger function.
const ONLY_CALL: usize = 1200;
/// Register allocation slows down in larger functions.
const LARGEST_CALLER: usize = 4000;
/// One that is large to begin with, such as an interpreter's loop, may still grow by this share of
/// its size for small callees.
const LARGE_CALLERS_SHARE: usize = 2;
const SMALL_GROWTH: usize = 40;
/// Even `always_inline` has a limit, since a chain of such functions can double at each step.
const LARGEST_FORCED: usize = 24_000;
/// A function takes in copies of itself as long as it stays within this size.
const LARGEST_RECURSIVE: usize = 200;
/// A caller's frame has its callees' slots whether it runs them or not, on every level of a recursion.
const LARGEST_FRAME: u64 = 1024;
/// Growth costs little while all of a module fits in the processor's cache. So a module of no size is
/// allowed this much more of it, one of the size [`CACHED`] half that, and so on.
const GENEROSITY: f32 = 3.0;
const CACHED: f32 = 2500.0;

/// What the cost model knows of a function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weight {
    size: usize,
    frame: u64,
    is_reentered: bool,
    has_computed_goto: bool,
}

impl Weight {
    pub(super) fn of(body: &Function, declarations: &Declarations) -> Self {
        let frame =
            body.slots().values().fold(0u64, |bytes, slot| bytes.saturating_add(slot.size()));
        let has_computed_goto = body.blocks().any(|block| {
            matches!(body.terminator(block), Terminator::Switch(_, switch) if switch.is_computed_goto())
        });
        let (size, is_reentered) = (size::of_function(body), body.is_reentered(declarations));
        Self { size, frame, is_reentered, has_computed_goto }
    }
}

/// What is known of the module as a whole.
#[derive(Debug)]
pub(super) struct Census {
    /// How often each function was mentioned, before any inlining.
    mentions: FxHashMap<FuncId, usize>,
    /// What the growth for a function that is not declared `inline` is multiplied by.
    generosity: f32,
    /// The functions that have taken in their own callees.
    pub(super) finished: FxHashMap<FuncId, Weight>,
}

impl Census {
    pub(super) fn new(module: &Module, calls: &CallGraph) -> Self {
        let size = module.bodies().map(|(_, body)| size::of_function(body)).sum::<usize>();
        let generosity = 1.0 + GENEROSITY * CACHED / (CACHED + size as f32);
        Self { mentions: calls.mentions(module), generosity, finished: FxHashMap::default() }
    }

    fn has_one_call(&self, declarations: &Declarations, id: FuncId) -> bool {
        let prototype = declarations.function(id);
        prototype.linkage() == Linkage::Internal
            && !prototype.binding().is_used()
            && self.mentions.get(&id) == Some(&1)
    }

    /// The growth that is allowed for a call of `id` that runs once.
    fn allowance(&self, declarations: &Declarations, id: FuncId) -> f32 {
        let is_hinted = declarations.function(id).inlining() == Inlining::Hinted;
        if is_hinted { HINTED_GROWTH } else { GROWTH * self.generosity }
    }
}

/// A function whose calls are being weighed.
pub(super) struct Caller<'a> {
    pub(super) function: &'a Function,
    pub(super) weight: Weight,
    pub(super) context: &'a Context<'a>,
    pub(super) census: &'a Census,
}

/// A call that could be inlined.
struct Site<'f> {
    inst: Value,
    block: Block,
    id: FuncId,
    callee: &'f Function,
    frame: u64,
    growth: usize,
    /// What its arguments add to the growth that is allowed.
    bonus: usize,
    /// Whether it is inlined however seldom it runs.
    is_privileged: bool,
}

impl Caller<'_> {
    /// Whether it is small enough to take in a copy of itself at each of its `recursive_calls`.
    pub(super) fn can_unfold(&self, recursive_calls: usize) -> bool {
        self.weight.frame == 0 && (recursive_calls + 1) * self.weight.size <= LARGEST_RECURSIVE
    }

    /// Those of the `calls` that are to be inlined, each with what `body_of` gives for its callee.
    pub(super) fn choose<'f>(
        &self,
        calls: impl Iterator<Item = (Block, Value)>,
        body_of: impl Fn(FuncId) -> Option<&'f Function>,
    ) -> FxHashMap<Value, &'f Function> {
        let (function, declarations) = (self.function, self.context.declarations);
        let mut sites = Vec::new();
        for (block, inst) in calls {
            let is_defined = |&id: &FuncId| declarations.function(id).linkage() != Linkage::Import;
            let defined = function.callee(op(function, inst)).filter(is_defined);
            let (Some(id), Op::Call(call)) = (defined, op(function, inst)) else { continue };
            match body_of(id)
                .ok_or(Refusal::Recursive)
                .and_then(|body| self.site((block, inst), call, id, body))
            {
                Ok(site) => sites.push(site),
                Err(refusal) => self.report(inst, id, Some(refusal)),
            }
        }

        let frequencies = LazyCell::new(|| Likelihood::of(function, declarations).frequencies());
        let is_free = |site: &Site<'_>| site.is_privileged || site.growth <= OVERHEAD;
        // The calls that give the most for the least have the first claim on the caller's room.
        let price = |site: &Site<'_>| {
            if is_free(site) { 0.0 } else { site.growth as f32 / frequencies[site.block] }
        };
        sites.sort_by(|a, b| price(a).total_cmp(&price(b)));

        let (mut chosen, mut grown) = (FxHashMap::default(), self.weight);
        for site in sites {
            // Where only the instructions that run are counted, growth costs nothing.
            let limit = if is_free(&site) || self.context.target().counts_instructions() {
                usize::MAX
            } else {
                self.limit(&site, frequencies[site.block])
            };
            let refusal = (site.growth > limit)
                .then_some(Refusal::Growth(site.growth, limit))
                .or_else(|| self.lacks_room(&grown, &site));
            self.report(site.inst, site.id, refusal);
            if refusal.is_none() {
                (grown.size, grown.frame) =
                    (grown.size + site.growth, grown.frame.saturating_add(site.frame));
                chosen.insert(site.inst, site.callee);
            }
        }
        chosen
    }

    /// The call `inst` of `id`, unless that cannot be inlined however often it runs.
    fn site<'f>(
        &self,
        (block, inst): (Block, Value),
        call: &Call<Value>,
        id: FuncId,
        callee: &'f Function,
    ) -> Result<Site<'f>, Refusal> {
        let (function, declarations) = (self.function, self.context.declarations);
        let (prototype, is_itself) = (declarations.function(id), id == self.context.function);
        let weight = if is_itself { Some(&self.weight) } else { self.census.finished.get(&id) };
        let weight = weight.ok_or(Refusal::Recursive)?;
        match () {
            () if declarations.is_replaceable(Symbol::Function(id)) => Err(Refusal::Weak),
            () if !agrees(call.signature(), prototype.signature()) => Err(Refusal::Signature),
            () if weight.is_reentered
                || self.weight.is_reentered
                || prototype.signature().returns_twice() =>
            {
                Err(Refusal::Setjmp)
            }
            () if prototype.inlining() == Inlining::Never => Err(Refusal::Asked),
            () if weight.has_computed_goto => Err(Refusal::Labels),
            () => Ok(()),
        }?;

        let privilege = match () {
            () if prototype.inlining() == Inlining::Always => Some(LARGEST_FORCED),
            () if is_itself => Some(LARGEST_RECURSIVE),
            () if self.census.has_one_call(declarations, id) && !self.should_stay_small() => {
                Some(ONLY_CALL)
            }
            () => None,
        };
        let own = size::of_call(call.args().len());
        let largest = own + privilege.unwrap_or(MOST_GROWTH);
        let scalars = call.args().iter().map(|&arg| function.as_scalar(arg));
        let size = match scalars.clone().any(|arg| arg.is_some()) {
            true => size::specialized(callee, scalars, largest),
            false => Some(weight.size).filter(|&size| size <= largest),
        };
        let growth = size.ok_or(Refusal::Size(weight.size))?.saturating_sub(own);
        let is_telling = |&&arg: &&Value| {
            matches!(
                function.as_constant(arg),
                Some(Constant::Slot(_) | Constant::Symbol(Symbol::Function(_)))
            )
        };
        let bonus = PER_ADDRESS * call.args().iter().filter(is_telling).count();
        let is_privileged = privilege.is_some();
        Ok(Site { inst, block, id, callee, frame: weight.frame, growth, bonus, is_privileged })
    }

    /// Whether it is likely to be inlined at several calls itself, which a large callee would prevent.
    fn should_stay_small(&self) -> bool {
        let (declarations, id) = (self.context.declarations, self.context.function);
        self.census.mentions.get(&id).is_some_and(|&mentions| mentions > 1)
            && declarations.function(id).inlining() != Inlining::Never
            && self.weight.size as f32 <= 2.0 * self.census.allowance(declarations, id)
    }

    /// The growth that is allowed for `site`, whose block has `frequency`.
    fn limit(&self, site: &Site<'_>, frequency: f32) -> usize {
        if frequency < COLD {
            return OVERHEAD;
        }
        let heat = frequency.sqrt().clamp(*HEAT.start(), *HEAT.end());
        OVERHEAD
            + site.bonus
            + (heat * self.census.allowance(self.context.declarations, site.id)) as usize
    }

    /// Why the caller cannot take `site` in, now that it has `grown`.
    fn lacks_room(&self, grown: &Weight, site: &Site<'_>) -> Option<Refusal> {
        let is_forced = self.context.declarations.function(site.id).inlining() == Inlining::Always;
        let stretched = self.weight.size + self.weight.size / LARGE_CALLERS_SHARE;
        let room = match site.growth {
            0 => usize::MAX,
            _ if is_forced => LARGEST_FORCED.max(stretched),
            1..=SMALL_GROWTH => LARGEST_CALLER.max(stretched),
            _ => LARGEST_CALLER,
        };
        let overfills_frame =
            site.frame > 0 && grown.frame.saturating_add(site.frame) > LARGEST_FRAME;
        match () {
            () if grown.size + site.growth > room => Some(Refusal::Caller),
            () if overfills_frame && !is_forced => Some(Refusal::Frame),
            () => None,
        }
    }

    fn report(&self, inst: Value, id: FuncId, refusal: Option<Refusal>) {
        let name = self.context.declarations.function(id).name();
        self.context.remarks.note(self.function.span(inst), || match refusal {
            Some(refusal) => format!("`{name}` is not inlined: {}", refusal.explain()),
            None if id == self.context.function => format!("inlined `{name}` into itself"),
            None => format!("inlined `{name}`"),
        });
    }
}

#[derive(Clone, Copy)]
enum Refusal {
    Recursive,
    Weak,
    Signature,
    Setjmp,
    Asked,
    Labels,
    Size(usize),
    Growth(usize, usize),
    Caller,
    Frame,
}

impl Refusal {
    fn explain(self) -> String {
        match self {
            Self::Recursive => "the call is recursive".into(),
            Self::Weak => "it is weak, so another definition may take its place".into(),
            Self::Signature => "it is variadic, or the call does not fit its parameters".into(),
            Self::Setjmp => "`setjmp` is called".into(),
            Self::Asked => "it is marked `noinline`".into(),
            Self::Labels => "its `goto *` would be slower in a copy".into(),
            Self::Size(size) => format!("its size of {size} is too large"),
            Self::Growth(growth, limit) => {
                format!("it would add {growth}, and a call that runs this often may add {limit}")
            }
            Self::Caller => "the caller is large enough".into(),
            Self::Frame => "its locals would make the caller's frame too large".into(),
        }
    }
}

//! The cost model: which calls are worth inlining. Sizes count instructions and blocks.

use altitude_base::{Declarations, FuncId, Inlining, Linkage, Symbol};
use altitude_ssa::tools::for_each_symbol;
use altitude_ssa::{Call, Function, Module, Op, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::support::call_graph::agrees;
use crate::support::{op, size};

/// About what a call costs. A callee this small is inlined anywhere.
const CALL: usize = 10;
/// What a caller may grow by for each call that is saved; and in a loop.
const GROWTH: usize = 14;
const GROWTH_IN_LOOP: usize = 60;
/// A constant argument will fold some of the callee away, and the address of a slot free the slot.
const PER_CONSTANT: usize = 6;
/// A private function with one call moves, and so costs nothing but a larger function.
const ONLY_CALL: usize = 1000;
/// Register allocation slows down in larger functions.
const LARGEST_CALLER: usize = 4000;
/// One that is large to begin with, such as an interpreter's loop, may still grow by this share of
/// its size for callees that are a few calls' worth.
const LARGE_CALLERS_SHARE: usize = 2;
const FEW_CALLS: usize = 4 * CALL;
/// A caller's frame has its callees' slots whether it runs them or not, on every level of a recursion.
const LARGEST_FRAME: u64 = 1024;
/// In a module smaller than this, growth is cheap.
const SMALL_MODULE: usize = 5000;
const SMALL_MODULE_FACTOR: usize = 4;

/// What the cost model knows of a function.
#[derive(Clone, Copy, Debug)]
pub(super) struct Weight {
    size: usize,
    /// Its size before it took in any callee.
    own_size: usize,
    frame: u64,
    is_reentered: bool,
    has_computed_goto: bool,
}

/// What is known of the module before inlining.
#[derive(Debug)]
pub(super) struct Census {
    mentions: FxHashMap<FuncId, usize>,
    factor: usize,
}

impl Weight {
    pub(super) fn of(body: &Function, declarations: &Declarations) -> Self {
        let frame =
            body.slots().values().fold(0u64, |bytes, slot| bytes.saturating_add(slot.size()));
        let has_computed_goto = body.blocks().any(|block| {
            matches!(body.terminator(block), Terminator::Switch(_, switch) if switch.is_computed_goto())
        });
        let size = size(body);
        Self {
            size,
            own_size: size,
            frame,
            is_reentered: body.is_reentered(declarations),
            has_computed_goto,
        }
    }
}

impl Census {
    pub(super) fn new(module: &Module) -> Self {
        let mut mentions = FxHashMap::default();
        let mut count = |symbol| {
            if let Symbol::Function(id) = symbol {
                *mentions.entry(id).or_default() += 1;
            }
        };
        module.bodies().for_each(|(_, body)| for_each_symbol(body, &mut count));
        module
            .declarations()
            .globals()
            .flat_map(|(_, global)| global.relocations())
            .for_each(|address| count(address.target()));
        let is_small = module.bodies().map(|(_, body)| size(body)).sum::<usize>() < SMALL_MODULE;
        Self { mentions, factor: if is_small { SMALL_MODULE_FACTOR } else { 1 } }
    }

    /// The calls of `function` to inline, each with its callee's body in `module`. Only the
    /// functions that are `finished` can be.
    pub(super) fn choose<'f>(
        &self,
        function: &Function,
        mut caller: Weight,
        context: &Context<'_>,
        module: &'f Module,
        finished: &FxHashMap<FuncId, Weight>,
    ) -> FxHashMap<Value, &'f Function> {
        let (mut calls, mut chosen) = (Vec::new(), FxHashMap::default());
        for block in function.blocks() {
            let is_cold = function.is_cold(block);
            for &inst in function.insts(block) {
                let defined = function
                    .callee(op(function, inst))
                    .filter(|&id| context.declarations.function(id).linkage() != Linkage::Import);
                let (Some(id), Op::Call(call)) = (defined, op(function, inst)) else { continue };
                let growth = if function.loops().innermost(block).is_some() {
                    GROWTH_IN_LOOP
                } else {
                    GROWTH
                };
                calls.push((if is_cold { 0 } else { growth }, inst, id, call));
            }
        }
        // The calls in loops have the first claim on the caller's room.
        calls.sort_by_key(|&(growth, ..)| std::cmp::Reverse(growth));

        for (growth, inst, id, call) in calls {
            let name = context.declarations.function(id).name();
            match finished.get(&id).ok_or(Refusal::Recursive).and_then(|callee| {
                self.weigh((function, &caller), context, call, id, callee, growth).map(|()| callee)
            }) {
                Ok(callee) => {
                    context.remarks.note(function.span(inst), || format!("inlined `{name}`"));
                    (caller.size, caller.frame) =
                        (caller.size + callee.size, caller.frame.saturating_add(callee.frame));
                    chosen.insert(inst, module.body(id).expect("it has been weighed"));
                }
                Err(refusal) => context.remarks.note(function.span(inst), || {
                    format!("`{name}` is not inlined: {}", refusal.explain())
                }),
            }
        }
        chosen
    }

    fn weigh(
        &self,
        (function, caller): (&Function, &Weight),
        context: &Context<'_>,
        call: &Call<Value>,
        id: FuncId,
        callee: &Weight,
        growth: usize,
    ) -> Result<(), Refusal> {
        let prototype = context.declarations.function(id);
        let is_only_call = prototype.linkage() == Linkage::Internal
            && !prototype.binding().is_used()
            && self.mentions.get(&id) == Some(&1);
        let constants =
            call.args().iter().filter(|&&arg| function.as_constant(arg).is_some()).count();
        let free = CALL + call.args().len();
        let limit = if prototype.inlining() == Inlining::Always {
            LARGEST_CALLER
        } else if is_only_call {
            ONLY_CALL
        } else {
            free + self.factor * growth + PER_CONSTANT * constants
        };
        let stretched = caller.own_size + caller.own_size / LARGE_CALLERS_SHARE;
        let room =
            if callee.size <= FEW_CALLS { stretched.max(LARGEST_CALLER) } else { LARGEST_CALLER };
        match () {
            () if context.declarations.is_replaceable(Symbol::Function(id)) => Err(Refusal::Weak),
            () if !agrees(call.signature(), prototype.signature()) => Err(Refusal::Signature),
            () if callee.is_reentered
                || caller.is_reentered
                || prototype.signature().returns_twice() =>
            {
                Err(Refusal::Setjmp)
            }
            () if prototype.inlining() == Inlining::Never => Err(Refusal::Asked),
            () if callee.has_computed_goto => Err(Refusal::Labels),
            () if callee.size > limit => Err(Refusal::Size(callee.size, limit)),
            () if callee.size > free && caller.size + callee.size > room => Err(Refusal::Caller),
            () if callee.frame > 0 && caller.frame.saturating_add(callee.frame) > LARGEST_FRAME => {
                Err(Refusal::Frame)
            }
            () => Ok(()),
        }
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
    Size(usize, usize),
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
            Self::Size(size, limit) => format!("its size is {size}, and the limit here is {limit}"),
            Self::Caller => "the caller is large enough".into(),
            Self::Frame => "its locals would make the caller's frame too large".into(),
        }
    }
}

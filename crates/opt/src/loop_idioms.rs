//! Loop idioms: counted loops that only fill memory, copy it, or count.
//!
//! The filling or copying is done before the loop, all at once. Each counter is then given its last
//! value, so that the body runs once, as the last iteration, for whatever is read after the loop.

use altitude_base::{Access, Conversion, FuncId, Intrinsic, Linkage, Symbol, Type};
use altitude_ssa::tools::Loops;
use altitude_ssa::{Address, Constant, Function, Op, Terminator, User, Value};

use crate::Context;
use crate::alias::{Aliases, Location, Touch};
use crate::induction::{ExitTest, Expander, Induction, Sum};
use crate::support::library::{self, Role};
use crate::support::loop_body::Body;
use crate::support::op;

const LARGEST_BODY: usize = 16;

/// Adjacent elements that a loop goes through, one in each iteration.
struct Stream {
    at: Address<Value>,
    first: Sum,
    /// The size of an element, negated if the loop goes down.
    step: i64,
}

/// What a loop stores.
enum Source {
    Zeros,
    /// This byte, which takes a call of this `memset`.
    Byte(Value, FuncId),
    Elements(Stream),
}

/// Replaces the loops that do the work of `memset` or `memmove`, and those that only count.
pub fn replace_loop_idioms(function: &mut Function, context: &Context<'_>) {
    let Some(loops) = Loops::prepare(function) else { return };
    let mut aliases = None;
    for body in Body::all(function, &loops, LARGEST_BODY) {
        if body.blocks.len() > 1 || !body.is_plain(function) {
            continue;
        }
        let induction = Induction::new(function, &loops, &body);
        let has_only_counters = induction.counters.len() == function.phis(body.header).len();
        let test = ExitTest::of(function, &induction, &body).filter(|_| has_only_counters);
        let Some(test) = test else { continue };
        let accesses = body.insts(function).map(|(_, inst)| inst);
        let accesses: Vec<_> = accesses.filter(|&inst| !op(function, inst).is_pure()).collect();

        let mut transfer = None;
        if let Some(&store) = accesses.last() {
            let Some((to, source)) = recognize(function, context, &induction, &accesses) else {
                continue;
            };
            if body.is_vectorized(function, &loops, test.counter) {
                continue;
            }
            if let Source::Elements(from) = &source {
                let aliases = aliases.get_or_insert_with(|| Aliases::new(function, context));
                if may_read_own_stores(function, aliases, &to, from) {
                    let text = "not replaced by `memmove`: the loop may read what it has stored";
                    context.remark(function.span(store), text);
                    continue;
                }
            }
            transfer = Some((store, to, source));
        }

        let mut expander = Expander::new(function, context, body.preheader);
        let count = test.back_edges(&mut expander);
        let count = expander.expand(&count, Type::I64);
        let count = Sum::of(expander.function, count);
        for counter in &induction.counters {
            let last = counter.after(&count).expect("neither the step nor the count has a product");
            let last = expander.expand(&last, expander.function.type_of(counter.phi));
            *expander.function.incoming_mut(counter.phi).expect("it is a phi") =
                vec![(body.preheader, last)];
        }
        let text = match transfer {
            Some((store, to, source)) => {
                let whole = transfer_all(&mut expander, context, &to, &source, &count);
                function.copy_point(User::Value(store), User::Value(whole));
                function.excuse_store(store);
                function.insts_mut(body.header).retain(|&inst| inst != store);
                match source {
                    Source::Elements(_) => "replaced a loop by `memmove`",
                    Source::Zeros | Source::Byte(..) => "replaced a loop by `memset`",
                }
            }
            None => "replaced a loop by the last values of its counters",
        };
        context.remark(function.terminator_span(body.latch), text);
        function.replace_terminator(body.latch, Terminator::Jump(test.exit));
    }
}

/// Where `accesses` store and what, if they are one store and perhaps the load of its value.
fn recognize(
    function: &Function,
    context: &Context<'_>,
    induction: &Induction<'_>,
    accesses: &[Value],
) -> Option<(Stream, Source)> {
    let (&store, loads) = accesses.split_last()?;
    let Op::Store(Access::Plain, at, value) = *op(function, store) else { return None };
    let ty = function.type_of(value);
    let stream = |at| {
        let address = induction.address(function, at)?;
        let step = address.step.as_constant()?;
        (step.unsigned_abs() == ty.size().into()).then_some(Stream {
            at,
            first: address.start,
            step,
        })
    };
    let to = stream(at).filter(|_| may_call_library(context))?;
    let source = match *loads {
        [] if function.as_scalar(value).is_some_and(|value| value.word() == 0) => Source::Zeros,
        [] if ty == Type::I8 && induction.is_invariant(value) => {
            let memset = context.declarations.find_function("memset")?;
            let signature = context.declarations.function(memset).signature();
            if library::role(context.declarations, memset, signature) != Some(Role::Fills) {
                return None;
            }
            Source::Byte(value, memset)
        }
        [load] if load == value => {
            let Op::Load(_, _, from) = *op(function, load) else { return None };
            Source::Elements(stream(from).filter(|from| from.step == to.step)?)
        }
        _ => return None,
    };
    Some((to, source))
}

/// A module that defines one of these functions may be doing so with the very loop in question.
fn may_call_library(context: &Context<'_>) -> bool {
    let declarations = context.declarations;
    let is_imported = |symbol| declarations.linker_linkage(symbol) == Linkage::Import;
    let mut symbols =
        ["memset", "memcpy", "memmove"].iter().filter_map(|name| declarations.find(name));
    declarations.is_hosted() && symbols.all(is_imported)
}

/// Whether an iteration may load what an earlier one has stored, which `memmove` never does.
fn may_read_own_stores(
    function: &Function,
    aliases: &Aliases<'_>,
    to: &Stream,
    from: &Stream,
) -> bool {
    if let Some(lead) = from.first.clone().plus(&to.first, -1).as_constant() {
        // With a whole element's lead, even the last load finds what it did in the loop.
        return lead.wrapping_div(to.step) < 1;
    }
    let [to, from] = [to, from].map(|stream| Location::of(function, stream.at, None));
    aliases.may_overlap(function, &Touch::At(to), &from)
}

/// Does the stores of a loop with `back_edges` by one instruction, and gives that.
fn transfer_all(
    expander: &mut Expander<'_>,
    context: &Context<'_>,
    to: &Stream,
    source: &Source,
    back_edges: &Sum,
) -> Value {
    let size = Sum::from(1).plus(back_edges, 1).scaled(to.step.abs());
    let size = expander.expand(&size, Type::I64);
    let mut lowest = |stream: &Stream| {
        expander.expand(&stream.first.clone().plus(back_edges, stream.step.min(0)), Type::Ptr)
    };
    let to = lowest(to);
    let whole = match *source {
        Source::Zeros => Op::intrinsic(Intrinsic::ZeroBytes, [to, size]),
        Source::Elements(ref from) => Op::intrinsic(Intrinsic::CopyBytes, [to, lowest(from), size]),
        Source::Byte(byte, memset) => {
            let signature = context.declarations.function(memset).signature().clone();
            let byte = expander.emit(Op::Convert(Conversion::Unsigned, Type::I32, byte));
            let callee = expander.function.constant(Constant::Symbol(Symbol::Function(memset)));
            Op::call(callee, signature, [to, byte, size])
        }
    };
    expander.emit(whole)
}

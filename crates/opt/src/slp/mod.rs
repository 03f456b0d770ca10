//! Superword-level parallelism: neighbouring scalar statements that do the same become one statement
//! on vectors (Larsen and Amarasinghe, 2000).
//!
//! This is the bottom-up form of Rosen, Nuzman and Zaks (2007). Adjacent stores are a *seed*, from
//! which a [tree of packs](packs) grows along the operands. The tree takes the place of its scalar
//! instructions if it is cheaper. Each lane computes just what its scalar did, so floats keep their bits.

mod memory;
mod packs;

use altitude_base::{Access, IdVec, Type, counted};
use altitude_ssa::{Block, Function, Op, User, Value};

use self::memory::Memory;
use self::packs::Tree;
use crate::Context;
use crate::alias::{Aliases, Location, plain_access};
use crate::support::{insert_before, op};

const VECTOR_BITS: u32 = 128;
/// The stores of a seed are sought among this many that follow each other.
const WINDOW: usize = 32;
/// Each seed takes a few walks over its block, so a longer block is left alone.
const LONGEST_BLOCK: usize = 600;

/// Turns adjacent stores, and the isomorphic statements that feed them, into vector instructions.
pub fn pack_statements(function: &mut Function, context: &Context<'_>) {
    if context.target().vector_bits() < VECTOR_BITS {
        return;
    }
    let mut analyses = None;
    for block in function.blocks() {
        for seed in seeds(function, block) {
            let (aliases, uses) = analyses
                .get_or_insert_with(|| (Aliases::new(function, context), count_uses(function)));
            let (memory, span) =
                (Memory::new(function, aliases, block, &seed), function.span(seed[0]));
            let tree = Tree::grow(function, context.target(), &memory, &seed);
            if !tree.pays(function, uses, &seed) {
                continue;
            }
            let Some(last) = memory.sink_stores(function) else {
                context.remark(span, "not packed: an access between the stores may overlap them");
                continue;
            };
            replace_stores(function, block, &seed, last, &tree);
            context.remarks.note(span, || {
                format!("packed {} into one on vectors", counted(seed.len(), "statement"))
            });
        }
    }
}

fn count_uses(function: &Function) -> IdVec<Value, u32> {
    let mut uses = IdVec::filled(0, function.value_count());
    function.for_each_use(|value, _, _| uses[value] += 1);
    uses
}

/// The runs of stores in `block` that fill one vector, each in the order of its addresses.
fn seeds(function: &Function, block: Block) -> Vec<Vec<Value>> {
    let insts = function.insts(block);
    let is_candidate = |&&inst: &&Value| match *op(function, inst) {
        Op::Store(Access::Plain, _, value) => {
            let ty = function.type_of(value);
            (ty.is_integer() || ty.is_float()) && is_computed(function, value)
        }
        _ => false,
    };
    if insts.len() > LONGEST_BLOCK || insts.iter().filter(is_candidate).nth(1).is_none() {
        return Vec::new();
    }
    let describe = |&inst: &Value| Some((inst, plain_access(function, op(function, inst))?));
    let mut stores: Vec<Option<(Value, (Location, Type))>> =
        insts.iter().filter(is_candidate).map(describe).collect();

    let mut seeds = Vec::new();
    for first in 0..stores.len() {
        let Some((_, (location, ty))) = stores[first] else { continue };
        let nearby = first.saturating_sub(WINDOW)..stores.len().min(first + WINDOW);
        let in_lane = |lane: u32| {
            nearby.clone().find(|&other| {
                stores[other].is_some_and(|(_, (at, stored))| {
                    stored == ty && location.distance_to(&at) == Some((lane * ty.size()).into())
                })
            })
        };
        if let Some(run) = (0..VECTOR_BITS / ty.bits()).map(in_lane).collect::<Option<Vec<_>>>() {
            let taken = run.into_iter().filter_map(|position| stores[position].take());
            seeds.push(taken.map(|(store, _)| store).collect());
        }
    }
    seeds
}

/// Whether a pack could be made of `value`. Merely to gather scalars and store them saves nothing.
fn is_computed(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Some(Op::Binary(..) | Op::Unary(..) | Op::Load(..)))
}

/// Stores the vector of `tree` in the place of `last`, and removes the other stores of `seed`.
fn replace_stores(function: &mut Function, block: Block, seed: &[Value], last: Value, tree: &Tree) {
    let Op::Store(access, at, _) = *op(function, seed[0]) else { unreachable!("it is a store") };
    if function.debug().is_some() {
        let insts = function.insts(block).iter().skip_while(|inst| !seed.contains(inst));
        let waiting = insts.take_while(|&&inst| inst != last).chain([&last]);
        function.put_off_stores(seed, &Vec::from_iter(waiting.map(|&inst| User::Value(inst))));
    }
    let vector = tree.emit(function, block, last);
    let store = function.add_inst(Op::Store(access, at, vector), function.span(last));
    function.copy_point(User::Value(last), User::Value(store));
    insert_before(function, block, last, store);
    function.insts_mut(block).retain(|inst| !seed.contains(inst));
}

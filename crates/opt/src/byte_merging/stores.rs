//! Neighbouring stores of constants, or of the bytes of one integer, become one.

use altitude_base::Access;
use altitude_ssa::{Address, Block, Function, Op, User, Value};

use super::extract;
use super::origins::{Byte, Run, bytes_of};
use crate::Context;
use crate::alias::{Location, plain_access};
use crate::support::emitter::{Emitter, widest_integer};
use crate::support::{is_speculatable, op};

/// Each store is compared with the others of its group.
const LARGEST_GROUP: usize = 32;

#[derive(Clone, Copy)]
struct Store {
    position: usize,
    at: Address<Value>,
    value: Value,
    /// From the first store of its group.
    offset: i64,
    size: i64,
}

pub(super) fn merge(function: &mut Function, context: &Context<'_>, block: Block) {
    // The instructions that take the place of the store at each position.
    let mut changes = Vec::new();
    for mut group in groups(function, block) {
        group.sort_by_key(|store| store.offset);
        let mut rest = &group[..];
        while rest.len() > 1 {
            let merged = [8, 4, 2].into_iter().find_map(|size| {
                let stores = filling(rest, size)?;
                Some((stores, as_one(function, block, stores)?))
            });
            let Some((stores, insts)) = merged else {
                rest = &rest[1..];
                continue;
            };
            let last = stores.iter().map(|store| store.position).fold(0, usize::max);
            context.remark(
                function.span(function.insts(block)[last]),
                "neighbouring stores are merged",
            );
            changes.extend(
                stores
                    .iter()
                    .map(|store| (store.position, Vec::new()))
                    .filter(|change| change.0 != last),
            );
            changes.push((last, insts));
            rest = &rest[stores.len()..];
        }
    }
    if changes.is_empty() {
        return;
    }
    changes.sort_by_key(|&(position, _)| position);
    let (insts, mut changes) = (function.insts_mut(block), changes.into_iter().peekable());
    for (position, inst) in std::mem::take(insts).into_iter().enumerate() {
        match changes.next_if(|change| change.0 == position) {
            Some((_, others)) => insts.extend(others),
            None => insts.push(inst),
        }
    }
}

/// The groups of narrow stores that may run in any order: they are at known distances and do not
/// overlap, and only arithmetic stands between them.
fn groups(function: &Function, block: Block) -> Vec<Vec<Store>> {
    let (mut groups, mut group, mut first) = (Vec::new(), Vec::<Store>::new(), None::<Location>);
    let mut close = |group: &mut Vec<Store>| {
        if group.len() > 1 {
            groups.push(group.clone());
        }
        group.clear();
    };
    for (position, &inst) in function.insts(block).iter().enumerate() {
        let op = op(function, inst);
        if let Op::Store(_, at, value) = *op
            && let Some((location, ty)) = plain_access(function, op)
            && ty.is_integer()
        {
            let size = i64::from(ty.size());
            let is_free = |&offset: &i64| {
                i32::try_from(offset).is_ok()
                    && group.iter().all(|other| {
                        other.offset + other.size <= offset || offset + size <= other.offset
                    })
            };
            let offset = first.and_then(|first| first.distance_to(&location)).filter(is_free);
            let offset = offset.filter(|_| group.len() < LARGEST_GROUP).unwrap_or_else(|| {
                close(&mut group);
                first = Some(location);
                0
            });
            group.push(Store { position, at, value, offset, size });
        } else if first.is_some() && !is_speculatable(function, op) {
            close(&mut group);
            first = None;
        }
    }
    close(&mut group);
    groups
}

/// The first of `stores`, if two or more of them fill just `size` bytes. As they do not overlap,
/// there is no gap if their sizes add up to their extent.
fn filling(stores: &[Store], size: i64) -> Option<&[Store]> {
    let last =
        stores.iter().position(|store| store.offset + store.size == stores[0].offset + size)?;
    let stores = &stores[..=last];
    (last > 0 && stores.iter().map(|store| store.size).sum::<i64>() == size).then_some(stores)
}

/// Instructions that do the work of `stores` in the place of the last to run.
fn as_one(function: &mut Function, block: Block, stores: &[Store]) -> Option<Vec<Value>> {
    let stored =
        |store: &Store| bytes_of(function, store.value).into_iter().take(store.size as usize);
    let bytes = Vec::from_iter(stores.iter().flat_map(stored));
    let ty = widest_integer(bytes.len() as u64);
    let constant = bytes.iter().try_rfold(0, |word, &byte| match byte {
        Byte::Constant(byte) => Some(word << 8 | i64::from(byte)),
        _ => None,
    });
    let positions = || stores.iter().map(|store| store.position);
    let (first, last) = (positions().min()?, positions().max()?);
    let insts = function.insts(block);
    let (model, old) = (insts[last], Vec::from_iter(positions().map(|position| insts[position])));

    let mut emitter = Emitter::new(function, model);
    let word = match constant {
        Some(constant) => emitter.int(ty, constant),
        None => {
            let (source, run) = Run::in_one_value(&bytes)?;
            extract(&mut emitter, source, run, ty)
        }
    };
    emitter.emit(Op::Store(Access::Plain, stores[0].at, word));
    let new = emitter.insts;
    if function.debug().is_some() {
        let waiting = function.insts(block)[first + 1..last].iter().chain(&new);
        let waiting = Vec::from_iter(waiting.map(|&inst| User::Value(inst)));
        function.put_off_stores(&old, &waiting);
    }
    Some(new)
}

//! Calls of the C library whose constant arguments leave little for them to do.

use std::cell::OnceCell;

use altitude_base::{Access, BinOp, Comparison, Intrinsic, Scalar, Type};
use altitude_ssa::{Address, Function, Op, Replacements, Terminator, User, Uses, Value};

use super::constant_object;
use crate::Context;
use crate::support::emitter::{Emitter, insert_before, widest_integer};
use crate::support::library::Role;
use crate::support::op;

/// Up to these sizes, a few loads or stores are shorter than the call.
const LONGEST_COMPARISON: u64 = 16;
const LONGEST_FILL: u64 = 32;
/// How far a constant object is read for one call.
const LONGEST_STRING: usize = 4096;

/// Replaces such calls by their results, by a few loads or stores, or by intrinsics, which other
/// passes see through.
pub(super) fn expand(function: &mut Function, context: &Context<'_>) {
    let (mut replacements, uses) = (Replacements::new(), OnceCell::new());
    for block in function.blocks() {
        let mut expansions = Vec::new();
        for position in 0..function.insts(block).len() {
            let inst = function.insts(block)[position];
            let call @ Op::Call(parts) = op(function, inst) else { continue };
            let Some((role, callee)) =
                context.library_call(function, call).zip(function.callee(call))
            else {
                continue;
            };
            let (name, args) = (
                &**context.declarations.function(callee).name(),
                Vec::from_iter(parts.args().iter().map(|&arg| replacements.resolve(arg))),
            );
            let size = args.get(2).and_then(|&size| function.as_scalar(size)).map(Scalar::word);
            let mut emitter = Emitter::new(function, inst);
            let result = match (role, size) {
                (Role::Copies, Some(_)) => {
                    emitter.emit(Op::intrinsic(Intrinsic::CopyBytes, args.iter().copied()));
                    Some(args[0])
                }
                (Role::Fills, Some(size)) => fill(&mut emitter, &args, size),
                _ => match (evaluate(emitter.function, context, name, &args, size), name, size) {
                    (Some(result), ..) => Some(emitter.int(emitter.function.type_of(inst), result)),
                    (None, "memcmp" | "strncmp", Some(1)) => Some(difference(&mut emitter, &args)),
                    (None, "memcmp", Some(size @ 2..=LONGEST_COMPARISON)) => {
                        let uses = uses.get_or_init(|| Uses::new(emitter.function));
                        let is_tested = |&user| tests_for_zero(emitter.function, user);
                        uses.of(inst)
                            .iter()
                            .all(is_tested)
                            .then(|| differ(&mut emitter, &args, size))
                    }
                    _ => None,
                },
            };
            if let Some(result) = result {
                expansions.push((position, emitter.insts));
                replacements.insert(inst, result);
            }
        }
        insert_before(function, block, expansions);
    }
    function.replace(replacements);
}

/// The result of the function `name`, if it reads only constants.
fn evaluate(
    function: &Function,
    context: &Context<'_>,
    name: &str,
    args: &[Value],
    size: Option<u64>,
) -> Option<i64> {
    let bytes = |pointer| {
        let (global, start) = constant_object(function, context, Address::at(pointer))?;
        let byte = |at| global.bytes().get(at as usize).copied().unwrap_or(0);
        global
            .relocations()
            .is_empty()
            .then(|| (start..global.size()).map(byte).take(LONGEST_STRING))
    };
    let (length, stops_at_zero) = match name {
        "strlen" => return bytes(args[0])?.position(|byte| byte == 0).map(|length| length as i64),
        "strcmp" => (u64::MAX, true),
        "strncmp" => (size?, true),
        "memcmp" => (size?, false),
        _ => return None,
    };
    let mut pairs = bytes(args[0])?.zip(bytes(args[1])?);
    for _ in 0..length {
        let (a, b) = pairs.next()?;
        if a != b || (a == 0 && stops_at_zero) {
            return Some(i64::from(a) - i64::from(b));
        }
    }
    Some(0)
}

/// `memset` with a constant byte.
fn fill(emitter: &mut Emitter<'_>, args: &[Value], size: u64) -> Option<Value> {
    let byte = emitter.function.as_scalar(args[1])?.word() as u8;
    if byte == 0 {
        emitter.emit(Op::intrinsic(Intrinsic::ZeroBytes, [args[0], args[2]]));
    } else if size <= LONGEST_FILL {
        for (offset, ty) in words(size) {
            let at = byte_at(emitter, args[0], offset);
            let pattern = emitter.int(ty, i64::from_le_bytes([byte; 8]));
            emitter.emit(Op::Store(Access::Plain, at, pattern));
        }
    } else {
        return None;
    }
    Some(args[0])
}

/// The difference of the first bytes of two objects.
fn difference(emitter: &mut Emitter<'_>, args: &[Value]) -> Value {
    let [a, b] = [args[0], args[1]].map(|pointer| {
        let byte = emitter.emit(Op::Load(Type::I8, Access::Plain, Address::at(pointer)));
        emitter.resize(byte, Type::I32)
    });
    emitter.binary(BinOp::Sub, a, b)
}

/// 1 if two objects differ in their first `size` bytes, and else 0.
fn differ(emitter: &mut Emitter<'_>, args: &[Value], size: u64) -> Value {
    let zero = emitter.int(widest_integer(size), 0);
    let mut differences = zero;
    for (offset, ty) in words(size) {
        let [a, b] = [args[0], args[1]].map(|pointer| {
            let at = byte_at(emitter, pointer, offset);
            emitter.emit(Op::Load(ty, Access::Plain, at))
        });
        let more = emitter.binary(BinOp::Xor, a, b);
        differences = if offset == 0 { more } else { emitter.binary(BinOp::Or, differences, more) };
    }
    let differs = emitter.emit(Op::Compare(Comparison::Ne, differences, zero));
    emitter.resize(differs, Type::I32)
}

/// The offsets of words of one type that cover `size` bytes. The last may overlap the one before.
fn words(size: u64) -> impl Iterator<Item = (u64, Type)> {
    let ty = widest_integer(size);
    let width = u64::from(ty.size());
    (0..size.div_ceil(width)).map(move |number| ((number * width).min(size - width), ty))
}

fn byte_at(emitter: &mut Emitter<'_>, pointer: Value, offset: u64) -> Address<Value> {
    match offset {
        0 => Address::at(pointer),
        _ => Address::element(pointer, emitter.int(Type::I64, offset as i64), 1),
    }
}

/// Whether `user` only asks if its left operand is zero.
fn tests_for_zero(function: &Function, user: User) -> bool {
    let (test, right) = match user {
        User::Value(user) => match function.op(user) {
            Some(&Op::Compare(test, _, right)) => (test, right),
            _ => return false,
        },
        User::Terminator(block) => match *function.terminator(block) {
            Terminator::Branch { test, right, .. } => (test, right),
            _ => return false,
        },
    };
    matches!(test, Comparison::Eq | Comparison::Ne) && function.as_scalar(right) == Some(0.into())
}

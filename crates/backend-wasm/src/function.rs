//! The body of a function: selected, scheduled and encoded.

use altitude_base::{Declarations, Diagnostic, FuncId, Id, Scalar, Span};
use altitude_stack::{self as stack, Code, Graph, Local, Target, schedule, select};
use wasm_encoder::{BlockType, Function, Instruction, ValType};

use crate::frame::{Extent, Frame};
use crate::layout::{Layout, STACK_LIMIT};
use crate::operation::{Opcode, Wasm, value_type};
use crate::sections::STACK_POINTER;
use crate::select::Selector;

/// What engines allow.
const MOST_LOCALS: usize = 50_000;
const MOST_BYTES: usize = 7_654_321;

/// Offsets in the body of a function, in increasing order, each with the source of the code from there on.
pub(crate) type Places = Vec<(usize, Span)>;

pub(crate) fn encode(
    declarations: &Declarations,
    (layout, depot): (&Layout, Option<u32>),
    id: FuncId,
    graph: &Graph,
) -> Result<(Function, Places), Diagnostic> {
    let (prototype, frame) = (declarations.function(id), Frame::new(declarations, graph));
    let is_variadic = prototype.signature().fixed().is_some();
    let mut selector = Selector { declarations, layout, depot, frame: &frame, is_variadic };
    let code = schedule(&select(graph, prototype.span(), &mut selector)?, Target::without_reach());

    let has_frame = frame.extent.size > 0 || frame.moving.is_some() || is_variadic;
    let locals = code.locals().values().skip(graph.params().len()).copied().map(value_type);
    let pointers = std::iter::repeat_n(ValType::I32, if has_frame { 2 } else { 0 });
    let mut function = Function::new_with_locals_types(locals.chain(pointers));
    let count = code.locals().len();
    let pointers = Pointers { own: count as u32, callers: count as u32 + 1 };
    if has_frame {
        enter(&mut function, frame.extent, pointers);
    }
    let leave = |function: &mut Function| {
        if has_frame {
            function.instructions().local_get(pointers.callers).global_set(STACK_POINTER);
        }
    };
    let places = body(&mut function, &code, pointers, leave);
    leave(&mut function);
    function.instructions().end();

    if count + 2 > MOST_LOCALS || function.byte_len() > MOST_BYTES {
        let construct = format!("a function as large as `{}` in WebAssembly", prototype.name());
        return Err(Diagnostic::unsupported(prototype.span(), construct));
    }
    Ok((function, places))
}

/// The locals that hold the addresses of two frames.
#[derive(Clone, Copy)]
struct Pointers {
    own: u32,
    callers: u32,
}

/// Takes a frame off the stack, or traps if there is no room.
fn enter(function: &mut Function, Extent { size, align }: Extent, pointers: Pointers) {
    let mut code = function.instructions();
    code.global_get(STACK_POINTER).local_tee(pointers.callers).i32_const(size as i32).i32_sub();
    code.i32_const(-(align as i32)).i32_and().local_tee(pointers.own).global_set(STACK_POINTER);
    code.local_get(pointers.own).i32_const(STACK_LIMIT as i32).i32_lt_s();
    code.if_(BlockType::Empty).unreachable().end();
}

/// `leave` gives the frame back.
fn body(
    function: &mut Function,
    code: &Code<Wasm>,
    pointers: Pointers,
    leave: impl Fn(&mut Function),
) -> Places {
    let number = |local: &Local| local.index() as u32;
    let mut instructions = code.instructions().iter().zip(code.spans()).peekable();
    let mut places = Places::new();
    while let Some((instruction, &span)) = instructions.next() {
        places.push((function.byte_len(), span));
        let encoded = match instruction {
            stack::Instruction::Push(it) => constant(it.scalar().unwrap_or(Scalar::zero(it.ty()))),
            stack::Instruction::Apply(operation) => match &operation.code {
                Opcode::Plain(instruction) => instruction.clone(),
                Opcode::TailCall(instruction) => {
                    leave(function);
                    instruction.clone()
                }
                Opcode::Frame => Instruction::LocalGet(pointers.own),
                Opcode::CallersFrame => Instruction::LocalGet(pointers.callers),
                Opcode::Retype => continue,
                Opcode::TrapIf => {
                    function.instructions().if_(BlockType::Empty).unreachable();
                    Instruction::End
                }
            },
            stack::Instruction::Copy(_) | stack::Instruction::Move(_) => {
                unreachable!("the target has no reach")
            }
            stack::Instruction::Drop => Instruction::Drop,
            stack::Instruction::Get(local) => Instruction::LocalGet(number(local)),
            stack::Instruction::Set(local) => Instruction::LocalSet(number(local)),
            stack::Instruction::Tee(local) => Instruction::LocalTee(number(local)),
            stack::Instruction::If => {
                if instructions
                    .next_if(|(next, _)| matches!(next, stack::Instruction::Else))
                    .is_some()
                {
                    function.instructions().i32_eqz();
                }
                Instruction::If(BlockType::Empty)
            }
            stack::Instruction::Else => Instruction::Else,
            stack::Instruction::End => Instruction::End,
            stack::Instruction::Do => Instruction::Loop(BlockType::Empty),
            stack::Instruction::While => {
                function.instructions().br_if(0);
                Instruction::End
            }
        };
        function.instruction(&encoded);
    }
    places.push((function.byte_len(), Span::NONE));
    places.dedup_by_key(|&mut (_, span)| span);
    places
}

fn constant(value: Scalar) -> Instruction<'static> {
    let word = value.word();
    match value_type(value.ty()) {
        ValType::I64 => Instruction::I64Const(word as i64),
        ValType::F32 => Instruction::F32Const(f32::from_bits(word as u32).into()),
        ValType::F64 => Instruction::F64Const(f64::from_bits(word).into()),
        _ => Instruction::I32Const(word as i32),
    }
}

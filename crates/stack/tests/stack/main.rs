//! The stack altitude, through its public API.

mod building;
mod scheduling;
mod structuring;

use altitude_stack::{Code, Instruction};

/// How deep `if` and `while` nest in `code`.
fn nesting<O>(code: &Code<O>) -> usize {
    let depths = code.instructions().iter().scan(0, |depth, instruction| {
        *depth += usize::from(matches!(instruction, Instruction::If | Instruction::Do));
        *depth -= usize::from(matches!(instruction, Instruction::End | Instruction::While));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

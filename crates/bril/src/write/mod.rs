//! From three-address code to the syntax tree.
//!
//! Bril programs are measured by the instructions they execute, `const` and `jmp` included, so
//! that is what the steps after the first two keep low.
//!
//! 1. [`typing`] finds the Bril type of every variable in the module.
//! 2. [`select`] puts a function into Bril's operations, as [`code`].
//! 3. [`constants`] defines each constant where [`frequency`] expects it to run least often.
//! 4. [`layout`] orders and copies blocks so that few jumps are left.
//! 5. [`spell`] gives everything a name.
//!
//! | what | how it is saved |
//! | --- | --- |
//! | `const` | a constant is defined in the dominating blocks that are expected to run least often: before a loop, but after the base case of a recursion. A copy of a constant is one `const` |
//! | a comparison, a `ptradd` | a branch, load or store reuses one that its block has computed. A branch on `!=` swaps its targets |
//! | `jmp` | blocks are ordered to fall through, the most frequent jumps first. A jump that is left gives way to a copy of its target, up to 16 instructions |
//! | `ret` | the most frequent one without a value goes last, and is left out |
//!
//! | in three-address code | in Bril |
//! | --- | --- |
//! | `ptr` | `ptr<T>`, with `T` inferred over the whole program from allocations, loads, stores and calls |
//! | `i32` that is printed, read or made as a character | `char` |
//! | any other integer | `int`. Arithmetic on fewer than 64 bits takes two more instructions to wrap |
//! | an integer that a 64-bit float cannot hold | the sum of two that it can, since the reference interpreter reads JSON's numbers as floats |
//! | an infinity, NaN | a division by zero; `bits2float` for a NaN if the program reads the bits of floats |
//! | an undefined value | zero; for a pointer, an allocation that is freed at once |
//! | `%`, `-x`, `~x`, `<<` by a constant, unsigned comparisons, `==` and `^` on bools | a few arithmetic or logical instructions |
//! | a select, a switch | branches |
//! | a trap | an integer division by zero. The reason is lost |
//! | the entry | `@main`. One that has a result is called by a new `@main` |

mod code;
mod constants;
mod frequency;
mod layout;
mod select;
mod spell;
mod typing;

use altitude_base::{Arguments, Diagnostic, Entry, Format, FuncId, Outcome, Span};
use altitude_lir::{Function, Module};

use self::code::{BasicBlock, Code, Exit, Instruction};
use self::frequency::Frequencies;
use self::typing::Typing;
use crate::opcode::Opcode;
use crate::syntax::Program;

pub(crate) fn program(module: &Module, only: Option<FuncId>) -> Result<Program, Diagnostic> {
    module.bodies().try_for_each(|(id, function)| refuse_vectors(module, id, function))?;
    module.declarations().refuse_linking("Bril")?;
    let typing = Typing::new(module)?;
    let declarations = module.declarations();
    // Bril's `@main` has no result, so an entry that has one is called from a `@main` made for it.
    let entry = declarations.entry();
    let wrapped = entry.filter(|entry| typing.result(entry.function()).is_some());
    let main = entry.filter(|_| wrapped.is_none()).map(Entry::function);
    if let Some(entry) = entry {
        check_entry(module, entry, &typing)?;
    }

    let names = spell::function_names(module, main);
    let mut functions = Vec::new();
    for (id, function) in module.bodies().filter(|&(id, _)| only.is_none_or(|only| only == id)) {
        let code = select::function(module, &typing, id, function)?;
        functions.push(spell::function(&names[&id], &finish(code), &names));
    }
    if let Some(entry) = wrapped.filter(|_| only.is_none()) {
        functions.push(spell::function("main", &finish(starter(module, entry, &typing)), &names));
    }
    Ok(Program { functions })
}

fn finish(mut code: Code) -> layout::Listing {
    let frequencies = Frequencies::new(&code);
    constants::place(&mut code, &frequencies);
    layout::arrange(code, &frequencies)
}

fn refuse_vectors(module: &Module, id: FuncId, function: &Function) -> Result<(), Diagnostic> {
    let is_vector = |var| function.ty(var).is_vector();
    let first = function.blocks().flat_map(|block| function.insts(block)).find(|inst| {
        let mut found = inst.dest().is_some_and(is_vector);
        inst.op().for_each_operand(|operand| {
            found |= operand.var().is_some_and(is_vector)
                || operand.constant().is_some_and(|constant| constant.ty().is_vector())
        });
        found
    });
    let declared =
        || function.vars().any(is_vector).then(|| module.declarations().function(id).span());
    first
        .map(|inst| inst.span())
        .or_else(declared)
        .map_or(Ok(()), |span| Err(unsupported(span, "a vector")))
}

/// Refuses an entry that takes its arguments or gives its result in a way that Bril has not.
fn check_entry(module: &Module, entry: &Entry, typing: &Typing) -> Result<(), Diagnostic> {
    let id = entry.function();
    let refuse = |construct| Err(unsupported(module.declarations().function(id).span(), construct));
    let Some(function) = module.body(id) else { return refuse("an entry without a body") };
    let mut formats = function.params().iter().map(|&param| typing.var(id, param).format());
    let arguments_fit = match entry.arguments() {
        // A Bril float is read as any other, whatever the format that it is printed in.
        Arguments::Named(names) => names
            .iter()
            .zip(&mut formats)
            .all(|((_, ours), theirs)| *ours == theirs || theirs == Some(Format::Precise)),
        _ => function.params().is_empty(),
    };
    match entry.outcome() {
        _ if !arguments_fit => refuse("reading these arguments from the command line"),
        Outcome::Ignore => Ok(()),
        Outcome::Print(format) if typing.result(id).and_then(|ty| ty.format()) == Some(format) => {
            Ok(())
        }
        Outcome::Print(format) => refuse(&format!("printing in the format `{}`", format.name())),
        _ => refuse("an exit status"),
    }
}

/// A function that calls `entry`, and prints its result if that is asked for.
fn starter(module: &Module, entry: &Entry, typing: &Typing) -> Code {
    let id = entry.function();
    let function = module.body(id).expect("the entry was checked");
    let mut code = Code::default();
    for &param in function.params() {
        let param = code.variable(function.name(param).cloned(), typing.var(id, param));
        code.params.push(param);
    }
    let result = typing.result(id).map(|ty| code.variable(Some("result".into()), ty));
    let mut instructions = vec![Instruction::call(result, id, code.params.clone())];
    if entry.outcome() != Outcome::Ignore {
        instructions.push(Instruction::new(None, Opcode::Print, result));
    }
    code.blocks.push(BasicBlock { instructions, exit: Exit::Return(None), exit_span: Span::NONE });
    code
}

fn unsupported(span: Span, construct: &str) -> Diagnostic {
    Diagnostic::unsupported(span, format!("{construct} in Bril"))
}

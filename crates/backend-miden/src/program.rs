//! A whole module as assembly: its procedures, the built-ins that they use, and its start.

use altitude_base::{Arguments, Diagnostic, Entry, FuncId, Signature, Span, Type};
use altitude_stack::{Code, Graph, Instruction, Module, Target, schedule, verify};

use crate::builtins::{Builtin, cells};
use crate::calls::{self, Needed};
use crate::layout::{BYTES_PER_CELL, Statics};
use crate::listing::{Assembly, Listing};
use crate::names::Names;
use crate::operation::{Operation, reason};
use crate::select::{refusal, select};
use crate::spell::{Linked, Speller, Spills};

/// How many positions of the stack instructions reach, and how many a program starts and ends with.
pub(crate) const REACH: usize = 16;

/// The limits of the assembler.
const MOST_NESTED: usize = 256;
const MOST_IN_BLOCK: usize = 65_535;
const MOST_LOCALS: usize = 65_532;

/// A hash takes four cells, the first a multiple of four.
const HASH_BYTES: u64 = 4 * BYTES_PER_CELL;

/// Where the values of a function are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// On the operand stack, as far as instructions reach.
    #[default]
    Stack,
    /// Each in a local, as a naive compiler has it: to measure the scheduler against.
    Locals,
}

/// `module` in Miden Assembly: what its entry needs, or every function if it has no entry.
pub fn compile(module: &Module, placement: Placement) -> Result<Assembly, Diagnostic> {
    verify(module)?;
    let declarations = module.declarations();
    declarations.refuse_linking("Miden Assembly")?;
    let (names, linked, procedures) = Default::default();
    let statics = Statics::new(declarations);
    let mut program = Program { module, placement, statics, names, linked, procedures };

    let needed = calls::needed(module);
    let name = |needed: &Needed| program.names.fresh(declarations.function(needed.id).name());
    let names: Vec<_> = needed.iter().map(name).collect();
    for (needed, name) in needed.iter().zip(&names).filter(|(needed, _)| needed.is_called_by_hash) {
        let address = program.statics.area.reserve(HASH_BYTES, HASH_BYTES as u32, Span::NONE)?;
        program.linked.hashes.insert(needed.id, (name.clone(), address / BYTES_PER_CELL));
    }
    for (&needed, name) in needed.iter().zip(names) {
        program.function(needed, name)?;
    }
    program.start()?;
    Ok(program.finish())
}

struct Program<'a> {
    module: &'a Module,
    placement: Placement,
    statics: Statics<'a>,
    names: Names,
    linked: Linked,
    procedures: Vec<(Listing, Option<FuncId>)>,
}

impl Program<'_> {
    fn function(&mut self, needed: Needed, name: String) -> Result<(), Diagnostic> {
        let (id, declarations) = (needed.id, self.module.declarations());
        let (span, graph) = (declarations.function(id).span(), self.module.body(id));
        let body = (id, graph.expect("only functions with bodies are needed"));
        let (graph, frame) = select(declarations, &mut self.statics, body, needed.is_reentrant)?;
        let code = self.schedule(&graph, self.placement)?;
        if frame > 0 {
            self.builtin(Builtin::EnterFrame)?;
            self.builtin(Builtin::LeaveFrame)?;
        }

        let mut listing = Listing::default();
        listing.comment(describe(declarations.function(id).signature()));
        let visibility = if declarations.entry().is_some() { "" } else { "pub " };
        let has_locals = needed.is_reentrant || self.placement == Placement::Locals;
        let heading = format!("{visibility}proc {name}");
        let mut speller = self.open(&mut listing, heading, &code, has_locals, span)?;
        let around = |speller: &mut Speller<'_>, operations: &[Operation]| {
            if frame > 0 {
                speller.listing.at(span);
                speller.listing.word(format_args!("push.{frame}"));
                operations.iter().for_each(|operation| speller.operation(operation));
            }
        };
        let has_room = Operation::Assert(reason::STACK_OVERFLOW.into());
        around(&mut speller, &[Operation::Builtin(Builtin::EnterFrame), has_room]);
        speller.code(&code);
        around(&mut speller, &[Operation::Builtin(Builtin::LeaveFrame)]);
        self.linked.functions.insert(id, name);
        self.close(listing, Some(id), span)
    }

    /// Writes the procedure for `builtin`, unless that has been done.
    fn builtin(&mut self, builtin: Builtin) -> Result<(), Diagnostic> {
        if self.linked.builtins.contains_key(&builtin) {
            return Ok(());
        }
        let code = self.schedule(&builtin.graph()?, Placement::Stack)?;
        let (name, mut listing) = (self.names.fresh(&builtin.name()), Listing::default());
        self.open(&mut listing, format!("proc {name}"), &code, false, Span::NONE)?.code(&code);
        self.linked.builtins.insert(builtin, name);
        self.close(listing, None, Span::NONE)
    }

    /// The code for `graph`, once the built-ins that it calls have been written.
    fn schedule(
        &mut self,
        graph: &Graph<Operation>,
        placement: Placement,
    ) -> Result<Code<Operation>, Diagnostic> {
        let target = Target::with_reach(REACH as u8);
        let target =
            if placement == Placement::Locals { target.with_all_in_locals() } else { target };
        let code = schedule(graph, target);
        for instruction in code.instructions() {
            if let Instruction::Apply(Operation::Builtin(builtin)) = instruction {
                self.builtin(*builtin)?;
            }
        }
        Ok(code)
    }

    /// Begins the procedure for `code`, with room for its spills.
    fn open<'s>(
        &'s mut self,
        listing: &'s mut Listing,
        heading: String,
        code: &Code<Operation>,
        has_locals: bool,
        span: Span,
    ) -> Result<Speller<'s>, Diagnostic> {
        let spills = match code.locals().len() {
            0 => Spills::Locals,
            count if !has_locals => {
                let address = self.statics.area.reserve(count as u64 * BYTES_PER_CELL, 1, span)?;
                Spills::Cells(address / BYTES_PER_CELL)
            }
            count @ ..=MOST_LOCALS => {
                listing.line(format_args!("@locals({count})"));
                Spills::Locals
            }
            count => return Err(refusal(span, format!("a function with {count} locals"))),
        };
        listing.open(heading);
        Ok(Speller { listing, linked: &mut self.linked, spills })
    }

    fn close(
        &mut self,
        mut listing: Listing,
        function: Option<FuncId>,
        span: Span,
    ) -> Result<(), Diagnostic> {
        listing.close();
        if listing.deepest > MOST_NESTED {
            return Err(refusal(span, format!("control flow nested over {MOST_NESTED} deep")));
        }
        if listing.longest > MOST_IN_BLOCK {
            let most = MOST_IN_BLOCK / 2;
            return Err(refusal(span, format!("over {most} instructions in a row")));
        }
        self.procedures.push((listing, function));
        Ok(())
    }

    /// Writes what fills memory and then calls the entry. A library has only the first part.
    fn start(&mut self) -> Result<(), Diagnostic> {
        let contents = self.statics.contents()?;
        let mut hashes: Vec<_> = self.linked.hashes.values().collect();
        hashes.sort_unstable_by_key(|&(_, cell)| cell);
        let mut listing = Listing::default();
        let entry = self.module.declarations().entry();
        match entry {
            Some(_) => listing.open("begin"),
            None if contents.is_empty() && hashes.is_empty() => return Ok(()),
            None => listing.open(format_args!("pub proc {}", self.names.fresh("initialize"))),
        }
        for (name, cell) in hashes {
            listing.word(format_args!("procref.{name}"));
            listing.word(format_args!("mem_storew_le.{cell}"));
            listing.line("dropw");
        }
        for (cell, value) in contents {
            listing.word(format_args!("push.{value}"));
            listing.line(format_args!("mem_store.{cell}"));
        }
        let span = entry.map(|entry| self.call_entry(&mut listing, entry)).transpose()?;
        self.close(listing, None, span.unwrap_or_default())
    }

    /// Gives the span of the entry function.
    fn call_entry(&self, listing: &mut Listing, entry: &Entry) -> Result<Span, Diagnostic> {
        let function = self.module.declarations().function(entry.function());
        let (signature, span) = (function.signature(), function.span());
        let Some(name) = self.linked.functions.get(&entry.function()) else {
            return Err(refusal(span, "an entry that the program does not define"));
        };
        let inputs: usize = signature.params().iter().map(|param| cells(param.ty())).sum();
        if *entry.arguments() == Arguments::Vector && inputs > 0 {
            return Err(refusal(span, "`argc` and `argv`"));
        }
        if inputs > REACH {
            (0..inputs).for_each(|_| listing.word("adv_push"));
        }
        listing.line(format_args!("exec.{name}"));
        // The stack must end no deeper than it began, and dropping too much does no harm.
        match signature.result_type().map_or(0, cells) {
            0 => {}
            1 => listing.line("swap drop"),
            _ => listing.line("movup.2 drop movup.2 drop"),
        }
        Ok(span)
    }

    fn finish(self) -> Assembly {
        let mut assembly = Assembly::new(self.module.declarations().clone());
        let mut constants = Listing::default();
        for event in &self.linked.events {
            constants.line(format_args!(
                "const {} = event(\"{}\")",
                event.constant(),
                event.name()
            ));
        }
        if !self.linked.events.is_empty() {
            assembly.append(constants, None);
        }
        self.procedures.into_iter().for_each(|(listing, id)| assembly.append(listing, id));
        assembly
    }
}

/// `(i32, ptr) -> i64`.
fn describe(signature: &Signature) -> String {
    let params: Vec<_> = signature.params().iter().map(|param| param.ty().to_string()).collect();
    let result = signature.result_type().map(|ty: Type| format!(" -> {ty}"));
    format!("({}){}", params.join(", "), result.unwrap_or_default())
}

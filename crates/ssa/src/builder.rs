//! Writing SSA form directly, phis and all.
//!
//! It is usually easier to build three-address code, which has variables, and to call
//! [`construct`](crate::construct).

use altitude_base::{BitSet, Diagnostic, Name, Span, Type};

use crate::{Block, Constant, Function, Op, Slot, Terminator, Value};

/// Builds a [`Function`] a block at a time, starting in the entry.
#[derive(Debug)]
pub struct Builder {
    function: Function,
    block: Block,
    span: Span,
    terminated: Vec<Block>,
    misuse: Option<Diagnostic>,
}

impl Builder {
    /// A builder of a function that has just its entry block.
    pub fn new() -> Self {
        let function = Function::new();
        Self {
            block: function.entry(),
            function,
            span: Span::NONE,
            terminated: Vec::new(),
            misuse: None,
        }
    }

    /// Says where the instructions from now on come from.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// Adds the next parameter.
    pub fn param(&mut self, name: Option<Name>, ty: Type) -> Value {
        self.function.add_param(name, ty, self.span)
    }

    /// Adds a slot, and returns its address.
    pub fn slot(&mut self, slot: Slot) -> Value {
        self.function.add_slot(slot)
    }

    /// The value that is `constant`.
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        self.function.constant(constant)
    }

    /// Adds a block.
    pub fn block(&mut self) -> Block {
        self.function.add_block()
    }

    /// The block that is being added to.
    pub fn current(&self) -> Block {
        self.block
    }

    /// Goes on in `block`.
    pub fn switch_to(&mut self, block: Block) {
        match self.function.blocks.get(block) {
            Some(_) => self.block = block,
            None => self.complain("a block of another function"),
        }
    }

    /// Adds a phi, with no operands yet.
    pub fn phi(&mut self, ty: Type) -> Value {
        self.function.add_phi(self.block, ty, self.span)
    }

    /// Gives `phi` its operand for the predecessor `from`.
    pub fn incoming(&mut self, phi: Value, from: Block, value: Value) {
        let exists = self.function.defs.get(phi).is_some();
        match exists.then(|| self.function.incoming_mut(phi)).flatten() {
            Some(incoming) => incoming.push((from, value)),
            None => self.complain("only a phi has incoming operands"),
        }
    }

    /// Adds an instruction.
    pub fn inst(&mut self, op: Op<Value>) -> Value {
        self.function.append(self.block, op, self.span)
    }

    /// Ends the block.
    pub fn terminate(&mut self, terminator: Terminator<Value>) {
        self.terminated.push(self.block);
        self.function.set_terminator(self.block, terminator, self.span);
    }

    /// The function, if each block has been ended once. [`verify`](crate::verify) checks the rest.
    pub fn finish(self) -> Result<Function, Diagnostic> {
        let mut ended = BitSet::new(self.function.blocks.len());
        let twice = self.terminated.iter().copied().find(|&block| !ended.insert(block));
        match (
            self.misuse,
            twice.or_else(|| self.function.blocks().find(|&block| !ended.contains(block))),
        ) {
            (Some(misuse), _) => Err(misuse),
            (_, Some(block)) => {
                Err(Diagnostic::error(self.span, format!("{block} needs exactly one terminator")))
            }
            (None, None) => Ok(self.function),
        }
    }

    fn complain(&mut self, message: &str) {
        self.misuse.get_or_insert(Diagnostic::error(self.span, message));
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

//! Writing SSA form directly: with phis, or with variables that get theirs by themselves.

use altitude_base::owner::Owner;
use altitude_base::{
    BinOp, Comparison, Diagnostic, Id, IdVec, Name, Scalar, Span, Type, define_owned_id,
};

use crate::tools::{Variable, Variables};
use crate::{Block, Constant, Function, Op, Replacements, Slot, Terminator, Value};

define_owned_id! {
    /// A variable of a [`Builder`], which may be set many times.
    pub struct Var = "var";
}

/// Builds a [`Function`] a block at a time, starting in the entry. The blocks may be filled in any order.
///
/// ```
/// use altitude_ssa::base::{BinOp, Comparison, Type};
/// use altitude_ssa::{Builder, Op, Terminator};
///
/// // do n = n + n while n < 100
/// let mut b = Builder::new();
/// let (start, n) = (b.param(None, Type::I32), b.variable("n", Type::I32));
/// let [body, exit] = [(); 2].map(|()| b.block());
/// b.set(n, start);
/// b.jump(body);
///
/// b.switch_to(body);
/// let (old, limit) = (b.get(n), b.constant(100));
/// let new = b.inst(Op::binary(BinOp::Add, old, old));
/// b.set(n, new);
/// let is_small = b.inst(Op::Compare(Comparison::Lt, new, limit));
/// b.branch(is_small, body, exit);
///
/// b.switch_to(exit);
/// let result = b.get(n);
/// b.terminate(Terminator::Return(Some(result)));
/// assert_eq!(b.finish()?.phis(body).len(), 1);
/// # Ok::<(), altitude_ssa::base::Diagnostic>(())
/// ```
#[derive(Debug)]
pub struct Builder {
    function: Function,
    block: Block,
    span: Span,
    is_terminated: IdVec<Block, bool>,
    variables: Variables,
    /// The type and the name of each variable.
    declared: IdVec<Var, (Variable, Type, Name)>,
    owner: Owner,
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
            is_terminated: IdVec::filled(false, 1),
            variables: Variables::default(),
            declared: IdVec::new(),
            owner: Owner::next(|_| false),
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
        self.is_terminated.push(false);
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

    /// Adds a variable. It is undefined until it is set.
    pub fn variable(&mut self, name: impl Into<Name>, ty: Type) -> Var {
        let name = name.into();
        let variable = self.variables.add(ty, Some(name.clone()));
        self.owner.mark(self.declared.push((variable, ty, name)))
    }

    /// Gives `var` the `value`, from here on.
    pub fn set(&mut self, var: Var, value: Value) {
        let Some((variable, ty, name)) = self.lookup(var) else { return };
        let given = self.function.types.get(value).copied().flatten();
        if given != Some(ty) {
            let given = given.map_or("no value of this function", Type::name);
            return self
                .complain(format!("in {}: `{name}` is {ty}, but {value} is {given}", self.block));
        }
        if self.is_open(&format_args!("an assignment to `{name}`")) {
            self.variables.write(variable, self.block, value);
        }
    }

    /// What `var` holds here. [`finish`](Self::finish) places the phis that that takes.
    pub fn get(&mut self, var: Var) -> Value {
        match self.lookup(var) {
            Some((variable, ..)) => self.variables.read(&mut self.function, variable, self.block),
            None => self.constant(Constant::Undef(Type::I64)),
        }
    }

    /// Adds an instruction.
    pub fn inst(&mut self, op: Op<Value>) -> Value {
        self.is_open(&"an instruction");
        self.function.append(self.block, op, self.span)
    }

    /// `left op right` on integers, where `op` is `Add`, `Sub` or `Mul`. It ends the block with a trap
    /// for a result that does not fit, and goes on in a new one.
    pub fn checked(&mut self, op: BinOp, is_signed: bool, left: Value, right: Value) -> Value {
        let Some(flag) = op.overflow_flag(is_signed) else {
            self.complain(format!("`{}` cannot overflow", op.symbol()));
            return left;
        };
        let [result, flag] = [op, flag].map(|op| self.inst(Op::binary(op, left, right)));
        let zero = self.constant(Scalar::zero(self.function.type_of(flag)));
        let [then, otherwise] = [(); 2].map(|()| self.block());
        self.terminate(Terminator::Branch {
            test: Comparison::Ne,
            left: flag,
            right: zero,
            then,
            otherwise,
        });
        self.switch_to(then);
        self.terminate(Terminator::Trap("integer overflow".into()));
        self.switch_to(otherwise);
        result
    }

    /// Ends the block with a jump to `target`.
    pub fn jump(&mut self, target: Block) {
        self.terminate(Terminator::Jump(target));
    }

    /// Ends the block with a branch on the bool `condition`.
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        let (test, left, right) = (Comparison::Ne, condition, self.constant(false));
        self.terminate(Terminator::Branch { test, left, right, then, otherwise });
    }

    /// Ends the block.
    pub fn terminate(&mut self, terminator: Terminator<Value>) {
        self.is_open(&"a second terminator");
        self.is_terminated[self.block] = true;
        self.function.set_terminator(self.block, terminator, self.span);
    }

    /// The function, if each block has been ended once. [`verify`](crate::verify) checks the rest.
    ///
    /// If it has variables, the blocks that cannot be reached are left out, which renumbers the others.
    pub fn finish(mut self) -> Result<Function, Diagnostic> {
        if let Some(block) = self.function.blocks().find(|&block| !self.is_terminated[block]) {
            self.complain(format!("{block} has no terminator"));
        } else if !self.declared.is_empty() {
            self.check_references();
        }
        if let Some(misuse) = self.misuse {
            return Err(misuse);
        }
        if !self.declared.is_empty() {
            self.variables.finish(&mut self.function, Replacements::new());
        }
        Ok(self.function)
    }

    /// Placing phis walks the function before any verifier has seen it.
    fn check_references(&mut self) {
        let function = &self.function;
        let is_target = |block: Block| (1..function.blocks().len()).contains(&block.index());
        let mut fault = function.blocks().find_map(|block| {
            let target = function.terminator(block).targets().find(|&target| !is_target(target))?;
            Some(format!("{block} jumps to {target}, which is the entry or does not exist"))
        });
        function.for_each_use(|operand, _, block| {
            if operand.index() >= function.value_count() || block.index() >= function.blocks().len()
            {
                fault.get_or_insert(format!(
                    "in {block}: {operand} is not a value of this function"
                ));
            }
        });
        if let Some(fault) = fault {
            self.complain(fault);
        }
    }

    fn lookup(&mut self, var: Var) -> Option<(Variable, Type, Name)> {
        let found = self.declared.get(var).filter(|_| !self.owner.disowns(var)).cloned();
        if found.is_none() {
            self.complain(format!("the variable {var} belongs to another function"));
        }
        found
    }

    /// Whether the block can still take `what`. If not, that is a mistake.
    fn is_open(&mut self, what: &dyn std::fmt::Display) -> bool {
        let is_terminated = self.is_terminated[self.block];
        if is_terminated {
            self.complain(format!("{what} comes after the terminator of {}", self.block));
        }
        !is_terminated
    }

    fn complain(&mut self, message: impl Into<String>) {
        self.misuse.get_or_insert(Diagnostic::error(self.span, message));
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

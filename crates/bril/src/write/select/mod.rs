//! Instruction selection: each operation of three-address code, in the few that Bril has.
//!
//! An integer of any width is an `int`, held with its sign extended.

mod arithmetic;
mod effects;
mod operands;

use altitude_base::{BinOp, Comparison, Diagnostic, FuncId, Id, IdVec, Scalar, Span};
use altitude_lir::analysis::Liveness;
use altitude_lir::{self as lir, Constant, Function, Module, Op, Operand, Terminator, Var};
use rustc_hash::FxHashMap;

use super::code::{Block, Code, Exit, Instruction, Variable};
use super::typing::Typing;
use super::unsupported;
use crate::opcode::Opcode;
use crate::types::Type;

/// Fails with the name of a construct that Bril has not.
type Selected<T = ()> = Result<T, String>;

/// A variable, and how many assignments to it have been written.
type Version = (Variable, u32);

pub(super) fn function(
    module: &Module,
    typing: &Typing,
    id: FuncId,
    function: &Function,
) -> Result<Code, Diagnostic> {
    let mut code = Code { result: typing.result(id), ..Code::default() };
    function
        .vars()
        .for_each(|var| _ = code.variable(function.name(var).cloned(), typing.var(id, var)));
    code.params = function.params().iter().map(|&param| variable(param)).collect();
    let current = code.block(Exit::Unreachable);
    let blocks = function.blocks().map(|_| code.block(Exit::Unreachable)).collect();
    let (pool, assignments, available) = Default::default();
    let mut selector = Selector {
        module,
        typing,
        id,
        function,
        code,
        blocks,
        current,
        span: Span::NONE,
        pool,
        assignments,
        available,
    };

    let at = |span| move |construct: String| unsupported(span, &construct);
    selector.prologue().map_err(at(module.declarations().function(id).span()))?;
    for block in function.blocks() {
        selector.start(selector.blocks[block]);
        for inst in function.insts(block) {
            selector.span = inst.span();
            selector.instruction(inst.dest(), inst.op()).map_err(at(inst.span()))?;
        }
        let span = function.terminator_span(block);
        selector.span = span;
        selector.terminator(function.terminator(block)).map_err(at(span))?;
    }
    Ok(selector.code)
}

/// The variables of three-address code keep their numbers.
fn variable(var: Var) -> Variable {
    Variable::new(var.index())
}

struct Selector<'a> {
    module: &'a Module,
    typing: &'a Typing,
    id: FuncId,
    function: &'a Function,
    code: Code,
    blocks: IdVec<lir::Block, Block>,
    current: Block,
    /// Where what is being selected comes from.
    span: Span,
    /// The variable that stands for each constant.
    pool: FxHashMap<(Type, Constant), Variable>,
    assignments: FxHashMap<Variable, u32>,
    /// What the current block has computed, and where it put the result.
    available: FxHashMap<(Opcode, [Version; 2]), Version>,
}

impl Selector<'_> {
    /// Bril stops at a variable that has no value, so those that may be read early are given one.
    fn prologue(&mut self) -> Selected {
        let (function, entry) = (self.function, lir::Block::new(0));
        let exposed: Vec<Var> = match Liveness::new(function) {
            Ok(live) => live.sets().before(entry).iter().map(|id| live.variables()[id]).collect(),
            Err(_) => function.vars().collect(),
        };
        let mut params = function.params().to_vec();
        params.sort_unstable();
        for var in exposed.into_iter().filter(|var| params.binary_search(var).is_err()) {
            self.copy(variable(var), Constant::Undef(function.ty(var)).into())?;
        }
        self.end(Exit::Jump(self.blocks[entry]));
        Ok(())
    }

    fn instruction(&mut self, dest: Option<Var>, op: &Op<Operand>) -> Selected {
        match (dest, op) {
            _ if op.is_tail_call() => Err("a tail call".into()),
            (_, Op::Call(call)) => self.call(dest, op, call.args()),
            (_, Op::Intrinsic(what, operands)) => self.intrinsic(dest, what, operands),
            (_, &Op::Store(_, at, value)) => self.store(at, value),
            (None, _) => Ok(()),
            (Some(dest), &Op::Copy(a)) => self.copy(variable(dest), a),
            (Some(dest), &Op::Unary(op, a)) => self.unary(dest, op, a),
            (Some(dest), &Op::Binary(op, _, a, b)) => self.binary(dest, op, a, b),
            (Some(dest), &Op::Compare(test, a, b)) => self.compare(dest, test, a, b),
            (Some(dest), &Op::Convert(how, _, a)) => self.convert(dest, how, a),
            (Some(dest), &Op::Select(test, a, b)) => self.select(dest, test, [a, b]),
            (Some(dest), &Op::Address(at)) => self.address(dest, at),
            (Some(dest), &Op::Load(_, _, at)) => self.load(dest, at),
            _ => Err("this operation".into()),
        }
    }

    fn select(&mut self, dest: Var, test: Operand, choices: [Operand; 2]) -> Selected {
        let test = self.read(test, Type::BOOL)?;
        let join = self.code.block(Exit::Unreachable);
        let arms = [(); 2].map(|()| self.code.block(Exit::Jump(join)));
        self.end(Exit::Branch(test, arms));
        for (arm, choice) in arms.into_iter().zip(choices) {
            self.start(arm);
            self.copy(variable(dest), choice)?;
        }
        self.start(join);
        Ok(())
    }

    fn terminator(&mut self, terminator: &Terminator<Operand>) -> Selected {
        match *terminator {
            Terminator::Jump(target) => self.end(Exit::Jump(self.blocks[target])),
            Terminator::Branch { test, left, right, then, otherwise } => {
                self.branch(test, left, right, [self.blocks[then], self.blocks[otherwise]])?;
            }
            Terminator::Switch(value, ref switch) => {
                for &(case, target) in switch.cases() {
                    let case = Scalar::int(self.function.ty(value), case).into();
                    let next = self.code.block(Exit::Unreachable);
                    self.branch(Comparison::Eq, value, case, [self.blocks[target], next])?;
                    self.start(next);
                }
                self.end(Exit::Jump(self.blocks[switch.default()]));
            }
            Terminator::Return(value) => {
                let value = value.zip(self.code.result).map(|(value, ty)| self.read(value, ty));
                self.end(Exit::Return(value.transpose()?));
            }
            // Dividing by zero is the one way to stop that every interpreter of Bril knows.
            Terminator::Trap(_) => {
                let zero = self.int(0);
                let trap = self.code.variable(Some("trap".into()), Type::INT);
                self.assign(trap, Opcode::Binary(BinOp::Div, Type::INT), [zero, zero]);
                self.end(Exit::Unreachable);
            }
            _ => return Err("this transfer of control".into()),
        }
        Ok(())
    }

    fn branch(
        &mut self,
        test: Comparison,
        left: Operand,
        right: Operand,
        mut targets: [Block; 2],
    ) -> Selected {
        let (condition, is_negated) = self.condition(test, left, right)?;
        if is_negated {
            targets.reverse();
        }
        // Each edge gets a block, where a constant can be defined for that way alone.
        let edges = targets.map(|target| self.code.block(Exit::Jump(target)));
        self.end(Exit::Branch(condition, edges));
        Ok(())
    }

    fn start(&mut self, block: Block) {
        self.current = block;
        self.available = FxHashMap::default();
    }

    fn end(&mut self, exit: Exit) {
        let block = &mut self.code.blocks[self.current];
        (block.exit, block.exit_span) = (exit, self.span);
    }

    fn emit(&mut self, instruction: Instruction) {
        if let Some(dest) = instruction.dest {
            *self.assignments.entry(dest).or_default() += 1;
        }
        self.code.blocks[self.current]
            .instructions
            .push(Instruction { span: self.span, ..instruction });
    }

    fn assign<const N: usize>(&mut self, dest: Variable, opcode: Opcode, args: [Variable; N]) {
        self.emit(Instruction::new(Some(dest), opcode, args));
    }

    /// Assigns the result of a pure operation, and remembers where it is.
    fn compute_into(&mut self, dest: Variable, opcode: Opcode, args: [Variable; 2]) {
        let key = (opcode, args.map(|arg| self.version(arg)));
        self.assign(dest, opcode, args);
        self.available.insert(key, self.version(dest));
    }

    /// A variable that holds the result of a pure operation, which the block may have already.
    fn compute(&mut self, opcode: Opcode, args: [Variable; 2]) -> Variable {
        match self.available.get(&(opcode, args.map(|arg| self.version(arg)))) {
            Some(&(holder, count)) if self.version(holder) == (holder, count) => holder,
            _ => {
                let dest = self.temporary(opcode.result().unwrap_or(self.code.ty(args[0])));
                self.compute_into(dest, opcode, args);
                dest
            }
        }
    }

    fn version(&self, variable: Variable) -> Version {
        (variable, self.assignments.get(&variable).copied().unwrap_or(0))
    }

    fn temporary(&mut self, ty: Type) -> Variable {
        self.code.variable(None, ty)
    }
}

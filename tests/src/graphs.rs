//! Random control-flow graphs, rich in what trees seldom give: copies, swaps, empty blocks,
//! constant branches, parallel edges, and jumps to the entry.

use altitude_base::{
    Arguments, BinOp, Comparison, Entry, Format, Intrinsic, Outcome, Piece, Prototype, Signature,
    Symbol, Type,
};
use altitude_lir::{Builder, Constant, Function, Label, Module, Op, Operand, Terminator, Var};
use fastrand::Rng;

use crate::pick;

const VARIABLES: usize = 5;
const BACKWARD_JUMPS: i32 = 12;

/// A program of three-address code that ends, and has no undefined behaviour.
pub fn random_graph(seed: u64) -> Module {
    module(seed, true)
}

/// As [`random_graph`], but it may run for ever. Its variables take few values, so one that ends
/// does so soon.
pub fn random_unbounded_graph(seed: u64) -> Module {
    module(seed, false)
}

fn module(seed: u64, bounded: bool) -> Module {
    let mut module = Module::new();
    let mut random = Rng::with_seed(seed);
    let mut declare = |name, params| {
        let signature = Signature::new(vec![Type::I32; params], Some(Type::I32.into()));
        module.declarations_mut().add_function(Prototype::new(name, signature))
    };
    let (graph, main) = (declare("graph", VARIABLES + 1), declare("main", 0));

    let mut code = Builder::new();
    let args = (0..VARIABLES).map(|_| random.i32(0..8)).chain([BACKWARD_JUMPS]).map(Operand::from);
    let signature = module.declarations().function(graph).signature().clone();
    let callee = Constant::Symbol(Symbol::Function(graph)).into();
    let result = code.compute(Op::call(callee, signature, args));
    code.terminate(Terminator::Return(Some(result)));
    module.define(main, code.finish().expect("it has no labels"));
    module.define(graph, Generator::new(random, bounded).function());
    module.declarations_mut().set_entry(Entry::new(main, Arguments::Named(vec![]), Outcome::Exit));
    module
}

struct Generator {
    random: Rng,
    code: Builder,
    variables: Vec<Var>,
    /// How many backward jumps may still be taken.
    budget: Var,
    bounded: bool,
    labels: Vec<Label>,
}

impl Generator {
    fn new(mut random: Rng, bounded: bool) -> Self {
        let mut code = Builder::new();
        let mut param = |name: String| code.param(Some(name.into()), Type::I32);
        let variables = ('a'..).take(VARIABLES).map(|name| param(name.into())).collect();
        let budget = param("budget".into());
        let labels = (0..random.usize(2..16)).map(|_| code.label()).collect();
        Self { random, code, variables, budget, bounded, labels }
    }

    fn function(mut self) -> Function {
        let last = self.labels.len() - 1;
        for block in 0..last {
            self.code.place(self.labels[block]);
            (0..pick(&mut self.random, &[0, 0, 0, 1, 2, 4])).for_each(|_| self.instruction());
            self.terminator(block);
        }
        self.code.place(self.labels[last]);
        (0..self.random.usize(..4)).for_each(|_| self.print());
        let result = self.operand();
        self.code.terminate(Terminator::Return(Some(result)));
        self.code.finish().expect("every label is placed")
    }

    fn variable(&mut self) -> Var {
        pick(&mut self.random, &self.variables)
    }

    fn operand(&mut self) -> Operand {
        if self.random.u8(..4) == 0 { self.random.i32(0..8).into() } else { self.variable().into() }
    }

    fn print(&mut self) {
        let (line, value) =
            (Intrinsic::print_line([Piece::Value(Format::Decimal)]), self.operand());
        self.code.perform(Op::intrinsic(line, [value]));
    }

    fn instruction(&mut self) {
        let (dest, other, operand) = (self.variable(), self.variable(), self.operand());
        match self.random.u8(..8) {
            0..3 => self.code.assign(dest, Op::Copy(operand)),
            3..5 => {
                let saved = self.code.compute(Op::Copy(dest.into()));
                self.code.assign(dest, Op::Copy(other.into()));
                self.code.assign(other, Op::Copy(saved));
            }
            5..7 => {
                let op = pick(&mut self.random, &[BinOp::Add, BinOp::Sub, BinOp::Xor]);
                self.code.assign(dest, Op::binary(op, other.into(), operand));
                if !self.bounded {
                    self.code.assign(dest, Op::binary(BinOp::And, dest.into(), 3.into()));
                }
            }
            _ => self.print(),
        }
    }

    fn target(&mut self, from: usize) -> Label {
        let first = if self.bounded { from + 1 } else { from.saturating_sub(2) };
        pick(&mut self.random, &self.labels[first..self.labels.len().min(from + 5)])
    }

    fn terminator(&mut self, block: usize) {
        let (then, otherwise) = (self.target(block), self.target(block));
        let (left, right) = (self.operand(), self.operand());
        let terminator = match self.random.u8(..16) {
            0..4 => Terminator::Jump(then),
            4..9 => {
                let test = pick(&mut self.random, Comparison::ALL);
                Terminator::Branch { test, left, right, then, otherwise }
            }
            9..11 => {
                let cases = (0..self.random.i64(0..5)).map(|case| (case, self.target(block)));
                Terminator::switch(left, cases.collect(), otherwise)
            }
            11 if self.random.bool() => Terminator::Return(Some(left)),
            _ => return self.jump_back(block, otherwise),
        };
        self.code.terminate(terminator);
    }

    /// Goes back while the budget lasts, either at once or by way of a latch that may be empty.
    fn jump_back(&mut self, block: usize, otherwise: Label) {
        let header = pick(&mut self.random, &self.labels[..=block]);
        let then = if self.random.bool() { header } else { self.code.label() };
        let (test, left, right) = (Comparison::Gt, self.budget.into(), 0.into());
        self.code.assign(self.budget, Op::binary(BinOp::Sub, left, 1.into()));
        self.code.terminate(Terminator::Branch { test, left, right, then, otherwise });
        if then != header {
            self.code.place(then);
            (0..self.random.u8(..2)).for_each(|_| self.instruction());
            self.code.goto(header);
        }
    }
}

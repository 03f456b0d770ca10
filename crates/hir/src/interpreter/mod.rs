//! Executes the tree as it stands.
//!
//! Nothing recurses. What remains to be done is a stack of [`Task`]s, and operands wait on a stack
//! of words: a scalar as its value, an aggregate as its address, and void as a zero. A call pushes
//! a [`Frame`], and a jump drops tasks until it finds where it lands.

#![deny(clippy::wildcard_enum_match_arm)]

mod expressions;
mod plan;
mod statements;
mod vectors;

use std::rc::Rc;

use altitude_base::{FuncId, Id, Param, Scalar, Span};
use altitude_machine::{Exit, Host, Interpreter, Machine, Stop, call_import, start};
use rustc_hash::FxHashMap;

use self::plan::Plan;
use crate::{ExprId, Function, Module, StmtId, Types, VarId, verify};

/// Verifies `module` and runs it from its entry.
pub fn run(module: &Module, host: Host<'_>) -> Result<Exit, Stop> {
    verify(module)?;
    start(&mut Walker {
        module,
        types: module.types(),
        machine: Machine::new(module.declarations(), host)?,
        plans: FxHashMap::default(),
        frames: Vec::new(),
        tasks: Vec::new(),
        operands: Vec::new(),
        variables: Vec::new(),
        targets: Vec::new(),
        has_met_vectors: false,
    })
}

struct Walker<'a> {
    module: &'a Module,
    types: &'a Types,
    machine: Machine<'a>,
    plans: FxHashMap<FuncId, Rc<Plan>>,
    frames: Vec<Frame<'a>>,
    tasks: Vec<Task>,
    operands: Vec<u64>,
    /// The variables of all frames: the value, or for one that is in memory its address.
    variables: Vec<u64>,
    /// The targets of the assignments whose values are being evaluated.
    targets: Vec<Target>,
    /// Whether a function with vectors has been called. Until then, no task is checked for one.
    has_met_vectors: bool,
}

/// A call in progress.
struct Frame<'a> {
    function: &'a Function,
    plan: Rc<Plan>,
    /// Where an aggregate result goes.
    result: Option<u64>,
    /// The lengths of the stacks when it began.
    variables: usize,
    tasks: usize,
    heights: Heights,
    /// Their lengths between the statements that are running. Those inside an expression run on top
    /// of its unfinished operands, which a jump out of them must drop.
    floor: Heights,
}

/// The lengths of the stacks that a jump out of an expression must restore.
#[derive(Clone, Copy)]
struct Heights {
    operands: u32,
    targets: u32,
}

/// Where an assignment will store.
#[derive(Clone, Copy)]
struct Target {
    place: Place,
    /// What it held before, if the assignment is postfix.
    previous: Option<u64>,
}

#[derive(Clone, Copy)]
enum Place {
    /// A position in `Walker::variables`.
    Variable(usize),
    Memory(u64),
}

/// Something that remains to be done.
#[derive(Clone, Copy)]
enum Task {
    /// Push the value of the expression.
    Evaluate(ExprId),
    /// Push the address of the place or aggregate.
    Locate(ExprId),
    /// Replace the operands of the expression by its value.
    Apply(ExprId),
    /// Replace the operands of the place by its address.
    Offset(ExprId),
    /// Replace the address of the place by what it holds.
    Load(ExprId),
    /// Take the address that the assignment stores to.
    Aim(ExprId),
    /// Replace the word that the callee returned by the value of the call.
    Returned(ExprId),
    /// Push the value of a void expression.
    Nothing,
    /// Pop the value of a statement.
    Discard,
    /// Run the statement.
    Run(StmtId),
    /// Go on with the statement, whose first expression now has its value.
    Decide(StmtId),
    /// Go on with the block, from this position.
    Resume(StmtId, u32),
    /// The end of the body of the loop or switch, where `break` and `continue` land.
    EndOfBody(StmtId),
    /// Test the loop.
    Test(StmtId),
    /// The end of the statement inside an expression, from which `goto` finds its labels.
    /// It keeps the floor of the statement around that expression.
    EndOfSequence(StmtId, Heights),
    /// The end of the function's body.
    EndOfFunction,
}

impl<'a> Interpreter<'a> for Walker<'a> {
    fn machine(&mut self) -> &mut Machine<'a> {
        &mut self.machine
    }

    fn call(&mut self, function: FuncId, args: &[Scalar], site: Span) -> Result<u64, Stop> {
        let done = self.tasks.len();
        self.enter(function, args, &[], site)?;
        while self.tasks.len() > done {
            let task = self.tasks.pop().expect("the stack is not empty");
            let function = self.frame().function;
            self.perform(function, task).map_err(|stop| stop.at(task.span(function)))?;
        }
        Ok(self.pop())
    }
}

impl<'a> Walker<'a> {
    #[inline]
    fn perform(&mut self, function: &'a Function, task: Task) -> Result<(), Stop> {
        if self.has_met_vectors && self.perform_on_vectors(function, task)? {
            return Ok(());
        }
        match task {
            Task::Evaluate(id) => self.evaluate(function, id)?,
            Task::Locate(id) => self.locate(function, id),
            Task::Apply(id) => self.apply(function, id)?,
            Task::Offset(id) => self.offset(function, id)?,
            Task::Load(id) => {
                let address = self.pop();
                let value = self.read(Place::Memory(address), function.ty(id))?;
                self.operands.push(value);
            }
            Task::Aim(id) => {
                let address = self.pop();
                self.aim(function, id, Place::Memory(address))?;
            }
            Task::Returned(id) => self.finish_call(function, id),
            Task::Nothing => self.operands.push(0),
            Task::Discard => self.operands.truncate(self.frame().floor.operands as usize),
            Task::Run(id) => self.begin(function, id)?,
            Task::Decide(id) => self.decide(function, id)?,
            Task::Resume(block, position) => self.resume(function, block, position),
            Task::EndOfBody(id) => self.end_of_body(function, id),
            Task::Test(id) => self.test(function, id),
            Task::EndOfSequence(_, outer) => _ = self.replace_floor(outer),
            Task::EndOfFunction => self.leave(None)?,
        }
        Ok(())
    }

    /// Begins a call. Its result is on the stack once the tasks that this pushes are done.
    fn enter(
        &mut self,
        callee: FuncId,
        args: &[Scalar],
        passed: &[Param],
        site: Span,
    ) -> Result<(), Stop> {
        let Some(function) = self.module.body(callee) else {
            let result = call_import(self, callee, args, site)?;
            self.operands.push(result);
            return Ok(());
        };
        let mut args: Vec<_> = args.iter().map(|arg| arg.word()).collect();
        self.machine.enter(callee, &mut args, passed, function.variables.len(), site)?;
        self.push_frame(callee, function, args)
    }

    /// Makes a tail call of `callee`, whose body is `function`.
    fn enter_instead(
        &mut self,
        (callee, function): (FuncId, &'a Function),
        args: &[Scalar],
        passed: &[Param],
    ) -> Result<(), Stop> {
        let mut args: Vec<_> = args.iter().map(|arg| arg.word()).collect();
        if let Some(result) = self.frame().result {
            args[0] = result;
        }
        self.machine.enter_instead(callee, &mut args, passed, function.variables.len())?;
        self.pop_frame();
        self.push_frame(callee, function, args)
    }

    fn push_frame(
        &mut self,
        callee: FuncId,
        function: &'a Function,
        mut args: Vec<u64>,
    ) -> Result<(), Stop> {
        let result = self.types.is_aggregate(function.result()).then(|| args.remove(0));
        self.frames.push(Frame {
            function,
            plan: self
                .plans
                .entry(callee)
                .or_insert_with(|| Plan::new(function, self.types).into())
                .clone(),
            result,
            variables: self.variables.len(),
            tasks: self.tasks.len(),
            heights: self.heights(),
            floor: self.heights(),
        });
        self.has_met_vectors |= self.frame().plan.has_vectors;

        for (id, variable) in function.variables() {
            let (ty, arg) = (variable.ty(), args.get(id.index()).copied());
            let word = match (arg, self.types.repr(ty)) {
                (_, repr) if !variable.is_in_memory(self.types) && !self.types.is_vector(ty) => {
                    arg.or(repr.map(|repr| self.machine.undefined(repr))).unwrap_or(0)
                }
                (Some(copy), None) => copy,
                (_, repr) => {
                    let address = self.machine.local(self.types.size(ty).unwrap_or(0))?;
                    if let (Some(arg), Some(repr)) = (arg, repr) {
                        self.machine.memory().store(address, repr, arg)?;
                    }
                    address
                }
            };
            self.variables.push(word);
        }
        self.tasks.extend([Task::EndOfFunction, Task::Run(function.body())]);
        Ok(())
    }

    /// Ends the current call, and leaves its result for the caller.
    fn leave(&mut self, value: Option<u64>) -> Result<(), Stop> {
        let Frame { function, result, .. } = *self.frame();
        if let (Some(result), Some(value)) = (result, value) {
            self.write(Place::Memory(result), function.result(), value)?;
        }
        self.machine.leave();
        self.pop_frame();
        let undefined = || Some(self.machine.undefined(self.types.repr(function.result())?));
        self.operands.push(value.or_else(undefined).unwrap_or(0));
        Ok(())
    }

    fn pop_frame(&mut self) {
        let frame = self.frames.pop().expect("tasks run only inside a call");
        self.variables.truncate(frame.variables);
        self.tasks.truncate(frame.tasks);
        self.restore(frame.heights);
    }

    #[inline]
    fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("tasks run only inside a call")
    }

    #[inline]
    fn pop(&mut self) -> u64 {
        self.operands.pop().expect("every expression leaves a word")
    }

    #[inline]
    fn place_of(&self, id: VarId) -> Place {
        let frame = self.frame();
        let position = frame.variables + id.index();
        if frame.function.variable(id).is_in_memory(self.types) {
            Place::Memory(self.variables[position])
        } else {
            Place::Variable(position)
        }
    }

    fn heights(&self) -> Heights {
        Heights { operands: self.operands.len() as u32, targets: self.targets.len() as u32 }
    }

    fn replace_floor(&mut self, floor: Heights) -> Heights {
        let frame = self.frames.last_mut().expect("tasks run only inside a call");
        std::mem::replace(&mut frame.floor, floor)
    }

    fn restore(&mut self, heights: Heights) {
        self.operands.truncate(heights.operands as usize);
        self.targets.truncate(heights.targets as usize);
    }
}

impl Task {
    fn span(self, function: &Function) -> Span {
        use Task::*;
        match self {
            Evaluate(id) | Locate(id) | Apply(id) | Offset(id) | Load(id) | Aim(id) => {
                function.span(id)
            }
            Run(id) | Decide(id) | Resume(id, _) | EndOfBody(id) | Test(id) => function.span(id),
            Returned(_) | Nothing | Discard | EndOfSequence(..) | EndOfFunction => Span::NONE,
        }
    }
}

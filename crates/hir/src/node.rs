//! The nodes of the tree.

use std::sync::Arc;

use altitude_base::{
    BinOp, Comparison, Conversion, FuncId, GlobalId, Intrinsic, Mode, Scalar, Signature, UnOp,
    define_owned_id,
};

define_owned_id! {
    /// An expression of a function. Expressions never change, so one may have several parents.
    pub struct ExprId = "e";
}

define_owned_id! {
    /// A statement of a function. It has one parent.
    pub struct StmtId = "s";
}

define_owned_id! {
    /// A parameter or local variable of a function.
    pub struct VarId = "v";
}

define_owned_id! {
    /// A place in a function that `goto` or `switch` can lead to.
    pub struct Label = "L";
}

/// An expression.
///
/// `Var`, `Global`, `Deref`, `Index` and `Field` are *places*: they can be assigned and have an
/// address, and anywhere else they stand for what they hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Expr {
    /// A constant.
    Const(Scalar),
    /// An aggregate of zero bytes. Only as the value of an assignment or a declaration.
    Zero,
    /// A pointer to a function.
    Function(FuncId),
    /// A variable.
    Var(VarId),
    /// A global object.
    Global(GlobalId),
    /// What a pointer points to.
    Deref(ExprId),
    /// An element of an array, or of those that a pointer points among.
    Index {
        /// The array or the pointer.
        base: ExprId,
        /// Integers of any width, read as signed.
        subscripts: Box<[ExprId]>,
    },
    /// A field of a record.
    Field {
        /// The record.
        record: ExprId,
        /// The position among [`Types::fields`](crate::Types::fields).
        field: u32,
    },
    /// A pointer to a place.
    AddressOf(ExprId),
    /// A unary operation.
    Unary(UnOp, ExprId),
    /// A binary operation.
    Binary(BinOp, Mode, ExprId, ExprId),
    /// A comparison, which gives a bool, or for vectors a mask.
    Compare(Comparison, ExprId, ExprId),
    /// The operand as a value of this node's type.
    Convert(Conversion, ExprId),
    /// Whether both bools hold. The second is evaluated only if the first holds.
    And(ExprId, ExprId),
    /// Whether either bool holds. The second is evaluated only if the first fails.
    Or(ExprId, ExprId),
    /// `test ? then : otherwise`. With a mask, all three are evaluated, and it chooses for each bit.
    Conditional {
        /// A bool, or between vectors a mask.
        test: ExprId,
        /// Evaluated only if the test holds.
        then: ExprId,
        /// Evaluated only if it fails.
        otherwise: ExprId,
    },
    /// Finds the place `target`, evaluates `value`, and stores it there.
    Assign {
        /// The place.
        target: ExprId,
        /// What to store. It may use [`Expr::Previous`].
        value: ExprId,
        /// Whether the node gives what the scalar `target` held, as `x++` does, and not `value`.
        /// The target is then read once, before `value` is evaluated.
        postfix: bool,
    },
    /// Inside the value of an assignment, what its scalar target holds. `a[i] += x` assigns
    /// `Previous + x`, and so finds its element once.
    Previous,
    /// A call. One whose signature makes it a tail call must be the value of a `Return`.
    Call(Box<Call>),
    /// An intrinsic and its operands.
    Intrinsic(Box<Intrinsic>, Box<[ExprId]>),
    /// Runs a statement, then gives a value or none. Control may jump out of it, but not in.
    Sequence(StmtId, Option<ExprId>),
}

/// The parts of [`Expr::Call`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub(crate) callee: ExprId,
    pub(crate) args: Box<[ExprId]>,
    pub(crate) signature: Arc<Signature>,
    pub(crate) result: Option<VarId>,
}

/// A statement.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stmt {
    /// Evaluates an expression for its effects.
    Expr(ExprId),
    /// Starts the life of a variable, with a value or with none that may be read.
    Declare(VarId, Option<ExprId>),
    /// Statements in order.
    Block(Vec<StmtId>),
    /// A choice.
    If {
        /// A bool.
        test: ExprId,
        /// Runs if the test holds.
        then: StmtId,
        /// Runs if it fails.
        otherwise: Option<StmtId>,
    },
    /// A loop that tests first. With a step, it is C's `for`.
    While {
        /// A bool.
        test: ExprId,
        /// Evaluated after the body, and on `continue`.
        step: Option<ExprId>,
        /// Runs while the test holds.
        body: StmtId,
    },
    /// A loop that tests last.
    DoWhile {
        /// Runs once, and again while the test holds.
        body: StmtId,
        /// A bool.
        test: ExprId,
    },
    /// A jump to one of several labels.
    Switch(Box<Switch>),
    /// Leaves the innermost loop or switch whose body this is in.
    Break,
    /// Ends this iteration of the innermost loop whose body this is in.
    Continue,
    /// Where a label is.
    Label(Label),
    /// A jump.
    Goto(Label),
    /// Leaves the function, with a value unless its result is void. Reaching its end leaves it too,
    /// with a result that must not be used.
    Return(Option<ExprId>),
    /// Stops the program, for this reason.
    Trap(Box<str>),
}

/// The parts of [`Stmt::Switch`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    pub(crate) value: ExprId,
    pub(crate) cases: Vec<Case>,
    pub(crate) default: Option<Label>,
    pub(crate) body: StmtId,
    is_computed_goto: bool,
}

/// The values, read as signed, that take a [`Switch`] to one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    low: i64,
    high: i64,
    label: Label,
}

/// An expression or a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// An expression.
    Expr(ExprId),
    /// A statement.
    Stmt(StmtId),
}

impl Expr {
    /// Whether it can be assigned and has an address.
    pub fn is_place(&self) -> bool {
        use Expr::*;
        matches!(self, Var(_) | Global(_) | Deref(_) | Index { .. } | Field { .. })
    }

    /// Visits the children, in the order of evaluation.
    #[inline]
    pub fn for_each_child(&self, mut visit: impl FnMut(Node)) {
        if let Self::Sequence(first, _) = *self {
            visit(Node::Stmt(first));
        }
        let mut all = |ids: &[ExprId]| ids.iter().for_each(|&id| visit(Node::Expr(id)));
        match *self {
            Self::Const(_) | Self::Zero | Self::Previous => {}
            Self::Function(_) | Self::Var(_) | Self::Global(_) => {}
            Self::Deref(a) | Self::AddressOf(a) | Self::Field { record: a, .. } => all(&[a]),
            Self::Unary(_, a) | Self::Convert(_, a) => all(&[a]),
            Self::Binary(_, _, a, b) | Self::Compare(_, a, b) => all(&[a, b]),
            Self::And(a, b) | Self::Or(a, b) => all(&[a, b]),
            Self::Assign { target, value, .. } => all(&[target, value]),
            Self::Conditional { test, then, otherwise } => all(&[test, then, otherwise]),
            Self::Index { base, ref subscripts } => {
                [&[base], &**subscripts].into_iter().for_each(all)
            }
            Self::Call(ref call) => [&[call.callee], &*call.args].into_iter().for_each(all),
            Self::Intrinsic(_, ref operands) => all(operands),
            Self::Sequence(_, value) => all(value.as_slice()),
        }
    }

    /// The same operator on other operands, which `f` is asked for in the order of evaluation.
    pub fn map_operands(&self, mut f: impl FnMut(ExprId) -> ExprId) -> Self {
        let mut expr = self.clone();
        let mut all = |ids: &mut [ExprId]| ids.iter_mut().for_each(|id| *id = f(*id));
        let one = std::slice::from_mut;
        match &mut expr {
            Self::Const(_) | Self::Zero | Self::Previous => {}
            Self::Function(_) | Self::Var(_) | Self::Global(_) => {}
            Self::Deref(a) | Self::AddressOf(a) | Self::Field { record: a, .. } => all(one(a)),
            Self::Unary(_, a) | Self::Convert(_, a) => all(one(a)),
            Self::Binary(_, _, a, b) | Self::Compare(_, a, b) => {
                [a, b].map(one).into_iter().for_each(all)
            }
            Self::And(a, b) | Self::Or(a, b) => [a, b].map(one).into_iter().for_each(all),
            Self::Assign { target, value, .. } => {
                [target, value].map(one).into_iter().for_each(all)
            }
            Self::Conditional { test, then, otherwise } => {
                [test, then, otherwise].map(one).into_iter().for_each(all)
            }
            Self::Index { base, subscripts } => [one(base), subscripts].into_iter().for_each(all),
            Self::Call(call) => [one(&mut call.callee), &mut call.args].into_iter().for_each(all),
            Self::Intrinsic(_, operands) => all(operands),
            Self::Sequence(_, value) => all(value.as_mut_slice()),
        }
        expr
    }
}

impl Stmt {
    /// Visits the children, in the order that they first run.
    #[inline]
    pub fn for_each_child(&self, visit: impl FnMut(Node)) {
        let (expr, stmt) = (|id| Some(Node::Expr(id)), |id| Some(Node::Stmt(id)));
        let children = match *self {
            Self::Block(ref all) => return all.iter().copied().map(Node::Stmt).for_each(visit),
            Self::Expr(value) => [expr(value), None, None],
            Self::Declare(_, value) | Self::Return(value) => [value.and_then(expr), None, None],
            Self::If { test, then, otherwise } => {
                [expr(test), stmt(then), otherwise.and_then(stmt)]
            }
            Self::While { test, step, body } => [expr(test), stmt(body), step.and_then(expr)],
            Self::DoWhile { body, test } => [stmt(body), expr(test), None],
            Self::Switch(ref switch) => [expr(switch.value), stmt(switch.body), None],
            Self::Break | Self::Continue | Self::Label(_) | Self::Goto(_) | Self::Trap(_) => return,
        };
        children.into_iter().flatten().for_each(visit);
    }
}

impl Call {
    /// The pointer to the function.
    pub fn callee(&self) -> ExprId {
        self.callee
    }

    /// The arguments. Aggregates are passed by value.
    pub fn args(&self) -> &[ExprId] {
        &self.args
    }

    /// How the arguments and the result travel.
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// The nameless variable that receives an aggregate result.
    pub fn result(&self) -> Option<VarId> {
        self.result
    }
}

impl Switch {
    /// Jumps to the label of the case that holds the integer `value`, else to `default`, else past
    /// `body`. Cases must not overlap.
    pub fn new(value: ExprId, mut cases: Vec<Case>, default: Option<Label>, body: StmtId) -> Self {
        cases.sort_unstable_by_key(|case| case.low);
        Self { value, cases, default, body, is_computed_goto: false }
    }

    /// Sets whether its value is loaded from a [label](altitude_base::Global::label) of its function,
    /// so that some case always holds it.
    pub fn with_computed_goto(self, is_computed_goto: bool) -> Self {
        Self { is_computed_goto, ..self }
    }

    /// Whether it has been [marked](Self::with_computed_goto) as a computed `goto`.
    pub fn is_computed_goto(&self) -> bool {
        self.is_computed_goto
    }

    /// The integer that chooses.
    pub fn value(&self) -> ExprId {
        self.value
    }

    /// The cases, in increasing order.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// Where the values go that no case holds.
    pub fn default(&self) -> Option<Label> {
        self.default
    }

    /// The statement that `break` leaves.
    pub fn body(&self) -> StmtId {
        self.body
    }
}

impl Case {
    /// The values from `low` to `high`, both included, lead to `label`.
    pub fn new(low: i64, high: i64, label: Label) -> Self {
        Self { low, high, label }
    }

    /// The least value.
    pub fn low(self) -> i64 {
        self.low
    }

    /// The greatest value.
    pub fn high(self) -> i64 {
        self.high
    }

    /// Where they lead.
    pub fn label(self) -> Label {
        self.label
    }
}

impl From<ExprId> for Node {
    fn from(id: ExprId) -> Self {
        Self::Expr(id)
    }
}

impl From<StmtId> for Node {
    fn from(id: StmtId) -> Self {
        Self::Stmt(id)
    }
}

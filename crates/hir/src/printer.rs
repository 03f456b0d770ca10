//! The typed tree as text: a line for each node, indented under its parent.

use std::fmt::{self, Display, Formatter};

use altitude_base::{Access, Conversion, Declarations, FuncId, Intrinsic, Mode, Piece, Type};

use crate::{Expr, ExprId, Function, Module, Node, Stmt, StmtId, Types, VarId, Version};

/// Deeper lines are numbered and not indented further, or the text would grow with the square of
/// the depth.
const DEEPEST_INDENT: usize = 40;

/// The trees of all the functions of a verified `module`.
pub fn print(module: &Module) -> impl Display {
    fmt::from_fn(|f| {
        let printers = module.bodies().filter_map(|(id, _)| Printer::new(module, id));
        printers.enumerate().try_for_each(|(position, printer)| {
            write!(f, "{}{printer}", if position > 0 { "\n" } else { "" })
        })
    })
}

/// Shows one function: as a whole through [`Display`], or a node at a time.
#[derive(Clone, Copy, Debug)]
pub struct Printer<'a> {
    declarations: &'a Declarations,
    types: &'a Types,
    id: FuncId,
    function: &'a Function,
}

impl<'a> Printer<'a> {
    /// The printer of the function `id` of a verified `module`, if it has a body.
    pub fn new(module: &'a Module, id: FuncId) -> Option<Self> {
        let (declarations, types) = (module.declarations(), module.types());
        Some(Self { declarations, types, id, function: module.body(id)? })
    }

    /// The function's name, parameters and result.
    pub fn heading(&self) -> String {
        let function = self.function;
        let params: Vec<_> = function.params().iter().map(|&id| self.declaration(id)).collect();
        let name = self.declarations.function(self.id).name();
        let mut heading = format!("function {name}({})", params.join(", "));
        if function.result() != self.types.void() {
            heading += &format!(" -> {}", self.types.display(function.result(), Some(function)));
        }
        heading
    }

    /// The children of `node` that are shown, each with its role if position does not tell it.
    /// Implicit statements are left out, and so is the callee that a call's label names.
    pub fn children(&self, node: impl Into<Node>) -> Vec<(Option<&'static str>, Node)> {
        let (function, node) = (self.function, node.into());
        let mut children = Vec::new();
        function.for_each_child(node, |child| children.push((None, child)));
        let roles: &[_] = match node {
            Node::Expr(id) if self.callee(id).is_some() => return children.split_off(1),
            Node::Expr(_) => &[],
            Node::Stmt(id) => match function.stmt(id) {
                Stmt::If { .. } => &[None, Some("then"), Some("else")],
                Stmt::While { .. } => &[None, Some("do"), Some("step")],
                Stmt::DoWhile { .. } => &[None, Some("while")],
                _ => &[],
            },
        };
        children.iter_mut().zip(roles).for_each(|(child, &role)| child.0 = role);
        children.retain(|&(_, child)| !matches!(child, Node::Stmt(id) if function.is_implicit(id)));
        // An expression statement adds nothing to its expression.
        for (_, child) in &mut children {
            if let Node::Stmt(id) = *child
                && let Stmt::Expr(value) = *function.stmt(id)
            {
                *child = value.into();
            }
            if let Node::Expr(id) = *child
                && function.is_implied_deref(id, self.types)
            {
                *child = function.operands(id)[0].into();
            }
        }
        children
    }

    /// What `node` is, without its children or its type: `while`, `+`, `x`.
    pub fn label(&self, node: impl Into<Node>) -> String {
        match node.into() {
            Node::Expr(id) => self.expression(id),
            Node::Stmt(id) => self.statement(id),
        }
    }

    /// The type of `node`, if it has a value.
    pub fn ty(&self, node: impl Into<Node>) -> Option<String> {
        let Node::Expr(id) = node.into() else { return None };
        let ty = self.function.ty(id);
        (ty != self.types.void()).then(|| self.types.display(ty, Some(self.function)).to_string())
    }

    /// The name of a variable. A temporary goes by its number.
    pub fn variable(&self, id: VarId) -> String {
        self.function.variable(id).name().map_or_else(|| format!("%{id}"), |name| name.to_string())
    }

    fn declaration(&self, id: VarId) -> String {
        let ty = self.types.display(self.function.variable(id).ty(), Some(self.function));
        format!("{}: {ty}", self.variable(id))
    }

    fn callee(&self, id: ExprId) -> Option<FuncId> {
        let Expr::Call(call) = self.function.expr(id) else { return None };
        if let Expr::Function(callee) = *self.function.expr(call.callee()) {
            Some(callee)
        } else {
            None
        }
    }

    fn expression(&self, id: ExprId) -> String {
        let (function, types) = (self.function, self.types);
        let unsigned = |is_unsigned| if is_unsigned { " unsigned" } else { "" };
        let label = match *function.expr(id) {
            Expr::Const(value) if value.ty().is_integer() && !types.is_signed(function.ty(id)) => {
                value.unsigned().to_string()
            }
            Expr::Const(value) => value.to_string(),
            Expr::Zero => "zeros".into(),
            Expr::Function(callee) => self.declarations.function(callee).name().to_string(),
            Expr::Var(variable) => self.variable(variable),
            Expr::Global(global) => self.declarations.global(global).name().to_string(),
            Expr::Deref(_) => "deref".into(),
            Expr::Index { .. } => "[]".into(),
            Expr::Field { record, field } => {
                format!(".{}", types.fields(function.ty(record))[field as usize].name())
            }
            Expr::AddressOf(_) => "address of".into(),
            Expr::Unary(op, _) => {
                op.symbol(types.repr(function.ty(id)).unwrap_or(Type::I64)).into()
            }
            Expr::Binary(op, mode, ..) => {
                let mode = if mode == Mode::Checked { " checked" } else { "" };
                format!("{}{}{mode}", op.symbol(), unsigned(op.is_unsigned()))
            }
            Expr::Compare(test, ..) => format!("{}{}", test.symbol(), unsigned(test.is_unsigned())),
            Expr::Convert(Conversion::Bits, _) => "reinterpret".into(),
            Expr::Convert(Conversion::Splat, _) => "splat".into(),
            Expr::Convert(Conversion::Ramp, _) => "ramp".into(),
            Expr::Convert(Conversion::First, _) => "first lane".into(),
            Expr::Convert(Conversion::Lane(at), _) => format!("lane {at}"),
            Expr::Convert(Conversion::Signs, _) => "signs".into(),
            Expr::Convert(..) => "convert".into(),
            Expr::And(..) => "and".into(),
            Expr::Or(..) => "or".into(),
            Expr::Conditional { .. } => "?:".into(),
            Expr::Assign { postfix, .. } => if postfix { "= postfix" } else { "=" }.into(),
            Expr::Previous => "previous value".into(),
            Expr::Call(ref call) => {
                let keyword = if call.signature().is_tail_call() { "tail call" } else { "call" };
                match self.callee(id) {
                    Some(callee) => {
                        format!("{keyword} {}", self.declarations.function(callee).name())
                    }
                    None => keyword.into(),
                }
            }
            Expr::Intrinsic(ref intrinsic, _) => match &**intrinsic {
                Intrinsic::Print(pieces) => format!("print {}", Piece::template(pieces)),
                other => other.name().into(),
            },
            Expr::Sequence(..) => "sequence".into(),
        };
        match function.access(id) {
            Access::Volatile => label + " volatile",
            Access::Atomic => label + " atomic",
            _ => label,
        }
    }

    fn statement(&self, id: StmtId) -> String {
        let name = |label| self.function.label_name(label);
        match *self.function.stmt(id) {
            Stmt::Expr(_) => "evaluate".into(),
            Stmt::Declare(variable, _) => format!("declare {}", self.declaration(variable)),
            Stmt::Block(_) => match self.function.version(id) {
                Some(Version::Apart) => "block, with its arrays apart".into(),
                Some(Version::Fallback) => "block, as a fallback".into(),
                None => "block".into(),
            },
            Stmt::If { .. } => "if".into(),
            Stmt::While { .. } => "while".into(),
            Stmt::DoWhile { .. } => "do".into(),
            Stmt::Switch(_) => "switch".into(),
            Stmt::Break => "break".into(),
            Stmt::Continue => "continue".into(),
            Stmt::Label(label) => format!("{}:", name(label)),
            Stmt::Goto(label) => format!("goto {}", name(label)),
            Stmt::Return(_) => "return".into(),
            Stmt::Trap(ref reason) => format!("trap {reason:?}"),
        }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading())?;
        let body = self.function.body();
        let top = match self.function.stmt(body) {
            Stmt::Block(_) => self.children(body),
            _ => vec![(None, body.into())],
        };
        let mut pending = vec![top.into_iter()];
        while let Some(siblings) = pending.last_mut() {
            let Some((role, node)) = siblings.next() else {
                pending.pop();
                continue;
            };
            let depth = pending.len();
            write!(f, "{:1$}", "", 2 * depth.min(DEEPEST_INDENT))?;
            if depth > DEEPEST_INDENT {
                write!(f, "({depth}) ")?;
            }
            role.map_or(Ok(()), |role| write!(f, "{role}: "))?;
            f.write_str(&self.label(node))?;
            self.ty(node).map_or(Ok(()), |ty| write!(f, " : {ty}"))?;
            writeln!(f)?;
            pending.push(self.children(node).into_iter());
        }
        Ok(())
    }
}

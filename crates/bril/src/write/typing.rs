//! The Bril type of every variable, by unification over the whole module.
//!
//! A scalar type leaves two things open: what a pointer points to, and whether an `i32` is a
//! character or a number. Values that flow into each other form a class, and what is learnt of one
//! holds for all. Bril's memory is typed, so a class of pointers has one class of elements.

use altitude_base::{
    self as base, Arguments, Conversion, Diagnostic, Format, FuncId, Id, IdVec, Intrinsic, Outcome,
    Piece, Span, Symbol, define_id,
};
use altitude_lir::{Address, Constant, Function, Inst, Module, Op, Operand, Terminator, Var};
use rustc_hash::FxHashMap;

use super::unsupported;
use crate::syntax::TypeName;
use crate::types::Type;

define_id! {
    struct Node = "node";
}

/// What is known of a class.
#[derive(Clone, Copy, Default)]
struct Facts {
    scalar: Option<base::Type>,
    is_character: bool,
    pointee: Option<Node>,
    /// The size of an element that is allocated or indexed, for one that is never read or written.
    width: Option<u64>,
}

/// Two values that must have one type cannot.
struct Conflict;

pub(super) struct Typing {
    parents: IdVec<Node, Node>,
    facts: IdVec<Node, Facts>,
    /// A function's result, which the nodes of its variables follow.
    functions: FxHashMap<FuncId, Node>,
    /// The solution. A result that does not exist has no type.
    types: IdVec<Node, Option<(Type, u32)>>,
    reads_float_bits: bool,
}

impl Typing {
    pub(super) fn new(module: &Module) -> Result<Self, Diagnostic> {
        let (parents, facts, functions, types) = Default::default();
        let mut typing = Self { parents, facts, functions, types, reads_float_bits: false };
        for (id, function) in module.bodies() {
            let result = module.declarations().function(id).signature().result_type();
            let result = typing.node(result);
            typing.functions.insert(id, result);
            function.vars().for_each(|var| _ = typing.node(Some(function.ty(var))));
        }
        typing.constrain_entry(module);
        for (id, function) in module.bodies() {
            typing
                .constrain_function(module, id, function)
                .map_err(|span| unsupported(span, "memory that holds values of different types"))?;
        }
        typing.solve(module)?;
        Ok(typing)
    }

    pub(super) fn var(&self, function: FuncId, var: Var) -> Type {
        self.types[self.var_node(function, var)].expect("every variable was solved").0
    }

    /// The size in bytes of what `pointer` points to.
    pub(super) fn element_size(&self, function: FuncId, pointer: Var) -> u32 {
        self.types[self.var_node(function, pointer)].expect("every variable was solved").1
    }

    pub(super) fn result(&self, function: FuncId) -> Option<Type> {
        self.types[*self.functions.get(&function)?].map(|(ty, _)| ty)
    }

    /// Whether the program can tell one NaN from another.
    pub(super) fn reads_float_bits(&self) -> bool {
        self.reads_float_bits
    }

    fn constrain_entry(&mut self, module: &Module) {
        let Some(entry) = module.declarations().entry() else { return };
        let id = entry.function();
        let Some(function) = module.body(id) else { return };
        if let Arguments::Named(names) = entry.arguments() {
            for (&param, &(_, format)) in function.params().iter().zip(names) {
                self.facts_mut(self.var_node(id, param)).is_character |=
                    format == Some(Format::Char);
            }
        }
        self.facts_mut(self.functions[&id]).is_character |=
            entry.outcome() == Outcome::Print(Format::Char);
    }

    /// Fails with the place of a conflict.
    fn constrain_function(
        &mut self,
        module: &Module,
        id: FuncId,
        function: &Function,
    ) -> Result<(), Span> {
        for block in function.blocks() {
            for inst in function.insts(block) {
                self.constrain(module, id, inst).map_err(|Conflict| inst.span())?;
            }
            let (a, b) = match *function.terminator(block) {
                Terminator::Return(Some(value)) => (self.functions[&id], self.operand(id, value)),
                Terminator::Branch { left, right, .. } => {
                    (self.operand(id, left), self.operand(id, right))
                }
                _ => continue,
            };
            self.unify(a, b).map_err(|Conflict| function.terminator_span(block))?;
        }
        Ok(())
    }

    fn constrain(&mut self, module: &Module, id: FuncId, inst: &Inst) -> Result<(), Conflict> {
        let dest = match inst.dest() {
            Some(dest) => self.var_node(id, dest),
            None => self.node(None),
        };
        match inst.op().map(|operand| self.operand(id, operand)) {
            Op::Copy(a) => self.unify(dest, a)?,
            Op::Select(_, a, b) => self.unify(dest, a).and(self.unify(dest, b))?,
            Op::Compare(_, a, b) => self.unify(a, b)?,
            Op::Convert(Conversion::Bits, _, from) => {
                self.reads_float_bits |= self.facts_mut(from).scalar == Some(base::Type::F64);
            }
            Op::Address(at) => {
                self.element(at);
                self.unify(dest, at.base())?;
            }
            Op::Load(_, _, at) => {
                let element = self.element(at);
                self.unify(element, dest)?;
            }
            Op::Store(_, at, value) => {
                let element = self.element(at);
                self.unify(element, value)?;
            }
            Op::Call(call) => {
                let Some((callee, body)) = direct_callee(module, inst.op()) else { return Ok(()) };
                for (&param, &arg) in body.params().iter().zip(call.args()) {
                    self.unify(self.var_node(callee, param), arg)?;
                }
                self.unify(dest, self.functions[&callee])?;
            }
            Op::Intrinsic(what, operands) => match (&*what, inst.op()) {
                (Intrinsic::Opaque(_), _) => self.unify(dest, operands[0])?,
                (Intrinsic::CodePoint, _) => self.facts_mut(dest).is_character = true,
                (Intrinsic::Alloc, Op::Intrinsic(_, given)) => {
                    let width = given[1].constant().and_then(Constant::scalar);
                    let element = self.element(Address::at(dest));
                    self.facts_mut(element).width = width.map(|width| width.unsigned());
                }
                (Intrinsic::Print(pieces), _) => {
                    for (format, operand) in pieces.iter().filter_map(Piece::format).zip(operands) {
                        self.facts_mut(operand).is_character |= format == Format::Char;
                    }
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    /// The class of what `at` points to.
    fn element(&mut self, at: Address<Node>) -> Node {
        let element = self.facts_mut(at.base()).pointee.unwrap_or_else(|| self.node(None));
        self.facts_mut(at.base()).pointee = Some(element);
        let facts = self.facts_mut(element);
        facts.width = facts.width.or(at.index().map(|(_, width)| width.into()));
        element
    }

    fn unify(&mut self, a: Node, b: Node) -> Result<(), Conflict> {
        let mut pending = Some((a, b));
        while let Some((a, b)) = pending {
            let (a, b) = (self.root(a), self.root(b));
            if a == b {
                break;
            }
            let (ours, theirs) = (self.facts[a], self.facts[b]);
            if ours.scalar.zip(theirs.scalar).is_some_and(|(ours, theirs)| ours != theirs) {
                return Err(Conflict);
            }
            self.parents[b] = a;
            self.facts[a] = Facts {
                scalar: ours.scalar.or(theirs.scalar),
                is_character: ours.is_character || theirs.is_character,
                pointee: ours.pointee.or(theirs.pointee),
                width: ours.width.or(theirs.width),
            };
            pending = ours.pointee.zip(theirs.pointee);
        }
        Ok(())
    }

    fn solve(&mut self, module: &Module) -> Result<(), Diagnostic> {
        self.types = IdVec::filled(None, self.facts.len());
        for (id, function) in module.bodies() {
            let (prototype, result) = (module.declarations().function(id), self.functions[&id]);
            let vars: Vec<_> = function.vars().map(|var| self.var_node(id, var)).collect();
            for node in prototype.signature().result().map(|_| result).into_iter().chain(vars) {
                let ty = self.resolve(node).map_err(|what| unsupported(prototype.span(), what))?;
                let element = self.facts_mut(node).pointee.map(|pointee| *self.facts_mut(pointee));
                self.types[node] = Some((ty, element.unwrap_or_default().scalar().size()));
            }
        }
        Ok(())
    }

    fn resolve(&mut self, node: Node) -> Result<Type, &'static str> {
        let (mut facts, mut depth) = (*self.facts_mut(node), 0);
        let primitive = loop {
            match facts.scalar() {
                base::Type::Ptr => {}
                base::Type::Bool => break Type::BOOL,
                base::Type::F64 => break Type::FLOAT,
                base::Type::I32 if facts.is_character => break Type::CHAR,
                scalar if scalar.is_integer() => break Type::INT,
                _ => return Err("a float of 32 bits"),
            }
            depth = TypeName::deeper(depth).map_err(|_| "a recursive pointer type")?;
            facts = facts.pointee.map(|pointee| *self.facts_mut(pointee)).unwrap_or_default();
        };
        Ok((0..depth).fold(primitive, |ty, _| ty.pointer()))
    }

    fn node(&mut self, scalar: Option<base::Type>) -> Node {
        let node = self.facts.push(Facts { scalar, ..Facts::default() });
        self.parents.push(node)
    }

    fn var_node(&self, function: FuncId, var: Var) -> Node {
        Node::new(self.functions[&function].index() + 1 + var.index())
    }

    /// A constant takes whatever type its place asks for, so each occurrence is a class of its own.
    fn operand(&mut self, function: FuncId, operand: Operand) -> Node {
        match operand {
            Operand::Var(var) => self.var_node(function, var),
            Operand::Const(constant) => self.node(Some(constant.ty())),
        }
    }

    fn facts_mut(&mut self, node: Node) -> &mut Facts {
        let root = self.root(node);
        &mut self.facts[root]
    }

    fn root(&mut self, mut node: Node) -> Node {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }
}

impl Facts {
    fn scalar(self) -> base::Type {
        self.scalar.unwrap_or(match self.width {
            Some(1) => base::Type::Bool,
            Some(4) => base::Type::I32,
            _ => base::Type::I64,
        })
    }
}

/// The function that `op` calls by name, if it has a body and takes just what it is given.
pub(super) fn direct_callee<'a>(
    module: &'a Module,
    op: &Op<Operand>,
) -> Option<(FuncId, &'a Function)> {
    let Op::Call(call) = op else { return None };
    let Constant::Symbol(Symbol::Function(id)) = call.callee().constant()? else { return None };
    let (ours, theirs) = (call.signature(), module.declarations().function(id).signature());
    let by_value = |param: &base::Param| matches!(param.passing(), base::Passing::ByValue(_));
    let fits = ours.params() == theirs.params()
        && ours.result() == theirs.result()
        && !ours.params().iter().chain(ours.result()).any(by_value);
    module.body(id).filter(|_| fits).map(|body| (id, body))
}

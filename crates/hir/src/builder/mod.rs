//! Building trees from the leaves up.

mod calls;
mod constants;
mod control;
mod never;

use std::borrow::BorrowMut;
use std::sync::Arc;

use altitude_base::owner::Owner;
use altitude_base::{
    Access, BinOp, Comparison, Conversion, Declarations, FuncId, Global, GlobalId, Intrinsic, Mode,
    Name, Prototype, Scalar, Signature, Span, Symbol, Type, UnOp,
};
use rustc_hash::FxHashMap;

use crate::{Expr, ExprId, Function, Label, Module, Stmt, StmtId, TypeId, TypeKind, Types, VarId};

/// Builds a [`Module`], one function at a time or one inside another, and works out the type of each node.
///
/// It refuses nothing: [`verify`](crate::verify) says what is wrong with the result, and where.
///
/// It can also [`open`](Self::open) a finished function, to add nodes to it. `M` and `F` are then
/// references, and it has the methods that need no new type and no declaration.
#[derive(Debug)]
pub struct Builder<M = Module, F = Function> {
    module: M,
    /// Between functions this is scratch space, for expressions that are only typed or folded.
    function: F,
    current: Option<FuncId>,
    /// The functions that wait for the current one to end, the innermost last.
    suspended: Vec<(FuncId, Function)>,
    span: Span,
    symbol_types: FxHashMap<Symbol, TypeId>,
    signatures: FxHashMap<TypeId, Arc<Signature>>,
}

impl Builder {
    /// A builder of an empty module.
    pub fn new() -> Self {
        let types = Types::new();
        let scratch = Function::new(types.void(), Owner::next(|_| false));
        Self::on(Module { code: altitude_base::Module::new(), types }, scratch)
    }

    /// The finished module.
    pub fn finish(mut self) -> Module {
        self.module.keep_reentered_variables_in_memory();
        self.module
    }

    /// The types, to add to.
    pub fn types_mut(&mut self) -> &mut Types {
        &mut self.module.types
    }

    /// The declarations so far.
    pub fn declarations(&self) -> &Declarations {
        self.module.declarations()
    }

    /// The declarations, to set linkage, initial contents or the entry.
    pub fn declarations_mut(&mut self) -> &mut Declarations {
        self.module.declarations_mut()
    }

    /// Declares an exported function of the function type `ty`.
    pub fn declare_function(&mut self, name: impl Into<Name>, ty: TypeId) -> FuncId {
        let mut prototype = Prototype::new(name, self.signature(ty));
        prototype.set_span(self.span);
        let id = self.declarations_mut().add_function(prototype);
        self.symbol_types.insert(Symbol::Function(id), ty);
        id
    }

    /// Gives the function `id` the function type `ty`, for one that was used before that was known.
    pub fn retype_function(&mut self, id: FuncId, ty: TypeId) {
        if let Some(known) = self.symbol_types.get_mut(&Symbol::Function(id)) {
            *known = ty;
            let signature = self.signature(ty);
            self.declarations_mut().function_mut(id).set_signature(signature);
        }
    }

    /// Declares an internal global of type `ty`, which starts as zeros.
    pub fn declare_global(&mut self, name: impl Into<Name>, ty: TypeId) -> GlobalId {
        let size = self.types().size(ty).unwrap_or(0);
        let mut global = Global::new(name, size, self.types().align(ty));
        global.set_span(self.span);
        let id = self.declarations_mut().add_global(global);
        self.symbol_types.insert(Symbol::Global(id), ty);
        id
    }

    /// Starts the body of the function `id`, and returns its parameters. Those that `names` does
    /// not reach have no name.
    ///
    /// They are the first variables, in order, so the function's type can already name one as a
    /// run-time extent: parameter `n` is `VarId::new(n)`.
    ///
    /// A function that has been begun and not ended waits until this one ends, so a lambda can be
    /// built where it is met. Neither can use the other's variables or nodes.
    pub fn begin(
        &mut self,
        id: FuncId,
        names: impl IntoIterator<Item = (impl Into<Name>, Span)>,
    ) -> Vec<VarId> {
        let ty = self.symbol_type(Symbol::Function(id));
        let TypeKind::Function { params, result, .. } = self.module.types.kind(ty) else {
            return Vec::new();
        };
        let own = Function::new(*result, self.next_owner());
        let outer = std::mem::replace(&mut self.function, own);
        self.suspended.extend(self.current.replace(id).map(|id| (id, outer)));
        let mut names = names.into_iter().map(|(name, span)| (Some(name.into()), span));
        for &ty in params {
            let (name, span) = names.next().unwrap_or((None, self.span));
            let param = self.function.add_variable(name, ty, span);
            self.function.params.push(param);
        }
        self.function.params.clone()
    }

    /// Ends the function that was begun last.
    pub fn end(&mut self, body: StmtId) {
        let (resumed, next) = self.suspended.pop().unzip();
        let next = next.unwrap_or_else(|| Function::new(self.types().void(), self.function.owner));
        let mut function = Function { body, ..std::mem::replace(&mut self.function, next) };
        // What a front end has replaced is still the program as written.
        if let Some(description) = &mut function.debug {
            description.replaced.clear();
        }
        if let Some(id) = std::mem::replace(&mut self.current, resumed) {
            self.module.code.define(id, function);
        }
    }

    fn next_owner(&self) -> Owner {
        let open = self.suspended.iter().map(|(_, function)| function.owner);
        Owner::next(move |owner| {
            owner == self.function.owner || open.clone().any(|open| open == owner)
        })
    }

    /// The place that is the global `id`.
    pub fn global(&mut self, id: GlobalId) -> ExprId {
        self.expr(Expr::Global(id), self.symbol_type(Symbol::Global(id)))
    }

    /// A pointer to the function `id`.
    pub fn function_pointer(&mut self, id: FuncId) -> ExprId {
        let function = self.symbol_type(Symbol::Function(id));
        let ty = self.types_mut().pointer(function);
        self.expr(Expr::Function(id), ty)
    }

    /// `base[i][j]…`, where `base` is an array, or a pointer with one subscript.
    pub fn index(&mut self, base: ExprId, subscripts: impl IntoIterator<Item = ExprId>) -> ExprId {
        let (subscripts, base_type): (Box<[_]>, _) =
            (subscripts.into_iter().collect(), self.ty(base));
        let ty = self.types_mut().subscripted(base_type, subscripts.len());
        self.expr_or_void(Expr::Index { base, subscripts }, ty)
    }

    /// `&place`.
    pub fn address_of(&mut self, place: ExprId) -> ExprId {
        let target = self.ty(place);
        let ty = self.types_mut().pointer(target);
        self.expr(Expr::AddressOf(place), ty)
    }

    fn symbol_type(&self, symbol: Symbol) -> TypeId {
        self.symbol_types.get(&symbol).copied().unwrap_or(self.types().void())
    }

    /// Only a signature that could be worked out is kept: a record may be defined later.
    fn signature(&mut self, function: TypeId) -> Arc<Signature> {
        if let Some(known) = self.signatures.get(&function) {
            return known.clone();
        }
        let Some(signature) = self.types().signature(function, &[]) else { return Arc::default() };
        self.signatures.entry(function).or_insert(signature.into()).clone()
    }
}

impl<'a> Builder<&'a Types, &'a mut Function> {
    /// A builder of further nodes of `function`. They run once [`Function::replace_stmt`] has put
    /// them in its tree.
    pub fn open(function: &'a mut Function, types: &'a Types) -> Self {
        Self::on(types, function)
    }
}

impl<M: AsRef<Types>, F: BorrowMut<Function>> Builder<M, F> {
    fn on(module: M, function: F) -> Self {
        let (symbol_types, signatures) = Default::default();
        Self {
            module,
            function,
            current: None,
            suspended: Vec::new(),
            span: Span::NONE,
            symbol_types,
            signatures,
        }
    }

    /// Says where everything built from now on comes from.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// The types so far.
    pub fn types(&self) -> &Types {
        self.module.as_ref()
    }

    /// The function being built.
    pub fn function(&self) -> &Function {
        self.function.borrow()
    }

    /// The function being built, for what the builder has no method.
    pub fn function_mut(&mut self) -> &mut Function {
        self.function.borrow_mut()
    }

    /// The type of `expr`.
    pub fn ty(&self, expr: ExprId) -> TypeId {
        self.function().exprs.get(expr).map_or(self.types().void(), |node| node.ty)
    }

    /// Adds a local variable. It holds nothing that may be read until it is assigned.
    pub fn variable(&mut self, name: impl Into<Name>, ty: TypeId) -> VarId {
        self.function.borrow_mut().add_variable(Some(name.into()), ty, self.span)
    }

    /// Adds a local variable without a name.
    pub fn temporary(&mut self, ty: TypeId) -> VarId {
        self.function.borrow_mut().add_variable(None, ty, self.span)
    }

    /// Adds a label, for a [`Stmt::Label`] to place.
    pub fn label(&mut self, name: impl Into<Name>) -> Label {
        self.function.borrow_mut().add_label(name)
    }

    /// Any statement.
    pub fn stmt(&mut self, stmt: Stmt) -> StmtId {
        let stmt = self.with_fitted_operand(stmt);
        self.function.borrow_mut().add_stmt(stmt, self.span)
    }

    /// A statement that the language puts there: see [`Function::is_implicit`].
    pub fn implicit(&mut self, stmt: Stmt) -> StmtId {
        let id = self.stmt(stmt);
        self.function.borrow_mut().stmts[id].implicit = true;
        id
    }

    /// The declaration of a variable that starts at zero, though the program gives it no value. It
    /// `is_implicit` if the program does not even declare it.
    #[doc(hidden)]
    pub fn declare_zeroed(&mut self, variable: VarId, is_implicit: bool) -> StmtId {
        let zero = self.zero(self.function().variable(variable).ty());
        let id = self.stmt(Stmt::Declare(variable, Some(zero)));
        let node = &mut self.function.borrow_mut().stmts[id];
        (node.is_bare, node.implicit) = (true, is_implicit);
        id
    }

    /// Any expression, of type `ty`.
    pub fn expr(&mut self, expr: Expr, ty: TypeId) -> ExprId {
        self.function.borrow_mut().add_expr(expr, ty, self.span)
    }

    /// The constant `value`, of the scalar type `ty`.
    pub fn constant(&mut self, value: impl Into<Scalar>, ty: TypeId) -> ExprId {
        self.expr(Expr::Const(value.into()), ty)
    }

    /// The constant `value`, wrapped into the integer, bool or pointer type `ty`, or rounded to a float.
    pub fn int(&mut self, value: i64, ty: TypeId) -> ExprId {
        self.constant(Scalar::int(self.types().repr(ty).unwrap_or(Type::I64), value), ty)
    }

    /// `true` or `false`.
    pub fn bool(&mut self, value: bool) -> ExprId {
        self.constant(value, self.types().plain(Type::Bool))
    }

    /// The zero of a scalar type, or an [`Expr::Zero`].
    pub fn zero(&mut self, ty: TypeId) -> ExprId {
        let zero = self.types().repr(ty).map_or(Expr::Zero, |repr| Expr::Const(Scalar::zero(repr)));
        self.expr(zero, ty)
    }

    /// The place that is the variable `id`.
    pub fn var(&mut self, id: VarId) -> ExprId {
        let ty = self.function().variables.get(id).map_or(self.types().void(), |var| var.ty());
        self.expr(Expr::Var(id), ty)
    }

    /// `*pointer`.
    pub fn deref(&mut self, pointer: ExprId) -> ExprId {
        if self.never_ends(pointer) {
            return pointer;
        }
        let ty = self.types().target(self.ty(pointer));
        self.expr_or_void(Expr::Deref(pointer), ty)
    }

    /// The field of `record` at position `field`.
    pub fn field(&mut self, record: ExprId, field: usize) -> ExprId {
        if self.never_ends(record) {
            return record;
        }
        let ty = self.types().fields(self.ty(record)).get(field).map(|field| field.ty());
        self.expr_or_void(Expr::Field { record, field: field as u32 }, ty)
    }

    /// `place`, read and written with `access`.
    pub fn with_access(&mut self, place: ExprId, access: Access) -> ExprId {
        if self.function().exprs.get(place).is_none() {
            return place;
        }
        let (expr, span) = (self.function().expr(place).clone(), self.function().span(place));
        let ty = self.ty(place);
        self.function_mut().add_place(expr, ty, access, span)
    }

    /// `op operand`.
    pub fn unary(&mut self, op: UnOp, operand: ExprId) -> ExprId {
        if self.never_ends(operand) {
            return operand;
        }
        self.expr(Expr::Unary(op, operand), self.ty(operand))
    }

    /// `left op right`, in [`Mode::Plain`].
    pub fn binary(&mut self, op: BinOp, left: ExprId, right: ExprId) -> ExprId {
        self.binary_in(Mode::Plain, op, left, right)
    }

    /// `left op right`, in `mode`. A sum, a difference or a product in `Mode::Checked` is what
    /// [`checked`](Self::checked) makes.
    pub fn binary_in(&mut self, mode: Mode, op: BinOp, left: ExprId, right: ExprId) -> ExprId {
        let (left, right) = self.unified(left, right);
        if self.never_ends(left) {
            return left;
        } else if mode == Mode::Checked && !op.divides() {
            return self.checked(op, left, right);
        }
        self.expr(Expr::Binary(op, mode, left, right), self.ty(left))
    }

    /// `left test right`.
    pub fn compare(&mut self, test: Comparison, left: ExprId, right: ExprId) -> ExprId {
        let (left, right) = self.unified(left, right);
        if self.never_ends(left) {
            return left;
        }
        let truth = self.types().repr(self.ty(left)).map_or(Type::Bool, Type::truth);
        self.expr(Expr::Compare(test, left, right), self.types().plain(truth))
    }

    /// `left and right`.
    pub fn and(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let [left, right] =
            [left, right].map(|operand| self.fitted(operand, self.types().plain(Type::Bool)));
        self.expr(Expr::And(left, right), self.ty(left))
    }

    /// `left or right`.
    pub fn or(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let [left, right] =
            [left, right].map(|operand| self.fitted(operand, self.types().plain(Type::Bool)));
        self.expr(Expr::Or(left, right), self.ty(left))
    }

    /// `test ? then : otherwise`.
    pub fn conditional(&mut self, test: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        let test = self.fitted(test, self.types().plain(Type::Bool));
        let (then, otherwise) = self.unified(then, otherwise);
        self.expr(Expr::Conditional { test, then, otherwise }, self.ty(then))
    }

    /// The scalar `value` as one of type `to`, by the signs of the two types. It is `value` itself
    /// if they are the same, and a comparison with zero if `to` is bool.
    pub fn convert(&mut self, value: ExprId, to: TypeId) -> ExprId {
        let value = self.fitted(value, to);
        let (types, from) = (self.types(), self.ty(value));
        let word = types.plain(Type::I64);
        let by_sign =
            |ty| if types.is_signed(ty) { Conversion::Signed } else { Conversion::Unsigned };
        let (how, value) = match (types.repr(from), types.repr(to)) {
            _ if from == to => return value,
            (source, Some(Type::Bool)) if source != Some(Type::Bool) => {
                let zero = self.zero(from);
                return self.expr(Expr::Compare(Comparison::Ne, value, zero), to);
            }
            (source, target) if source == target => (Conversion::Bits, value),
            (Some(Type::Ptr), Some(Type::I64)) => (Conversion::Bits, value),
            (Some(Type::Ptr), _) => (Conversion::Signed, self.convert(value, word)),
            (_, Some(Type::Ptr)) => (Conversion::Bits, self.convert(value, word)),
            (Some(source), Some(target)) if source.is_float() && target.is_integer() => {
                (by_sign(to), value)
            }
            (Some(source), _) if source.is_float() => (Conversion::Signed, value),
            _ => (by_sign(from), value),
        };
        self.expr(Expr::Convert(how, value), to)
    }

    /// `target = value`. For `target += x`, make `value` from [`previous`](Self::previous).
    pub fn assign(&mut self, target: ExprId, value: ExprId) -> ExprId {
        let value = self.fitted(value, self.ty(target));
        self.expr(Expr::Assign { target, value, postfix: false }, self.ty(target))
    }

    /// As [`assign`](Self::assign), but it gives what `target` held before, as `x++` does.
    pub fn assign_postfix(&mut self, target: ExprId, value: ExprId) -> ExprId {
        let value = self.fitted(value, self.ty(target));
        self.expr(Expr::Assign { target, value, postfix: true }, self.ty(target))
    }

    /// What `target` holds, for use in the value that is assigned to it.
    pub fn previous(&mut self, target: ExprId) -> ExprId {
        self.expr(Expr::Previous, self.ty(target))
    }

    /// An intrinsic applied to `operands`.
    pub fn intrinsic(
        &mut self,
        what: Intrinsic,
        operands: impl IntoIterator<Item = ExprId>,
    ) -> ExprId {
        let ty = what.result_type().map(|repr| self.types().plain(repr));
        self.expr_or_void(Expr::Intrinsic(Box::new(what), operands.into_iter().collect()), ty)
    }

    /// Runs `first`, then gives `value` or none.
    pub fn sequence(&mut self, first: StmtId, value: Option<ExprId>) -> ExprId {
        self.expr_or_void(Expr::Sequence(first, value), value.map(|value| self.ty(value)))
    }

    fn expr_or_void(&mut self, expr: Expr, ty: Option<TypeId>) -> ExprId {
        self.expr(expr, ty.unwrap_or(self.types().void()))
    }
}

impl AsRef<Types> for Module {
    fn as_ref(&self) -> &Types {
        &self.types
    }
}

impl AsRef<Types> for Types {
    fn as_ref(&self) -> &Types {
        self
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

//! What a debugger is told about a program, in its source language's terms.
//!
//! A module's [`DebugInfo`] has the types and the globals. Each function's body carries its own
//! [`Subprogram`], which so outlives the function once that has been inlined and removed.
//!
//! None of this bears on the code. An id that belongs to another module is read as void, or as a
//! variable that is optimized out.
//!
//! If a front end adds no type here, descriptions are derived from the tree's types and the symbol
//! table, by `hir::Module::describe`.
//!
//! | to describe | call |
//! | --- | --- |
//! | a type | `DebugInfo::add_type`, and `define_type` to complete a record that mentions itself |
//! | a variable at file scope | `DebugInfo::describe_global` |
//! | a function | `hir::Function::describe`, once its body has been begun |
//! | a parameter or a local | `hir::Function::describe_variable` |
//! | a `static` local | `hir::Function::describe_static` |
//! | a block | `Variable::with_scope`, with the block's span. Blocks nest as their spans do |
//! | a variable-length array | `Length::Variable` for its length, and `Variable::with_indirection` for the pointer to it |

mod types;

use std::collections::BTreeMap;

pub use self::types::{Encoding, Length, Member, Qualifier, Type, TypeId};
use crate::{GlobalId, IdVec, Name, Span, define_id};

define_id! {
    /// A parameter or an automatic variable of a [`Subprogram`].
    pub struct LocalId = "local";
}

/// The types of a module's source, and the variables at its file scope.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    types: IdVec<TypeId, Type>,
    globals: BTreeMap<GlobalId, Variable>,
}

/// A function as the source has it.
#[derive(Clone, Debug)]
pub struct Subprogram {
    name: Name,
    ty: TypeId,
    span: Span,
    locals: IdVec<LocalId, Variable>,
    statics: Vec<(GlobalId, Variable)>,
}

/// A variable as the source has it.
#[derive(Clone, Debug)]
pub struct Variable {
    name: Option<Name>,
    ty: TypeId,
    span: Span,
    scope: Span,
    is_parameter: bool,
    is_indirect: bool,
}

impl DebugInfo {
    /// Adds a type. Equal types are not merged, so a front end should remember the ids of its own.
    pub fn add_type(&mut self, ty: Type) -> TypeId {
        self.types.push(ty)
    }

    /// Puts `ty` in the place of the type `id`. A record that mentions itself is first added as
    /// incomplete, and defined once its members have types.
    pub fn define_type(&mut self, id: TypeId, ty: Type) {
        if let Some(old) = self.types.get_mut(id) {
            *old = ty;
        }
    }

    /// The type `id`.
    pub fn ty(&self, id: TypeId) -> &Type {
        self.types.get(id).unwrap_or(&Type::Void)
    }

    /// Says that the global `id` is this variable at file scope.
    pub fn describe_global(&mut self, id: GlobalId, variable: Variable) {
        self.globals.insert(id, variable);
    }

    /// The variable at file scope that the global `id` is.
    pub fn global(&self, id: GlobalId) -> Option<&Variable> {
        self.globals.get(&id)
    }

    /// The variables at file scope, in the order of their globals. Some of those may have been removed.
    #[doc(hidden)]
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Variable)> {
        self.globals.iter().map(|(&id, variable)| (id, variable))
    }

    /// Whether nothing has been described.
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }
}

impl Subprogram {
    /// The function `name`, of the [function type](Type::Function) `ty`. Its name stands at `span`.
    pub fn new(name: impl Into<Name>, ty: TypeId, span: Span) -> Self {
        Self { name: name.into(), ty, span, locals: IdVec::new(), statics: Vec::new() }
    }

    /// Adds a parameter, after those before it, or an automatic variable.
    #[doc(hidden)]
    pub fn add_local(&mut self, variable: Variable) -> LocalId {
        self.locals.push(variable)
    }

    /// Adds a variable that is held in the global `id`.
    #[doc(hidden)]
    pub fn add_static(&mut self, id: GlobalId, variable: Variable) {
        self.statics.push((id, variable));
    }

    /// The name in the source, which its symbol need not have.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The type.
    pub fn ty(&self) -> TypeId {
        self.ty
    }

    /// Where its name stands.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The parameters and the automatic variables.
    pub fn locals(&self) -> &IdVec<LocalId, Variable> {
        &self.locals
    }

    /// The variables that are held in globals.
    pub fn statics(&self) -> &[(GlobalId, Variable)] {
        &self.statics
    }
}

impl Variable {
    /// The variable `name`, which is declared at `span`. One without a name is the compiler's own,
    /// such as the [length](Length::Variable) of an array.
    pub fn new(name: Option<Name>, ty: TypeId, span: Span) -> Self {
        Self { name, ty, span, scope: Span::NONE, is_parameter: false, is_indirect: false }
    }

    /// Sets the text of the block that declares it. Blocks nest as their texts do. Without one, a
    /// local belongs to its whole function.
    pub fn with_scope(self, scope: Span) -> Self {
        Self { scope, ..self }
    }

    /// Sets whether it is a parameter.
    pub fn with_parameter(self, is_parameter: bool) -> Self {
        Self { is_parameter, ..self }
    }

    /// Sets whether the code holds only its address, as it does for a variable-length array.
    pub fn with_indirection(self, is_indirect: bool) -> Self {
        Self { is_indirect, ..self }
    }

    /// The name, unless it is the compiler's own.
    pub fn name(&self) -> Option<&Name> {
        self.name.as_ref()
    }

    /// The type.
    pub fn ty(&self) -> TypeId {
        self.ty
    }

    /// Where it is declared.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The text of its block, or [`Span::NONE`] if it belongs to its whole function.
    pub fn scope(&self) -> Span {
        if self.is_parameter { Span::NONE } else { self.scope }
    }

    /// Whether it is a parameter.
    pub fn is_parameter(&self) -> bool {
        self.is_parameter
    }

    /// Whether the code holds only its address.
    pub fn is_indirect(&self) -> bool {
        self.is_indirect
    }
}

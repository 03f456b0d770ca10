//! Inline functions that ask about their caller's arguments, as the wrappers of `_FORTIFY_SOURCE` do.
//!
//! GCC answers `__builtin_va_arg_pack` and `__builtin_object_size` once it has inlined the function.
//! Here such a function is a *template*, and is translated anew for each kind of call. An *instance*
//! has a parameter for each argument that `...` stood for, and knows the sizes of the objects that its
//! caller passes.

use altitude_base::{FuncId, Id, Inlining, Linkage, Span};
use altitude_hir::Expr;
use rustc_hash::FxHashMap;

use crate::entities::EntityId;
use crate::report::{Checked, fail};
use crate::syntax::ast::{self, FunctionDefinition};
use crate::translator::Translator;
use crate::types::{FunctionType, Kind, Ty};
use crate::typing::{Room, Value};

/// More arguments than this come of a template that calls itself with ever more arguments.
const MOST_ARGUMENTS: usize = 256;

#[derive(Default)]
pub(crate) struct Templates<'a> {
    definitions: FxHashMap<EntityId, (&'a FunctionDefinition, Ty)>,
    made: FxHashMap<(EntityId, Vec<Ty>, Vec<Room>), FuncId>,
    /// The instances that have been called, and are yet to be translated.
    wanted: Vec<(EntityId, Instance)>,
}

pub(crate) struct Instance {
    pub(super) function: FuncId,
    /// The types of the arguments after the fixed ones.
    pub(super) extra: Vec<Ty>,
    /// One for each fixed parameter.
    pub(super) rooms: Vec<Room>,
}

impl<'a> Translator<'a> {
    fn exprs_of(
        &self,
        definition: &FunctionDefinition,
    ) -> impl Iterator<Item = &'a ast::Expr> + use<'a> {
        let ast = self.ast;
        definition.exprs.clone().map(|number| &ast.exprs[ast::ExprId::new(number)].0)
    }

    /// Makes the function `id` a template, if it must be one, and tells whether it did.
    pub(super) fn add_template(
        &mut self,
        id: EntityId,
        definition: &'a FunctionDefinition,
        ty: Ty,
    ) -> bool {
        let (is_inline, has_no_address) = (
            self.ast.specifiers[definition.specifiers].is_inline,
            self.entities.has_inline_definition(id),
        );
        let asks = |expr: &ast::Expr| match *expr {
            ast::Expr::Name(name) => match self.spelling(name).strip_prefix("__builtin_") {
                Some("va_arg_pack" | "va_arg_pack_len") => true,
                Some("object_size" | "dynamic_object_size") => has_no_address,
                _ => false,
            },
            _ => false,
        };
        let is_template = is_inline && self.exprs_of(definition).any(asks);
        if is_template {
            self.templates.definitions.insert(id, (definition, ty));
        }
        is_template
    }

    pub(crate) fn is_template(&self, id: EntityId) -> bool {
        self.templates.definitions.contains_key(&id)
    }

    /// A pointer to the instance of the template `id` that takes `args`.
    pub(crate) fn instantiate(
        &mut self,
        id: EntityId,
        args: &[Value],
        span: Span,
    ) -> Checked<Value> {
        if args.len() > MOST_ARGUMENTS {
            return fail!(
                span,
                "this inline function is given more than {MOST_ARGUMENTS} arguments"
            );
        }
        let (definition, ty) = self.templates.definitions[&id];
        let own = self.types.function(ty).expect("a template is a function");
        let (fixed, extra) = args.split_at(own.params.as_ref().map_or(args.len(), Vec::len));
        let extra: Vec<_> = extra.iter().map(|arg| arg.ty).collect();
        let keeps_parameters = !self.changes_a_parameter(definition);
        let rooms: Vec<_> = fixed
            .iter()
            .map(|&arg| if keeps_parameters { self.room(arg) } else { Room::default() })
            .collect();

        let params = Some(args.iter().map(|arg| arg.ty).collect());
        let ty = self.intern(Kind::Function(
            FunctionType { result: own.result, params, is_variadic: false }.into(),
        ));
        let key = (id, extra.clone(), rooms.clone());
        let function = self.templates.made.get(&key).copied().unwrap_or_else(|| {
            let name = self.entities.name(id);
            let function = self.b.at(name.span).declare_function(
                format!("{}.inline", self.ast.names[name.ident]),
                self.types.hir(ty),
            );
            self.b
                .declarations_mut()
                .function_mut(function)
                .set_linkage(Linkage::Internal)
                .set_inlining(Inlining::Always);
            self.templates.wanted.push((id, Instance { function, extra, rooms }));
            self.templates.made.insert(key, function);
            function
        });
        let pointer = self.pointer_to(ty);
        Ok(self.node(Expr::Function(function), pointer, span))
    }

    /// Whether `definition` may assign a variable that has the name of one of its parameters.
    fn changes_a_parameter(&self, definition: &FunctionDefinition) -> bool {
        let ast = self.ast;
        let ast::Derivation::Function(params, _) =
            &ast.declarators[definition.declarator].derivations[0]
        else {
            return true;
        };
        let changed = ast.changed_names(definition.exprs.clone());
        let mut names = params.iter().filter_map(|param| ast.declarators[param.declarator].name);
        names.any(|name| changed.contains(&name.ident))
    }

    /// Translates an instance that has been called, and tells whether there was one.
    pub(super) fn translate_next_instance(&mut self) -> bool {
        let Some((id, instance)) = self.templates.wanted.pop() else { return false };
        let (definition, ty) = self.templates.definitions[&id];
        self.attempt(|this| this.function_body(id, definition, ty, Some(&instance)));
        true
    }

    /// The arguments that `__builtin_va_arg_pack()` stands for.
    pub(crate) fn argument_pack(&mut self, span: Span) -> Checked<Vec<Value>> {
        let Some(pack) = self.body.as_ref().and_then(|body| body.pack.clone()) else {
            return fail!(span, "this builtin is only for an inline function that takes `...`");
        };
        Ok(pack
            .into_iter()
            .map(|(variable, ty)| self.node(Expr::Var(variable), ty, span))
            .collect())
    }
}

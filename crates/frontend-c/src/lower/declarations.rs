//! Declarations, at file scope and in blocks.

use altitude_base::Span;
use altitude_hir::{Stmt, StmtId, SymbolKind, VarId};

use super::register_named;
use crate::body::Barrier;
use crate::entities::{Declared, EntityId};
use crate::report::{Checked, fail, unsupported};
use crate::scopes::Meaning;
use crate::syntax::ast::{
    self, Declaration, InitDeclarator, Initializer, InitializerId, Item, Storage, Word,
};
use crate::translator::Translator;
use crate::types::Ty;
use crate::typing::{Reach, Specified, Value, review_pragmas_and_attributes};

/// The first value of an automatic variable.
#[derive(Clone, Copy)]
enum Start {
    Written(InitializerId),
    /// It was needed already, for the variable's type.
    Typed(Value),
}

impl Translator<'_> {
    pub(crate) fn translation_unit(&mut self) {
        review_pragmas_and_attributes(self.ast, &mut self.report);
        let is_hosted =
            ["memset", "memcpy", "memmove"].iter().all(|name| self.flags.is_builtin(name));
        self.b.declarations_mut().set_hosted(is_hosted);
        for item in &self.ast.items {
            self.attempt(|this| match item {
                Item::Declaration(declaration) => this.declaration(declaration, &mut Vec::new()),
                Item::Function(definition) => this.function_definition(definition),
                &Item::Asm(text) => {
                    let span = this.ast.exprs[text].1;
                    this.flags.check_assembly(span)?;
                    this.b.declarations_mut().add_assembly(this.ast.text_of(text), span);
                    Ok(())
                }
            });
        }
        self.attempt(|this| this.entities.add_roots(&this.types, &mut this.b));
        loop {
            if let Some((id, definition, ty)) = self.entities.next_wanted() {
                self.attempt(|this| this.function_body(id, definition, ty, None));
            } else if !self.translate_next_instance() {
                break;
            }
        }
        for id in self.entities.ids() {
            let outcome = self.entities.finish(id, &mut self.types, &mut self.b, &mut self.report);
            if let Some(Some(kind)) = self.report.recover(outcome) {
                self.publish(self.entities.name(id), kind, self.entities.ty(id));
                self.describe_static(id);
            }
        }
        self.entities.finish_weak_references(&mut self.b);
        self.finish_descriptions();
    }

    /// Declares the names, and adds to `steps` what must run where the declaration stands.
    pub(super) fn declaration(
        &mut self,
        declaration: &Declaration,
        steps: &mut Vec<StmtId>,
    ) -> Checked<()> {
        let (specifiers, declarators) = match *declaration {
            Declaration::Names(specifiers, ref declarators) => (specifiers, declarators),
            Declaration::StaticAssert { test, message } => {
                return self.static_assertion(test, message);
            }
        };
        let specified =
            self.with_extents(|this| this.specifiers(specifiers, declarators.is_empty()));
        let specified = self.report.recover(specified).map(|(specified, extents)| {
            steps.extend(extents);
            specified
        });
        for &declarator in declarators {
            let Some(name) = self.ast.declarators[declarator.declarator].name else { continue };
            if let Some(specified) = &specified {
                self.attempt(|this| this.declare(name, specified, declarator, steps));
            }
            if self.scopes.local_meaning(name.ident).is_none() {
                self.scopes.rebind(name, Meaning::Invalid);
            }
        }
        Ok(())
    }

    pub(crate) fn static_assertion(
        &mut self,
        test: ast::ExprId,
        message: Option<ast::ExprId>,
    ) -> Checked<()> {
        if self.integer_constant(test, "a static assertion")? != 0 {
            return Ok(());
        }
        let message = message.map(|message| format!(": {:?}", self.ast.text_of(message)));
        fail!(self.ast.exprs[test].1, "this static assertion fails{}", message.unwrap_or_default())
    }

    fn declare(
        &mut self,
        name: Word,
        specified: &Specified,
        declarator: InitDeclarator,
        steps: &mut Vec<StmtId>,
    ) -> Checked<()> {
        let ((mut ty, attributes), extents) =
            self.with_extents(|this| this.declarator(specified, declarator.declarator))?;
        steps.extend(extents);
        let InitDeclarator { initializer, asm_label, .. } = declarator;
        let is_static = matches!(specified.storage, Some(Storage::Static | Storage::Extern));
        let mut inferred = None;
        if specified.is_inferred {
            let Some(&Initializer::Expr(value)) =
                initializer.map(|id| &self.ast.initializers[id].0)
            else {
                return fail!(name.span, "`__auto_type` needs an expression to take its type from");
            };
            let value = if self.body.is_some() && !is_static {
                *inferred.insert(self.rvalue(value)?)
            } else {
                self.unevaluated(|this| this.rvalue(value))?
            };
            ty = value.ty.with(ty.qualifiers);
        }
        let (is_function, in_block) = (self.types.is_function(ty), self.body.is_some());
        let label = asm_label.filter(|_| !is_function && !is_static);
        let register = label
            .map(|label| self.register_label(name, specified.storage, label))
            .transpose()?
            .flatten();
        let declared =
            specified.declares(name, ty, attributes, &self.ast.declarators[declarator.declarator]);
        let fault = match specified.storage {
            Some(Storage::Typedef) if initializer.is_some() => {
                "is a type, so it cannot be initialized"
            }
            Some(Storage::Typedef | Storage::Register) if attributes.alignas.is_some() => {
                "cannot have `_Alignas` with this storage class"
            }
            Some(Storage::Typedef) => return self.typedef(declared),
            _ if is_function && initializer.is_some() => {
                "is a function, so it cannot be initialized"
            }
            _ if specified.is_thread_local && (is_function || (in_block && !is_static)) => {
                "cannot be `_Thread_local`"
            }
            Some(Storage::Auto | Storage::Register) if !in_block || is_function => {
                "cannot have this storage class"
            }
            Some(Storage::Static) if in_block && is_function => {
                "is a function, which cannot be `static` inside another"
            }
            Some(Storage::Extern) if in_block && initializer.is_some() => {
                "is `extern` in a block, so it cannot be initialized"
            }
            _ if is_static && self.types.is_variable_array(ty) => {
                "has a variable size, so it cannot be static"
            }
            Some(Storage::Extern) if !is_function && self.types.is_variably_modified(ty) => {
                "has a variable length in its type, so it cannot be `extern`"
            }
            _ if in_block && !is_function && !is_static => {
                let start = inferred.map(Start::Typed).or(initializer.map(Start::Written));
                return self.local(declared, start, register, steps);
            }
            _ => return self.declare_entity(declared, declarator),
        };
        fail!(name.span, "`{}` {fault}", self.spelling(name.ident))
    }

    /// Declares a function or a static object, and defines it if `declarator` does.
    fn declare_entity(&mut self, declared: Declared, declarator: InitDeclarator) -> Checked<()> {
        let Declared { name, ty, storage, .. } = declared;
        let id = match &self.body {
            Some(body) if storage == Some(Storage::Static) => {
                let id = self.entities.declare_local(declared, body.name());
                self.scopes.bind(name, Meaning::Entity(id, ty))?;
                id
            }
            _ => self.declare_linked(declared)?,
        };
        let is_local = !self.entities.has_linkage(id);
        if let Some(label) = declarator.asm_label {
            self.entities.set_label(id, name, self.ast.text_of(label).into(), &mut self.report)?;
        }
        if let Some(initializer) = declarator.initializer {
            self.entities.mark_defined(id, name)?;
            // Its symbol comes before those that the initializer mentions.
            self.entities.symbol(id, &self.types, &mut self.b)?;
            let (image, ty) = self.static_initializer(self.entities.ty(id), initializer)?;
            self.scopes.rebind(name, Meaning::Entity(id, ty));
            self.entities.define_object(id, ty, image, &self.types, &mut self.b)?;
        } else if !self.types.is_function(ty) && storage != Some(Storage::Extern) {
            if is_local {
                self.check_sized(name, ty)?;
            }
            self.entities.mark_tentative(id);
            self.entities.symbol(id, &self.types, &mut self.b)?;
        }
        if is_local {
            self.publish(name, SymbolKind::Static, self.entities.ty(id));
            self.describe_static(id);
        }
        Ok(())
    }

    /// Declares a name with linkage. In this scope its type has only what the declarations that
    /// are visible say (C17 6.2.7p4).
    pub(super) fn declare_linked(&mut self, declared: Declared) -> Checked<EntityId> {
        let Declared { name, ty, .. } = declared;
        let visible = match self.scopes.meaning(name.ident) {
            Some(Meaning::Entity(id, earlier)) if self.entities.has_linkage(id) => Some(earlier),
            _ => None,
        };
        let id =
            self.entities.declare(declared, visible.is_some(), &mut self.types, &mut self.b)?;
        if let Some(earlier) = visible {
            let composite = self.composite(earlier, ty).unwrap_or(ty);
            self.scopes.rebind(name, Meaning::Entity(id, composite));
        } else {
            self.scopes.bind(name, Meaning::Entity(id, ty))?;
        }
        Ok(id)
    }

    /// The register that the `asm` label of a variable names, if that is not `static` or `extern`.
    ///
    /// GCC promises the register of a local only to inline assembly. Programs do read the stack and
    /// frame pointers that way, though.
    fn register_label(
        &mut self,
        name: Word,
        storage: Option<Storage>,
        label: ast::ExprId,
    ) -> Checked<Option<&'static str>> {
        let written = self.ast.text_of(label);
        match (storage, self.body.is_some(), register_named(&written)) {
            (Some(Storage::Register), false, _) => {
                unsupported(name.span, "a global register variable")
            }
            (Some(Storage::Register), true, None | Some("rbp")) => {
                unsupported(name.span, format!("a variable in the register `{written}`"))
            }
            (Some(Storage::Register), true, register) => Ok(register),
            (None | Some(Storage::Auto), true, _) => {
                self.report.warn(name.span, "an `asm` label on an automatic variable is ignored");
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    fn typedef(&mut self, Declared { name, ty, written, attributes, .. }: Declared) -> Checked<()> {
        attributes.check_reaching(Reach::Type)?;
        let ty = attributes.align.map_or(ty, |align| ty.aligned(align));
        if let Some(union) = self.types.record(ty).filter(|_| attributes.is_transparent) {
            union.is_transparent.set(true);
        }
        self.guard_variable_type(ty);
        let is_repeated = matches!(self.scopes.local_meaning(name.ident),
            Some(Meaning::Typedef(earlier)) if earlier.is(ty) && earlier.qualifiers == ty.qualifiers);
        if is_repeated {
            return Ok(());
        }
        self.publish(name, SymbolKind::Alias, ty);
        self.note_typedef(name, ty, written);
        self.scopes.bind(name, Meaning::Typedef(ty))
    }

    fn local(
        &mut self,
        declared: Declared,
        start: Option<Start>,
        register: Option<&'static str>,
        steps: &mut Vec<StmtId>,
    ) -> Checked<()> {
        let Declared { name, mut ty, written, storage, attributes, .. } = declared;
        attributes.check_reaching(Reach::Use)?;
        self.guard_variable_type(ty);
        let (spelling, is_register) =
            (self.spelling(name.ident), storage == Some(Storage::Register));
        let variable = match start {
            None if self.types.is_variable_array(ty) => {
                self.variable_array(name, ty, attributes.align, steps)?
            }
            _ => self.b.at(name.span).variable(spelling.clone(), self.types.hir(ty)),
        };
        self.scopes.bind(name, Meaning::Local { variable, ty, is_register })?;
        if let Some(Start::Typed(value)) = start {
            let value = self.coerce(value, ty)?;
            steps.extend(self.declare_with(variable, ty, value, name.span)?);
        } else if let Some(Start::Written(initializer)) = start {
            let span = name.span.to(self.ast.initializers[initializer].1);
            ty = self.automatic_initializer(variable, ty, initializer, steps, span)?;
            self.scopes.rebind(name, Meaning::Local { variable, ty, is_register });
        } else if !self.types.is_variable_array(ty) {
            steps.push(self.b.stmt(Stmt::Declare(variable, None)));
        }
        if let Some(&declaration) = steps.last() {
            self.note_start(name.ident, ty, (variable, declaration));
        }
        self.check_sized(name, ty)?;
        self.align_local(variable, ty, attributes.align);
        self.publish(name, SymbolKind::Variable, ty);
        self.describe_local(variable, name, (ty, written), false);
        self.in_body().0.registers.extend(register.map(|register| (variable, register)));
        attributes.cleanup.map_or(Ok(()), |function| self.add_cleanup(name, function))
    }

    /// Has `function` called with the address of the variable `name` whenever its scope is left.
    fn add_cleanup(&mut self, name: Word, function: ast::ExprId) -> Checked<()> {
        if self.flags.has_exceptions {
            self.report.warn_as(
                "unwinding",
                name.span,
                "this cleanup does not run when the stack is unwound",
            );
        }
        let object = self.name(name.ident, name.span)?;
        let call = self.cleanup_call(function, object)?;
        self.in_body().0.regions().raise(Barrier::Cleanup(call.expr));
        Ok(())
    }

    pub(crate) fn align_local(&mut self, variable: VarId, ty: Ty, asked: Option<u32>) {
        let align = self.types.object_alignment(ty, asked);
        self.b.function_mut().align_variable(variable, align);
    }

    pub(super) fn check_sized(&self, name: Word, ty: Ty) -> Checked<()> {
        self.types.check_sized(ty, self.spelling(name.ident), name.span)
    }

    /// No jump may skip the declaration that fixes a variable length.
    fn guard_variable_type(&mut self, ty: Ty) {
        if let Some(body) = self.body.as_mut().filter(|_| self.types.is_variably_modified(ty)) {
            body.regions().raise(Barrier::VariableType);
        }
    }

    /// Checks the declaration that starts a `for`, which may declare only automatic variables.
    pub(super) fn check_loop_declaration(
        &self,
        declaration: &Declaration,
        span: Span,
    ) -> Checked<()> {
        let Declaration::Names(specifiers, declarators) = declaration else { return Ok(()) };
        let is_local = |declarator: &InitDeclarator| {
            let name = self.ast.declarators[declarator.declarator].name;
            let meaning = name.and_then(|name| self.scopes.meaning(name.ident));
            matches!(meaning, None | Some(Meaning::Local { .. } | Meaning::Invalid))
        };
        let declares_tag = self.ast.specifiers[*specifiers].types.iter().any(|specifier| {
            matches!(specifier, ast::TypeSpecifier::Record(record) if record.tag.is_some() && record.members.is_some())
        });
        if declarators.iter().all(is_local) && !declares_tag {
            Ok(())
        } else {
            fail!(span, "a `for` can declare only its own variables")
        }
    }
}

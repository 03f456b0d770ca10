//! Function definitions.

use altitude_base::{FuncId, Inlining, Span, Symbol};
use altitude_hir::{Expr, Stmt, StmtId, SymbolKind, VarId};

use super::Instance;
use crate::body::Body;
use crate::entities::{Declared, EntityId};
use crate::report::{Checked, fail};
use crate::scopes::Meaning;
use crate::syntax::ast::{self, Declaration, Derivation, FunctionDefinition, TypeName, Word};
use crate::translator::{Evaluation, Translator};
use crate::types::{FunctionType, Int, Ty};

struct Parameter {
    name: Option<Word>,
    ty: Ty,
    /// The type that the argument has, which in an old-style definition is promoted.
    passed_as: Ty,
    syntax: Option<TypeName>,
}

impl<'a> Translator<'a> {
    pub(super) fn function_definition(
        &mut self,
        definition: &'a FunctionDefinition,
    ) -> Checked<()> {
        let declarator = &self.ast.declarators[definition.declarator];
        let specified = self.specifiers(definition.specifiers, false)?;
        let (ty, mut attributes) = self.declarator(&specified, definition.declarator)?;
        let is_inline = self.ast.specifiers[definition.specifiers].is_inline;
        if is_inline {
            attributes.inlining = attributes.inlining.max(Inlining::Hinted);
        }
        let (Some(name), Some(Derivation::Function(..) | Derivation::OldFunction(_))) =
            (declarator.name, declarator.derivations.first())
        else {
            return fail!(declarator.span, "only a function can have a body");
        };
        if !matches!(specified.storage, None | Some(ast::Storage::Static | ast::Storage::Extern)) {
            return fail!(name.span, "a function cannot have this storage class");
        }
        let ty = self.prototype_for(name, ty).unwrap_or(ty);
        let declared =
            Declared { has_body: true, ..specified.declares(name, ty, attributes, declarator) };
        let id = self.declare_linked(declared)?;
        if is_inline && self.entities.is_redefined(name.ident)
            || self.add_template(id, definition, ty)
        {
            return Ok(());
        }
        self.entities.mark_defined(id, name)?;
        // A header has many functions that a file does not use, and those cost nothing.
        let is_in_header = self.system.contains(name.span)
            || (is_inline && !self.main_file.contains(&name.span.start()));
        if is_in_header && self.entities.defer(id, definition, ty) {
            return Ok(());
        } else if !is_inline || specified.storage != Some(ast::Storage::Static) {
            return self.function_body(id, definition, ty, None);
        }
        let before = self.report.count();
        self.attempt(|this| this.function_body(id, definition, ty, None));
        if let Some(refusal) = self.report.retract_refusals(before) {
            self.entities.refuse_if_used(id, refusal);
            self.define_as_trap(id)?;
        }
        Ok(())
    }

    /// Gives the function `id`, which nothing calls, a body in the place of one that was refused.
    fn define_as_trap(&mut self, id: EntityId) -> Checked<()> {
        if let Symbol::Function(function) = self.entities.symbol(id, &self.types, &mut self.b)? {
            self.b.begin(function, [("", Span::NONE); 0]);
            let trap = self.b.stmt(Stmt::Trap("this function is unsupported".into()));
            self.b.end(trap);
        }
        Ok(())
    }

    /// The type of an earlier prototype of `name`, if its definition of type `ty` is old-style and
    /// has the same result. That says how the arguments are passed, in place of the promotions.
    fn prototype_for(&mut self, name: Word, ty: Ty) -> Option<Ty> {
        let Meaning::Entity(_, earlier) = self.scopes.meaning(name.ident)? else { return None };
        let (declared, own) = (self.types.function(earlier)?, self.types.function(ty)?);
        self.composite(declared.result, own.result)?;
        (own.params.is_none() && declared.params.is_some()).then_some(earlier)
    }

    pub(super) fn function_body(
        &mut self,
        id: EntityId,
        definition: &FunctionDefinition,
        ty: Ty,
        instance: Option<&Instance>,
    ) -> Checked<()> {
        let symbol = match instance {
            Some(instance) => Symbol::Function(instance.function),
            None => self.entities.defining_symbol(id, &self.types, &mut self.b)?,
        };
        let (Symbol::Function(function), Some(own)) = (symbol, self.types.function(ty)) else {
            return Ok(());
        };
        let name = self.entities.name(id);
        let params = self.parameters(id, definition, &own)?;
        self.entities.set_defined_params(id, params.len());
        self.check_passable(own.result, name.span)?;
        for param in &params {
            let at = param.name.unwrap_or(name);
            self.check_sized(at, param.ty)?;
            self.check_passable(param.ty, at.span)?;
        }

        if instance.is_none() {
            let passed = params.iter().map(|param| param.passed_as);
            let signature = self.types.hir_function(&own, passed, self.b.types_mut());
            self.b.retype_function(function, signature);
        }

        let wraps = self.flags.wraps || self.entities.attributes(id).wraps;
        let span = self.ast.stmts[definition.body].1;
        self.body = Some(Body::new(
            function,
            self.spelling(name.ident).clone(),
            own,
            wraps,
            definition.exprs.clone(),
        ));
        self.unusual_constants.clear();
        let steps = self.evaluating(Evaluation::RunTime, |this| {
            this.scoped(span, |this| {
                let variables = this.begin(id, function, &params, instance);
                this.outermost_block(&params, variables, definition)
            })
        });
        let body = self.body.take().expect("it was set above");
        body.finish(steps, span, self.ast, &mut self.b, &mut self.report);
        self.unusual_constants.clear();
        Ok(())
    }

    fn parameters(
        &mut self,
        id: EntityId,
        definition: &FunctionDefinition,
        own: &FunctionType,
    ) -> Checked<Vec<Parameter>> {
        let (ast, span) = (self.ast, self.entities.name(id).span);
        let names = match &ast.declarators[definition.declarator].derivations[0] {
            Derivation::OldFunction(names) => names,
            Derivation::Function(written, _) if definition.old_style.is_empty() => {
                let one = |(&syntax, &ty): (&TypeName, &Ty)| Parameter {
                    name: ast.declarators[syntax.declarator].name,
                    ty,
                    passed_as: ty,
                    syntax: Some(syntax),
                };
                return Ok(written.iter().zip(own.params.iter().flatten()).map(one).collect());
            }
            _ => {
                return fail!(span, "the parameters are declared both in a prototype and after it");
            }
        };

        let implicit_int = |&name| Parameter {
            name: Some(name),
            ty: Ty::int(),
            passed_as: Ty::int(),
            syntax: None,
        };
        let mut params: Vec<_> = names.iter().map(implicit_int).collect();
        self.scopes.enter_names();
        let outcome = self.old_style_types(&definition.old_style, names, &mut params);
        self.scopes.leave_names();
        outcome?;
        let declared = self.types.function(self.entities.ty(id));
        if let Some(prototype) = declared.and_then(|function| function.params.clone()) {
            let is_as_long = prototype.len() == params.len();
            let agrees = |(param, declared): (&mut Parameter, Ty)| {
                let promoted = std::mem::replace(&mut param.passed_as, declared.unqualified());
                [promoted, param.ty.unqualified()]
                    .into_iter()
                    .any(|ty| self.composite(ty, param.passed_as).is_some())
            };
            if !is_as_long || !params.iter_mut().zip(prototype).all(agrees) {
                return fail!(
                    span,
                    "the parameters differ from those of this function's prototype"
                );
            }
        }
        Ok(params)
    }

    /// Gives `params`, which have `names`, the types that `declarations` say.
    fn old_style_types(
        &mut self,
        declarations: &[Declaration],
        names: &[Word],
        params: &mut [Parameter],
    ) -> Checked<()> {
        let ast = self.ast;
        for declaration in declarations {
            let &Declaration::Names(specifiers, ref declarators) = declaration else { continue };
            let specified = self.specifiers(specifiers, false)?;
            for declarator in declarators {
                let written = &ast.declarators[declarator.declarator];
                let declared = written.name.map(|name| name.ident);
                let position = names.iter().position(|name| Some(name.ident) == declared);
                let Some(position) = position.filter(|_| declarator.initializer.is_none()) else {
                    return fail!(
                        written.span,
                        "only the parameters can be declared here, and without values"
                    );
                };
                let ty =
                    self.unevaluated(|this| this.adjusted(&specified, declarator.declarator))?;
                self.scopes
                    .bind(written.name.unwrap_or(names[position]), Meaning::Parameter(ty))?;
                let syntax = TypeName { specifiers, declarator: declarator.declarator };
                params[position] = Parameter {
                    name: Some(names[position]),
                    ty,
                    passed_as: self.types.promoted(ty),
                    syntax: self.types.is_variably_modified(ty).then_some(syntax),
                };
            }
        }
        Ok(())
    }

    /// Starts the HIR of `function`, and gives the variables of its parameters.
    fn begin(
        &mut self,
        id: EntityId,
        function: FuncId,
        params: &[Parameter],
        instance: Option<&Instance>,
    ) -> Vec<VarId> {
        let span = self.entities.name(id).span;
        let name_of = |param: &Parameter| match param.name {
            Some(name) => (self.ast.names[name.ident].clone(), name.span),
            None => ("unnamed".into(), span),
        };
        let variables = self.b.begin(function, params.iter().map(name_of));
        self.b.function_mut().set_may_reassociate(self.flags.may_reassociate);
        self.scopes.begin_function(function, span);
        self.describe_function(id);
        if let Some(Instance { extra, rooms, .. }) = instance {
            let body = self.in_body().0;
            body.rooms = variables.iter().copied().zip(rooms.iter().copied()).collect();
            body.pack = body.ty().is_variadic.then(|| {
                variables[params.len()..].iter().copied().zip(extra.iter().copied()).collect()
            });
        }
        variables
    }

    /// The parameters and the body, which share one scope.
    fn outermost_block(
        &mut self,
        params: &[Parameter],
        variables: Vec<VarId>,
        definition: &FunctionDefinition,
    ) -> Vec<StmtId> {
        let mut steps = Vec::new();
        let mut params: Vec<_> = params.iter().zip(variables).collect();
        if !definition.old_style.is_empty() {
            // There, a length can mention a parameter that comes later in the list.
            params.sort_by_key(|(param, _)| self.types.is_variably_modified(param.ty));
        }
        for (param, variable) in params {
            self.attempt(|this| this.bind_parameter(param, variable, &mut steps));
        }

        let (ast::Stmt::Compound(ref statements), body) = self.ast.stmts[definition.body] else {
            return steps;
        };
        steps.extend(self.statements(statements));
        let (current, b) = self.in_body();
        steps.extend(current.jumps().function_end(b));
        // Reaching the end of `main` returns 0 (C17 5.1.2.2.3).
        let (current, b) = self.in_body();
        let is_main = &**current.name() == "main" && current.ty().result.is(Int::Int);
        let is_return = |&step: &StmtId| matches!(b.function().stmt(step), Stmt::Return(_));
        if is_main && !steps.last().is_some_and(is_return) {
            let closing_brace = Span::new(body.end().saturating_sub(1), body.end());
            let zero = self.integer(0, Int::Int, closing_brace);
            steps.push(self.b.implicit(Stmt::Return(Some(zero.expr))));
        }
        steps
    }

    fn bind_parameter(
        &mut self,
        param: &Parameter,
        mut variable: VarId,
        steps: &mut Vec<StmtId>,
    ) -> Checked<()> {
        let (Some(name), mut ty) = (param.name, param.ty) else { return Ok(()) };
        if let Some(syntax) = param.syntax
            && (self.types.is_variably_modified(ty) || self.has_length(syntax))
        {
            // Now that the earlier parameters have values, so have the lengths that mention them.
            let extents;
            (ty, extents) = self.with_extents(|this| this.parameter(syntax))?;
            steps.extend(extents);
            let held_as = self.types.hir_parameter(ty, self.b.types_mut());
            self.b.function_mut().retype_variable(variable, held_as);
        }
        if !param.passed_as.is(param.ty) && self.types.is_arithmetic(ty) {
            let argument = self.node(Expr::Var(variable), param.passed_as, name.span);
            let value = self.convert(argument, ty)?;
            variable = self.b.variable(self.spelling(name.ident).clone(), self.types.hir(ty));
            steps.extend(self.declare_with(variable, ty, value, name.span)?);
        }
        self.publish(name, SymbolKind::Parameter, ty);
        let written = param.syntax.and_then(|syntax| self.written(syntax));
        self.describe_local(variable, name, (ty, written), true);
        let is_register = param
            .syntax
            .is_some_and(|syntax| !self.ast.specifiers[syntax.specifiers].storage.is_empty());
        self.scopes.bind(name, Meaning::Local { variable, ty, is_register })
    }

    fn has_length(&self, param: TypeName) -> bool {
        matches!(
            self.ast.declarators[param.declarator].derivations.first(),
            Some(Derivation::Array(ast::ArrayLength::Given(_) | ast::ArrayLength::Unspecified, _))
        )
    }
}

//! From the typed tree to three-address code, by one structural recursion in linear time.
//!
//! - An *expression* yields an address: a name, a constant or a fresh temporary.
//! - A *condition* is given a true label and a false label, and jumps to one of them.
//! - A *statement* is given the label of what follows it.
//! - A *place* yields a variable, or `base + index * width`.

#![deny(clippy::wildcard_enum_match_arm)]

pub mod backpatching;
mod conditions;
mod debug;
mod expressions;
mod places;
mod statements;

use altitude_base::{Access, Diagnostic, IdVec, Span, Type};
use altitude_hir::{self as hir, ExprId, Types, VarId};

use self::places::Place;
use crate::{
    Address, Builder, Constant, Function, Label, Module, Op, Operand, Slot, Terminator, Var,
};

/// Lowers a verified module.
pub fn lower(module: &hir::Module) -> Result<Module, Diagnostic> {
    let lower = |(id, function)| Ok((id, lower_function(module.types(), function)?));
    let bodies = module.bodies().map(lower).collect::<Result<Vec<_>, Diagnostic>>()?;
    Ok(Module::from_parts(module.declarations().clone(), bodies))
}

/// Lowers one function of a verified module, whose types are `types`.
pub fn lower_function(types: &Types, function: &hir::Function) -> Result<Function, Diagnostic> {
    let mut lowering = lower_body(types, function, None);
    let description = lowering.describe();
    let mut code = lowering.unsupported.map_or_else(|| lowering.code.finish(), Err)?;
    if let Some(description) = description {
        debug::attach(&mut code, description);
    }
    Ok(code)
}

/// Emits all the code of `function`, and adds to `conditions` if that is there.
fn lower_body<'a>(
    types: &'a Types,
    function: &'a hir::Function,
    conditions: Option<Vec<backpatching::Condition>>,
) -> Lowering<'a> {
    let mut code = Builder::new();
    let result =
        types.is_aggregate(function.result()).then(|| code.param(Some("result".into()), Type::Ptr));
    let variables = allocate_variables(&mut code, types, function);
    let mut lowering = Lowering {
        types,
        function,
        first_temporary: code.var(None, Type::Bool),
        labels: (0..function.label_count()).map(|_| code.label()).collect(),
        code,
        variables,
        result,
        loop_exits: LoopExits::default(),
        target: None,
        unsupported: None,
        conditions,
        rewrites: Default::default(),
    };

    let end = lowering.code.label();
    lowering.statement(function.body(), end);
    lowering.code.join(end);
    if lowering.code.is_reachable() {
        let closing = function.span(function.body()).end();
        lowering.code.at(Span::new(closing.saturating_sub(1), closing));
        lowering.leave(None);
    }
    lowering
}

struct Lowering<'a> {
    types: &'a Types,
    function: &'a hir::Function,
    code: Builder,
    variables: IdVec<VarId, Place>,
    /// The variables from this one on are the lowering's own, and the program cannot change them.
    first_temporary: Var,
    labels: IdVec<hir::Label, Label>,
    /// Where an aggregate result goes.
    result: Option<Var>,
    loop_exits: LoopExits,
    /// What `Previous` reads.
    target: Option<Place>,
    /// The first node that has no lowering.
    unsupported: Option<Diagnostic>,
    /// The conditions so far, if someone wants to see their lists.
    conditions: Option<Vec<backpatching::Condition>>,
    rewrites: debug::Rewrites,
}

#[derive(Clone, Copy, Default)]
struct LoopExits {
    on_break: Option<Label>,
    on_continue: Option<Label>,
}

/// Gives each variable a name of its own, or a slot if it needs an address.
fn allocate_variables(
    code: &mut Builder,
    types: &Types,
    function: &hir::Function,
) -> IdVec<VarId, Place> {
    let in_memory = |pointer: Operand| Place::Memory(Address::at(pointer), Access::Plain);
    let allocate = |(position, (_, variable)): (usize, (VarId, &hir::Variable))| {
        let (name, repr) = (variable.name().cloned(), types.repr(variable.ty()));
        let is_param = position < function.params().len();
        let param = is_param.then(|| code.param(name.clone(), repr.unwrap_or(Type::Ptr)));
        match (param, repr) {
            // An aggregate arrives as the address of the callee's own copy.
            (Some(param), None) => in_memory(param.into()),
            (_, Some(repr)) if !variable.is_in_memory(types) => {
                Place::Var(param.unwrap_or_else(|| code.var(name, repr)))
            }
            _ => {
                let size = types.size(variable.ty()).expect("verified");
                let slot = code.slot(Slot::new(name, size, variable.align(types))).into();
                if let Some(param) = param {
                    code.at(variable.span()).perform(Op::Store(
                        Access::Plain,
                        Address::at(slot),
                        param.into(),
                    ));
                }
                in_memory(slot)
            }
        }
    };
    function.variables().enumerate().map(allocate).collect()
}

impl Lowering<'_> {
    /// The builder, set to give instructions the span of `node`.
    fn at(&mut self, node: impl Into<hir::Node>) -> &mut Builder {
        self.code.at(self.function.span(node))
    }

    /// How the value of `id` is held, unless it is void. An aggregate is held as its address.
    fn repr(&self, id: ExprId) -> Option<Type> {
        let ty = self.function.ty(id);
        self.types.repr(ty).or_else(|| self.types.is_aggregate(ty).then_some(Type::Ptr))
    }

    /// Returns `value`. A function with a result that is given none returns an undefined one.
    fn leave(&mut self, value: Option<Operand>) {
        let ty = self.function.result();
        if let (Some(result), Some(value)) = (self.result, value) {
            self.write(Place::Memory(Address::at(result.into()), Access::Plain), ty, value);
        }
        let result = self.types.repr(ty).map(|repr| value.unwrap_or(Constant::Undef(repr).into()));
        self.code.terminate(Terminator::Return(result));
    }

    fn refuse(&mut self, node: impl Into<hir::Node>) {
        let span = self.function.span(node);
        self.unsupported
            .get_or_insert_with(|| Diagnostic::unsupported(span, "lowering this kind of node"));
    }
}

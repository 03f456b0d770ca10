//! Checks graphs against the declarations of their module.
//!
//! What a graph can get wrong by itself, in types and in scopes, its builder has refused already.

use altitude_base::{Declarations, Diagnostic, FuncId, Param, Span, Symbol, Type};

use crate::builder::list;
use crate::ir::{Kind, Origin};
use crate::{Constant, Graph, Module, Operator};

/// Checks that each graph of `module` fits its signature, and that every symbol is declared.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    module.verify_with(|id, graph| function(module.declarations(), id, graph))
}

fn function(declarations: &Declarations, id: FuncId, graph: &Graph) -> Result<(), Diagnostic> {
    let prototype = declarations.function(id);
    let fault = |span: Span, message: &str| {
        let span = if span == Span::NONE { prototype.span() } else { span };
        Err(Diagnostic::error(span, format!("in `{}`: {message}", prototype.name())))
    };
    let signature = prototype.signature();
    if !graph.params().eq(signature.params().iter().map(Param::ty)) {
        return fault(Span::NONE, "the parameters do not fit the signature");
    }
    if !graph.results().eq(signature.result_type()) {
        let wanted = list(signature.result_type().as_slice());
        let given = list(&Vec::from_iter(graph.results()));
        return fault(Span::NONE, &format!("it must return ({wanted}), but returns ({given})"));
    }
    for &(origin, _) in graph.values.values() {
        if matches!(origin, Origin::Constant(Constant::Symbol(it)) if !declarations.contains(it)) {
            return fault(Span::NONE, "it takes the address of an undeclared symbol");
        }
    }
    for node in graph.nodes.values() {
        node.outputs.iter().try_for_each(|&output| check_scalar(graph.ty(output), node.span))?;
        if let Kind::Apply(Operator::Call(callee, _), _) = node.kind
            && !declarations.contains(Symbol::Function(callee))
        {
            return fault(node.span, "it calls an undeclared function");
        }
    }
    Ok(())
}

/// Refuses a `ty` that is more than one word.
pub(crate) fn check_scalar(ty: Type, span: Span) -> Result<(), Diagnostic> {
    match ty.size() {
        ..=8 => Ok(()),
        _ => Err(Diagnostic::unsupported(span, format!("the vector {ty} on a stack machine"))),
    }
}

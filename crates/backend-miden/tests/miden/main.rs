//! The assembly as text and, with the feature `vm`, as it runs on the Miden VM.

#[cfg(feature = "vm")]
mod operators;
#[cfg(feature = "vm")]
mod programs;
mod text;

use {altitude_lir as lir, altitude_ssa as ssa, altitude_stack as stack};

fn graphs(module: &lir::Module) -> stack::Module {
    module.map(|id, function| {
        let signature = module.declarations().function(id).signature();
        stack::lower(&ssa::construct(function), signature).unwrap()
    })
}

fn from_lir(text: &str) -> stack::Module {
    graphs(&lir::parse(text).unwrap())
}

fn from_src(text: &str) -> stack::Module {
    graphs(&lir::lower(altitude_frontend::compile(text, None).unwrap().module()).unwrap())
}

/// The line of `text` on which `span` starts, or 0 if it is no place.
fn line(text: &str, span: altitude_base::Span) -> usize {
    text.get(..span.start()).map_or(0, |before| before.split('\n').count())
}

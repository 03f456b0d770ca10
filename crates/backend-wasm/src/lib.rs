#![doc = include_str!("../README.md")]

mod extended;
mod frame;
mod function;
mod indirect;
mod layout;
mod operation;
#[cfg(feature = "run")]
mod run;
mod sections;
mod select;
mod tail_calls;

pub use {altitude_base as base, altitude_ssa as ssa};

use altitude_base::{
    Declarations, Diagnostic, FuncId, Linkage, Module, Sources, Span, Symbol, Visibility,
};
use rayon::prelude::*;

use crate::layout::Layout;
#[cfg(feature = "run")]
pub use crate::run::run;

/// A valid WebAssembly module.
#[derive(Debug)]
pub struct Binary {
    bytes: Vec<u8>,
    #[cfg_attr(not(feature = "run"), expect(dead_code, reason = "only a host needs them"))]
    declarations: Declarations,
    layout: Layout,
}

/// Compiles `module`. `sources` give the places that traps name.
///
/// # Errors
///
/// If `module` does not verify, needs what WebAssembly lacks, or exceeds the limits of its engines.
pub fn compile(module: &altitude_ssa::Module, sources: &Sources) -> Result<Binary, Diagnostic> {
    altitude_ssa::verify(module)?;
    // Expansion hides and renames some of them.
    let own = module.declarations();
    own.refuse_linking("WebAssembly")?;
    if let Some(weak) = own.symbols().find(|&symbol| own.may_be_null(symbol)) {
        return Err(Diagnostic::unsupported(own.span(weak), "a weak import in WebAssembly"));
    }
    let exported = own.symbols().filter(|&symbol| {
        own.linkage(symbol) == Linkage::Export
            && own.binding(symbol).visibility() != Visibility::Hidden
    });
    let exports: Vec<_> = exported.map(|symbol| (own.name(symbol).clone(), symbol)).collect();

    let mut module = module.clone();
    altitude_expand::expand(&mut module, sources)?;
    extended::import_operations(&mut module);
    let depot = tail_calls::add_depot(&mut module);
    let signature = |id| module.declarations().function(id).signature();
    let graphs = each(&module, |id, function| altitude_stack::lower(function, signature(id)))?;
    let mut module = Module::from_parts(module.into_parts().0, graphs);

    let mut taken = indirect::addresses_taken(&module);
    taken.extend(depot.map(Symbol::Global));
    let table = indirect::table(&mut module, &taken)?;
    let layout = Layout::new(&module, table, &taken)?;
    let declarations = module.declarations();
    let depot = depot.map(|depot| layout.address(Symbol::Global(depot)));
    let encode = |id, graph: &_| function::encode(declarations, (&layout, depot), id, graph);
    let bodies = each(&module, encode)?;
    let bytes = sections::assemble(declarations, &layout, &exports, &bodies);
    // What is left to refuse are the limits on counts that no program comes near.
    wasmparser::validate(&bytes).map_err(|error| {
        Diagnostic::unsupported(Span::NONE, format!("this module in WebAssembly: {error}"))
    })?;
    Ok(Binary { bytes, declarations: module.into_parts().0, layout })
}

/// What `work` makes of each body, on all threads. Of several errors, it is the first.
fn each<F: Sync, G: Send>(
    module: &Module<F>,
    work: impl Fn(FuncId, &F) -> Result<G, Diagnostic> + Sync,
) -> Result<Vec<(FuncId, G)>, Diagnostic> {
    let bodies = Vec::from_iter(module.bodies()).into_par_iter();
    let results: Vec<_> = bodies.map(|(id, body)| Ok((id, work(id, body)?))).collect();
    results.into_iter().collect()
}

impl Binary {
    /// The module in the binary format.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The module in the text format.
    pub fn text(&self) -> String {
        wasmprinter::print_bytes(&self.bytes).expect("the module has been validated")
    }

    /// Just the function `id` in the text format, if it has a body.
    pub fn function_text(&self, id: FuncId) -> Option<String> {
        let position = self.layout.definition(id)? as usize - self.layout.imports.len();
        // The printer escapes names, and indents all that lies inside a field further.
        let text = self.text();
        let start = text.match_indices("\n  (func ").nth(position)?.0 + 1;
        let mut lines = text[start..].lines();
        let first = lines.next();
        let rest = lines.take_while(|line| !line.starts_with("  (") && *line != ")");
        Some(first.into_iter().chain(rest).map(|line| format!("{}\n", &line[2..])).collect())
    }
}

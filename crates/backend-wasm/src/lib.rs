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
    Declarations, Diagnostic, FuncId, Lines, Linkage, Module, Sources, Span, Symbol, Visibility,
};
use rayon::prelude::*;

use crate::function::Places;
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
    /// Those of each body, in order.
    places: Vec<Places>,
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
    let encoded = each(&module, encode)?.into_iter();
    let (bodies, places): (Vec<_>, _) =
        encoded.map(|(id, (body, places))| ((id, body), places)).unzip();
    let bytes = sections::assemble(declarations, &layout, &exports, &bodies);
    // What is left to refuse are the limits on counts that no program comes near.
    wasmparser::validate(&bytes).map_err(|error| {
        Diagnostic::unsupported(Span::NONE, format!("this module in WebAssembly: {error}"))
    })?;
    Ok(Binary { bytes, declarations: module.into_parts().0, layout, places })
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
        self.function_lines(&[id]).pop().flatten().map(String::from)
    }

    /// The same for each of `ids`, with the source of each line.
    #[doc(hidden)]
    pub fn function_lines(&self, ids: &[FuncId]) -> Vec<Option<Lines>> {
        const VALID: &str = "the module has been validated";
        let payloads = wasmparser::Parser::new(0).parse_all(&self.bytes);
        let starts = payloads.filter_map(|payload| match payload.expect(VALID) {
            wasmparser::Payload::CodeSectionEntry(body) => Some(body.range().start as usize),
            _ => None,
        });
        let (starts, mut text) = (Vec::from_iter(starts), String::new());
        let lines = wasmprinter::Config::new().offsets_and_lines(&self.bytes, &mut text);
        let lines = Vec::from_iter(lines.expect(VALID));
        // The printer escapes names, and indents all that lies inside a field further.
        let fields =
            lines.chunk_by(|_, (_, next)| !next.starts_with("  (") && !next.starts_with(')'));
        let functions = Vec::from_iter(fields.filter(|field| field[0].1.starts_with("  (func ")));

        let function = |&id: &FuncId| {
            let position = self.layout.definition(id)? as usize - self.layout.imports.len();
            let span = |offset: usize| {
                let (places, offset) =
                    (&self.places[position], offset.checked_sub(starts[position])?);
                Some(places[..places.partition_point(|&(start, _)| start <= offset)].last()?.1)
            };
            let lines = functions[position].iter();
            let spans = lines.clone().map(|(offset, _)| {
                offset.and_then(|offset| span(offset as usize)).unwrap_or_default()
            });
            Some(Lines::new(String::from_iter(lines.map(|(_, line)| &line[2..])), spans))
        };
        ids.iter().map(function).collect()
    }
}

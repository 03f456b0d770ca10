//! Ties a module's imports and exports to the names of an engine, without changing those yet.

use altitude_backend_native::Stub;
use altitude_base::{Binding, Declarations, Diagnostic, FuncId, Linkage, Name, Symbol};
use altitude_ssa::Module;
use altitude_ssa::tools::for_each_symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::{Meaning, Names};

/// What a module takes from an engine, and what it is to give.
#[derive(Default)]
pub(crate) struct Bindings {
    /// The address of each import that the engine has.
    pub(crate) imports: FxHashMap<Symbol, usize>,
    /// The names of those imports.
    pub(crate) uses: Vec<Name>,
    pub(crate) exports: Vec<Export>,
}

pub(crate) struct Export {
    pub(crate) name: Name,
    pub(crate) symbol: Symbol,
    /// That of a function, unless it replaces one.
    pub(crate) stub: Option<Stub>,
    pub(crate) is_fixed: bool,
}

impl Bindings {
    /// Checks `declarations` against `names`, and binds the imports. That is done before any pass runs.
    pub(crate) fn new(
        declarations: &mut Declarations,
        names: &Names,
        may_replace: bool,
    ) -> Result<Self, Diagnostic> {
        declarations.refuse_linking("an engine")?;
        if let Some((_, global)) =
            declarations.globals().find(|(_, global)| global.is_thread_local())
        {
            return Err(Diagnostic::unsupported(global.span(), "a thread-local in an engine"));
        }
        let mut bindings = Self::default();
        for symbol in Vec::from_iter(declarations.symbols()) {
            let name = declarations.name(symbol).clone();
            let earlier = names.get(&name).map(|definition| &definition.meaning);
            match (declarations.linkage(symbol), earlier) {
                (Linkage::Import, Some(meaning)) => {
                    meaning.check(symbol, declarations)?;
                    bindings.import(symbol, meaning.address(), declarations);
                }
                (Linkage::Export, _) => {
                    if let Some(meaning) = earlier {
                        check_replacement(symbol, declarations, meaning, may_replace)?;
                    }
                    let needs_stub = earlier.is_none() && matches!(symbol, Symbol::Function(_));
                    let stub = needs_stub.then(Stub::new).transpose()?;
                    bindings.exports.push(Export { name, symbol, stub, is_fixed: false });
                }
                _ => {}
            }
        }
        Ok(bindings)
    }

    /// Passes know the C library's functions by name. This is not one of them, so it gets another.
    fn import(&mut self, symbol: Symbol, address: usize, declarations: &mut Declarations) {
        let name = declarations.name(symbol).clone();
        declarations.rename(symbol, format!("{name}.import"));
        self.imports.insert(symbol, address);
        self.uses.push(name);
    }

    /// Has `module` call its own weak functions through their stubs, and notes which others it calls.
    pub(crate) fn bind_own_calls(
        &mut self,
        module: &mut Module,
        names: &Names,
    ) -> Result<(), Diagnostic> {
        let mentioned = mentioned_by_others(module);
        let mut exports = std::mem::take(&mut self.exports);
        for export in &mut exports {
            let Symbol::Function(id) = export.symbol else { continue };
            if !module.declarations().is_replaceable(export.symbol) {
                export.is_fixed = mentioned.contains(&export.symbol);
                continue;
            }
            let stub = export
                .stub
                .as_ref()
                .map_or_else(|| names[&export.name].meaning.address(), Stub::address);
            let prototype = module.declarations().function(id).clone();
            self.import(export.symbol, stub, module.declarations_mut());
            let moved = module.declarations_mut().add_function(prototype);
            move_body(id, moved, module)?;
            export.symbol = Symbol::Function(moved);
        }
        self.exports = exports;
        Ok(())
    }
}

fn check_replacement(
    symbol: Symbol,
    declarations: &Declarations,
    earlier: &Meaning,
    may_replace: bool,
) -> Result<(), Diagnostic> {
    let help = match earlier {
        Meaning::Function { is_fixed: false, .. } if may_replace => {
            return earlier.check(symbol, declarations);
        }
        Meaning::Function { is_fixed: false, .. } => "`Engine::replace` replaces a function",
        Meaning::Function { .. } => {
            "its own unit calls it, so it could only be replaced if it were weak"
        }
        Meaning::Global { .. } => "a global cannot be replaced, since code holds its address",
        Meaning::Host { .. } => "it is the host's",
    };
    let message = format!("`{}` has been defined already", declarations.name(symbol));
    Err(Diagnostic::error(declarations.span(symbol), message).with_help(help))
}

/// The symbols that a definition other than their own mentions.
fn mentioned_by_others(module: &Module) -> FxHashSet<Symbol> {
    let relocations = module.declarations().globals().flat_map(|(_, global)| global.relocations());
    let mut mentioned: FxHashSet<_> = relocations.map(|relocation| relocation.target()).collect();
    for (id, body) in module.bodies() {
        for_each_symbol(body, |symbol| {
            mentioned.extend((symbol != Symbol::Function(id)).then_some(symbol))
        });
    }
    mentioned
}

/// Leaves the function `from` an import.
fn move_body(from: FuncId, to: FuncId, module: &mut Module) -> Result<(), Diagnostic> {
    let mut labels = module.declarations().globals().filter_map(|(_, global)| global.as_label());
    if labels.any(|(function, _)| function == from) {
        let span = module.declarations().function(from).span();
        return Err(Diagnostic::unsupported(
            span,
            "the address of a label of a weak function in an engine",
        ));
    }
    drop(labels);
    let body = module.take_body(from).expect("an export has a body");
    module.define(to, body);
    module.declarations_mut().function_mut(to).set_binding(Binding::default());
    module
        .declarations_mut()
        .function_mut(from)
        .set_linkage(Linkage::Import)
        .set_binding(Binding::default());
    Ok(())
}

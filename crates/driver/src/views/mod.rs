//! The views: what can be shown of a program on its way down.

use std::fmt::{self, Display};
use std::str::FromStr;

use altitude_base::{FuncId, Module, Sources};
use altitude_hir::SymbolTable;
use altitude_lir::common::write_module;
use {altitude_hir as hir, altitude_lir as lir};

use crate::{Compilation, Error, Ir, Stage};

/// Something that can be shown of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The symbol table.
    Symbols,
    /// The typed tree.
    Ast,
    /// Three-address code.
    Tac,
    /// The control-flow graph.
    Cfg,
    /// SSA form, as constructed.
    Ssa,
    /// SSA form after the passes.
    Opt,
    /// That, taken back out of SSA form.
    OptTac,
    /// Nothing: the passes run, and that is all.
    None,
}

const VIEWS: &[(View, &str, Stage)] = &[
    (View::Symbols, "symbols", Stage::Tree),
    (View::Ast, "ast", Stage::Tree),
    (View::Tac, "tac", Stage::Tac),
    (View::Cfg, "cfg", Stage::Tac),
    (View::Ssa, "ssa", Stage::Ssa),
    (View::Opt, "opt", Stage::Optimized),
    (View::OptTac, "opt-tac", Stage::OptimizedTac),
    (View::None, "none", Stage::Optimized),
];

impl View {
    /// The name that `--emit` knows it by.
    pub fn name(self) -> &'static str {
        VIEWS[self as usize].1
    }

    /// The stage that it shows.
    pub fn stage(self) -> Stage {
        VIEWS[self as usize].2
    }
}

impl FromStr for View {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let views = VIEWS.iter().map(|&(view, ..)| view);
        views
            .clone()
            .find(|view| view.name() == name)
            .ok_or_else(|| Error::unknown("view", name, views.map(View::name)))
    }
}

/// Which views are shown, and how.
#[derive(Clone, Debug, Default)]
pub struct ViewOptions {
    views: Vec<View>,
    function: Option<String>,
}

impl ViewOptions {
    /// Shows `views`, or if there are none a tour of the altitudes that the program has.
    pub fn new(views: Vec<View>) -> Self {
        Self { views, function: None }
    }

    /// Shows only the function `name`.
    pub fn with_function(self, name: Option<String>) -> Self {
        Self { function: name, ..self }
    }
}

/// Advances `compilation` through the views that `options` asks for, and returns their text.
pub fn render(
    compilation: &mut Compilation<'_>,
    sources: &Sources,
    options: &ViewOptions,
) -> Result<Vec<u8>, Error> {
    let is_possible = |view: &View| view.stage() >= compilation.first_stage();
    if let Some(view) = options.views.iter().find(|view| !is_possible(view)) {
        let (view, altitude) = (view.name(), compilation.ir().altitude());
        return Err(Error::Usage(format!(
            "there is no `{view}` view of a program that starts at {altitude}"
        )));
    }
    let tour = [View::Symbols, View::Ast, View::Tac, View::Cfg, View::Ssa, View::Opt];
    let views = if options.views.is_empty() {
        tour.into_iter().filter(is_possible).collect()
    } else {
        options.views.clone()
    };
    let declarations = compilation.ir().declarations();
    let only = options.function.as_deref().map(|name| {
        let known = declarations.functions().map(|(_, function)| &**function.name());
        declarations.find_function(name).ok_or_else(|| Error::unknown("function", name, known))
    });
    let only = only.transpose()?;

    let mut order: Vec<_> = (0..views.len()).collect();
    order.sort_by_key(|&position| views[position].stage());
    let mut texts = vec![String::new(); views.len()];
    for position in order {
        compilation.advance(views[position].stage())?;
        texts[position] = text(views[position], compilation, sources, only);
    }
    if texts.len() > 1 {
        texts = views
            .iter()
            .zip(texts)
            .map(|(view, text)| format!("== {} ==\n{text}", view.name()))
            .collect();
    }
    Ok(texts.join("\n").into_bytes())
}

fn text(
    view: View,
    compilation: &Compilation<'_>,
    sources: &Sources,
    only: Option<FuncId>,
) -> String {
    let ir = compilation.ir();
    match (view, ir, only) {
        (View::None, ..) => String::new(),
        (View::Symbols, Ir::Hir(module), _) => compilation
            .symbols()
            .map_or(String::new(), |table| symbols(table, module, sources, only)),
        (View::Cfg, Ir::Lir(module), _) => listing(module, only, |id| {
            lir::Printer::new(module, id).map(|printer| printer.cfg().to_string())
        }),
        (_, Ir::Hir(module), None) => hir::print(module).to_string(),
        (_, Ir::Lir(module), None) => listing(module, only, |id| ir.function_text(id)),
        (_, Ir::Ssa(module), None) => listing(module, only, |id| ir.function_text(id)),
        (_, _, Some(id)) => ir.function_text(id).unwrap_or_default(),
    }
}

fn listing<B>(
    module: &Module<B>,
    only: Option<FuncId>,
    function: impl Fn(FuncId) -> Option<String>,
) -> String {
    match only {
        Some(id) => function(id).unwrap_or_default(),
        None => fmt::from_fn(|f| {
            write_module(f, module, |f, id| function(id).unwrap_or_default().fmt(f))
        })
        .to_string(),
    }
}

fn symbols(
    table: &SymbolTable,
    module: &hir::Module,
    sources: &Sources,
    only: Option<FuncId>,
) -> String {
    let shown = |&scope: &_| {
        table.symbols(scope).next().is_some()
            && only.is_none_or(|id| table.function(scope) == Some(id))
    };
    let scope = |scope| {
        let line = sources.locate(table.span(scope)).map(|at| format!(", line {}", at.line()));
        format!(
            "{}{}\n{}",
            table.title(scope, module),
            line.unwrap_or_default(),
            table.display(scope, module)
        )
    };
    table.scopes().filter(shown).map(scope).collect::<Vec<_>>().join("\n")
}

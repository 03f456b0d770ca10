#![doc = include_str!("../README.md")]

mod body;
mod constant;
mod debug;
mod entities;
mod entry;
mod features;
mod flags;
mod initializers;
mod lower;
mod plain;
mod preprocess;
mod report;
mod scopes;
mod syntax;
mod translator;
mod types;
mod typing;

pub use {altitude_base as base, altitude_hir as hir};

use std::path::{Path, PathBuf};

use altitude_base::{Diagnostic, Sources};
use altitude_hir::{Module, SymbolTable};

use crate::entities::{Entities, Linking};
pub use crate::features::{feature_flags, preprocessor_verdict};
pub use crate::preprocess::Options;
pub use crate::syntax::included_files;
use crate::translator::Translator;

/// A valid translation unit: its typed tree, the names that it declares, and any warnings.
#[derive(Clone, Debug)]
pub struct Program {
    module: Module,
    symbols: SymbolTable,
    warnings: Vec<Diagnostic>,
    headers: Vec<PathBuf>,
}

impl Program {
    /// The typed tree.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The names that the user's files declare, scope by scope. Those of system headers are left out.
    pub fn symbols(&self) -> &SymbolTable {
        &self.symbols
    }

    /// What is accepted, but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The files that it includes, directly or not.
    pub fn headers(&self) -> &[PathBuf] {
        &self.headers
    }

    /// The typed tree and the declared names.
    pub fn into_parts(self) -> (Module, SymbolTable) {
        (self.module, self.symbols)
    }
}

/// Compiles the file `path`, or `text` if that is given. The files that spans point into are added
/// to `sources`. The function `entry`, if one is named, runs in the place of `main`.
pub fn compile(
    path: &Path,
    text: Option<&[u8]>,
    options: &Options,
    entry: Option<&str>,
    sources: &mut Sources,
) -> Result<Program, Vec<Diagnostic>> {
    let unit = preprocess::preprocess(path, text, options, sources)?;
    let (flags, main) = (options.language(), sources.files().len());
    let (ast, system) = syntax::parse(&unit, sources)?;
    let main_file = sources
        .files()
        .get(main)
        .map_or(0..0, |file| file.start()..file.start() + file.text().len());
    let entities = Entities::new(&ast, &flags, Linking::new(&ast, &flags));
    let mut translator = Translator::new(&ast, &flags, &system, main_file, entities);
    translator.translation_unit();

    let Translator { mut b, scopes, mut report, .. } = translator;
    let symbols = scopes.into_table();
    if !report.has_failed() {
        report.recover(entry::set(entry, &symbols, &mut b));
    }
    let warnings = report.finish()?;
    Ok(Program { module: b.finish(), symbols, warnings, headers: included_files(&unit.text) })
}

//! From the bytes of a file to a module, through the front end of its language.

use std::path::Path;
use std::str::FromStr;

use altitude_base::{Arguments, Diagnostic, Entry, Format, Module, Outcome, Sources, Span};
use altitude_hir::SymbolTable;
use altitude_lir::common::Body;

use crate::{Error, Ir};

/// Keeps every count of nodes, instructions and bytes within 32 bits.
const LARGEST_INPUT: usize = 256 << 20;

/// A language that programs can be read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// The textbook language.
    Src,
    /// Bril, as text.
    Bril,
    /// Bril, as JSON.
    BrilJson,
    /// Three-address code, as text.
    Lir,
    /// SSA form, as text.
    Ssa,
}

/// Each language goes by the extension of its files.
const EXTENSIONS: &[(&str, Language)] = &[
    ("src", Language::Src),
    ("bril", Language::Bril),
    ("json", Language::BrilJson),
    ("lir", Language::Lir),
    ("ssa", Language::Ssa),
];

impl Language {
    /// The language that the extension of `path` stands for.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        extension.parse().map_err(|_| {
            let known: Vec<_> = EXTENSIONS.iter().map(|&(name, _)| name).collect();
            let (path, known) = (path.display(), known.join(", "));
            Error::Usage(format!(
                "cannot tell the language of `{path}`: give `--lang` one of {known}"
            ))
        })
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = EXTENSIONS.iter().find(|&&(extension, _)| extension == name);
        let unknown = || Error::unknown("language", name, EXTENSIONS.iter().map(|&(name, _)| name));
        found.map(|&(_, language)| language).ok_or_else(unknown)
    }
}

/// How a program is read.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    entry: Option<String>,
}

impl ReadOptions {
    /// The usual way.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs the function `name` in the place of `main`, and prints its result.
    pub fn with_entry(mut self, name: Option<String>) -> Self {
        self.entry = name;
        self
    }
}

/// A module that has been read or built, and is ready to be compiled.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) ir: Ir,
    pub(crate) symbols: Option<SymbolTable>,
}

impl Program {
    /// Takes a module that was built through the API, if it verifies.
    pub fn new(ir: Ir) -> Result<Self, Error> {
        ir.verify()?;
        Ok(Self { ir, symbols: None })
    }

    /// Reads the contents of the file `name`. Its text goes into `sources`, which must be empty.
    pub fn read(
        sources: &mut Sources,
        name: &str,
        bytes: Vec<u8>,
        language: Language,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        if !sources.files().is_empty() {
            return Err(Error::Usage("each program needs sources of its own".into()));
        }
        if bytes.len() > LARGEST_INPUT {
            return Err(
                Diagnostic::error(Span::NONE, format!("`{name}` is larger than 256 MiB")).into()
            );
        }
        let (text, entry) = (decode(sources, name, bytes)?, options.entry.as_deref());
        let ir = match language {
            Language::Src => {
                let (module, symbols) = altitude_frontend::compile(text, entry)?.into_parts();
                return Ok(Self { ir: Ir::Hir(module), symbols: Some(symbols) });
            }
            Language::Bril => Ir::Lir(altitude_bril::parse(text, entry)?),
            Language::BrilJson => Ir::Lir(altitude_bril::parse_json(text, entry)?),
            Language::Lir => Ir::Lir(starting_in(entry, altitude_lir::parse(text)?)?),
            Language::Ssa => Ir::Ssa(starting_in(entry, altitude_ssa::parse(text)?)?),
        };
        Ok(Self { ir, symbols: None })
    }

    /// The module.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }
}

fn decode<'a>(
    sources: &'a mut Sources,
    name: &str,
    mut bytes: Vec<u8>,
) -> Result<&'a str, Diagnostic> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    match String::from_utf8(bytes) {
        Ok(text) => Ok(sources.add(name, text).text()),
        Err(error) => {
            let at = error.utf8_error().valid_up_to();
            sources.add(name, String::from_utf8_lossy(error.as_bytes()));
            Err(Diagnostic::error(Span::new(at, at + 1), "this file is not valid UTF-8")
                .with_help("save it as UTF-8"))
        }
    }
}

/// `module`, with the function `name` as its entry if one is given.
fn starting_in<B: Body>(name: Option<&str>, mut module: Module<B>) -> Result<Module<B>, Error> {
    let Some(name) = name else { return Ok(module) };
    let declarations = module.declarations();
    let Some((id, body)) =
        declarations.find_function(name).and_then(|id| Some((id, module.body(id)?)))
    else {
        let defined = module.bodies().map(|(id, _)| &**declarations.function(id).name());
        return Err(Error::unknown("function", name, defined));
    };
    let params = body.parameters().map(|param| body.register(param));
    let params = params
        .map(|(name, ty)| (name.cloned().unwrap_or_default(), ty.and_then(Format::of)))
        .collect();
    let result = declarations.function(id).signature().result_type().and_then(Format::of);
    let entry =
        Entry::new(id, Arguments::Named(params), result.map_or(Outcome::Ignore, Outcome::Print));
    module.declarations_mut().set_entry(entry);
    Ok(module)
}

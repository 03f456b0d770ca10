//! From the bytes of a file to a module, through the front end of its language.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use altitude_base::{Arguments, Diagnostic, Entry, Format, Module, Outcome, Sources, Span};
use altitude_hir::SymbolTable;
use altitude_lir::common::Body;
use altitude_lir::listing;

use crate::{Error, Ir};

/// A language that programs can be read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// The textbook language.
    Src,
    /// C17, with GNU extensions.
    C,
    /// Bril, as text.
    Bril,
    /// Bril, as JSON.
    BrilJson,
    /// Three-address code, as text.
    Lir,
    /// SSA form, as text.
    Ssa,
    /// A bare listing of three-address code, as books print them.
    Tac,
}

/// Each language goes by the extension of its files.
const EXTENSIONS: &[(&str, Language)] = &[
    ("src", Language::Src),
    ("c", Language::C),
    ("bril", Language::Bril),
    ("json", Language::BrilJson),
    ("tac", Language::Tac),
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
    c: altitude_frontend_c::Options,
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

    /// Adds a flag for C, such as `-Iinclude`, `-DNDEBUG`, `-std=c11` or `-fwrapv`.
    pub fn with_c_flag(self, flag: impl Into<OsString>) -> Self {
        Self { c: self.c.with_flag(flag), ..self }
    }

    /// Reads C without the system's `cc`, and so refuses a program that needs preprocessing.
    pub fn without_preprocessor(self) -> Self {
        Self { c: self.c.without_preprocessor(), ..self }
    }
}

/// A module that has been read or built, and is ready to be compiled.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) ir: Ir,
    pub(crate) symbols: Option<SymbolTable>,
    /// The statements of a listing as a tree, for the views that need one.
    pub(crate) listing_tree: Option<altitude_hir::Module>,
    warnings: Vec<Diagnostic>,
    headers: Vec<PathBuf>,
}

impl Program {
    /// The most bytes that are read as one program. It keeps every count of nodes, instructions
    /// and bytes within 32 bits.
    pub const LARGEST_INPUT: u64 = 256 << 20;

    /// Takes a module that was built through the API, if it verifies.
    pub fn new(ir: Ir) -> Result<Self, Error> {
        ir.verify()?;
        Ok(Self::from_ir(ir))
    }

    /// Reads the file `path`. Its text, and that of what it includes, goes into `sources`, which
    /// must be empty.
    pub fn open(
        sources: &mut Sources,
        path: &Path,
        language: Language,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let unreadable = |error| Error::file("read", path, &error);
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        check_size(path, metadata.len())?;
        // A device or a pipe does not tell its size, and may have no end.
        let mut bytes = Vec::new();
        file.take(Self::LARGEST_INPUT + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::load(sources, path, metadata.is_file(), bytes, language, options)
    }

    /// As [`open`](Self::open), for text that is not in a file. Messages call it `name`.
    pub fn read(
        sources: &mut Sources,
        name: &str,
        bytes: Vec<u8>,
        language: Language,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        Self::load(sources, Path::new(name), false, bytes, language, options)
    }

    fn load(
        sources: &mut Sources,
        path: &Path,
        is_file: bool,
        bytes: Vec<u8>,
        language: Language,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let (name, entry) = (path.to_string_lossy(), options.entry.as_deref());
        if !sources.files().is_empty() {
            return Err(Error::Usage("each program needs sources of its own".into()));
        }
        check_size(path, bytes.len() as u64)?;
        let ir = match language {
            Language::C => {
                let text = (!is_file).then_some(&bytes[..]);
                let options = options.c.clone().with_assembly(true);
                let program = altitude_frontend_c::compile(path, text, &options, entry, sources)?;
                let (warnings, headers) = (program.warnings().to_vec(), program.headers().to_vec());
                return Ok(Self { warnings, headers, ..Self::from_tree(program.into_parts()) });
            }
            Language::Src => return Self::from_source(decode(sources, &name, bytes)?, entry),
            Language::Bril => Ir::Lir(altitude_bril::parse(decode(sources, &name, bytes)?, entry)?),
            Language::BrilJson => {
                Ir::Lir(altitude_bril::parse_json(decode(sources, &name, bytes)?, entry)?)
            }
            Language::Lir | Language::Tac => match decode(sources, &name, bytes)? {
                text if listing::is_bare(text) => return Self::from_listing(text, entry),
                text => Ir::Lir(starting_in(entry, altitude_lir::parse(text)?)?),
            },
            Language::Ssa => {
                Ir::Ssa(starting_in(entry, altitude_ssa::parse(decode(sources, &name, bytes)?)?)?)
            }
        };
        Ok(Self::from_ir(ir))
    }

    fn from_source(text: &str, entry: Option<&str>) -> Result<Self, Error> {
        let program = altitude_frontend::compile(text, entry).map_err(|mut errors| {
            if listing::has_telltales(text) {
                let hint = "this looks like three-address code: name the file `.tac`, or give `--lang tac`";
                errors = Vec::from_iter(errors.into_iter().take(1).map(|error| error.with_help(hint)));
            }
            errors
        })?;
        Ok(Self { warnings: program.warnings().to_vec(), ..Self::from_tree(program.into_parts()) })
    }

    fn from_listing(text: &str, entry: Option<&str>) -> Result<Self, Error> {
        let listing = listing::parse(text)?;
        let (listing_tree, warnings) = (Some(listing.tree()), listing.warnings().to_vec());
        let ir = Ir::Lir(starting_in(entry, listing.into_module())?);
        Ok(Self { listing_tree, warnings, ..Self::from_ir(ir) })
    }

    fn from_tree((module, symbols): (altitude_hir::Module, SymbolTable)) -> Self {
        Self { symbols: Some(symbols), ..Self::from_ir(Ir::Hir(module)) }
    }

    fn from_ir(ir: Ir) -> Self {
        Self { ir, symbols: None, listing_tree: None, warnings: Vec::new(), headers: Vec::new() }
    }

    /// The files that it includes.
    pub fn headers(&self) -> &[PathBuf] {
        &self.headers
    }

    /// What its front end accepted, but thought was not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Further warnings, of the slips that beginners make: a variable that is never read, `=` for `==`
    /// and the like. They take a walk of their own, over the first of `sources`.
    pub fn advice(&self, sources: &Sources) -> Vec<Diagnostic> {
        match &self.ir {
            Ir::Hir(module) => crate::advice::on_module(module, sources),
            _ => Vec::new(),
        }
    }

    /// The module.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }
}

fn check_size(path: &Path, size: u64) -> Result<(), Diagnostic> {
    if size <= Program::LARGEST_INPUT {
        return Ok(());
    }
    let (name, limit) = (path.display(), Program::LARGEST_INPUT >> 20);
    Err(Diagnostic::error(Span::NONE, format!("`{name}` is larger than {limit} MiB")))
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
        // With carriage returns alone for line ends, the first comment would swallow the rest.
        Ok(text) if !text.contains('\n') => Ok(sources.add(name, text.replace('\r', "\n")).text()),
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

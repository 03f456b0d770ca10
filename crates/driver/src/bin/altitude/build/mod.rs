//! `altitude build`, which stands in for `cc`.
//!
//! Every source is compiled into memory first. Files are written only after that, as drafts that
//! take their places together at the end.

mod cc;
mod flags;
mod identity;
mod inputs;
mod request;
mod response_files;
mod warnings;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use altitude_base::Sources;
use altitude_driver::{Error, ObjectOptions, ReadOptions, Target};
use clap::Parser;

use self::flags::{DebugLevel, Goal};
use self::inputs::{Input, Source};
use self::request::Request;
use crate::args::PassArgs;
use crate::console::{print, report};
use crate::outputs::{Outputs, Permissions, protect};
use crate::session::{Session, open};

/// The flags that `cc` does not have.
#[derive(Debug, Parser)]
#[command(name = "altitude build", no_binary_name = true, args_override_self = true)]
struct OwnArgs {
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    #[command(flatten)]
    passes: PassArgs,
}

pub(crate) fn build(words: &[OsString]) -> Result<u8, Error> {
    let request = Request::parse(&response_files::expand(words)?)?;
    if identity::answer(&request)? {
        return Ok(0);
    }
    let OwnArgs { entry, mut passes } = OwnArgs::parse_from(&request.own_flags);
    passes.level = request.level.clone().or(Some("0".into()));
    passes.march = request.processor.clone();
    let count = request.sources().count();
    if entry.is_some() && count != 1 {
        return Err(Error::Usage("`--entry` needs exactly one source".into()));
    }
    let mut session = Session::new(&passes, Target::Machine)?;
    // The request's own flags decide on the warnings.
    (session.is_quiet, session.is_reused) = (true, count > 1);
    if request.is_verbose && request.sources().any(|source| source.kind.has_directives()) {
        cc::show_search_path(&request.c_flags)?;
    }
    let mut build = Build { request: &request, session, entry, rules: BTreeMap::new() };
    build.warn_of_the_unheeded();

    // As with `cc`, a faulty source does not hide the errors in the next.
    let (mut products, mut failure) = (Vec::new(), None);
    for source in request.sources() {
        let mut sources = Sources::new();
        match build.translate(source, &mut sources) {
            Ok(product) => products.push(product),
            Err(error) => failure = failure.or(Some(report(&error, &sources))),
        }
    }
    failure.map_or_else(|| build.deliver(&products).map(|()| 0), Ok)
}

struct Build<'a> {
    request: &'a Request,
    session: Session<'a>,
    entry: Option<String>,
    /// The make rules so far, by the file that they are for.
    rules: BTreeMap<PathBuf, Vec<u8>>,
}

impl Build<'_> {
    fn warn_of_the_unheeded(&self) {
        let Request { goal, inputs, unheeded, warnings, .. } = self.request;
        if warnings.are_silenced() {
            return;
        }
        let mut log = io::stderr().lock();
        for flag in unheeded {
            _ = writeln!(log, "warning: `{flag}` has no effect: Altitude adds no such checks");
        }
        for input in inputs.iter().filter(|_| *goal != Goal::Linked) {
            if let Input::Binary(path) = input {
                _ = writeln!(log, "warning: `{}` is unused, as nothing is linked", path.display());
            }
        }
    }

    /// The object file, the assembly or the preprocessed text of `source`. Its make rule is kept on the side.
    fn translate(&mut self, source: &Source, sources: &mut Sources) -> Result<Vec<u8>, Error> {
        let mut flags = self.request.flags_for(source);
        let Some(rule_file) = self.request.rule_file(source) else {
            return self.product(source, flags, sources);
        };
        let scratch = cc::scratch()?;
        let draft = scratch.path().join("rule.d");
        flags.extend(["-MF".into(), draft.clone().into()]);
        if let Some(target) = self.request.rule_target() {
            flags.push(OsString::from_iter(["-MQ".as_ref(), target.as_os_str()]));
        }
        let product = self.product(source, flags, sources)?;
        let rule = fs::read(&draft).map_err(|error| Error::file("read", &draft, &error))?;
        self.rules.entry(rule_file).or_default().extend(rule);
        Ok(product)
    }

    fn product(
        &self,
        source: &Source,
        flags: Vec<OsString>,
        sources: &mut Sources,
    ) -> Result<Vec<u8>, Error> {
        let Request {
            goal, listing_flags, debug_level, frame_pointer, is_shared, warnings, ..
        } = self.request;
        if *goal == Goal::Preprocessed {
            return cc::preprocess(source, &flags, listing_flags);
        }
        let Some(language) = source.kind.language() else {
            return cc::assemble(source, &flags, self.request);
        };
        let reading = ReadOptions::new().with_entry(self.entry.clone());
        let reading = flags.into_iter().fold(reading, ReadOptions::with_c_flag);
        let object = ObjectOptions::new()
            .with_line_tables(*debug_level != DebugLevel::None)
            .with_variables(*debug_level == DebugLevel::Variables)
            .with_frame_pointer(*frame_pointer)
            .with_sibling_calls(!self.request.keeps_callers)
            .with_shared_library(*is_shared)
            .with_own_sections(self.request.function_sections, self.request.data_sections);
        let read = |sources: &mut Sources| {
            let outcome = open(sources, &source.path, language, &reading);
            warnings.review(outcome, sources)
        };
        self.session.compile(read, None, sources, |compilation, sources| {
            for (old, new) in &self.request.debug_prefix_maps {
                compilation.map_debug_prefix(old.to_string_lossy(), new.to_string_lossy());
            }
            match goal {
                Goal::Checked => compilation.advance(compilation.first_stage()).map(|_| Vec::new()),
                Goal::Assembly => compilation.assembly(sources, object).map(String::into_bytes),
                _ => compilation.object(sources, object),
            }
        })
    }

    /// Makes the outputs from the `products` of the sources.
    fn deliver(self, products: &[Vec<u8>]) -> Result<(), Error> {
        let (request, output) = (self.request, self.request.output.as_deref());
        protect(request.files());
        let mut outputs = Outputs::default();
        // make must not find a new object beside an old rule, so the rules go first.
        for (file, rules) in &self.rules {
            outputs.write(file, Permissions::Kept, rules)?;
        }
        match request.goal {
            Goal::Preprocessed => match output.filter(|&path| path != "-") {
                Some(path) => outputs.write(path, Permissions::Kept, &products.concat())?,
                None => print(&products.concat())?,
            },
            Goal::Checked => {}
            Goal::Assembly if output.is_some_and(|path| path == "-") => print(&products.concat())?,
            Goal::Assembly => {
                for (source, text) in request.sources().zip(products) {
                    let usual = source.renamed("s");
                    outputs.write(output.unwrap_or(&usual), Permissions::Kept, text)?;
                }
            }
            Goal::Objects => {
                for (source, object) in request.sources().zip(products) {
                    let usual = source.renamed("o");
                    outputs.write(output.unwrap_or(&usual), Permissions::Fresh, object)?;
                }
            }
            Goal::Linked => {
                let link = |draft: &Path| cc::link(request, products, draft);
                outputs.make(output.unwrap_or(Path::new("a.out")), Permissions::Fresh, link)?;
            }
        }
        outputs.commit()
    }
}

//! `altitude explore --watch`: a server on this machine, whose page follows a file.
//!
//! Any page in the user's browser can send requests to a local port. So all addresses start with a
//! secret, and a request can never name a file or a flag for the preprocessor.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use altitude_base::{Diagnostic, Span};
use altitude_driver::{Error, Program, live};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::args::{InputArgs, PassArgs};
use crate::console::print;
use crate::session::how_to_read;

const LONGEST_REQUEST: u64 = 1 << 20;

/// The page starts with the choices of the command line: the `flags`, a `function` and the `args` of a run.
pub(crate) fn serve(
    input: &InputArgs,
    flags: &PassArgs,
    function: Option<&str>,
    args: Option<&[String]>,
) -> Result<u8, Error> {
    let (path, (language, options)) = (&input.file, how_to_read(input)?);
    if !fs::metadata(path).map_err(|error| Error::file("watch", path, &error))?.is_file() {
        return Err(Error::Usage(format!(
            "`{}` cannot be watched: it is no plain file",
            path.display()
        )));
    } else if flags.march.is_some() {
        return Err(Error::Usage(
            "`--watch` shows code for any x86-64 processor, and takes no `--march`".into(),
        ));
    }
    let choices = json!({
        "level": flags.passes.as_ref().map(|_| "passes").or(flags.level.as_deref()),
        "passes": flags.passes.as_ref().map(|names| names.join(",")),
        "registers": flags.registers.map(|count| count.to_string()),
        "function": function,
        "args": args.map(|args| args.join(" ")),
    });
    let server = Server::http((Ipv4Addr::LOCALHOST, 0)).map_err(|error| {
        Diagnostic::error(Span::NONE, format!("cannot start a server: {error}"))
    })?;
    // The keys of this hash come from the system's source of randomness.
    let root = format!("/{:016x}/", RandomState::new().hash_one(path));
    print(format!("http://{}{root}\n", server.server_addr()).as_bytes())?;

    let mut headers = Vec::new();
    for mut request in server.incoming_requests() {
        let (kind, body) = match request.url().strip_prefix(&root) {
            Some("") => ("text/html", live::watching_page()),
            Some("choices") => ("application/json", choices.to_string()),
            Some("stamp") => ("text/plain", stamp([path].into_iter().chain(&headers))),
            Some("compile") => {
                let asked: Value =
                    serde_json::from_reader(request.as_reader().take(LONGEST_REQUEST))
                        .unwrap_or_default();
                let answer = live::answer(&asked, &path.to_string_lossy(), |sources| {
                    Program::open(sources, path, language, &options)
                        .inspect(|program| headers = program.headers().to_vec())
                });
                ("application/json", answer)
            }
            _ => {
                _ = request.respond(Response::empty(404));
                continue;
            }
        };
        let kind = Header::from_bytes("Content-Type", format!("{kind}; charset=utf-8"))
            .expect("it is ASCII");
        // A page that has been closed needs no answer.
        _ = request.respond(Response::from_string(body).with_header(kind));
    }
    Ok(0)
}

/// A text that changes whenever one of `files` does.
fn stamp<'a>(files: impl Iterator<Item = &'a PathBuf>) -> String {
    let state = |file| fs::metadata(file).ok().map(|about| (about.len(), about.modified().ok()));
    format!("{:?}", Vec::from_iter(files.map(state)))
}

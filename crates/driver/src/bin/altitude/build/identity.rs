//! What `build` says of itself, by which build systems decide how to call it.
//!
//! The system's `cc` defines the macros, finds the headers and libraries, and links. So its answers
//! on the machine, the paths and the version of the dialect are the true ones here too.

use std::io::{self, Write};

use altitude_driver::Error;
use clap::CommandFactory;

use super::cc;
use super::request::Request;
use crate::cli::Cli;
use crate::console::print;

const VERSION: &str = concat!("altitude ", env!("CARGO_PKG_VERSION"), "\n");
const KINSHIP: &str = "It takes gcc's flags, and leaves preprocessing, assembling and linking to \
                       the system's cc:\n";

/// Answers the questions in `request`, and says whether that is all that it asks for.
pub(super) fn answer(request: &Request) -> Result<bool, Error> {
    if request.wants_help {
        // Some configure scripts search `-v --help` for a flag, such as `-fwrapv`.
        let mut altitude = Cli::command();
        let build = altitude.find_subcommand_mut("build").expect("this is that command");
        print(build.render_help().to_string().as_bytes())?;
    } else if request.wants_version {
        print(version().as_bytes())?;
    } else if request.has_query {
        print(&cc::ask(&request.queries)?)?;
    } else if request.is_verbose {
        _ = write!(io::stderr(), "{VERSION}{KINSHIP}");
        if request.has_inputs() {
            return Ok(false);
        }
        cc::ask(&["-v"])?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// The text of `--version`. It quotes that of `cc` in full, since Meson knows the family of a
/// compiler by the holder of its copyright.
fn version() -> String {
    let Ok(theirs) = cc::ask(&["--version"]) else { return VERSION.into() };
    let theirs = String::from_utf8_lossy(&theirs);
    let quoted: String = theirs.trim_end().lines().map(|line| format!("    {line}\n")).collect();
    format!("{VERSION}{KINSHIP}{quoted}")
}

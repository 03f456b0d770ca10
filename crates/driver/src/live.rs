//! Answers a page that is open: the playground, or that of `altitude explore --watch`.
//!
//! `page/live.js` in the crate `render` has the types of the request and the answer.

use altitude_base::{Diagnostic, Severity, Sources, Span};
use altitude_machine::{Cause, Stop};
use serde_json::{Value, json};

use crate::views::Selection;
use crate::{Compilation, Error, Explorer, Pipeline, Program, Registry};

/// How many steps a run may take. Someone is waiting, so a program that never ends must be stopped soon.
const FUEL: u64 = 5_000_000;

pub use altitude_render::explorer::watching_page;

/// The answer to `request`, about the program `name`, which `read` gives.
pub fn answer(
    request: &Value,
    name: &str,
    read: impl FnOnce(&mut Sources) -> Result<Program, Error>,
) -> String {
    let (mut sources, mut problems) = (Sources::new(), Vec::new());
    let content = read(&mut sources).and_then(|program| {
        problems.extend(program.warnings().iter().cloned().chain(program.advice(&sources)));
        explore(request, name, program, &sources, &mut problems)
    });
    let content = content.unwrap_or_else(|error| {
        problems.splice(0..0, diagnostics(error));
        "null".into()
    });
    let problems = Value::from_iter(problems.iter().map(|problem| encode(problem, &sources)));
    let passes = Value::from_iter(
        Registry::new().passes().iter().map(|pass| json!([pass.name(), pass.summary()])),
    );
    format!(r#"{{"content":{content},"problems":{problems},"passes":{passes}}}"#)
}

fn explore(
    request: &Value,
    name: &str,
    program: Program,
    sources: &Sources,
    problems: &mut Vec<Diagnostic>,
) -> Result<String, Error> {
    let registers = request["registers"].as_u64().map(|count| count as usize);
    let function = request["function"].as_str().unwrap_or_default();
    let selection =
        Selection { function, views: words(&request["views"]), steps: words(&request["steps"]) };
    let pipeline = pipeline(request)?;
    let content = |explorer: Explorer<'_>, program| {
        let mut compilation = Compilation::new(program, pipeline.clone()).with_registers(registers);
        explorer.with_colours(registers).content(&mut compilation, sources, &selection)
    };
    if request["args"].is_array() {
        let warning = |stop: &Stop| {
            Diagnostic::warning(stop.span(), format!("the run has stopped: {}", stop.message()))
        };
        match content(
            Explorer::new(name).with_fuel(FUEL).with_run(words(&request["args"])),
            program.clone(),
        ) {
            Ok((content, run)) => {
                problems.extend(run.as_ref().and_then(|run| run.ending().err()).map(warning));
                return Ok(content);
            }
            // A program that cannot be started can still be shown.
            Err(Error::Stopped(stop))
                if matches!(stop.cause(), Cause::Arguments | Cause::Invalid) =>
            {
                problems.push(Diagnostic::warning(stop.span(), stop.message()));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(content(Explorer::new(name), program)?.0)
}

fn pipeline(request: &Value) -> Result<Pipeline, Error> {
    if request["passes"].is_array() {
        return Registry::new().pipeline(words(&request["passes"]));
    }
    Ok(Registry::new().preset(request["level"].as_str().unwrap_or("1").parse()?))
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn diagnostics(error: Error) -> Vec<Diagnostic> {
    match error {
        Error::Input(all) => all,
        Error::Usage(message) => vec![Diagnostic::error(Span::NONE, message)],
        Error::Stopped(ref stop) => vec![Diagnostic::error(stop.span(), stop.message())],
        Error::Internal { ref fault, .. } => {
            vec![Diagnostic::error(fault.span(), error.to_string())]
        }
    }
}

/// A browser counts UTF-16 units.
fn encode(problem: &Diagnostic, sources: &Sources) -> Value {
    let range = sources.resolve(problem.span()).filter(|(file, _)| file.start() == 0).map(
        |(file, bytes)| {
            [bytes.start, bytes.end]
                .map(|at| file.text()[..file.text().floor_char_boundary(at)].encode_utf16().count())
        },
    );
    json!({
        "isError": problem.severity() != Severity::Warning,
        "message": problem.to_string(),
        "help": problem.help(),
        "place": sources.locate(problem.span()).map(|place| place.to_string()),
        "range": range,
    })
}

//! From the syntax tree to three-address code, one function at a time.
//!
//! 1. [`resolve`] looks up every name and checks the shape of each instruction.
//! 2. [`infer`] finds the type that each variable has where it is read.
//! 3. [`emit`] checks those types and writes the code.

mod emit;
mod infer;
mod resolve;

use altitude_base::{
    Arguments, Declarations, Diagnostic, Entry, Errors, FuncId, Outcome, Prototype, Signature, Span,
};
use altitude_lir::Module;
use rustc_hash::FxHashMap;

use crate::syntax::{Function, Program};
use crate::types::Type;

/// A function as its callers see it.
struct Header<'a> {
    syntax: &'a Function,
    id: FuncId,
    params: Vec<Type>,
    result: Option<Type>,
}

type Headers<'a> = FxHashMap<&'a str, Header<'a>>;

pub(crate) fn program(program: &Program, entry: Option<&str>) -> Result<Module, Vec<Diagnostic>> {
    if program.functions.is_empty() {
        return Err(vec![Diagnostic::error(Span::new(0, 0), "the program has no functions")]);
    }
    let (mut module, mut headers, mut errors) =
        (Module::new(), Headers::default(), Errors::default());
    for function in &program.functions {
        errors.attempt(|| declare(function, &mut headers, module.declarations_mut()));
    }
    errors.check()?;

    for function in &program.functions {
        let header = &headers[function.name.as_str()];
        if let Some(body) = resolve::body(header, &headers, &mut errors)
            && let Some(types) = errors.attempt(|| infer::types(&body))
            && let Some(code) = emit::function(&body, &types, module.declarations(), &mut errors)
        {
            module.define(header.id, code);
        }
    }
    if let Some(entry) = errors.attempt(|| start(&headers, entry)).flatten() {
        module.declarations_mut().set_entry(entry);
    }
    errors.check().map(|()| module)
}

fn declare<'a>(
    syntax: &'a Function,
    headers: &mut Headers<'a>,
    declarations: &mut Declarations,
) -> Result<(), Diagnostic> {
    let name = syntax.name.as_str();
    if let Some(earlier) = headers.get(name) {
        return Err(defined_twice(&format!("@{name}"), syntax.span, earlier.syntax.span));
    }
    let params = syntax.args.iter().map(|param| Type::resolve(&param.ty, param.span));
    let params = params.collect::<Result<Vec<_>, _>>()?;
    let result = syntax.result.as_ref().map(|ty| Type::resolve(ty, syntax.span)).transpose()?;

    let scalars = params.iter().map(|ty| ty.scalar());
    let signature = Signature::new(scalars, result.map(|ty| ty.scalar().into()));
    let mut prototype = Prototype::new(name, signature);
    prototype.set_span(syntax.span);
    let id = declarations.add_function(prototype);
    headers.insert(name, Header { syntax, id, params, result });
    Ok(())
}

/// How the program starts: in the function `chosen`, or else in `@main` if there is one.
fn start(headers: &Headers<'_>, chosen: Option<&str>) -> Result<Option<Entry>, Diagnostic> {
    let header = match chosen {
        Some(name) => Some(find(headers, name.trim_start_matches('@'), Span::NONE)?),
        None => headers.get("main"),
    };
    let Some(Header { syntax, id, params, result }) = header else { return Ok(None) };
    let outcome = match result {
        Some(ty) if chosen.is_some() => {
            Outcome::Print(ty.format().ok_or_else(|| printing_a_pointer(syntax.span))?)
        }
        _ => Outcome::Ignore,
    };
    let names = syntax.args.iter().map(|param| param.name.as_str().into());
    let arguments = Arguments::Named(names.zip(params.iter().map(|ty| ty.format())).collect());
    Ok(Some(Entry::new(*id, arguments, outcome)))
}

fn find<'a>(headers: &'a Headers<'a>, name: &str, at: Span) -> Result<&'a Header<'a>, Diagnostic> {
    headers.get(name).ok_or_else(|| {
        Diagnostic::error(at, format!("there is no function `@{name}`"))
            .suggesting(name, headers.keys().copied())
    })
}

fn defined_twice(name: &str, span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` is defined twice"))
        .with_label(earlier, "first defined here")
}

fn printing_a_pointer(span: Span) -> Diagnostic {
    Diagnostic::unsupported(span, "printing a pointer")
}

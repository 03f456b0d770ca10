//! Doing something to each function on all threads, with a crash turned into an error that names
//! the function.

use std::panic::{AssertUnwindSafe, catch_unwind};

use altitude_base::{Declarations, Diagnostic, FuncId, Span, map_in_parallel};

use crate::Error;

/// What `work` makes of each of `bodies`, in their order. Of several errors, the first is
/// reported, so that the outcome is the same on any number of threads.
pub(crate) fn each_function<F: Send, G: Send>(
    pass: &str,
    declarations: &Declarations,
    bodies: Vec<(FuncId, F)>,
    work: impl Fn(FuncId, F) -> Result<G, Diagnostic> + Sync,
) -> Result<Vec<(FuncId, G)>, Error> {
    let one = |(id, body)| Ok((id, in_function(pass, declarations, id, || work(id, body))??));
    map_in_parallel(bodies, one).into_iter().collect()
}

/// What `work` gives, which is on the function `id`.
pub(crate) fn in_function<R>(
    pass: &str,
    declarations: &Declarations,
    id: FuncId,
    work: impl FnOnce() -> R,
) -> Result<R, Error> {
    let function = declarations.function(id);
    guarded(pass, || (function.span(), format!("in `{}`", function.name())), work)
}

/// What `work` gives, which is on the module as a whole.
pub(crate) fn whole_module<R>(pass: &str, work: impl FnOnce() -> R) -> Result<R, Error> {
    guarded(pass, || (Span::NONE, "on the module".into()), work)
}

fn guarded<R>(
    pass: &str,
    place: impl FnOnce() -> (Span, String),
    work: impl FnOnce() -> R,
) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref().copied());
        let (span, place) = place();
        Error::Internal {
            pass: pass.into(),
            fault: Diagnostic::error(span, format!("{place}: {}", text.unwrap_or("a crash"))),
        }
    })
}

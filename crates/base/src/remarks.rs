//! What passes tell the user about their decisions.

use std::sync::{Mutex, PoisonError};

use crate::Span;

/// Collects remarks from passes on any thread. The default one is deaf, and costs nothing.
#[derive(Debug, Default)]
pub struct Remarks(Option<Mutex<Vec<(Span, String)>>>);

impl Remarks {
    /// One that keeps what it is told, if `listens`.
    pub fn new(listens: bool) -> Self {
        Self(listens.then(Mutex::default))
    }

    /// Whether remarks are kept, and so worth any work beyond their text.
    pub fn is_listening(&self) -> bool {
        self.0.is_some()
    }

    /// Notes something about the code at `span`. `text` is called only if it will be kept.
    #[inline]
    pub fn note(&self, span: Span, text: impl FnOnce() -> String) {
        if let Some(kept) = &self.0 {
            let remark = (span, text());
            kept.lock().unwrap_or_else(PoisonError::into_inner).push(remark);
        }
    }

    /// Takes the remarks so far, each once, in the order of the source.
    pub fn take(&self) -> Vec<(Span, String)> {
        let Some(kept) = &self.0 else { return Vec::new() };
        let mut all = std::mem::take(&mut *kept.lock().unwrap_or_else(PoisonError::into_inner));
        all.sort_unstable();
        all.dedup();
        all
    }
}

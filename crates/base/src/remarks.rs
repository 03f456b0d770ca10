//! What passes tell the user about their decisions.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use crate::{FuncId, Span};

/// Collects remarks from passes on any thread. The default one is deaf, and costs nothing.
#[derive(Debug, Default)]
pub struct Remarks {
    kept: Option<Mutex<Vec<(Span, String)>>>,
    focus: Option<Box<Focus>>,
    /// What is said while working on each function, if that is kept apart.
    by_function: Vec<(FuncId, Remarks)>,
}

/// The only function that is of interest.
#[derive(Debug)]
struct Focus {
    function: Option<FuncId>,
    /// Where its code comes from. These tell which remarks of a pass on the whole module are about it.
    spans: FxHashSet<Span>,
    /// What passes say while they work on it.
    own: Remarks,
}

static DEAF: Remarks = Remarks { kept: None, focus: None, by_function: Vec::new() };

impl Remarks {
    /// One that keeps what it is told, if `listens`.
    pub fn new(listens: bool) -> Self {
        Self { kept: listens.then(Mutex::default), ..Self::default() }
    }

    /// One that keeps what is said [about](Self::about) each of `functions` apart from the rest.
    #[doc(hidden)]
    pub fn apart(functions: impl IntoIterator<Item = FuncId>) -> Self {
        let mut by_function = Vec::from_iter(functions.into_iter().map(|id| (id, Self::new(true))));
        by_function.sort_by_key(|&(id, _)| id);
        Self { by_function, ..Self::new(true) }
    }

    /// One that keeps only what is said [about](Self::about) `function`, or else at one of `spans`.
    #[doc(hidden)]
    pub fn focused(function: Option<FuncId>, spans: impl IntoIterator<Item = Span>) -> Self {
        let focus = Focus { function, spans: spans.into_iter().collect(), own: Self::new(true) };
        Self { focus: Some(Box::new(focus)), ..Self::new(true) }
    }

    /// Where the remarks go that are made while working on `function`.
    #[doc(hidden)]
    pub fn about(&self, function: FuncId) -> &Self {
        match &self.focus {
            None => {
                let found = self.by_function.binary_search_by_key(&function, |&(id, _)| id);
                found.map_or(self, |position| &self.by_function[position].1)
            }
            Some(focus) if focus.function == Some(function) => &focus.own,
            Some(_) => &DEAF,
        }
    }

    /// Whether remarks are kept, and so worth any work beyond their text.
    pub fn is_listening(&self) -> bool {
        self.kept.is_some()
    }

    /// Notes something about the code at `span`. `text` is called only if it will be kept.
    #[inline]
    pub fn note(&self, span: Span, text: impl FnOnce() -> String) {
        if let Some(kept) = &self.kept
            && self.focus.as_ref().is_none_or(|focus| focus.spans.contains(&span))
        {
            let remark = (span, text());
            kept.lock().unwrap_or_else(PoisonError::into_inner).push(remark);
        }
    }

    /// Takes what has been kept [apart](Self::apart), with the function that each remark is about.
    #[doc(hidden)]
    pub fn take_apart(&self) -> impl Iterator<Item = (FuncId, Span, String)> {
        let own = |&(id, ref own): &(_, Self)| {
            own.take().into_iter().map(move |(span, text)| (id, span, text))
        };
        self.by_function.iter().flat_map(own)
    }

    /// Takes the remarks so far, each once, in the order of the source.
    pub fn take(&self) -> Vec<(Span, String)> {
        let Some(kept) = &self.kept else { return Vec::new() };
        let mut all = std::mem::take(&mut *kept.lock().unwrap_or_else(PoisonError::into_inner));
        all.extend(self.focus.iter().flat_map(|focus| focus.own.take()));
        all.sort_unstable();
        all.dedup();
        all
    }
}

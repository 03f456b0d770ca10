//! One web page that shows a program at every altitude and after every pass, and needs no other file.
//!
//! A [`Page`] is put together from plain text that is tied to the source by spans. It knows no IR:
//! two rows belong together if they have the same span.
//!
//! ```
//! use altitude_base::{Sources, Span};
//! use altitude_render::explorer::{Function, Listing, Page, Row, Step, View};
//!
//! let mut sources = Sources::new();
//! sources.add("twice.src", "print(2 * 3)");
//! let listing = |text| Listing::new([Row::new(text, Span::new(6, 11))]);
//!
//! let mut page = Page::new(&sources, "twice.src");
//! let code = page.add_view(View::new("code", "as written").with_open(true));
//! let read = page.add_step(Step::new("read", "code"));
//! let fold = page.add_step(Step::new("fold", "code").with_summary("compute constants"));
//!
//! let mut top = Function::new("top");
//! top.show(code, listing("t1 = 2 * 3"));
//! top.record(read, listing("t1 = 2 * 3"));
//! top.record(fold, listing("t1 = 6"));
//! page.add_function(top);
//! assert!(page.finish().html().starts_with("<!doctype html>"));
//! ```

mod diff;
mod encode;
mod html;
mod listing;
mod pictures;

use altitude_base::{IdVec, Sources, Span, define_id};

// For the driver only, and so free to change.
pub use self::listing::{Listing, Row};
use self::pictures::Pictures;
#[doc(hidden)]
pub use self::{html::watching_page, listing::Table};

define_id! {
    /// A [`View`] of a [`Page`].
    pub struct ViewId = "view";
}

define_id! {
    /// A [`Step`] of a [`Page`]. Steps are numbered from zero, in the order added.
    pub struct StepId = "step";
}

/// All that the page will show.
#[derive(Debug)]
pub struct Page<'a> {
    sources: &'a Sources,
    title: String,
    views: IdVec<ViewId, View>,
    steps: IdVec<StepId, Step>,
    functions: Vec<Function>,
    /// The functions of which it knows only the name and the place.
    others: Vec<Function>,
    remarks: Vec<(StepId, Span, String)>,
    /// How a run of the program ended, and what it wrote.
    run: Option<(String, String)>,
}

/// A pane that the reader can open.
#[derive(Clone, Debug)]
pub struct View {
    name: String,
    group: String,
    summary: String,
    has_steps: bool,
    stage: usize,
    is_open: bool,
}

/// A pass, or a translation from one form to the next.
#[derive(Clone, Debug)]
pub struct Step {
    name: String,
    form: String,
    summary: String,
    executed: Option<u64>,
}

/// What there is to show of one function.
#[derive(Clone, Debug)]
pub struct Function {
    name: String,
    views: Vec<(ViewId, Listing)>,
    history: Vec<(StepId, Listing)>,
    callees: Vec<String>,
    remarks: Vec<(StepId, Span, String)>,
    verdicts: Vec<(Span, String)>,
}

/// A finished [`Page`].
#[derive(Clone, Debug)]
pub struct Document {
    html: String,
    crowded_out: usize,
}

impl<'a> Page<'a> {
    /// A page with nothing in it, about the program in `sources`.
    pub fn new(sources: &'a Sources, title: impl Into<String>) -> Self {
        let (views, steps, functions, others, remarks) = Default::default();
        Self { sources, title: title.into(), views, steps, functions, others, remarks, run: None }
    }

    /// Adds `view` after the others. One that no function has anything for is left out.
    pub fn add_view(&mut self, view: View) -> ViewId {
        self.views.push(view)
    }

    /// Adds `step` after the others.
    pub fn add_step(&mut self, step: Step) -> StepId {
        self.steps.push(step)
    }

    /// Adds `function`, whose views and steps must be this page's.
    pub fn add_function(&mut self, function: Function) {
        self.functions.push(function);
    }

    /// Names `function`, which the page does not show. Its first step tells where it is in the source.
    #[doc(hidden)]
    pub fn mention_function(&mut self, function: Function) {
        self.others.push(function);
    }

    /// Adds what `step` had to say about the source at `span`.
    pub fn add_remark(&mut self, step: StepId, span: Span, text: impl Into<String>) {
        self.remarks.push((step, span, text.into()));
    }

    /// Tells of the run that the counts come from: in a line, and what it wrote.
    pub fn set_run(&mut self, summary: impl Into<String>, output: impl Into<String>) {
        self.run = Some((summary.into(), output.into()));
    }

    /// Lays out the graphs, and writes the page.
    pub fn finish(self) -> Document {
        let pictures = Pictures::new(&self);
        let (index, functions) = encode::page(&self, &pictures);
        Document { html: html::page(&index, &functions), crowded_out: pictures.crowded_out }
    }

    /// As [`finish`](Self::finish), but gives only the content, as JSON for a page that is open already.
    #[doc(hidden)]
    pub fn into_content(self) -> String {
        let (index, functions) = encode::page(&self, &Pictures::new(&self));
        format!(r#"{{"index":{index},"functions":[{}]}}"#, functions.join(","))
    }
}

impl View {
    /// The view `name`. Its button stands with those of its neighbours in the same `group`.
    pub fn new(name: impl Into<String>, group: impl Into<String>) -> Self {
        let (name, group, summary) = (name.into(), group.into(), String::new());
        Self { name, group, summary, has_steps: false, stage: 0, is_open: false }
    }

    /// Says in a line what it shows.
    pub fn with_summary(self, summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// Sets whether the [steps](Listing::with_steps) of its algorithm can be had.
    #[doc(hidden)]
    pub fn with_steps(self, has_steps: bool) -> Self {
        Self { has_steps, ..self }
    }

    /// Says which state of the program it shows. Views of one `stage` agree on the names of values
    /// and the numbers of blocks.
    pub fn with_stage(self, stage: usize) -> Self {
        Self { stage, ..self }
    }

    /// Sets whether the page opens with it.
    pub fn with_open(self, is_open: bool) -> Self {
        Self { is_open, ..self }
    }
}

impl Step {
    /// The step `name`, which leaves the program in `form`. Only code of one form is compared.
    pub fn new(name: impl Into<String>, form: impl Into<String>) -> Self {
        Self { name: name.into(), form: form.into(), summary: String::new(), executed: None }
    }

    /// Says in a line what it does.
    pub fn with_summary(self, summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// Says how many instructions the whole program executes after it, if that is known.
    pub fn with_executed(self, executed: Option<u64>) -> Self {
        Self { executed, ..self }
    }
}

impl Function {
    /// The function `name`, with nothing to show yet.
    pub fn new(name: impl Into<String>) -> Self {
        let (views, history, callees, remarks, verdicts) = Default::default();
        Self { name: name.into(), views, history, callees, remarks, verdicts }
    }

    /// Says which functions it calls as it is written.
    #[doc(hidden)]
    pub fn set_callees(&mut self, names: Vec<String>) {
        self.callees = names;
    }

    /// Adds what `step` had to say about this function's code from `span`, which may have been inlined.
    #[doc(hidden)]
    pub fn add_remark(&mut self, step: StepId, span: Span, text: impl Into<String>) {
        self.remarks.push((step, span, text.into()));
    }

    /// Says what the dependences allow of the loop at `span`.
    #[doc(hidden)]
    pub fn add_verdict(&mut self, span: Span, text: String) {
        self.verdicts.push((span, text));
    }

    /// Sets what `view` shows of it.
    pub fn show(&mut self, view: ViewId, listing: Listing) {
        if !listing.is_empty() {
            self.views.push((view, listing));
        }
    }

    /// Says that `step`, which comes after all those recorded, changed it to `listing`.
    pub fn record(&mut self, step: StepId, listing: Listing) {
        self.history.push((step, listing));
    }

    /// Those of its views, and then those of its history.
    fn listings(&self) -> impl Iterator<Item = &Listing> {
        let views = self.views.iter().map(|(_, listing)| listing);
        views.chain(self.history.iter().map(|(_, listing)| listing))
    }
}

impl Document {
    /// The page.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// How many graphs were not laid out because the page has too many.
    pub fn crowded_out(&self) -> usize {
        self.crowded_out
    }
}

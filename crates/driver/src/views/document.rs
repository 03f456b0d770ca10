//! Choosing views, and putting them together as one document.

use std::str::FromStr;

use altitude_base::{Sources, Symbol};
use altitude_render::Graph;
use altitude_ssa::Phis;
use serde_json::{Value, json};

use super::heirs::{Calls, fate};
use super::subject::{Subject, merged};
use super::working::{self, Table};
use super::{Show, View, written};
use crate::lowering::{Setting, to_ssa};
use crate::{Compilation, Error, Ir, Target};

/// Goes up when a field of the JSON is removed or changes its meaning, not when one is added.
const JSON_VERSION: u32 = 1;

/// How views are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people.
    #[default]
    Text,
    /// For programs.
    Json,
    /// For Graphviz.
    Dot,
    /// As a picture.
    Svg,
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let formats =
            [("text", Self::Text), ("json", Self::Json), ("dot", Self::Dot), ("svg", Self::Svg)];
        let format = formats.iter().find(|(known, _)| *known == name).map(|&(_, format)| format);
        format.ok_or_else(|| Error::unknown("format", name, formats.map(|(known, _)| known)))
    }
}

/// Which views are shown, and how.
#[derive(Clone, Debug, Default)]
pub struct ViewOptions {
    views: Vec<View>,
    format: Format,
    pub(super) function: Option<String>,
    pub(super) leaders: bool,
    pub(super) commutative: bool,
    pub(super) steps: bool,
    pub(super) strict_leaders: bool,
    pub(super) entry_exit: bool,
    pub(super) counters: bool,
    pub(super) phis: Phis,
    pub(super) colours: Option<usize>,
}

impl ViewOptions {
    /// Shows `views`, or if there are none a tour of the altitudes that the program has.
    pub fn new(views: Vec<View>) -> Self {
        Self { views, ..Self::default() }
    }

    /// Writes them in `format`, not as text.
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Shows only the function `name`.
    pub fn with_function(self, name: Option<String>) -> Self {
        Self { function: name, ..self }
    }

    /// Sets whether flat three-address code marks its leaders.
    pub fn with_leaders(self, leaders: bool) -> Self {
        Self { leaders, ..self }
    }

    /// Sets whether a DAG has one node for `a * b` and `b * a`.
    pub fn with_commutative(self, commutative: bool) -> Self {
        Self { commutative, ..self }
    }

    /// Sets whether views show the working of their algorithms too, as text or JSON.
    pub fn with_steps(self, steps: bool) -> Self {
        Self { steps, ..self }
    }

    /// Sets whether the `goto` after a conditional jump is a block of its own.
    pub fn with_strict_leaders(self, strict_leaders: bool) -> Self {
        Self { strict_leaders, ..self }
    }

    /// Sets whether control-flow graphs have the nodes ENTRY and EXIT.
    pub fn with_entry_exit(self, entry_exit: bool) -> Self {
        Self { entry_exit, ..self }
    }

    /// Sets whether `ddg` lists the statements that only count a loop, and their dependences.
    pub fn with_counters(self, counters: bool) -> Self {
        Self { counters, ..self }
    }

    /// Chooses the form that `ssa` shows.
    pub fn with_phis(self, phis: Phis) -> Self {
        Self { phis, ..self }
    }

    /// Lets `interference` have only so many colours. Without a number, it takes as many as it needs.
    pub fn with_colours(self, colours: Option<usize>) -> Self {
        Self { colours, ..self }
    }

    /// What the passes should aim at, for these views.
    pub fn target(&self) -> Target {
        self.views.iter().find_map(|view| view.target).unwrap_or_default()
    }

    /// Whether the document is a binary file, and not text.
    pub fn is_binary(&self) -> bool {
        self.binary().is_some()
    }

    fn binary(&self) -> Option<Show<Result<Vec<u8>, Error>>> {
        match (&self.views[..], self.format) {
            ([alone], Format::Text) => alone.binary,
            _ => None,
        }
    }

    /// Whether there is one view, which is printed without a heading.
    pub(super) fn is_bare(&self) -> bool {
        self.views.len() == 1
    }

    /// The views to show of `compilation`.
    fn choose(&self, compilation: &Compilation<'_>) -> Result<Vec<View>, Error> {
        let exists = |view: &View| view.stage_in(compilation).is_some();
        let suits = |view: &View| view.supports(self.format);
        if self.steps && matches!(self.format, Format::Dot | Format::Svg) {
            return Err(Error::Usage(
                "the steps are tables, and cannot be drawn: ask for text or JSON".into(),
            ));
        }
        if self.views.is_empty() {
            return Ok(View::all()
                .filter(|view| view.is_on_tour)
                .filter(exists)
                .filter(suits)
                .collect());
        }
        if let Some(View { name, .. }) = self.views.iter().find(|view| !exists(view)) {
            let altitude = compilation.ir().altitude();
            return Err(Error::Usage(format!(
                "there is no `{name}` view of a program that starts at {altitude}"
            )));
        }
        if let Some(View { name, .. }) = self.views.iter().find(|view| !suits(view)) {
            let drawable: Vec<_> = View::all().filter(suits).map(View::name).collect();
            return Err(Error::Usage(format!(
                "the `{name}` view is not a graph; those that can be drawn are {}",
                drawable.join(", ")
            )));
        }
        let has_steps = |view: &View| !view.working.is_empty();
        if self.steps && !self.views.iter().any(has_steps) {
            let worked: Vec<_> = View::all().filter(has_steps).map(View::name).collect();
            return Err(Error::Usage(format!(
                "the views that have steps are {}",
                worked.join(", ")
            )));
        }
        Ok(self.views.clone())
    }
}

/// Advances `compilation` through the views that `options` asks for, and returns their document.
pub fn render(
    compilation: &mut Compilation<'_>,
    sources: &Sources,
    options: &ViewOptions,
) -> Result<Vec<u8>, Error> {
    let views = options.choose(compilation)?;
    if let Some(name) = &options.function {
        let declarations = compilation.ir().declarations();
        let known = declarations.functions().map(|(_, function)| &**function.name());
        declarations.find_function(name).ok_or_else(|| Error::unknown("function", name, known))?;
    }
    let descent = Descent { compilation, sources, options, views };
    if let Some(binary) = options.binary() {
        return Ok(descent.take(|_, subject| binary(subject))?.concat());
    }
    let document = match options.format {
        Format::Text => descent.text()?,
        Format::Json => descent.json()?,
        Format::Dot => altitude_render::dot(&descent.graphs()?),
        Format::Svg => altitude_render::svg(&descent.graphs()?).map_err(|error| {
            let narrow =
                if options.function.is_none() { "choose one `--function`, or " } else { "" };
            Error::Usage(format!("{error}; {narrow}give `--format dot` to Graphviz"))
        })?,
    };
    Ok(document.into_bytes())
}

/// Says where the one function that is asked for has gone, if the passes have removed it.
fn removal(original: &Ir, subject: &Subject<'_>) -> Option<String> {
    let (name, surviving) = (subject.options.function.as_ref()?, subject.ir.declarations());
    let id = original
        .declarations()
        .find_function(name)
        .filter(|&id| !surviving.contains(Symbol::Function(id)))?;
    let heirs = Calls::of(&to_ssa(original.clone()).ok()?).heirs(id, surviving);
    let names = String::from_iter(heirs.iter().map(|heir| format!(" `{heir}`,")));
    Some(format!("# `{name}` has been removed: {}{}\n", fate(&heirs), names.trim_end_matches(',')))
}

/// One trip down through the stages, with the views to take on the way.
struct Descent<'a, 'c> {
    compilation: &'a mut Compilation<'c>,
    sources: &'a Sources,
    options: &'a ViewOptions,
    views: Vec<View>,
}

impl Descent<'_, '_> {
    fn text(self) -> Result<String, Error> {
        let is_bare = self.options.is_bare();
        let original = self.options.function.as_ref().map(|_| self.compilation.ir().clone());
        let texts = self.take(|view, subject| {
            let heading = if is_bare { String::new() } else { format!("== {} ==\n", view.name) };
            if let Some(notice) = original.as_ref().and_then(|original| removal(original, subject))
            {
                return Ok(heading + &notice);
            }
            let steps =
                if subject.options.steps { working::of(view, subject)? } else { Vec::new() };
            Ok(heading + &working::text(subject, &steps) + &view.text.of(subject)?)
        })?;
        Ok(texts.join("\n"))
    }

    fn json(self) -> Result<String, Error> {
        if let [View { has_own_json: true, .. }] = *self.views {
            let alone = self.take(|view, subject| Ok(format!("{:#}\n", view.json.of(subject)?)));
            return Ok(alone?.concat());
        }
        let views = self.take(|view, subject| {
            let is_worked = subject.options.steps && !view.working.is_empty();
            let steps = if is_worked { working::of(view, subject)? } else { Vec::new() };
            let mut fields = view.json.of(subject)?;
            for (position, (_, tables)) in steps.iter().enumerate() {
                fields["functions"][position]["steps"] =
                    tables.iter().map(Table::json).collect::<Value>();
            }
            Ok(merged(json!({ "view": view.name }), fields))
        })?;
        let mut document = json!({ "version": JSON_VERSION });
        document["views"] = views.into();
        Ok(format!("{document:#}\n"))
    }

    fn graphs(self) -> Result<Vec<Graph>, Error> {
        let graphs = self.take(|view, subject| {
            let graphs = view.graphs.map_or(Ok(Vec::new()), |graphs| graphs.of(subject))?;
            Ok(graphs.into_iter().map(move |graph| graph.prefixed(&format!("{}: ", view.name))))
        })?;
        Ok(graphs.into_iter().flatten().collect())
    }

    /// What `show` makes of each view. They are taken from the highest down, since a compilation
    /// cannot go back up, and returned in the order asked for.
    fn take<T>(
        self,
        show: impl Fn(View, &Subject<'_>) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut views: Vec<_> = self.views.into_iter().enumerate().collect();
        views.sort_by_key(|(_, view)| view.stage);
        let furthest = views.iter().filter_map(|(_, view)| view.excursion).max();
        let steps = views.iter().flat_map(|&(_, view)| written::looks_back_on(view, self.options));
        self.compilation.looked_back_on = steps.collect();
        let (mut shown, mut lowered) = (Vec::new(), None);
        for (position, view) in views {
            self.compilation.advance(view.stage_in(self.compilation).unwrap_or(view.stage))?;
            if let (Some(_), Some(goal), None) = (view.excursion, furthest, &lowered) {
                lowered =
                    Some(self.compilation.excursion(goal, Setting::of(self.sources), None)?);
            }
            let written = written::program(view, self.compilation, self.options)?;
            let subject = Subject::new(
                self.compilation,
                written.as_ref(),
                self.sources,
                self.options,
                lowered.as_ref(),
            );
            (view.limit)(&subject)?;
            shown.push((position, show(view, &subject)?));
        }
        shown.sort_by_key(|&(position, _)| position);
        Ok(shown.into_iter().map(|(_, shown)| shown).collect())
    }
}

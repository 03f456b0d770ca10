//! The views: what can be shown of a program on its way down.
//!
//! A view is a row of [`VIEWS`] and a module of plain functions, which each take a [`Subject`] and
//! give its text, its JSON or its graphs. [`document`] puts those together.

#[cfg(feature = "native")]
mod allocation;
mod ast;
mod backpatching;
mod bril;
mod code;
mod construction;
mod dag;
mod dataflow;
mod ddg;
mod document;
mod dominators;
mod encodings;
mod explore;
mod heirs;
mod interference;
mod lcm;
mod llvm;
mod loops;
mod marking;
mod miden;
#[cfg(feature = "native")]
mod native;
mod stack;
mod subject;
mod summaries;
mod symbols;
mod table;
mod wasm;
mod working;
mod written;

use std::str::FromStr;

use altitude_lir::analysis::{
    AvailableExpressions, BusyExpressions, Constants, Liveness, ReachingDefinitions,
};
use altitude_render::Graph;
use serde_json::{Value, json};

pub use self::document::{Format, ViewOptions, render};
pub(crate) use self::explore::Selection;
pub use self::explore::{Exploration, Explorer};
use self::subject::Subject;
use self::working::Working;
use crate::{Compilation, Error, Stage, Target};

/// The function `$show` of the view `$name`, or in a build without machine code one that says so.
macro_rules! native {
    ($name:literal, $show:path) => {
        |subject| {
            #[cfg(feature = "native")]
            return $show(subject);
            #[cfg(not(feature = "native"))]
            {
                _ = subject;
                Err(Error::without_feature("native", concat!("the `", $name, "` view")))
            }
        }
    };
}

/// Every view, from the highest down.
const VIEWS: &[View] = &[
    View::new("symbols", Stage::Tree, symbols::text, symbols::json).on_tour(),
    View::new("ast", Stage::Tree, ast::text, ast::json)
        .drawn(ast::graphs)
        .worked(&[ast::ERSHOV])
        .on_tour(),
    View::new("dag", Stage::Tree, dag::text, dag::json)
        .drawn(dag::graphs)
        .worked(&[dag::NUMBERING])
        .also_of(Also::Listings)
        .on_tour(),
    View::new("ddg", Stage::Tree, ddg::text, ddg::json)
        .drawn(ddg::graphs)
        .worked(&[ddg::EQUATIONS])
        .also_of(Also::Listings),
    View::new("tac", Stage::Tac, code::stream, code::stream_json)
        .worked(&[backpatching::LISTS, lcm::ANALYSES, code::LEADERS])
        .on_tour(),
    View::new("quads", Stage::Tac, encodings::quads, encodings::quads_json),
    View::new("triples", Stage::Tac, encodings::triples, encodings::triples_json),
    View::new("indirect-triples", Stage::Tac, encodings::indirect, encodings::indirect_json),
    View::new("cfg", Stage::Tac, code::blocks, code::json)
        .drawn(code::graphs)
        .worked(&[lcm::ANALYSES, code::LEADERS])
        .on_tour(),
    View::new("dom", Stage::Tac, dominators::text, dominators::json)
        .drawn(dominators::graphs)
        .worked(&[dominators::ROUNDS])
        .also_of(Also::Ssa),
    dataflow::view::<Liveness>("liveness").also_of(Also::Ssa),
    dataflow::view::<ReachingDefinitions>("reaching"),
    dataflow::view::<AvailableExpressions>("available"),
    dataflow::view::<BusyExpressions>("busy"),
    dataflow::view::<Constants>("constants"),
    View::new("loops", Stage::Tac, loops::text, loops::json)
        .limited(loops::limit)
        .also_of(Also::Ssa),
    View::new("interference", Stage::Tac, interference::text, interference::json)
        .drawn(interference::graphs)
        .worked(&[interference::LIVE_SETS])
        .limited(interference::limit),
    View::new("ssa", Stage::Ssa, code::blocks, code::json)
        .drawn(code::graphs)
        .worked(&[construction::PHIS])
        .on_tour(),
    View::new("opt", Stage::Optimized, code::blocks, code::json)
        .drawn(code::graphs)
        .worked(PASSES)
        .on_tour(),
    View::new("opt-tac", Stage::OptimizedTac, code::stream, code::stream_json)
        .drawn(code::graphs)
        .worked(PASSES),
    View::new("stack", Stage::Stack, stack::text, stack::json)
        .drawn(stack::graphs)
        .aimed_at(Target::Stack),
    View {
        stage: Stage::OptimizedTac,
        target: Some(Target::Bril),
        has_own_json: true,
        ..View::generated("bril", bril::text, bril::json)
    },
    View::generated("llvm", llvm::text, llvm::json).beyond(Stage::Expanded, cfg!(feature = "llvm")),
    View::of_machine_code("rtl", native!("rtl", native::rtl), native!("rtl", native::rtl_json)),
    View {
        graphs: Some(Part::Generated(native!("allocation", allocation::graphs))),
        ..View::of_machine_code(
            "allocation",
            native!("allocation", allocation::text),
            native!("allocation", allocation::json),
        )
    },
    View::of_machine_code("asm", native!("asm", native::asm), native!("asm", native::asm_json)),
    View::generated("wat", wasm::text, wasm::json).aimed_at(Target::Stack),
    View {
        binary: Some(wasm::binary),
        ..View::generated("wasm", wasm::dump, wasm::dump_json).aimed_at(Target::Stack)
    },
    View {
        stage: Stage::Stack,
        ..View::generated("miden", miden::text, miden::json).aimed_at(Target::Miden)
    },
    View::new("none", Stage::Optimized, |_| String::new(), |_| json!({})),
];

/// The passes that show their working.
const PASSES: &[Working] = &[lcm::ANALYSES, marking::MARK_AND_SWEEP];

/// Programs that start below a view's stage, and have the view all the same.
#[derive(Clone, Copy, Debug)]
enum Also {
    Listings,
    Ssa,
}

/// Something that can be shown of a program. It is parsed from its name.
#[derive(Clone, Copy, Debug)]
pub struct View {
    name: &'static str,
    stage: Stage,
    /// The stage towards machine code that it needs too, for which a copy of the program is lowered.
    excursion: Option<Stage>,
    text: Part<String>,
    /// Gives an object, whose fields follow the view's name in the document.
    json: Part<Value>,
    graphs: Option<Part<Vec<Graph>>>,
    /// What `--steps` adds to it.
    working: &'static [Working],
    also: Option<Also>,
    /// What takes the place of its text when it stands alone.
    binary: Option<Show<Result<Vec<u8>, Error>>>,
    /// Refuses a program that is too large for the view.
    limit: Show<Result<(), Error>>,
    /// Whether it is shown when no view is asked for.
    is_on_tour: bool,
    /// What the passes must aim at for its sake, if not the default.
    target: Option<Target>,
    /// Whether its JSON is another tool's format, which takes no envelope when it stands alone.
    has_own_json: bool,
}

type Show<T> = fn(&Subject<'_>) -> T;

/// How a view comes by its text, its JSON or its graphs.
#[derive(Clone, Debug)]
enum Part<T> {
    Shown(Show<T>),
    /// By a back end, which may refuse the program.
    Generated(Show<Result<T, Error>>),
}

impl<T: Clone> Copy for Part<T> {}

impl<T> Part<T> {
    fn of(self, subject: &Subject<'_>) -> Result<T, Error> {
        match self {
            Self::Shown(show) => Ok(show(subject)),
            Self::Generated(generate) => generate(subject),
        }
    }
}

impl View {
    const fn new(name: &'static str, stage: Stage, text: Show<String>, json: Show<Value>) -> Self {
        Self::from_parts(name, stage, Part::Shown(text), Part::Shown(json))
    }

    /// The view of what a back end makes of the optimized program.
    const fn generated(
        name: &'static str,
        text: Show<Result<String, Error>>,
        json: Show<Result<Value, Error>>,
    ) -> Self {
        Self::from_parts(name, Stage::Optimized, Part::Generated(text), Part::Generated(json))
    }

    /// The view of a step of the native back end.
    const fn of_machine_code(
        name: &'static str,
        text: Show<Result<String, Error>>,
        json: Show<Result<Value, Error>>,
    ) -> Self {
        Self::generated(name, text, json).beyond(Stage::Native, cfg!(feature = "native"))
    }

    const fn from_parts(
        name: &'static str,
        stage: Stage,
        text: Part<String>,
        json: Part<Value>,
    ) -> Self {
        Self {
            name,
            stage,
            excursion: None,
            text,
            json,
            graphs: None,
            working: &[],
            also: None,
            binary: None,
            limit: |_| Ok(()),
            is_on_tour: false,
            target: None,
            has_own_json: false,
        }
    }

    const fn drawn(self, graphs: Show<Vec<Graph>>) -> Self {
        Self { graphs: Some(Part::Shown(graphs)), ..self }
    }

    const fn worked(self, working: &'static [Working]) -> Self {
        Self { working, ..self }
    }

    const fn also_of(self, programs: Also) -> Self {
        Self { also: Some(programs), ..self }
    }

    const fn limited(self, limit: Show<Result<(), Error>>) -> Self {
        Self { limit, ..self }
    }

    const fn aimed_at(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    const fn beyond(self, goal: Stage, is_built: bool) -> Self {
        Self { excursion: if is_built { Some(goal) } else { None }, ..self }
    }

    const fn on_tour(self) -> Self {
        Self { is_on_tour: true, ..self }
    }

    /// The stage at which it is taken of `compilation`, if that has this view.
    fn stage_in(self, compilation: &Compilation<'_>) -> Option<Stage> {
        let first = compilation.first_stage();
        match self.also {
            _ if self.stage >= first => Some(self.stage),
            Some(Also::Listings) if compilation.listing_tree.is_some() => Some(first),
            Some(Also::Ssa) if first == Stage::Ssa => Some(first),
            _ => None,
        }
    }

    /// Every view, from the highest down.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        VIEWS.iter().copied()
    }

    /// The name that `--emit` knows it by.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The stage that it shows, or from which its back end sets out.
    pub fn stage(self) -> Stage {
        self.stage
    }

    /// Whether it can be written in `format`.
    pub fn supports(self, format: Format) -> bool {
        match format {
            Format::Text | Format::Json => true,
            Format::Dot | Format::Svg => self.graphs.is_some(),
        }
    }
}

impl FromStr for View {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let view = Self::all().find(|view| view.name == name);
        view.ok_or_else(|| Error::unknown("view", name, Self::all().map(View::name)))
    }
}

//! One function, as one view shows it or as one step leaves it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use altitude_base::Span;

use crate::Graph;

/// Lines of text, and any pictures of the same thing.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub(super) rows: Vec<Row>,
    pub(super) flow: Option<Graph>,
    pub(super) graphs: Vec<Graph>,
    pub(super) counts: Option<Vec<u64>>,
    pub(super) excuse: Option<String>,
    /// The functions that the excuse sends the reader to.
    pub(super) links: Vec<String>,
    pub(super) steps: Option<Vec<Table>>,
}

/// A part of the working of an algorithm.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The name of each column.
    pub headings: Vec<String>,
    /// The cells, in the order in which they are worked out.
    pub rows: Vec<Vec<String>>,
}

/// A line of a [`Listing`].
#[derive(Clone, Debug)]
pub struct Row {
    pub(super) text: String,
    pub(super) span: Span,
    pub(super) block: Option<usize>,
    pub(super) is_label: bool,
    pub(super) identity: u64,
    /// The blocks that it names.
    pub(super) targets: Vec<usize>,
}

impl Listing {
    /// The listing of `rows`.
    pub fn new(rows: impl IntoIterator<Item = Row>) -> Self {
        Self { rows: rows.into_iter().collect(), ..Self::default() }
    }

    /// Says why there is nothing to list.
    pub fn missing(excuse: impl Into<String>) -> Self {
        Self { excuse: Some(excuse.into()), ..Self::default() }
    }

    /// Ends its excuse with links to the functions `names`.
    #[doc(hidden)]
    pub fn with_links(self, names: Vec<String>) -> Self {
        Self { links: names, ..self }
    }

    /// Adds the working of the algorithm that gives it.
    #[doc(hidden)]
    pub fn with_steps(self, tables: Vec<Table>) -> Self {
        Self { steps: Some(tables), ..self }
    }

    /// Adds the control-flow graph, which has a node for each block. The page fills each node with
    /// its block's rows, so the node's own lines say only how large it is.
    pub fn with_flow(self, flow: Graph) -> Self {
        Self { flow: Some(flow), ..self }
    }

    /// Adds other pictures. Those without nodes are left out.
    pub fn with_graphs(self, mut graphs: Vec<Graph>) -> Self {
        graphs.retain(|graph| !graph.nodes.is_empty());
        Self { graphs, ..self }
    }

    /// Says how often each block ran, if that is known. Those past the end did not run.
    pub fn with_counts(self, counts: Option<Vec<u64>>) -> Self {
        Self { counts, ..self }
    }

    /// Whether it has a control-flow graph.
    pub fn has_flow(&self) -> bool {
        self.flow.is_some()
    }

    /// What the control-flow graph calls its blocks, unless that is `B0`, `B1` and so on.
    pub(super) fn block_names(&self) -> Option<Vec<&str>> {
        let nodes = self.flow.as_ref()?.nodes.values();
        let names: Vec<_> = nodes.map(|node| node.heading.as_deref()).collect::<Option<_>>()?;
        names.iter().zip(0..).any(|(&name, number)| name != format!("B{number}")).then_some(names)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.excuse.is_none()
    }
}

impl Row {
    /// The line `text`, which comes from the source at `span`.
    pub fn new(text: impl Into<String>, span: Span) -> Self {
        let text = text.into();
        let identity = digest((&text, span));
        Self { text, span, block: None, is_label: false, identity, targets: Vec::new() }
    }

    /// The line that heads `block`.
    pub fn label(text: impl Into<String>, block: usize) -> Self {
        Self { is_label: true, ..Self::new(text, Span::NONE).with_block(block) }
    }

    /// Makes it a line of `block`. The rows of a block stand together.
    pub fn with_block(self, block: usize) -> Self {
        Self { block: Some(block), ..self }
    }

    /// Says what it is when values and blocks have other numbers than before a step: the same
    /// `identity`, with the same blocks as its `targets`. Otherwise its text and span tell.
    pub fn with_identity(
        self,
        identity: impl Hash,
        targets: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self { identity: digest(identity), targets: targets.into_iter().collect(), ..self }
    }
}

/// A hash that is good enough to stand for `value`, and the same in every run.
fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

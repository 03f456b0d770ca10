//! The expression graph.
//!
//! | question | answer |
//! | --- | --- |
//! | What is emitted? | What the results, the effects and the loops need. Each result of an `if` or a loop counts by itself. The view shows only that. |
//! | A value has several uses. | It is computed once, and copied for each use but the last. A constant is pushed anew each time. |
//! | A node has several results. | They are separate values. One that is not needed is dropped. |
//! | In what order do effects happen? | Nodes that write, read or may trap keep the order in which they were built. An unused read or division is left out. |

use altitude_base::{Id, IdVec, Name, Span, Type, define_id};
use rustc_hash::FxHashMap;

use crate::{Constant, Operator, Slot, SlotId};

/// A module of expression graphs.
pub type Module = altitude_base::Module<Graph>;

define_id! {
    /// A constant, a parameter, or one output of a node.
    pub struct Value = "v";
}

define_id! {
    pub(crate) struct NodeId = "n";
}

define_id! {
    pub(crate) struct RegionId = "r";
}

/// A function as a graph of expressions over operations of type `O`.
///
/// Its control flow is `if` and `while`, which are expressions too, with any number of results.
/// It comes from a [`Builder`](crate::Builder), which lets only well-formed graphs through, and
/// never changes.
#[derive(Clone, Debug)]
pub struct Graph<O = Operator> {
    pub(crate) values: IdVec<Value, (Origin, Type)>,
    pub(crate) nodes: IdVec<NodeId, Node<O>>,
    /// The first is the function's own.
    pub(crate) regions: IdVec<RegionId, Region>,
    pub(crate) slots: IdVec<SlotId, Slot>,
    pub(crate) names: FxHashMap<Value, Name>,
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// It belongs to no region, and is pushed wherever it is used.
    Constant(Constant),
    Param(RegionId, u32),
    Output(NodeId, u32),
}

/// The body of a function or a loop, or an arm of an `if`. It sees the values of those around it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Region {
    pub(crate) params: Vec<Value>,
    /// Each after its operands. Those that are not pure take effect in this order.
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) results: Vec<Value>,
    /// The `if` or `while` that it is part of.
    pub(crate) owner: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Node<O> {
    pub(crate) kind: Kind<O>,
    pub(crate) outputs: Vec<Value>,
    pub(crate) region: RegionId,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind<O> {
    Apply(O, Vec<Value>),
    /// The outputs are the results of the first arm if `condition` holds, else of the second.
    If {
        condition: Value,
        arms: [RegionId; 2],
    },
    /// `body` runs on `initial`, and then on its own results while `condition`, which it computes,
    /// holds. The outputs are its last results, or `initial` if there is an `entry` and it fails.
    While {
        entry: Option<Value>,
        initial: Vec<Value>,
        body: RegionId,
        condition: Value,
    },
}

impl<O> Graph<O> {
    /// The types of the parameters.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Type> {
        self.body().params.iter().map(|&param| self.ty(param))
    }

    /// The types of the results.
    pub fn results(&self) -> impl ExactSizeIterator<Item = Type> {
        self.body().results.iter().map(|&result| self.ty(result))
    }

    /// The memory that lives as long as a call.
    pub fn slots(&self) -> &IdVec<SlotId, Slot> {
        &self.slots
    }

    pub(crate) fn root(&self) -> RegionId {
        RegionId::new(0)
    }

    pub(crate) fn body(&self) -> &Region {
        &self.regions[self.root()]
    }

    pub(crate) fn ty(&self, value: Value) -> Type {
        self.values[value].1
    }

    pub(crate) fn origin(&self, value: Value) -> Origin {
        self.values[value].0
    }

    pub(crate) fn as_constant(&self, value: Value) -> Option<Constant> {
        if let Origin::Constant(constant) = self.origin(value) { Some(constant) } else { None }
    }

    /// The region that defines `value`, unless it is a constant.
    pub(crate) fn home(&self, value: Value) -> Option<RegionId> {
        match self.origin(value) {
            Origin::Constant(_) => None,
            Origin::Param(region, _) => Some(region),
            Origin::Output(node, _) => Some(self.nodes[node].region),
        }
    }
}

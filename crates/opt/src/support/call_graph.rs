//! Which functions mention which, and the order in which callees come before their callers.

use altitude_base::graph::FlowGraph;
use altitude_base::{FuncId, Param, Passing, Signature, Symbol, Type};
use altitude_ssa::Module;
use altitude_ssa::tools::for_each_symbol;
use rustc_hash::FxHashMap;

/// The functions that have bodies, with an edge for each mention of one in another.
pub(crate) struct CallGraph {
    /// The function of each node but node 0, which leads to them all.
    ids: Vec<FuncId>,
    edges: Vec<Vec<usize>>,
}

impl CallGraph {
    pub(crate) fn new(module: &Module) -> Self {
        let ids: Vec<_> = module.bodies().map(|(id, _)| id).collect();
        let nodes: FxHashMap<_, _> = ids.iter().copied().zip(1..).collect();
        let mut edges = vec![Vec::from_iter(1..=ids.len())];
        for (_, function) in module.bodies() {
            let callees = edges.push_mut(Vec::new());
            for_each_symbol(function, |symbol| {
                callees.extend(if let Symbol::Function(id) = symbol {
                    nodes.get(&id)
                } else {
                    None
                })
            });
        }
        Self { ids, edges }
    }

    /// How often each function is mentioned, in the code and the data of `module`.
    pub(crate) fn mentions(&self, module: &Module) -> FxHashMap<FuncId, usize> {
        let in_code = self.edges[1..].iter().flatten().map(|&node| self.ids[node - 1]);
        let addresses =
            module.declarations().globals().flat_map(|(_, global)| global.relocations());
        let in_data = addresses.filter_map(|address| match address.target() {
            Symbol::Function(id) => Some(id),
            Symbol::Global(_) => None,
        });
        let mut mentions = FxHashMap::default();
        in_code.chain(in_data).for_each(|id| *mentions.entry(id).or_default() += 1);
        mentions
    }

    /// The functions in *levels*. A function mentions only those of lower levels, except to close a
    /// cycle, so the functions of one level can be worked on at once.
    pub(crate) fn levels(&self) -> Vec<Vec<FuncId>> {
        let graph = FlowGraph::new(self.edges.as_slice());
        let (mut heights, mut levels) = (vec![0; self.edges.len()], Vec::<Vec<_>>::new());
        for &node in graph.reverse_postorder()[1..].iter().rev() {
            let below =
                graph.successors(node).iter().filter(|&&callee| !graph.retreats(node, callee));
            heights[node] = below.map(|&callee| heights[callee] + 1).max().unwrap_or(0);
            levels.resize_with(levels.len().max(heights[node] + 1), Vec::new);
            levels[heights[node]].push(self.ids[node - 1]);
        }
        levels
    }
}

/// Whether a call with the signature `call` gives `callee` just what it takes, and takes just what
/// it gives. In C, a call without a prototype need not.
pub(crate) fn agrees(call: &Signature, callee: &Signature) -> bool {
    fn shape(param: &Param) -> (Type, Option<&Passing>) {
        let is_aggregate = matches!(param.passing(), Passing::ByValue(_) | Passing::Result(_));
        (param.ty(), is_aggregate.then(|| param.passing()))
    }
    callee.fixed().is_none()
        && call.result_type() == callee.result_type()
        && call.params().iter().map(shape).eq(callee.params().iter().map(shape))
}

/// Whether a function with `signature` gets its own copy of some aggregate.
pub(crate) fn copies_an_argument(signature: &Signature) -> bool {
    signature.params().iter().any(|param| matches!(param.passing(), Passing::ByValue(_)))
}

//! Instruction selection: the same graph over the operations of a machine.

mod rotation;

use altitude_base::{Diagnostic, IdVec, Span, Type, recurse};

use crate::builder::list;
use crate::demand::Demand;
use crate::ir::{Kind, NodeId, RegionId};
use crate::{Builder, Constant, Graph, Operation, Operator, Value};

/// How a machine holds each type, and performs each [`Operator`].
///
/// A value is held as one or more *parts*, such as the two halves of a 64-bit integer. Each part
/// takes one position on the stack.
pub trait Selector {
    /// The machine's instruction set.
    type Operation: Operation;

    /// Whether a short test at the top of a loop is selected twice, before the loop and at its end,
    /// to save an `if` in each round.
    const ROTATES_LOOPS: bool = false;

    /// The types of the parts of a `ty`, which is used at `span`. A bool must stay one bool.
    fn parts(&self, ty: Type, span: Span) -> Result<Vec<Type>, Diagnostic>;

    /// The parts of `constant`, which is not undefined. It is asked for at each use.
    fn constant(
        &mut self,
        builder: &mut Builder<Self::Operation>,
        constant: Constant,
    ) -> Result<Vec<Value>, Diagnostic>;

    /// The parts of the result of `operator`, given the parts of each operand.
    fn apply(
        &mut self,
        builder: &mut Builder<Self::Operation>,
        operator: &Operator,
        operands: &[Vec<Value>],
    ) -> Result<Vec<Value>, Diagnostic>;
}

/// What `selector` makes of the needed nodes of `graph`, a function that is declared at `span`.
/// Parameters and results become their parts, in order, and the slots keep their numbers.
pub fn select<S: Selector>(
    graph: &Graph,
    span: Span,
    selector: &mut S,
) -> Result<Graph<S::Operation>, Diagnostic> {
    let mut selection = Selection {
        graph,
        demand: Demand::new(graph),
        selector,
        builder: Builder::new(),
        parts: IdVec::filled(Vec::new(), graph.values.len()),
    };
    selection.builder.at(span);
    graph.slots.values().for_each(|slot| _ = selection.builder.slot(slot.clone()));
    selection.params(graph.root(), &graph.body().params)?;
    selection.nodes(graph.root())?;
    let results = selection.flatten(graph.body().results.iter().copied())?;
    selection.builder.finish(&results)
}

struct Selection<'a, S: Selector> {
    graph: &'a Graph,
    demand: Demand,
    selector: &'a mut S,
    builder: Builder<S::Operation>,
    parts: IdVec<Value, Vec<Value>>,
}

impl<S: Selector> Selection<'_, S> {
    fn needed(&self, region: RegionId) -> Vec<NodeId> {
        let nodes = self.graph.regions[region].nodes.iter().copied();
        nodes.filter(|&node| self.demand.needs_node(node)).collect()
    }

    /// Of `values`, one for each output of `node`, those that are needed.
    fn at_ports(&self, node: NodeId, values: &[Value]) -> Vec<Value> {
        self.demand.ports(self.graph, node).into_iter().map(|port| values[port]).collect()
    }

    fn nodes(&mut self, region: RegionId) -> Result<(), Diagnostic> {
        self.needed(region).into_iter().try_for_each(|node| recurse(|| self.node(node)))
    }

    fn node(&mut self, id: NodeId) -> Result<(), Diagnostic> {
        let (graph, node) = (self.graph, &self.graph.nodes[id]);
        self.builder.at(node.span);
        match &node.kind {
            Kind::Apply(operator, operands) => {
                let operands = operands.iter().map(|&operand| self.flatten([operand]));
                let operands = operands.collect::<Result<Vec<_>, _>>()?;
                let results = self.selector.apply(&mut self.builder, operator, &operands)?;
                let results = self.builder.checked(&results);
                self.bind(&node.outputs, &results)
            }
            Kind::If { condition, arms } => {
                let condition = self.condition(*condition)?;
                let mut arm = |arm: RegionId| {
                    self.builder.open();
                    self.nodes(arm)?;
                    let results = self.flatten(self.at_ports(id, &graph.regions[arm].results))?;
                    Ok::<_, Diagnostic>((self.builder.close(), results))
                };
                let ((then, first), (otherwise, second)) = (arm(arms[0])?, arm(arms[1])?);
                let pairs = first.into_iter().zip(second);
                let results = self.builder.at(node.span).join(condition, [then, otherwise], pairs);
                self.bind(&self.at_ports(id, &node.outputs), &results)
            }
            &Kind::While { entry, ref initial, body, condition } => {
                let mut first = Vec::new();
                for port in self.demand.ports(graph, id) {
                    first.extend(match self.demand.needs_initial(graph, id, port) {
                        true => self.flatten([initial[port]])?,
                        false => self.undefined(graph.ty(initial[port]))?,
                    });
                }
                let params = self.at_ports(id, &graph.regions[body].params);
                let may_rotate = S::ROTATES_LOOPS && entry.is_none();
                if may_rotate && let Some(rotation) = self.rotation(body, condition) {
                    self.bind(&params, &first)?;
                    return self.rotate(id, (body, condition), rotation);
                }
                let entry = entry.map(|entry| self.condition(entry)).transpose()?;
                let region = self.builder.open();
                self.params(region, &params)?;
                self.nodes(body)?;
                let next = self.flatten(self.at_ports(id, &graph.regions[body].results))?;
                let condition = self.condition(condition)?;
                let results = self.builder.at(node.span).close_loop(entry, first, &next, condition);
                self.bind(&self.at_ports(id, &node.outputs), &results)
            }
        }
    }

    fn params(&mut self, region: RegionId, params: &[Value]) -> Result<(), Diagnostic> {
        for &param in params {
            let types = self.part_types(self.graph.ty(param))?.into_iter();
            self.parts[param] = types.map(|ty| self.builder.region_param(region, ty)).collect();
        }
        Ok(())
    }

    /// Deals `parts` out to `values`.
    fn bind(&mut self, values: &[Value], parts: &[Value]) -> Result<(), Diagnostic> {
        let (mut rest, mut wanted) = (parts.iter().copied(), Vec::new());
        for &value in values {
            let types = self.part_types(self.graph.ty(value))?;
            self.parts[value] = rest.by_ref().take(types.len()).collect();
            wanted.extend(types);
        }
        self.check(parts, &wanted)
    }

    fn check(&self, parts: &[Value], wanted: &[Type]) -> Result<(), Diagnostic> {
        let given = self.builder.types(parts);
        if given == wanted {
            return Ok(());
        }
        let message = format!("the selector gives ({}) for ({})", list(&given), list(wanted));
        Err(self.builder.misuse().unwrap_or(Diagnostic::error(self.builder.span(), message)))
    }

    /// The parts of `values`, in a row.
    fn flatten(
        &mut self,
        values: impl IntoIterator<Item = Value>,
    ) -> Result<Vec<Value>, Diagnostic> {
        let mut row = Vec::new();
        for value in values {
            match self.graph.as_constant(value) {
                None => row.extend(&self.parts[value]),
                Some(Constant::Undef(ty)) => row.extend(self.undefined(ty)?),
                Some(constant) => {
                    let parts = self.selector.constant(&mut self.builder, constant)?;
                    let parts = self.builder.checked(&parts);
                    self.check(&parts, &self.part_types(constant.ty())?)?;
                    row.extend(parts);
                }
            }
        }
        Ok(row)
    }

    fn condition(&mut self, value: Value) -> Result<Value, Diagnostic> {
        let parts = self.flatten([value])?;
        self.check(&parts, &[Type::Bool]).map(|()| parts[0])
    }

    fn undefined(&mut self, ty: Type) -> Result<Vec<Value>, Diagnostic> {
        let types = self.part_types(ty)?.into_iter();
        Ok(types.map(|ty| self.builder.constant(Constant::Undef(ty))).collect())
    }

    fn part_types(&self, ty: Type) -> Result<Vec<Type>, Diagnostic> {
        self.selector.parts(ty, self.builder.span())
    }
}

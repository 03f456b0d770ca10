//! Instruction selection: the same graph over the operations of a machine.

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
    fn nodes(&mut self, region: RegionId) -> Result<(), Diagnostic> {
        for &node in &self.graph.regions[region].nodes {
            if self.demand.needs_node(node) {
                recurse(|| self.node(node))?;
            }
        }
        Ok(())
    }

    fn node(&mut self, id: NodeId) -> Result<(), Diagnostic> {
        let (graph, node) = (self.graph, &self.graph.nodes[id]);
        let ports = self.demand.ports(graph, id);
        let pick = |values: &[Value]| ports.iter().map(|&port| values[port]).collect::<Vec<_>>();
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
                    let results = self.flatten(pick(&graph.regions[arm].results))?;
                    Ok::<_, Diagnostic>((self.builder.close(), results))
                };
                let ((then, first), (otherwise, second)) = (arm(arms[0])?, arm(arms[1])?);
                let pairs = first.into_iter().zip(second);
                let results = self.builder.at(node.span).join(condition, [then, otherwise], pairs);
                self.bind(&pick(&node.outputs), &results)
            }
            Kind::While { initial, body, condition } => {
                let params = pick(&graph.regions[*body].params);
                let mut first = Vec::new();
                for (&param, value) in params.iter().zip(pick(initial)) {
                    first.extend(match self.demand.needs(param) {
                        true => self.flatten([value])?,
                        false => self.undefined(graph.ty(param))?,
                    });
                }
                let region = self.builder.open();
                self.params(region, &params)?;
                self.nodes(*body)?;
                let next = self.flatten(pick(&graph.regions[*body].results))?;
                let condition = self.condition(*condition)?;
                let results = self.builder.at(node.span).close_loop(first, &next, condition);
                self.bind(&pick(&node.outputs), &results)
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

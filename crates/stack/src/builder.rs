//! Writing a graph, without a thought for the stack.

use altitude_base::{
    BinOp, Comparison, Diagnostic, Id, IdVec, Name, Scalar, Span, Symbol, Type, recurse,
};
use rustc_hash::FxHashMap;

use crate::ir::{Kind, Node, NodeId, Origin, Region, RegionId};
use crate::{Constant, Graph, Op, Operation, Operator, Slot, SlotId, Value};

/// Builds a [`Graph`] over operations of type `O`.
///
/// A value may be used any number of times, anywhere in the arm or loop body that made it. Effects
/// happen in the order of the calls that add them. A mistake is kept until
/// [`finish`](Self::finish) reports it.
#[derive(Debug)]
pub struct Builder<O = Operator> {
    graph: Graph<O>,
    constants: FxHashMap<Constant, Value>,
    /// The regions that are being added to, from the function's own inwards.
    open: Vec<RegionId>,
    is_open: IdVec<RegionId, bool>,
    span: Span,
    misuse: Option<Diagnostic>,
}

impl<O: Operation> Builder<O> {
    /// A builder of a function that has nothing in it.
    pub fn new() -> Self {
        let (values, nodes, regions, slots, names) = Default::default();
        let (constants, open, is_open, misuse) = Default::default();
        let graph = Graph { values, nodes, regions, slots, names };
        let mut builder = Self { graph, constants, open, is_open, span: Span::NONE, misuse };
        builder.open();
        builder
    }

    /// Says where the nodes from now on come from.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// Where the nodes come from at present.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Adds the function's next parameter.
    pub fn param(&mut self, ty: Type) -> Value {
        self.region_param(self.graph.root(), ty)
    }

    /// Adds a slot. Its address is the constant [`Constant::Slot`].
    pub fn slot(&mut self, slot: Slot) -> SlotId {
        if !slot.align().is_power_of_two() {
            self.complain("the alignment of a slot is not a power of two");
        }
        self.graph.slots.push(slot)
    }

    /// The value that is `constant`.
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        let constant = constant.into();
        if matches!(constant, Constant::Slot(slot) if self.graph.slots.get(slot).is_none()) {
            self.complain("a slot of another function");
        }
        let add = || self.graph.values.push((Origin::Constant(constant), constant.ty()));
        *self.constants.entry(constant).or_insert_with(add)
    }

    /// Gives `value` a name for the printer, unless it has one.
    pub fn name(&mut self, value: Value, name: impl Into<Name>) -> Value {
        self.graph.names.entry(value).or_insert_with(|| name.into());
        value
    }

    /// The type of `value`, if it is one of this builder's.
    pub fn ty(&self, value: Value) -> Option<Type> {
        self.graph.values.get(value).map(|&(_, ty)| ty)
    }

    /// The constant, if `value` is one.
    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        self.ty(value).and_then(|_| self.graph.as_constant(value))
    }

    /// The number or bool, if `value` is such a constant.
    pub fn as_scalar(&self, value: Value) -> Option<Scalar> {
        self.as_constant(value)?.scalar()
    }

    /// The operation and its operands, if `value` is the only result of one.
    pub fn as_operation(&self, value: Value) -> Option<(&O, &[Value])> {
        let &(Origin::Output(node, _), _) = self.graph.values.get(value)? else { return None };
        match &self.graph.nodes[node] {
            Node { kind: Kind::Apply(operation, operands), outputs, .. } if outputs.len() == 1 => {
                Some((operation, operands))
            }
            _ => None,
        }
    }

    /// The `N` results of `operation` on `operands`.
    pub fn apply<const N: usize>(&mut self, operation: O, operands: &[Value]) -> [Value; N] {
        let results = self.apply_many(operation, operands);
        self.exactly(results)
    }

    /// The results of `operation` on `operands`, however many it has.
    pub fn apply_many(&mut self, operation: O, operands: &[Value]) -> Vec<Value> {
        let operands = self.checked(operands);
        let types = self.types(&operands);
        let Some(results) = operation.results(&types) else {
            self.complain(format!("this operation does not take ({})", list(&types)));
            return Vec::new();
        };
        self.add(Kind::Apply(operation, operands), results)
    }

    /// What `then` gives if `condition`, a bool, holds; else what `otherwise` gives.
    pub fn if_else<const N: usize>(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> [Value; N],
        otherwise: impl FnOnce(&mut Self) -> [Value; N],
    ) -> [Value; N] {
        let (then, first) = self.region(|builder| {
            let results = then(builder);
            builder.checked(&results)
        });
        let (otherwise, second) = self.region(|builder| {
            let results = otherwise(builder);
            builder.checked(&results)
        });
        let results = self.join(condition, [then, otherwise], first.into_iter().zip(second));
        self.exactly(results)
    }

    /// A loop that runs at least once. From the current values, at first `initial`, `body` gives
    /// the next ones and whether to run again. The results are the last that it gave.
    pub fn do_while<const N: usize>(
        &mut self,
        initial: [Value; N],
        body: impl FnOnce(&mut Self, [Value; N]) -> ([Value; N], Value),
    ) -> [Value; N] {
        self.repeat(None, initial, body)
    }

    /// A loop that replaces the values, at first `initial`, by what `body` gives while `test`
    /// holds of them. `test` is built twice: before the loop, and at its end.
    pub fn while_loop<const N: usize>(
        &mut self,
        initial: [Value; N],
        test: impl Fn(&mut Self, [Value; N]) -> Value,
        body: impl FnOnce(&mut Self, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let enters = test(self, initial);
        let step = |builder: &mut Self, current| {
            let next = body(builder, current);
            (next, test(builder, next))
        };
        let enters = self.condition(enters);
        self.repeat(Some(enters), initial, step)
    }

    fn repeat<const N: usize>(
        &mut self,
        entry: Option<Value>,
        initial: [Value; N],
        body: impl FnOnce(&mut Self, [Value; N]) -> ([Value; N], Value),
    ) -> [Value; N] {
        let initial = self.checked(&initial);
        let region = self.open();
        let params =
            std::array::from_fn(|at| self.region_param(region, self.graph.ty(initial[at])));
        let (next, condition) = recurse(|| body(self, params));
        let results = self.close_loop(entry, initial, &next, condition);
        self.exactly(results)
    }

    /// The graph of the function that gives `results`, or the first mistake in building it.
    pub fn finish(mut self, results: &[Value]) -> Result<Graph<O>, Diagnostic> {
        let root = self.graph.root();
        self.graph.regions[root].results = self.checked(results);
        self.misuse.map_or(Ok(self.graph), Err)
    }

    /// Starts a region inside the current one.
    pub(crate) fn open(&mut self) -> RegionId {
        let region = self.graph.regions.push(Region::default());
        self.is_open.push(true);
        self.open.push(region);
        region
    }

    /// Ends the current region.
    pub(crate) fn close(&mut self) -> RegionId {
        let region = self.open.pop().expect("each region is closed once");
        self.is_open[region] = false;
        region
    }

    fn region<R>(&mut self, fill: impl FnOnce(&mut Self) -> R) -> (RegionId, R) {
        self.open();
        let result = recurse(|| fill(self));
        (self.close(), result)
    }

    pub(crate) fn region_param(&mut self, region: RegionId, ty: Type) -> Value {
        let params = &mut self.graph.regions[region].params;
        let param = self.graph.values.push((Origin::Param(region, params.len() as u32), ty));
        params.push(param);
        param
    }

    /// Makes an `if` of two closed regions. Each pair, of a value from either, gives one result.
    pub(crate) fn join(
        &mut self,
        condition: Value,
        arms: [RegionId; 2],
        pairs: impl IntoIterator<Item = (Value, Value)>,
    ) -> Vec<Value> {
        let condition = self.condition(condition);
        let (mut known, mut types) = (Vec::new(), Vec::new());
        for (first, second) in pairs {
            let [ty, other] = [first, second].map(|value| self.graph.ty(value));
            if ty != other {
                self.complain(format!("one arm gives {ty}, and the other {other}"));
            }
            let result = self.without_choice(condition, first, second);
            if result.is_none() {
                self.graph.regions[arms[0]].results.push(first);
                self.graph.regions[arms[1]].results.push(second);
                types.push(ty);
            }
            known.push(result);
        }
        let is_empty = arms.iter().all(|&arm| self.graph.regions[arm].nodes.is_empty());
        let outputs = match is_empty && types.is_empty() {
            true => Vec::new(),
            false => self.add(Kind::If { condition, arms }, types),
        };
        let mut outputs = outputs.into_iter();
        known.into_iter().filter_map(|result| result.or_else(|| outputs.next())).collect()
    }

    /// A value from outside an `if` that serves for `first` if `condition` holds, else `second`.
    fn without_choice(&self, condition: Value, first: Value, second: Value) -> Option<Value> {
        let is_undefined = |value| matches!(self.as_constant(value), Some(Constant::Undef(_)));
        let is = |value, truth: bool| self.as_scalar(value) == Some(truth.into());
        if is(first, true) && is(second, false) {
            Some(condition)
        } else if first == second || is_undefined(second) {
            Some(first).filter(|&value| self.is_visible(value))
        } else {
            Some(second).filter(|&value| is_undefined(first) && self.is_visible(value))
        }
    }

    /// Ends the current region as the body of a loop, which has a parameter for each of `initial`.
    /// If there is an `entry`, a bool from before the loop, it runs only if that holds.
    pub(crate) fn close_loop(
        &mut self,
        entry: Option<Value>,
        initial: Vec<Value>,
        next: &[Value],
        condition: Value,
    ) -> Vec<Value> {
        let (next, condition) = (self.checked(next), self.condition(condition));
        let (types, given) = (self.types(&initial), self.types(&next));
        if types != given {
            let (types, given) = (list(&types), list(&given));
            self.complain(format!("a loop starts with ({types}), but goes on with ({given})"));
        }
        let body = self.close();
        self.graph.regions[body].results = next;
        self.add(Kind::While { entry, initial, body, condition }, types)
    }

    fn add(&mut self, kind: Kind<O>, types: Vec<Type>) -> Vec<Value> {
        let graph = &mut self.graph;
        let region = *self.open.last().expect("the function's own region stays open");
        let id = NodeId::new(graph.nodes.len());
        let owned = match &kind {
            Kind::Apply(..) => &[],
            Kind::If { arms, .. } => arms.as_slice(),
            Kind::While { body, .. } => std::slice::from_ref(body),
        };
        owned.iter().for_each(|&inner| graph.regions[inner].owner = Some(id));
        let outputs =
            (0..).zip(types).map(|(at, ty)| graph.values.push((Origin::Output(id, at), ty)));
        let outputs: Vec<_> = outputs.collect();
        graph.nodes.push(Node { kind, outputs: outputs.clone(), region, span: self.span });
        graph.regions[region].nodes.push(id);
        outputs
    }

    fn is_visible(&self, value: Value) -> bool {
        self.ty(value).is_some() && self.graph.home(value).is_none_or(|home| self.is_open[home])
    }

    /// `values`, with a stand-in and a complaint for each that cannot be used here.
    pub(crate) fn checked(&mut self, values: &[Value]) -> Vec<Value> {
        let check = |&value: &Value| match self.ty(value) {
            Some(_) if self.is_visible(value) => value,
            Some(_) => self.complain("a value is used outside the arm or loop that computes it"),
            None => self.complain("an operand is not a value of this function"),
        };
        values.iter().map(check).collect()
    }

    fn condition(&mut self, value: Value) -> Value {
        let value = self.checked(&[value])[0];
        match self.graph.ty(value) {
            Type::Bool => value,
            ty => self.complain(format!("a condition must be bool, not {ty}")),
        }
    }

    pub(crate) fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.graph.ty(value)).collect()
    }

    fn exactly<const N: usize>(&mut self, results: Vec<Value>) -> [Value; N] {
        let count = results.len();
        results.try_into().unwrap_or_else(|_| {
            [self.complain(format!("this operation has {count} results, not {N}")); N]
        })
    }

    /// The first mistake so far.
    pub(crate) fn misuse(&self) -> Option<Diagnostic> {
        self.misuse.clone()
    }

    /// Notes a mistake, and gives a value to go on with.
    fn complain(&mut self, message: impl Into<String>) -> Value {
        self.misuse.get_or_insert(Diagnostic::error(self.span, message));
        self.constant(Constant::Undef(Type::Bool))
    }
}

impl Builder {
    /// The result of an operation of the other altitudes, if it has one.
    pub fn op(&mut self, op: &Op<Value>) -> Option<Value> {
        let mut operands = Vec::new();
        let operator = match op {
            Op::Copy(value) => return self.checked(&[*value]).pop(),
            Op::Call(call) => {
                operands.extend(call.args());
                match self.as_constant(call.callee()) {
                    Some(Constant::Symbol(Symbol::Function(id))) => {
                        Operator::Call(id, call.signature().clone())
                    }
                    _ => {
                        operands.push(call.callee());
                        Operator::CallIndirect(call.signature().clone())
                    }
                }
            }
            _ => Operator::Op(op.map(|operand| {
                operands.push(operand);
                self.ty(operand).unwrap_or(Type::Bool)
            })),
        };
        self.apply_many(operator, &operands).pop()
    }

    /// The result of an operation of the other altitudes that has one.
    pub fn value(&mut self, op: &Op<Value>) -> Value {
        self.op(op).unwrap_or_else(|| self.complain("this operation has no result"))
    }

    /// `left op right`, which wraps.
    pub fn binary(&mut self, op: BinOp, left: Value, right: Value) -> Value {
        self.value(&Op::binary(op, left, right))
    }

    /// `left test right`, as a bool.
    pub fn compare(&mut self, test: Comparison, left: Value, right: Value) -> Value {
        self.value(&Op::Compare(test, left, right))
    }
}

impl<O: Operation> Default for Builder<O> {
    fn default() -> Self {
        Self::new()
    }
}

/// `types` with commas between them.
pub(crate) fn list(types: &[Type]) -> String {
    types.iter().map(|ty| ty.name()).collect::<Vec<_>>().join(", ")
}

//! One walk of the tree, in the order of evaluation, that finds the accesses.
//!
//! It executes the function symbolically. An integer variable holds an affine expression, and a
//! pointer variable an address. Where paths meet, a variable that either of them assigned is
//! *forgotten*: it gets a new symbol.

mod counting;
mod expressions;
mod places;
mod statements;

use std::ops::Range;
use std::rc::Rc;

use altitude_base::{BinOp, Declarations, Id, IdVec, Name, Span, Type};
use altitude_hir::{Function, Label, Node, StmtId, TypeId, TypeKind, Types, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::{Address, Base, Location};
use crate::affine::{Affine, Fact, Symbol};
use crate::flow::{Event, Flow, Point};
use crate::survey::Survey;
use crate::values::{Integer, Interval, Meaning, Scope, Symbols};
use crate::{Access, AccessId, Loop, LoopId, Statement, StatementId};

/// With more assignments than this between two joins, all variables are forgotten at a stroke.
const MOST_FORGOTTEN: usize = 256;
/// How many of the conditions around an access are kept with it, from the innermost.
const MOST_FACTS: usize = 40;

/// What the walk finds. `accesses` and `sites` are parallel, as are `loops` and `spaces`.
#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) statements: IdVec<StatementId, Statement>,
    pub(crate) accesses: IdVec<AccessId, Access>,
    pub(crate) sites: IdVec<AccessId, Site>,
    pub(crate) loops: IdVec<LoopId, Loop>,
    pub(crate) spaces: IdVec<LoopId, Space>,
    pub(crate) symbols: Symbols,
    pub(crate) flow: Flow,
    /// The loop around each variable's declaration.
    pub(crate) declared: FxHashMap<VarId, Scope>,
    /// The points that a backward `goto` may repeat. Nothing is known of subscripts there.
    pub(crate) tangle: Option<Range<Point>>,
    /// The variables that may be read after the end.
    pub(crate) outliving: Vec<VarId>,
    /// Whether two [given](Self::is_given) arrays that might overlap are taken not to.
    pub(crate) apart: bool,
}

/// What is scanned: the body of a function, or one statement of it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) declarations: &'a Declarations,
    pub(crate) types: &'a Types,
    pub(crate) function: &'a Function,
    pub(crate) root: StmtId,
    /// The surveys of the root, and of the whole function.
    pub(crate) survey: &'a Survey,
    pub(crate) whole: &'a Survey,
}

/// What the tests need to know of an access.
pub(crate) struct Site {
    pub(crate) location: Location,
    pub(crate) ty: TypeId,
    pub(crate) size: Option<u64>,
    pub(crate) point: Point,
    pub(crate) scope: Scope,
    /// Whether each iteration of the innermost loop around it makes it.
    pub(crate) is_certain: bool,
    /// What holds whenever it runs.
    pub(crate) facts: Vec<Rc<Fact>>,
    /// Its subscripts as written, if it is nothing but a name and subscripts.
    pub(crate) subscripts: Option<Vec<Affine>>,
    /// Whether it starts the life of a variable.
    pub(crate) declares: bool,
    /// The operator, if it is the read or the write of `x` in a statement `x = x op …`.
    pub(crate) accumulates: Option<BinOp>,
}

/// The iterations of a loop.
pub(crate) struct Space {
    /// How many iterations have gone before.
    pub(crate) iteration: Symbol,
    /// What tells its iterations apart: the counter, or else `iteration`.
    pub(crate) position: Symbol,
    /// The first position.
    start: Affine,
    /// How far each position is from the one before.
    pub(crate) step: i128,
    /// Its points. The first is its head, and the one past the last is where it leads.
    pub(crate) points: Range<Point>,
    /// How many accesses to memory it has.
    memory_accesses: usize,
}

/// What an expression gives.
#[derive(Clone)]
enum Value {
    Integer(Integer),
    Pointer(Address),
    /// A bool, with what holds if it is true, and what holds if it is false.
    Condition(Vec<Fact>, Vec<Fact>),
    Other,
}

struct Scanner<'a> {
    declarations: &'a Declarations,
    types: &'a Types,
    function: &'a Function,
    survey: &'a Survey,
    whole: &'a Survey,
    scan: Scan,

    point: Point,
    statement: Option<StatementId>,
    /// The loops around this point, from the outermost.
    nest: Vec<LoopId>,
    /// If this point is reached at all, it is reached in every iteration of `nest[steady..]`.
    steady: usize,
    memory_accesses: usize,

    /// The variables that are never assigned, which need not be forgotten.
    constants: FxHashMap<VarId, Value>,
    variables: FxHashMap<VarId, Value>,
    /// Where all variables were last forgotten, if ever: the scope of those not in `variables`.
    amnesia: Option<Scope>,
    /// The target of each assignment so far.
    assignments: Vec<VarId>,
    /// The conditions around this point. A jump has made the first `bypassed` of them void.
    facts: Vec<Rc<Fact>>,
    bypassed: usize,
    /// The targets of the assignments being evaluated.
    targets: Vec<expressions::Target>,

    breaks: Vec<Vec<Point>>,
    continues: Vec<Vec<Point>>,
    /// For each open switch, how many assignments came before its body.
    switches: Vec<usize>,
    jumps: Vec<(Point, Label)>,
    labels: FxHashMap<Label, Point>,

    /// The loops whose counters are taken not to wrap around, pending a proof, each with a loop
    /// whose every iteration would give one.
    unproven: FxHashMap<LoopId, Option<LoopId>>,
    /// The loops for which an earlier walk found no such proof.
    wrapping: &'a FxHashSet<StmtId>,
}

impl Scan {
    pub(crate) fn new(subject: Subject<'_>) -> Self {
        let walk = |wrapping: &_| Scanner::new(subject, wrapping).run(subject.root);
        let (scan, wrapping) = walk(&FxHashSet::default());
        if wrapping.is_empty() { scan } else { walk(&wrapping).0 }
    }

    /// Whether `base` is an object or a pointer that the code starts with, and not one that it makes.
    pub(crate) fn is_given(&self, base: Base) -> bool {
        let Base::Pointer(symbol, _) = base else { return true };
        self.symbols.meanings.contains_key(&symbol)
    }

    pub(crate) fn is_tangled(&self, access: AccessId) -> bool {
        self.tangle.as_ref().is_some_and(|tangle| tangle.contains(&self.sites[access].point))
    }
}

impl<'a> Scanner<'a> {
    fn new(subject: Subject<'a>, wrapping: &'a FxHashSet<StmtId>) -> Self {
        let Subject { declarations, types, function, survey, whole, .. } = subject;
        let mut scan = Scan::default();
        Self {
            declarations,
            types,
            function,
            survey,
            whole,
            point: scan.flow.add(Event::Nothing, []),
            scan,
            statement: None,
            nest: Vec::new(),
            steady: 0,
            memory_accesses: 0,
            constants: FxHashMap::default(),
            variables: FxHashMap::default(),
            amnesia: None,
            assignments: Vec::new(),
            facts: Vec::new(),
            bypassed: 0,
            targets: Vec::new(),
            breaks: Vec::new(),
            continues: Vec::new(),
            switches: Vec::new(),
            jumps: Vec::new(),
            labels: FxHashMap::default(),
            unproven: FxHashMap::default(),
            wrapping,
        }
    }

    /// The scan, and the loops that it was wrong to take as counted.
    fn run(mut self, root: StmtId) -> (Scan, FxHashSet<StmtId>) {
        // Only at the start of the function is every parameter sure to hold its argument.
        let params = if root == self.function.body() { self.function.params() } else { &[] };
        for &variable in params {
            let value = self.argument(variable);
            match self.survey.assigned.contains(&variable) {
                true => self.variables.insert(variable, value),
                false => self.constants.insert(variable, value),
            };
        }
        self.stmt(root);
        self.advance(Event::End, []);
        self.link_jumps();

        let Scan { loops, spaces, .. } = &self.scan;
        // An inner loop may have no iterations, so it proves nothing for accesses outside it.
        let covers = |inner: LoopId, outer: LoopId| {
            spaces[inner].memory_accesses == spaces[outer].memory_accesses
        };
        let wrapping = (self.unproven.iter())
            .filter(|&(&id, proof)| !proof.is_some_and(|inner| covers(inner, id)))
            .map(|(&id, _)| loops[id].stmt)
            .collect();
        (self.scan, wrapping)
    }

    fn scope(&self) -> Scope {
        self.nest.last().copied()
    }

    fn bits(&self, ty: TypeId) -> Option<u32> {
        self.types.repr(ty).filter(|repr| repr.is_integer()).map(Type::bits)
    }

    fn unknown(&mut self, ty: TypeId, scope: Scope) -> Value {
        match self.bits(ty) {
            Some(bits) => Value::Integer(self.scan.symbols.unknown(scope, bits)),
            None if self.types.repr(ty) == Some(Type::Ptr) => {
                Value::Pointer(self.unknown_address(scope))
            }
            None => Value::Other,
        }
    }

    fn unknown_address(&mut self, scope: Scope) -> Address {
        let name = self.scan.symbols.add(scope, Interval::of_type(64, false));
        Address::new(Base::Pointer(name, scope), None)
    }

    /// What the scalar `variable` holds.
    fn lookup(&mut self, variable: VarId) -> Value {
        if let Some(value) = self.constants.get(&variable).or(self.variables.get(&variable)) {
            return value.clone();
        }
        let is_parameter = self.function.params().get(variable.index()) == Some(&variable);
        if is_parameter && !self.whole.assigned.contains(&variable) {
            let value = self.argument(variable);
            self.constants.insert(variable, value.clone());
            return value;
        }
        let value = match self.amnesia {
            Some(scope) => self.unknown(self.function.variable(variable).ty(), scope),
            None => self.on_entry(variable),
        };
        self.variables.insert(variable, value.clone());
        value
    }

    /// What the parameter `variable` is called with.
    fn argument(&mut self, variable: VarId) -> Value {
        match *self.types.kind(self.function.variable(variable).ty()) {
            TypeKind::Pointer { restrict, .. } => {
                Value::Pointer(Address::new(Base::Parameter { variable, restrict }, None))
            }
            _ => self.on_entry(variable),
        }
    }

    /// A new symbol for what `variable` holds at the start.
    fn on_entry(&mut self, variable: VarId) -> Value {
        self.named(self.function.variable(variable).ty(), Meaning::Entry(variable))
    }

    /// A value of type `ty` that no loop changes.
    fn named(&mut self, ty: TypeId, meaning: Meaning) -> Value {
        let value = self.unknown(ty, None);
        let symbol = match &value {
            Value::Integer(value) => value.affine.symbols().next(),
            &Value::Pointer(Address { base: Base::Pointer(symbol, _), .. }) => Some(symbol),
            _ => None,
        };
        self.scan.symbols.meanings.extend(symbol.map(|it| (it, meaning)));
        value
    }

    fn forget(&mut self, variables: &[VarId]) {
        if variables.len() > MOST_FORGOTTEN {
            return self.forget_all();
        }
        for &variable in variables {
            let value = self.unknown(self.function.variable(variable).ty(), self.scope());
            self.variables.insert(variable, value);
        }
    }

    /// Forgets the variables assigned since there had been `mark` assignments.
    fn forget_since(&mut self, mark: usize) {
        let assignments = std::mem::take(&mut self.assignments);
        self.forget(&assignments[mark..]);
        self.assignments = assignments;
    }

    fn forget_all(&mut self) {
        (self.variables, self.amnesia) = (FxHashMap::default(), Some(self.scope()));
    }

    /// Notes that control may arrive here from anywhere.
    fn lose_track(&mut self) {
        self.forget_all();
        self.bypassed = self.facts.len();
    }

    /// Walks code that runs only when `facts` hold.
    fn given<R>(
        &mut self,
        facts: Vec<Fact>,
        steady: usize,
        walk: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (known, steady) = (self.facts.len(), std::mem::replace(&mut self.steady, steady));
        self.facts.extend(facts.into_iter().map(Rc::new));
        let result = walk(self);
        self.facts.truncate(known);
        (self.bypassed, self.steady) = (self.bypassed.min(known), steady);
        result
    }

    /// Walks `node` as a statement of the graph.
    fn in_statement<R>(&mut self, node: impl Into<Node>, walk: impl FnOnce(&mut Self) -> R) -> R {
        let node = node.into();
        let statement = Statement { node, span: self.function.span(node), within: self.scope() };
        let outer = self.statement.replace(self.scan.statements.push(statement));
        let result = walk(self);
        self.statement = outer;
        result
    }

    fn advance(&mut self, event: Event, also_from: impl IntoIterator<Item = Point>) -> Point {
        self.point = self.scan.flow.add(event, also_from.into_iter().chain([self.point]));
        self.point
    }

    fn record(&mut self, place: &Place, writes: bool) -> AccessId {
        let (scalar, base) = match &place.location {
            Location::Scalar(variable) => (Some(*variable), None),
            Location::Memory(address) => (None, Some(address.base)),
        };
        self.memory_accesses += usize::from(scalar.is_none());
        let id = self.scan.accesses.push(Access {
            statement: self.statement.expect("every expression is part of a statement"),
            node: place.node,
            span: place.span,
            name: place.name.clone(),
            scalar,
            base,
            writes,
        });
        let first = self.bypassed.max(self.facts.len().saturating_sub(MOST_FACTS));
        let site = Site {
            location: place.location.clone(),
            ty: place.ty,
            size: self.types.size(place.ty),
            point: self.advance(Event::Access(id), []),
            scope: self.scope(),
            is_certain: self.steady < self.nest.len(),
            facts: self.facts[first..].to_vec(),
            subscripts: place.subscripts.clone(),
            declares: false,
            accumulates: None,
        };
        self.scan.sites.push(site)
    }
}

/// A place that has been found, and can now be read or written.
#[derive(Clone)]
struct Place {
    location: Location,
    ty: TypeId,
    node: Node,
    span: Span,
    name: Name,
    subscripts: Option<Vec<Affine>>,
}

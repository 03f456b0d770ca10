//! Random typed trees.
//!
//! A program ends because every call, turn of a loop and backward `goto` spends from a budget. It
//! has no undefined behaviour because every variable is given a value before the first label,
//! subscripts are brought into range, divisors are odd, and no pointer leaves its call but
//! downwards. It prints no address, and none of a NaN's bits.

mod expressions;
mod places;
mod statements;

use altitude_base::{Arguments, BinOp, Comparison, Entry, FuncId, GlobalId, Outcome, Span, Type};
use altitude_hir::{
    Builder, Dimension, ExprId, Extent, Label, Module, Order, Stmt, StmtId, TypeId, Types, VarId,
};
use fastrand::Rng;

use crate::pick;

const CALLS: i64 = 24;
const TURNS: i64 = 10;

/// A program that uses every kind of node, ends, and has no undefined behaviour.
pub fn random_tree(seed: u64) -> Module {
    tree(Generator::new(seed, false))
}

/// As [`random_tree`], without floats, tail calls and pointers to functions.
pub fn random_integer_tree(seed: u64) -> Module {
    tree(Generator::new(seed, true))
}

fn tree(mut generator: Generator) -> Module {
    let count = generator.random.usize(1..4);
    (0..count).for_each(|number| generator.declare_function(number));
    for callee in generator.callees.clone() {
        generator.define(&callee);
    }
    generator.main();
    generator.b.finish()
}

struct Generator {
    random: Rng,
    b: Builder,
    types: Palette,
    globals: Vec<(GlobalId, TypeId)>,
    /// How many calls the program may still make.
    calls: GlobalId,
    callees: Vec<Callee>,
    scope: Scope,
    /// Whether it does without floats, tail calls and pointers to functions.
    is_modest: bool,
}

/// The types that a program uses.
struct Palette {
    /// Those of `integers`, the floats and bool.
    scalars: Vec<TypeId>,
    integers: Vec<TypeId>,
    bool: TypeId,
    int: TypeId,
    /// A pointer to `int`.
    pointer: TypeId,
    /// A field of each scalar type, and last an array of `int`.
    record: TypeId,
    /// An array of `int`.
    numbers: TypeId,
    /// An array of `record`.
    records: TypeId,
}

#[derive(Clone)]
struct Callee {
    id: FuncId,
    params: Vec<TypeId>,
    result: TypeId,
}

/// What the node being made may refer to.
#[derive(Default)]
struct Scope {
    variables: Vec<(VarId, TypeId)>,
    /// The one scalar variable whose address may be taken, so that the others stay in registers.
    cell: Option<VarId>,
    /// How many backward jumps this call may still take.
    turns: Option<VarId>,
    /// The labels of this region and of those around it, and whether each has been placed.
    labels: Vec<(Label, bool)>,
    /// Where the labels of the innermost region start.
    region: usize,
    may_break: bool,
    may_continue: bool,
    /// Whether this is inside a statement expression, where a jump out of an operand is hardest.
    is_in_operand: bool,
}

impl Palette {
    fn new(random: &mut Rng, b: &mut Builder, has_floats: bool) -> Self {
        let types = b.types_mut();
        let mut integers = Vec::new();
        for repr in [Type::I8, Type::I16, Type::I32, Type::I64] {
            let unsigned = types.scalar(format!("u{}", repr.bits()), repr, false);
            integers.extend([types.plain(repr), unsigned]);
        }
        let others = [Type::F32, Type::F64, Type::Bool].map(|repr| types.plain(repr));
        let mut scalars = [&integers[..], &others[if has_floats { 0 } else { 2 }..]].concat();
        random.shuffle(&mut scalars);

        let (int, record) = (types.plain(Type::I32), types.declare_record("Record"));
        let mut array = |types: &mut Types, element, rank| {
            let order = pick(random, &[Order::RowMajor, Order::ColumnMajor]);
            let dimension = |_| Dimension::new(random.i64(-2..3), Extent::Fixed(random.u64(1..4)));
            types.array(element, (0..rank).map(dimension), order)
        };
        let row = array(types, int, 1);
        let fields = scalars.iter().copied().chain([row]).enumerate();
        types.define_record(record, fields.map(|(number, ty)| (format!("m{number}"), ty)));
        let (numbers, records) = (array(types, int, 3), array(types, record, 2));
        let (bool, pointer) = (types.plain(Type::Bool), types.pointer(int));
        Self { scalars, integers, bool, int, pointer, record, numbers, records }
    }

    fn aggregates(&self) -> [TypeId; 3] {
        [self.record, self.numbers, self.records]
    }
}

impl Generator {
    fn new(seed: u64, is_modest: bool) -> Self {
        let (mut random, mut b) = (Rng::with_seed(seed), Builder::new());
        let types = Palette::new(&mut random, &mut b, !is_modest);
        let kinds = types.scalars.iter().copied().chain(types.aggregates());
        let globals = kinds.map(|ty| (b.declare_global("g", ty), ty)).collect();
        let calls = b.declare_global("calls", types.int);
        b.declarations_mut().global_mut(calls).set_contents(vec![CALLS as u8], Vec::new());
        Self {
            random,
            b,
            types,
            globals,
            calls,
            callees: Vec::new(),
            scope: Scope::default(),
            is_modest,
        }
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    /// A scalar type. Half are `int`, so that the same variables keep meeting.
    fn scalar(&mut self) -> TypeId {
        if self.one_in(2) { self.types.int } else { pick(&mut self.random, &self.types.scalars) }
    }

    fn declare_function(&mut self, number: usize) {
        let (record, pointer, void) =
            (self.types.record, self.types.pointer, self.b.types().void());
        let ty = |this: &mut Self, other| {
            let scalar = this.scalar();
            pick(&mut this.random, &[scalar, scalar, scalar, record, other])
        };
        // Now and then, some arguments go on the stack.
        let most = if self.one_in(4) && !self.is_modest { 12 } else { 5 };
        let params: Vec<_> = (0..self.random.usize(..most)).map(|_| ty(self, pointer)).collect();
        let result = ty(self, void);
        let ty = self.b.types_mut().function(params.clone(), result);
        let id = self.b.declare_function(format!("f{number}"), ty);
        self.callees.push(Callee { id, params, result });
    }

    fn define(&mut self, callee: &Callee) {
        let params = self.b.begin(callee.id, [("p", Span::NONE); 3]);
        let variables = params.into_iter().zip(callee.params.iter().copied()).collect();
        self.scope = Scope { variables, ..Scope::default() };
        let mut body = self.declare_variables();

        let calls = self.b.global(self.calls);
        let (test, mut then) = (self.spend(calls), self.region(3));
        if self.one_in(3) {
            let last = self.leave(1);
            then = self.b.block([then, last]);
        }
        body.push(self.b.stmt(Stmt::If { test, then, otherwise: None }));
        for (variable, _) in self.scope.variables.clone() {
            if self.one_in(2) {
                let variable = self.b.var(variable);
                body.push(self.show(variable));
            }
        }
        body.push(self.leave(0));
        let body = self.b.stmt(Stmt::Block(body));
        self.b.end(body);
    }

    fn declare_variables(&mut self) -> Vec<StmtId> {
        let Palette { int, pointer, .. } = self.types;
        let scalars = [(); 4].map(|()| self.scalar());
        let (cell, turns) = (self.b.variable("cell", int), self.b.variable("turns", int));
        (self.scope.cell, self.scope.turns) = (Some(cell), Some(turns));
        let (start, budget, address) =
            (self.constant(int), self.b.int(TURNS, int), self.b.var(cell));
        let mut declarations = vec![(turns, budget), (cell, start)];
        for ty in scalars.into_iter().chain([int, pointer]).chain(self.types.aggregates()) {
            let value = match ty {
                _ if ty == pointer => self.b.address_of(address),
                _ if self.b.types().is_aggregate(ty) => self.b.zero(ty),
                _ => self.constant(ty),
            };
            let variable = self.b.variable("v", ty);
            self.scope.variables.push((variable, ty));
            declarations.push((variable, value));
        }
        self.scope.variables.push((cell, int));
        let declare = |(variable, value)| self.b.stmt(Stmt::Declare(variable, Some(value)));
        declarations.into_iter().map(declare).collect()
    }

    /// Calls every function, shows every global, and exits with some value.
    fn main(&mut self) {
        let ty = self.b.types_mut().function([], self.types.int);
        let main = self.b.declare_function("main", ty);
        self.b.begin(main, [("", Span::NONE); 0]);
        self.scope = Scope::default();
        let mut body = self.declare_variables();
        for callee in self.callees.clone() {
            let call = self.call(&callee, 1);
            body.push(self.show(call));
        }
        for (global, _) in self.globals.clone() {
            let global = self.b.global(global);
            body.push(self.show(global));
        }
        body.push(self.leave(1));
        let body = self.b.stmt(Stmt::Block(body));
        self.b.end(body);
        let entry = Entry::new(main, Arguments::Named(Vec::new()), Outcome::Exit);
        self.b.declarations_mut().set_entry(entry);
    }

    /// `budget-- > 0`
    fn spend(&mut self, budget: ExprId) -> ExprId {
        let [zero, one] = [0, 1].map(|value| self.b.int(value, self.types.int));
        let previous = self.b.previous(budget);
        let less = self.b.binary(BinOp::Sub, previous, one);
        let spent = self.b.assign_postfix(budget, less);
        self.b.compare(Comparison::Gt, spent, zero)
    }
}

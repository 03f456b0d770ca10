//! A switch that only chooses among constants becomes a look-up in a table.
//!
//! That trades a jump which is hard to predict for a load. Each value that the cases choose has its
//! own table, with entries as narrow as will do. Constants that rise evenly with the case need none.

use altitude_base::{
    Access, BinOp, Comparison, Conversion, Declarations, Global, Relocation, Remarks, Scalar,
    Symbol, Type,
};
use altitude_ssa::{Address, Block, Constant, Function, Module, Op, Terminator, User, Value};

/// Fewer cases are as quick to test one by one.
const FEWEST_CASES: usize = 3;
/// The gaps between cases take up entries too.
const MOST_ENTRIES_PER_CASE: usize = 10;
const MOST_TABLES: usize = 4;
/// Finding a phi's operand takes time in the number of predecessors.
const MOST_CASES: usize = 512;

/// Replaces each switch whose cases only give constants to phis, or return them, by loads from new
/// read-only globals.
pub fn tabulate_switches(module: &mut Module, remarks: &Remarks) {
    let is_switch =
        |function: &Function, block| matches!(function.terminator(block), Terminator::Switch(..));
    let bodies =
        module.bodies().filter(|(_, body)| body.blocks().any(|block| is_switch(body, block)));
    for id in Vec::from_iter(bodies.map(|(id, _)| id)) {
        let mut function = module.take_body(id).expect("it has a body");
        let declarations = module.declarations_mut();
        for block in function.blocks() {
            if let Some(lookup) = Lookup::of(&function, declarations, block) {
                remarks.note(function.terminator_span(block), || {
                    "this switch becomes a look-up".into()
                });
                let name = format!("{}.table", declarations.function(id).name());
                lookup.apply(&mut function, declarations, block, &name);
            }
        }
        function.prune();
        module.define(id, function);
    }
}

/// Where a case leads without doing anything, and the values that it brings there.
#[derive(Clone, PartialEq)]
struct Outcome {
    /// The block whose phis get the values. Without one, the only value is returned.
    join: Option<Block>,
    values: Vec<Value>,
}

impl Outcome {
    fn of(function: &Function, switch: Block, target: Block) -> Self {
        let is_empty = function.values(target).next().is_none();
        let (from, join) = match *function.terminator(target) {
            Terminator::Return(Some(result)) if is_empty => {
                return Self { join: None, values: vec![result] };
            }
            Terminator::Jump(join) if is_empty => (target, join),
            _ => (switch, target),
        };
        let values = function.phis(join).iter().map(|&phi| function.operand_from(phi, from));
        Self { join: Some(join), values: values.collect() }
    }
}

/// How one of the values follows from the number of the entry.
enum Column {
    Same(Value),
    Linear { ty: Type, start: i64, step: i64 },
    Table(Vec<Constant>),
}

impl Column {
    fn of(function: &Function, declarations: &Declarations, values: &[Value]) -> Option<Self> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(Self::Same(values[0]));
        }
        let entry = |&value: &Value| {
            function.as_constant(value).filter(|&constant| match constant {
                Constant::Symbol(Symbol::Global(id)) => !declarations.global(id).is_thread_local(),
                Constant::Symbol(_) => true,
                _ => constant.scalar().is_some_and(|scalar| scalar.ty() != Type::Bool),
            })
        };
        let entries: Vec<_> = values.iter().map(entry).collect::<Option<_>>()?;
        if let Some(numbers) = integers(&entries) {
            let (start, step) = (numbers[0], numbers[1].wrapping_sub(numbers[0]));
            if numbers.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step) {
                return Some(Self::Linear { ty: entries[0].ty(), start, step });
            }
        }
        Some(Self::Table(entries))
    }
}

fn integers(entries: &[Constant]) -> Option<Vec<i64>> {
    let integer = |entry: &Constant| entry.scalar().filter(|scalar| scalar.ty().is_integer());
    entries.iter().map(|entry| integer(entry).map(Scalar::signed)).collect()
}

/// What a switch amounts to for the values from its first case to its last.
struct Lookup {
    value: Value,
    first: i64,
    entries: usize,
    default: Block,
    join: Option<Block>,
    columns: Vec<Column>,
}

impl Lookup {
    fn of(function: &Function, declarations: &Declarations, block: Block) -> Option<Self> {
        let Terminator::Switch(value, ref switch) = *function.terminator(block) else {
            return None;
        };
        let (cases, default) = (switch.cases(), switch.default());
        if switch.is_computed_goto() || !(FEWEST_CASES..=MOST_CASES).contains(&cases.len()) {
            return None;
        }
        let (first, last) = (cases[0].0, cases[cases.len() - 1].0);
        let entries = usize::try_from(last.checked_sub(first)?).ok()? + 1;
        if entries > MOST_ENTRIES_PER_CASE * cases.len() {
            return None;
        }
        let join = Outcome::of(function, block, cases[0].1).join;
        let row = |case| {
            let outcome = Outcome::of(function, block, switch.target(case));
            (outcome.join == join).then_some(outcome.values)
        };
        let rows: Vec<_> = (first..=last).map(row).collect::<Option<_>>()?;
        let column = |number| {
            let values = Vec::from_iter(rows.iter().map(|row: &Vec<Value>| row[number]));
            Column::of(function, declarations, &values)
        };
        let columns: Vec<_> = (0..rows[0].len()).map(column).collect::<Option<_>>()?;
        let tables = columns.iter().filter(|column| matches!(column, Column::Table(_))).count();
        (tables <= MOST_TABLES).then_some(Self { value, first, entries, default, join, columns })
    }

    fn apply(
        self,
        function: &mut Function,
        declarations: &mut Declarations,
        block: Block,
        name: &str,
    ) {
        let (ty, span) = (function.type_of(self.value), function.terminator_span(block));
        let first = function.constant(Scalar::int(ty, self.first));
        let left = function.append(block, Op::binary(BinOp::Sub, self.value, first), span);
        function.copy_point(User::Terminator(block), User::Value(left));
        let right = function.constant(Scalar::int(ty, self.entries as i64 - 1));
        let (test, then, otherwise) = (Comparison::LeUnsigned, function.add_block(), self.default);
        function
            .replace_terminator(block, Terminator::Branch { test, left, right, then, otherwise });

        let mut results = Vec::new();
        for column in self.columns {
            results.push(match column {
                Column::Same(value) => value,
                Column::Linear { ty, start, step } => {
                    let [start, step] =
                        [start, step].map(|number| function.constant(Scalar::int(ty, number)));
                    let number =
                        function.append(then, Op::Convert(Conversion::Unsigned, ty, left), span);
                    let product = function.append(then, Op::binary(BinOp::Mul, number, step), span);
                    function.append(then, Op::binary(BinOp::Add, product, start), span)
                }
                Column::Table(entries) => {
                    let (ty, stored) = (entries[0].ty(), narrowest_type(&entries));
                    let table = function.constant(Constant::Symbol(add_table(
                        declarations,
                        name,
                        &entries,
                        stored,
                    )));
                    let index = function.append(
                        then,
                        Op::Convert(Conversion::Unsigned, Type::I64, left),
                        span,
                    );
                    let at = Address::element(table, index, stored.size());
                    let entry = function.append(then, Op::Load(stored, Access::Plain, at), span);
                    match stored == ty {
                        true => entry,
                        false => {
                            function.append(then, Op::Convert(Conversion::Signed, ty, entry), span)
                        }
                    }
                }
            });
        }
        let Some(join) = self.join else {
            return function.set_terminator(then, Terminator::Return(Some(results[0])), span);
        };
        function.set_terminator(then, Terminator::Jump(join), span);
        for (phi, result) in function.phis(join).to_vec().into_iter().zip(results) {
            function.add_incoming(phi, then, result);
        }
    }
}

/// The narrowest type that holds each of `entries`, with its sign.
fn narrowest_type(entries: &[Constant]) -> Type {
    let Some(numbers) = integers(entries) else { return entries[0].ty() };
    let holds_all =
        |ty: &Type| numbers.iter().all(|&number| ty.wrap(number as u64) == number as u64);
    [Type::I8, Type::I16, Type::I32].into_iter().find(holds_all).unwrap_or(Type::I64)
}

fn add_table(
    declarations: &mut Declarations,
    name: &str,
    entries: &[Constant],
    ty: Type,
) -> Symbol {
    let (mut bytes, mut relocations) = (Vec::new(), Vec::new());
    for &entry in entries {
        if let Constant::Symbol(symbol) = entry {
            relocations.push(Relocation::new(bytes.len() as u64, symbol, 0));
        }
        bytes.extend(&entry.scalar().map_or(0, Scalar::word).to_le_bytes()[..ty.size() as usize]);
    }
    // The summaries know nothing of the table, nor that the addresses in it have escaped.
    *declarations.effects_mut() = Default::default();
    let mut table = Global::new(name, bytes.len() as u64, ty.size());
    table.set_read_only(true).set_contents(bytes, relocations);
    Symbol::Global(declarations.add_global(table))
}

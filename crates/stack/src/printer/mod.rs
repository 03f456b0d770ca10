//! Graphs and their code as text. Operations are written as at the other altitudes.

mod picture;

use std::fmt::{self, Display, Formatter, Write};

use altitude_base::{Declarations, FuncId, Id, IdVec, Lines, Name, Span, Symbol, Type, recurse};
use altitude_lir::common::{CallStyle, Operands, Source, Writer, write_module};

pub use self::picture::Vertex;
use crate::demand::Demand;
use crate::ir::{Kind, NodeId, RegionId};
use crate::{Code, Constant, Graph, Instruction, Module, Op, Operator, Slot, SlotId, Value};

/// Lines are indented no further than this many levels.
const DEEPEST: usize = 32;

/// The graphs of a verified `module` as text.
pub fn print(module: &Module) -> impl Display {
    fmt::from_fn(|f| {
        write_module(f, module, |f, id| Printer::new(module, id).map_or(Ok(()), |one| one.fmt(f)))
    })
}

/// Shows what is needed of one function of a verified module, through [`Display`].
pub struct Printer<'a> {
    declarations: &'a Declarations,
    id: FuncId,
    graph: &'a Graph,
    demand: Demand,
}

/// What stands for an operand in the text.
#[derive(Clone, Copy)]
enum Operand {
    Value(Value),
    Constant(Constant),
    /// Whatever is on the stack.
    Of(Type),
}

/// The registers that a [`Writer`] sees: the values, and then one for each type, named for it.
struct Registers<'a> {
    graph: &'a Graph,
    type_names: Vec<Name>,
}

impl<'a> Printer<'a> {
    /// The printer of the function `id`, if it has a body.
    pub fn new(module: &'a Module, id: FuncId) -> Option<Self> {
        let graph = module.body(id)?;
        Some(Self { declarations: module.declarations(), id, graph, demand: Demand::new(graph) })
    }

    /// The graph, with the source of each line.
    #[doc(hidden)]
    pub fn lines(&self) -> Lines {
        let registers = Registers::new(self.graph);
        let mut page = Page { lines: Lines::default(), writer: self.writer(&registers) };
        page.line(0, &format!("{} {{", page.writer.heading()));
        Vec::from_iter(page.writer.slots()).iter().for_each(|slot| page.line(1, slot));
        self.region(&mut page, self.graph.root(), 1);
        page.line(0, "}");
        page.lines
    }

    /// The lines of `code`, which is this function's, indented as they nest. An operation has the
    /// type of each operand in its place.
    pub fn code(&self, code: &Code) -> Vec<String> {
        let registers = Registers::new(self.graph);
        let types = Vec::from_iter(self.graph.values.len()..registers.registers());
        let writer = Writer::new(self.declarations, self.id, &registers, &types, CallStyle::Listed);
        let mut depth = 0;
        let line = |instruction: &Instruction| {
            use Instruction::{Do, Else, End, If, While};
            depth -= usize::from(matches!(instruction, Else | End | While));
            let line = indented(depth, &spell(&writer, instruction));
            depth += usize::from(matches!(instruction, If | Else | Do));
            line
        };
        code.instructions().iter().map(line).collect()
    }

    /// A writer that names the values in the order of the text.
    fn writer<'r>(&'r self, registers: &'r Registers<'r>) -> Writer<'r, Registers<'r>> {
        let mut defined = registers.parameters().collect();
        self.definitions(self.graph.root(), &mut defined);
        Writer::new(self.declarations, self.id, registers, &defined, CallStyle::Listed)
    }

    /// Adds the values that the text of `region` defines to `defined`, in order.
    fn definitions(&self, region: RegionId, defined: &mut Vec<usize>) {
        for id in self.nodes(region) {
            let node = &self.graph.nodes[id];
            recurse(|| match node.kind {
                Kind::Apply(..) => {}
                Kind::If { arms, .. } => {
                    arms.iter().for_each(|&arm| self.definitions(arm, defined))
                }
                Kind::While { body, .. } => {
                    let params = self.shown(id, &self.graph.regions[body].params);
                    defined.extend(params.into_iter().map(Id::index));
                    self.definitions(body, defined);
                }
            });
            defined.extend(self.shown(id, &node.outputs).into_iter().map(Id::index));
        }
    }

    fn nodes(&self, region: RegionId) -> impl Iterator<Item = NodeId> {
        self.graph.regions[region].nodes.iter().copied().filter(|&id| self.demand.needs_node(id))
    }

    /// Of `values`, one for each output of `node`, those that are needed.
    fn shown(&self, node: NodeId, values: &[Value]) -> Vec<Value> {
        self.demand.ports(self.graph, node).into_iter().map(|port| values[port]).collect()
    }

    fn region(&self, page: &mut Page<'_>, region: RegionId, depth: usize) {
        self.nodes(region).for_each(|node| recurse(|| self.node(page, node, depth)));
        page.lines.at(Span::NONE);
        let region = &self.graph.regions[region];
        let (word, results) = match region.owner {
            Some(owner) => ("yield", self.shown(owner, &region.results)),
            None => ("return", region.results.clone()),
        };
        if results.is_empty() {
            return;
        }
        let results: Vec<_> = results.into_iter().map(|value| page.operand(value)).collect();
        page.line(depth, &format!("{word} {}", results.join(", ")))
    }

    fn node(&self, page: &mut Page<'_>, id: NodeId, depth: usize) {
        let (graph, node) = (self.graph, &self.graph.nodes[id]);
        page.lines.at(node.span);
        let declare = |value| format!("{}: {}", page.operand(value), graph.ty(value));
        let outputs: Vec<_> = self.shown(id, &node.outputs).into_iter().map(declare).collect();
        let start = if outputs.is_empty() { String::new() } else { outputs.join(", ") + " = " };
        match &node.kind {
            Kind::Apply(operator, operands) => {
                let operands = operands.iter().map(|&value| Operand::Value(value));
                page.line(depth, &(start + &operation(&page.writer, operator, operands.collect())))
            }
            Kind::If { condition, arms: [then, otherwise] } => {
                page.line(depth, &format!("{start}if {} {{", page.operand(*condition)));
                self.region(page, *then, depth + 1);
                if !outputs.is_empty() || self.nodes(*otherwise).next().is_some() {
                    page.line(depth, "} else {");
                    self.region(page, *otherwise, depth + 1);
                }
                page.line(depth, "}")
            }
            Kind::While { entry, initial, body, condition } => {
                let params = self.shown(id, &graph.regions[*body].params).into_iter();
                let bind = |(param, first)| match entry.is_some() || self.demand.needs(param) {
                    true => format!("{} = {}", declare(param), page.operand(first)),
                    false => declare(param),
                };
                let params: Vec<_> = params.zip(self.shown(id, initial)).map(bind).collect();
                let guard =
                    entry.map_or(String::new(), |test| format!("if {} ", page.operand(test)));
                page.line(depth, &format!("{start}{guard}do ({}) {{", params.join(", ")));
                self.region(page, *body, depth + 1);
                page.line(depth, &format!("}} while {}", page.operand(*condition)))
            }
        }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.lines().text())
    }
}

struct Page<'a> {
    lines: Lines,
    writer: Writer<'a, Registers<'a>>,
}

impl Page<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        _ = writeln!(self.lines, "{}", indented(depth, text));
    }

    fn operand(&self, value: Value) -> String {
        self.writer.operand(Operand::Value(value)).into_owned()
    }
}

fn indented(depth: usize, text: &str) -> String {
    "    ".repeat(depth.min(DEEPEST)) + text
}

fn spell(writer: &Writer<'_, Registers<'_>>, instruction: &Instruction) -> String {
    match instruction {
        Instruction::Push(it) => format!("push {}", writer.operand(Operand::Constant(*it))),
        Instruction::Apply(operator) => {
            operation(writer, operator, operator.operands().into_iter().map(Operand::Of).collect())
        }
        Instruction::Copy(depth) => format!("copy {depth}"),
        Instruction::Move(depth) => format!("move {depth}"),
        Instruction::Drop => "drop".into(),
        Instruction::Get(local) => format!("get {local}"),
        Instruction::Set(local) => format!("set {local}"),
        Instruction::Tee(local) => format!("tee {local}"),
        Instruction::If => "if".into(),
        Instruction::Else => "else".into(),
        Instruction::End => "end".into(),
        Instruction::Do => "do".into(),
        Instruction::While => "while".into(),
    }
}

fn operation(
    writer: &Writer<'_, Registers<'_>>,
    operator: &Operator,
    mut operands: Vec<Operand>,
) -> String {
    writer.operation(&match operator {
        Operator::Op(op) => {
            let mut operands = operands.into_iter();
            op.map(|ty| operands.next().unwrap_or(Operand::Of(ty)))
        }
        Operator::Call(id, signature) => {
            let callee = Operand::Constant(Constant::Symbol(Symbol::Function(*id)));
            Op::call(callee, signature.clone(), operands)
        }
        Operator::CallIndirect(signature) => {
            let callee = operands.pop().unwrap_or(Operand::Of(Type::Ptr));
            Op::call(callee, signature.clone(), operands)
        }
        Operator::Trap(reason) => return format!("trap {reason:?}"),
    })
}

impl<'a> Registers<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self { graph, type_names: Type::ALL.iter().map(|ty| ty.name().into()).collect() }
    }
}

impl Operands for Registers<'_> {
    type Operand = Operand;

    fn registers(&self) -> usize {
        self.graph.values.len() + Type::ALL.len()
    }

    fn register(&self, register: usize) -> (Option<&Name>, Option<Type>) {
        let value = Value::new(register);
        match register.checked_sub(self.graph.values.len()) {
            Some(position) => (Some(&self.type_names[position]), Some(Type::ALL[position])),
            None => (self.graph.names.get(&value), Some(self.graph.ty(value))),
        }
    }

    fn parameters(&self) -> impl Iterator<Item = usize> {
        self.graph.body().params.iter().map(|param| param.index())
    }

    fn frame(&self) -> &IdVec<SlotId, Slot> {
        &self.graph.slots
    }

    fn resolve(&self, operand: Operand) -> Source {
        match operand {
            Operand::Value(value) => self
                .graph
                .as_constant(value)
                .map_or(Source::Register(value.index()), Source::Constant),
            Operand::Constant(constant) => Source::Constant(constant),
            Operand::Of(ty) => {
                let position = Type::ALL.iter().position(|&known| known == ty);
                Source::Register(self.graph.values.len() + position.expect("all types are listed"))
            }
        }
    }
}

//! A function: its names, its frame, its blocks, and the edges between them.

use std::collections::BTreeSet;

use altitude_base::{
    Comparison, Diagnostic, FuncId, IdVec, Scalar, Span, StackGuard, Symbol, Type,
};
use altitude_ssa::{Block, Constant, Def, Function, SlotId, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::convention::Interface;
use crate::names::{Namespace, Symbols};
use crate::syntax::{self, bytes};

/// Writes one function. Each reachable block stays one block, so phis keep their predecessors.
pub(crate) struct Writer<'a> {
    pub(crate) symbols: &'a Symbols<'a>,
    /// The declarations of the LLVM intrinsics that the module uses.
    intrinsics: &'a mut BTreeSet<String>,
    pub(crate) id: FuncId,
    pub(crate) function: &'a Function,
    pub(crate) names: Namespace,
    /// The identifier of each parameter, phi and instruction with a result.
    locals: IdVec<Value, String>,
    slots: IdVec<SlotId, String>,
    /// Memory for arguments on their way to the stack, by position, size and alignment.
    pub(crate) staging: FxHashMap<(usize, u64, u32), String>,
    /// The `alloca`s, which all stand at the start of the entry block.
    frame: String,
    code: String,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(
        symbols: &'a Symbols<'a>,
        intrinsics: &'a mut BTreeSet<String>,
        id: FuncId,
        function: &'a Function,
    ) -> Self {
        let (names, slots, staging, frame, code) = Default::default();
        let locals = IdVec::filled(String::new(), function.value_count());
        Self { symbols, intrinsics, id, function, names, locals, slots, staging, frame, code }
    }

    /// The definition.
    pub(crate) fn write(self) -> Result<String, Diagnostic> {
        self.write_located(|_, _| {})
    }

    /// The definition. `locate` is given, in order, the pieces that lie between its frame and its
    /// closing brace, each with its source.
    pub(crate) fn write_located(
        mut self,
        mut locate: impl FnMut(&str, Span),
    ) -> Result<String, Diagnostic> {
        let mut located = 0;
        let mut attribute = |code: &str, span| {
            locate(&code[located..], span);
            located = code.len();
        };
        let (function, graph) = (self.function, self.function.graph());
        let blocks: Vec<_> = function.blocks().filter(|&block| graph.is_reachable(block)).collect();
        self.name_everything(&blocks);
        let (signature, twin) =
            (self.symbols.declarations.function(self.id).signature(), self.symbols.twin(self.id));
        let interface =
            if twin.is_some() { Interface::of_twin(signature) } else { Interface::of(signature) };
        let params = self.receive(&interface);

        // LLVM wants a phi operand for each edge, and two blocks may have several between them.
        let mut edges = FxHashMap::<_, usize>::default();
        for &from in &blocks {
            let targets = function.terminator(from).targets();
            targets.for_each(|to| *edges.entry((from, to)).or_default() += 1);
        }
        for &block in &blocks {
            if block != function.entry() {
                self.code += &format!("{block}:\n");
            }
            attribute(&self.code, Span::NONE);
            for &phi in function.phis(block) {
                self.phi(phi, |from| edges.get(&(from, block)).copied().unwrap_or(0));
                attribute(&self.code, function.span(phi));
            }
            for &inst in function.insts(block) {
                self.instruction(inst)?;
                attribute(&self.code, function.span(inst));
            }
            if function.tail_call(block).is_none() {
                self.terminator(block, &interface)?;
            }
            attribute(&self.code, function.terminator_span(block));
        }

        let (linkage, name) = match twin {
            Some(twin) => ("internal ".into(), twin),
            None => {
                (self.symbols.linkage(Symbol::Function(self.id)), self.symbols.function(self.id))
            }
        };
        let header = self.placed(interface.header(name, params));
        Ok(self.definition(&(linkage + &header)))
    }

    /// `header`, and what follows it: the guard, the section and the alignment.
    pub(crate) fn placed(&self, header: String) -> String {
        let prototype = self.symbols.declarations.function(self.id);
        let guard = match prototype.stack_guard() {
            StackGuard::Never => None,
            StackGuard::IfExposed => Some("sspstrong".into()),
            _ => Some("sspreq".into()),
        };
        let section = self.symbols.section(Symbol::Function(self.id));
        let align = (prototype.align() > 1).then(|| format!("align {}", prototype.align()));
        let words = [guard, section, align].into_iter().flatten();
        words.fold(header, |header, word| format!("{header} {word}"))
    }

    /// All that has been written, as a function with `header`.
    pub(crate) fn definition(self, header: &str) -> String {
        let Self { frame, code, function, .. } = self;
        format!("define {header} {{\n{}:\n{frame}{code}}}\n", function.entry())
    }

    pub(crate) fn name_params(&mut self) {
        self.names.local(&self.function.entry().to_string());
        self.function.params().iter().for_each(|&param| self.name_value(param));
    }

    fn name_value(&mut self, value: Value) {
        self.locals[value] = self.names.local(self.function.name(value).map_or("t", |name| name));
    }

    /// Starts the block with the local identifier `name`.
    pub(crate) fn label(&mut self, name: &str) {
        self.code.extend([name.trim_start_matches('%'), ":\n"]);
    }

    fn name_everything(&mut self, blocks: &[Block]) {
        let function = self.function;
        // Labels share their namespace with values.
        blocks.iter().for_each(|block| _ = self.names.local(&block.to_string()));
        let values = blocks.iter().flat_map(|&block| function.values(block));
        for value in function.params().iter().copied().chain(values) {
            if function.ty(value).is_some() {
                self.name_value(value);
            }
        }
        for slot in function.slots().values() {
            let name = self.names.local(slot.name().map_or("slot", |name| name));
            self.allocate(&name, slot.size(), slot.align());
            self.slots.push(name);
        }
    }

    fn phi(&mut self, phi: Value, edges_from: impl Fn(Block) -> usize) {
        let entries = self.function.incoming(phi).iter().flat_map(|&(from, value)| {
            std::iter::repeat_n(format!("[ {}, %{from} ]", self.operand(value)), edges_from(from))
        });
        let entries = entries.collect::<Vec<_>>().join(", ");
        self.define(phi, format!("phi {} {entries}", syntax::ty(self.ty(phi))));
    }

    fn terminator(&mut self, block: Block, interface: &Interface<'_>) -> Result<(), Diagnostic> {
        let text = match *self.function.terminator(block) {
            Terminator::Jump(target) => format!("br label %{target}"),
            Terminator::Branch { test, left, right, then, otherwise } => {
                let holds = match (test, self.function.as_scalar(right)) {
                    (Comparison::Ne, Some(right)) if right == false.into() => self.operand(left),
                    _ => self.temporary(self.comparison(test, left, right)),
                };
                format!("br i1 {holds}, label %{then}, label %{otherwise}")
            }
            Terminator::Switch(value, ref switch) => {
                let ty = syntax::ty(self.ty(value));
                let cases = switch.cases().iter();
                let cases: String =
                    cases.map(|(case, to)| format!("    {ty} {case}, label %{to}\n")).collect();
                format!("switch {}, label %{} [\n{cases}  ]", self.typed(value), switch.default())
            }
            Terminator::Return(Some(value)) => format!("ret {}", self.typed(value)),
            Terminator::Return(None) => format!("ret {}", self.gather_result(interface)),
            Terminator::Trap(_) => {
                let trap = self.llvm_intrinsic("void", "trap", &[]);
                self.line(trap);
                "unreachable".into()
            }
            _ => return Err(unsupported(self.function.terminator_span(block), "this jump")),
        };
        self.line(text);
        Ok(())
    }

    pub(crate) fn ty(&self, value: Value) -> Type {
        self.function.ty(value).expect("an operand has a type")
    }

    /// `value`, without its type.
    pub(crate) fn operand(&self, value: Value) -> String {
        match *self.function.def(value) {
            Def::Const(Constant::Scalar(scalar)) => syntax::scalar(scalar),
            Def::Const(Constant::Symbol(symbol)) => self.symbols.get(symbol).into(),
            Def::Const(Constant::Slot(slot)) => self.slots[slot].clone(),
            // LLVM's own `undef` may differ at each use, and a branch on it is undefined.
            Def::Const(Constant::Undef(ty)) if ty.is_vector() => "zeroinitializer".into(),
            Def::Const(Constant::Undef(ty)) => syntax::scalar(Scalar::zero(ty)),
            _ => self.locals[value].clone(),
        }
    }

    /// `value`, after its type.
    pub(crate) fn typed(&self, value: Value) -> String {
        format!("{} {}", syntax::ty(self.ty(value)), self.operand(value))
    }

    pub(crate) fn line(&mut self, text: String) {
        self.code.extend(["  ", &text, "\n"]);
    }

    /// Writes the instruction `text`, whose result, if it has one, is `value`.
    pub(crate) fn define(&mut self, value: Value, text: String) {
        match self.function.ty(value) {
            Some(_) => self.line(format!("{} = {text}", self.locals[value])),
            None => self.line(text),
        }
    }

    /// Writes the instruction `text`, and returns a new name for its result.
    pub(crate) fn temporary(&mut self, text: String) -> String {
        let name = self.names.local("t");
        self.line(format!("{name} = {text}"));
        name
    }

    /// Makes `name` the address of memory that lives as long as the call.
    pub(crate) fn allocate(&mut self, name: &str, size: u64, align: u32) {
        self.frame += &format!("  {name} = alloca {}, align {align}\n", bytes(size));
    }

    /// A call of `llvm.<name>`, whose `args` are each a type of one word and an operand.
    pub(crate) fn llvm_intrinsic(&mut self, result: &str, name: &str, args: &[&str]) -> String {
        let types: Vec<_> = args.iter().map(|arg| syntax::type_of_argument(arg)).collect();
        self.intrinsics.insert(format!("declare {result} @llvm.{name}({})\n", types.join(", ")));
        format!("call {result} @llvm.{name}({})", args.join(", "))
    }
}

/// The error for something that has no counterpart in LLVM.
pub(crate) fn unsupported(span: Span, what: &str) -> Diagnostic {
    Diagnostic::unsupported(span, format!("{what} in LLVM IR"))
}

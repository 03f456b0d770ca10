//! Finding the first value that a back end's code gets wrong.
//!
//! A *probe* prints a line that names its site and a number. There is one at the start of each block,
//! one after each value, and one that reads back each store. Then the interpreter and the back end
//! both run the program, and the first line on which they part names the place.

use std::sync::Arc;

use altitude_base::{
    Access, Conversion, Format, FuncId, Intrinsic, Linkage, Piece, Prototype, Purity, Scalar,
    Signature, Span, Symbol, Type,
};
use altitude_machine::Cause;
use altitude_ssa::{Block, Constant, Function, Module, Op, Value};

use super::{Behaviour, Bench, Generator, Limits};
use crate::Ir;

/// What a probe's line starts with.
const MARK: &str = "probe ";
/// The runs are compared for this many bytes: some 200,000 probes.
const MOST_OUTPUT: usize = 4 << 20;
/// Each probe is a system call, which takes as long as thousands of instructions.
const SLOWDOWN: u32 = 8;

/// The function and the place where the code for `module` first computes what the interpreter does not.
pub(super) fn first_wrong_value(
    generator: &Generator,
    module: &Module,
    bench: &Bench<'_>,
    reference: &Behaviour,
) -> Option<(FuncId, Span)> {
    if !reference.is_interpreted() {
        return None;
    }
    let (probed, sites) = instrument(module)?;
    let limits = Limits { output: MOST_OUTPUT, ..Limits::after(reference).times(SLOWDOWN) };
    let compiled = generator.back_end.run(&probed, &generator.effort, bench, limits).ok()?;
    let probed = Ir::Ssa(probed);
    let interpret = |filler| bench.host(limits, |host| probed.interpret(host.with_filler(filler)));

    // A line that changes with the filler shows an address or an undefined value, and is no evidence.
    let (expected, refilled) = (lines(&interpret(0)), lines(&interpret(0xa5)));
    let actual = lines(&compiled);
    let was_cut_short = matches!(compiled.cause(), Some(Cause::Output(_)));
    let is_wrong = |line: usize| {
        let differs = actual.get(line).map_or(!was_cut_short, |actual| *actual != expected[line]);
        differs && refilled.get(line) == Some(&expected[line])
    };
    let wrong = (0..expected.len()).find(|&line| is_wrong(line))?;
    expected[..=wrong].iter().rev().find_map(|line| {
        let (site, _) = line.strip_prefix(MARK)?.split_once(' ')?;
        sites.get(site.parse::<usize>().ok()?).copied()
    })
}

/// The whole lines that `run` wrote to standard output.
fn lines(run: &Behaviour) -> Vec<String> {
    let [output, _] = run.streams();
    let text = String::from_utf8_lossy(&output);
    text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(String::from).collect()
}

/// `module` with its probes, and the site of each.
fn instrument(module: &Module) -> Option<(Module, Vec<(FuncId, Span)>)> {
    let mut module = module.clone();
    let declarations = module.declarations_mut();
    let signature = Arc::new(Signature::new([Type::Ptr], Some(Type::I32.into())));
    let flush = match declarations.find("fflush") {
        Some(symbol) if declarations.linkage(symbol) == Linkage::Import => symbol,
        Some(_) => return None,
        None => {
            let mut prototype = Prototype::new("fflush", signature.clone());
            prototype.set_linkage(Linkage::Import);
            Symbol::Function(declarations.add_function(prototype))
        }
    };
    let mut sites = Vec::new();
    for (id, function) in module.split_mut().1 {
        let (callee, all_streams) = (Constant::Symbol(flush), Scalar::zero(Type::Ptr));
        let flush = Op::call(
            function.constant(callee),
            signature.clone(),
            [function.constant(all_streams)],
        );
        let mut prober = Prober { id, function, flush, sites: &mut sites };
        prober.function.blocks().for_each(|block| prober.block(block));
    }
    Some((module, sites))
}

struct Prober<'a> {
    id: FuncId,
    function: &'a mut Function,
    /// Follows each probe, since a crash would lose the lines that are still in a buffer.
    flush: Op<Value>,
    sites: &'a mut Vec<(FuncId, Span)>,
}

impl Prober<'_> {
    fn block(&mut self, block: Block) {
        let insts = std::mem::take(self.function.insts_mut(block));
        let zero = self.function.constant(0);
        self.probe(block, zero, Span::NONE);
        for phi in self.function.phis(block).to_vec() {
            self.probe(block, phi, self.function.span(phi));
        }
        for inst in insts {
            self.function.insts_mut(block).push(inst);
            let (span, mut shown) = (self.function.span(inst), inst);
            match self.function.op_mut(inst).expect("it is an instruction") {
                &mut Op::Store(Access::Plain, at, stored) => {
                    let ty = self.function.ty(stored).expect("an operand has a type");
                    shown = self.function.append(block, Op::Load(ty, Access::Plain, at), span);
                }
                op @ Op::Call(_) => forget_purity(op),
                _ => {}
            }
            self.probe(block, shown, span);
        }
    }

    /// Prints `value` at the end of `block`, if it is a number or a bool.
    fn probe(&mut self, block: Block, value: Value, span: Span) {
        let conversion = match self.function.ty(value) {
            Some(Type::F32) => Op::Convert(Conversion::Bits, Type::I32, value),
            Some(Type::F64) => Op::Convert(Conversion::Bits, Type::I64, value),
            Some(Type::Bool) => Op::Convert(Conversion::Unsigned, Type::I32, value),
            Some(ty) if ty.is_integer() => Op::Copy(value),
            _ => return,
        };
        let number = self.function.append(block, conversion, span);
        let site = Piece::Text(format!("\n{MARK}{} ", self.sites.len()).into());
        let line = [site, Piece::Value(Format::Decimal), Piece::Text("\n".into())];
        self.function.append(block, Op::intrinsic(Intrinsic::Print(line.into()), [number]), span);
        self.function.append(block, self.flush.clone(), span);
        self.sites.push((self.id, span));
    }
}

/// Now that every function prints, no call may be dropped or moved, and none comes last.
fn forget_purity(op: &mut Op<Value>) {
    if let Op::Call(call) = op {
        let signature =
            Signature::clone(call.signature()).with_purity(Purity::Unknown).with_tail_call(false);
        *op = Op::call(call.callee(), signature.into(), call.args().to_vec());
    }
}

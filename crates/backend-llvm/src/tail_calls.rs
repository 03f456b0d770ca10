//! Guaranteed tail calls.
//!
//! In C's convention, LLVM's `musttail` wants the callee to have its caller's prototype. If each tail
//! call of a module has, that is all. Otherwise each function that makes one has its body in a *twin* of
//! the convention `tailcc`, where the callee pops the arguments, and any prototypes will do. The function
//! itself only calls its twin.
//!
//! A tail call then goes to the twin of its callee. Through a pointer, it finds that in the *prefix* of
//! the function, after a magic number. A callee without a twin makes no tail calls, so the chain ends
//! there, and an ordinary call will do.

use altitude_base::{Diagnostic, FuncId, Linkage, Signature, Symbol};
use altitude_ssa::{Call, Function, Module, Op, Value};
use rustc_hash::FxHashSet;

use crate::convention::{Interface, Route};
use crate::function::{Writer, unsupported};

/// "tailcall", in ASCII.
const MAGIC: u64 = u64::from_le_bytes(*b"tailcall");

/// The functions of `module` that need twins.
pub(crate) fn twinned(module: &Module) -> Result<FxHashSet<FuncId>, Diagnostic> {
    let (mut callers, mut are_all_alike) = (FxHashSet::default(), true);
    for (id, function) in module.bodies() {
        for (_, call) in tail_calls(function) {
            callers.insert(id);
            are_all_alike &=
                are_alike(module.declarations().function(id).signature(), call.signature());
        }
    }
    if are_all_alike {
        return Ok(FxHashSet::default());
    }
    let mut prototypes = module.declarations().functions().filter(|(id, _)| callers.contains(id));
    match prototypes.find(|(_, prototype)| prototype.signature().fixed().is_some()) {
        Some((_, variadic)) => {
            Err(unsupported(variadic.span(), "a tail call from a variadic function"))
        }
        None => Ok(callers),
    }
}

fn tail_calls(function: &Function) -> impl Iterator<Item = (Value, &Call<Value>)> {
    function.blocks().filter_map(|block| {
        let inst = function.tail_call(block)?;
        if let Op::Call(call) = function.op(inst)? { Some((inst, &**call)) } else { None }
    })
}

fn are_alike(caller: &Signature, call: &Signature) -> bool {
    let is_in_registers = |route: &Route<'_>| !matches!(route, Route::Stack(_));
    caller.params() == call.params()
        && (caller.fixed(), call.fixed()) == (None, None)
        && Interface::of(call).routes.iter().all(is_in_registers)
}

impl Writer<'_> {
    /// Writes `call`, which is the instruction `inst`, and the return of its result.
    pub(crate) fn tail_call(&mut self, inst: Value, call: &Call<Value>) {
        let (symbols, callee) = (self.symbols, self.operand(call.callee()));
        if symbols.twin(self.id).is_none() {
            return self.call_and_return(
                "musttail ",
                &Interface::of(call.signature()),
                &callee,
                call,
            );
        }
        let (own, of_twin) =
            (Interface::of(call.signature()), Interface::of_twin(call.signature()));
        let is_certain = |&id: &FuncId| {
            symbols.declarations.linkage(Symbol::Function(id)) != Linkage::Import
                && !symbols.declarations.is_replaceable(Symbol::Function(id))
        };
        let known =
            self.function.op(inst).and_then(|op| self.function.callee(op)).filter(is_certain);
        match known.map(|id| symbols.twin(id)) {
            Some(Some(twin)) => return self.call_and_return("musttail ", &of_twin, twin, call),
            Some(None) => return self.call_and_return("", &own, &callee, call),
            None if call.signature().fixed().is_some() => {
                return self.call_and_return("", &own, &callee, call);
            }
            None => {}
        }
        let mut in_prefix = |offset: i32, ty: &str| {
            let address = self.temporary(format!("getelementptr i8, ptr {callee}, i64 {offset}"));
            // Being volatile keeps LLVM from taking it for a load beyond the function.
            self.temporary(format!("load volatile {ty}, ptr {address}, align 1"))
        };
        let (magic, distance) = (in_prefix(-16, "i64"), in_prefix(-8, "i64"));
        let has_twin = self.temporary(format!("icmp eq i64 {magic}, {MAGIC}"));
        let [onward, last] = ["onward", "last"].map(|name| self.names.local(name));
        self.line(format!("br i1 {has_twin}, label {onward}, label {last}"));
        self.label(&onward);
        let start = self.temporary(format!("ptrtoint ptr {callee} to i64"));
        let twin = self.temporary(format!("add i64 {start}, {distance}"));
        let twin = self.temporary(format!("inttoptr i64 {twin} to ptr"));
        self.call_and_return("musttail ", &of_twin, &twin, call);
        self.label(&last);
        self.call_and_return("", &own, &callee, call);
    }

    fn call_and_return(
        &mut self,
        marker: &str,
        interface: &Interface<'_>,
        callee: &str,
        call: &Call<Value>,
    ) {
        let args = self.arguments(interface, call.args());
        self.return_result_of(interface, format!("{marker}{}", interface.call(callee, &args)));
    }

    fn return_result_of(&mut self, interface: &Interface<'_>, call: String) {
        let ty = interface.result_type();
        if ty == "void" {
            self.line(call);
            return self.line("ret void".into());
        }
        let result = self.temporary(call);
        self.line(format!("ret {ty} {result}"));
    }

    /// The definition of a function whose body is in its `twin`.
    pub(crate) fn write_entrance(mut self, twin: &str) -> String {
        let signature = self.symbols.declarations.function(self.id).signature();
        self.name_params();
        let (params, of_twin) =
            (self.receive(&Interface::of(signature)), Interface::of_twin(signature));
        let args = self.arguments(&of_twin, self.function.params());
        self.return_result_of(&of_twin, of_twin.call(twin, &args));
        let own = self.symbols.function(self.id);
        let distance =
            format!("sub (i64 ptrtoint (ptr {twin} to i64), i64 ptrtoint (ptr {own} to i64))");
        let header = Interface::of(signature).header(own, params);
        let prefix = format!("prefix <{{ i64, i64 }}> <{{ i64 {MAGIC}, i64 {distance} }}>");
        let header = format!(
            "{}{} {prefix}",
            self.symbols.linkage(Symbol::Function(self.id)),
            self.placed(header)
        );
        self.definition(&header)
    }
}

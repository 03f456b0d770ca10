//! Both ends of a call. In SSA form an aggregate is always a pointer, so one that travels in
//! registers is loaded piece by piece on one side, and stored on the other.

use altitude_base::Aggregate;
use altitude_ssa::{Call, Value};

use crate::convention::{Interface, Part, Route, stack_align};
use crate::function::Writer;

impl Writer<'_> {
    /// Gives each parameter its value, and returns the parameters that LLVM sees.
    pub(crate) fn receive(&mut self, interface: &Interface<'_>) -> Vec<String> {
        let mut params = Vec::new();
        for (route, &param) in interface.routes.iter().zip(self.function.params()) {
            let name = self.operand(param);
            if let Route::Pieces(aggregate, _) | Route::Returned(aggregate, _) = route {
                self.allocate(&name, aggregate.size(), aggregate.align());
            }
            let Route::Pieces(_, pieces) = route else {
                params.extend(route.params().iter().map(|ty| format!("{ty} {name}")));
                continue;
            };
            for piece @ (_, ty) in pieces {
                let value = self.names.local("piece");
                self.store_piece(piece, &name, &value);
                params.push(format!("{ty} {value}"));
            }
        }
        params
    }

    /// The operand of a `ret` in a function that has no scalar result.
    pub(crate) fn gather_result(&mut self, interface: &Interface<'_>) -> String {
        let (ty, pieces) = (interface.result_type(), interface.returned());
        if pieces.is_empty() {
            return ty;
        }
        let base = self.operand(self.function.params()[0]);
        if let [piece] = pieces {
            return self.load_piece(piece, &base);
        }
        let mut record = "poison".into();
        for (position, piece) in pieces.iter().enumerate() {
            let field = self.load_piece(piece, &base);
            record = self.temporary(format!("insertvalue {ty} {record}, {field}, {position}"));
        }
        format!("{ty} {record}")
    }

    /// The arguments that LLVM sees for `values`.
    pub(crate) fn arguments(&mut self, interface: &Interface<'_>, values: &[Value]) -> Vec<String> {
        let mut args = Vec::new();
        for (position, (route, &arg)) in interface.routes.iter().zip(values).enumerate() {
            let mut arg = self.operand(arg);
            match route {
                Route::Pieces(_, pieces) => {
                    args.extend(pieces.iter().map(|piece| self.load_piece(piece, &arg)));
                    continue;
                }
                Route::Stack(aggregate) => arg = self.stage(position, aggregate, &arg),
                Route::Direct(_) | Route::Returned(..) => {}
            }
            args.extend(route.params().iter().map(|ty| format!("{ty} {arg}")));
        }
        args
    }

    /// Writes `call`, which is the instruction `inst`.
    pub(crate) fn call(&mut self, inst: Value, call: &Call<Value>) {
        let interface = Interface::of(call.signature());
        let args = self.arguments(&interface, call.args());
        let text = interface.call(&self.operand(call.callee()), &args);
        let (ty, pieces) = (interface.result_type(), interface.returned());
        if pieces.is_empty() {
            return self.define(inst, text);
        }
        let (result, base) = (self.temporary(text), self.operand(call.args()[0]));
        for (position, piece) in pieces.iter().enumerate() {
            let value = match pieces {
                [_] => result.clone(),
                _ => self.temporary(format!("extractvalue {ty} {result}, {position}")),
            };
            self.store_piece(piece, &base, &value);
        }
    }

    /// A copy of the aggregate at `from`. `byval` promises an alignment that `from` may not have.
    fn stage(&mut self, position: usize, aggregate: &Aggregate, from: &str) -> String {
        let (size, align) = (aggregate.size(), stack_align(aggregate));
        let copy = self.staging.get(&(position, size, align)).cloned().unwrap_or_else(|| {
            let copy = self.names.local("argument");
            self.allocate(&copy, size, align);
            self.staging.insert((position, size, align), copy.clone());
            copy
        });
        let args =
            [&*format!("ptr {copy}"), &format!("ptr {from}"), &format!("i64 {size}"), "i1 false"];
        let text = self.llvm_intrinsic("void", "memcpy.p0.p0.i64", &args);
        self.line(text);
        copy
    }

    /// The value of `piece`, after its type.
    fn load_piece(&mut self, (offset, ty): &Part, base: &str) -> String {
        let address = self.piece_address(*offset, base);
        format!("{ty} {}", self.temporary(format!("load {ty}, ptr {address}, align 1")))
    }

    fn store_piece(&mut self, (offset, ty): &Part, base: &str, value: &str) {
        let address = self.piece_address(*offset, base);
        self.line(format!("store {ty} {value}, ptr {address}, align 1"));
    }

    fn piece_address(&mut self, offset: u32, base: &str) -> String {
        match offset {
            0 => base.into(),
            offset => self.temporary(format!("getelementptr i8, ptr {base}, i64 {offset}")),
        }
    }
}

//! Where everything is: the addresses in memory, and the numbers of types and functions.
//!
//! ```text
//! 0        STACK_LIMIT       STACK_TOP          heap
//! | unused |     ◄── stack   | global objects   | the host's to allocate ──►
//! ```

use altitude_base::{
    Declarations, Diagnostic, FuncId, GlobalId, Linkage, Param, Signature, Span, Symbol, Type,
};
use altitude_stack::{Module, Operator};
use rustc_hash::{FxHashMap, FxHashSet};
use wasm_encoder::ValType;

use crate::operation::value_type;

/// No object lies below this address.
pub(crate) const STACK_LIMIT: u32 = 1 << 10;
pub(crate) const STACK_TOP: u32 = 8 << 20;
/// The global objects end below this address.
const DATA_LIMIT: u64 = 1 << 31;
/// What engines allow.
const MOST_PARAMETERS: usize = 1000;

/// The type of a function in WebAssembly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) params: Vec<ValType>,
    pub(crate) result: Option<ValType>,
}

/// A function of the host, as it is called with arguments of some types.
#[derive(Debug)]
pub(crate) struct Import {
    pub(crate) function: FuncId,
    pub(crate) shape: Shape,
    /// Its first use.
    #[cfg_attr(not(feature = "run"), expect(dead_code, reason = "only a host needs it"))]
    pub(crate) span: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub(crate) types: Vec<Shape>,
    type_numbers: FxHashMap<Shape, u32>,
    pub(crate) imports: Vec<Import>,
    import_numbers: FxHashMap<(FuncId, Shape), u32>,
    definitions: FxHashMap<FuncId, u32>,
    /// From position 1 on, since 0 is the null pointer: whose address it is, and what it calls.
    pub(crate) table: Vec<(FuncId, u32)>,
    addresses: FxHashMap<Symbol, u32>,
    /// The imported objects that are used. The host fills them in.
    pub(crate) imported_objects: Vec<GlobalId>,
    pub(crate) heap: u32,
}

impl Shape {
    /// That of a function in the module. Its extra arguments, if it takes any, are in memory.
    pub(crate) fn of_fixed(signature: &Signature) -> Self {
        let mut shape = Self::of_all(signature);
        shape.params.truncate(signature.fixed().unwrap_or(usize::MAX));
        shape
    }

    /// That of an import, which takes every argument as a parameter.
    pub(crate) fn of_all(signature: &Signature) -> Self {
        let params = signature.params().iter().map(Param::ty).map(value_type).collect();
        Self { params, result: signature.result_type().map(value_type) }
    }
}

impl Layout {
    pub(crate) fn new(
        module: &Module,
        table: Vec<(FuncId, FuncId)>,
        taken: &FxHashSet<Symbol>,
    ) -> Result<Self, Diagnostic> {
        let (declarations, mut layout) = (module.declarations(), Self::default());
        for (id, graph) in module.bodies() {
            let prototype = declarations.function(id);
            layout.add_type(Shape::of_fixed(prototype.signature()), prototype.span())?;
            for (operator, span) in graph.operations() {
                match operator {
                    Operator::Call(callee, signature) if module.body(*callee).is_none() => {
                        layout.add_import(*callee, Shape::of_all(signature), span)?;
                    }
                    Operator::CallIndirect(signature) => {
                        layout.add_type(Shape::of_fixed(signature), span)?;
                    }
                    _ => {}
                }
            }
        }
        let shape = |id| Shape::of_all(declarations.function(id).signature());
        for &(_, callee) in table.iter().filter(|&&(_, callee)| module.body(callee).is_none()) {
            layout.add_import(callee, shape(callee), declarations.function(callee).span())?;
        }

        let first = layout.imports.len() as u32;
        layout.definitions = module.bodies().map(|(id, _)| id).zip(first..).collect();
        for ((id, callee), address) in table.into_iter().zip(1..) {
            let number = layout.definition(callee).unwrap_or_else(|| layout.import(id, shape(id)));
            layout.table.push((id, number));
            layout.addresses.insert(Symbol::Function(id), address);
        }
        layout.place_objects(declarations, taken)?;
        Ok(layout)
    }

    fn place_objects(
        &mut self,
        declarations: &Declarations,
        taken: &FxHashSet<Symbol>,
    ) -> Result<(), Diagnostic> {
        let mut end = u64::from(STACK_TOP);
        for (id, global) in declarations.globals() {
            let mut size = global.size().max(1);
            if global.linkage() == Linkage::Import {
                if !taken.contains(&Symbol::Global(id)) {
                    continue;
                }
                self.imported_objects.push(id);
                size = size.max(Type::Ptr.size().into());
            }
            let start = end.next_multiple_of(global.align().into());
            end = start.saturating_add(size);
            if end >= DATA_LIMIT {
                let construct = "global objects of 2 GiB or more in WebAssembly";
                return Err(Diagnostic::unsupported(global.span(), construct));
            }
            self.addresses.insert(Symbol::Global(id), start as u32);
        }
        self.heap = end.next_multiple_of(16) as u32;
        Ok(())
    }

    fn add_type(&mut self, shape: Shape, span: Span) -> Result<(), Diagnostic> {
        if shape.params.len() > MOST_PARAMETERS {
            let construct = format!("more than {MOST_PARAMETERS} parameters in WebAssembly");
            return Err(Diagnostic::unsupported(span, construct));
        }
        self.type_numbers.entry(shape).or_insert_with_key(|shape| {
            self.types.push(shape.clone());
            self.types.len() as u32 - 1
        });
        Ok(())
    }

    fn add_import(&mut self, function: FuncId, shape: Shape, span: Span) -> Result<(), Diagnostic> {
        self.add_type(shape.clone(), span)?;
        self.import_numbers.entry((function, shape.clone())).or_insert_with(|| {
            self.imports.push(Import { function, shape, span });
            self.imports.len() as u32 - 1
        });
        Ok(())
    }

    pub(crate) fn type_number(&self, shape: &Shape) -> u32 {
        self.type_numbers[shape]
    }

    pub(crate) fn import(&self, function: FuncId, shape: Shape) -> u32 {
        self.import_numbers[&(function, shape)]
    }

    /// The number of `function`, if it has a body.
    pub(crate) fn definition(&self, function: FuncId) -> Option<u32> {
        self.definitions.get(&function).copied()
    }

    /// The address of a global object, or of a function in the table.
    pub(crate) fn address(&self, symbol: Symbol) -> u32 {
        self.addresses[&symbol]
    }
}

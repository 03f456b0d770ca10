//! Describing a module from its own types and its symbol table, for a front end that does not.

use altitude_base::debug::{self, DebugInfo, Encoding, Length, LocalId, Member, Subprogram};
use altitude_base::{FuncId, GlobalId, Linkage, Name, Span, Type, recurse};
use rustc_hash::FxHashMap;

use crate::{
    Extent, Function, Module, Order, ScopeId, Symbol, SymbolKind, SymbolTable, TypeId, TypeKind,
    Types, VarId,
};

impl Module {
    /// Describes the functions and variables for a debugger, with the types that they have here and
    /// the scopes that `symbols` gives them. A module whose front end has done so is left alone.
    pub fn describe(&mut self, symbols: &SymbolTable) {
        if !self.declarations().debug().is_empty() {
            return;
        }
        // A variable and its symbol are matched by where they are declared.
        let declared = symbols.scopes().flat_map(|scope| {
            symbols.symbols(scope).map(move |symbol| (symbol.span(), (scope, symbol)))
        });
        let declared: FxHashMap<_, _> = declared.filter(|&(span, _)| span != Span::NONE).collect();
        let block_of = |span| {
            let is_block = |&(scope, _): &(ScopeId, _)| {
                let is_function = symbols.parent(scope) == Some(symbols.root())
                    && symbols.function(scope).is_some();
                !is_function
            };
            let found = declared.get(&span).copied().filter(is_block);
            found.map_or(Span::NONE, |(scope, _)| symbols.span(scope))
        };

        let mut translator = Translator::new(&self.types);
        let (declarations, bodies) = self.code.split_mut();
        let mut statics = FxHashMap::<FuncId, Vec<(GlobalId, debug::Variable)>>::default();
        for (id, global) in declarations.globals() {
            let is_object = |(_, symbol): &(_, &Symbol)| {
                use SymbolKind::{Input, Static, Variable};
                global.linkage() != Linkage::Import
                    && matches!(symbol.kind(), Variable | Input | Static)
            };
            let Some((scope, symbol)) = declared.get(&global.span()).copied().filter(is_object)
            else {
                continue;
            };
            let ty = translator.ty(symbol.ty());
            let variable = debug::Variable::new(Some(symbol.name().clone()), ty, symbol.span());
            match symbols.function(scope) {
                Some(function) => {
                    let variable = variable.with_scope(block_of(symbol.span()));
                    statics.entry(function).or_default().push((id, variable));
                }
                None => translator.info.describe_global(id, variable),
            }
        }
        for (id, function) in bodies {
            let prototype = declarations.function(id);
            let is_variadic = prototype.signature().fixed().is_some();
            let ty = translator.function_type(function, is_variadic);
            function.describe(Subprogram::new(prototype.name().clone(), ty, prototype.span()));
            translator.locals(function, block_of);
            for (global, variable) in statics.remove(&id).unwrap_or_default() {
                function.describe_static(global, variable);
            }
        }
        *self.code.declarations_mut().debug_mut() = translator.info;
    }
}

/// From the types of a tree to those of a debugger.
struct Translator<'a> {
    types: &'a Types,
    info: DebugInfo,
    known: FxHashMap<TypeId, debug::TypeId>,
    /// The variables of the current function so far, which the lengths of its arrays may name.
    locals: FxHashMap<VarId, LocalId>,
    /// Whether the type at hand names one, and so means something else in another function.
    is_local: bool,
}

impl<'a> Translator<'a> {
    fn new(types: &'a Types) -> Self {
        let (info, known, locals) = Default::default();
        Self { types, info, known, locals, is_local: false }
    }

    fn function_type(&mut self, function: &Function, is_variadic: bool) -> debug::TypeId {
        let params = function.params().iter().map(|&id| self.ty(function.variable(id).ty()));
        let params = Some(params.collect());
        let result = self.ty(function.result());
        self.info.add_type(debug::Type::Function { result, params, is_variadic })
    }

    fn locals(&mut self, function: &mut Function, block_of: impl Fn(Span) -> Span) {
        for (position, id) in function.variables.ids().enumerate() {
            let own = function.variable(id);
            let Some(name) = own.name().cloned() else { continue };
            let variable = debug::Variable::new(Some(name), self.ty(own.ty()), own.span())
                .with_scope(block_of(own.span()))
                .with_parameter(position < function.params().len());
            self.locals.extend(function.describe_variable(id, variable).map(|local| (id, local)));
        }
        self.locals.clear();
    }

    fn ty(&mut self, ty: TypeId) -> debug::TypeId {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        // The id comes first, since a record may lead back to itself.
        let id = self.info.add_type(debug::Type::Void);
        self.known.insert(ty, id);
        let was_local = std::mem::take(&mut self.is_local);
        let translated = recurse(|| self.translate(ty));
        self.info.define_type(id, translated);
        if self.is_local {
            self.known.remove(&ty);
        }
        self.is_local |= was_local;
        id
    }

    fn translate(&mut self, ty: TypeId) -> debug::Type {
        let types = self.types;
        match *types.kind(ty) {
            TypeKind::Void | TypeKind::Never => debug::Type::Void,
            TypeKind::Scalar { repr, signed, .. } if repr.is_vector() => {
                let lane = self.info.add_type(base(repr.lane().name().into(), repr.lane(), signed));
                debug::Type::Vector(lane, (repr.size() / repr.lane().size()).into())
            }
            TypeKind::Scalar { ref name, repr, signed } => base(name.clone(), repr, signed),
            TypeKind::Pointer { target, .. } => debug::Type::Pointer(self.ty(target)),
            TypeKind::Array { element, ref dimensions, order } => {
                let mut fastest_first = dimensions.to_vec();
                if order == Order::RowMajor {
                    fastest_first.reverse();
                }
                let mut array = self.ty(element);
                for dimension in fastest_first {
                    let (low, length) = (dimension.low(), self.length(dimension.extent()));
                    array = self.info.add_type(debug::Type::Array { element: array, low, length });
                }
                self.info.ty(array).clone()
            }
            TypeKind::Record(ref record) => {
                let named = |name: &Name| Some(name.clone()).filter(|name| !name.is_empty());
                let members = types.fields(ty).iter().map(|field| {
                    Member::new(named(field.name()), self.ty(field.ty()), field.offset())
                });
                let (name, members) = (named(record.name()), members.collect());
                debug::Type::Record { name, is_union: false, size: types.size(ty), members }
            }
            TypeKind::Function { ref params, result, variadic } => {
                let params = Some(params.iter().map(|&param| self.ty(param)).collect());
                debug::Type::Function { result: self.ty(result), params, is_variadic: variadic }
            }
        }
    }

    fn length(&mut self, extent: Extent) -> Length {
        match extent {
            Extent::Fixed(length) => Length::Fixed(length),
            Extent::Dynamic(variable) => {
                self.is_local = true;
                self.locals.get(&variable).map_or(Length::Unknown, |&local| Length::Variable(local))
            }
            Extent::Unknown => Length::Unknown,
        }
    }
}

fn base(name: Name, repr: Type, is_signed: bool) -> debug::Type {
    let encoding = match (repr, is_signed) {
        (Type::Bool, _) => Encoding::Bool,
        _ if repr.is_float() => Encoding::Float,
        (Type::I8, true) => Encoding::SignedChar,
        (Type::I8, false) => Encoding::UnsignedChar,
        (_, true) => Encoding::Signed,
        (_, false) => Encoding::Unsigned,
    };
    debug::Type::Base { name, encoding, size: repr.size().into() }
}

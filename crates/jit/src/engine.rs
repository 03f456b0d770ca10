//! A program in this process that grows, changes and shrinks, a module at a time.

use altitude_backend_native::{Image, Options};
use altitude_base::target::FeatureLevel;
use altitude_base::{Declarations, Diagnostic, Name, Span, Symbol};
use altitude_expand::expand_for_host;
use altitude_passes::{Level, Optimizer};
use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::SlotMap;
use {altitude_hir as hir, altitude_ssa as ssa};

use crate::binding::{Bindings, Export};
use crate::names::{Definition, Meaning, Names};
use crate::trap;

slotmap::new_key_type! {
    /// A module that has been added to an [`Engine`].
    pub struct Unit;
}

/// Compiled modules, linked with each other by name. Dropping it frees them all.
///
/// What a module exports, later ones can import. An import that the engine does not have is looked for
/// in the C library. A step that fails leaves the engine as it was.
#[derive(Debug)]
pub struct Engine {
    level: Level,
    optimizer: Optimizer,
    options: Options,
    names: Names,
    units: SlotMap<Unit, Loaded>,
}

#[derive(Debug)]
struct Loaded {
    _image: Image,
    /// Some of these may have been replaced since.
    exports: Box<[Name]>,
    uses: Box<[Name]>,
}

impl Engine {
    /// An empty engine that optimizes at `level`, for this processor.
    pub fn new(level: Level) -> Self {
        let options = Options::new()
            .with_optimization(level > Level::O0)
            .with_sibling_calls(level >= Level::O2)
            .with_stack_checks(trap::exhausted);
        let optimizer = Optimizer::new(level, FeatureLevel::of_host().description());
        Self { level, optimizer, options, names: Names::default(), units: SlotMap::default() }
    }

    /// Sets whether the functions to come are named to gdb, and whether to perf. The second writes to the
    /// file in which perf looks, `/tmp/perf-PID.map`.
    pub fn with_names(self, for_gdb: bool, for_perf: bool) -> Self {
        Self { options: self.options.with_jit_names(for_gdb, for_perf), ..self }
    }

    /// Lets modules import an object or a function of the host as `name`, which must be new. A function
    /// that may panic, or call code that traps, must be `extern "C-unwind"`.
    pub fn define(&mut self, name: &str, address: *const u8) -> Result<(), Diagnostic> {
        if self.names.contains_key(name) {
            return Err(Diagnostic::error(
                Span::NONE,
                format!("`{name}` has been defined already"),
            ));
        }
        let meaning = Meaning::Host { address: address.expose_provenance() };
        self.names.insert(name.into(), Definition { owner: None, users: 0, meaning });
        Ok(())
    }

    /// Verifies, optimizes and loads `module`. The names that it exports must be new.
    pub fn add(&mut self, module: hir::Module) -> Result<Unit, Diagnostic> {
        self.load_trees(module, false)
    }

    /// As [`add`](Self::add), but an exported function may take the place of an earlier one with its name
    /// and type. Calls in progress go on in the old code, which stays until its unit is freed.
    ///
    /// A module calls its own functions directly and may inline them. So one that others of its module
    /// mention can be replaced only if it is [weak](altitude_base::Binding::with_weak).
    pub fn replace(&mut self, module: hir::Module) -> Result<Unit, Diagnostic> {
        self.load_trees(module, true)
    }

    /// As [`add`](Self::add), for a module in SSA form.
    pub fn add_ssa(&mut self, module: ssa::Module) -> Result<Unit, Diagnostic> {
        self.load_ssa(module, false)
    }

    /// As [`replace`](Self::replace), for a module in SSA form.
    pub fn replace_ssa(&mut self, module: ssa::Module) -> Result<Unit, Diagnostic> {
        self.load_ssa(module, true)
    }

    /// Where the function or the global `name` is, until it is freed. A function follows C's calling
    /// convention, and keeps its address when it is replaced. Call it inside [`catch`](crate::catch).
    pub fn address(&self, name: &str) -> Option<*const u8> {
        Some(std::ptr::with_exposed_provenance(self.names.get(name)?.meaning.address()))
    }

    /// Frees the code, the globals and the names of `units`, unless another unit imports one of those.
    /// None of the code may be running, or be called again through a pointer.
    pub fn free(&mut self, units: impl IntoIterator<Item = Unit>) -> Result<(), Diagnostic> {
        let (units, error) =
            (FxHashSet::from_iter(units), |text: String| Diagnostic::error(Span::NONE, text));
        let (mut owned, mut uses) = (Vec::new(), FxHashMap::<&Name, usize>::default());
        for &unit in &units {
            let loaded = self
                .units
                .get(unit)
                .ok_or_else(|| error("the unit has been freed already".into()))?;
            let is_own =
                |&name: &&Name| self.names.get(name).is_some_and(|own| own.owner == Some(unit));
            owned.extend(loaded.exports.iter().filter(is_own));
            loaded.uses.iter().for_each(|name| *uses.entry(name).or_default() += 1);
        }
        if let Some(name) =
            owned.iter().find(|&&name| self.names[name].users > *uses.get(name).unwrap_or(&0))
        {
            return Err(error(format!("`{name}` cannot be freed while another unit imports it")));
        }
        for (name, count) in uses {
            self.names.get_mut(name).expect("a name outlives its users").users -= count;
        }
        owned.into_iter().for_each(|name| _ = self.names.remove(name));
        units.into_iter().for_each(|unit| _ = self.units.remove(unit));
        Ok(())
    }

    fn load_trees(
        &mut self,
        mut module: hir::Module,
        may_replace: bool,
    ) -> Result<Unit, Diagnostic> {
        hir::verify(&module)?;
        let bindings = Bindings::new(module.declarations_mut(), &self.names, may_replace)?;
        self.load(self.optimizer.lower(module)?, bindings)
    }

    fn load_ssa(&mut self, mut module: ssa::Module, may_replace: bool) -> Result<Unit, Diagnostic> {
        ssa::verify(&module)?;
        let bindings = Bindings::new(module.declarations_mut(), &self.names, may_replace)?;
        self.load(module, bindings)
    }

    fn load(
        &mut self,
        mut module: ssa::Module,
        mut bindings: Bindings,
    ) -> Result<Unit, Diagnostic> {
        bindings.bind_own_calls(&mut module, &self.names)?;
        // Passes take a trap for the end of the process. Here the host goes on, and sees what was stored
        // before. So traps become calls of the host first, and what passes add is expanded after them.
        module = expand_for_host(module)?;
        if self.level > Level::O0 {
            self.optimizer.optimize(&mut module);
            module = expand_for_host(module)?;
        }
        let Bindings { imports, uses, exports } = bindings;
        let declarations = module.declarations();
        let find = |import| {
            imports.get(&import).copied().or_else(|| trap::find_raiser(declarations.name(import)))
        };
        let (_image, address) = Image::new(&module, &self.options, &find)?;

        let names = exports.iter().map(|export| export.name.clone()).collect();
        let unit = self.units.insert(Loaded { _image, exports: names, uses: uses.into() });
        for export in exports {
            let address = address(export.symbol).expect("an export is loaded");
            self.publish(export, address, unit, declarations);
        }
        for name in &self.units[unit].uses {
            self.names.get_mut(name).expect("it has been bound").users += 1;
        }
        Ok(unit)
    }

    /// Makes the name of `export` stand for what `unit` has at `address`.
    fn publish(&mut self, export: Export, address: usize, unit: Unit, declarations: &Declarations) {
        let Export { name, symbol, stub, is_fixed } = export;
        let (users, stub) = match self.names.remove(&name) {
            Some(Definition { users, meaning: Meaning::Function { stub, .. }, .. }) => {
                (users, Some(stub))
            }
            _ => (0, stub),
        };
        let meaning = match symbol {
            Symbol::Global(id) => Meaning::Global { address, size: declarations.global(id).size() },
            Symbol::Function(id) => {
                let stub = stub.expect("a function has a new stub or an old one");
                stub.aim(address);
                Meaning::Function {
                    stub,
                    signature: declarations.function(id).signature().clone(),
                    is_fixed,
                }
            }
        };
        self.names.insert(name, Definition { owner: Some(unit), users, meaning });
    }
}

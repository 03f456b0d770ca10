//! The compilation unit, and the variables at its file scope.

use std::rc::Rc;

use altitude_base::debug::{DebugInfo, Subprogram, TypeId, Variable};
use altitude_base::{GlobalId, Linkage, Name, Sources, Span, Symbol};
use gimli::write::{
    Address, AttributeValue as Value, DwarfUnit, Expression, RangeList, Sections, UnitEntryId,
};
use gimli::{DwAt, DwTag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::{Addresses, Function, Medium, Target};
use super::lines::Lines;
use super::scopes::Blocks;
use super::trail::Quantity;
use super::{ENCODING, Result, Section, Written, without_nulls};
use crate::compile::{Compiled, Compiler};
use crate::{elf, failure};

/// A unit in the making.
pub(super) struct Unit<'a> {
    pub(super) compiler: &'a Compiler<'a>,
    pub(super) info: &'a DebugInfo,
    pub(super) dwarf: DwarfUnit,
    pub(super) lines: Lines<'a>,
    pub(super) addresses: Addresses,
    /// The symbols that the object defines.
    defined: FxHashSet<Symbol>,
    pub(super) types: FxHashMap<TypeId, UnitEntryId>,
    /// The types whose entries are still empty.
    pub(super) pending_types: Vec<(UnitEntryId, TypeId)>,
    /// The blocks of each function of the source, and the entry of each that has been inlined.
    pub(super) blocks: FxHashMap<*const Subprogram, Rc<Blocks>>,
    pub(super) inlined: FxHashMap<*const Subprogram, UnitEntryId>,
}

/// The sections that tell a debugger about `compiled`.
pub(crate) fn describe(
    compiler: &Compiler<'_>,
    compiled: &Compiled,
    sources: &Sources,
    medium: Medium,
) -> Result<Written> {
    let directory = std::env::current_dir().unwrap_or_else(|_| ".".into());
    let directory = compiler.options.debug_path(&directory.to_string_lossy());
    let name = compiler.options.debug_path(elf::module_name(sources));
    let mut unit = Unit {
        compiler,
        info: compiler.declarations().debug(),
        dwarf: DwarfUnit::new(ENCODING),
        lines: Lines::new((&directory, &name), sources, compiler.options, medium),
        addresses: Addresses { medium, targets: Vec::new() },
        defined: compiled.symbols.iter().copied().collect(),
        types: FxHashMap::default(),
        pending_types: Vec::new(),
        blocks: FxHashMap::default(),
        inlined: FxHashMap::default(),
    };
    for (id, variable) in unit.info.globals() {
        unit.add_global(id, variable);
    }
    let mut ranges = Vec::new();
    for (position, (id, code)) in compiled.functions.iter().enumerate() {
        let function = Function { position, code };
        unit.add_function(*id, function);
        ranges.push(unit.addresses.range(function, &function.whole()));
    }
    unit.complete_types();

    let (root, producer) = (unit.root(), concat!("Altitude ", env!("CARGO_PKG_VERSION")));
    unit.set_string(root, gimli::DW_AT_producer, producer);
    unit.set(root, gimli::DW_AT_language, Value::Language(gimli::DW_LANG_C11));
    unit.set_string(root, gimli::DW_AT_name, &name);
    unit.set_string(root, gimli::DW_AT_comp_dir, &directory);
    if !ranges.is_empty() {
        let ranges = unit.dwarf.unit.ranges.add(RangeList(ranges));
        unit.set(root, gimli::DW_AT_low_pc, Value::Address(Address::Constant(0)));
        unit.set(root, gimli::DW_AT_ranges, Value::RangeListRef(ranges));
    }
    write(unit.dwarf, unit.lines, unit.addresses.targets)
}

fn write(mut dwarf: DwarfUnit, lines: Lines<'_>, targets: Vec<Target>) -> Result<Written> {
    dwarf.unit.line_program = lines.program;
    let (mut all, mut sections) = (Sections::new(Section::new()), Vec::new());
    dwarf.write(&mut all).map_err(failure)?;
    all.for_each_mut(|id, section| {
        if !section.bytes.slice().is_empty() {
            sections.push((id, std::mem::replace(section, Section::new())));
        }
        Result::Ok(())
    })?;
    Ok(Written { sections, targets })
}

impl Unit<'_> {
    fn add_global(&mut self, id: GlobalId, variable: &Variable) {
        let (declarations, symbol) = (self.compiler.declarations(), Symbol::Global(id));
        let linkage = declarations.contains(symbol).then(|| declarations.linkage(symbol));
        let entry = self.add_variable(self.root(), variable);
        self.set_type(entry, variable.ty());
        if matches!(linkage, Some(Linkage::Export | Linkage::Import)) {
            self.set(entry, gimli::DW_AT_external, Value::FlagPresent);
        }
        if linkage == Some(Linkage::Import) {
            self.set(entry, gimli::DW_AT_declaration, Value::FlagPresent);
        } else if let Some(location) = self.location_of_global(id) {
            self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
        }
    }

    /// Where the global `id` is, unless the object leaves it out.
    pub(super) fn location_of_global(&mut self, id: GlobalId) -> Option<Expression> {
        let symbol = Symbol::Global(id);
        if self.has_fixed_address(symbol) {
            Some(self.addresses.expression(Quantity::Symbol(symbol, 0), 1))
        } else {
            self.defined.contains(&symbol).then(|| self.addresses.thread_local(id))
        }
    }

    /// Whether the object defines `symbol`, and all threads find it in one place.
    pub(super) fn has_fixed_address(&self, symbol: Symbol) -> bool {
        let declarations = self.compiler.declarations();
        self.defined.contains(&symbol)
            && !matches!(symbol, Symbol::Global(id) if declarations.global(id).is_thread_local())
    }

    /// Adds the entry of `variable`, which has no type and no location yet.
    pub(super) fn add_variable(&mut self, parent: UnitEntryId, variable: &Variable) -> UnitEntryId {
        let is_parameter = variable.is_parameter();
        let tag =
            if is_parameter { gimli::DW_TAG_formal_parameter } else { gimli::DW_TAG_variable };
        let entry = self.add(parent, tag);
        self.set_name(entry, variable.name());
        match variable.name() {
            Some(_) => self.set_declaration(entry, variable.span()),
            None => self.set(entry, gimli::DW_AT_artificial, Value::FlagPresent),
        }
        entry
    }

    pub(super) fn root(&self) -> UnitEntryId {
        self.dwarf.unit.root()
    }

    pub(super) fn add(&mut self, parent: UnitEntryId, tag: DwTag) -> UnitEntryId {
        self.dwarf.unit.add(parent, tag)
    }

    pub(super) fn set(&mut self, entry: UnitEntryId, name: DwAt, value: Value) {
        self.dwarf.unit.get_mut(entry).set(name, value);
    }

    pub(super) fn set_name(&mut self, entry: UnitEntryId, name: Option<&Name>) {
        if let Some(name) = name {
            self.set_string(entry, gimli::DW_AT_name, name);
        }
    }

    /// A string stands in its entry, where most take less room than a relocation would.
    fn set_string(&mut self, entry: UnitEntryId, name: DwAt, text: &str) {
        self.set(entry, name, Value::String(without_nulls(text)));
    }

    pub(super) fn set_declaration(&mut self, entry: UnitEntryId, span: Span) {
        if let Some([file, line]) = self.lines.place(span) {
            self.set(entry, gimli::DW_AT_decl_file, file);
            self.set(entry, gimli::DW_AT_decl_line, line);
        }
    }
}

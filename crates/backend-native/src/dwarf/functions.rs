//! The entries of a function: its blocks, the calls that have been inlined in it, and its variables.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use altitude_base::debug::{Subprogram, Type, Variable};
use altitude_base::{FuncId, GlobalId, IdVec, Linkage};
use altitude_ssa::debug::{FrameId, Piece, Table};
use gimli::write::{AttributeValue as Value, Expression, UnitEntryId};
use rustc_hash::FxHashMap;

use super::addresses::{Function, Medium};
use super::scopes::{Blocks, Scope, scopes};
use super::trail::{History, Local, Position, Quantity, Trail};
use super::unit::Unit;

/// A variable in memory is hidden in at most so many stretches of code. The last then covers the
/// rest, so that the lists of all such variables together take linear space.
const MOST_GAPS: usize = 32;

/// A described function, while the entries inside its own are made.
struct Body<'a> {
    function: Function<'a>,
    table: &'a Table,
    trail: &'a Trail,
    locals: FxHashMap<Local, UnitEntryId>,
}

impl<'a> Unit<'a> {
    pub(super) fn add_function(&mut self, id: FuncId, function: Function<'a>) {
        let prototype = self.compiler.declarations().function(id);
        let entry = self.add(self.root(), gimli::DW_TAG_subprogram);
        self.set(entry, gimli::DW_AT_external, Value::Flag(prototype.linkage() == Linkage::Export));
        self.set_code(entry, function, &[function.whole()]);
        if self.addresses.medium == Medium::Object {
            let start = self.addresses.in_code(function, Position::at(0));
            self.lines.add_sequence(start, function.code, prototype.span());
        }
        let table = self.compiler.module.body(id).and_then(|body| body.debug());
        let Some((table, trail)) = table.zip(function.code.trail.as_deref()) else {
            self.set_name(entry, Some(prototype.name()));
            return self.set_declaration(entry, prototype.span());
        };
        let mut frame_base = Expression::new();
        frame_base.op(gimli::DW_OP_call_frame_cfa);
        self.set(entry, gimli::DW_AT_frame_base, Value::Exprloc(frame_base));
        self.add_scopes(entry, Body { function, table, trail, locals: FxHashMap::default() });
    }

    fn add_scopes(&mut self, own: UnitEntryId, mut body: Body<'a>) {
        let Body { function, table, trail, .. } = body;
        let blocks: IdVec<FrameId, _> =
            table.frames.values().map(|frame| self.blocks_of(&frame.subprogram)).collect();
        let scopes = scopes(table, &blocks, &trail.stretches, function.whole().end);
        let mut entries = Vec::new();
        for scope in &scopes {
            let (frame, block) = (&table.frames[scope.frame], &blocks[scope.frame].0[scope.block]);
            let is_whole_frame =
                scope.parent.is_none_or(|parent| scopes[parent].frame != scope.frame);
            let entry = match scope.parent {
                None => {
                    self.describe_function(own, &frame.subprogram);
                    own
                }
                Some(parent) => self.add_scope(entries[parent], &body, scope, is_whole_frame),
            };
            entries.push(entry);
            for &local in &block.locals {
                self.add_local(entry, &mut body, scope, (scope.frame, local));
            }
            for &position in &block.statics {
                let (id, variable) = &frame.subprogram.statics()[position];
                self.add_static(entry, &body, scope, *id, variable);
            }
            if is_whole_frame {
                let locals = block.locals.iter().map(|&local| &frame.subprogram.locals()[local]);
                let statics = block.statics.iter().map(|&at| &frame.subprogram.statics()[at].1);
                self.shadow_globals(entry, &body, scope, locals.chain(statics));
            }
        }
        if let Some(frame) = table.frames.values().next()
            && let Type::Function { is_variadic: true, .. } = self.info.ty(frame.subprogram.ty())
        {
            self.add(own, gimli::DW_TAG_unspecified_parameters);
        }
    }

    /// Adds the entry of a block, or if it `is_call` of an inlined call.
    fn add_scope(
        &mut self,
        parent: UnitEntryId,
        body: &Body<'_>,
        scope: &Scope,
        is_call: bool,
    ) -> UnitEntryId {
        let tag =
            if is_call { gimli::DW_TAG_inlined_subroutine } else { gimli::DW_TAG_lexical_block };
        let (entry, frame) = (self.add(parent, tag), &body.table.frames[scope.frame]);
        self.set_code(entry, body.function, &scope.code);
        if is_call {
            let origin = self.abstract_entry(&frame.subprogram);
            self.set(entry, gimli::DW_AT_abstract_origin, Value::UnitRef(origin));
            if let Some([file, line]) = frame.call.and_then(|(_, call)| self.lines.place(call)) {
                self.set(entry, gimli::DW_AT_call_file, file);
                self.set(entry, gimli::DW_AT_call_line, line);
            }
        }
        entry
    }

    fn blocks_of(&mut self, subprogram: &Arc<Subprogram>) -> Rc<Blocks> {
        let known = self.blocks.entry(Arc::as_ptr(subprogram));
        known.or_insert_with(|| Rc::new(Blocks::of(subprogram))).clone()
    }

    /// The entry that all inlined calls of `subprogram` refer to.
    fn abstract_entry(&mut self, subprogram: &Arc<Subprogram>) -> UnitEntryId {
        if let Some(&known) = self.inlined.get(&Arc::as_ptr(subprogram)) {
            return known;
        }
        let entry = self.add(self.root(), gimli::DW_TAG_subprogram);
        self.describe_function(entry, subprogram);
        self.set(entry, gimli::DW_AT_inline, Value::Inline(gimli::DW_INL_inlined));
        self.inlined.insert(Arc::as_ptr(subprogram), entry);
        entry
    }

    fn describe_function(&mut self, entry: UnitEntryId, subprogram: &Subprogram) {
        self.set_name(entry, Some(subprogram.name()));
        self.set_declaration(entry, subprogram.span());
        if let Type::Function { result, params, .. } = self.info.ty(subprogram.ty()) {
            self.set_type(entry, *result);
            self.set(entry, gimli::DW_AT_prototyped, Value::Flag(params.is_some()));
        }
    }

    fn set_code(&mut self, entry: UnitEntryId, function: Function<'_>, code: &[Range<Position>]) {
        if let [only] = code {
            for (name, at) in [(gimli::DW_AT_low_pc, only.start), (gimli::DW_AT_high_pc, only.end)]
            {
                let address = self.addresses.in_code(function, at);
                self.set(entry, name, Value::Address(address));
            }
        } else {
            let list = self.dwarf.unit.ranges.add(self.addresses.ranges(function, code));
            self.set(entry, gimli::DW_AT_ranges, Value::RangeListRef(list));
        }
    }

    fn add_local(&mut self, parent: UnitEntryId, body: &mut Body<'_>, scope: &Scope, local: Local) {
        let variable = &body.table.frames[local.0].subprogram.locals()[local.1];
        let entry = self.add_variable(parent, variable);
        self.set_local_type(entry, variable.ty(), &|length| {
            body.locals.get(&(local.0, length)).copied()
        });
        body.locals.insert(local, entry);

        let pointers = usize::from(variable.is_indirect());
        if let Some(&home) = body.trail.homes.get(&local) {
            let location = self.addresses.expression(home, pointers + 1);
            return self.set_location_in_memory(entry, body, scope, location);
        }
        let Some(parts) = body.trail.values.get(&local) else { return };
        let entries = match parts.get(&None) {
            Some(history) => {
                let known =
                    Vec::from_iter(history.iter().filter(|(_, value)| self.can_name(*value)));
                let locate = |(range, value): &(Range<_>, _)| {
                    (range.clone(), self.addresses.expression(*value, pointers))
                };
                known.into_iter().map(locate).collect()
            }
            None => self.composites(parts),
        };
        self.set_locations(entry, body.function, entries);
    }

    /// The locations of an aggregate: a new one wherever any of its `parts` changes.
    fn composites(
        &mut self,
        parts: &BTreeMap<Option<Piece>, History>,
    ) -> Vec<(Range<Position>, Expression)> {
        let mut changes = Vec::from_iter(
            parts.values().flatten().flat_map(|(range, _)| [range.start, range.end]),
        );
        changes.sort_unstable();
        changes.dedup();
        let mut entries = Vec::new();
        for &[start, end] in changes.array_windows() {
            let known = parts.iter().filter_map(|(&piece, history)| {
                let (range, value) =
                    history.get(history.partition_point(|(range, _)| range.end <= start))?;
                (range.start <= start && self.can_name(*value)).then_some((piece?, *value))
            });
            let known = Vec::from_iter(known);
            if !known.is_empty() {
                entries.push((start..end, self.addresses.composite(&known)));
            }
        }
        entries
    }

    /// Whether `value` needs no symbol that the code might not need, and the linker might not find.
    fn can_name(&self, value: Quantity) -> bool {
        !matches!(value, Quantity::Symbol(symbol, _) if !self.has_fixed_address(symbol))
    }

    /// Adds a variable that the global `id` holds, as the code of `scope` sees it.
    fn add_static(
        &mut self,
        parent: UnitEntryId,
        body: &Body<'_>,
        scope: &Scope,
        id: GlobalId,
        variable: &Variable,
    ) {
        let entry = self.add_variable(parent, variable);
        self.set_type(entry, variable.ty());
        match self.location_of_global(id).filter(|_| !body.trail.lost.contains(&id)) {
            Some(location) if body.table.frames[scope.frame].unsettled.contains(&id) => {
                self.set_location_in_memory(entry, body, scope, location)
            }
            Some(location) => self.set(entry, gimli::DW_AT_location, Value::Exprloc(location)),
            None => {}
        }
    }

    /// A variable at file scope has one location for the whole program. So where it may lack a store,
    /// the frame `scope` gets a variable of the same name, unless one of its `own` hides it anyway.
    fn shadow_globals<'v>(
        &mut self,
        parent: UnitEntryId,
        body: &Body<'_>,
        scope: &Scope,
        own: impl Iterator<Item = &'v Variable> + Clone,
    ) {
        for &id in body.trail.lost.union(&body.table.frames[scope.frame].unsettled) {
            if let Some(global) = self.info.global(id)
                && own.clone().all(|variable| variable.name() != global.name())
            {
                self.add_static(parent, body, scope, id, global);
            }
        }
    }

    /// Says that the variable `entry` of `scope` is at `location`, but for where memory lags.
    fn set_location_in_memory(
        &mut self,
        entry: UnitEntryId,
        body: &Body<'_>,
        scope: &Scope,
        location: Expression,
    ) {
        let gaps = gaps(&body.trail.lagging, scope);
        let Some(last) = gaps.last() else {
            return self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
        };
        let (Range { start, end }, kept) =
            (body.function.whole(), &gaps[..gaps.len().min(MOST_GAPS)]);
        let between = kept[..kept.len() - 1].iter().map(|gap| gap.end);
        let starts = [start].into_iter().chain(between).chain([last.end]);
        let ends = kept.iter().map(|gap| gap.start).chain([end]);
        let entries = starts.zip(ends).map(|(start, end)| (start..end, location.clone()));
        self.set_locations(entry, body.function, entries.collect());
    }

    /// A variable without a location is optimized out.
    fn set_locations(
        &mut self,
        entry: UnitEntryId,
        function: Function<'_>,
        entries: Vec<(Range<Position>, Expression)>,
    ) {
        if !entries.is_empty() {
            let list = self.dwarf.unit.locations.add(self.addresses.locations(function, entries));
            self.set(entry, gimli::DW_AT_location, Value::LocationListRef(list));
        }
    }
}

/// Those of the ranges `lagging` that reach into the code from the start of `scope` to its end.
fn gaps<'r>(lagging: &'r [Range<Position>], scope: &Scope) -> &'r [Range<Position>] {
    let (Some(first), Some(last)) = (scope.code.first(), scope.code.last()) else { return &[] };
    let rest = &lagging[lagging.partition_point(|gap| gap.end <= first.start)..];
    &rest[..rest.partition_point(|gap| gap.start < last.end)]
}

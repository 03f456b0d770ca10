//! Labels, `goto` and `switch`.
//!
//! Every computed `goto` leads to one switch on the number of a label. That keeps the edges of an
//! interpreter's dispatch linear in its size.

use altitude_base::{GlobalId, Name, ScopedMap, Span};
use altitude_hir::{Builder, Case, ExprId, Label, Stmt, StmtId, Switch, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::regions::{Exit, Region, Regions};
use crate::report::{Checked, Report, clash, fail, unsupported};
use crate::syntax::ast::{Ast, Ident, Word};
use crate::types::Int;

/// A label's name, and the number of the `__label__` that declares it, if one does.
type LabelKey = (Ident, Option<usize>);

/// A label, and where it stands once it has been placed.
type NamedLabel = (Label, Option<(Span, Region)>);

#[derive(Default)]
pub(crate) struct Jumps {
    pub(super) regions: Regions,
    /// The regions that `break` and `continue` lead to, the innermost last.
    breaks: Vec<Region>,
    continues: Vec<Region>,
    switches: Vec<OpenSwitch>,
    local_labels: ScopedMap<Ident, usize>,
    local_declarations: usize,
    labels: FxHashMap<LabelKey, NamedLabel>,
    gotos: Vec<(LabelKey, Span, Region)>,
    exits: Vec<(Exit, Destination)>,
    /// The labels whose addresses are taken, and the position of each among them.
    addressed: Vec<(LabelKey, Span, LabelAddress)>,
    positions: FxHashMap<LabelKey, usize>,
    dispatch: Option<Dispatch>,
}

/// What `&&label` is made of.
#[derive(Clone, Copy)]
pub(crate) struct LabelAddress {
    pub(crate) number: i32,
    /// The object that holds the number. Without one, the number itself is the address.
    pub(crate) global: Option<GlobalId>,
}

/// The statement that computed jumps lead to.
#[derive(Clone, Copy)]
struct Dispatch {
    label: Label,
    target: VarId,
    /// The number of the label that `target` is the address of.
    number: ExprId,
}

/// Where an [`Exit`] leads.
#[derive(Clone, Copy)]
enum Destination {
    Region(Region),
    Label(LabelKey),
    AnyAddressed,
}

struct OpenSwitch {
    int: Int,
    region: Region,
    cases: Vec<CaseRange>,
    default: Option<(Label, Span)>,
}

/// The values that lead to one label. Those of an `unsigned __int128` keep their bits.
pub(crate) struct CaseRange {
    pub(crate) low: i128,
    pub(crate) high: i128,
    pub(crate) label: Label,
    span: Span,
}

impl Jumps {
    /// Returns the region to go back to.
    pub(crate) fn enter_scope(&mut self) -> Region {
        self.local_labels.enter();
        self.regions.current()
    }

    pub(crate) fn leave_scope(&mut self, region: Region) {
        self.local_labels.leave();
        self.regions.return_to(region);
    }

    /// The statement that ends a scope which began in `outer`, if it needs one.
    pub(crate) fn scope_end(&mut self, outer: Region, b: &mut Builder) -> Option<StmtId> {
        if self.regions.current() == outer {
            None
        } else {
            self.exit(Destination::Region(outer), b)
        }
    }

    /// The statement before a `return`, if variables in scope have cleanups.
    pub(crate) fn function_end(&mut self, b: &mut Builder) -> Option<StmtId> {
        if self.regions.has_cleanup() { self.exit(Destination::Region(None), b) } else { None }
    }

    fn exit(&mut self, to: Destination, b: &mut Builder) -> Option<StmtId> {
        let exit = self.regions.exit(b)?;
        self.exits.push((exit, to));
        Some(exit.stmt)
    }

    /// `jump`, after the end of the variables that it leaves behind.
    fn leaving(&mut self, to: Destination, jump: Stmt, b: &mut Builder) -> Stmt {
        match self.exit(to, b) {
            Some(release) => Stmt::Block(vec![release, b.stmt(jump)]),
            None => jump,
        }
    }

    pub(crate) fn enter_loop(&mut self) {
        self.breaks.push(self.regions.current());
        self.continues.push(self.regions.current());
    }

    pub(crate) fn leave_loop(&mut self) {
        self.breaks.pop();
        self.continues.pop();
    }

    pub(crate) fn break_statement(&mut self, span: Span, b: &mut Builder) -> Checked<Stmt> {
        match self.breaks.last() {
            Some(&to) => Ok(self.leaving(Destination::Region(to), Stmt::Break, b.at(span))),
            None => fail!(span, "`break` is only for loops and switches"),
        }
    }

    pub(crate) fn continue_statement(&mut self, span: Span, b: &mut Builder) -> Checked<Stmt> {
        match self.continues.last() {
            Some(&to) => Ok(self.leaving(Destination::Region(to), Stmt::Continue, b.at(span))),
            None => fail!(span, "`continue` is only for loops"),
        }
    }

    fn key(&self, name: Word) -> LabelKey {
        (name.ident, self.local_labels.get(&name.ident).copied())
    }

    pub(crate) fn declare_local_labels(&mut self, names: &[Word]) {
        self.local_declarations += 1;
        for name in names {
            self.local_labels.insert(name.ident, self.local_declarations);
        }
    }

    fn label(&mut self, name: Word, spelling: &Name, b: &mut Builder) -> &mut NamedLabel {
        self.labels.entry(self.key(name)).or_insert_with(|| (b.label(spelling.clone()), None))
    }

    pub(crate) fn place_label(
        &mut self,
        name: Word,
        spelling: &Name,
        b: &mut Builder,
    ) -> Checked<Label> {
        let region = self.regions.current();
        let (label, definition) = self.label(name, spelling, b);
        if let Some((earlier, _)) = definition.replace((name.span, region)) {
            return clash(name.span, "this function has two labels of this name", earlier);
        }
        Ok(*label)
    }

    pub(crate) fn goto(&mut self, name: Word, spelling: &Name, b: &mut Builder) -> Stmt {
        self.gotos.push((self.key(name), name.span, self.regions.current()));
        let jump = Stmt::Goto(self.label(name, spelling, b).0);
        self.leaving(Destination::Label(self.key(name)), jump, b.at(name.span))
    }

    /// Begins a `switch` on a value of type `int`.
    pub(crate) fn open_switch(&mut self, int: Int) {
        let region = self.regions.current();
        self.breaks.push(region);
        self.switches.push(OpenSwitch { int, region, cases: Vec::new(), default: None });
    }

    /// Places the `case` for the values within `bounds`, or without them the `default`.
    pub(crate) fn place_case(
        &mut self,
        bounds: Option<(i128, i128)>,
        span: Span,
        b: &mut Builder,
    ) -> Checked<Label> {
        let label = b.label(match bounds {
            Some((low, high)) if low == high => format!("case {low}"),
            Some((low, high)) => format!("case {low} ... {high}"),
            None => "default".into(),
        });
        let Some(switch) = self.switches.last() else {
            return fail!(span, "this label is not in a `switch`");
        };
        self.regions.check(switch.region, self.regions.current(), span)?;
        let switch = self.switches.last_mut().expect("it was there just now");
        if let Some((low, high)) = bounds {
            let (low, high) = (switch.int.wrap(low), switch.int.wrap(high));
            switch.cases.push(CaseRange { low, high, label, span });
        } else if let Some((_, earlier)) = switch.default.replace((label, span)) {
            return clash(span, "this `switch` has two `default`s", earlier);
        }
        Ok(label)
    }

    /// Ends the innermost `switch`, and returns its cases and its default.
    pub(crate) fn close_switch(&mut self) -> Checked<(Vec<CaseRange>, Option<Label>)> {
        let OpenSwitch { int, mut cases, default, .. } = self.switches.pop().expect("one is open");
        self.breaks.pop();
        let rank = |bound: i128| if int == Int::UnsignedWide { bound ^ i128::MIN } else { bound };
        cases.retain(|case| rank(case.low) <= rank(case.high));
        cases.sort_by_key(|case| rank(case.low));
        if let Some([a, b]) =
            cases.array_windows().find(|[below, above]| rank(below.high) >= rank(above.low))
        {
            let message = format!("this `switch` has two cases for {}", b.low);
            return clash(a.span.max(b.span), message, a.span.min(b.span));
        }
        Ok((cases, default.map(|(label, _)| label)))
    }

    /// What `&&name` is made of, if it has been taken before.
    pub(crate) fn address(&self, name: Word) -> Option<LabelAddress> {
        self.positions.get(&self.key(name)).map(|&position| self.addressed[position].2)
    }

    pub(crate) fn set_address(&mut self, name: Word, address: LabelAddress) {
        self.positions.insert(self.key(name), self.addressed.len());
        self.addressed.push((self.key(name), name.span, address));
    }

    /// A jump to the label at `address`. `number_at` gives the number of the label at an address.
    pub(crate) fn computed_goto(
        &mut self,
        address: ExprId,
        number_at: impl FnOnce(ExprId, &mut Builder) -> ExprId,
        b: &mut Builder,
    ) -> Stmt {
        let Dispatch { label, target, .. } = *self.dispatch.get_or_insert_with(|| {
            let (label, target) = (b.label("computed goto"), b.variable("target", b.ty(address)));
            Dispatch { label, target, number: number_at(b.var(target), b) }
        });
        let target = b.var(target);
        let aim = b.assign(target, address);
        let jump = self.leaving(Destination::AnyAddressed, Stmt::Goto(label), b);
        Stmt::Block(vec![b.stmt(Stmt::Expr(aim)), b.stmt(jump)])
    }

    /// Checks every jump, and returns the statements that computed ones lead to, if there are any.
    pub(super) fn finish(
        self,
        ast: &Ast,
        b: &mut Builder,
        report: &mut Report,
    ) -> Option<[StmtId; 3]> {
        let find = |key: LabelKey, span| match self.labels.get(&key) {
            Some(&(label, Some((_, region)))) => Ok((label, region)),
            _ => fail!(span, "this function has no label `{}`", ast.names[key.0]),
        };
        for &(key, span, from) in &self.gotos {
            report.recover(find(key, span).and_then(|(_, to)| self.regions.check(from, to, span)));
        }
        let case = |&(key, span, LabelAddress { number, .. })| {
            let (label, region) = find(key, span)?;
            if self.dispatch.is_some() && self.regions.is_in_expression(region) {
                return unsupported(
                    span,
                    "`goto *` with the address of a label inside an expression",
                );
            }
            Ok((Case::new(number.into(), number.into(), label), region))
        };
        let (cases, regions): (Vec<_>, Vec<_>) =
            self.addressed.iter().filter_map(|addressed| report.recover(case(addressed))).unzip();

        let dispatch = self.dispatch.map(|Dispatch { label, number, .. }| {
            let has_globals = self.addressed.iter().any(|(.., address)| address.global.is_some());
            let nothing = b.stmt(Stmt::Block(Vec::new()));
            let switch = Switch::new(number, cases, None, nothing).with_computed_goto(has_globals);
            let trap = Stmt::Trap("`goto *` to what is not a label".into());
            [Stmt::Label(label), Stmt::Switch(switch.into()), trap].map(|stmt| b.implicit(stmt))
        });

        let regions = FxHashSet::from_iter(regions);
        for &(exit, destination) in &self.exits {
            let to = match destination {
                Destination::Region(region) => region,
                Destination::Label(key) => find(key, Span::NONE).map_or(None, |(_, region)| region),
                Destination::AnyAddressed => self.regions.innermost_with_any(exit, &regions),
            };
            // As in GCC, a computed jump runs no cleanups.
            self.regions.release(exit, to, !matches!(destination, Destination::AnyAddressed), b);
        }
        dispatch
    }
}

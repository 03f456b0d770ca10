//! Labels, `goto` and `switch`.
//!
//! The address of a label is a small number, and every computed `goto` leads to one switch on it.
//! That keeps the edges of an interpreter's dispatch linear in its size.

use altitude_base::{ScopedMap, Span, Type};
use altitude_hir::{Case, Label, Stmt, StmtId, Switch, VarId};
use rustc_hash::FxHashMap;

use crate::syntax::ast::{self, Ident, Word};
use crate::translator::{Checked, Translator, clash, fail, unsupported};
use crate::types::{Int, Ty};
use crate::typing::Value;

/// A stretch of a function that control can enter only at its top: a position in `Jumps::barriers`.
pub(crate) type Region = Option<usize>;

/// A label's name, and the number of the `__label__` that declares it, if one does.
type LabelKey = (Ident, Option<usize>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Barrier {
    VariableType,
    Expression,
}

#[derive(Default)]
pub(super) struct Jumps {
    /// What begins each region, and the region around it.
    barriers: Vec<(Barrier, Region)>,
    pub(super) region: Region,
    pub(super) loops: u32,
    switches: Vec<OpenSwitch>,
    pub(super) local_labels: ScopedMap<Ident, usize>,
    local_declarations: usize,
    labels: FxHashMap<LabelKey, (Label, Option<(Span, Region)>)>,
    gotos: Vec<(LabelKey, Span, Region)>,
    /// The labels whose addresses are taken. The address of the first is 1.
    addressed: Vec<(LabelKey, Span)>,
    addresses: FxHashMap<LabelKey, usize>,
    dispatch: Option<(Label, VarId)>,
}

struct OpenSwitch {
    int: Int,
    region: Region,
    cases: Vec<(i128, i128, Label, Span)>,
    default: Option<(Label, Span)>,
}

impl Jumps {
    /// Begins a region that lasts to the end of the scope.
    pub(super) fn raise(&mut self, barrier: Barrier) {
        self.barriers.push((barrier, self.region));
        self.region = Some(self.barriers.len() - 1);
    }

    pub(super) fn can_break(&self) -> bool {
        self.loops > 0 || !self.switches.is_empty()
    }

    fn key(&self, name: Word) -> LabelKey {
        (name.ident, self.local_labels.get(&name.ident).copied())
    }

    /// `region` and those around it.
    fn enclosing(&self, region: Region) -> impl Iterator<Item = usize> {
        std::iter::successors(region, |&inner| self.barriers[inner].1)
    }

    fn check(&self, from: Region, to: Region, span: Span) -> Checked<()> {
        match to
            .filter(|&to| !self.enclosing(from).any(|around| around == to))
            .map(|to| self.barriers[to].0)
        {
            Some(Barrier::VariableType) => {
                fail(span, "this jumps into the scope of an array of variable length")
            }
            Some(Barrier::Expression) => fail(span, "this jumps into an expression"),
            None => Ok(()),
        }
    }
}

impl Translator<'_> {
    pub(super) fn declare_local_labels(&mut self, names: &[Word]) {
        let jumps = &mut self.body().jumps;
        jumps.local_declarations += 1;
        for name in names {
            jumps.local_labels.insert(name.ident, jumps.local_declarations);
        }
    }

    fn label(&mut self, name: Word) -> &mut (Label, Option<(Span, Region)>) {
        let (spelling, body) = (
            self.spelling(name.ident),
            self.body.as_mut().expect("labels stand only in functions"),
        );
        let key = body.jumps.key(name);
        body.jumps.labels.entry(key).or_insert_with(|| (self.b.label(spelling.clone()), None))
    }

    pub(super) fn place_label(&mut self, label: ast::Label) -> Checked<Label> {
        let region = self.body().jumps.region;
        let (bounds, span) = match label {
            ast::Label::Named(name) => {
                let (label, definition) = self.label(name);
                return match definition.replace((name.span, region)) {
                    Some((earlier, _)) => {
                        clash(name.span, "this function has two labels of this name", earlier)
                    }
                    None => Ok(*label),
                };
            }
            ast::Label::Default(span) => (None, span),
            ast::Label::Case(first, last) => {
                let low = self.integer_constant(first, "a `case`")?;
                let high = last.map_or(Ok(low), |last| self.integer_constant(last, "a `case`"))?;
                (Some((low, high)), self.ast.exprs[first].1)
            }
        };
        let label = self.b.label(match bounds {
            Some((low, high)) if low == high => format!("case {low}"),
            Some((low, high)) => format!("case {low} ... {high}"),
            None => "default".into(),
        });
        let jumps = &mut self.body().jumps;
        let Some(start) = jumps.switches.last().map(|switch| switch.region) else {
            return fail(span, "this label is not in a `switch`");
        };
        jumps.check(start, region, span)?;
        let switch = jumps.switches.last_mut().expect("it was there just now");
        match bounds.map(|(low, high)| (switch.int.wrap(low), switch.int.wrap(high))) {
            Some((low, high)) => {
                switch.cases.extend((low <= high).then_some((low, high, label, span)))
            }
            None => {
                if let Some((_, earlier)) = switch.default.replace((label, span)) {
                    return clash(span, "this `switch` has two `default`s", earlier);
                }
            }
        }
        Ok(label)
    }

    pub(super) fn switch(&mut self, value: ast::ExprId, body: ast::StmtId) -> Checked<Stmt> {
        let value = self.rvalue(value).and_then(|value| match self.types.int(value.ty) {
            Some(Int::Wide | Int::UnsignedWide) => {
                unsupported(value.span, "a `switch` on `__int128`")
            }
            Some(_) => self.promote(value),
            None => fail(
                value.span,
                format!("a `switch` needs an integer, not {}", self.types.quote(value.ty)),
            ),
        });
        let int =
            value.as_ref().ok().and_then(|value| self.types.int(value.ty)).unwrap_or(Int::Long);
        let jumps = &mut self.body().jumps;
        jumps.switches.push(OpenSwitch {
            int,
            region: jumps.region,
            cases: Vec::new(),
            default: None,
        });
        let body = self.substatement(body);
        let OpenSwitch { mut cases, default, .. } =
            self.body().jumps.switches.pop().expect("it was pushed above");

        cases.sort_by_key(|&(low, ..)| low);
        if let Some([a, b]) = cases.array_windows().find(|[below, above]| below.1 >= above.0) {
            return clash(
                a.3.max(b.3),
                format!("this `switch` has two cases for {}", b.0),
                a.3.min(b.3),
            );
        }
        // HIR reads the value as signed, which cuts an unsigned range at the middle.
        let signed = Int::sized(int.size(), true).unwrap_or(Int::Long);
        let middle = 1 << (8 * int.size() - 1);
        let halves = cases.into_iter().flat_map(|(low, high, label, _)| {
            [(low, high.min(middle - 1), label), (low.max(middle), high, label)]
        });
        let cases = halves.filter(|(low, high, _)| low <= high).map(|(low, high, label)| {
            Case::new(signed.wrap(low) as i64, signed.wrap(high) as i64, label)
        });
        Ok(Stmt::Switch(Box::new(Switch::new(
            value?.expr,
            cases.collect(),
            default.map(|(label, _)| label),
            body,
        ))))
    }

    pub(super) fn goto(&mut self, name: Word) -> Stmt {
        let jumps = &mut self.body().jumps;
        jumps.gotos.push((jumps.key(name), name.span, jumps.region));
        Stmt::Goto(self.label(name).0)
    }

    pub(crate) fn label_address(&mut self, name: Word, span: Span) -> Checked<Value> {
        let Some(body) = &mut self.body else {
            return fail(span, "a label has an address only inside its function");
        };
        let key = body.jumps.key(name);
        let Jumps { addressed, addresses, .. } = &mut body.jumps;
        let number = *addresses.entry(key).or_insert_with(|| {
            addressed.push((key, name.span));
            addressed.len()
        });
        let (number, pointer) =
            (self.integer(number as i128, Int::Long, span), self.pointer_to(Ty::void()));
        self.convert(number, pointer)
    }

    pub(super) fn computed_goto(&mut self, address: ast::ExprId) -> Checked<Stmt> {
        let address = self.rvalue(address)?;
        if self.types.target(address.ty).is_none() {
            return fail(address.span, "`goto *` needs a pointer");
        }
        let (number, word) =
            (self.convert(address, Int::Long.into())?, self.b.types().plain(Type::I64));
        let known = self.body().jumps.dispatch;
        let (label, target) = known
            .unwrap_or_else(|| (self.b.label("computed goto"), self.b.variable("target", word)));
        self.body().jumps.dispatch = Some((label, target));
        let target = self.b.var(target);
        let aim = self.b.assign(target, number.expr);
        Ok(Stmt::Block(vec![self.b.stmt(Stmt::Expr(aim)), self.b.stmt(Stmt::Goto(label))]))
    }

    /// Checks every jump of the function whose statements are `steps`, and adds its dispatch.
    pub(super) fn finish_jumps(&mut self, mut steps: Vec<StmtId>, span: Span) -> Vec<StmtId> {
        let jumps = std::mem::take(&mut self.body().jumps);
        let find = |this: &Self, key: LabelKey, span| match jumps.labels.get(&key) {
            Some(&(label, Some((_, region)))) => Ok((label, region)),
            _ => fail(span, format!("this function has no label `{}`", this.spelling(key.0))),
        };
        for &(key, span, from) in &jumps.gotos {
            let outcome = find(self, key, span).and_then(|(_, to)| jumps.check(from, to, span));
            self.recover(outcome);
        }
        let mut cases = Vec::new();
        for (&(key, span), number) in jumps.addressed.iter().zip(1..) {
            let outcome = find(self, key, span).and_then(|(label, region)| {
                let is_hidden = jumps
                    .enclosing(region)
                    .any(|around| jumps.barriers[around].0 == Barrier::Expression);
                if is_hidden {
                    unsupported(span, "the address of a label inside an expression")
                } else {
                    Ok(label)
                }
            });
            cases.extend(self.recover(outcome).map(|label| Case::new(number, number, label)));
        }

        if let Some((label, target)) = jumps.dispatch {
            let b = self.b.at(span);
            let (value, nothing, exit) =
                (b.var(target), b.stmt(Stmt::Block(Vec::new())), b.implicit(Stmt::Return(None)));
            let switch = Stmt::Switch(Box::new(Switch::new(value, cases, None, nothing)));
            let dispatch =
                [Stmt::Label(label), switch, Stmt::Trap("`goto *` to what is not a label".into())]
                    .map(|stmt| b.implicit(stmt));
            steps.push(self.note_return(exit));
            steps.extend(dispatch);
        }
        steps
    }
}

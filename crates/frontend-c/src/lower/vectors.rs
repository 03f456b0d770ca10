//! GNU's `vector_size` types, as arithmetic on each of their lanes.

use altitude_base::{Span, UnOp};
use altitude_hir::StmtId;

use crate::report::{Checked, fail};
use crate::syntax::ast::{BinaryOp, ExprId, TypeName};
use crate::translator::Translator;
use crate::types::{Int, Kind, Ty};
use crate::typing::{Category, Value};

impl Translator<'_> {
    /// A pointer to the first lane of `vector`.
    pub(crate) fn first_lane(&mut self, vector: Value, lane: Ty) -> Value {
        let mut steps = Vec::new();
        let object = if vector.category == Category::Rvalue {
            self.save(vector, &mut steps)
        } else {
            vector
        };
        let (first, ty) = (
            self.pointer_into(object.expr, self.types.hir(lane)),
            self.pointer_to(lane.with(vector.ty.qualifiers)),
        );
        self.after(steps, Value::new(first, ty, vector.span))
    }

    /// The vector of type `ty` whose lanes are what `work` makes of those of `operands`. An operand
    /// that is a number stands for itself in each lane.
    fn lanewise<const N: usize>(
        &mut self,
        operands: [Value; N],
        ty: Ty,
        span: Span,
        mut work: impl FnMut(&mut Self, [Value; N]) -> Checked<Value>,
    ) -> Checked<Value> {
        let (_, count) = self.types.vector(ty).expect("the result is a vector");
        self.computing(&operands, |this, steps| {
            let rows = operands.map(|operand| match this.types.vector(operand.ty) {
                Some(_) => this.take_apart(operand, steps),
                None => vec![this.keep(operand, steps); count as usize],
            });
            let lane = |position| work(this, rows.each_ref().map(|row| row[position]));
            let lanes: Vec<_> = (0..count as usize).map(lane).collect::<Checked<_>>()?;
            this.assemble(ty, &lanes, span)
        })
    }

    pub(crate) fn invert_vector(&mut self, op: UnOp, value: Value, span: Span) -> Checked<Value> {
        self.lanewise([value], value.ty, span, |this, [lane]| this.invert(op, lane, span))
    }

    /// `left op right`, where at least one is a vector. A comparison gives -1 or 0 in each lane.
    pub(crate) fn vector_binary(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Checked<Value> {
        use BinaryOp::*;
        let ty = if self.types.vector(left.ty).is_some() { left.ty } else { right.ty };
        let (lane, count) = self.types.vector(ty).expect("one is a vector");
        let matches = |operand: Value| match self.types.vector(operand.ty) {
            Some((own, lanes)) => {
                let shape = |ty| (self.types.size(ty), self.types.is_integer(ty));
                lanes == count && shape(own) == shape(lane)
            }
            None => {
                self.types.is_integer(operand.ty)
                    || self.types.format(operand.ty).and(self.types.format(lane)).is_some()
            }
        };
        if !matches(left) || !matches(right) || matches!(op, And | Or) {
            let (left, right) = (self.types.quote(left.ty), self.types.quote(right.ty));
            return fail!(span, "this operator does not take {left} and {right}");
        }
        // Between lanes of one width, the unsigned ones decide.
        let is_unsigned = |operand: &Value| {
            self.types
                .vector(operand.ty)
                .and_then(|(lane, _)| self.types.int(lane))
                .is_some_and(|int| !int.is_signed())
        };
        let compares = matches!(op, Lt | Gt | Le | Ge | Eq | Ne);
        let lane = [left, right]
            .iter()
            .filter(|_| compares)
            .find(|operand| is_unsigned(operand))
            .and_then(|operand| self.types.vector(operand.ty))
            .map_or(lane, |(lane, _)| lane);
        let mask =
            self.types.size(lane).and_then(|size| Int::sized(size, true)).unwrap_or(Int::Long);
        let result = if compares { self.intern(Kind::Vector(mask.into(), count)) } else { ty };
        self.lanewise([left, right], result, span, |this, [a, b]| {
            let (a, b) = (this.convert(a, lane)?, this.convert(b, lane)?);
            let value = this.binary(op, a, b, span)?;
            if compares { this.invert(UnOp::Neg, value, span) } else { Ok(value) }
        })
    }

    /// The lane type and the number of lanes of `value`, which must be a vector.
    fn expect_vector(&self, ty: Ty, span: Span) -> Checked<(Ty, u64)> {
        self.types
            .vector(ty)
            .map_or_else(|| fail!(span, "this is {}, not a vector", self.types.quote(ty)), Ok)
    }

    /// `__builtin_convertvector(vector, to)`
    pub(crate) fn convert_vector(
        &mut self,
        vector: ExprId,
        to: TypeName,
        span: Span,
    ) -> Checked<Value> {
        let (value, to) = (self.rvalue(vector)?, self.type_name(to)?.unqualified());
        if self.expect_vector(value.ty, value.span)?.1 != self.expect_vector(to, span)?.1 {
            return fail!(span, "the two vectors must have the same number of lanes");
        }
        self.lanewise([value], to, span, |_, [lane]| Ok(lane))
    }

    /// The lanes of `vectors`, one after the other.
    fn joined_lanes(
        &mut self,
        vectors: &[Value],
        steps: &mut Vec<StmtId>,
    ) -> Checked<(Ty, Vec<Value>)> {
        let (lane, _) = self.expect_vector(vectors[0].ty, vectors[0].span)?;
        let mut lanes = Vec::new();
        for &vector in vectors {
            if !self.expect_vector(vector.ty, vector.span)?.0.is(lane) {
                return fail!(vector.span, "the two vectors must have lanes of one type");
            }
            lanes.extend(self.take_apart(vector, steps));
        }
        Ok((lane, lanes))
    }

    /// `__builtin_shuffle(a, mask)` or `__builtin_shuffle(a, b, mask)`. The mask counts round the lanes.
    pub(crate) fn shuffle(&mut self, args: &[ExprId], span: Span) -> Checked<Value> {
        let values: Vec<_> = args.iter().map(|&arg| self.rvalue(arg)).collect::<Checked<_>>()?;
        let Some((&mask, sources @ ([_] | [_, _]))) = values.split_last() else {
            return fail!(span, "this builtin takes one or two vectors, and a mask");
        };
        let (ty, mut steps) = (sources[0].ty, Vec::new());
        let (lane, lanes) = self.joined_lanes(sources, &mut steps)?;
        if self.expect_vector(mask.ty, mask.span)?.1 * sources.len() as u64 != lanes.len() as u64 {
            return fail!(mask.span, "the mask must have as many lanes as each vector");
        }
        let all = self.intern(Kind::Vector(lane, lanes.len() as u64));
        let all = self.assemble(all, &lanes, span)?;
        let all = Value { category: Category::Lvalue, ..self.save(all, &mut steps) };
        let shuffled = self.lanewise([mask], ty, span, |this, [index]| {
            let index =
                this.with_constant(BinaryOp::BitAnd, index, lanes.len() as i128 - 1, Int::Int)?;
            this.element(all, index, span)
        })?;
        Ok(self.after(steps, shuffled))
    }

    /// `__builtin_shufflevector(a, b, index…)`. The index -1 stands for any lane.
    pub(crate) fn shuffle_vector(&mut self, args: &[ExprId], span: Span) -> Checked<Value> {
        let Some((&[a, b], indices)) =
            args.split_first_chunk().filter(|(_, rest)| rest.len().is_power_of_two())
        else {
            return fail!(span, "this builtin takes two vectors, and a power of two of indices");
        };
        let sources = [self.rvalue(a)?, self.rvalue(b)?];
        self.computing(&sources, |this, steps| {
            let (lane, lanes) = this.joined_lanes(&sources, steps)?;
            let pick = |&index: &ExprId| match lanes
                .get(this.integer_constant(index, "an index")?.max(0) as usize)
            {
                Some(&picked) => Ok(picked),
                None => fail!(this.ast.exprs[index].1, "the vectors have no such lane"),
            };
            let picked: Vec<_> = indices.iter().map(pick).collect::<Checked<_>>()?;
            let ty = this.intern(Kind::Vector(lane, picked.len() as u64));
            this.assemble(ty, &picked, span)
        })
    }
}

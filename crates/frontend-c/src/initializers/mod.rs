//! Initializers (C17 6.7.9). A cursor moves over the subobjects, steered by braces and
//! designators, and what it finds for each is written at once: later items override earlier ones.
//!
//! A range designator is not spelt out. The cursor stands on all its elements together, so its
//! initializer is typed and evaluated once, and only the writing is repeated.

mod automatic;
mod image;
mod ranges;
mod unions;

use altitude_base::{Span, recurse};
use altitude_hir::{Expr, Stmt, StmtId, VarId};

pub(crate) use self::image::Image;
use self::unions::Unions;
use crate::report::{Checked, fail, unsupported};
use crate::syntax::ast::{self, Designator, Encoding, Initializer, InitializerId, TypeName};
use crate::translator::{Evaluation, Translator};
use crate::types::{Length, Member, Ty, Types};
use crate::typing::Value;

/// The bytes of a static object are all in memory at once, up to the last that is not zero.
const LARGEST: u64 = 1 << 31;

const NO_ROOM: &str = "there is no room for this initializer, which is ignored";

/// Where the initial values go.
enum Sink<'s> {
    Static(&'s mut Image),
    Automatic(VarId, &'s mut Vec<StmtId>),
}

/// What a subobject is given.
#[derive(Clone, Copy)]
enum Content<'a> {
    Zero,
    /// It has the subobject's type.
    Value(Value),
    /// The first bytes, of which there are no more than fit.
    Bytes(&'a [u8]),
}

/// A subobject, as a part of the one before it on the path.
#[derive(Clone, Copy)]
struct Part {
    index: u64,
    member: Option<Member>,
    ty: Ty,
    /// From the start of the whole object.
    offset: u64,
    /// Under a range designator it stands for this many elements, of which it is the last.
    count: u64,
}

struct Cursor<'s> {
    /// From the whole object down to the current subobject.
    path: Vec<Part>,
    sink: Sink<'s>,
    /// How many elements of the whole have been reached, if it is an array.
    length: u64,
    /// Until there is a designator, nothing is written twice.
    has_jumped: bool,
    unions: Unions,
}

impl Part {
    /// Element or member `index`, if it has one.
    fn part(self, index: u64, types: &Types) -> Option<Part> {
        if let Some((ty, length)) = types.elements(self.ty) {
            let offset = self
                .offset
                .checked_add(index.checked_mul(types.size(ty)?)?)
                .filter(|&offset| offset <= i64::MAX as u64)?;
            let exists =
                !matches!(length, Length::Fixed(count) if index >= count) && index < u64::MAX;
            return exists.then_some(Part { index, member: None, ty, offset, count: 1 });
        }
        let member = *types.record(self.ty)?.members.get(index as usize)?;
        Some(Part {
            index,
            member: Some(member),
            ty: member.ty,
            offset: self.offset + member.offset,
            count: 1,
        })
    }
}

impl Cursor<'_> {
    fn current(&self) -> Part {
        *self.path.last().expect("the whole object stays on the path")
    }

    /// Moves down to element or member `index`, if there is one.
    fn enter(&mut self, index: u64, types: &Types) -> bool {
        let part = self.current().part(index, types);
        self.path.extend(part);
        part.is_some()
    }

    /// Moves on to the next subobject inside the braces that began at `floor`, if there is one.
    fn advance(&mut self, floor: usize, types: &Types) -> bool {
        while self.path.len() > floor {
            let left = self.path.pop().expect("it is longer than the floor");
            if !types.is_union(self.current().ty) && self.enter(left.index + 1, types) {
                return true;
            }
        }
        false
    }
}

impl<'a> Translator<'a> {
    /// The initial bytes of a static object, and its type, which an array may get its length from.
    pub(crate) fn static_initializer(&mut self, ty: Ty, id: InitializerId) -> Checked<(Image, Ty)> {
        let mut image = Image::default();
        let sink = Sink::Static(&mut image);
        let ty = self.evaluating(Evaluation::Static, |this| this.walk(ty, id, sink))?;
        Ok((image, ty))
    }

    /// Adds to `steps` the declaration of `variable` with its first value, and returns its type.
    pub(crate) fn automatic_initializer(
        &mut self,
        variable: VarId,
        ty: Ty,
        id: InitializerId,
        steps: &mut Vec<StmtId>,
        span: Span,
    ) -> Checked<Ty> {
        if let (Initializer::Expr(expr), None) =
            (&self.ast.initializers[id].0, self.types.array(ty))
        {
            let value = self.coerced(*expr, ty)?;
            steps.extend(self.declare_with(variable, ty, value, span)?);
            return Ok(ty);
        }
        let mut stores = Vec::new();
        let ty = self.walk(ty, id, Sink::Automatic(variable, &mut stores))?;
        let held_as = self.types.hir(ty);
        self.b.function_mut().retype_variable(variable, held_as);
        let start = if self.types.is_scalar(ty) {
            // Its braces cannot be empty.
            vec![self.b.at(span).stmt(Stmt::Declare(variable, None))]
        } else {
            let zero = self.build(ty.unqualified(), span, |b| b.zero(held_as));
            self.declare_with(variable, ty, zero, span)?
        };
        steps.extend([start, stores].concat());
        Ok(ty)
    }

    pub(crate) fn compound_literal(
        &mut self,
        name: TypeName,
        id: InitializerId,
        span: Span,
    ) -> Checked<Value> {
        let (ty, mut steps) = self.with_extents(|this| this.type_name(name))?;
        if self.evaluation() == Evaluation::Static {
            let (image, ty) = self.static_initializer(ty, id)?;
            let global = self.entities.literal("literal", image, ty, &self.types, self.b.at(span));
            return Ok(self.lvalue(Expr::Global(global), ty, span));
        }
        let variable = self.b.at(span).temporary(self.types.hir(ty));
        let ty = self.automatic_initializer(variable, ty, id, &mut steps, span)?;
        self.align_local(variable, ty, None);
        let object = self.lvalue(Expr::Var(variable), ty, span);
        let address = self.address(object);
        let address = self.after(steps, address);
        self.follow(address, span)
    }

    /// Writes the object to `sink`, and returns its type, which an array may get its length from.
    fn walk(&mut self, ty: Ty, id: InitializerId, sink: Sink) -> Checked<Ty> {
        let span = self.ast.initializers[id].1;
        let open = self.types.array(ty).filter(|&(element, length)| {
            length == Length::Missing && self.types.size(element).is_some()
        });
        if self.types.size(ty).is_none() && open.is_none() {
            return fail!(
                span,
                "{} has no fixed size, so it cannot be initialized",
                self.types.quote(ty)
            );
        }
        let path = vec![Part { index: 0, member: None, ty, offset: 0, count: 1 }];
        let mut cursor =
            Cursor { path, sink, length: 0, has_jumped: false, unions: Unions::default() };
        self.item(&mut cursor, id)?;
        let Some((element, _)) = open else { return Ok(ty) };
        self.array_of(element, Length::Fixed(cursor.length), span)
    }

    /// Gives the current subobject the initializer `id`. Where braces are left out, the cursor
    /// ends further down.
    fn item(&mut self, cursor: &mut Cursor, id: InitializerId) -> Checked<()> {
        let ast = self.ast;
        let (expr, span) = match ast.initializers[id] {
            (Initializer::List(ref items), span) => {
                return recurse(|| self.list(cursor, items, span));
            }
            (Initializer::Expr(expr), span) => (expr, span),
        };
        let mut typed = None;
        loop {
            let ty = cursor.current().ty;
            if let Some((encoding, units)) = self.string_for(ty, id) {
                return self.string(cursor, encoding, units, span);
            }
            let is_aggregate = !self.types.is_scalar(ty);
            let is_inner = cursor.path.len() > 1;
            // A string for an inner aggregate is meant for an array somewhere inside that.
            let is_string = matches!(ast.exprs[expr].0, ast::Expr::String(..));
            if !(is_aggregate && is_inner && is_string) {
                let value = *typed.insert(typed.map_or_else(|| self.rvalue(expr), Ok)?);
                let are_vectors = self.types.vector(ty).and(self.types.vector(value.ty)).is_some();
                if !is_aggregate || !is_inner || value.ty.is(ty) || are_vectors {
                    let value = self.coerce(value, ty)?;
                    return self.put(cursor, Content::Value(value), span);
                }
            }
            if !cursor.enter(0, &self.types) {
                self.report.warn(span, NO_ROOM);
                return Ok(());
            }
        }
    }

    fn list(
        &mut self,
        cursor: &mut Cursor,
        items: &[(Box<[Designator]>, InitializerId)],
        span: Span,
    ) -> Checked<()> {
        let (ty, floor) = (cursor.current().ty, cursor.path.len());
        if items.is_empty() && self.types.is_scalar(ty) {
            return fail!(span, "{} needs a value between its braces", self.types.quote(ty));
        }
        if cursor.has_jumped {
            self.put(cursor, Content::Zero, span)?;
        }
        let is_string = matches!(items, [(to, first), ..] if to.is_empty() && self.string_for(ty, *first).is_some());
        let is_whole = is_string || self.types.is_scalar(ty);
        let mut has_room = is_whole || cursor.enter(0, &self.types);
        for &(ref designators, item) in items {
            if !designators.is_empty() {
                cursor.path.truncate(floor);
                cursor.has_jumped = true;
                self.designate(cursor, designators, item)?;
            } else if has_room {
                self.item(cursor, item)?;
            } else {
                self.report.warn(self.ast.initializers[item].1, NO_ROOM);
                continue;
            }
            cursor.length = cursor.length.max(cursor.path.get(1).map_or(0, |part| part.index + 1));
            has_room = cursor.advance(floor, &self.types);
        }
        cursor.path.truncate(floor);
        Ok(())
    }

    fn designate(
        &mut self,
        cursor: &mut Cursor,
        designators: &[Designator],
        item: InitializerId,
    ) -> Checked<()> {
        let ty = cursor.current().ty;
        let (first, last, rest) = match *designators {
            [] => return self.item(cursor, item),
            [Designator::Member(name), ref rest @ ..] => {
                for (position, _) in self.find_member(ty, name)? {
                    cursor.enter(position as u64, &self.types);
                }
                return recurse(|| self.designate(cursor, rest, item));
            }
            [Designator::Index(first, last), ref rest @ ..] => (first, last.unwrap_or(first), rest),
        };
        let span = self.ast.exprs[first].1.to(self.ast.exprs[last].1);
        let [first, last] = [first, last]
            .map(|index| self.integer_constant(index, "a designator").map(u64::try_from));
        let (depth, bounds) = (cursor.path.len(), first?.ok().zip(last?.ok()));
        let fits = |&(first, last): &(u64, u64)| {
            first <= last
                && self.types.array(ty).is_some()
                && cursor.current().part(last, &self.types).is_some()
        };
        let Some((first, last)) = bounds.filter(fits) else {
            return fail!(span, "{} has no such element", self.types.quote(ty));
        };
        cursor.enter(last, &self.types);
        let (count, size) = (last - first + 1, self.types.size(cursor.current().ty).unwrap_or(0));
        if count > 1 && count * size > LARGEST {
            return unsupported(span, "an initializer for more than 2 GiB");
        }
        // Elements without bytes are all in one place.
        cursor.path[depth].count = if size == 0 { 1 } else { count };
        recurse(|| self.designate(cursor, rest, item))?;
        // What follows goes on from the last element alone.
        cursor.path[depth].count = 1;
        Ok(())
    }

    /// The string literal that `id` is, if it may initialize an object of type `ty` as a whole.
    fn string_for(&self, ty: Ty, id: InitializerId) -> Option<(Encoding, &'a [u8])> {
        let Initializer::Expr(expr) = self.ast.initializers[id].0 else { return None };
        let ast::Expr::String(encoding, ref units) = self.ast.exprs[expr].0 else { return None };
        let (element, _) = self.types.array(ty)?;
        self.types.is_integer(element).then_some((encoding, units))
    }

    fn string(
        &mut self,
        cursor: &mut Cursor,
        encoding: Encoding,
        units: &[u8],
        span: Span,
    ) -> Checked<()> {
        let (ty, unit) = (cursor.current().ty, encoding.unit(&self.types).size());
        if self.types.size(self.types.innermost(ty)) != Some(unit) {
            return fail!(span, "this kind of string cannot initialize {}", self.types.quote(ty));
        }
        let mut bytes = [units, &[0; 4][..unit as usize]].concat();
        if let Some(room) = self.types.size(ty) {
            if units.len() as u64 > room {
                self.report.warn(span, "this string is too long for its array, and is cut short");
            }
            bytes.truncate(room as usize);
        }
        if cursor.path.len() == 1 {
            cursor.length = bytes.len() as u64 / unit;
        }
        if cursor.has_jumped {
            self.put(cursor, Content::Zero, span)?;
        }
        self.put(cursor, Content::Bytes(&bytes), span)
    }

    /// Writes the current subobject. A union on the way to it that held another member is cleared.
    fn put(&mut self, cursor: &mut Cursor, content: Content<'_>, span: Span) -> Checked<()> {
        let Cursor { path, sink, unions, .. } = cursor;
        let mut write = |this: &mut Self, path: &[Part], content| match sink {
            Sink::Static(image) => this.write_image(image, path, content, span),
            Sink::Automatic(variable, steps) => {
                this.write_variable(*variable, path, content, steps, span)
            }
        };
        for (depth, &[whole, part]) in path.array_windows().enumerate() {
            if self.types.is_union(whole.ty) {
                for switched in unions.choose(&path[..=depth], part.index, &self.types) {
                    write(self, &switched, Content::Zero)?;
                }
            }
        }
        write(self, path, content)
    }
}

//! Automatic storage whose size is known only at run time: variable-length arrays and `alloca`.
//!
//! It comes from the heap. An array gives back its last block each time its declaration runs
//! again, and every way out of the function gives back the rest, so no jump needs to know of it.

use altitude_base::{Comparison, Intrinsic, Span, Type};
use altitude_hir::{Builder, ExprId, Stmt, StmtId, VarId};

use crate::syntax::ast::Word;
use crate::translator::{Checked, Translator, fail, unsupported};
use crate::types::Ty;
use crate::typing::Value;

/// What the heap aligns to, and so the size of the link before each block of `alloca`.
const HEAP_ALIGNMENT: u32 = 16;

#[derive(Default)]
pub(super) struct Storage {
    /// The pointer to each variable-length array.
    arrays: Vec<VarId>,
    /// The pointer to the newest block of `alloca`, which starts with one to the block before.
    chain: Option<VarId>,
    returns: Vec<StmtId>,
}

impl Translator<'_> {
    /// Declares the pointer through which the array `name` is reached, and points it at fresh memory.
    pub(super) fn variable_array(
        &mut self,
        name: Word,
        ty: Ty,
        align: Option<u32>,
        steps: &mut Vec<StmtId>,
    ) -> Checked<VarId> {
        if self.object_alignment(ty, align) > HEAP_ALIGNMENT {
            return unsupported(
                name.span,
                "an array of variable length that is aligned to more than 16 bytes",
            );
        }
        let (size, pointer, spelling) =
            (self.size_of(ty, name.span)?, self.pointer_to(ty), self.spelling(name.ident));
        let b = self.b.at(name.span);
        let variable = b.variable(spelling.clone(), self.types.hir(pointer));
        let (old, fresh) = (b.var(variable), allocate(b, size.expr));
        let renew = b.assign(old, fresh);
        steps.extend([free(b, old), b.stmt(Stmt::Expr(renew))]);
        self.body().storage.arrays.push(variable);
        Ok(variable)
    }

    pub(crate) fn allocate_until_return(&mut self, size: Value, span: Span) -> Checked<Value> {
        let Some(body) = &mut self.body else {
            return fail(span, "`alloca` works only inside a function");
        };
        let b = self.b.at(span);
        let pointer = b.types().plain(Type::Ptr);
        let link = b.types_mut().pointer(pointer);
        let (chain, block) =
            (*body.storage.chain.get_or_insert_with(|| b.temporary(link)), b.temporary(link));
        let header = b.int(HEAP_ALIGNMENT.into(), b.ty(size.expr));
        let total = b.binary(altitude_base::BinOp::Add, size.expr, header);
        let (fresh, newest, new) = (allocate(b, total), b.var(chain), b.var(block));
        let first_word = b.deref(new);
        let (keep_old, keep_new) = (b.assign(first_word, newest), b.assign(newest, new));
        let steps = [Stmt::Declare(block, Some(fresh)), Stmt::Expr(keep_old), Stmt::Expr(keep_new)]
            .map(|stmt| b.stmt(stmt));

        let words = b.int((HEAP_ALIGNMENT / Type::Ptr.size()).into(), b.ty(size.expr));
        let start = b.index(new, [words]);
        let start = b.address_of(start);
        let ty = self.pointer_to(Ty::void());
        let start = self.build(ty, span, |b| b.convert(start, pointer));
        Ok(self.after(steps.into(), start))
    }

    /// Notes a way out of the function, and returns it.
    pub(super) fn note_return(&mut self, exit: StmtId) -> StmtId {
        self.body().storage.returns.push(exit);
        exit
    }

    /// The function whose statements are `steps`, made to give its storage back.
    pub(super) fn release_storage(&mut self, steps: Vec<StmtId>, span: Span) -> Vec<StmtId> {
        let storage = std::mem::take(&mut self.body().storage);
        if storage.arrays.is_empty() && storage.chain.is_none() {
            return steps;
        }
        let (result, b) = (self.b.function().result(), self.b.at(span));
        let (exit, held) =
            (b.label("exit"), (result != b.types().void()).then(|| b.temporary(result)));
        for &id in &storage.returns {
            let Stmt::Return(value) = *b.function().stmt(id) else { continue };
            let keep = held.zip(value).map(|(held, value)| Stmt::Declare(held, Some(value)));
            let leave =
                keep.into_iter().chain([Stmt::Goto(exit)]).map(|stmt| b.stmt(stmt)).collect();
            b.function_mut().replace_stmt(id, Stmt::Block(leave));
        }

        let start_null = |&pointer: &VarId| {
            let null = b.zero(b.function().variable(pointer).ty());
            b.implicit(Stmt::Declare(pointer, Some(null)))
        };
        let mut all: Vec<_> =
            storage.arrays.iter().chain(&storage.chain).map(start_null).chain(steps).collect();
        all.push(b.implicit(Stmt::Label(exit)));
        for &array in &storage.arrays {
            let pointer = b.var(array);
            all.push(free(b, pointer));
        }
        all.extend(storage.chain.map(|chain| free_chain(b, chain)));
        let value = held.map(|held| b.var(held));
        all.push(b.implicit(Stmt::Return(value)));
        all
    }
}

fn allocate(b: &mut Builder, size: ExprId) -> ExprId {
    let one = b.int(1, b.ty(size));
    b.intrinsic(Intrinsic::Alloc, [size, one])
}

fn free(b: &mut Builder, pointer: ExprId) -> StmtId {
    let release = b.intrinsic(Intrinsic::Free, [pointer]);
    b.implicit(Stmt::Expr(release))
}

/// `while (chain) { block = chain; chain = *block; free(block); }`
fn free_chain(b: &mut Builder, chain: VarId) -> StmtId {
    let newest = b.var(chain);
    let (null, block) = (b.zero(b.ty(newest)), b.temporary(b.ty(newest)));
    let (test, pointer) = (b.compare(Comparison::Ne, newest, null), b.var(block));
    let next = b.deref(pointer);
    let advance = b.assign(newest, next);
    let body = vec![
        b.stmt(Stmt::Declare(block, Some(newest))),
        b.stmt(Stmt::Expr(advance)),
        free(b, pointer),
    ];
    let body = b.stmt(Stmt::Block(body));
    b.implicit(Stmt::While { test, step: None, body })
}

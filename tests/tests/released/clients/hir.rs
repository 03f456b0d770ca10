//! A tree with an array and a record, built, verified and run.

use altitude_hir::base::{Arguments, BinOp, Entry, Outcome, Span, Type};
use altitude_hir::dag::{Operands, dags};
use altitude_hir::machine::Host;
use altitude_hir::{Builder, Dimension, Extent, Order, Stmt};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut b = Builder::new();
    let (byte, int) = (b.types().plain(Type::I8), b.types().plain(Type::I32));
    let record = b.types_mut().declare_record("Pair");
    b.types_mut().define_record(record, [("tag", byte), ("value", int)]);
    let array = b.types_mut().array(record, [Dimension::new(1, Extent::Fixed(3))], Order::RowMajor);
    assert_eq!(b.types().size(array), Some(24));

    let pairs = b.declare_global("pairs", array);
    let ty = b.types_mut().function([], int);
    let main = b.declare_function("main", ty);
    b.begin(main, [("", Span::NONE); 0]);
    let (pairs, three) = (b.global(pairs), b.int(3, int));
    let last = b.index(pairs, [three]);
    let value = b.field(last, 1);
    let (store, square) = (b.assign(value, three), b.binary(BinOp::Mul, value, value));
    let body = [Stmt::Expr(store), Stmt::Return(Some(square))].map(|stmt| b.stmt(stmt));
    let body = b.stmt(Stmt::Block(body.into()));
    b.end(body);
    b.declarations_mut().set_entry(Entry::new(main, Arguments::Named(Vec::new()), Outcome::Exit));

    let module = b.finish();
    altitude_hir::verify(&module)?;
    assert!(altitude_hir::print(&module).to_string().contains("pairs"));
    assert_eq!(dags(&module, main, Operands::Commutative).len(), 1);
    assert_eq!(altitude_hir::run(&module, Host::new(&mut Vec::new()))?.status(), 9);
    Ok(())
}

//! The dependence in `for (; i < 9; i++) a[i + 2] = a[i]`.

use altitude_loops::base::{BinOp, Comparison, Span, Type};
use altitude_loops::hir::{Builder, Dimension, Extent, Order, Stmt};
use altitude_loops::{Graph, Kind, Verdict};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut b = Builder::new();
    let (int, void) = (b.types().plain(Type::I32), b.types().void());
    let array = b.types_mut().array(int, [Dimension::new(0, Extent::Fixed(11))], Order::RowMajor);
    let (a, ty) = (b.declare_global("a", array), b.types_mut().function([], void));
    let id = b.declare_function("shift", ty);
    b.begin(id, [("", Span::NONE); 0]);
    let counter = b.variable("i", int);
    let (a, i) = (b.global(a), b.var(counter));
    let [zero, one, two, nine] = [0, 1, 2, 9].map(|value| b.int(value, int));
    let [next, ahead] = [one, two].map(|step| b.binary(BinOp::Add, i, step));
    let [to, from] = [ahead, i].map(|subscript| b.index(a, [subscript]));
    let (test, step, copy) =
        (b.compare(Comparison::Lt, i, nine), b.assign(i, next), b.assign(to, from));
    let body = b.stmt(Stmt::Expr(copy));
    let all = [Stmt::Declare(counter, Some(zero)), Stmt::While { test, step: Some(step), body }];
    let all = all.map(|stmt| b.stmt(stmt));
    let all = b.stmt(Stmt::Block(all.into()));
    b.end(all);

    let module = b.finish();
    let graph = Graph::new(&module, module.body(id).ok_or("no body")?);
    let (_, only) = graph.loops().next().ok_or("no loop")?;
    assert_eq!(only.counter().map(|it| (it.variable(), it.step())), Some((counter, 1)));
    assert!(matches!(only.verdict(), Verdict::Serial(_)));
    let in_memory = graph.dependences().find(|(_, it)| graph[it.source()].is_in_memory());
    let (_, dependence) = in_memory.ok_or("no dependence")?;
    assert_eq!((dependence.kind(), dependence.vector()[0].distance()), (Kind::Raw, Some(2)));
    Ok(())
}

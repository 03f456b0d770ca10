//! Builds Euclid's algorithm as a tree, prints it, and runs it.

use altitude_hir::base::{Arguments, BinOp, Comparison, Entry, Format, Outcome, Span, Type};
use altitude_hir::machine::Host;
use altitude_hir::{Builder, Stmt};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut b = Builder::new();
    let int = b.types().plain(Type::I64);
    let ty = b.types_mut().function([int, int], int);
    let gcd = b.declare_function("gcd", ty);

    let params = b.begin(gcd, [("m", Span::NONE), ("n", Span::NONE)]);
    let rest = b.variable("rest", int);
    let [m, n, saved] = [params[0], params[1], rest].map(|id| b.var(id));
    let remainder = b.binary(BinOp::Rem, m, n);
    let turn = [
        Stmt::Declare(rest, Some(remainder)),
        Stmt::Expr(b.assign(m, n)),
        Stmt::Expr(b.assign(n, saved)),
    ];
    let turn = turn.map(|stmt| b.stmt(stmt));
    let zero = b.int(0, int);
    let test = b.compare(Comparison::Ne, n, zero);
    let body = b.stmt(Stmt::Block(turn.into()));
    let whole = [Stmt::While { test, step: None, body }, Stmt::Return(Some(m))];
    let whole = whole.map(|stmt| b.stmt(stmt));
    let whole = b.stmt(Stmt::Block(whole.into()));
    b.end(whole);

    let named = ["m", "n"].map(|name| (name.into(), Some(Format::Decimal)));
    let entry = Entry::new(gcd, Arguments::Named(named.into()), Outcome::Print(Format::Decimal));
    b.declarations_mut().set_entry(entry);
    let module = b.finish();

    altitude_hir::verify(&module)?;
    println!("{}", altitude_hir::print(&module));
    altitude_hir::run(&module, Host::new(&mut std::io::stdout()).with_args(["1071", "462"]))?;
    Ok(())
}

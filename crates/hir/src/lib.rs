//! The high altitude: a typed tree that still has loops, subscripts and records.
//!
//! A front end makes a [`Module`] with a [`Builder`]. It can then be checked by [`verify`], shown
//! by [`print`](fn@print), and executed as it stands by [`run`].
//!
//! Operands are evaluated from left to right. Every conversion is a node of its own.

mod builder;
pub mod dag;
mod interpreter;
mod ir;
mod module;
mod node;
mod printer;
mod symbols;
mod types;
mod verifier;

pub use builder::Builder;
pub use interpreter::run;
pub use ir::{Function, Variable, Version};
pub use module::Module;
pub use node::{Call, Case, Expr, ExprId, Label, Node, Stmt, StmtId, Switch, VarId};
pub use printer::{Printer, print};
pub use symbols::{ScopeId, Symbol, SymbolId, SymbolKind, SymbolTable};
pub use types::{Dimension, Extent, Field, Order, Record, Stride, TypeId, TypeKind, Types, Width};
pub use verifier::verify;

#![doc = include_str!("../README.md")]

mod aliases;
mod builder;
pub mod dag;
mod debug;
mod interpreter;
mod ir;
mod module;
mod node;
mod printer;
mod symbols;
mod types;
mod verifier;
mod written;

pub use {altitude_base as base, altitude_machine as machine};

pub use aliases::{Aliases, Object};
pub use builder::Builder;
#[doc(hidden)]
pub use debug::{Assigned, Rewrite};
pub use interpreter::run;
pub use ir::{Function, Variable, Version};
pub use module::Module;
pub use node::{Call, Case, Expr, ExprId, Label, Node, Stmt, StmtId, Switch, VarId};
pub use printer::{Printer, print};
pub use symbols::{ScopeId, Symbol, SymbolId, SymbolKind, SymbolTable};
pub use types::{Dimension, Extent, Field, Order, Record, Stride, TypeId, TypeKind, Types, Width};
pub use verifier::verify;

//! The data dependence graph of a function, on the typed tree, and the loop passes that it licenses.
//!
//! [`Graph::new`] finds which statements must keep their order and which loops carry that order,
//! and gives each loop a [`Verdict`]. It may report a dependence that never arises, but it misses
//! none. `docs/dependences.md` says what it takes for granted.
//!
//! 1. `survey` notes what each loop assigns, and how it can be entered and left.
//! 2. `scan` lists the accesses in the order that they run, with affine subscripts, and links them
//!    into a flow graph.
//! 3. `regions` cuts a long function into pieces, which bounds the number of pairs.
//! 4. `edges` follows the flow from each access, and asks `pair` about two accesses to memory,
//!    which it puts to `system` as a problem in integers.
//! 5. `verdict` and `reorder` draw the conclusions.
//!
//! ```
//! use altitude_loops::{Graph, Kind, Verdict};
//!
//! let program = altitude_frontend::compile("for (i = 2; i < n; i++) a[i] = a[i - 2]", None).unwrap();
//! let (_, function) = program.module().bodies().next().unwrap();
//! let graph = Graph::new(program.module(), function);
//!
//! let (_, only) = graph.dependences().find(|(_, it)| graph[it.source()].is_in_memory()).unwrap();
//! assert_eq!((only.kind(), only.vector()[0].distance()), (Kind::Raw, Some(2)));
//! assert!(graph.loops().all(|(_, it)| matches!(it.verdict(), Verdict::Serial(_))));
//! ```
//!
//! Each pass is a function of a tree and a [`Context`]. `rewrite` has what they share, and
//! `docs/loops.md` says when each acts.
//!
//! ```
//! use altitude_base::Remarks;
//! use altitude_loops::{Context, interchange};
//!
//! let text = "int a[50][50]; for (j = 0; j < 50; j++) for (i = 0; i < 50; i++) a[i][j] = 1";
//! let (mut module, _) = altitude_frontend::compile(text, None).unwrap().into_parts();
//! let (remarks, (types, declarations, bodies)) = (Remarks::new(true), module.split_mut());
//! for (_, function) in bodies {
//!     interchange(function, &Context::new(types, declarations, &remarks));
//! }
//! assert!(remarks.take()[0].1.starts_with("interchanged with `i`"));
//! ```

mod address;
mod affine;
mod dependence;
mod edges;
mod flow;
mod graph;
mod loops;
mod pair;
mod passes;
mod regions;
mod reorder;
mod rewrite;
mod scan;
mod survey;
mod system;
mod values;
mod vectorize;
mod verdict;

pub use dependence::{Component, Dependence, DependenceId, Direction, Kind};
pub use graph::{Access, AccessId, Graph, Statement, StatementId};
pub use loops::{Collision, Induction, Loop, LoopId, Obstacle, Verdict};
pub use passes::{distribute, interchange, replace_scalars, unroll_and_jam};
pub use reorder::Legality;
pub use rewrite::Context;
pub use vectorize::vectorize;

//! Dependence analysis. It only reads the tree, and knows nothing of the passes.
//!
//! 1. [`survey`] notes what each loop assigns, and how it can be entered and left.
//! 2. [`scan`] lists the accesses in the order that they run, with affine subscripts, and links
//!    them into a [`flow`] graph.
//! 3. [`regions`] cuts a long function into pieces, which bounds the number of pairs.
//! 4. [`edges`] follows the flow from each access, and asks [`pair`] about two accesses to memory,
//!    which puts them to [`system`] as a problem in integers.
//! 5. [`verdict`] and [`reorder`] draw the conclusions.
//!
//! A loop is **counted** if its test compares a counter with a bound that the loop does not assign.
//! The counter changes once in each iteration, by a constant, in the step or in the body.
//! Subscripts are followed through integer and pointer variables as affine expressions of counters
//! and unknowns. The bounds of the loops and the affine conditions of `if`, `and` and `or`
//! constrain them.
//!
//! Integers that wrap around are compared modulo their width, unless their ranges rule that out. So
//! `a[4 * i]` under a condition can meet itself 2³⁰ iterations later. Accesses of different shapes
//! are compared by their byte offsets.
//!
//! | budget | limit | beyond it |
//! | --- | --- | --- |
//! | a nest | 12 loops deep; 256 writes and reads of memory | the outer loops are serial, and have no entry in vectors. The inner ones are analysed as usual |
//! | a function | 256 writes and reads of memory | it is cut into regions, between nests. Statements of different regions are taken to depend on each other |
//! | systems solved | 400 for each pair and carrier; 100,000 for the function, and 32 more for each access | directions are `*` |

mod address;
mod affine;
mod dependence;
mod edges;
pub mod equations;
mod flow;
mod graph;
mod loops;
mod pair;
mod reduction;
mod regions;
mod reorder;
mod scan;
mod survey;
mod system;
mod values;
mod verdict;

pub use dependence::{Component, Dependence, DependenceId, Direction, Kind};
pub use graph::{Access, AccessId, Graph, Statement, StatementId};
pub use loops::{Collision, Induction, Loop, LoopId, Obstacle, Verdict};
pub use reduction::Combiner;
pub use reorder::Legality;

pub(crate) use address::{Address, Alias, Base, Location, Size, Step};
pub(crate) use affine::{Affine, Fact, Symbol};
use flow::{Event, Flow, Point};
pub(crate) use pair::Pair;
pub(crate) use reduction::Role;
pub(crate) use scan::{Scan, Subject};
use survey::{Outline, Survey};
pub(crate) use values::{Integer, Interval, Meaning, Opaque, Scope, Symbols};

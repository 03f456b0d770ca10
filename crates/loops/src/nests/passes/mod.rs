//! The loop passes, in the order that they run. Each prepares for the next.

mod commoning;
mod distribute;
mod fission;
mod interchange;
mod jam;
mod locality;
mod scalars;
mod short_loops;
mod tile;
mod triangle;

pub use commoning::carry_elements;
pub use distribute::distribute;
pub use fission::split_recurrences;
pub use interchange::interchange;
pub use jam::unroll_and_jam;
pub use scalars::replace_scalars;
pub use short_loops::unroll_short_loops;
pub use tile::tile;

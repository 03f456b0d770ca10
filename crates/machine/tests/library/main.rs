//! The C library and variadic calls, as programs see them.

mod calls;
mod programs;
mod script;

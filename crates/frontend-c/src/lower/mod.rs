//! Lowering: declarations and statements to HIR, and the things in C that HIR has no node for.
//!
//! | in C | in HIR |
//! | --- | --- |
//! | a bit-field | shifts and masks on the bytes that it has bits in |
//! | `__int128` | two 64-bit words |
//! | `long double`, `_Float128` | 16 bytes, with intrinsics or calls of libgcc on them |
//! | a complex number, a GNU vector | a record of two parts; an array of lanes |
//! | an atomic update | one intrinsic, or a loop round `compare_exchange` |
//! | `cleanup` | a call on each way out of the scope |
//! | an object under an `alias` | its address through `opaque`, since passes take two symbols to be two objects |
//! | an inline function that uses `va_arg_pack` or asks for the size of a parameter's object | a copy for each kind of call |
//! | a copy of a volatile struct | volatile loads and stores of its pieces |
//! | `[a ... b] = x` in an automatic object | a loop |
//! | a variable-length array, `alloca` | `stack_alloc`, with a `stack_restore` on each way out of an array's scope |
//! | `&&label`, `goto *p` | the end of a global that holds a number, and one `switch` for the whole function |
//! | `__builtin_expect`, a call of a `cold` function | `unlikely()` on the rare path |
//! | a call of a `noreturn` function | the call, and a trap |

mod assembly;
mod atomics;
mod bit_fields;
mod complex;
mod declarations;
mod functions;
mod labels;
mod long_reals;
mod parts;
mod stack;
mod statements;
mod switches;
mod templates;
mod vectors;
mod volatile;
mod wide;

pub(crate) use self::assembly::register_named;
pub(crate) use self::labels::AddressedLabels;
pub(crate) use self::templates::{Instance, Templates};

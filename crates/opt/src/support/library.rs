//! What the passes know of the C library.
//!
//! A name alone proves nothing: C89 has no `round`, so a program of that age may have its own, in
//! another file. A function is the library's only if it is imported, and has both the name and the
//! types of the library's.

use altitude_base::Type::{F32, F64, I32, I64, Ptr};
use altitude_base::{Declarations, FuncId, Linkage, Passing, Purity, Signature, Symbol, Type};

/// What a function of the library does, as far as a pass can use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It gives memory that no other pointer leads to.
    Allocates,
    /// It copies bytes, and gives their destination.
    Copies,
    /// It fills bytes, and gives their address.
    Fills,
    /// It only computes its result. Those that may set `errno` are not among these.
    Computes(Purity),
}

const PURE: Role = Role::Computes(Purity::Pure);
const READ_ONLY: Role = Role::Computes(Purity::ReadOnly);

/// The role, the parameters and the result of the functions with each of these names.
const FUNCTIONS: &[(Role, &[Type], Type, &[&str])] = &[
    (Role::Allocates, &[I64], Ptr, &["malloc"]),
    (Role::Allocates, &[I64, I64], Ptr, &["calloc"]),
    (Role::Copies, &[Ptr, Ptr, I64], Ptr, &["memcpy", "memmove"]),
    (Role::Fills, &[Ptr, I32, I64], Ptr, &["memset"]),
    (PURE, &[I32], I32, &["abs"]),
    (PURE, &[I64], I64, &["labs", "llabs"]),
    (PURE, &[F64], F64, &["fabs", "floor", "ceil", "trunc", "round"]),
    (PURE, &[F32], F32, &["fabsf", "floorf", "ceilf", "truncf", "roundf"]),
    (PURE, &[F64, F64], F64, &["copysign", "fmin", "fmax"]),
    (PURE, &[], Ptr, &["__ctype_b_loc", "__ctype_tolower_loc", "__ctype_toupper_loc"]),
    (PURE, &[], Ptr, &["__errno_location"]),
    (READ_ONLY, &[Ptr], I64, &["strlen"]),
    (READ_ONLY, &[Ptr, I32], Ptr, &["strchr", "strrchr"]),
    (READ_ONLY, &[Ptr, I32, I64], Ptr, &["memchr"]),
    (READ_ONLY, &[Ptr, Ptr], I32, &["strcmp"]),
    (READ_ONLY, &[Ptr, Ptr], I64, &["strspn", "strcspn"]),
    (READ_ONLY, &[Ptr, Ptr], Ptr, &["strpbrk", "strstr"]),
    (READ_ONLY, &[Ptr, Ptr, I64], I32, &["memcmp", "strncmp"]),
];

/// The role of `function`, if it is the library's when it has `signature`.
///
/// For a call, that is the signature of the call: an old-style declaration has no parameters.
pub(crate) fn role(
    declarations: &Declarations,
    function: FuncId,
    signature: &Signature,
) -> Option<Role> {
    let prototype = declarations.function(function);
    let is_own = declarations.linker_linkage(Symbol::Function(function)) != Linkage::Import;
    if is_own || prototype.binding().is_foreign() {
        return None;
    }
    let name = &**prototype.name();
    let &(role, params, result, _) = FUNCTIONS.iter().find(|(.., names)| names.contains(&name))?;
    let scalars = signature.params().iter().map(|param| {
        let is_aggregate = matches!(param.passing(), Passing::ByValue(_) | Passing::Result(_));
        (!is_aggregate).then(|| param.ty())
    });
    let fits =
        scalars.eq(params.iter().copied().map(Some)) && signature.result_type() == Some(result);
    fits.then_some(role)
}

//! Every attribute that GCC 12 knows for C on x86-64 Linux, with `musttail`, and what is done about it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// What is done about an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Treatment {
    /// A valid program does the same without it.
    Harmless,
    Honoured,
    /// It is refused once it has an effect.
    Refused(Reach),
}

/// When an attribute has an effect, from latest to soonest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// When its function or object is used, or is defined and emitted.
    Use,
    /// As `Use`, but it can be part of a type too, and there no use is tracked.
    Type,
}

const TABLE: &[(Treatment, &str)] = &[
    // Those that only bring or silence warnings.
    (
        Treatment::Harmless,
        "access deprecated designated_init error fallthrough format format_arg nonstring sentinel \
         tainted_args unavailable unused warn_if_not_aligned warn_unused warn_unused_result warning",
    ),
    // Promises, which need not be relied on. No pass assumes anything from types: `may_alias`.
    (
        Treatment::Harmless,
        "alloc_align alloc_size assume_aligned const leaf malloc may_alias nonnull nothrow \
         pure returns_nonnull volatile",
    ),
    // Advice on speed, size and debugging.
    (
        Treatment::Harmless,
        "artificial externally_visible flatten hot no_icf no_reorder noclone \
         noplt nodirect_extern_access simd target_clones tls_model",
    ),
    // They turn off what is never on, or ask for what holds anyway.
    (
        Treatment::Harmless,
        "callee_pop_aggregate_return cdecl cf_check fastcall fentry_name fentry_section gcc_struct \
         indirect_return no_address_safety_analysis no_instrument_function \
         no_profile_instrument_function no_sanitize no_sanitize_address no_sanitize_coverage \
         no_sanitize_thread no_sanitize_undefined no_split_stack no_stack_limit \
         nocf_check regparm sseregparm stdcall sysv_abi thiscall uninitialized",
    ),
    // For transactional memory, Objective-C and GCC's own tests: this C has none of them.
    (
        Treatment::Harmless,
        "objc_nullability objc_root_class signed_bool_precision transaction_callable \
         transaction_may_cancel_outer transaction_pure transaction_safe transaction_safe_dynamic \
         transaction_unsafe transaction_wrap vector_mask",
    ),
    // Defences against attacks, which no valid program can observe.
    (Treatment::Harmless, "function_return indirect_branch zero_call_used_regs"),
    (
        Treatment::Honoured,
        "alias aligned always_inline cleanup cold common constructor destructor gnu_inline ifunc mode musttail \
         no_stack_protector nocommon noinline noipa noreturn optimize packed retain returns_twice \
         section stack_protect symver target transparent_union used vector_size visibility weak weakref",
    ),
    (
        Treatment::Refused(Reach::Use),
        "force_align_arg_pointer ms_hook_prologue naked noinit patchable_function_entry persistent",
    ),
    (
        Treatment::Refused(Reach::Type),
        "copy interrupt ms_abi ms_struct no_caller_saved_registers scalar_storage_order",
    ),
];

/// Those that may stand in `[[…]]` without `gnu::`. All are harmless.
pub(super) const STANDARD: &[&str] = &["deprecated", "fallthrough", "maybe_unused", "nodiscard"];

/// The attributes that are refused once they have an effect.
pub(crate) fn refused_attributes() -> impl Iterator<Item = &'static str> {
    let refused = TABLE.iter().filter(|(treatment, _)| matches!(treatment, Treatment::Refused(_)));
    refused.flat_map(|(_, names)| names.split(' '))
}

/// `name` for `__name__`.
pub(crate) fn plain(spelling: &str) -> &str {
    spelling.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(spelling)
}

/// The table's own copy of `name` and its treatment, if GCC knows it.
pub(super) fn find(name: &str) -> Option<(&'static str, Treatment)> {
    static BY_NAME: LazyLock<FxHashMap<&str, Treatment>> = LazyLock::new(|| {
        let row = |&(treatment, names): &(_, &'static str)| {
            names.split(' ').map(move |name| (name, treatment))
        };
        TABLE.iter().flat_map(row).collect()
    });
    BY_NAME.get_key_value(name).map(|(&name, &treatment)| (name, treatment))
}

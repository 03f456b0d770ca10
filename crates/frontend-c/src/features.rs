//! Feature tests. The preprocessor is GCC's, and left alone would answer for GCC.

use std::process::ExitStatus;

use crate::typing::{builtin_names, refused_attributes};

/// The macros for what GCC has and Altitude lacks: the intrinsics of MMX and SSE, named address
/// spaces, lock elision, `_Float16` and decimal floats.
const ABSENT: &str = "__MMX__ __MMX_WITH_SSE__ __SSE__ __SSE2__ __FXSR__ __SEG_FS __SEG_GS \
    __ATOMIC_HLE_ACQUIRE __ATOMIC_HLE_RELEASE __FLT16_MANT_DIG__ __FLT16_MAX__ __DEC32_MANT_DIG__ \
    __DEC64_MANT_DIG__ __DEC128_MANT_DIG__ __DECIMAL_BID_FORMAT__";

/// The flags for `cc -E` that make `__has_builtin`, `__has_attribute` and the predefined macros
/// tell what Altitude supports. They go before the user's.
pub fn feature_flags() -> Vec<String> {
    // A name on a list is a macro for 1. That becomes `~,1`, which moves a 1 into the place of the 0.
    let operators = [
        "__altitude_second(a,b,...)=b",
        "__altitude_choose(...)=__altitude_second(__VA_ARGS__,0,~)",
        "__altitude_is_1=~,1",
        "__altitude_paste(value)=__altitude_choose(__altitude_is_##value)",
        "__altitude_listed(entry)=__altitude_paste(entry)",
        "__has_builtin(name)=__altitude_listed(__altitude_has_##name)",
        // In C, GCC answers this other operator as it does `__has_attribute`.
        "__has_attribute(name)=(__altitude_listed(__altitude_lacks_##name)?0:__altitude_listed(__altitude_adds_##name)?1:__has_cpp_attribute(name))",
        "__altitude_adds_musttail=1",
        "__altitude_adds___musttail__=1",
    ];
    let builtins = builtin_names().map(|name| format!(",-D__altitude_has_{name}"));
    let spellings = refused_attributes().flat_map(|name| [name.into(), format!("__{name}__")]);
    let attributes = spellings.map(|name: String| format!(",-D__altitude_lacks_{name}"));
    // As separate arguments, these hundreds would take `cc` several milliseconds to pass on.
    let lists = String::from("-Wp") + &String::from_iter(builtins.chain(attributes));
    let undefined =
        ABSENT.split_whitespace().chain(["__has_builtin", "__has_attribute", "__EXCEPTIONS"]);
    let flags = undefined
        .map(|name| format!("-U{name}"))
        .chain(operators.map(|definition| format!("-D{definition}")))
        .chain([lists]);
    flags
        .chain(["-Wno-builtin-macro-redefined", "-Wno-variadic-macros"].map(String::from))
        .collect()
}

/// What a preprocessor with the [`feature_flags`] has to say about the user's text, given its exit
/// `status` and its messages, in English. It is an `Err` if the text is at fault.
///
/// GCC warns when one of its operators is replaced, and has no flag against that. After `-Werror`
/// it even fails, though it has done all its work.
pub fn preprocessor_verdict(status: ExitStatus, messages: &[u8]) -> Result<String, String> {
    let is_about_features = |line: &&str| {
        line.starts_with("<command-line>: ") && line.contains(": undefining \"__has_")
            || line.ends_with(": all warnings being treated as errors\n")
    };
    let messages = String::from_utf8_lossy(messages);
    let (ours, theirs): (String, String) =
        messages.split_inclusive('\n').partition(is_about_features);
    let is_our_fault =
        status.code() == Some(1) && ours.contains("error: ") && !theirs.contains("error: ");
    if status.success() || is_our_fault { Ok(theirs) } else { Err(theirs) }
}

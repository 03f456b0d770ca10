//! What the flags for `cc` say about the language. Of two that contradict, the later counts.

use std::ffi::OsString;

use altitude_base::{Span, StackGuard, Visibility};

use crate::report::{Checked, unsupported};
use crate::syntax::visibility;

/// What `-std` says about keywords.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub(crate) is_gnu: bool,
    pub(crate) is_c89: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Flags {
    pub(crate) dialect: Dialect,
    /// Whether signed overflow wraps throughout.
    pub(crate) wraps: bool,
    pub(crate) is_char_unsigned: bool,
    /// Whether a tentative definition is a common symbol.
    pub(crate) is_common: bool,
    /// Whether `inline` has the meaning that it had in GNU C before C99.
    pub(crate) has_gnu_inline: bool,
    /// What the definitions get that have no visibility of their own.
    pub(crate) visibility: Visibility,
    pub(crate) stack_guard: StackGuard,
    /// Whether a function with the attribute `stack_protect` is guarded.
    pub(crate) guards_on_request: bool,
    /// Whether cleanups are expected to run when the stack is unwound.
    pub(crate) has_exceptions: bool,
    /// Whether the functions of `<math.h>` must set `errno`.
    pub(crate) has_math_errno: bool,
    /// Whether sums and products of floats may be computed in another order.
    pub(crate) may_reassociate: bool,
    pub(crate) optimizes: bool,
    /// Whether types and variables are described for a debugger.
    pub(crate) describes: bool,
    has_assembly: bool,
    has_builtins: bool,
    /// The functions of `-fno-builtin-NAME`.
    not_builtin: Vec<String>,
}

impl Flags {
    pub(crate) fn new(words: &[OsString], has_assembly: bool) -> Self {
        let words = || words.iter().filter_map(|word| word.to_str());
        let last = |prefix| words().rev().find_map(|word| word.strip_prefix(prefix));
        let switch = |on: &[&str], off: &[&str]| {
            words()
                .rev()
                .find(|word| on.contains(word) || off.contains(word))
                .map(|word| on.contains(&word))
        };
        let standard = words().rev().find_map(|word| match word {
            "-ansi" => Some("c89"),
            _ => word.strip_prefix("-std="),
        });
        let standard = standard.unwrap_or("gnu17");
        let is_c89 = ["89", "90", "199409"].iter().any(|year| standard.ends_with(year));
        let protector =
            words().rev().find(|word| word.starts_with("-f") && word.contains("stack-protector"));
        Self {
            dialect: Dialect { is_gnu: standard.starts_with("gnu"), is_c89 },
            wraps: words().any(|word| word == "-fwrapv"),
            is_char_unsigned: switch(
                &["-funsigned-char", "-fno-signed-char"],
                &["-fsigned-char", "-fno-unsigned-char"],
            )
            .unwrap_or(false),
            is_common: switch(&["-fcommon"], &["-fno-common"]).unwrap_or(false),
            has_gnu_inline: switch(&["-fgnu89-inline"], &["-fno-gnu89-inline"]).unwrap_or(is_c89),
            visibility: last("-fvisibility=")
                .and_then(|name| visibility(name.as_bytes()))
                .unwrap_or_default(),
            stack_guard: match protector {
                Some("-fstack-protector" | "-fstack-protector-strong") => StackGuard::IfExposed,
                Some("-fstack-protector-all") => StackGuard::Always,
                _ => StackGuard::Never,
            },
            guards_on_request: protector.is_some_and(|word| word != "-fno-stack-protector"),
            has_exceptions: switch(&["-fexceptions"], &["-fno-exceptions"]).unwrap_or(false),
            has_math_errno: switch(
                &["-fmath-errno", "-fno-fast-math"],
                &["-fno-math-errno", "-ffast-math"],
            )
            .unwrap_or(true),
            may_reassociate: switch(
                &["-funsafe-math-optimizations", "-ffast-math"],
                &["-fno-unsafe-math-optimizations", "-fno-fast-math"],
            )
            .unwrap_or(false),
            optimizes: last("-O").is_some_and(|level| level != "0"),
            describes: words().any(|word| word == "-g"),
            has_assembly,
            has_builtins: switch(&["-fbuiltin", "-fhosted"], &["-fno-builtin", "-ffreestanding"])
                .unwrap_or(true),
            not_builtin: words()
                .filter_map(|word| word.strip_prefix("-fno-builtin-"))
                .map(String::from)
                .collect(),
        }
    }

    /// Refuses the inline assembly at `span`, unless it has been allowed.
    pub(crate) fn check_assembly(&self, span: Span) -> Checked<()> {
        if self.has_assembly { Ok(()) } else { unsupported(span, "inline assembly") }
    }

    /// Whether an external function called `name` can be taken for the C library's.
    pub(crate) fn is_builtin(&self, name: &str) -> bool {
        self.has_builtins && !self.not_builtin.iter().any(|excepted| excepted == name)
    }
}

//! The flags of `cc` that `build` knows, and what each means here.
//!
//! A flag that is not in the table is refused, so none can change a program's meaning unnoticed.

/// What a flag asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    StopAt(Goal),
    Output,
    Language,
    Level,
    /// Names a processor. Code for one that is not a level of x86-64 runs on any.
    Processor,
    Debugging(DebugLevel),
    /// Renames a folder in the debug information.
    PrefixMap,
    FramePointer(bool),
    SiblingCalls(bool),
    FunctionSections(bool),
    DataSections(bool),
    PositionIndependent,
    Shared,
    Wrap,
    Threads,
    /// Says which warnings are given, and which are errors.
    Warning,
    Help,
    Version,
    Verbose,
    /// Asks about the toolchain, so that the system's `cc` knows the answer.
    Query,
    /// Says where the tools, headers and libraries are. Every run of `cc` gets it.
    Toolchain,
    /// Goes to the preprocessor, where the front end sees it too.
    Preprocessor,
    /// The liberties with floats that Altitude takes, and the headers are told of no others.
    FastMath,
    /// Shapes the text that `-E` prints, which the front end must not be given.
    Listing,
    /// Goes to the assembler, which sees only the inputs that are assembly.
    Assembler,
    /// Goes to the linker, in its place among the inputs.
    Linker,
    /// As [`Self::Linker`], and is reason enough to link, even with no file.
    LinkerInput,
    /// Print make rules in the place of the preprocessed text.
    OnlyRules,
    /// Write make rules on the side.
    AlsoRules,
    RulesFile,
    RulesTarget,
    RulesStyle,
    /// One of Altitude's own.
    Own,
    /// Asks for what Altitude does anyway, or for what no valid program can observe.
    Nothing,
    /// Asks for a defence that is not built in. The program is the same, but the user should know.
    Hardening,
    /// Would change the program, and cannot be honoured.
    Refused,
}

/// How far the inputs are taken. Of several goals, the nearest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Goal {
    Preprocessed,
    Checked,
    Assembly,
    Objects,
    #[default]
    Linked,
}

/// How much a debugger is told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum DebugLevel {
    #[default]
    None,
    Lines,
    /// Lines, and variables with their types.
    Variables,
}

/// Patterns, and their meaning. The first that matches counts. One that ends in `*` matches any
/// continuation, and one that ends in `@` takes a value, attached or as the next word.
const TABLE: &[(&str, Meaning)] = &[
    ("-E", Meaning::StopAt(Goal::Preprocessed)),
    ("-fsyntax-only", Meaning::StopAt(Goal::Checked)),
    ("-S", Meaning::StopAt(Goal::Assembly)),
    ("-c", Meaning::StopAt(Goal::Objects)),
    ("-o@", Meaning::Output),
    ("-x@", Meaning::Language),
    ("-O*", Meaning::Level),
    ("-march=*", Meaning::Processor),
    ("-g0 -ggdb0", Meaning::Debugging(DebugLevel::None)),
    ("-g1 -ggdb1 -gline-tables-only", Meaning::Debugging(DebugLevel::Lines)),
    ("-g -g2 -g3 -ggdb* -gdwarf*", Meaning::Debugging(DebugLevel::Variables)),
    ("-fdebug-prefix-map=* -ffile-prefix-map=*", Meaning::PrefixMap),
    ("-ffunction-sections", Meaning::FunctionSections(true)),
    ("-fno-function-sections", Meaning::FunctionSections(false)),
    ("-fdata-sections", Meaning::DataSections(true)),
    ("-fno-data-sections", Meaning::DataSections(false)),
    ("-fno-omit-frame-pointer", Meaning::FramePointer(true)),
    ("-fomit-frame-pointer", Meaning::FramePointer(false)),
    ("-foptimize-sibling-calls", Meaning::SiblingCalls(true)),
    ("-fno-optimize-sibling-calls", Meaning::SiblingCalls(false)),
    ("-fPIC -fpic", Meaning::PositionIndependent),
    ("-shared", Meaning::Shared),
    ("-fwrapv -fno-strict-overflow", Meaning::Wrap),
    ("-pthread", Meaning::Threads),
    ("--help", Meaning::Help),
    ("--version", Meaning::Version),
    ("-v --verbose", Meaning::Verbose),
    (
        "--passes@ --print-after@ --entry@ --registers@ -j@ --verify-each --time-passes --remarks",
        Meaning::Own,
    ),
    (
        "-dumpmachine -dumpversion -dumpfullversion --print-file-name@ --print-prog-name@ \
         -print-* --print-*",
        Meaning::Query,
    ),
    ("--sysroot@ -B@", Meaning::Toolchain),
    ("-M -MM", Meaning::OnlyRules),
    ("-MD -MMD", Meaning::AlsoRules),
    ("-MF@", Meaning::RulesFile),
    ("-MT@ -MQ@", Meaning::RulesTarget),
    ("-MP -MG", Meaning::RulesStyle),
    (
        "-I@ -D@ -U@ -isystem@ -iquote@ -idirafter@ -include@ -imacros@ -isysroot@ -iprefix@ \
         -iwithprefixbefore@ -iwithprefix@ -nostdinc -undef -std=* -ansi -trigraphs -Wp,* \
         -Xpreprocessor@ -fmacro-prefix-map=* -finput-charset=* -fpreprocessed",
        Meaning::Preprocessor,
    ),
    // The dialect and the linkage, which are the front end's to honour. Most set a macro too.
    (
        "-fvisibility=* -funsigned-char -fno-signed-char -fsigned-char -fno-unsigned-char \
         -fcommon -fno-common -fgnu89-inline -fno-gnu89-inline -fbuiltin -fno-builtin \
         -fno-builtin-* -ffreestanding -fhosted -fPIE -fpie -fno-PIE -fno-pie -fno-PIC -fno-pic \
         -fexceptions -fno-exceptions -fstack-protector -fstack-protector-strong \
         -fstack-protector-all -fstack-protector-explicit -fno-stack-protector",
        Meaning::Preprocessor,
    ),
    (
        "-fmath-errno -fno-math-errno -funsafe-math-optimizations -fno-unsafe-math-optimizations -fno-fast-math",
        Meaning::Preprocessor,
    ),
    ("-ffast-math", Meaning::FastMath),
    ("-P -C -CC -dM -dD -dN -dI -dU -H", Meaning::Listing),
    ("-Wa,* -Xassembler@", Meaning::Assembler),
    ("-l@ -Wl,* -Xlinker@", Meaning::LinkerInput),
    (
        "-L@ -z@ -R@ -T@ -u@ -e@ -r -s -static -static-pie -static-libgcc -shared-libgcc \
         -rdynamic -pie -no-pie -nostdlib -nostartfiles -nodefaultlibs -nolibc -fuse-ld=*",
        Meaning::Linker,
    ),
    ("-w -W* -pedantic-errors", Meaning::Warning),
    // Messages, and the way that the compiler works.
    (
        "-pedantic -pipe -fdiagnostics-* -fno-diagnostics-* -fmessage-length=* -fmax-errors=* \
         -fshow-column -fno-show-column -ftrack-macro-expansion* -fpermissive -flto -flto=* \
         -flto-* -fno-lto -ffat-lto-objects -fno-fat-lto-objects -fuse-linker-plugin \
         -fno-use-linker-plugin -frandom-seed=* -frecord-gcc-switches --param@",
        Meaning::Nothing,
    ),
    // The form of the debug information.
    (
        "-gz -gz=* -gno-* -gcolumn-info -gstrict-dwarf -grecord-gcc-switches -fvar-tracking* \
         -fno-var-tracking* -fdebug-types-section -feliminate-unused-debug-* \
         -fno-eliminate-unused-debug-*",
        Meaning::Nothing,
    ),
    // What holds anyway.
    (
        "-m64 -mcmodel=small -mfpmath=sse -mieee-fp -mno-omit-leaf-frame-pointer -mno-avx512* \
         -fno-strict-aliasing -fno-short-enums -fno-short-wchar -fsigned-bitfields \
         -fno-ms-extensions -fexec-charset=UTF-8 -fno-finite-math-only \
         -fno-associative-math -fno-rounding-math -fsigned-zeros \
         -ffloat-store -ffp-contract=* -fexcess-precision=* -fno-trapv -fno-openmp \
         -fno-sanitize* -fno-profile-* -fstack-clash-protection -fcf-protection=none \
         -ftrivial-auto-var-init=uninitialized -funwind-tables -fasynchronous-unwind-tables",
        Meaning::Nothing,
    ),
    // Liberties that need not be taken.
    (
        "-fstrict-aliasing -fstrict-overflow -fno-wrapv -fstrict-flex-arrays* \
         -fdelete-null-pointer-checks -fno-trapping-math \
         -ffinite-math-only -fassociative-math -freciprocal-math \
         -fno-signed-zeros -fno-semantic-interposition -fno-plt -ftls-model=* \
         -fvisibility-inlines-hidden -fno-unwind-tables -fno-asynchronous-unwind-tables \
         -fno-stack-clash-protection -fno-stack-check -fmerge-* -momit-leaf-frame-pointer \
         -mred-zone -mmmx -msse* -mssse3 -mavx* -mpopcnt -mlzcnt -mbmi* -mfma -mf16c -maes \
         -mpclmul -msha -mcrc32 -mrdrnd -mrdseed -madx -mmovbe -mcx16 -mxsave*",
        Meaning::Nothing,
    ),
    // Advice on speed and size.
    (
        "-funroll-* -fno-unroll-* -finline* -fno-inline* -ftree-* -fno-tree-* -fipa-* -fno-ipa-* \
         -falign-* -fno-align-* -fgcse* -fno-gcse* -fschedule-* -fno-schedule-* -freorder-* \
         -fno-reorder-* -fno-crossjumping -fpeel-loops -fno-peel-loops -funswitch-loops \
         -fprefetch-loop-arrays -fvect-cost-model* -fexpensive-optimizations -fstrength-reduce \
         -fno-strength-reduce -frename-registers -fweb \
         -fno-merge-* -fno-ident -fplt -mtune=* -mtls-dialect=*",
        Meaning::Nothing,
    ),
    (
        "-fcf-protection* -fstack-check* -ftrivial-auto-var-init=* -fzero-call-used-regs=* \
         -mshstk -mindirect-branch* -mfunction-return=*",
        Meaning::Hardening,
    ),
    (
        "-m16 -m32 -mx32 -mabi=* -mcmodel=* -mfpmath=* -mno-* -mms-bitfields -mlong-double-* \
         -funsigned-bitfields -fshort-enums -fshort-wchar -fpack-struct* -fms-extensions \
         -fexec-charset=* -ftrapv -frounding-math -fsingle-precision-constant -fopenmp* \
         -fsanitize=* -fno-delete-null-pointer-checks -finstrument-functions -fprofile-* -pg \
         --coverage -specs=*",
        Meaning::Refused,
    ),
];

/// The row of the table that a word matches.
pub(super) struct Flag {
    /// What the word starts with.
    pub(super) name: &'static str,
    pub(super) meaning: Meaning,
    pub(super) takes_value: bool,
}

impl Flag {
    pub(super) fn find(word: &str) -> Option<Self> {
        patterns().find_map(|(pattern, meaning)| {
            let name = pattern.trim_end_matches(['*', '@']);
            let matches = if name == pattern { word == name } else { word.starts_with(name) };
            matches.then_some(Self { name, meaning, takes_value: pattern.ends_with('@') })
        })
    }

    /// The flags that a misspelt word may have been meant for.
    pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
        let accepted = patterns().filter(|&(_, meaning)| meaning != Meaning::Refused);
        accepted.map(|(pattern, _)| pattern.trim_end_matches(['*', '@']))
    }
}

fn patterns() -> impl Iterator<Item = (&'static str, Meaning)> {
    TABLE.iter().flat_map(|&(row, meaning)| row.split(' ').map(move |pattern| (pattern, meaning)))
}

#[cfg(test)]
mod tests {
    use super::{Flag, patterns};

    #[test]
    fn no_row_hides_a_later_one() {
        for (pattern, meaning) in patterns() {
            let word = pattern.replace(['*', '@'], "value");
            assert_eq!(Flag::find(&word).map(|flag| flag.meaning), Some(meaning), "{pattern}");
        }
    }
}

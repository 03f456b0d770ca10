//! Functions that are called without a declaration.
//!
//! One from the C library has its real type, as in GCC: were `malloc` to return an `int`, half of
//! each pointer would be lost. The same types serve `__builtin_memcpy` and its kin.

use crate::report::{Checked, unsupported};
use crate::scopes::Meaning;
use crate::syntax::ast::Word;
use crate::translator::Translator;
use crate::types::{FunctionType, Int, Kind, Real, Ty};

/// The result and the parameters, a letter each, and the functions that have them. A dot stands for `...`.
const SIGNATURES: &[(&str, &str)] = &[
    ("v", "abort"),
    ("vi", "exit _exit _Exit"),
    ("vp", "free"),
    ("vpz", "bzero"),
    ("vppz", "bcopy"),
    ("i", "fork"),
    ("pz", "malloc"),
    ("pzz", "calloc aligned_alloc"),
    ("ppz", "realloc"),
    ("pppz", "memcpy memmove mempcpy"),
    ("ppiz", "memset memchr"),
    ("ippz", "memcmp bcmp strncmp strncasecmp"),
    ("ipzz", "posix_memalign"),
    ("ipp", "strcmp strcasecmp fputs vprintf"),
    ("ippp", "vsprintf vfprintf vsscanf"),
    ("ipzpp", "vsnprintf"),
    ("ip", "puts"),
    ("iip", "fputc putc"),
    (
        "ii",
        "abs ffs putchar isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint \
         ispunct isspace isupper isxdigit toascii tolower toupper",
    ),
    ("ll", "labs llabs imaxabs"),
    ("zp", "strlen"),
    ("zpz", "strnlen"),
    ("zpp", "strspn strcspn"),
    ("zpzzp", "fwrite"),
    ("zpzpp", "strftime"),
    ("sp", "strdup gettext"),
    ("spz", "strndup"),
    ("spi", "strchr strrchr index rindex"),
    ("spp", "strcpy stpcpy strcat strstr strpbrk dgettext"),
    ("sppz", "strncpy stpncpy strncat __strcpy_chk __stpcpy_chk __strcat_chk"),
    ("sppzz", "__strncpy_chk __stpncpy_chk __strncat_chk"),
    ("ip.", "printf scanf"),
    ("ipp.", "sprintf fprintf sscanf fscanf"),
    ("ipzp.", "snprintf"),
    ("iip.", "__printf_chk"),
    ("ipip.", "__fprintf_chk"),
    ("ipizp.", "__sprintf_chk"),
    ("ipzizp.", "__snprintf_chk"),
    ("iipp", "__vprintf_chk"),
    ("ipipp", "__vfprintf_chk"),
    ("ipizpp", "__vsprintf_chk"),
    ("ipzizpp", "__vsnprintf_chk"),
];

/// The same for the functions that have a name for each real type. `r` is that type, and `c` its complex one.
const MATHEMATICS: &[(&str, &str)] = &[
    (
        "rr",
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor \
         j0 j1 lgamma log log10 log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh \
         tgamma trunc y0 y1",
    ),
    ("rrr", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder"),
    ("rrrr", "fma"),
    ("rri", "ldexp scalbn"),
    ("rrl", "scalbln"),
    ("rrp", "frexp modf"),
    ("rrrp", "remquo"),
    ("vrpp", "sincos"),
    ("rp", "nan"),
    ("ir", "ilogb"),
    ("lr", "lrint llrint lround llround"),
    ("rc", "cabs carg cimag creal"),
    (
        "cc",
        "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj csin csinh csqrt ctan ctanh",
    ),
    ("ccc", "cpow"),
];

/// The functions whose types are known, by their names in standard C.
pub(super) fn names() -> impl Iterator<Item = String> {
    let all = |table: &'static [(&str, &str)]| table.iter().flat_map(|(_, names)| names.split(' '));
    let suffixed =
        all(MATHEMATICS).flat_map(|stem| ["", "f", "l"].map(|suffix| format!("{stem}{suffix}")));
    all(SIGNATURES).map(String::from).chain(suffixed)
}

/// The real type that `name` is for, if it is `stem` and a suffix.
pub(super) fn variant(name: &str, stem: &str) -> Option<Real> {
    name.strip_prefix(stem).and_then(Real::with_suffix)
}

/// The letters of the type of the function `name`, and the real type that they mean.
fn find(name: &str) -> Option<(&'static str, Real)> {
    let plain = SIGNATURES.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
    plain.map(|&(letters, _)| (letters, Real::Double)).or_else(|| {
        MATHEMATICS.iter().find_map(|&(letters, stems)| {
            Some((letters, stems.split(' ').find_map(|stem| variant(name, stem))?))
        })
    })
}

impl Translator<'_> {
    pub(super) fn declare_implicitly(&mut self, name: Word) -> Checked<()> {
        let spelling = self.spelling(name.ident);
        if self.scopes.meaning(name.ident).is_some() {
            return Ok(());
        }
        let plain = spelling.strip_prefix("__builtin_").unwrap_or(spelling);
        let is_reserved = ["__builtin_", "__atomic_", "__sync_"]
            .iter()
            .any(|prefix| spelling.starts_with(prefix));
        let function = match find(plain).filter(|_| is_reserved || self.flags.is_builtin(plain)) {
            Some((letters, real)) => self.library_type(letters, real),
            None if is_reserved => {
                return unsupported(name.span, format!("the builtin `{spelling}`"));
            }
            None => FunctionType { result: Ty::int(), params: None, is_variadic: false },
        };
        if !is_reserved && !self.flags.dialect.is_c89 {
            let message = format!("`{spelling}` is called without being declared");
            self.report.warn_as("implicit-function-declaration", name.span, message);
        }
        let ty = self.intern(Kind::Function(function.into()));
        let id = self.entities.assume(name, &plain.into(), ty);
        self.scopes.rebind(name, Meaning::Entity(id, self.entities.ty(id)));
        Ok(())
    }

    fn library_type(&mut self, letters: &str, real: Real) -> FunctionType {
        let ty = |letter| match letter {
            'v' => Ty::void(),
            'i' => Ty::int(),
            'l' => Int::Long.into(),
            'z' => Ty::size(),
            'r' => real.into(),
            'c' => self.intern(Kind::Complex(real.into())),
            's' => self.pointer_to(self.types.char.into()),
            _ => self.pointer_to(Ty::void()),
        };
        let mut types: Vec<_> = letters.trim_end_matches('.').chars().map(ty).collect();
        let (result, is_variadic) = (types.remove(0), letters.ends_with('.'));
        FunctionType { result, params: Some(types), is_variadic }
    }
}

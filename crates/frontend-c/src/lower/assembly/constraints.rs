//! GCC's constraints for x86-64, and its names for registers.

/// Each general register but the stack pointer, with the names of its parts.
const GENERAL: [(&str, &str); 15] = [
    ("rax", "eax ax al ah"),
    ("rbx", "ebx bx bl bh"),
    ("rcx", "ecx cx cl ch"),
    ("rdx", "edx dx dl dh"),
    ("rsi", "esi si sil"),
    ("rdi", "edi di dil"),
    ("rbp", "ebp bp bpl"),
    ("r8", "r8d r8w r8b"),
    ("r9", "r9d r9w r9b"),
    ("r10", "r10d r10w r10b"),
    ("r11", "r11d r11w r11b"),
    ("r12", "r12d r12w r12b"),
    ("r13", "r13d r13w r13b"),
    ("r14", "r14d r14w r14b"),
    ("r15", "r15d r15w r15b"),
];

const VECTOR: &str =
    "xmm0 xmm1 xmm2 xmm3 xmm4 xmm5 xmm6 xmm7 xmm8 xmm9 xmm10 xmm11 xmm12 xmm13 xmm14 xmm15";

/// The whole register that `name` is, or is a part of, among those that can hold a variable.
pub(crate) fn register_named(name: &str) -> Option<&'static str> {
    let name = name.trim_start_matches('%').replace(['y', 'z'], "x");
    let general = GENERAL
        .iter()
        .find(|&&(whole, parts)| whole == name || parts.split(' ').any(|part| part == name));
    general.map(|&(whole, _)| whole).or(VECTOR.split(' ').find(|&whole| whole == name))
}

/// Whether `name` may be clobbered, but is nothing that compiled code keeps a value in across assembly.
pub(super) fn is_scratch(name: &str) -> bool {
    let stem = name
        .trim_start_matches('%')
        .trim_end_matches(|c: char| c.is_ascii_digit() || "()".contains(c));
    matches!(
        stem,
        "" | "memory"
            | "cc"
            | "flags"
            | "dirflag"
            | "fpsr"
            | "fpcr"
            | "st"
            | "mm"
            | "k"
            | "xmm"
            | "ymm"
            | "zmm"
    )
}

/// What a constraint allows. Of alternatives between commas, the first is taken.
#[derive(Debug, Default)]
pub(super) struct Constraint<'a> {
    pub(super) is_written: bool,
    /// For an output, that it is an input too.
    pub(super) is_read: bool,
    pub(super) is_early: bool,
    /// The number or the name of the output whose place it shares.
    pub(super) tie: Option<&'a str>,
    /// The condition of an output that is a flag.
    pub(super) flag: Option<&'a str>,
    /// A constraint of [`Assembly`](altitude_base::Assembly), for a general and for a vector register.
    pub(super) general: Option<&'static str>,
    pub(super) vector: Option<&'static str>,
    /// How far from the top of the x87's stack it is. Any place there is after the first two.
    pub(super) x87: Option<usize>,
    pub(super) allows_memory: bool,
    /// The letters that allow constants.
    constants: String,
}

impl<'a> Constraint<'a> {
    /// Reads `text`, or gives the letter in it that is not known.
    pub(super) fn new(text: &'a str) -> Result<Self, char> {
        let mut own = Self {
            is_written: text.contains(['=', '+']),
            is_read: text.contains('+'),
            is_early: text.contains('&'),
            ..Self::default()
        };
        let first =
            text.split(',').next().unwrap_or_default().trim_start_matches(['=', '+', '&', '%']);
        if let Some(condition) = first.strip_prefix("@cc") {
            return Ok(Self { flag: Some(condition), general: Some("r"), ..own });
        } else if let Some(name) = first.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            return Ok(Self { tie: Some(name), ..own });
        } else if first.parse::<usize>().is_ok() {
            return Ok(Self { tie: Some(first), ..own });
        } else if first == "Yz" {
            return Ok(Self { vector: Some("xmm0"), ..own });
        }
        for letter in first.chars() {
            match letter {
                'r' | 'q' | 'l' | 'p' | 'g' | 'X' => own.general = Some("r"),
                'Q' | 'R' => _ = own.general.get_or_insert("Q"),
                'a' | 'A' => _ = own.general.get_or_insert("rax"),
                'b' => _ = own.general.get_or_insert("rbx"),
                'c' => _ = own.general.get_or_insert("rcx"),
                'd' => _ = own.general.get_or_insert("rdx"),
                'S' => _ = own.general.get_or_insert("rsi"),
                'D' => _ = own.general.get_or_insert("rdi"),
                'x' | 'v' => own.vector = Some("x"),
                't' => own.x87 = Some(0),
                'u' => own.x87 = Some(1),
                'f' => own.x87 = Some(2),
                'm' | 'o' | 'V' | '<' | '>' => own.allows_memory = true,
                'i' | 'n' | 's' | 'e' | 'Z' | 'I'..='O' => {}
                // Modifiers, and advice on which alternative to prefer.
                '=' | '+' | '&' | '%' | '*' | '?' | '!' | '^' | '$' | ' ' => {}
                _ => return Err(letter),
            }
            own.allows_memory |= matches!(letter, 'g' | 'X');
            own.constants.extend(
                matches!(letter, 'g' | 'X' | 'i' | 'n' | 's' | 'e' | 'Z' | 'I'..='O')
                    .then_some(letter),
            );
        }
        Ok(own)
    }

    /// Whether it allows some constants.
    pub(super) fn allows_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    pub(super) fn allows_constant(&self, value: i128) -> bool {
        self.constants.chars().any(|letter| match letter {
            'I' => (0..32).contains(&value),
            'J' => (0..64).contains(&value),
            'K' => i8::try_from(value).is_ok(),
            'L' => matches!(value, 0xff | 0xffff | 0xffff_ffff),
            'M' => (0..4).contains(&value),
            'N' => u8::try_from(value).is_ok(),
            'O' => (0..128).contains(&value),
            'Z' => u32::try_from(value).is_ok(),
            // Few instructions take more, and where there is the choice a register serves them all.
            'e' | 'g' => i32::try_from(value).is_ok(),
            _ => true,
        })
    }
}

//! Operations that need a run-time system: the same at every altitude.

use crate::{Assembly, Extended, Param, Passing, Type};

/// An operation that interpreters perform themselves and back ends expand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Intrinsic {
    /// Writes the pieces to standard output, taking one operand for each [`Piece::Value`].
    Print(Box<[Piece]>),
    /// `(count: i64, width: i64) -> ptr`: fresh memory for `count` elements of `width` bytes.
    /// Traps if there is none to be had.
    Alloc,
    /// `(memory: ptr)`: releases what `Alloc` gave, or nothing if `memory` is null.
    Free,
    /// `(to: ptr, from: ptr, size: i64)`: copies bytes. The two stretches may overlap.
    CopyBytes,
    /// `(to: ptr, size: i64)`: sets bytes to zero.
    ZeroBytes,
    /// `(number: i64) -> i32`: the same number. Traps unless it is a Unicode scalar value.
    CodePoint,
    /// `(list: ptr)`: in a variadic function, makes the 24 bytes at `list` stand before the first
    /// argument that is not fixed. They may be copied, and passed to C as a `va_list`.
    VaStart,
    /// `(list: ptr) -> scalar`, or for an aggregate `(list: ptr, to: ptr)`: takes the next
    /// argument, which travelled as this, from `list`.
    VaArg(Param),
    /// No access to memory moves across it, in the compiler or in the processor.
    Fence,
    /// `(size: i64) -> ptr`: fresh bytes on the stack, aligned to 16. They last until the function
    /// returns, or until a `StackRestore` to a mark from before them.
    StackAlloc,
    /// `() -> ptr`: a mark of the stack's present height, which is of use only to `StackRestore`.
    StackSave,
    /// `(mark: ptr)`: releases what `StackAlloc` has given since this call of the function made `mark`.
    StackRestore,
    /// Nothing, but it says that control seldom comes here.
    Unlikely,
    /// `(at: ptr, value) -> old`: stores an integer of this type and gives what was there, in one
    /// indivisible step. It is a `Fence` too, as are the next two.
    AtomicExchange(Type),
    /// `(at: ptr, amount) -> old`: likewise adds to it.
    AtomicAdd(Type),
    /// `(at: ptr, expected, value) -> old`: likewise stores `value`, if it finds `expected`.
    CompareExchange(Type),
    /// An operation on 80-bit floats.
    Extended(Extended),
    /// Inline assembly.
    Assembly(Box<Assembly>),
    /// Nothing, with any operands. But the optimizer takes it to read and write all memory that
    /// other code could reach, or that they point to.
    Barrier,
    /// `(value) -> value`, of this type. The optimizer knows nothing of the result.
    Opaque(Type),
    /// `() -> ptr`: in machine code, the frame pointer. The caller's lies there, and the return
    /// address above it.
    FrameAddress,
    /// In machine code, an illegal instruction. Elsewhere it is nothing, so a trap must follow it.
    Fault,
    /// `(at: ptr)`: nothing, but it says that this memory will soon be used. Any address will do.
    Prefetch,
}

/// Part of what [`Intrinsic::Print`] writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// This text.
    Text(Box<str>),
    /// The next operand.
    Value(Format),
}

/// How a scalar is written for people, and read from the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A signed integer in decimal.
    Decimal,
    /// `true` or `false`.
    Bool,
    /// An `i8` as that byte; an `i32` as that Unicode character, in UTF-8.
    Char,
    /// An `f64` as C's `%g`, with `nan` for every NaN.
    General,
    /// An `f64` as C's `%.17f`, or as `%.17e` when it is not zero and |log10 |x|| ≥ 10; else
    /// `Infinity`, `-Infinity` or `NaN`.
    Precise,
}

impl Intrinsic {
    /// Every intrinsic that is known by its name alone.
    pub const NAMED: &[Self] = &[
        Self::Alloc,
        Self::Free,
        Self::CopyBytes,
        Self::ZeroBytes,
        Self::CodePoint,
        Self::VaStart,
        Self::Fence,
        Self::StackAlloc,
        Self::StackSave,
        Self::StackRestore,
        Self::Unlikely,
        Self::Barrier,
        Self::FrameAddress,
        Self::Fault,
        Self::Prefetch,
        Self::Extended(Extended::Add),
        Self::Extended(Extended::Sub),
        Self::Extended(Extended::Mul),
        Self::Extended(Extended::Div),
        Self::Extended(Extended::Equal),
        Self::Extended(Extended::Less),
        Self::Extended(Extended::LessOrEqual),
        Self::Extended(Extended::FromInteger),
        Self::Extended(Extended::FromDouble),
        Self::Extended(Extended::ToInteger),
        Self::Extended(Extended::ToSingle),
        Self::Extended(Extended::ToDouble),
    ];

    /// The name in IR text.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Print(_) => "print",
            Self::Alloc => "alloc",
            Self::Free => "free",
            Self::CopyBytes => "copy_bytes",
            Self::ZeroBytes => "zero_bytes",
            Self::CodePoint => "code_point",
            Self::VaStart => "va_start",
            Self::VaArg(_) => "va_arg",
            Self::Fence => "fence",
            Self::StackAlloc => "stack_alloc",
            Self::StackSave => "stack_save",
            Self::StackRestore => "stack_restore",
            Self::Unlikely => "unlikely",
            Self::Prefetch => "prefetch",
            Self::AtomicExchange(_) => "atomic_exchange",
            Self::AtomicAdd(_) => "atomic_add",
            Self::CompareExchange(_) => "compare_exchange",
            Self::Extended(op) => op.description().0,
            Self::Assembly(_) => "asm",
            Self::Barrier => "compiler_barrier",
            Self::Opaque(_) => "opaque",
            Self::FrameAddress => "frame_address",
            Self::Fault => "raise_fault",
        }
    }

    /// Whether it can take operands of these types.
    pub fn accepts(&self, operands: &[Type]) -> bool {
        use Type::{I64, Ptr};
        match self {
            Self::Print(pieces) => {
                let formats = pieces.iter().filter_map(Piece::format);
                formats.clone().count() == operands.len()
                    && formats.zip(operands).all(|(format, &ty)| format.accepts(ty))
            }
            Self::Alloc => operands == [I64, I64],
            Self::Free | Self::VaStart | Self::StackRestore | Self::Prefetch => operands == [Ptr],
            Self::VaArg(param) => match param.passing() {
                _ if param.ty().is_vector() => false,
                Passing::Plain => operands == [Ptr],
                Passing::ByValue(_) => operands == [Ptr, Ptr],
                _ => false,
            },
            Self::Fence | Self::StackSave | Self::Unlikely => operands.is_empty(),
            Self::CopyBytes => operands == [Ptr, Ptr, I64],
            Self::ZeroBytes => operands == [Ptr, I64],
            Self::CodePoint | Self::StackAlloc => operands == [I64],
            &Self::AtomicExchange(ty) | &Self::AtomicAdd(ty) => {
                ty.is_integer() && operands == [Ptr, ty]
            }
            &Self::CompareExchange(ty) => ty.is_integer() && operands == [Ptr, ty, ty],
            Self::Extended(op) => operands == op.operand_types(),
            Self::Assembly(code) => code.accepts(operands),
            Self::Barrier => !operands.iter().any(|ty| ty.is_vector()),
            &Self::Opaque(ty) => !ty.is_vector() && operands == [ty],
            Self::FrameAddress | Self::Fault => operands.is_empty(),
        }
    }

    /// The type of the result, if there is one.
    pub fn result_type(&self) -> Option<Type> {
        match self {
            Self::Alloc | Self::StackAlloc | Self::StackSave | Self::FrameAddress => {
                Some(Type::Ptr)
            }
            &Self::AtomicExchange(ty) | &Self::AtomicAdd(ty) | &Self::CompareExchange(ty) => {
                Some(ty)
            }
            &Self::Opaque(ty) => Some(ty),
            Self::Extended(op) => op.description().2,
            Self::Assembly(code) => code.outputs().first().map(|&(_, ty)| ty),
            Self::CodePoint => Some(Type::I32),
            Self::VaArg(param) if *param.passing() == Passing::Plain => Some(param.ty()),
            _ => None,
        }
    }

    /// Whether it may change memory that the program can read.
    pub fn writes_memory(&self) -> bool {
        match self {
            Self::Free | Self::CopyBytes | Self::ZeroBytes => true,
            Self::VaStart | Self::VaArg(_) | Self::Fence => true,
            // The height of the stack counts as memory, which keeps these and all accesses in order.
            Self::StackAlloc | Self::StackSave | Self::StackRestore => true,
            Self::AtomicExchange(_) | Self::AtomicAdd(_) | Self::CompareExchange(_) => true,
            // Even those that only read count, since no pass moves a store across a write.
            Self::Extended(_) => true,
            // The handler of a signal sees what has been stored.
            Self::Assembly(_) | Self::Barrier | Self::Fault => true,
            Self::Print(_) | Self::Alloc | Self::CodePoint | Self::Unlikely => false,
            Self::Opaque(_) | Self::FrameAddress | Self::Prefetch => false,
        }
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        self.writes_memory() || matches!(self, Self::Print(_) | Self::Unlikely | Self::Prefetch)
    }

    /// A `Print` of `pieces` with a space between each two, and a newline after them.
    pub fn print_line(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let text = |text: &str| Piece::Text(text.into());
        let spaced = pieces.into_iter().flat_map(|piece| [text(" "), piece]).skip(1);
        Self::print(spaced.chain([text("\n")]))
    }

    /// A `Print` of `pieces`, with adjacent texts joined.
    pub fn print(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let (mut joined, mut pending) = (Vec::new(), String::new());
        for piece in pieces.into_iter().map(Some).chain([None]) {
            if let Some(Piece::Text(text)) = &piece {
                pending += text;
                continue;
            }
            if !pending.is_empty() {
                joined.push(Piece::Text(std::mem::take(&mut pending).into()));
            }
            joined.extend(piece);
        }
        Self::Print(joined.into())
    }
}

impl Piece {
    /// `pieces` as one quoted string, each operand as its format in braces: `"x = {decimal}\n"`.
    pub fn template(pieces: &[Self]) -> String {
        let spell = |piece: &Self| match piece {
            Self::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            Self::Value(format) => format!("{{{}}}", format.name()),
        };
        format!("{:?}", pieces.iter().map(spell).collect::<String>())
    }

    /// The format, if this piece takes an operand.
    pub fn format(&self) -> Option<Format> {
        match *self {
            Self::Text(_) => None,
            Self::Value(format) => Some(format),
        }
    }
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Decimal, Self::Bool, Self::Char, Self::General, Self::Precise];

    /// The usual format for values of type `ty`, if they have any.
    pub fn of(ty: Type) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.accepts(ty))
    }

    /// Whether it can write values of type `ty`.
    pub fn accepts(self, ty: Type) -> bool {
        match self {
            Self::Decimal => ty.is_integer(),
            Self::Bool => ty == Type::Bool,
            Self::Char => matches!(ty, Type::I8 | Type::I32),
            Self::General | Self::Precise => ty == Type::F64,
        }
    }

    /// The name in IR text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Decimal => "decimal",
            Self::Bool => "bool",
            Self::Char => "char",
            Self::General => "general",
            Self::Precise => "precise",
        }
    }
}

//! The table of operations.

use altitude_base::{BinOp, Comparison, Conversion, Diagnostic, Span};

use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Opcode {
    Const,
    Id,
    Not,
    /// On two operands of that type.
    Binary(BinOp, Type),
    /// On two operands of that type.
    Compare(Comparison, Type),
    /// From the first type to the second.
    Convert(Conversion, Type, Type),
    IntToChar,
    Alloc,
    Free,
    Load,
    Store,
    PtrAdd,
    Set,
    Get,
    Undef,
    Call,
    Print,
    Nop,
    Jump,
    Branch,
    Return,
}

const OPCODES: &[(&str, Opcode)] = &[
    ("const", Opcode::Const),
    ("id", Opcode::Id),
    ("add", Opcode::Binary(BinOp::Add, Type::INT)),
    ("sub", Opcode::Binary(BinOp::Sub, Type::INT)),
    ("mul", Opcode::Binary(BinOp::Mul, Type::INT)),
    ("div", Opcode::Binary(BinOp::Div, Type::INT)),
    ("eq", Opcode::Compare(Comparison::Eq, Type::INT)),
    ("lt", Opcode::Compare(Comparison::Lt, Type::INT)),
    ("le", Opcode::Compare(Comparison::Le, Type::INT)),
    ("gt", Opcode::Compare(Comparison::Gt, Type::INT)),
    ("ge", Opcode::Compare(Comparison::Ge, Type::INT)),
    ("not", Opcode::Not),
    ("and", Opcode::Binary(BinOp::And, Type::BOOL)),
    ("or", Opcode::Binary(BinOp::Or, Type::BOOL)),
    ("jmp", Opcode::Jump),
    ("br", Opcode::Branch),
    ("call", Opcode::Call),
    ("ret", Opcode::Return),
    ("print", Opcode::Print),
    ("nop", Opcode::Nop),
    ("alloc", Opcode::Alloc),
    ("free", Opcode::Free),
    ("load", Opcode::Load),
    ("store", Opcode::Store),
    ("ptradd", Opcode::PtrAdd),
    ("fadd", Opcode::Binary(BinOp::Add, Type::FLOAT)),
    ("fsub", Opcode::Binary(BinOp::Sub, Type::FLOAT)),
    ("fmul", Opcode::Binary(BinOp::Mul, Type::FLOAT)),
    ("fdiv", Opcode::Binary(BinOp::Div, Type::FLOAT)),
    ("feq", Opcode::Compare(Comparison::Eq, Type::FLOAT)),
    ("flt", Opcode::Compare(Comparison::Lt, Type::FLOAT)),
    ("fle", Opcode::Compare(Comparison::Le, Type::FLOAT)),
    ("fgt", Opcode::Compare(Comparison::Gt, Type::FLOAT)),
    ("fge", Opcode::Compare(Comparison::Ge, Type::FLOAT)),
    ("ceq", Opcode::Compare(Comparison::Eq, Type::CHAR)),
    ("clt", Opcode::Compare(Comparison::Lt, Type::CHAR)),
    ("cle", Opcode::Compare(Comparison::Le, Type::CHAR)),
    ("cgt", Opcode::Compare(Comparison::Gt, Type::CHAR)),
    ("cge", Opcode::Compare(Comparison::Ge, Type::CHAR)),
    ("char2int", Opcode::Convert(Conversion::Signed, Type::CHAR, Type::INT)),
    ("int2char", Opcode::IntToChar),
    ("float2bits", Opcode::Convert(Conversion::Bits, Type::FLOAT, Type::INT)),
    ("bits2float", Opcode::Convert(Conversion::Bits, Type::INT, Type::FLOAT)),
    ("set", Opcode::Set),
    ("get", Opcode::Get),
    ("undef", Opcode::Undef),
];

impl Opcode {
    pub(crate) fn resolve(name: &str, span: Span) -> Result<Self, Diagnostic> {
        if let Some(&(_, opcode)) = OPCODES.iter().find(|&&(known, _)| known == name) {
            return Ok(opcode);
        }
        Err(match name {
            "speculate" | "commit" | "guard" => {
                Diagnostic::unsupported(span, format!("speculative execution (`{name}`)"))
            }
            "phi" => Diagnostic::unsupported(span, "`phi`, of Bril's former SSA extension")
                .with_help("use `set` and `get`"),
            _ => Diagnostic::error(span, format!("there is no operation `{name}`"))
                .suggesting(name, OPCODES.iter().map(|&(known, _)| known)),
        })
    }

    pub(crate) fn name(self) -> &'static str {
        let row = OPCODES.iter().find(|&&(_, opcode)| opcode == self);
        row.expect("only Bril's own operations are selected").0
    }

    /// How many arguments it takes, unless that varies.
    pub(crate) fn arguments(self) -> Option<usize> {
        use Opcode::*;
        match self {
            Const | Get | Undef | Nop | Jump => Some(0),
            Id | Not | Convert(..) | IntToChar | Alloc | Free | Load | Branch => Some(1),
            Binary(..) | Compare(..) | Store | PtrAdd | Set => Some(2),
            Call | Print | Return => None,
        }
    }

    pub(crate) fn labels(self) -> usize {
        match self {
            Self::Jump => 1,
            Self::Branch => 2,
            _ => 0,
        }
    }

    /// Whether it is written with a destination. A call may be either way.
    pub(crate) fn has_result(self) -> bool {
        use Opcode::*;
        !matches!(self, Free | Store | Set | Print | Nop | Jump | Branch | Return)
    }

    /// The type of the result, if the operation alone decides it.
    pub(crate) fn result(self) -> Option<Type> {
        match self {
            Self::Binary(_, ty) | Self::Convert(_, _, ty) => Some(ty),
            Self::Not | Self::Compare(..) => Some(Type::BOOL),
            Self::IntToChar => Some(Type::CHAR),
            _ => None,
        }
    }

    /// By name, since labels must have their blocks before instructions are resolved.
    pub(crate) fn ends_block(name: &str) -> bool {
        matches!(name, "jmp" | "br" | "ret")
    }
}

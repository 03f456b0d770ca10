//! The syntax tree of a translation unit. What can nest lives in arenas, so dropping never recurses.

use std::ops::Range;

use altitude_base::{Id, IdVec, Name, Span, Visibility, define_id};
use rustc_hash::FxHashSet;

use crate::types::Real;

define_id! {
    /// An identifier: one for each spelling.
    pub(crate) struct Ident = "ident";
}

define_id! {
    pub(crate) struct ExprId = "expr";
}

define_id! {
    pub(crate) struct StmtId = "stmt";
}

define_id! {
    pub(crate) struct SpecifiersId = "specifiers";
}

define_id! {
    pub(crate) struct DeclaratorId = "declarator";
}

define_id! {
    pub(crate) struct InitializerId = "initializer";
}

#[derive(Debug, Default)]
pub(crate) struct Ast {
    /// Whether it is C89, in which only braces make a block. Since C99, a selection or iteration
    /// statement is one too, and so is each of its bodies.
    pub(crate) is_c89: bool,
    pub(crate) items: Vec<Item>,
    pub(crate) names: IdVec<Ident, Name>,
    pub(crate) exprs: IdVec<ExprId, (Expr, Span)>,
    pub(crate) stmts: IdVec<StmtId, (Stmt, Span)>,
    pub(crate) specifiers: IdVec<SpecifiersId, Specifiers>,
    pub(crate) declarators: IdVec<DeclaratorId, Declarator>,
    pub(crate) initializers: IdVec<InitializerId, (Initializer, Span)>,
    pub(crate) pragmas: Vec<(Pragma, Span)>,
    /// The name of every attribute, wherever it stands, and whether it is spelt as one of GNU's.
    pub(crate) attribute_names: Vec<(Word, bool)>,
}

/// A pragma that bears on the whole unit.
#[derive(Clone, Debug)]
pub(crate) enum Pragma {
    /// `weak name`, or `weak name = target`.
    Weak(Name, Option<Name>),
    /// `redefine_extname old new`
    Rename(Name, Name),
    /// `GCC diagnostic ignored "-Wname"`, or `warning`: this warning must not stop the build.
    Excused(String),
    /// It asks for this, which is unsupported.
    Refused(String),
    /// GCC knows none of this name.
    Unknown(String),
}

impl Ast {
    /// Whether an expression anywhere is `name`.
    pub(crate) fn mentions(&self, name: Ident) -> bool {
        self.exprs.values().any(|(expr, _)| matches!(*expr, Expr::Name(own) if own == name))
    }

    /// The names that the expressions with these `numbers` assign, or take the address of.
    pub(crate) fn changed_names(&self, numbers: Range<usize>) -> FxHashSet<Ident> {
        let changed = |number| match self.exprs[ExprId::new(number)].0 {
            Expr::Assign(_, target, _)
            | Expr::Step { operand: target, .. }
            | Expr::Unary(UnaryOp::AddressOf, target) => {
                if let Expr::Name(name) = self.exprs[target].0 { Some(name) } else { None }
            }
            _ => None,
        };
        numbers.filter_map(changed).collect()
    }

    /// The text of `string`, if it is a string literal.
    pub(crate) fn text_of(&self, string: ExprId) -> String {
        match &self.exprs[string].0 {
            Expr::String(_, units) => String::from_utf8_lossy(units).into_owned(),
            _ => String::new(),
        }
    }
}

/// What the pragmas before a place say about it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    /// The limit on the alignment of members.
    pub(crate) pack: Option<u32>,
    /// Whether the records that are defined here hold their integers with the high byte first.
    pub(crate) is_big_endian: bool,
    pub(crate) visibility: Option<Visibility>,
    /// Whether signed overflow wraps in the functions that are declared here.
    pub(crate) wraps: bool,
}

/// An identifier where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub(crate) ident: Ident,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Declaration(Declaration),
    Function(Box<FunctionDefinition>),
    /// `asm("text");`
    Asm(ExprId),
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionDefinition {
    pub(crate) specifiers: SpecifiersId,
    pub(crate) declarator: DeclaratorId,
    /// The declarations between an old-style list of names and the body.
    pub(crate) old_style: Vec<Declaration>,
    /// A [`Stmt::Compound`].
    pub(crate) body: StmtId,
    /// The numbers of the expressions in the body, other than its literals.
    pub(crate) exprs: Range<usize>,
}

/// A declaration of names, or of the members of a record.
#[derive(Clone, Debug)]
pub(crate) enum Declaration {
    Names(SpecifiersId, Vec<InitDeclarator>),
    StaticAssert { test: ExprId, message: Option<ExprId> },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct InitDeclarator {
    /// That of an unnamed bit-field is empty. It has the attributes around the declarator too.
    pub(crate) declarator: DeclaratorId,
    /// The string of `asm("name")`.
    pub(crate) asm_label: Option<ExprId>,
    pub(crate) initializer: Option<InitializerId>,
    /// Only in a record.
    pub(crate) width: Option<ExprId>,
}

/// What stands before the declarators, in any order. All of it may be missing: implicit `int`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Specifiers {
    pub(crate) storage: Vec<Storage>,
    pub(crate) types: Vec<TypeSpecifier>,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) is_thread_local: bool,
    pub(crate) is_inline: bool,
    pub(crate) is_noreturn: bool,
    pub(crate) settings: Settings,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Qualifiers(u8);

impl Qualifiers {
    pub(crate) const CONST: Self = Self(1);
    pub(crate) const VOLATILE: Self = Self(2);
    pub(crate) const RESTRICT: Self = Self(4);
    pub(crate) const ATOMIC: Self = Self(8);

    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub(crate) fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    pub(crate) fn without(self, some: Self) -> Self {
        Self(self.0 & !some.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum TypeSpecifier {
    Keyword(TypeKeyword),
    Typedef(Word),
    Record(Box<RecordSpecifier>),
    Enum(Box<EnumSpecifier>),
    TypeofExpr(ExprId),
    TypeofType(TypeName),
    /// `_Atomic(type)`
    Atomic(TypeName),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TypeKeyword {
    Signed,
    Unsigned,
    Short,
    Long,
    Void,
    Bool,
    Char,
    Int,
    /// `__int128` and `__int128_t`. `__uint128_t` is this and `Unsigned`.
    Int128,
    Float,
    Double,
    /// `_Float32`, `_Float64x`, `__float128` and their kin.
    FloatN(Real),
    /// `_Float16` and the decimal types, by their size in bytes.
    Exotic(u8),
    Complex,
    /// `__builtin_va_list`
    VaList,
    /// `__auto_type`
    Inferred,
}

#[derive(Clone, Debug)]
pub(crate) struct RecordSpecifier {
    pub(crate) is_union: bool,
    pub(crate) tag: Option<Word>,
    pub(crate) members: Option<Vec<Declaration>>,
    /// Those after the keyword, and those right after the closing brace.
    pub(crate) attributes: Vec<Attribute>,
    /// Those in force at the closing brace.
    pub(crate) settings: Settings,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct EnumSpecifier {
    pub(crate) tag: Option<Word>,
    pub(crate) enumerators: Option<Vec<(Word, Option<ExprId>)>>,
    /// Those after the keyword, and those right after the closing brace.
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Attribute {
    /// One entry of `__attribute__((…))`. Its name may have `__` at both ends.
    Gnu(Word, Vec<ExprId>),
    /// `_Alignas(type)` is `_Alignas(_Alignof(type))`.
    Alignas(ExprId),
}

/// A declarator, which is abstract if it has no name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declarator {
    pub(crate) name: Option<Word>,
    /// From the name outwards, as it is read aloud: `*a[3]` is an array, then a pointer.
    pub(crate) derivations: Vec<Derivation>,
    /// Those after a `*` or a `(`, each with the position of the derivation whose result it is
    /// about. The position after the last is that of the specified type.
    pub(crate) type_attributes: Vec<(usize, Vec<Attribute>)>,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) span: Span,
}

impl Declarator {
    /// Gives `attributes` to the type that the derivations so far start from.
    pub(super) fn attribute_next_type(&mut self, attributes: Vec<Attribute>) {
        if !attributes.is_empty() {
            self.type_attributes.push((self.derivations.len(), attributes));
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Derivation {
    Pointer(Qualifiers),
    /// The qualifiers are those inside a parameter's brackets.
    Array(ArrayLength, Qualifiers),
    /// A prototype, and whether it ends in `...`. `(void)` has that one parameter.
    Function(Vec<TypeName>, bool),
    /// `()`, or an old-style list of names.
    OldFunction(Vec<Word>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ArrayLength {
    Missing,
    Given(ExprId),
    /// `[*]`
    Unspecified,
}

/// A type name, or a parameter, whose declarator may have a name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeName {
    pub(crate) specifiers: SpecifiersId,
    pub(crate) declarator: DeclaratorId,
}

#[derive(Clone, Debug)]
pub(crate) enum Initializer {
    Expr(ExprId),
    List(Vec<(Box<[Designator]>, InitializerId)>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Designator {
    Member(Word),
    /// `[first]` or `[first ... last]`
    Index(ExprId, Option<ExprId>),
}

#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    /// `;`, with or without attributes.
    Empty,
    /// `__label__ a, b;`
    LocalLabels(Vec<Word>),
    Expr(ExprId),
    Declaration(Box<Declaration>),
    Compound(Vec<StmtId>),
    If {
        test: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    While {
        test: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        test: ExprId,
    },
    /// `init` is an `Empty`, an `Expr` or a `Declaration`.
    For {
        init: StmtId,
        test: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    Switch {
        value: ExprId,
        body: StmtId,
    },
    /// A statement with the attribute `musttail`.
    MustTail(StmtId),
    /// A label may stand before a declaration, and before a closing brace it has an `Empty`.
    Labelled(Label, StmtId),
    Goto(Word),
    /// `goto *address`
    ComputedGoto(ExprId),
    Break,
    Continue,
    Return(Option<ExprId>),
    Asm(Box<Asm>),
    /// The definition of a function inside another.
    NestedFunction,
}

/// `asm(template : outputs : inputs : clobbers : labels)`
#[derive(Clone, Debug)]
pub(crate) struct Asm {
    pub(crate) template: ExprId,
    pub(crate) is_volatile: bool,
    /// It has no colon, and so a `%` in its template is only that.
    pub(crate) is_basic: bool,
    pub(crate) outputs: Vec<AsmOperand>,
    pub(crate) inputs: Vec<AsmOperand>,
    pub(crate) clobbers: Vec<ExprId>,
    pub(crate) labels: Vec<Word>,
}

/// `[name] "constraint" (value)`
#[derive(Clone, Copy, Debug)]
pub(crate) struct AsmOperand {
    pub(crate) name: Option<Word>,
    pub(crate) constraint: ExprId,
    pub(crate) value: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Label {
    Named(Word),
    /// `case first:` or `case first ... last:`
    Case(ExprId, Option<ExprId>),
    Default(Span),
}

/// An expression. Parentheses and `__extension__` leave no node, and builtins that take only
/// expressions are calls.
#[derive(Clone, Debug)]
#[expect(clippy::enum_variant_names, reason = "`SizeofExpr` is named for its operand")]
pub(crate) enum Expr {
    Name(Ident),
    Integer(Integer),
    Float(Box<Float>),
    /// The value is that of the literal's type already: `'\xff'` is -1, and `'ab'` is 24930.
    Character(Encoding, i64),
    /// Adjacent literals joined, as the little-endian bytes of their code units, without the
    /// closing zero.
    String(Encoding, Box<[u8]>),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `=`, or with an operator `+=` and its kin.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    /// `++` with `Add`, or `--` with `Sub`.
    Step {
        op: BinaryOp,
        postfix: bool,
        operand: ExprId,
    },
    /// In `a ?: b`, `then` is missing.
    Conditional {
        test: ExprId,
        then: Option<ExprId>,
        otherwise: ExprId,
    },
    Comma(ExprId, ExprId),
    Call(ExprId, Box<[ExprId]>),
    Index(ExprId, ExprId),
    /// `record.name`. `p->name` is `(*p).name`.
    Member(ExprId, Word),
    Cast(TypeName, ExprId),
    CompoundLiteral(TypeName, InitializerId),
    SizeofExpr(ExprId),
    SizeofType(TypeName),
    AlignofExpr(ExprId),
    AlignofType(TypeName),
    /// The association without a type is the `default`.
    Generic(ExprId, Box<[(Option<TypeName>, ExprId)]>),
    /// `({ … })`, with a [`Stmt::Compound`].
    Statements(StmtId),
    /// `&&label`
    LabelAddress(Word),
    /// `__builtin_va_arg(list, type)`
    VaArg(ExprId, TypeName),
    /// `__builtin_convertvector(vector, type)`
    ConvertVector(ExprId, TypeName),
    /// `__builtin_offsetof(type, a.b[2])`
    Offsetof(Box<(TypeName, Vec<Designator>)>),
    /// `__builtin_types_compatible_p(a, b)`
    TypesCompatible(TypeName, TypeName),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Integer {
    pub(crate) value: u64,
    pub(crate) is_decimal: bool,
    pub(crate) is_unsigned: bool,
    /// How many `l`s its suffix has.
    pub(crate) longs: u8,
    pub(crate) is_imaginary: bool,
}

/// A floating constant, correctly rounded to its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Float {
    /// Its type and its bits, unless it is a `_Float16` or a decimal.
    pub(crate) value: Option<(Real, u128)>,
    pub(crate) is_imaginary: bool,
}

/// The prefix of a character constant or a string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// None, or `u8`.
    Bytes,
    /// `u`
    Utf16,
    /// `U`
    Utf32,
    /// `L`
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Minus,
    Complement,
    Not,
    Deref,
    AddressOf,
    /// `__real__`
    Real,
    /// `__imag__`
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

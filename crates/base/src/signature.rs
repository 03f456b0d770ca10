//! What a caller and its callee agree on: enough for C's calling convention.

use std::sync::Arc;

use crate::Type;

/// The parameters and result of a function, or the arguments and result of one call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    params: Vec<Param>,
    result: Option<Param>,
    fixed: Option<usize>,
    returns_twice: bool,
    never_returns: bool,
    is_tail_call: bool,
    purity: Purity,
}

/// What a function is known not to do. Each promises all that those before it do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Purity {
    /// Nothing is known.
    #[default]
    Unknown,
    /// It changes no memory that its caller can read. It may print, or never return.
    NoWrites,
    /// It has no effect, and returns unless it traps.
    ReadOnly,
    /// Its result depends on its arguments alone.
    Pure,
}

/// A parameter or result: a scalar, and how it travels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    ty: Type,
    passing: Passing,
}

/// How a [`Param`] travels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Passing {
    /// As it is.
    Plain,
    /// A narrow integer, which fills its register with its sign.
    SignExtended,
    /// A narrow integer or bool, which fills its register with zeros.
    ZeroExtended,
    /// A pointer to memory that the function, if it writes there, reaches in no other way.
    Restrict,
    /// A pointer to an aggregate, of which the callee gets a copy of its own.
    ByValue(Arc<Aggregate>),
    /// A pointer to where the callee leaves its aggregate result. Only the first parameter.
    Result(Arc<Aggregate>),
}

/// A record, as a calling convention sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate {
    size: u64,
    align: u32,
    fields: Vec<(u64, Type)>,
    extended: Vec<u64>,
    is_complex: bool,
}

impl Signature {
    /// A signature with exactly these parameters.
    pub fn new(params: impl IntoIterator<Item = impl Into<Param>>, result: Option<Param>) -> Self {
        Self { params: params.into_iter().map(Into::into).collect(), result, ..Self::default() }
    }

    /// Makes it variadic after the first `fixed` parameters. A call lists the rest too.
    pub fn variadic(self, fixed: usize) -> Self {
        Self { fixed: Some(fixed.min(self.params.len())), ..self }
    }

    /// Marks a function that may return more than once, as `setjmp` does.
    pub fn returning_twice(self) -> Self {
        Self { returns_twice: true, ..self }
    }

    /// Marks a function that promises not to return, as `abort` does.
    pub fn never_returning(self) -> Self {
        Self { never_returns: true, ..self }
    }

    /// Sets whether the call that has this signature is a *tail call*, whose callee takes the place of
    /// the caller. Any number of them in a row need only so much stack, and a back end that cannot
    /// promise that refuses the call.
    ///
    /// The caller's result must travel as the callee's does, and the call must come just before a
    /// `return` of it. The callee cannot use the caller's slots, though it gets its copies of aggregates.
    pub fn with_tail_call(self, is_tail_call: bool) -> Self {
        Self { is_tail_call, ..self }
    }

    /// Whether it is that of a [tail call](Self::with_tail_call).
    #[inline]
    pub fn is_tail_call(&self) -> bool {
        self.is_tail_call
    }

    /// The first parameter, if it points to where an aggregate result goes.
    #[doc(hidden)]
    pub fn result_pointer(&self) -> Option<&Param> {
        self.params.first().filter(|first| matches!(first.passing, Passing::Result(_)))
    }

    /// Why a function with the signature `caller` cannot make this call a tail call, if it cannot.
    #[doc(hidden)]
    pub fn against_tail_call_from(&self, caller: &Self) -> Option<&'static str> {
        if self.result != caller.result || self.result_pointer() != caller.result_pointer() {
            Some("the callee of a tail call must have the same result type as its caller")
        } else {
            self.returns_twice.then_some("the callee of a tail call cannot return twice")
        }
    }

    /// The same, but for its parameters. It must not be variadic.
    #[doc(hidden)]
    pub fn with_params(&self, params: Vec<Param>) -> Self {
        Self { params, result: self.result.clone(), ..*self }
    }

    /// Says what the function is known not to do.
    pub fn with_purity(self, purity: Purity) -> Self {
        Self { purity, ..self }
    }

    /// What the function is known not to do.
    #[inline]
    pub fn purity(&self) -> Purity {
        self.purity
    }

    /// The parameters.
    #[inline]
    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// The result, if there is one.
    pub fn result(&self) -> Option<&Param> {
        self.result.as_ref()
    }

    /// The type of the result, if there is one.
    #[inline]
    pub fn result_type(&self) -> Option<Type> {
        self.result.as_ref().map(Param::ty)
    }

    /// If it is variadic, how many parameters are fixed.
    #[inline]
    pub fn fixed(&self) -> Option<usize> {
        self.fixed
    }

    /// Whether the function may return more than once.
    pub fn returns_twice(&self) -> bool {
        self.returns_twice
    }

    /// Whether the function promises not to return.
    pub fn never_returns(&self) -> bool {
        self.never_returns
    }

    /// Whether each parameter, and the result, travels in a way that suits its type and place.
    pub fn is_consistent(&self) -> bool {
        let suits = |param: &Param, position: Option<usize>| match param.passing {
            _ if param.ty.is_vector() => false,
            Passing::Plain => true,
            Passing::SignExtended | Passing::ZeroExtended => param.ty.size() < 4,
            Passing::Restrict | Passing::ByValue(_) => param.ty == Type::Ptr && position.is_some(),
            Passing::Result(_) => {
                param.ty == Type::Ptr && position == Some(0) && self.result.is_none()
            }
        };
        self.params.iter().enumerate().all(|(position, param)| suits(param, Some(position)))
            && self.result.iter().all(|result| suits(result, None))
    }
}

impl Param {
    /// A scalar of type `ty` that travels by `passing`.
    pub fn new(ty: Type, passing: Passing) -> Self {
        Self { ty, passing }
    }

    /// The type of the scalar.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// How it travels.
    #[inline]
    pub fn passing(&self) -> &Passing {
        &self.passing
    }
}

impl From<Type> for Param {
    fn from(ty: Type) -> Self {
        Self::new(ty, Passing::Plain)
    }
}

impl Aggregate {
    /// No convention puts an aggregate above this size in registers, so its fields may be left out.
    pub const LARGEST_IN_REGISTERS: u64 = 64;

    /// An aggregate of `size` bytes with the scalar `fields`, each at its offset.
    pub fn new(size: u64, align: u32, fields: Vec<(u64, Type)>) -> Self {
        Self { size, align, fields, extended: Vec::new(), is_complex: false }
    }

    /// Says that it has an [extended float](crate::Extended) at each of `offsets`, and whether
    /// those are the parts of one complex number.
    pub fn with_extended(self, offsets: Vec<u64>, is_complex: bool) -> Self {
        Self { extended: offsets, is_complex, ..self }
    }

    /// The offset of each extended float in it.
    pub fn extended(&self) -> &[u64] {
        &self.extended
    }

    /// Whether it is a complex number of extended floats, and not a record of two.
    pub fn is_complex(&self) -> bool {
        self.is_complex
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The alignment in bytes.
    pub fn align(&self) -> u32 {
        self.align
    }

    /// The scalars and vectors in it, each with its offset. Those of a union overlap.
    pub fn fields(&self) -> &[(u64, Type)] {
        &self.fields
    }
}

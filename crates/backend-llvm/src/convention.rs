//! Signatures as LLVM sees them. It places scalars by itself, but leaves the cutting up of
//! aggregates to its front ends.

use altitude_abi::{Convention, Piece, Place};
use altitude_base::{Aggregate, Param, Passing, Signature, Type};

use crate::syntax::{self, bytes};

/// A [`Signature`], with the way each parameter goes.
pub(crate) struct Interface<'s> {
    signature: &'s Signature,
    /// One for each parameter of the signature.
    pub(crate) routes: Vec<Route<'s>>,
    is_of_twin: bool,
}

/// What becomes of one parameter.
pub(crate) enum Route<'s> {
    /// It stays one parameter.
    Direct(&'s Param),
    /// It stays a pointer, to an aggregate that LLVM copies onto the stack.
    Stack(&'s Aggregate),
    /// It becomes one parameter for each piece.
    Pieces(&'s Aggregate, Vec<Part>),
    /// It becomes the result.
    Returned(&'s Aggregate, Vec<Part>),
}

/// Part of an aggregate that travels in a register: its offset, and its type.
pub(crate) type Part = (u32, String);

impl<'s> Interface<'s> {
    pub(crate) fn of(signature: &'s Signature) -> Self {
        let convention = Convention::of(signature);
        let route = |(param, place): (&'s Param, &Place)| match (param.passing(), place) {
            (Passing::ByValue(it), Place::Pieces(pieces)) => Route::Pieces(it, parts(pieces)),
            (Passing::ByValue(it), _) => Route::Stack(it),
            (Passing::Result(it), Place::ResultPieces(pieces)) => {
                Route::Returned(it, parts(pieces))
            }
            (Passing::Result(it), &Place::ResultExtended(count)) => {
                Route::Returned(it, (0..count).map(|part| (16 * part, "x86_fp80".into())).collect())
            }
            _ => Route::Direct(param),
        };
        let routes = signature.params().iter().zip(convention.places()).map(route).collect();
        Self { signature, routes, is_of_twin: false }
    }

    /// That of a [twin](crate::tail_calls), which takes every aggregate in pieces. It gives its result
    /// as the function itself does.
    pub(crate) fn of_twin(signature: &'s Signature) -> Self {
        let mut routes = Self::of(signature).routes;
        for route in &mut routes {
            if let Route::Stack(aggregate) = *route {
                let size = aggregate.size() as u32;
                let word = |offset: u32| (offset, format!("i{}", 8 * (size - offset).min(8)));
                *route = Route::Pieces(aggregate, (0..size).step_by(8).map(word).collect());
            }
        }
        Self { signature, routes, is_of_twin: true }
    }

    /// The pieces of the result, if it is an aggregate in registers.
    pub(crate) fn returned(&self) -> &[Part] {
        if let Some(Route::Returned(_, pieces)) = self.routes.first() { pieces } else { &[] }
    }

    /// The type of the result.
    pub(crate) fn result_type(&self) -> String {
        match self.returned() {
            [] => self.signature.result_type().map_or("void", syntax::ty).into(),
            [(_, ty)] => ty.clone(),
            pieces => {
                let types: Vec<_> = pieces.iter().map(|(_, ty)| ty.as_str()).collect();
                format!("{{ {} }}", types.join(", "))
            }
        }
    }

    /// The type of the result, after the convention and its attribute.
    fn result(&self) -> String {
        let convention = if self.is_of_twin { "tailcc " } else { "" };
        match self.signature.result().and_then(extension) {
            Some(attribute) => format!("{convention}{attribute} {}", self.result_type()),
            None => format!("{convention}{}", self.result_type()),
        }
    }

    /// What follows `define` or `declare` and the linkage.
    pub(crate) fn header(&self, name: &str, params: Vec<String>) -> String {
        format!("{} {name}({}){} #0", self.result(), self.list(params), self.attributes())
    }

    /// The line that declares an import.
    pub(crate) fn declaration(&self, linkage: &str, name: &str) -> String {
        let params = self.routes.iter().flat_map(Route::params).collect();
        format!("declare {linkage}{}\n", self.header(name, params))
    }

    /// The instruction that calls `callee`.
    pub(crate) fn call(&self, callee: &str, args: &[String]) -> String {
        let mut ty = self.result();
        if let Some(fixed) = self.signature.fixed() {
            let types = self.routes[..fixed].iter().flat_map(Route::types).collect();
            ty = format!("{ty} ({})", self.list(types));
        }
        format!("call {ty} {callee}({}){}", args.join(", "), self.attributes())
    }

    fn list(&self, mut params: Vec<String>) -> String {
        params.extend(self.signature.fixed().map(|_| "...".into()));
        params.join(", ")
    }

    fn attributes(&self) -> &'static str {
        if self.signature.returns_twice() { " returns_twice" } else { "" }
    }
}

impl Route<'_> {
    /// The type of each of LLVM's parameters.
    fn types(&self) -> Vec<String> {
        match self {
            Self::Direct(param) => vec![syntax::ty(param.ty()).into()],
            Self::Stack(_) => vec!["ptr".into()],
            Self::Pieces(_, pieces) => pieces.iter().map(|(_, ty)| ty.clone()).collect(),
            Self::Returned(..) => Vec::new(),
        }
    }

    /// The same, each with its attributes.
    pub(crate) fn params(&self) -> Vec<String> {
        let attribute = match self {
            Self::Direct(param) => match param.passing() {
                Passing::Restrict => Some("noalias".into()),
                Passing::Result(aggregate) => Some(format!("sret({})", bytes(aggregate.size()))),
                _ => extension(param).map(String::from),
            },
            Self::Stack(aggregate) => {
                Some(format!("byval({}) align {}", bytes(aggregate.size()), stack_align(aggregate)))
            }
            Self::Pieces(..) | Self::Returned(..) => None,
        };
        let attribute = attribute.map_or(String::new(), |attribute| format!(" {attribute}"));
        self.types().into_iter().map(|ty| ty + &attribute).collect()
    }
}

fn parts(pieces: &[Piece]) -> Vec<Part> {
    pieces.iter().map(|&piece| (piece.offset(), piece_type(piece))).collect()
}

/// A type that travels in the register of `piece`, and covers no byte outside its aggregate.
fn piece_type(piece: Piece) -> String {
    match (piece.ty().is_float(), piece.size()) {
        _ if piece.ty().is_vector() => syntax::ty(piece.ty()).into(),
        (true, 8) => "double".into(),
        (true, _) => "float".into(),
        (false, size) => format!("i{}", 8 * size),
    }
}

/// The alignment of `aggregate` among the arguments on the stack.
pub(crate) fn stack_align(aggregate: &Aggregate) -> u32 {
    aggregate.align().max(8)
}

fn extension(param: &Param) -> Option<&'static str> {
    match (param.passing(), param.ty()) {
        (Passing::ZeroExtended, _) | (_, Type::Bool) => Some("zeroext"),
        (Passing::SignExtended, _) => Some("signext"),
        _ => None,
    }
}

//! How a module is started.

use crate::{Format, FuncId, Name, Param, Signature, Type};

/// The function that a program starts in, where its arguments come from, and what becomes of its
/// result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    function: FuncId,
    arguments: Arguments,
    outcome: Outcome,
}

/// How the words of the command line reach the entry function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arguments {
    /// One word for each parameter, by position or as `name=value`, read in that format. A
    /// parameter without a format, such as an array, cannot be given, so the program cannot run.
    Named(Vec<(Name, Option<Format>)>),
    /// As C's `argc`, `argv` and `envp`, or as many of these as the function takes.
    Vector,
}

/// What becomes of the entry function's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing: the exit status is 0.
    Ignore,
    /// It is printed on a line of its own, and the exit status is 0.
    Print(Format),
    /// Its low byte is the exit status.
    Exit,
}

impl Entry {
    /// The program starts in `function`.
    pub fn new(function: FuncId, arguments: Arguments, outcome: Outcome) -> Self {
        Self { function, arguments, outcome }
    }

    /// The function that the program starts in.
    pub fn function(&self) -> FuncId {
        self.function
    }

    /// Where its arguments come from.
    pub fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    /// What becomes of its result.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Whether a function with `signature` can be started in this way.
    pub(crate) fn fits(&self, signature: &Signature) -> bool {
        let types: Vec<Type> = signature.params().iter().map(Param::ty).collect();
        let arguments_fit = match &self.arguments {
            Arguments::Named(names) => {
                let fits = |((_, format), &ty): (&(_, Option<Format>), _)| {
                    format.is_none_or(|format| format.accepts(ty))
                };
                names.len() == types.len() && names.iter().zip(&types).all(fits)
            }
            Arguments::Vector => [Type::I32, Type::Ptr, Type::Ptr].starts_with(&types),
        };
        let result = signature.result_type();
        arguments_fit
            && match self.outcome {
                Outcome::Ignore => true,
                Outcome::Print(format) => result.is_some_and(|ty| format.accepts(ty)),
                Outcome::Exit => result.is_some_and(Type::is_integer),
            }
    }
}

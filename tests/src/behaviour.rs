//! What can be seen of a run from outside.

use altitude_machine::{Cause, Exit, Host, Stop};

/// What a program printed, and how it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Behaviour {
    /// Its standard output.
    pub output: String,
    /// How it ended.
    pub ending: Ending,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By itself, with this status.
    Exit(u8),
    /// It was still running when its steps were used up.
    OutOfFuel,
    /// With a trap or an error, which has this message.
    Stop(String),
}

impl Behaviour {
    /// What happens when an interpreter's `run` is given `fuel` steps.
    pub fn of(fuel: u64, run: impl FnOnce(Host<'_>) -> Result<Exit, Stop>) -> Self {
        let mut output = Vec::new();
        let ending = match run(Host::new(&mut output).with_fuel(fuel)) {
            Ok(exit) => Ending::Exit(exit.status()),
            Err(stop) if stop.cause() == Cause::OutOfFuel => Ending::OutOfFuel,
            Err(stop) => Ending::Stop(stop.to_string()),
        };
        Self { output: String::from_utf8_lossy(&output).into_owned(), ending }
    }

    /// Whether the two may be runs of one program. If neither ended, one may have got further.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.output, &other.output);
        match (&self.ending, &other.ending) {
            (Ending::OutOfFuel, Ending::OutOfFuel) => {
                ours.starts_with(theirs) || theirs.starts_with(ours)
            }
            _ => self == other,
        }
    }
}

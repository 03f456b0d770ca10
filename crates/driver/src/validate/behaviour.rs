//! What can be seen of a run from outside, and which changes to that a pass may make.

use std::fmt;

use altitude_base::counted;
use altitude_machine::{Cause, Exit, Stop};

/// How many bytes of a line are shown on each side of the first that differs.
const CONTEXT: usize = 60;

/// What a program wrote, and how it ended.
#[derive(Debug)]
pub struct Behaviour {
    pub(super) output: Vec<u8>,
    pub(crate) ending: Result<Exit, Stop>,
    pub(crate) steps: u64,
}

impl Behaviour {
    /// Its standard output and standard error, in the order written.
    pub fn output(&self) -> &[u8] {
        &self.output
    }

    /// Its exit status, or why it has none.
    pub fn ending(&self) -> Result<u8, &Stop> {
        self.ending.as_ref().map(|exit| exit.status())
    }

    pub(crate) fn cause(&self) -> Option<Cause> {
        self.ending().err().map(Stop::cause)
    }

    /// Whether it met a limit of the guard or the machine, which says nothing about the program.
    fn is_cut_short(&self) -> bool {
        matches!(self.cause(), Some(Cause::OutOfFuel | Cause::Exhausted | Cause::Output(_)))
    }

    /// Whether a correct pass may turn a program that behaves so into one that behaves as `other`.
    pub(super) fn allows(&self, other: &Self) -> bool {
        let gets_as_far = other.output.starts_with(&self.output);
        if self.is_cut_short() {
            return gets_as_far || (other.is_cut_short() && self.output.starts_with(&other.output));
        }
        match self.ending().map_err(Stop::cause) {
            // The operation may have been unused and deleted, and what follows it is unknown.
            Err(Cause::Trap) => gets_as_far,
            ending => self.output == other.output && ending == other.ending().map_err(Stop::cause),
        }
    }

    /// The first thing that differs in `other`, which this does not allow.
    pub(super) fn difference(&self, other: &Self) -> Difference {
        let common = self.output.iter().zip(&other.output).take_while(|(a, b)| a == b).count();
        let one_is_prefix = common == self.output.len().min(other.output.len());
        let ends_alike = self.cause() == other.cause();
        let is_too_long = matches!(other.cause(), Some(Cause::Output(_)));
        if self.output == other.output || (one_is_prefix && !ends_alike && !is_too_long) {
            let subject = match other.cause() {
                None if ends_alike => "the exit status",
                _ => "how the program ends",
            };
            let sides = [self, other].map(Self::describe_ending);
            return Difference { subject: subject.into(), sides };
        }
        let line = 1 + self.output[..common].iter().filter(|&&byte| byte == b'\n').count();
        let sides = [self, other].map(|run| excerpt(&run.output, common));
        Difference { subject: format!("line {line} of the output"), sides }
    }

    fn describe_ending(&self) -> String {
        match self.ending() {
            Ok(status) => format!("exit status {status}"),
            Err(stop) if stop.cause() == Cause::OutOfFuel => {
                format!("still running after {}", counted(self.steps as usize, "step"))
            }
            Err(stop) => stop.to_string(),
        }
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of output, {}", counted(self.output.len(), "byte"), self.describe_ending())
    }
}

/// Where two runs part.
#[derive(Debug)]
pub(super) struct Difference {
    pub(super) subject: String,
    /// What the reference does there, and what the other does.
    pub(super) sides: [String; 2],
}

/// The line of `output` around the byte `at`, quoted.
fn excerpt(output: &[u8], at: usize) -> String {
    let (head, tail) = output.split_at(at);
    let in_line = |byte: &&u8| **byte != b'\n';
    let start = at - head.iter().rev().take(CONTEXT).take_while(in_line).count();
    let end = at + tail.iter().take(CONTEXT).take_while(in_line).count();
    match &output[start..output.len().min(end + 1)] {
        [] => "nothing".into(),
        line => format!("{:?}", String::from_utf8_lossy(line)),
    }
}

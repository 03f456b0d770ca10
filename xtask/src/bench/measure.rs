//! What a command costs, as the kernel accounts for it.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::{ResUse, Wait4};

use crate::{Result, show_progress};

/// The seconds of CPU time after which a process is killed.
pub(super) const TIME_LIMIT: f64 = 20.0;

const HOUR: f64 = 3600.0;

/// How often a measurement is repeated.
const RUNS: usize = 7;

/// A slow peer is not run again once it has taken this many seconds in all.
const PATIENCE: f64 = 12.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    /// User and system time, of all threads and child processes.
    pub(super) seconds: f64,
    /// Wall time, in seconds.
    pub(super) elapsed: f64,
    /// The peak resident set. Linux starts it at the parent's, so this process must stay small.
    pub(super) bytes: f64,
}

/// The least that a peer's `steps` cost, one after another, unless one exceeds the time limit.
pub(super) fn best(steps: &[Command]) -> Result<Option<Cost>> {
    least(steps, PATIENCE, TIME_LIMIT)
}

/// The least that a command of ours costs. Every size gets all its runs, since the best of fewer
/// would be slower and pass for growth.
pub(super) fn own(command: Command) -> Result<Cost> {
    let overrun = format!("{command:?} took more than {TIME_LIMIT} s");
    Ok(least(&[command], f64::INFINITY, TIME_LIMIT)?.ok_or(overrun)?)
}

/// The least that a peer's `command` costs, however slow it is.
pub(super) fn slow(command: Command) -> Result<Cost> {
    let endless = format!("{command:?} does not end");
    Ok(least(&[command], PATIENCE, HOUR)?.ok_or(endless)?)
}

/// What one run of `command` costs, however slow it is.
pub(super) fn single(command: &Command) -> Result<Cost> {
    Ok(once(command, HOUR)?.ok_or_else(|| format!("{command:?} does not end"))?)
}

fn least(steps: &[Command], patience: f64, limit: f64) -> Result<Option<Cost>> {
    let mut best = Cost { seconds: f64::INFINITY, elapsed: f64::INFINITY, bytes: f64::INFINITY };
    let mut spent = 0.0;
    for _ in 0..RUNS {
        let mut run = Cost::default();
        for step in steps {
            let Some(cost) = once(step, limit)? else { return Ok(None) };
            run = Cost {
                seconds: run.seconds + cost.seconds,
                elapsed: run.elapsed + cost.elapsed,
                bytes: run.bytes.max(cost.bytes),
            };
        }
        best = Cost {
            seconds: best.seconds.min(run.seconds),
            elapsed: best.elapsed.min(run.elapsed),
            bytes: best.bytes.min(run.bytes),
        };
        spent += run.seconds;
        if spent > patience {
            break;
        }
    }
    Ok(Some(best))
}

/// The steps that `run`, an `altitude run --count`, reports, and what the program prints.
pub(super) fn steps(run: &mut Command) -> Result<(u64, String)> {
    let output = run.output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    match report.split_whitespace().next().and_then(|count| count.parse().ok()) {
        Some(count) if output.status.success() => Ok((count, String::from_utf8(output.stdout)?)),
        _ => Err(format!("{run:?} ended with {}\n{report}", output.status).into()),
    }
}

/// The first of `programs` that is installed.
pub(super) fn installed(programs: &[&'static str]) -> Option<&'static str> {
    let answers = |program: &&str| Command::new(program).arg("--version").output().is_ok();
    programs.iter().copied().find(answers)
}

/// `command` without folders, cut to fit on a line.
fn summary(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words = words.map(|word| Path::new(word).file_name().unwrap_or(word).to_string_lossy());
    format!("{:.70}", words.collect::<Vec<_>>().join(" "))
}

fn once(command: &Command, limit: f64) -> Result<Option<Cost>> {
    show_progress(&format!("timing {}", summary(command)));
    let start = Instant::now();
    // A resource limit is inherited, so it also stops the compiler behind a compiler driver.
    let mut child = Command::new("sh")
        .args(["-c", &format!(r#"ulimit -t {limit}; exec "$@""#), "sh"])
        .arg(command.get_program())
        .args(command.get_args())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut complaints = Vec::new();
    child.stderr.take().expect("it is piped").read_to_end(&mut complaints)?;
    let ResUse { status, rusage } = child.wait4()?;
    show_progress("");

    let seconds = (rusage.utime + rusage.stime).as_secs_f64();
    if status.success() {
        Ok(Some(Cost {
            seconds,
            elapsed: start.elapsed().as_secs_f64(),
            bytes: rusage.maxrss as f64,
        }))
    } else if seconds > 0.9 * limit {
        // The limit counts clock ticks, and so may strike a little early.
        Ok(None)
    } else {
        let complaints = String::from_utf8_lossy(&complaints);
        Err(format!("{command:?} ended with {status}\n{complaints}").into())
    }
}

//! Running a project's own tests. A failure is Altitude's only if gcc's build passes that test.

use std::fs;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use super::logged;
use super::table::Tests;
use super::tree::Tree;
use crate::Result;

/// How long all the tests of a project may take.
const BUDGET: Duration = Duration::from_secs(20 * 60);
/// One test that takes longer than this is taken to hang.
const LONGEST_TEST: Duration = Duration::from_secs(5 * 60);

/// What became of tests that were run one by one. The rest were skipped, or found no time.
#[derive(Default)]
struct Outcomes<'a> {
    passed: Vec<&'a str>,
    failed: Vec<&'a str>,
}

/// Tests the build in `own`, and says how that went. `peer` is built if there is a failure.
pub(super) fn test(own: &Tree<'_>, peer: &Tree<'_>) -> Result<String> {
    match own.project.tests {
        Tests::Suite(script) => {
            let Err(failure) = run_suite(own, script) else { return Ok("its tests pass".into()) };
            // A suite that fails for gcc too may hide any fault, so that is no success either.
            match peer.build().and_then(|()| run_suite(peer, script)) {
                Ok(()) => Err(format!("only with Altitude, {failure}").into()),
                Err(other) => Err(format!("{failure}; with gcc too, {other}").into()),
            }
        }
        Tests::Each { list, run, skipped } => {
            let names = own.output(list)?;
            let names: Vec<_> = names.lines().collect();
            let Outcomes { passed, failed } = run_each(own, &names, run, skipped);
            let (mut faults, mut shared) = (Vec::new(), 0);
            if !failed.is_empty() {
                peer.build()?;
                let with_gcc = run_each(peer, &failed, run, skipped);
                // Only gcc's own failure excuses one, and not that it found no time for the test.
                faults
                    .extend(failed.iter().copied().filter(|name| !with_gcc.failed.contains(name)));
                shared = with_gcc.failed.len();
            }
            let counts = format!(
                "{} passed, {} failed, {shared} failed with gcc too, {} not run",
                passed.len(),
                faults.len(),
                names.len() - passed.len() - failed.len()
            );
            if faults.is_empty() && !passed.is_empty() {
                return Ok(counts);
            }
            Err(format!("{counts}: {} (see {})", faults.join(" "), own.folder.display()).into())
        }
    }
}

fn run_suite(tree: &Tree<'_>, script: &str) -> Result<()> {
    tree.announce("test");
    logged(&mut tree.limited(script, BUDGET), &tree.log("test"))
}

/// Runs `script` for each of `names` in order, until the budget is spent.
fn run_each<'a>(tree: &Tree<'_>, names: &[&'a str], script: &str, skipped: &str) -> Outcomes<'a> {
    const UNPOISONED: &str = "nothing panics with the lock";
    let deadline = Instant::now() + BUDGET;
    let time_left = || deadline.checked_duration_since(Instant::now());
    let (queue, outcomes) = (Mutex::new(names.iter()), Mutex::new(Outcomes::default()));
    let next = || queue.lock().expect(UNPOISONED).next().copied();
    let work = || {
        while let (Some(name), Some(time)) = (next(), time_left()) {
            tree.announce(name);
            let (mut command, log) = (tree.limited(script, time.min(LONGEST_TEST)), tree.log(name));
            let has_succeeded = logged(command.env("TEST", name), &log).is_ok();
            let printed = fs::read(log).unwrap_or_default();
            let mut outcomes = outcomes.lock().expect(UNPOISONED);
            if has_succeeded && !String::from_utf8_lossy(&printed).contains(skipped) {
                outcomes.passed.push(name);
            } else if !has_succeeded && time_left().is_some() {
                outcomes.failed.push(name);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..tree.jobs {
            scope.spawn(work);
        }
    });
    outcomes.into_inner().expect(UNPOISONED)
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::{env, fs, process};

    use super::super::table::{MAKE, Project, Tests};
    use super::super::tree::Tree;

    /// The verdict on `tests`, in which `CC` is `own` or `peer`, and whether the peer was built.
    fn verdict(name: &'static str, tests: Tests) -> (Result<String, String>, bool) {
        let builds = env::temp_dir().join(format!("xtask-{}-{name}", process::id()));
        let project = Project { name, build: "touch built", tests, ..MAKE };
        let [own, peer] =
            ["own", "peer"].map(|label| Tree::new(&builds, &project, label, Path::new(label), 2));
        for tree in [&own, &peer] {
            fs::create_dir_all(tree.top()).unwrap();
        }
        let verdict = super::test(&own, &peer).map_err(|error| error.to_string());
        let is_built = peer.top().join("built").exists();
        fs::remove_dir_all(&builds).unwrap();
        (verdict, is_built)
    }

    #[test]
    fn a_test_that_fails_with_gcc_too_is_counted_apart() {
        let run = "case $TEST-$CC in broken-* | fault-own) exit 1;; idle-*) echo SKIP;; esac";
        let each = |list| Tests::Each { list, run, skipped: "SKIP" };
        let counts = |text: &str| Ok(text.to_owned());
        assert_eq!(
            verdict("clean", each("echo good; echo idle")),
            (counts("1 passed, 0 failed, 0 failed with gcc too, 1 not run"), false)
        );
        assert_eq!(
            verdict("excused", each("echo good; echo broken")),
            (counts("1 passed, 0 failed, 1 failed with gcc too, 0 not run"), true)
        );
        let error = verdict("faulty", each("echo good; echo broken; echo fault")).0.unwrap_err();
        assert!(error.starts_with("1 passed, 1 failed, 1 failed with gcc too, 0 not run: fault"));
        assert!(verdict("empty", each("true")).0.is_err());
    }

    #[test]
    fn a_suite_must_pass_whatever_gcc_does() {
        assert_eq!(verdict("passing", Tests::Suite("true")), (Ok("its tests pass".into()), false));
        let error = |name, script| verdict(name, Tests::Suite(script)).0.unwrap_err();
        assert!(error("own", "test $CC = peer").starts_with("only with Altitude"));
        assert!(error("both", "false").contains("with gcc too"));
    }
}

//! A copy of a project's sources, in which one compiler builds it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::table::Project;
use super::{debian, logged, make_empty};
use crate::compilers::printed;
use crate::{Result, show_progress};

pub(super) struct Tree<'a> {
    pub(super) project: &'a Project,
    pub(super) compiler: &'a Path,
    pub(super) jobs: usize,
    /// What the compiler is called in messages.
    label: &'a str,
    /// Holds the copy and the logs.
    pub(super) folder: PathBuf,
}

impl<'a> Tree<'a> {
    /// The tree of `project` for the compiler `label`, which lies under `builds`.
    pub(super) fn new(
        builds: &Path,
        project: &'a Project,
        label: &'a str,
        compiler: &'a Path,
        jobs: usize,
    ) -> Self {
        let folder = builds.join(project.name).join(label);
        Self { project, compiler, jobs, label, folder }
    }

    /// Starts again from the sources, and runs the project's configuration if it has one.
    pub(super) fn configure(&self) -> Result<()> {
        self.announce("fetch");
        let sources = debian::sources(self.project)?;
        make_empty(&self.folder)?;
        // The times must be kept, or make would generate the build system again.
        printed(Command::new("cp").arg("-a").arg(sources).arg(self.top()))?;
        match &self.project.configure {
            Some(configure) => self.step("configure", configure.command),
            None => Ok(()),
        }
    }

    /// As [`Self::configure`], unless that has been done with the same compiler and recipe.
    pub(super) fn configure_once(&self) -> Result<()> {
        let version = String::from_utf8(printed(Command::new(self.compiler).arg("--version"))?)?;
        let (recipe, stamp) = (format!("{version}{:?}", self.project), self.folder.join("stamp"));
        if !fs::read_to_string(&stamp).is_ok_and(|last| last == recipe) {
            self.configure()?;
            fs::write(stamp, recipe)?;
        }
        Ok(())
    }

    pub(super) fn build(&self) -> Result<()> {
        self.step("build", self.project.build)
    }

    /// The file for what is printed in the step `name`.
    pub(super) fn log(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{}.log", name.replace('/', "-")))
    }

    /// What `script` prints.
    pub(super) fn output(&self, script: &str) -> Result<String> {
        let output = printed(self.prepare(Command::new("sh").args(["-c", script])))?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// The command that runs `script`, and ends it with all its children after `limit`.
    pub(super) fn limited(&self, script: &str, limit: Duration) -> Command {
        let mut command = Command::new("timeout");
        // To `timeout`, no time at all means no limit.
        command.arg("--kill-after=10").arg((limit.as_secs() + 1).to_string());
        self.prepare(command.args(["sh", "-c", script]));
        command
    }

    pub(super) fn announce(&self, step: &str) {
        show_progress(&format!("{} with {}: {step}", self.project.name, self.label));
    }

    fn step(&self, name: &str, script: &str) -> Result<()> {
        self.announce(name);
        logged(self.prepare(Command::new("sh").args(["-c", script])), &self.log(name))
    }

    pub(super) fn top(&self) -> PathBuf {
        self.folder.join(self.project.name)
    }

    fn prepare<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let jobs = self.jobs.to_string();
        command.current_dir(self.top()).env("CC", self.compiler).env("CFLAGS", "-O2");
        command.env_remove("CPPFLAGS").env_remove("LDFLAGS").env("LC_ALL", "C.UTF-8");
        // A project that asks git for its version must not find the repository around `target`.
        command.env("GIT_CEILING_DIRECTORIES", &self.folder);
        command.env("MAKEFLAGS", format!("-j{jobs}")).env("JOBS", jobs)
    }
}

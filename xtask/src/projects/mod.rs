//! Real projects must build with their own build systems, unmodified, and pass their own tests.

mod debian;
mod findings;
mod table;
mod testing;
mod tree;

use std::ffi::OsString;
use std::fs::{self, File};
use std::num::NonZeroUsize;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use self::table::{Group, PROJECTS, Project};
use self::tree::Tree;
use crate::compilers::printed;
use crate::{Result, release_binary, show_progress, target_directory};

/// Where Debian's package puts it. The whole path can be told from other words in what is found.
const GCC: &str = "/usr/bin/gcc";
/// How many of the differences in a configuration are shown. A file has them all.
const MOST_SHOWN: usize = 12;

/// What a command line asks for.
#[derive(Debug)]
pub(crate) struct Request {
    projects: Vec<&'static Project>,
    /// What stands in for the release build of `altitude-cc`.
    compiler: Option<PathBuf>,
    jobs: NonZeroUsize,
}

impl Request {
    pub(crate) fn parse(args: &[OsString]) -> std::result::Result<Self, String> {
        let jobs = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let mut request = Self { projects: Vec::new(), compiler: None, jobs };
        let members = |group| PROJECTS.iter().filter(move |project| project.group <= group);
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let mut value = || args.next().ok_or(format!("`{}` needs a value", arg.display()));
            match &*arg.to_string_lossy() {
                "--quick" => request.projects.extend(members(Group::Quick)),
                "--cc" => request.compiler = Some(value()?.into()),
                "--jobs" => {
                    let jobs = value()?.to_string_lossy().parse();
                    request.jobs = jobs.map_err(|_| "`--jobs` takes a positive number")?;
                }
                name => request.projects.push(named(name)?),
            }
        }
        if request.projects.is_empty() {
            request.projects.extend(members(Group::Usual));
        }
        Ok(request)
    }
}

fn named(name: &str) -> std::result::Result<&'static Project, String> {
    PROJECTS.iter().find(|project| project.name == name).ok_or_else(|| {
        let names: Vec<_> = PROJECTS.iter().map(|project| project.name).collect();
        format!("there is no project `{name}`; choose from {}", names.join(", "))
    })
}

pub(crate) fn run(request: &Request) -> Result<()> {
    let compiler = match &request.compiler {
        Some(path) => path::absolute(path)?,
        None => release_binary()?.with_file_name("altitude-cc"),
    };
    printed(Command::new(&compiler).arg("--version"))?;
    debian::install_dependencies(&request.projects)?;
    let (builds, mut failed) = (folder("builds")?, Vec::new());
    for project in &request.projects {
        let (start, jobs) = (Instant::now(), request.jobs.get());
        let own = Tree::new(&builds, project, "altitude", &compiler, jobs);
        let peer = Tree::new(&builds, project, "gcc", Path::new(GCC), jobs);
        let mut differences = Vec::new();
        let outcome = configure(&own, &peer).and_then(|found| {
            differences = found;
            own.build()?;
            testing::test(&own, &peer)
        });
        show_progress("");
        let (name, seconds) = (project.name, start.elapsed().as_secs());
        match outcome {
            Ok(summary) => println!("ok      {name:10} {seconds:4} s  {summary}"),
            Err(error) => {
                println!("FAILED  {name:10} {seconds:4} s  {error}");
                failed.push(name);
            }
        }
        show_differences(&differences, &own.log("differences"))?;
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("failed: {}", failed.join(", ")).into()) }
}

/// Configures both trees, gcc's only once, and gives the differences in what was found.
fn configure(own: &Tree<'_>, peer: &Tree<'_>) -> Result<Vec<String>> {
    own.configure()?;
    peer.configure_once()?;
    match &own.project.configure {
        Some(configure) => findings::differences(own, peer, configure.findings),
        None => Ok(Vec::new()),
    }
}

fn show_differences(differences: &[String], file: &Path) -> Result<()> {
    if differences.is_empty() {
        return Ok(());
    }
    fs::write(file, differences.join("\n") + "\n")?;
    let count = differences.len();
    println!("        {count} findings differ from gcc's (see {})", file.display());
    for difference in differences.iter().take(MOST_SHOWN) {
        println!("          {difference:.120}");
    }
    Ok(())
}

/// The folder `name` of this task in the target directory, as the tools that run in it will spell it.
fn folder(name: &str) -> Result<PathBuf> {
    let folder = target_directory()?.join("projects").join(name);
    fs::create_dir_all(&folder)?;
    Ok(fs::canonicalize(folder)?)
}

fn make_empty(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// Runs `command`, with all that it prints going to `log`, which is named after the step.
fn logged(command: &mut Command, log: &Path) -> Result<()> {
    let file = File::create(log)?;
    let status = command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).status();
    let program = command.get_program().display();
    if status.map_err(|error| format!("cannot run {program}: {error}"))?.success() {
        return Ok(());
    }
    let step = log.file_stem().unwrap_or_default().display();
    Err(format!("the {step} step fails (see {})", log.display()).into())
}

#[cfg(test)]
mod tests {
    use super::Request;

    fn chosen(line: &str) -> Result<Vec<&'static str>, String> {
        let args: Vec<_> = line.split_whitespace().map(Into::into).collect();
        Ok(Request::parse(&args)?.projects.iter().map(|project| project.name).collect())
    }

    #[test]
    fn the_long_projects_run_only_when_named() {
        let usual = chosen("--jobs 3").unwrap();
        assert!(usual.contains(&"zlib") && usual.contains(&"cjson") && !usual.contains(&"git"));
        assert_eq!(chosen("--quick git").unwrap(), ["cjson", "jansson", "libpsl", "git"]);
    }

    #[test]
    fn mistakes_are_named() {
        assert!(chosen("zlob").unwrap_err().starts_with("there is no project `zlob`"));
        assert_eq!(chosen("--cc").unwrap_err(), "`--cc` needs a value");
        assert_eq!(chosen("--jobs 0").unwrap_err(), "`--jobs` takes a positive number");
    }
}

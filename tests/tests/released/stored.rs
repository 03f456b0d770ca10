//! Files that a release wrote or read.

use std::fs;
use std::path::{Path, PathBuf};

use altitude_driver::base::Sources;
use altitude_driver::machine::Host;
use altitude_driver::{
    Compilation, Format, Language, Level, Program, ReadOptions, Registry, Stage, ViewOptions,
    render,
};
use serde_json::Value;

fn files(extension: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/files");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    assert!(!paths.is_empty(), "no .{extension} files");
    paths
}

fn open(path: &Path, level: Level, sources: &mut Sources) -> Compilation<'static> {
    let program = Program::open(sources, path, Language::of(path).unwrap(), &ReadOptions::new());
    let program = program.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    Compilation::new(program, Registry::new().preset(level)).with_verification(true)
}

#[test]
fn programs_print_what_they_did() {
    for path in ["src", "lir", "ssa"].into_iter().flat_map(files) {
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        for level in [Level::O0, Level::O2] {
            let (mut compilation, mut output) =
                (open(&path, level, &mut Sources::new()), Vec::new());
            compilation.advance(Stage::Optimized).unwrap().run(Host::new(&mut output)).unwrap();
            assert_eq!(String::from_utf8(output).unwrap(), expected, "{}", path.display());
        }
    }
}

/// `NAME.json` has views of `NAME.src`. What is in them may improve, but no field may go.
#[test]
fn json_views_keep_their_fields() {
    for path in files("json") {
        let stored: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let views = stored["views"].as_array().unwrap().iter();
        let views = views.map(|view| view["view"].as_str().unwrap().parse().unwrap());
        let options = ViewOptions::new(views.collect()).with_format(Format::Json);
        let mut sources = Sources::new();
        let mut compilation = open(&path.with_extension("src"), Level::O1, &mut sources);
        let fresh = render(&mut compilation, &sources, &options).unwrap();
        let fresh: Value = serde_json::from_slice(&fresh).unwrap();

        assert_eq!(fresh["version"], stored["version"]);
        let (had, has) = (fields("", &stored), fields("", &fresh));
        let lost: Vec<_> = had.iter().filter(|field| !has.contains(field)).collect();
        assert!(lost.is_empty(), "{lost:#?}");
    }
}

/// The path and the kind of each leaf of `value`, without positions in arrays.
fn fields(path: &str, value: &Value) -> Vec<String> {
    let path = format!("{path}{}", value["view"].as_str().unwrap_or_default());
    let mut all = match value {
        Value::Null => Vec::new(),
        Value::Bool(_) => vec![format!("{path}: bool")],
        Value::Number(_) => vec![format!("{path}: number")],
        Value::String(_) => vec![format!("{path}: string")],
        Value::Array(items) => {
            items.iter().flat_map(|item| fields(&format!("{path}[]"), item)).collect()
        }
        Value::Object(members) => members
            .iter()
            .flat_map(|(key, member)| fields(&format!("{path}.{key}"), member))
            .collect(),
    };
    all.sort();
    all.dedup();
    all
}

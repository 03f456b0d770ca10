//! The outputs and pictures shown in the README and the manual are those of today's command.
//! `UPDATE_EXPECT=1 cargo test` rewrites them.

use expect_test::expect_file;

use crate::{altitude, root, transcript};

/// `page`, with what follows each `$ altitude …` in a console block replaced by what it prints.
fn refreshed(page: &str) -> String {
    let (mut fresh, mut in_console) = (String::new(), false);
    for line in page.lines() {
        if line.starts_with("```") {
            in_console = line == "```console";
        } else if in_console && !line.starts_with("$ ") {
            continue;
        }
        fresh += &format!("{line}\n");
        if let Some(words) = line.strip_prefix("$ altitude ").filter(|_| in_console) {
            fresh += &transcript(&altitude(&root(), words));
        }
    }
    fresh
}

#[test]
fn transcripts_are_current() {
    let manual = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in manual
        .filter(|path| path.extension() == Some("md".as_ref()))
        .chain([root().join("README.md")])
    {
        expect_file![&page].assert_eq(&refreshed(&std::fs::read_to_string(&page).unwrap()));
    }
}

/// A picture is linked as `![…](images/name.svg "altitude pipeline …")`: its title makes it.
#[test]
fn pictures_are_current() {
    let docs = root().join("docs");
    let tour = std::fs::read_to_string(docs.join("tour.md")).unwrap();
    let links = tour.lines().filter_map(|line| {
        line.split_once("](images/")?.1.strip_suffix("\")")?.split_once(" \"altitude ")
    });
    for (file, words) in links.clone() {
        expect_file![docs.join("images").join(file)]
            .assert_eq(&transcript(&altitude(&root(), words)));
    }
    assert_eq!(links.count(), std::fs::read_dir(docs.join("images")).unwrap().count());
}

/// A guide's code is compiled and tested as the example that it quotes.
#[test]
fn guides_quote_their_examples() {
    let read = |path: String| std::fs::read_to_string(root().join(path)).unwrap();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for (topic, home) in [("language", "jit"), ("pass", "driver")] {
        let guide = read(format!("docs/own-{topic}.md"));
        let example = words(&read(format!("crates/{home}/examples/own_{topic}.rs")));
        let quotations: Vec<_> = guide.split("```rust").skip(1).collect();
        assert!(!quotations.is_empty());
        for quotation in quotations {
            let code = quotation.split_once("```").unwrap().0;
            assert!(example.contains(&words(code)), "own_{topic}.rs no longer has{code}");
        }
    }
}

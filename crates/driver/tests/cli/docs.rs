//! The outputs and pictures shown in the README and the manual are those of today's command.
//! `UPDATE_EXPECT=1 cargo test` rewrites them.

use std::path::PathBuf;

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

/// The README and the pages of the manual, each with its text.
fn pages() -> Vec<(PathBuf, String)> {
    ["docs", "docs/guide", "docs/reference"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(root().join(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("md".as_ref()))
        .chain([root().join("README.md")])
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn transcripts_are_current() {
    for (page, text) in pages() {
        expect_file![&page].assert_eq(&refreshed(&text));
    }
}

#[test]
fn the_manual_is_short() {
    let words: usize = pages().iter().map(|(_, text)| text.split_whitespace().count()).sum();
    assert!(words < 30_000, "{words} words: what only a maintainer needs belongs in its module");
}

/// How a link names the heading on `line`, if there is one.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    Some(title.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', ""))
}

#[test]
fn links_lead_somewhere() {
    for (page, text) in pages() {
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', ' ']).next()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading =
                |text: String| text.lines().filter_map(anchor).any(|it| it == heading);
            let is_there = target.exists()
                && (heading.is_empty() || std::fs::read_to_string(&target).is_ok_and(has_heading));
            assert!(is_there || link.starts_with("https:"), "{}: {link}", page.display());
        }
    }
}

/// A picture is linked as `![…](images/name.svg "altitude pipeline …")`: its title makes it.
#[test]
fn pictures_are_current() {
    let docs = root().join("docs/guide");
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
        let guide = read(format!("docs/guide/own-{topic}.md"));
        let example = words(&read(format!("crates/{home}/examples/own_{topic}.rs")));
        let quotations: Vec<_> = guide.split("```rust").skip(1).collect();
        assert!(!quotations.is_empty());
        for quotation in quotations {
            let code = quotation.split_once("```").unwrap().0;
            assert!(example.contains(&words(code)), "own_{topic}.rs no longer has{code}");
        }
    }
}

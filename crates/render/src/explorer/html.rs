//! The one file: the markup, styles and script in `page/`, and the content.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;

const BODY: &str = include_str!("../../page/body.html");
const STYLES: [&str; 5] = [
    include_str!("../../page/frame.css"),
    include_str!("../../page/panes.css"),
    include_str!("../../page/story.css"),
    include_str!("../../page/code.css"),
    include_str!("../../page/live.css"),
];

/// The modules of the script, each after those that it imports. They are joined into one, so no two
/// may declare the same name, and each import must stand on one line.
const MODULES: &[&str] = &[
    include_str!("../../page/dom.js"),
    include_str!("../../page/address.js"),
    include_str!("../../page/sources.js"),
    include_str!("../../page/data.js"),
    include_str!("../../page/tokens.js"),
    include_str!("../../page/selection.js"),
    include_str!("../../page/sheet.js"),
    include_str!("../../page/graph.js"),
    include_str!("../../page/steps.js"),
    include_str!("../../page/saving.js"),
    include_str!("../../page/modes.js"),
    include_str!("../../page/pane.js"),
    include_str!("../../page/source-pane.js"),
    include_str!("../../page/remarks.js"),
    include_str!("../../page/story.js"),
    include_str!("../../page/passes.js"),
    include_str!("../../page/picker.js"),
    include_str!("../../page/controls.js"),
    include_str!("../../page/shelf.js"),
    include_str!("../../page/explorer.js"),
    include_str!("../../page/keys.js"),
];

/// The browser is to fetch nothing, whatever the page holds, but what `connections` allows.
fn head(connections: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'{connections}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Altitude</title>
<style>
{}</style>
{BODY}"#,
        STYLES.concat()
    )
}

/// The end of a page, whose script has the `own` modules after the common ones.
fn script(own: &[&str]) -> String {
    let lines = MODULES.iter().chain(own).flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    format!("<script type=\"module\">\n{script}</script>\n</html>\n")
}

/// The page that asks its server for its content, whenever the file that it shows has changed.
pub fn watching_page() -> String {
    let own = [include_str!("../../page/live.js"), include_str!("../../page/watch.js")];
    head("; connect-src 'self'") + &script(&own)
}

/// The page with the JSON of its `index` and its `functions`. Neither can end its element: the
/// first is left without a `<`, and the others are deflated and written in Base64.
pub(super) fn page(index: &str, functions: &[String]) -> String {
    const COMPRESSION: u8 = 6;
    let index = index.replace('<', "\\u003c");
    let pack = |json: &String| {
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), COMPRESSION);
        format!(
            "<script type=\"text/plain\" class=\"function\">{}</script>\n",
            STANDARD.encode(packed)
        )
    };
    let functions: String = functions.par_iter().map(pack).collect();
    let (head, script) = (head(""), script(&[include_str!("../../page/main.js")]));
    format!(
        "{head}<script type=\"application/json\" id=\"index\">{index}</script>\n{functions}{script}"
    )
}

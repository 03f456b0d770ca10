//! The one file: the markup, styles and script in `page/`, and the content.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;

const BODY: &str = include_str!("../../page/body.html");
const STYLES: [&str; 3] = [
    include_str!("../../page/frame.css"),
    include_str!("../../page/panes.css"),
    include_str!("../../page/code.css"),
];

/// The modules of the script, each after those that it imports. They are joined into one, so no two
/// may declare the same name, and each import must stand on one line.
const MODULES: [&str; 14] = [
    include_str!("../../page/dom.js"),
    include_str!("../../page/sources.js"),
    include_str!("../../page/data.js"),
    include_str!("../../page/tokens.js"),
    include_str!("../../page/selection.js"),
    include_str!("../../page/sheet.js"),
    include_str!("../../page/graph.js"),
    include_str!("../../page/pane.js"),
    include_str!("../../page/source-pane.js"),
    include_str!("../../page/passes.js"),
    include_str!("../../page/picker.js"),
    include_str!("../../page/explorer.js"),
    include_str!("../../page/keys.js"),
    include_str!("../../page/main.js"),
];

/// The browser is to fetch nothing, whatever the page holds.
const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Altitude</title>
"#;

/// The page with the JSON of its `index` and its `functions`. Neither can end its element: the
/// first is left without a `<`, and the others are deflated and written in Base64.
pub(super) fn page(index: &str, functions: &[String]) -> String {
    const COMPRESSION: u8 = 6;
    let (styles, index) = (STYLES.concat(), index.replace('<', "\\u003c"));
    let pack = |json: &String| {
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), COMPRESSION);
        format!(
            "<script type=\"text/plain\" class=\"function\">{}</script>\n",
            STANDARD.encode(packed)
        )
    };
    let functions: String = functions.par_iter().map(pack).collect();
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    format!(
        "{HEAD}<style>\n{styles}</style>\n{BODY}\
         <script type=\"application/json\" id=\"index\">{index}</script>\n\
         {functions}<script type=\"module\">\n{script}</script>\n</html>\n"
    )
}

//! C without a preprocessor, explored with the steps of its views, and text that knows its source.

use altitude_driver::base::{Lines, Sources, Span};
use altitude_driver::{Compilation, Explorer, Language, Level, Program, ReadOptions, Registry};
use altitude_render::explorer::{Function, Listing, Page, Row, View};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sources, options) = (Sources::new(), ReadOptions::new().without_preprocessor());
    let text = "int twice(int x) { return x + x; /* a comment */ }";
    let program = Program::read(&mut sources, "a.c", text.into(), Language::C, &options)?;
    let page = |explorer: Explorer<'_>| {
        let mut compilation = Compilation::new(program.clone(), Registry::new().preset(Level::O1));
        explorer.explore(&mut compilation, &sources).map(|page| page.html().len())
    };
    assert!(page(Explorer::new("a.c").with_steps(true))? > page(Explorer::new("a.c"))?);

    let directive = "#include <stdio.h>".into();
    let refusal = Program::read(&mut Sources::new(), "b.c", directive, Language::C, &options);
    assert_eq!(refusal.map(drop).map_err(|error| error.status()), Err(3));

    let mut page = Page::new(&sources, "a.c");
    let view = View::new("code", "as written").with_summary("one line for each instruction");
    let mut twice = Function::new("twice");
    twice.show(page.add_view(view), Listing::new([Row::new("t = x + x", Span::new(26, 31))]));
    page.add_function(twice);
    assert!(page.finish().html().contains("one line for each instruction"));

    let lines = Lines::new("t = x + x\n", [Span::new(26, 31)]);
    assert_eq!((lines.text(), lines.spans()), ("t = x + x\n", &[Span::new(26, 31)][..]));
    Ok(())
}

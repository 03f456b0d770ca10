//! The pass manager with a pass of one's own, the guard, a view, a report and native code.

use altitude_driver::base::{Sources, Span};
use altitude_driver::machine::Host;
use altitude_driver::{
    Altitude, Compilation, Format, Guard, Language, Level, ObjectOptions, Pass, Program,
    ReadOptions, Registry, Reporter, Stage, Target, Trace, Verdict, ViewOptions, render,
};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (text, options) = ("function cube(x): return x * x * x", ReadOptions::new());
    let mut sources = Sources::new();
    let program = Program::read(&mut sources, "cube.src", text.into(), Language::Src, &options)?;

    let mut registry = Registry::new();
    let count = Pass::on_ssa("count", |function, context| {
        context.remarks().note(Span::NONE, || format!("{} block", function.blocks().len()));
    });
    registry.register(count.with_summary("count blocks").after("dce", "dead ones do not count"))?;
    assert_eq!(registry.pipeline(["count"]).map(drop).map_err(|error| error.status()), Err(2));

    let (mut log, mut output) = (Vec::new(), Vec::new());
    let mut compilation = Compilation::new(program.clone(), registry.pipeline(["dce", "count"])?)
        .with_verification(true)
        .with_remarks(true)
        .with_trace(Trace::All, None, &mut log);
    compilation.advance(Stage::Optimized)?.run(Host::new(&mut output).with_args(["3"]))?;
    assert_eq!((compilation.ir().altitude(), &output[..]), (Altitude::Ssa, &b"27\n"[..]));
    assert!(compilation.remarks().iter().any(|it| (it.pass(), it.text()) == ("count", "1 block")));
    assert!(compilation.timings().any(|(step, _)| step == "dce"));
    drop(compilation);
    assert!(String::from_utf8(log)?.contains("after count"));

    let optimizing =
        || Compilation::new(program.clone(), registry.preset_for(Level::O2, Target::Machine));
    let verdict = Guard::new().with_args(["4"]).with_fuel(1000).validate(&mut optimizing())?;
    assert!(matches!(verdict, Verdict::Sound { behaviour, .. } if behaviour.output() == b"64\n"));
    let view = ViewOptions::new(vec!["cfg".parse()?]).with_format(Format::Svg);
    assert!(String::from_utf8(render(&mut optimizing(), &sources, &view)?)?.contains("<svg"));
    assert!(optimizing().object(&sources, ObjectOptions::new())?.starts_with(b"\x7fELF"));

    let (mut sources, mut report) = (Sources::new(), Vec::new());
    let wrong = Program::read(&mut sources, "a.src", "x = (".into(), Language::Src, &options);
    Reporter::new(&sources)
        .with_colour(false)
        .error(&wrong.err().ok_or("it is open")?, &mut report)?;
    assert!(String::from_utf8(report)?.contains("a.src:1:"));
    Ok(())
}

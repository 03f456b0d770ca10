//! Sections, aliases, inline assembly, 80-bit floats and the stack guard.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use altitude_driver::base::{
    Alias, Assembly, Binding, Extended, Fragment, Linkage, Sources, Span, StackGuard, Symbol, Type,
};
use altitude_driver::{
    Compilation, Language, Level, ObjectOptions, Program, ReadOptions, Registry,
};

type Outcome = Result<(), Box<dyn std::error::Error>>;

const TEXT: &str = include_str!("../files/linking.lir");

#[test]
fn what_the_linker_acts_on() -> Outcome {
    let mut module = altitude_lir::parse(TEXT)?;
    let declarations = module.declarations_mut();
    let find = |name| declarations.find(name).ok_or(name);
    let (counter, second, main) = (find("counter")?, find("same_counter")?, find("main")?);
    assert_eq!(Vec::from_iter(declarations.aliases()), [(second, Alias::new(counter, false))]);
    assert_eq!(declarations.linker_linkage(second), Linkage::Export);
    assert_eq!(declarations.binding(find("strlen")?), Binding::default().with_foreign(true));
    assert_eq!((declarations.constructors().len(), declarations.destructors().len()), (1, 0));
    assert!(declarations.refuse_linking("my target").is_err());
    let Symbol::Function(function) = main else { return Err("no function".into()) };
    assert_eq!(declarations.function(function).stack_guard(), StackGuard::IfExposed);

    declarations.set_alias(second, Alias::new(counter, true));
    declarations.set_section(main, ".text.hot");
    declarations.add_assembly(".ident \"mine\"", Span::NONE);
    let text = altitude_lir::print(&module).to_string();
    let module = altitude_lir::parse(&text)?;
    assert_eq!(altitude_lir::print(&module).to_string(), text);
    let (declarations, main) = (module.declarations(), module.declarations().find("main"));
    assert_eq!(declarations.section(main.ok_or("no main")?), Some(&".text.hot".into()));
    assert!(declarations.aliases().all(|(_, alias)| alias.is_internal()));
    assert_eq!(&*declarations.assembly()[0].0, ".ident \"mine\"");
    Ok(())
}

#[test]
fn inline_assembly() -> Outcome {
    let code = Assembly::new("inc %0").with_output("r", Type::I32).with_input("0");
    assert_eq!(code.fragments().ok_or("malformed")?[0], Fragment::Text("inc "));
    assert_eq!((code.template(), code.outputs().len(), code.inputs().len()), ("inc %0", 1, 1));
    assert_eq!(code.with_clobber("rcx").clobbers().len(), 1);
    assert_eq!(Extended::Add.operand_types(), [Type::Ptr; 3]);

    let line = r#"y = asm(x) "inc %0", out "r" i32, in "0", clobber "rcx""#;
    let text = format!("function next(x: i32) -> i32 {{\nvar y: i32\n{line}\nreturn y\n}}");
    assert!(altitude_lir::print(&altitude_lir::parse(&text)?).to_string().contains(line));
    let (mut sources, reading) = (Sources::new(), ReadOptions::new());
    let program = Program::read(&mut sources, "a.lir", text.into(), Language::Lir, &reading)?;
    let options = ObjectOptions::new().with_own_sections(true, true);
    let mut compilation = Compilation::new(program, Registry::new().preset(Level::O1));
    let assembly = compilation.assembly(&sources, options)?;
    assert!(assembly.contains(".text.next") && assembly.contains("inc %e"));
    Ok(())
}

#[test]
fn running_the_preprocessor_as_the_front_end_does() {
    assert!(altitude_frontend_c::feature_flags().contains(&"-U__SSE2__".to_owned()));
    let verdict = altitude_frontend_c::preprocessor_verdict(ExitStatus::from_raw(0), b"note\n");
    assert_eq!(verdict, Ok("note\n".into()));
}

#[test]
fn the_c_front_end_takes_assembly_on_request() {
    let options = altitude_frontend_c::Options::new().with_assembly(true);
    let text = Some(&b"void stop(void) { __asm__(\"hlt\"); }"[..]);
    let sources = &mut Sources::new();
    assert!(altitude_frontend_c::compile("a.c".as_ref(), text, &options, None, sources).is_ok());
}

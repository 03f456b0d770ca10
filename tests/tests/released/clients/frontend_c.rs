//! A C program, and one that is refused.

use altitude_frontend_c::base::{Severity, Sources};
use altitude_frontend_c::hir::{self, machine::Host};
use altitude_frontend_c::{Options, compile};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = Options::new().with_flag("-DWHOM=\"world\"");
    let read = |text: &str| {
        compile("a.c".as_ref(), Some(text.as_bytes()), &options, None, &mut Sources::new())
    };
    let program = read("#include <stdio.h>\nint main(void) { puts(WHOM); }")
        .map_err(|mut errors| errors.remove(0))?;
    assert!(program.warnings().is_empty());
    let mut output = Vec::new();
    hir::run(program.module(), Host::new(&mut output))?;
    assert_eq!(output, b"world\n");

    let errors = read("int main(void) { __asm__(\"hlt\"); }").err().ok_or("it is assembly")?;
    assert_eq!(errors[0].severity(), Severity::Unsupported);
    Ok(())
}

//! The interpreters and the guard call a function of the host.

use altitude_driver::base::{Scalar, Sources, Type};
use altitude_driver::machine::{Host, HostCall, Stop};
use altitude_driver::{
    Compilation, Guard, Language, Level, Program, ReadOptions, Registry, Verdict,
};

const PROGRAM: &str = "
import function boxed(i64) -> ptr
function main() -> i64 {
    var box: ptr
    var x: i64
    box = call boxed(42i64)
    x = *box
    return x
}
entry main() print decimal";

fn boxed(call: &mut HostCall<'_>) -> Result<Option<Scalar>, Stop> {
    let (value, address) = (call.args()[0], call.allocate(8)?);
    call.memory().store(address.word(), Type::I64, value.word())?;
    Ok(Some(address))
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program = Program::read(
        &mut Sources::new(),
        "a.lir",
        PROGRAM.into(),
        Language::Lir,
        &ReadOptions::new(),
    )?;
    let (mut compilation, mut output) =
        (Compilation::new(program, Registry::new().preset(Level::O2)), Vec::new());
    compilation.ir().run(Host::new(&mut output).with_function("boxed", boxed))?;
    assert_eq!(output, b"42\n");

    let verdict =
        Guard::new().with_function("boxed", boxed).with_back_ends().validate(&mut compilation)?;
    assert!(
        matches!(&verdict, Verdict::Sound { behaviour, .. } if behaviour.output() == b"boxed(42)\n42\n"),
        "{verdict:?}"
    );
    Ok(())
}

//! Checked memory and fuel, for an interpreter of one's own.

use altitude_machine::base::{Declarations, Global, Symbol, Type};
use altitude_machine::{Cause, Host, Machine};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut declarations, mut output) = (Declarations::default(), Vec::new());
    let cell = declarations.add_global(Global::new("cell", 4, 4));
    let mut machine = Machine::new(&declarations, Host::new(&mut output).with_fuel(10))?;
    let address = machine.address(Symbol::Global(cell));
    machine.memory().store(address, Type::I32, 0x0403_0201)?;
    assert_eq!(machine.memory().bytes(address, 4)?, [1, 2, 3, 4]);
    let beyond = machine.memory().load(address + 4, Type::I8);
    assert_eq!(beyond.map_err(|stop| stop.cause()), Err(Cause::Undefined));
    assert_eq!(machine.spend(11).map_err(|stop| stop.cause()), Err(Cause::OutOfFuel));
    Ok(())
}

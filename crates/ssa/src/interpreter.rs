//! Executes SSA form. On the way along an edge, the phis at its end all take their operands at once.

use altitude_base::Id;
use altitude_lir::common::{EdgeCopy, execute};
use altitude_machine::{Exit, Host, Stop};

use crate::{Function, Module, Value, verify};

/// Verifies `module` and runs it from its entry.
pub fn run(module: &Module, host: Host<'_>) -> Result<Exit, Stop> {
    verify(module)?;
    execute(module, host, phi_copies)
}

fn phi_copies(function: &Function) -> Vec<EdgeCopy<Value>> {
    let mut copies = Vec::new();
    for block in function.blocks() {
        for &phi in function.phis(block) {
            let copy = |&(from, value): &_| EdgeCopy::new(from, block, phi.index(), value);
            copies.extend(function.incoming(phi).iter().map(copy));
        }
    }
    copies
}

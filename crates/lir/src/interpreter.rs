//! Executes three-address code.

use altitude_machine::{Exit, Host, Stop};

use crate::{Module, common, verify};

/// Verifies `module` and runs it from its entry.
pub fn run(module: &Module, host: Host<'_>) -> Result<Exit, Stop> {
    verify(module)?;
    common::execute(module, host, |_| Vec::new())
}

//! Running on the Miden VM.

use altitude_backend_miden::{Cycles, Placement, compile, run};
use altitude_machine::{Exit, Host};

use crate::parallel::whole_module;
use crate::{Compilation, Error, Ir, Stage};

impl Compilation<'_> {
    /// Finishes the passes, compiles the program to Miden Assembly, and runs that on the VM.
    pub fn run_miden(
        &mut self,
        placement: Placement,
        cycles: Cycles,
        host: Host<'_>,
    ) -> Result<Exit, Error> {
        self.advance(Stage::Stack)?;
        let assembly = self.timed("miden", |ir| {
            let Ir::Stack(module) = ir else { unreachable!("it has reached the stack altitude") };
            whole_module("miden", || compile(module, placement))
        })??;
        Ok(whole_module("miden", || run(&assembly, host, cycles))??)
    }
}

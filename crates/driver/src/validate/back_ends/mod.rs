//! The last step of the guard: running what each back end makes of the optimized program.

#[cfg(feature = "native")]
mod native;
mod probes;
#[cfg(all(test, feature = "native", feature = "wasmi"))]
mod tests;
#[cfg(feature = "wasmi")]
mod wasm;

use std::fmt::Debug;
use std::sync::Arc;

use altitude_base::target::FeatureLevel;
use altitude_base::{Declarations, FuncId, Linkage, Span};
use altitude_ssa::Module;

#[cfg(feature = "native")]
pub(super) use self::native::Native;
use super::bench::Limits;
use super::blame::bisect;
use super::{Behaviour, Bench, Symptom};
use crate::{Compilation, Error};

/// A way to compile SSA form and to run the result.
pub(super) trait BackEnd: Debug + Send + Sync {
    /// Its name for `run --at`.
    fn name(&self) -> &'static str;

    /// What `module` does. A crash of the back end is an [`Error::Internal`], and any other error
    /// says that it cannot take this program.
    fn run(
        &self,
        module: &Module,
        effort: &Effort,
        bench: &Bench<'_>,
        limits: Limits,
    ) -> Result<Behaviour, Error>;

    /// The functions that its C library and the interpreters' may rightly disagree about.
    fn deviant_imports(&self) -> &'static [&'static str] {
        &[]
    }
}

/// What is asked of a back end that has an optimizer and registers of its own. By default, the least.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "native"), expect(dead_code, reason = "no back end has either"))]
pub(super) struct Effort {
    optimized: Optimized,
    /// How many of each class it may use, if not all.
    registers: Option<usize>,
    features: Option<FeatureLevel>,
}

/// Which functions a back end optimizes.
#[derive(Clone, Debug, Default)]
enum Optimized {
    #[default]
    None,
    AllBut(
        #[cfg_attr(not(feature = "native"), expect(dead_code, reason = "no optimizer"))]
        Vec<FuncId>,
    ),
}

/// A back end, as a compilation uses it.
#[derive(Clone, Debug)]
pub(super) struct Generator {
    pub(super) back_end: Arc<dyn BackEnd>,
    pub(super) effort: Effort,
}

/// Those that this build can run the code of.
pub(super) fn all() -> Vec<Arc<dyn BackEnd>> {
    vec![
        #[cfg(feature = "native")]
        Arc::new(Native),
        #[cfg(feature = "wasmi")]
        Arc::new(wasm::Wasm),
    ]
}

impl Generator {
    pub(super) fn new(back_end: Arc<dyn BackEnd>, compilation: &Compilation<'_>) -> Self {
        let optimized = if compilation.is_optimizing() {
            Optimized::AllBut(Vec::new())
        } else {
            Optimized::None
        };
        Self {
            back_end,
            effort: Effort {
                optimized,
                registers: compilation.registers,
                features: compilation.features,
            },
        }
    }

    fn optimizing(&self, optimized: Optimized) -> Self {
        let effort = Effort { optimized, ..self.effort };
        Self { back_end: self.back_end.clone(), effort }
    }

    /// What is wrong with the code for `module`, which should behave as `reference`. It is an error
    /// if there is no telling.
    pub(super) fn symptom(
        &self,
        module: &Module,
        bench: &Bench<'_>,
        reference: &Behaviour,
    ) -> Result<Option<Symptom>, Error> {
        let run = match self.back_end.run(module, &self.effort, bench, Limits::after(reference)) {
            Ok(run) => run,
            Err(Error::Internal { fault, .. }) => return Ok(Some(Symptom::Broken(fault))),
            Err(refusal) => return Err(refusal),
        };
        let Some(difference) = reference.difference_from_compiled(&run) else { return Ok(None) };
        match self.deviant_import(module.declarations()).filter(|_| reference.is_interpreted()) {
            Some(name) => Err(Error::Usage(format!("its `{name}` is not quite the interpreters'"))),
            None => Ok(Some(Symptom::Changed(difference, run))),
        }
    }

    fn deviant_import(&self, declarations: &Declarations) -> Option<&'static str> {
        let is_imported = |name: &&str| {
            declarations
                .find(name)
                .is_some_and(|symbol| declarations.linkage(symbol) == Linkage::Import)
        };
        self.back_end.deviant_imports().iter().copied().find(is_imported)
    }

    /// The function of `module` whose code makes it behave unlike `reference`, and perhaps the place.
    ///
    /// If the unoptimized code is sound, mixtures of the two tell. Otherwise there is no sound code
    /// to mix with, and the function is the one that computes the first wrong value.
    pub(super) fn culprit(
        &self,
        module: &Module,
        bench: &Bench<'_>,
        reference: &Behaviour,
    ) -> Option<(FuncId, Span)> {
        let functions: Vec<_> = module.bodies().map(|(id, _)| id).collect();
        let fails_if_first_are_optimized = |count: usize| {
            let mixture = self.optimizing(Optimized::AllBut(functions[count..].to_vec()));
            Some(mixture.symptom(module, bench, reference).ok()?.is_some())
        };
        if let Optimized::AllBut(_) = self.effort.optimized
            && let Some(position) = bisect(functions.len(), fails_if_first_are_optimized)
        {
            return Some((functions[position], Span::NONE));
        }
        probes::first_wrong_value(self, module, bench, reference)
    }
}

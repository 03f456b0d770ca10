//! The passes that are known, and the orders in which they may run.

use std::str::FromStr;

use altitude_base::target::TargetDescription;

use crate::lowering::Lowering;
use crate::{Altitude, Error, Pass, Stage, Target, passes};

/// How hard to optimize.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// No passes.
    O0,
    /// The cheap passes.
    O1,
    /// All passes.
    O2,
}

/// Passes by name: Altitude's own, and any that are registered.
#[derive(Clone, Debug)]
pub struct Registry {
    passes: Vec<Pass>,
}

/// Passes in an order that has been checked.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    passes: Vec<Pass>,
    /// A preset leaves out the passes above a program's altitude. A chosen pass must run.
    is_preset: bool,
}

impl Registry {
    /// Altitude's own passes.
    pub fn new() -> Self {
        Self { passes: passes::built_in() }
    }

    /// Adds `pass`, whose name must be new, or else that of one of Altitude's which the first release
    /// did not have. The name then means `pass`, except in the presets.
    pub fn register(&mut self, pass: Pass) -> Result<(), Error> {
        if !passes::RESERVED.contains(&pass.name()) {
            self.passes.retain(|own| !own.is_built_in || own.name() != pass.name());
        }
        // A pass may share its name with a lowering towards machine code.
        let lowerings = Stage::Tree
            .way_to(Stage::Stack)
            .into_iter()
            .flatten()
            .filter_map(|stage| stage.approach().lowering);
        let mut taken =
            self.passes.iter().map(Pass::name).chain(lowerings.map(|lowering| lowering.name()));
        if taken.any(|name| name == pass.name()) {
            return Err(Error::Usage(format!("there is a pass `{}` already", pass.name())));
        }
        self.passes.push(pass);
        Ok(())
    }

    /// All the passes.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// Checks that `name` is that of a pass or a lowering.
    pub fn check_step(&self, name: &str) -> Result<(), Error> {
        let parts: Vec<_> = self.passes.iter().flat_map(Pass::clean_up).collect();
        let steps = self.passes.iter().map(Pass::name).chain(Lowering::ALL.map(Lowering::name));
        let is_known = steps.clone().chain(parts.iter().map(Pass::name)).any(|step| step == name);
        if is_known { Ok(()) } else { Err(Error::unknown("pass", name, steps)) }
    }

    /// The pipeline of an optimization level.
    pub fn preset(&self, level: Level) -> Pipeline {
        self.preset_for(level, Target::default())
    }

    /// The pipeline of an optimization level that suits `target`.
    pub fn preset_for(&self, level: Level, target: Target) -> Pipeline {
        self.preset_on(level, target.description())
    }

    /// The same for any machine that can be described.
    pub fn preset_on(&self, level: Level, target: TargetDescription) -> Pipeline {
        let level = match level {
            Level::O0 => altitude_passes::Level::O0,
            Level::O1 => altitude_passes::Level::O1,
            Level::O2 => altitude_passes::Level::O2,
        };
        let pipeline = Self::new()
            .pipeline(altitude_passes::order(level, &target))
            .expect("the presets are in a possible order");
        Pipeline { is_preset: true, ..pipeline.with_target(target) }
    }

    /// The pipeline of the passes `names`, if they can run in that order.
    pub fn pipeline(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Pipeline, Error> {
        let mut passes = Vec::<Pass>::new();
        for name in names {
            let name = name.as_ref();
            let pass = self.passes.iter().find(|pass| pass.name() == name);
            let pass = pass
                .ok_or_else(|| Error::unknown("pass", name, self.passes.iter().map(Pass::name)))?;
            if let Some(last) = passes.last().filter(|last| last.altitude() > pass.altitude()) {
                let (high, low, last) = (pass.altitude(), last.altitude(), last.name());
                return Err(Error::Usage(format!(
                    "`{name}` works on {high}, so it must come before `{last}`, on {low}"
                )));
            }
            let has_run = |other: &str| passes.iter().any(|earlier| earlier.name() == other);
            if let Some((other, reason)) =
                pass.prerequisites.iter().find(|(other, _)| !has_run(other))
            {
                return Err(Error::Usage(format!("`{name}` must come after `{other}`: {reason}")));
            }
            passes.push(pass.clone());
        }
        Ok(Pipeline { passes, is_preset: false })
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Pipeline {
    /// Has its passes aim at `target`. That of a list of names is x86-64.
    pub fn with_target(mut self, target: TargetDescription) -> Self {
        self.passes.iter_mut().for_each(|pass| pass.target = target);
        self
    }

    /// The passes, in order.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    pub(crate) fn at(&self, altitude: Altitude) -> impl Iterator<Item = &Pass> {
        self.passes.iter().filter(move |pass| pass.altitude() == altitude)
    }

    /// Checks that a program which starts at `altitude` can go through it.
    pub(crate) fn admits(&self, altitude: Altitude) -> Result<(), Error> {
        let missed =
            self.passes.first().filter(|first| !self.is_preset && first.altitude() < altitude);
        missed.map_or(Ok(()), |pass| Err(pass.out_of_reach(altitude)))
    }
}

impl FromStr for Level {
    type Err = Error;

    /// Reads what follows `-O`. As for `cc`, `3` and `s` are accepted, and mean `2`.
    fn from_str(level: &str) -> Result<Self, Error> {
        match level {
            "0" => Ok(Self::O0),
            "1" | "g" => Ok(Self::O1),
            "2" | "3" | "s" | "z" => Ok(Self::O2),
            _ => Err(Error::unknown("level", level, ["0", "1", "2"])),
        }
    }
}

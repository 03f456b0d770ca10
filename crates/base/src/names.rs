//! Telling apart things that want the same name.

use rustc_hash::FxHashMap;

/// Hands out each name once: `x`, then `x.1`, `x.2` and so on, in constant time each.
#[derive(Clone, Debug, Default)]
pub struct UniqueNames {
    /// Each name that is taken, and the last number that was appended to it.
    taken: FxHashMap<String, u32>,
}

impl UniqueNames {
    /// Takes `wanted`, with a number if it is taken already.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.get_mut(wanted).expect("it was the first to be tried");
            *number += 1;
            name = format!("{wanted}.{number}");
        }
        self.taken.insert(name.clone(), 0);
        name
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_numbered_name_may_be_wanted_too() {
        let mut names = super::UniqueNames::default();
        let taken = ["x", "x.1", "x", "x.1"].map(|wanted| names.take(wanted));
        assert_eq!(taken, ["x", "x.1", "x.2", "x.1.1"]);
    }
}

//! Making copies one at a time that are meant to happen all at once.

use altitude_lir::{Operand, Var};
use rustc_hash::FxHashMap;

/// Orders `copies`, whose destinations differ, so that none overwrites what another has yet to
/// read. Each cycle, such as a swap, is broken with a `spare` variable like the one it is given.
pub(super) fn sequence(
    copies: &[(Var, Operand)],
    mut spare: impl FnMut(Var) -> Var,
) -> Vec<(Var, Operand)> {
    let copies = copies.iter().copied().filter(|&(dest, source)| source != dest.into());
    let mut waiting: FxHashMap<Var, Operand> = copies.clone().collect();
    let mut readers = FxHashMap::<Var, u32>::default();
    copies
        .clone()
        .filter_map(|(_, source)| source.var())
        .for_each(|var| *readers.entry(var).or_default() += 1);
    let mut ordered = Vec::with_capacity(waiting.len());

    // Writing a variable that nobody reads may free its source to be written in turn.
    for (dest, _) in copies.clone() {
        let mut next = Some(dest);
        while let Some(dest) = next.filter(|dest| readers.get(dest).is_none_or(|&count| count == 0))
            && let Some(source) = waiting.remove(&dest)
        {
            ordered.push((dest, source));
            next = source.var().inspect(|&var| *readers.entry(var).or_default() -= 1);
        }
    }

    // Only cycles are left.
    for (first, _) in copies {
        if waiting.contains_key(&first) {
            let saved = spare(first);
            ordered.push((saved, first.into()));
            let mut dest = first;
            while let Some(Operand::Var(source)) = waiting.remove(&dest) {
                ordered.push((dest, if source == first { saved } else { source }.into()));
                dest = source;
            }
        }
    }
    ordered
}

#[cfg(test)]
mod tests {
    use altitude_base::Id;

    use super::*;

    #[test]
    fn the_sequence_does_what_the_parallel_copy_does() {
        const SPARE: usize = 6;
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let sources = [(); SPARE].map(|()| random.usize(..SPARE));
            let copies: Vec<_> =
                (0..SPARE).map(|dest| (Var::new(dest), Var::new(sources[dest]).into())).collect();
            let mut held: Vec<_> = (0..=SPARE).collect();
            for (dest, source) in sequence(&copies, |_| Var::new(SPARE)) {
                held[dest.index()] = held[source.var().unwrap().index()];
            }
            assert_eq!(held[..SPARE], sources);
        }
    }
}

//! What a step did to a function.
//!
//! Printers number values and blocks afresh each time, so a comparison of text would find nearly
//! every line changed. Rows are paired by their identities instead, and blocks by their rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Row;

/// How the rows after a step stand to those before. The old rows that it leaves out were removed.
#[derive(Debug)]
pub(super) struct Diff {
    /// For each new row, the old row that it is, unless it was added.
    pub(super) was: Vec<Option<usize>>,
    /// The new rows that are old ones in another place.
    pub(super) moved: Vec<usize>,
}

pub(super) fn compare(old: &[Row], new: &[Row]) -> Diff {
    let mut was = vec![None; new.len()];
    // Jumps look alike, and can be told apart only once the other rows have placed their blocks.
    pair(old, new, &mut was, Twins::Skip, |row| row.identity, |row| row.identity);
    let blocks = Blocks::new(old, new, &was);
    let place = |row: &Row, locate: &dyn Fn(usize) -> Option<usize>| {
        let targets: Vec<_> = row.targets.iter().map(|&target| locate(target)).collect();
        (row.identity, row.block.and_then(locate), targets)
    };
    let (heir, if_heir) =
        (|block| blocks.heir(block), |block| blocks.ancestor(block).map(|_| block));
    pair(old, new, &mut was, Twins::InOrder, |row| place(row, &heir), |row| place(row, &if_heir));

    let blocks = Blocks::new(old, new, &was);
    let labels = old.iter().enumerate().filter(|(_, row)| row.is_label);
    let labels: FxHashMap<_, _> = labels.map(|(position, row)| (row.block, position)).collect();
    for (row, was) in new.iter().zip(&mut was) {
        if row.is_label {
            *was = labels.get(&row.block.and_then(|block| blocks.ancestor(block))).copied();
        } else {
            *was = was.filter(|&earlier| blocks.correspond(&old[earlier].targets, &row.targets));
        }
    }
    let moved = moved(old, new, &was, &blocks);
    Diff { was, moved }
}

/// What becomes of rows that have the same key as others of their listing.
#[derive(PartialEq)]
enum Twins {
    Skip,
    InOrder,
}

/// Pairs the rows that have no partner yet, and the same key. Labels go by their blocks.
fn pair<K: Hash + Eq>(
    old: &[Row],
    new: &[Row],
    was: &mut [Option<usize>],
    twins: Twins,
    old_key: impl Fn(&Row) -> K,
    new_key: impl Fn(&Row) -> K,
) {
    let mut is_free: Vec<_> = old.iter().map(|row| !row.is_label).collect();
    was.iter().flatten().for_each(|&taken| is_free[taken] = false);
    let mut alike = FxHashMap::<K, [Vec<usize>; 2]>::default();
    for (position, row) in old.iter().enumerate().filter(|&(position, _)| is_free[position]) {
        alike.entry(old_key(row)).or_default()[0].push(position);
    }
    for (position, row) in new.iter().enumerate() {
        if !row.is_label && was[position].is_none() {
            alike.entry(new_key(row)).or_default()[1].push(position);
        }
    }
    for [earlier, later] in alike.into_values() {
        if twins == Twins::InOrder || (earlier.len(), later.len()) == (1, 1) {
            earlier.into_iter().zip(later).for_each(|(earlier, later)| was[later] = Some(earlier));
        }
    }
}

/// Which new block each old one lives on in.
struct Blocks {
    /// Blocks that were joined have the same heir.
    heirs: FxHashMap<usize, usize>,
    /// For each heir, the old block that its earliest rows are from.
    ancestors: FxHashMap<usize, usize>,
}

impl Blocks {
    /// A block lives on where its last row does, since code may be moved out of it but its jump
    /// may not. Failing that, it is where most of its rows are.
    fn new(old: &[Row], new: &[Row], was: &[Option<usize>]) -> Self {
        let (before, after) = (edges(old), edges(new));
        if before == after {
            let heirs: FxHashMap<_, _> = before.iter().map(|&(block, _)| (block, block)).collect();
            return Self { ancestors: heirs.clone(), heirs };
        }
        let pairs = new.iter().zip(was).filter_map(|(row, &was)| {
            let (from, next) = (old[was?].block?, old.get(was? + 1).and_then(|next| next.block));
            Some((from, row.block?, next != Some(from)))
        });
        let mut claims = BTreeMap::<_, (bool, usize)>::new();
        for (from, to, is_last) in pairs.clone() {
            let claim = claims.entry((from, to)).or_default();
            *claim = (claim.0 || is_last, claim.1 + 1);
        }
        let mut claims: Vec<_> = claims.into_iter().collect();
        claims.sort_by_key(|&(_, strength)| Reverse(strength));
        let (mut heirs, mut ancestors) = (FxHashMap::default(), FxHashMap::default());
        claims.into_iter().for_each(|((from, to), _)| _ = heirs.entry(from).or_insert(to));
        for (from, to, _) in pairs.filter(|(from, to, _)| heirs[from] == *to) {
            ancestors.entry(to).or_insert(from);
        }
        Self { heirs, ancestors }
    }

    fn heir(&self, old: usize) -> Option<usize> {
        self.heirs.get(&old).copied()
    }

    fn ancestor(&self, new: usize) -> Option<usize> {
        self.ancestors.get(&new).copied()
    }

    /// Whether `new` is the block `old`. The first half of one that was cut in two keeps its number,
    /// though not its last row.
    fn is_same(&self, old: usize, new: usize) -> bool {
        self.heir(old) == Some(new) || (old == new && self.ancestor(new).is_none())
    }

    fn correspond(&self, old: &[usize], new: &[usize]) -> bool {
        old.len() == new.len() && old.iter().zip(new).all(|(&old, &new)| self.is_same(old, new))
    }
}

/// Each block, with the blocks that its last row names.
fn edges(rows: &[Row]) -> Vec<(usize, &[usize])> {
    let lasts = rows.chunk_by(|a, b| a.block == b.block).filter_map(<[Row]>::last);
    lasts.filter_map(|row| Some((row.block?, &row.targets[..]))).collect()
}

/// The rows that changed blocks, or now follow a peer that they used to precede. The peers of a
/// label are the other labels, and those of any other row were in its block.
fn moved(old: &[Row], new: &[Row], was: &[Option<usize>], blocks: &Blocks) -> Vec<usize> {
    let mut latest = FxHashMap::default();
    let mut has_moved = |row: &Row, earlier: usize| {
        if let (Some(from), Some(to)) = (old[earlier].block, row.block)
            && !blocks.is_same(from, to)
        {
            return true;
        }
        let peers = (!row.is_label).then_some(old[earlier].block);
        latest.insert(peers, earlier).is_some_and(|peer| peer > earlier)
    };
    let positions = 0..new.len();
    positions.filter(|&at| was[at].is_some_and(|earlier| has_moved(&new[at], earlier))).collect()
}

#[cfg(test)]
mod tests {
    use altitude_base::Span;

    use super::*;

    /// Blocks are parted by `|`. A row is its identity, and after each `>` a block that it names.
    fn rows(code: &str) -> Vec<Row> {
        let mut rows = Vec::new();
        for (block, words) in code.split('|').enumerate() {
            rows.push(Row::label(format!("B{block}"), block));
            for word in words.split_whitespace() {
                let mut parts = word.split('>');
                let (identity, row) = (parts.next(), Row::new(word, Span::NONE).with_block(block));
                rows.push(row.with_identity(identity, parts.map(|target| target.parse().unwrap())));
            }
        }
        rows
    }

    /// The rows that were removed, added and moved.
    fn changes(old: &str, new: &str) -> String {
        let (old, new) = (rows(old), rows(new));
        let Diff { was, moved } = compare(&old, &new);
        let removed = (0..old.len()).filter(|&at| !was.contains(&Some(at)));
        let added = (0..new.len()).filter(|&at| was[at].is_none());
        let all = (removed.map(|at| format!("-{}", old[at].text)))
            .chain(added.map(|at| format!("+{}", new[at].text)))
            .chain(moved.into_iter().map(|at| format!("~{}", new[at].text)));
        all.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_the_rows_that_differ_are_marked() {
        assert_eq!(changes("a b c ret", "a d c ret"), "-b +d");
        assert_eq!(changes("a a a ret", "a a ret"), "-a");
        assert_eq!(changes("a b ret", "b a ret"), "~a");
    }

    #[test]
    fn renumbered_blocks_are_the_same_blocks() {
        let old = "if>2>3 | dead go>3 | a go>3 | phi>0>2 ret";
        assert_eq!(changes(old, "if>1>2 | a go>2 | phi>0>1 ret"), "-B1 -dead -go>3");
    }

    #[test]
    fn joining_two_blocks_removes_a_jump_and_a_label() {
        let old = "if>1>3 | a go>2 | b c go>3 | phi>0>2 ret";
        assert_eq!(changes(old, "if>1>2 | a b c go>2 | phi>0>1 ret"), "-go>2 -B2");
    }

    #[test]
    fn hoisted_code_has_moved_even_if_it_was_most_of_its_block() {
        assert_eq!(changes("go>1 | a b c if>1>2 | ret", "a b go>1 | c if>1>2 | ret"), "~a ~b");
    }

    #[test]
    fn a_jump_that_leads_elsewhere_is_another_jump() {
        let (old, new) = ("if>1>2 | a go>2 | b go>3 | ret", "if>1>3 | a go>2 | b go>3 | ret");
        assert_eq!(changes(old, new), "-if>1>2 +if>1>3");
    }

    #[test]
    fn reordered_blocks_show_in_their_labels() {
        assert_eq!(changes("if>1>2 | a one | b two", "if>2>1 | b two | a one"), "~B2");
    }
}

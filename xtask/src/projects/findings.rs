//! What a project's configuration finds with Altitude, beside what it finds with gcc. A probe that
//! fails stops nothing, but the program that is then built is another.

use std::collections::BTreeSet;

use super::tree::Tree;
use crate::Result;

/// The facts that only one of the trees has, each after the name of its compiler. Both are configured.
pub(super) fn differences(own: &Tree<'_>, peer: &Tree<'_>, script: &str) -> Result<Vec<String>> {
    // Each name is replaced in both texts, as it may also be a part of another that they share.
    let mut names = Vec::new();
    for tree in [own, peer] {
        names.push((tree.folder.display().to_string(), "$TREE"));
        names.push((tree.compiler.display().to_string(), "$CC"));
    }
    let facts = |tree: &Tree<'_>| -> Result<String> {
        let text = tree.output(script)?;
        Ok(names.iter().fold(text, |text, (name, neutral)| text.replace(name, neutral)))
    };
    Ok(compare(&facts(own)?, &facts(peer)?))
}

fn compare(own: &str, peer: &str) -> Vec<String> {
    let [own, peer] = [own, peer].map(|text| text.lines().collect::<BTreeSet<_>>());
    let label = |fact| if own.contains(fact) { "altitude" } else { "gcc" };
    own.symmetric_difference(&peer).map(|fact| format!("{:8}  {fact}", label(fact))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_two_answers_to_a_probe_come_together() {
        let differences = super::compare("b=no\nc=1\na=yes\n", "a=yes\nb=yes\nd=1\nc=1\n");
        assert_eq!(differences, ["altitude  b=no", "gcc       b=yes", "gcc       d=1"]);
    }
}

//! The `dag` view, on the exercises that textbooks set.

use expect_test::expect;

use crate::{altitude, check, outcome, root, transcript};

fn example(name: &str) -> String {
    transcript(&altitude(&root(), &format!("pipeline examples/{name}.src --emit dag")))
}

#[test]
fn counts() {
    let chain = outcome("pipeline a.src --emit dag", "a - 4 + c");
    for (text, counts) in [
        (chain, "tree: 5 nodes; dag: 5 nodes, 4 edges\n"),
        (example("dag-expression"), "tree: 13 nodes; dag: 9 nodes, 10 edges\n"),
        (example("dag-square"), "tree: 15 nodes; dag: 7 nodes, 8 edges\n"),
        (example("dag-sums"), "tree: 11 nodes; dag: 5 nodes, 6 edges\n"),
        (example("dag-block"), "dag: 6 nodes, 6 edges\n"),
        (example("dag-labels"), "dag: 4 nodes, 4 edges\n"),
    ] {
        assert!(text.ends_with(counts), "{text}");
    }
}

#[test]
fn an_assignment_moves_a_label() {
    expect![[r#"
        block 1 of top, line 1
          n1  b₀
          n2  c₀
          n3  + n1 n2           [a]
          n4  d₀
          n5  - n3 n4           [b, d]
          n6  + n5 n2           [c]
          code:
            a = b + c
            b = a - d
            c = b + c
            d = b
          tree: 20 nodes; dag: 6 nodes, 6 edges
    "#]]
    .assert_eq(&example("dag-block"));
}

#[test]
fn operands_commute_only_on_request() {
    check(
        "pipeline a.src --emit dag",
        "a * b - b * a",
        expect![[r#"
        block 1 of top, line 1
          n1  a₀
          n2  b₀
          n3  * n1 n2
          n4  * n2 n1
          n5  - n3 n4
          code:
            t1 = a * b
            t2 = b * a
            t3 = t1 - t2
            return t3
          tree: 7 nodes; dag: 5 nodes, 6 edges
    "#]],
    );
    check(
        "pipeline a.src --emit dag --commutative",
        "a * b - b * a",
        expect![[r#"
        block 1 of top, line 1
          n1  a₀
          n2  b₀
          n3  * n1 n2
          n4  - n3 n3
          code:
            t1 = a * b
            t2 = t1 - t1
            return t2
          tree: 7 nodes; dag: 4 nodes, 4 edges
    "#]],
    );
}

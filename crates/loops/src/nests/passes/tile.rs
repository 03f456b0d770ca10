//! Tiling (Wolfe, 1989; Lam, Rothberg and Wolf, 1991). If the inner loops of a nest go through more
//! than the cache holds, what the outer loop comes back to is gone by then. So they are cut into strips,
//! and the outer loop runs over one *tile* at a time:
//!
//! ```text
//! for (i…) for (k…) for (j…) c[i][j] += a[i][k] * b[k][j];
//!
//! for (each strip of k) for (each strip of j)
//!     for (i…) for (k in its strip) for (j in its strip) c[i][j] += a[i][k] * b[k][j];
//! ```

use altitude_hir::Function;

use super::locality::{chain_around, imperfect_pair, long_strides};
use crate::analysis::{AccessId, Legality};
use crate::nests::{Context, Counted, Editor, Goal, Nest, Substitution, rewrite_nests};

/// The bytes in a row of a tile: enough for the vector loop and the prefetcher to get going.
const ROW_BYTES: u64 = 4096;
/// The rows of a tile, which so fits in the second cache.
const ROWS: u64 = 64;
/// How many lines a walk down a column may touch, and find in the first cache on its next walk.
const COLUMN_LINES: u64 = 32;

/// Tiles the perfect nests whose outer loop would otherwise find nothing in the cache again.
pub fn tile(function: &mut Function, context: &Context<'_>) {
    rewrite_nests(function, context, Goal::NESTS, |editor, nest| {
        let mut changed = false;
        for id in nest.innermost() {
            let chain = chain_around(nest, id);
            let tiling = (2..=3).rev().find_map(|depth| {
                let chain = &chain[chain.len().checked_sub(depth)?..];
                Some((chain, strips(nest, chain).filter(|_| can_tile(editor, nest, chain))?))
            });
            if let Some((chain, strips)) = tiling {
                editor.remark(chain[0].span, || {
                    let each = chain[1..].iter().zip(&strips).map(|(inner, length)| {
                        format!("{length} of {}", nest.name(editor, inner.id))
                    });
                    format!(
                        "tiled, with {} iterations in a tile",
                        Vec::from_iter(each).join(" by ")
                    )
                });
                rewrite(editor, chain, &strips);
                changed = true;
            }
        }
        changed
    });
}

/// How many iterations of each inner loop of `chain` a tile should have, if tiles would help.
fn strips(nest: &Nest, chain: &[&Counted]) -> Option<Vec<u64>> {
    let (outer, innermost) = (chain[0].id, chain[chain.len() - 1].id);
    let moves = |access, id| nest.stride(access, id) != Some(0);
    let is_contiguous =
        |access, id| nest.stride(access, id).map(i64::unsigned_abs) == Some(nest.size(access));
    let mut accesses = nest.memory_accesses(innermost);
    let strips = if let [_, middle, _] = chain {
        // The outer loop goes through the same matrix again and again.
        let is_reused = |&access: &AccessId| {
            !moves(access, outer) && moves(access, middle.id) && is_contiguous(access, innermost)
        };
        let matrix =
            accesses.find(is_reused).filter(|_| long_strides(nest, innermost, innermost) == 0)?;
        vec![ROWS, ROW_BYTES / nest.size(matrix)]
    } else {
        // It goes down one column after another, and so through the same lines.
        accesses.find(|&access| {
            is_contiguous(access, outer)
                && moves(access, innermost)
                && !is_contiguous(access, innermost)
        })?;
        vec![COLUMN_LINES]
    };
    let is_short = |(inner, &length): (&&Counted, _)| {
        nest.trip_count(inner.id).is_some_and(|count| count <= 4 * length)
    };
    (!chain[1..].iter().zip(&strips).all(is_short)).then_some(strips)
}

/// Whether `chain` is a rectangular, perfect nest, in which each inner loop could be the outermost.
fn can_tile(editor: &Editor<'_>, nest: &Nest, chain: &[&Counted]) -> bool {
    let could_lead = |position: usize| {
        let mut order = Vec::from_iter(chain.iter().map(|counted| counted.id));
        order[..=position].rotate_right(1);
        matches!(nest.graph.permutation(&order), Legality::Legal(_))
    };
    let is_rectangular = |inner: &&Counted| {
        inner.can_be_cut(editor) && !inner.depends_on(editor, nest.assigned(chain[0].id))
    };
    imperfect_pair(editor, chain).is_none()
        && chain[1..].iter().all(is_rectangular)
        && !chain.iter().any(|counted| nest.is_used_after(chain[0].id, counted.counter))
        && (1..chain.len()).all(could_lead)
}

fn rewrite(editor: &mut Editor<'_>, chain: &[&Counted], strips: &[u64]) {
    let cuts = Vec::from_iter(
        chain[1..].iter().zip(strips).map(|(inner, &length)| inner.cut(editor, length as i64)),
    );
    let body = editor.copy_all(&chain[chain.len() - 1].body, &Substitution::default());
    let tile = cuts.iter().rfold(body, |body, cut| vec![cut.within.around(editor, body)]);
    let tile = vec![chain[0].around(editor, tile)];
    let statements = cuts.iter().rfold(tile, |body, cut| vec![cut.around(editor, body)]);
    // No bound is evaluated that the nest would not have got to.
    let statements = chain[..chain.len() - 1]
        .iter()
        .rfold(statements, |inside, outer| outer.if_entered(editor, inside));
    chain[0].replace(editor, statements);
}

//! Names of procedures, which the assembler restricts far more than Altitude does.

use rustc_hash::FxHashSet;

/// The words that the assembler does not take as a name. It does take most mnemonics.
const RESERVED: &str = "enum event false fri_ext2fold4 has_mapkey horner_eval_base \
    horner_eval_ext if insert_hdword insert_hdword_d insert_hperm insert_hqword insert_mem \
    log_precompile mtree_get mtree_set nop pub push_mapval push_mapval_count push_mapvaln \
    push_mtnode struct true type use while";

const LONGEST: usize = 200;

#[derive(Debug, Default)]
pub(crate) struct Names(FxHashSet<String>);

impl Names {
    /// A name that is as like `wanted` as it can be, and has not been given before.
    pub(crate) fn fresh(&mut self, wanted: &str) -> String {
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let mut name: String = wanted.chars().take(LONGEST).map(plain).collect();
        if !name.starts_with(|first: char| first.is_ascii_lowercase())
            || RESERVED.split_whitespace().any(|word| word == name)
        {
            name.insert_str(0, "f_");
        }
        while !self.0.insert(name.clone()) {
            name += &format!("_{}", self.0.len());
        }
        name
    }
}

//! `qsort` and `bsearch`. No answer of the comparator can take either outside its array.

use std::cmp::Ordering;

use altitude_base::{Scalar, Type};

use crate::Stop;
use crate::library::{Call, NULL, call_back};

pub(super) fn qsort(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [base, count, size, comparator] = call.words()?;
    if count > 1 && size > 0 {
        call.memory().bytes(base, count.saturating_mul(size))?;
        MergeSort { size, comparator, merged: Vec::new() }.sort(call, base, count)?;
    }
    Ok(0)
}

pub(super) fn bsearch(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [key, base, count, size, comparator] = call.words()?;
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        let element = base.wrapping_add(middle.wrapping_mul(size));
        match compare(call, comparator, [key, element])? {
            Ordering::Less => high = middle,
            Ordering::Equal => return Ok(element),
            Ordering::Greater => low = middle + 1,
        }
    }
    Ok(NULL)
}

fn compare(call: &mut Call<'_, '_>, comparator: u64, elements: [u64; 2]) -> Result<Ordering, Stop> {
    let args = elements.map(|element| Scalar::from_bits(Type::Ptr, element));
    Ok((call_back(call.interpreter, comparator, &args, call.site)? as i32).cmp(&0))
}

/// Top-down merge sort, which is stable and makes the comparisons that glibc makes.
struct MergeSort {
    size: u64,
    comparator: u64,
    merged: Vec<u8>,
}

impl MergeSort {
    fn sort(&mut self, call: &mut Call<'_, '_>, base: u64, count: u64) -> Result<(), Stop> {
        if count < 2 {
            return Ok(());
        }
        let half = count / 2;
        let (middle, end) = (base + half * self.size, base + count * self.size);
        self.sort(call, base, half)?;
        self.sort(call, middle, count - half)?;

        self.merged.clear();
        let (mut left, mut right) = (base, middle);
        while left < middle && right < end {
            let in_order = compare(call, self.comparator, [left, right])?.is_le();
            let next = if in_order { &mut left } else { &mut right };
            self.merged.extend(call.memory().bytes(*next, self.size)?);
            *next += self.size;
        }
        // What remains of the right half is in its place already.
        self.merged.extend(call.memory().bytes(left, middle - left)?);
        call.memory().write(base, &self.merged)
    }
}

//! Ids that know which function they were made for.
//!
//! A dense id is only an index, and so fits many functions. To catch one that has strayed, its spare
//! bits hold a small number that stands for its function. The numbers are handed out in turn, so a
//! mistake is missed only between functions that were begun a multiple of 63 apart, and never between
//! two that are being built at once.

use std::cell::Cell;
use std::num::NonZeroU32;

/// What tells the ids of one function from those of the functions begun before and after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(u32);

/// An id with this bit has an owner in the next six, and its number in the rest.
const IS_MARKED: u32 = 1 << 31;
const NUMBER_BITS: u32 = 25;
const OWNERS: u32 = 63;

impl Owner {
    /// The next in turn that is not `in_use`, if any is not.
    pub fn next(in_use: impl Fn(Self) -> bool) -> Self {
        thread_local!(static LAST: Cell<u32> = const { Cell::new(0) });
        let after = |step| Self((LAST.get() + step) % OWNERS);
        let owner = (1..OWNERS).map(after).find(|&owner| !in_use(owner)).unwrap_or(after(1));
        LAST.set(owner.0);
        owner
    }

    /// `id` as one of this owner's, unless it is too large to have bits to spare.
    #[inline]
    pub fn mark<I: Owned>(self, id: I) -> I {
        let number = number(id.bits());
        let mark = if number >> NUMBER_BITS == 0 { IS_MARKED | self.0 << NUMBER_BITS } else { 0 };
        I::from_bits(NonZeroU32::new(number | mark).expect("numbers start at 1"))
    }

    /// Whether `id` is marked as another owner's.
    #[inline]
    pub fn disowns(self, id: impl Owned) -> bool {
        let bits = id.bits().get();
        bits & IS_MARKED != 0 && (bits & !IS_MARKED) >> NUMBER_BITS != self.0
    }
}

/// An [`Id`](crate::Id) that can be marked. `Id::new` gives one that is not, and fits any function.
pub trait Owned: crate::Id {
    /// Its number and its mark.
    fn bits(self) -> NonZeroU32;
    /// The inverse.
    fn from_bits(bits: NonZeroU32) -> Self;
}

/// The number of the id with `bits`, from 1.
#[inline(always)]
pub fn number(bits: NonZeroU32) -> u32 {
    if bits.get() & IS_MARKED == 0 { bits.get() } else { bits.get() & ((1 << NUMBER_BITS) - 1) }
}

/// As [`define_id!`](crate::define_id), for an id that can be [`Owned`]. Marks play no part in comparisons.
#[doc(hidden)]
#[macro_export]
macro_rules! define_owned_id {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident = $prefix:literal;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Eq)]
        $visibility struct $name(::std::num::NonZeroU32);

        impl $crate::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                let number = i32::try_from(index + 1).ok().and_then(|number| ::std::num::NonZeroU32::new(number as u32));
                Self(number.expect("the limit on input size keeps ids within 31 bits"))
            }

            #[inline]
            fn index(self) -> usize {
                $crate::owner::number(self.0) as usize - 1
            }
        }

        impl $crate::owner::Owned for $name {
            #[inline]
            fn bits(self) -> ::std::num::NonZeroU32 {
                self.0
            }

            #[inline]
            fn from_bits(bits: ::std::num::NonZeroU32) -> Self {
                Self(bits)
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $crate::owner::number(self.0) == $crate::owner::number(other.0)
            }
        }

        impl Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> ::std::cmp::Ordering {
                $crate::owner::number(self.0).cmp(&$crate::owner::number(other.0))
            }
        }

        impl PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<::std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl ::std::hash::Hash for $name {
            #[inline]
            fn hash<H: ::std::hash::Hasher>(&self, hasher: &mut H) {
                hasher.write_u32($crate::owner::number(self.0));
            }
        }

        $crate::display_id!($name, $prefix);
    };
}

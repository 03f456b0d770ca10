//! The sequence of glibc's `rand`: the lagged Fibonacci generator x(n) = x(n - 31) + x(n - 3).

const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

pub(super) struct Random {
    /// The last terms, in a ring.
    terms: [u32; LONG_LAG],
    /// Where x(n - 3) is. The next term replaces x(n - 31), three places on.
    recent: usize,
}

impl Random {
    pub(super) fn new(seed: u32) -> Self {
        // Park and Miller's minimal standard generator gives the first terms.
        let mut terms = [seed.max(1); LONG_LAG];
        for n in 1..LONG_LAG {
            terms[n] = (16807 * i64::from(terms[n - 1] as i32)).rem_euclid(i32::MAX.into()) as u32;
        }
        let mut random = Self { terms, recent: 0 };
        for _ in 0..10 * LONG_LAG {
            random.draw();
        }
        random
    }

    pub(super) fn draw(&mut self) -> u32 {
        let oldest = (self.recent + SHORT_LAG) % LONG_LAG;
        self.terms[oldest] = self.terms[oldest].wrapping_add(self.terms[self.recent]);
        self.recent = (self.recent + 1) % LONG_LAG;
        self.terms[oldest] >> 1
    }
}

impl Default for Random {
    fn default() -> Self {
        Self::new(1)
    }
}

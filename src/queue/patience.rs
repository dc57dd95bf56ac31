//! Whether deferring pays. Each thread keeps an account of the calls that it has deferred since it last
//! had to wait. If they were too few to repay the wait, their call sites run at once for a while.

use std::cell::RefCell;

use crate::cost::defer::{NEGLIGIBLE_SHARE, REST_PER_LOSS, WAIT};

/// Call sites may share a place. One that never waits then loses a little to one that does.
const PLACES: usize = 64;

thread_local! {
    static ACCOUNT: RefCell<Account> = const { RefCell::new(Account::NEW) };
}

/// In nanoseconds.
#[derive(Clone, Copy)]
pub struct Price {
    /// GMP's time for the call.
    pub work: f64,
    /// What deferring it adds.
    pub overhead: f64,
}

pub struct Account {
    /// The work of the calls on ready operands, which can all run side by side, and the longest of them.
    independent: f64,
    longest: f64,
    overhead: f64,
    /// A bit for the place of each such call's site.
    sites: u64,
    /// The work that each place has yet to do at once.
    rest: [f32; PLACES],
    /// A bit for each place that has not been waited for since it rested. A rest may end late in a batch,
    /// so that wait is not held against it.
    waking: u64,
}

/// In a signal handler that interrupted the account's own use, this gives the default.
pub fn with_account<T: Default>(task: impl FnOnce(&mut Account) -> T) -> T {
    ACCOUNT.with(|account| account.try_borrow_mut().map(|mut account| task(&mut account)).unwrap_or_default())
}

fn place(caller: usize) -> usize {
    caller.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - PLACES.ilog2())
}

impl Account {
    const NEW: Self =
        Account { independent: 0.0, longest: 0.0, overhead: 0.0, sites: 0, rest: [0.0; PLACES], waking: 0 };

    /// Whether to defer a call on ready operands.
    pub fn admit_independent(&mut self, caller: usize, price: Price) -> bool {
        let rest = &mut self.rest[place(caller)];
        if *rest > 0.0 {
            *rest -= price.work as f32;
            self.waking |= 1 << place(caller);
            return false;
        }
        self.independent += price.work;
        self.longest = self.longest.max(price.work);
        self.overhead += price.overhead;
        self.sites |= 1 << place(caller);
        true
    }

    /// Whether to defer a call on a pending operand, rather than wait for that. A loop's first turn has
    /// gained nothing yet, so it may borrow as much as its expensive call takes.
    pub fn admit_dependent(&mut self, price: Price) -> bool {
        let overhead = (price.overhead - NEGLIGIBLE_SHARE * price.work).max(0.0);
        let is_affordable = overhead <= self.balance() + self.longest.max(WAIT);
        if is_affordable {
            self.overhead += overhead;
        }
        is_affordable
    }

    /// The thread has to wait for a result. Closes the account.
    pub fn settle(&mut self) {
        let losers = if self.balance() < WAIT { self.sites & !self.waking } else { 0 };
        // It takes two waits to send a place back to rest.
        let rest = (REST_PER_LOSS * 2.0 * (WAIT + self.overhead)) as f32;
        for place in (0..PLACES).filter(|place| losers >> place & 1 == 1) {
            self.rest[place] = rest;
        }
        *self = Account { rest: self.rest, waking: self.waking & !self.sites, ..Self::NEW };
    }

    /// The time gained, if as few as two calls run at once.
    fn balance(&self) -> f64 {
        (self.independent - self.longest) / 2.0 - self.overhead
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POWER: Price = Price { work: 1e6, overhead: 1e3 };
    const SUM: Price = Price { work: 20.0, overhead: 1e3 };

    /// The share of calls that are deferred where each `batch` of them is followed by a read.
    fn share_deferred(account: &mut Account, caller: usize, batch: usize, price: Price) -> f64 {
        let mut deferred = 0;
        for _ in 0..1000 {
            let now = (0..batch).filter(|_| account.admit_independent(caller, price)).count();
            if now > 0 {
                account.settle();
            }
            deferred += now;
        }
        deferred as f64 / (1000 * batch) as f64
    }

    #[test]
    fn a_site_whose_results_are_read_at_once_rests_until_it_makes_batches() {
        let mut account = Account::NEW;
        assert!(share_deferred(&mut account, 0x1000, 1, POWER) < 0.1);
        assert_eq!(share_deferred(&mut account, 0x1040, 2, POWER), 1.0);
        assert!(share_deferred(&mut account, 0x1000, 2, POWER) > 0.95);
    }

    #[test]
    fn a_site_starts_again_wherever_in_a_batch_its_rest_ends() {
        for batch in 2..100 {
            let mut account = Account::NEW;
            assert!(account.admit_independent(0x1000, POWER));
            account.settle();
            assert!(share_deferred(&mut account, 0x1000, batch, POWER) > 0.95, "batches of {batch}");
        }
    }

    #[test]
    fn a_batch_must_outweigh_its_wait() {
        let (mut account, short) = (Account::NEW, Price { work: 10e3, ..POWER });
        assert!(share_deferred(&mut account, 0x1000, 4, short) < 0.01);
        assert!(share_deferred(&mut account, 0x1000, 100, short) > 0.9);
    }

    #[test]
    fn cheap_calls_follow_a_pending_value_only_as_far_as_the_gain_pays_for_them() {
        let followers = |powers| {
            let mut account = Account::NEW;
            assert!((0..powers).all(|_| account.admit_independent(0x1000, POWER)));
            (0..1_000_000).take_while(|_| account.admit_dependent(SUM)).count()
        };
        assert_eq!([0, 1, 101].map(followers), [200, 999, 50_909]);
    }
}

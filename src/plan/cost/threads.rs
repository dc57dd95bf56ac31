//! What it costs a thread to sleep in a plain call until a batch has run, and which calls can repay that.

use std::time::Duration;

use super::defer::{CROWDED_WAIT, WAIT};
use super::{ASSUMED_MULTIPROCESSORS, DEVICE_START, Work, device_nanoseconds, device_overhead};
use super::{BAILLIE_PSW_REPETITIONS, host_nanoseconds};
use crate::ir::{Op, Shape, Widths};

/// The processor time of one call's copies, its sleep and its waking.
pub const SLEEP: f64 = 15e3;
/// A call that takes GMP less than this never joins a batch by itself.
pub const WORTH_A_SLEEP: f64 = 2.0 * SLEEP;
/// No narrower power is faster on the device than on a core of its own.
pub const LONE_POWER_BITS: u64 = 3072;
/// The thread count that the profile assumes and the report suggests.
pub const ADVISED_THREADS: usize = 4096;

/// Some batches run while the threads of another wake up, and come back with their next calls.
pub const IN_FLIGHT: usize = 4;
/// The calls of this many threads are enough work to start the device for.
pub const LARGE_CROWD: usize = 128;
/// Fewer threads first spend so long in GMP that an exit loses little by waiting for the start.
pub const PATIENCE: f64 = 20.0 * DEVICE_START;
/// Time that batches have lost is made up for by leaving calls to GMP for so many times as long.
pub const REST_PER_LOSS: f64 = 50.0;
/// The rest that is cancelled at first, while the threads are still starting, and the most that gains can cancel.
pub const FIRST_CREDIT: f64 = 0.5e9;
pub const MOST_CREDIT: f64 = 5e9;

/// The device must be this much faster than the cores.
const MARGIN: f64 = 1.1;
/// A call that comes at a bad moment waits for half a batch before its own begins.
const WAITING: f64 = 1.5;

/// The length from which a plain call is looked at, as `work` measures it. Shorter ones are not worth a sleep,
/// but a setting that forces the device gets all that are not trivial.
pub fn least_limbs(work: Work, is_forced: bool) -> Option<usize> {
    match work {
        Work::PowerModulo | Work::Euclid | Work::Prime if is_forced => Some(2),
        Work::PowerModulo => Some(6),
        Work::Prime => Some(8),
        Work::Euclid => Some(48),
        Work::Division => Some(160),
        Work::Product | Work::Root => Some(256),
        Work::Power | Work::Counting | Work::ToDigits | Work::FromDigits => None,
    }
}

/// The program's threads that are in expensive calls at one time, and the cores that they share.
#[derive(Clone, Copy)]
pub struct Crowd {
    pub threads: usize,
    pub cores: usize,
}

impl Crowd {
    /// How long each stays in a call that would take a free core `work`.
    pub fn on_host(self, work: f64) -> f64 {
        work * (self.threads as f64 / self.cores as f64).max(1.0)
    }

    /// The same if all make such a call in one batch. No operand is assumed to be shared.
    pub fn on_device(self, op: Op, widths: Widths) -> f64 {
        let Some(class) = op.class(&widths) else { return f64::INFINITY };
        let count = self.threads;
        let shape = Shape::new(op, class, count, widths);
        let bytes = widths.iter().chain(&op.result_bits(widths)).sum::<u64>() / 8 * count as u64;
        let around = WAIT + self.on_host(SLEEP) + device_overhead(count, bytes, false);
        around + device_nanoseconds(&shape, ASSUMED_MULTIPROCESSORS)
    }

    pub fn is_promising(self, work: f64, on_device: f64) -> bool {
        let waiting = if self.threads > IN_FLIGHT { WAITING } else { 1.0 };
        MARGIN * waiting * on_device < self.on_host(work)
    }

    /// The wall time that the program gains by a batch of so many `calls`, which took `wall` rather than `work` each.
    pub fn gain(self, calls: usize, work: f64, wall: f64) -> f64 {
        self.share(calls) * (self.on_host(work) - wall)
    }

    /// What it loses by a batch that stayed on the host, after a `wait` for company.
    pub fn loss(self, calls: usize, wait: f64) -> f64 {
        self.share(calls) * (wait + CROWDED_WAIT + self.on_host(SLEEP))
    }

    fn share(self, calls: usize) -> f64 {
        (calls as f64 / self.threads as f64).min(1.0)
    }
}

/// A batch that takes the device `latency` is closed once no call has come for the first of these times, or at the
/// latest after the second.
pub fn waits(latency: f64) -> [Duration; 2] {
    [(latency / 32.0).clamp(50e3, 1e6), (latency / 2.0).min(50e6)]
        .map(|time| Duration::from_nanos(time as u64))
}

/// The calls that are on the device beside a batch of so many. About one batch's threads are awake at any time.
pub fn company(threads: usize, calls: usize) -> usize {
    (threads - threads / IN_FLIGHT).saturating_sub(calls)
}

/// The operands of the power that tells nearly every composite number of so many bits from a prime.
pub fn fermat_test(bits: u64) -> Widths {
    [2, bits, bits]
}

/// What GMP takes for a number that passes every test: Baillie-PSW is worth four powers.
pub fn prime_nanoseconds(bits: u64, repetitions: u64) -> f64 {
    let powers = 4 + repetitions.saturating_sub(BAILLIE_PSW_REPETITIONS.into());
    powers as f64 * host_nanoseconds(Op::Powm, fermat_test(bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_promising(op: Op, widths: Widths, threads: usize) -> bool {
        let crowd = Crowd { threads, cores: 16 };
        crowd.is_promising(host_nanoseconds(op, widths), crowd.on_device(op, widths))
    }

    #[test]
    fn a_lone_power_pays_from_4096_bits() {
        let pays = |bits| is_promising(Op::Powm, [bits; 3], 1);
        assert_eq!([2048, LONE_POWER_BITS, 4096, 8192].map(pays), [false, false, true, true]);
    }

    #[test]
    fn narrower_calls_need_many_more_threads_than_cores() {
        assert_eq!(
            [16, 32, 256].map(|threads| is_promising(Op::Powm, [2048; 3], threads)),
            [false, false, true]
        );
        assert_eq!([64, 4096].map(|threads| is_promising(Op::Gcd, [8192, 8192, 0], threads)), [false, true]);
    }

    #[test]
    fn a_product_repays_its_copies_only_on_few_cores() {
        let pays = |cores| {
            let (crowd, widths) = (Crowd { threads: 4096, cores }, [32768, 32768, 0]);
            crowd.is_promising(host_nanoseconds(Op::Mul, widths), crowd.on_device(Op::Mul, widths))
        };
        assert_eq!([2, 16].map(pays), [true, false]);
    }

    #[test]
    fn no_call_below_its_least_length_is_worth_a_sleep() {
        for (work, op, shape) in [
            (Work::PowerModulo, Op::Powm, [1, 1, 1]),
            (Work::Prime, Op::ProbabPrime, [1, 0, 0]),
            (Work::Euclid, Op::Invert, [1, 1, 0]),
            (Work::Division, Op::Mod, [2, 1, 0]),
            (Work::Product, Op::Mul, [1, 1, 0]),
        ] {
            let bits = 64 * (least_limbs(work, false).unwrap() as u64 - 1);
            assert!(host_nanoseconds(op, shape.map(|times| times * bits)) < WORTH_A_SLEEP, "{op:?}");
        }
    }
}

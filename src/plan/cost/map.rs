//! A mapped function has no price until it has run, so the host times some rows, and the device's time follows
//! from theirs. Modular products in registers do twice as well as these ratios or better, which leaves room for branches.

use super::{ASSUMED_MULTIPROCESSORS, device_overhead};

/// One row takes the device this many times as long as it takes a core.
pub const SLOWDOWN: usize = 30;
/// A full device does the work of this many cores.
const CORES: f64 = 500.0;

/// Each thread times rows for this long before their price is trusted.
pub const TELLING_TIME: f64 = 1e6;
/// That may include earlier calls, if one in this many of the present call's rows has been timed.
pub const TELLING_SHARE: usize = 32;

/// A launch that is down to this many rows for each of the host's threads has them redone there. They take the
/// host about a tenth of the time that they have had, so the launch first gets as much again to end.
pub const STRAGGLERS: usize = 3;
pub const GRACE: f64 = STRAGGLERS as f64 / SLOWDOWN as f64;

/// Of rows that each take a core `one_row`, and for which so many bytes travel.
pub fn device_nanoseconds(one_row: f64, count: usize, bytes: u64, multiprocessors: u32) -> f64 {
    let cores = CORES * f64::from(multiprocessors) / f64::from(ASSUMED_MULTIPROCESSORS);
    device_overhead(count, bytes, false) + one_row * (count as f64 / cores).max(SLOWDOWN as f64)
}

/// Python takes about this many times as long as C for a row.
const PYTHON_SLOWDOWN: f64 = 4.0;

/// What the device gains on rows that take Python's one thread `one_row` each.
pub fn python_saving(one_row: f64, count: usize, multiprocessors: u32, slowdown: f64) -> f64 {
    count as f64 * one_row
        - slowdown * device_nanoseconds(one_row / PYTHON_SLOWDOWN, count, 0, multiprocessors)
}

/// Whether the rows that a watchdog's limit has `stopped` should be launched again. The limit may have been too
/// short only for all of them together, or for each.
pub fn is_worth_repeating(count: usize, stopped: usize) -> bool {
    count - stopped > (count / 64).min(1024)
}

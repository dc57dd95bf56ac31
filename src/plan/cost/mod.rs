//! The cost model: every measured rate and threshold that decides where work runs.
//! Times are in nanoseconds, as measured on an H100 with 16 Xeon cores.

pub mod defer;
mod device;
mod host;
mod huge;
pub mod map;
pub mod multi_exponentiation;
pub mod powm;
mod product;
pub mod threads;
mod wide;

use std::ops::RangeInclusive;

pub use device::{
    BAILLIE_PSW_REPETITIONS, TENSOR_MULMOD_CLASSES, device_nanoseconds, longest_nanoseconds,
    term_nanoseconds, wide_algorithm,
};
pub use host::{HostPace, host_nanoseconds};
pub use huge::{Work, is_batching_forced};
pub use product::{schoolbook_nanoseconds, transform_nanoseconds};
pub use wide::wide_slice_rows;

use crate::ir::{MAX_ARITY, Op, Weight, Widths};

/// A window is full at this many bytes of inputs and results, or at this many calls. It must fill a
/// card with expensive calls, yet be small, since nothing hides the first window's packing.
const WINDOW_BYTES: u64 = 32 << 20;
pub const WINDOW_CALLS: usize = 1 << 17;
/// One from Python is full sooner: its ints take ten times as long to convert as a call does to queue.
pub const PYTHON_WINDOW_ROWS: usize = 1 << 14;
/// The windows of threads that have spread over the queue's shards are smaller by this factor.
pub const SIDE_WINDOW_PARTS: u64 = 4;
/// Windows in progress at once, so that some pack, copy and unpack while another has the card.
pub const WORKERS: usize = 4;
/// Callers wait while this many full windows' worth of calls is unfinished.
pub const BACKLOG_WINDOWS: usize = 8;
/// A result of this size would hold up the next call anyway, so its caller computes it.
pub const OUTSIZE_BITS: u64 = 8 * WINDOW_BYTES * BACKLOG_WINDOWS as u64;
/// A bound this far above its value leaves a chain's windows a few thousand calls.
pub const STALE_BOUND_BITS: u64 = 1 << 16;

/// A flush shares out the delivery of this many bytes.
pub const SHARED_DELIVERY_BYTES: u64 = 512 << 10;
/// The device finishes calls that take GMP less than this faster than threads can queue them in turns.
const QUICK_CALL: f64 = 1e6;

/// This many powm with one modulus or base repay a launch of their own.
pub const WORTH_SHARING: usize = 8192;

/// Each compile takes a few hundred megabytes.
pub const COMPILES: usize = 16;
/// The device starts, and a kernel is compiled, once it would have saved this much. Both happen in
/// the background. An exit has to wait for the first, and the second takes a core.
pub const WORTH_STARTING: f64 = 100e6;
pub const WORTH_COMPILING: f64 = 200e6;
/// A slower kernel stands in for one that is still compiling, unless it would lose more than that wait takes.
pub const STAND_IN_LOSS: f64 = 3e9;
/// What starting the device takes.
pub const DEVICE_START: f64 = 260e6;
/// Until it has started, the device is assumed to have this many multiprocessors.
pub const ASSUMED_MULTIPROCESSORS: u32 = 132;
/// The host takes slices this long from a batch that waits for the device to get ready.
pub const HOST_SLICE: f64 = 20e6;
/// A longer launch is halved while that halves its time: it would hold up an exit.
pub const LONG_LAUNCH: f64 = 500e6;
/// The most that a launch may take at worst under a display's watchdog. The strictest, that of Windows, allows
/// 2 s, and all the workers' launches may share the card.
pub const WATCHED_LAUNCH: f64 = 300e6;
/// The clock of the card on which the times were measured.
pub const MEASURED_KILOHERTZ: f64 = 1.98e6;
/// No other generation has been measured. All multiply as many words in a cycle of each multiprocessor, but most have
/// less bandwidth and slower tensor cores for each, and a slower bus; and a laptop's does not hold its clock.
const UNMEASURED_MARGIN: f64 = 2.0;
const MEASURED_CAPABILITY: (u32, u32) = (9, 0);
/// A worker sleeps through longer kernels and spins through shorter ones.
pub const WORTH_SLEEPING: f64 = 20e6;

/// A vector call may return before a kernel as brief as this has run. A longer one gains little by that, and could
/// lose more to loose bounds, or by holding up other threads' calls.
pub const BRIEF_LAUNCH: f64 = 100e3;
/// The most of such work that may be unfinished. All other use of the device waits for it.
pub const UNFINISHED_LAUNCHES: f64 = 3e6;
/// Copying this many bytes of unwanted rows takes as long as starting another copy beyond them.
pub const GAP_BYTES: usize = 256 << 10;

/// One call that would take GMP this long waits for the device to start, and for its kernels to be compiled.
pub const WORTH_AWAITING_START: f64 = 1.5e9;
pub const WORTH_AWAITING_COMPILER: f64 = 5e9;
/// A long copy travels in pieces of this size: smaller ones move slowly, and nothing hides the first.
pub const PIECE_BYTES: RangeInclusive<usize> = 1 << 20..=4 << 20;

/// Waking the host's pool and hearing back from it.
pub const POOL_HANDOFF: f64 = 60e3;
/// The least work that a thread of the pool takes at a time.
pub const POOL_TASK: f64 = 20e3;

pub const LAUNCH: f64 = 6e3;
/// The upload, the download and the wait around a run of launches.
const ROUND_TRIP: f64 = 40e3;
/// Laying out one call for the device, and packing or unpacking one byte.
const MARSHAL_CALL: f64 = 100.0;
const MARSHAL_BYTE: f64 = 0.25;
/// Queueing and delivering one call, and copying one byte in or out.
const QUEUE_CALL: f64 = 200.0;
const QUEUE_BYTE: f64 = 0.25;

/// How many times as long as these rates say a card is taken to need, when work is placed. The estimates themselves
/// allow for its multiprocessors.
pub fn slowdown(capability: (u32, u32), kilohertz: u32) -> f64 {
    let margin = if capability == MEASURED_CAPABILITY { 1.0 } else { UNMEASURED_MARGIN };
    margin * (MEASURED_KILOHERTZ / f64::from(kilohertz.max(1))).max(1.0)
}

/// The queue takes up to 16 times this, which has to be a small part of a limited address space.
pub fn window_bytes(address_space: u64) -> u64 {
    WINDOW_BYTES.min(address_space / 256)
}

/// Whether GMP finishes a call on ready operands before the queue would have copied it.
pub fn cheaper_than_queueing(op: Op, operand_bits: Widths) -> bool {
    host_nanoseconds(op, operand_bits) < queueing_nanoseconds(op, operand_bits)
}

/// Whether such calls gain more from a lock for each thread than they lose by smaller batches.
#[inline]
pub fn is_bound_by_queueing(op: Op, operand_bits: Widths) -> bool {
    op.weight() != Weight::Heavy || host_nanoseconds(op, operand_bits) < QUICK_CALL
}

fn queueing_nanoseconds(op: Op, operand_bits: Widths) -> f64 {
    let numbers = (0..MAX_ARITY).filter(|&position| !op.is_count(position)).map(|i| operand_bits[i]);
    let bytes = numbers.chain(op.result_bits(operand_bits)).sum::<u64>() / 8;
    QUEUE_CALL + QUEUE_BYTE * bytes as f64
}

/// The wall time on the host of `calls` similar calls that take one thread `work` in all.
pub fn host_wall(work: f64, calls: usize, threads: usize) -> f64 {
    let rounds = calls.div_ceil(threads) as f64;
    work.min(POOL_HANDOFF + rounds * work / calls as f64)
}

/// What a launch costs beside its kernel. `joins` says that it follows others without a round trip.
pub fn device_overhead(calls: usize, bytes_moved: u64, joins: bool) -> f64 {
    let fixed = if joins { LAUNCH } else { LAUNCH + ROUND_TRIP };
    fixed + MARSHAL_CALL * calls as f64 + MARSHAL_BYTE * bytes_moved as f64
}

/// Those of a power by this exponent.
fn squarings(exponent: u64) -> f64 {
    exponent.max(1).ilog2().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_that_outweigh_their_copy_are_queued() {
        assert!(cheaper_than_queueing(Op::Add, [1 << 20, 1 << 20, 0]));
        assert!(cheaper_than_queueing(Op::Mul, [1024, 1024, 0]));
        assert!(!cheaper_than_queueing(Op::Mul, [4096, 4096, 0]));
        assert!(!cheaper_than_queueing(Op::Powm, [256, 256, 256]));
        assert!(!cheaper_than_queueing(Op::FloatPowUi, [1152, 1 << 30, 17]), "an exponent takes one word");
    }

    #[test]
    fn threads_do_not_shorten_a_single_call() {
        assert_eq!(host_wall(3e6, 1, 16), 3e6);
        assert_eq!(host_wall(17.0 * 3e6, 17, 16), POOL_HANDOFF + 6e6);
    }
}

//! Processor time. The system's clock of it is slow to read, so the wall clock does for brief spans.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use libc::{CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID};

/// In a longer span the thread may have been asleep, or have made way for another.
const BRIEF_NANOSECONDS: u64 = 100_000;

/// The wall clock and the process's at the first call.
static ORIGIN: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

thread_local! {
    /// The wall clock and the thread's, when that was last read.
    static READING: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

#[inline]
fn read(clock: libc::clockid_t) -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a local.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

pub fn process_nanoseconds() -> u64 {
    read(CLOCK_PROCESS_CPUTIME_ID)
}

pub fn restart() {
    ORIGIN[0].store(read(CLOCK_MONOTONIC), Relaxed);
    ORIGIN[1].store(process_nanoseconds(), Relaxed);
    READING.take();
}

/// How many threads have run at a time, on average, and at least 1.
pub fn threads() -> f64 {
    let [wall, processor] = ORIGIN.each_ref().map(|origin| origin.load(Relaxed));
    ((process_nanoseconds() - processor) as f64 / (read(CLOCK_MONOTONIC) - wall) as f64).max(1.0)
}

pub struct Stopwatch {
    wall: u64,
    /// The thread's clock a brief span before.
    processor: u64,
}

impl Stopwatch {
    #[inline]
    pub fn start() -> Self {
        let (read_at, processor) = READING.get();
        let wall = read(CLOCK_MONOTONIC);
        if wall - read_at < BRIEF_NANOSECONDS {
            return Stopwatch { wall, processor };
        }
        let (wall, processor) = Self::take_reading();
        Stopwatch { wall, processor }
    }

    /// The processor's time and the wall's.
    #[inline]
    pub fn stop(self) -> (u64, u64) {
        let elapsed = read(CLOCK_MONOTONIC) - self.wall;
        if elapsed < BRIEF_NANOSECONDS {
            return (elapsed, elapsed);
        }
        (elapsed.min(Self::take_reading().1.saturating_sub(self.processor)), elapsed)
    }

    #[cold]
    fn take_reading() -> (u64, u64) {
        let processor = read(CLOCK_THREAD_CPUTIME_ID);
        READING.set((read(CLOCK_MONOTONIC), processor));
        READING.get()
    }
}

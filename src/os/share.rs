//! Shares a loop out among our threads. The caller takes part, so it ends however few others there are.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::sync::{Arc, Condvar, Mutex};

use super::pool::{self, Afterwards, pool, without_unwinding};
use super::settings::SETTINGS;
use super::{Latch, with_signals_blocked};

/// Copying is no faster on more threads than this.
const COPYING_THREADS: usize = 8;
/// A copy of this many bytes is shared out, in parts of at least that many.
pub const SHARED_COPY_BYTES: usize = 256 << 10;
const COPY_PART_BYTES: usize = 64 << 10;
const PAGE_BYTES: usize = 4 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Malloc gives a block of this size a mapping of its own, so advice on it ends when it is freed.
const OWN_MAPPING_BYTES: usize = 32 << 20;

/// What limits a loop.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    /// It is too brief to repay waking a thread.
    Slight,
    /// All such loops together keep to `GMPGPU_THREADS`.
    Arithmetic,
    /// These do not wait behind arithmetic, since the device waits for them.
    Memory,
}

/// Counts the threads that do arithmetic.
#[derive(Default)]
pub struct Cores {
    busy: AtomicUsize,
    sleepers: Mutex<()>,
    freed: Condvar,
}

struct Loop {
    load: Load,
    count: usize,
    next: AtomicUsize,
    finished: AtomicUsize,
    members: AtomicUsize,
    done: Latch,
    /// Valid until the last turn has finished. A helper may come later than that, and finds no turn left.
    turn: *const (dyn Fn(usize) + Sync),
}

// SAFETY: what the pointer leads to is `Sync`.
unsafe impl Send for Loop {}
unsafe impl Sync for Loop {}

thread_local! {
    static COPIES_ALONE: Cell<bool> = const { Cell::new(false) };
}

/// For work beside many busy threads of the program's, from which helpers would take their cores.
pub fn copying_alone<T>(is_alone: bool, work: impl FnOnce() -> T) -> T {
    let before = COPIES_ALONE.replace(is_alone);
    (work(), COPIES_ALONE.set(before)).0
}

/// Maps `items` in order. The caller is one of our threads, or waits with its signals blocked.
pub fn share<T: Send, R: Send>(
    load: Load,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if load == Load::Slight || load == Load::Memory && COPIES_ALONE.get() {
        return items.into_iter().map(work).collect();
    }
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    run(load, slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().unwrap();
        *result = item.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().unwrap().1).collect()
}

/// Shares a long copy out, with the caller's signals blocked meanwhile.
#[inline]
pub fn copy<T: Copy + Send + Sync>(to: &mut [T], from: &[T]) {
    if size_of_val(from) < SHARED_COPY_BYTES { to.copy_from_slice(from) } else { share_copy(to, from) }
}

#[inline(never)]
fn share_copy<T: Copy + Send + Sync>(to: &mut [T], from: &[T]) {
    prepare_to_fill(to);
    let part = from.len().div_ceil(COPYING_THREADS).max(COPY_PART_BYTES / size_of::<T>());
    let parts = to.chunks_mut(part).zip(from.chunks(part));
    with_signals_blocked(|| share(Load::Memory, parts, |(to, from)| to.copy_from_slice(from)));
}

/// As [`copy`], to the end of a vector. The threads share its page faults too.
#[inline(always)]
pub fn append<T: Copy + Send + Sync>(to: &mut Vec<T>, from: &[T]) {
    if to.capacity() - to.len() < from.len() {
        reserve(to, from.len());
    }
    // SAFETY: the types have one layout, and the copy fills all that the vector gains.
    unsafe {
        let from = &*(std::ptr::from_ref(from) as *const [MaybeUninit<T>]);
        copy(&mut to.spare_capacity_mut()[..from.len()], from);
        to.set_len(to.len() + from.len());
    }
}

#[cold]
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) {
    vector.reserve(more);
    let bytes = vector.capacity() * size_of::<T>();
    if bytes >= 2 * HUGE_PAGE_BYTES {
        ask_for_huge_pages(vector.as_mut_ptr().cast(), bytes);
    }
}

/// For memory that may be the program's, and is about to be written whole.
pub fn prepare_to_fill<T>(memory: &mut [T]) {
    if size_of_val(memory) >= OWN_MAPPING_BYTES {
        ask_for_huge_pages(memory.as_mut_ptr().cast(), size_of_val(memory));
    }
}

/// Faulting in ordinary pages takes several times as long as filling them.
fn ask_for_huge_pages(start: *mut u8, bytes: usize) {
    let offset = start.addr() % PAGE_BYTES;
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(start.wrapping_sub(offset).cast(), offset + bytes, libc::MADV_HUGEPAGE) };
}

fn run(load: Load, count: usize, turn: &(dyn Fn(usize) + Sync)) {
    if count == 0 {
        return;
    }
    // SAFETY: only the lifetime changes, and this function outlasts every use.
    let turn = unsafe { std::mem::transmute::<&(dyn Fn(usize) + Sync), *const (dyn Fn(usize) + Sync)>(turn) };
    let [next, finished, members] = [0, 0, 1].map(AtomicUsize::new);
    let shared = Arc::new(Loop { load, count, next, finished, members, done: Latch::default(), turn });
    if load == Load::Arithmetic {
        pool().cores.take();
    }
    without_unwinding(|| shared.take_turns());
    shared.done.wait();
}

impl Loop {
    /// Each member calls two more, so all are awake after a few steps.
    fn take_turns(self: &Arc<Self>) {
        while let index = self.next.fetch_add(1, Relaxed)
            && index < self.count
        {
            (index + 1..self.count).take(2).take_while(|_| self.call_helper()).for_each(drop);
            // SAFETY: this turn is unfinished.
            unsafe { (*self.turn)(index) };
            if self.finished.fetch_add(1, AcqRel) + 1 == self.count {
                self.done.open();
            }
        }
        self.leave();
    }

    fn call_helper(self: &Arc<Self>) -> bool {
        let (is_admitted, afterwards) = match self.load {
            Load::Arithmetic => (self.admit(self.count) && self.take_core(), Afterwards::Sleep),
            Load::Memory | Load::Slight => {
                (self.admit(SETTINGS.threads.min(COPYING_THREADS)), Afterwards::Watch)
            }
        };
        if !is_admitted {
            return false;
        }
        let shared = self.clone();
        let is_called = pool::spawn(afterwards, move || shared.take_turns());
        if !is_called {
            self.leave();
        }
        is_called
    }

    fn admit(&self, most: usize) -> bool {
        try_increment(&self.members, most.min(self.count))
    }

    fn take_core(&self) -> bool {
        let is_taken = pool().cores.try_take();
        self.members.fetch_sub(usize::from(!is_taken), Relaxed);
        is_taken
    }

    fn leave(&self) {
        if self.load == Load::Arithmetic {
            pool().cores.free();
        }
    }
}

fn try_increment(count: &AtomicUsize, most: usize) -> bool {
    count.fetch_update(SeqCst, SeqCst, |count| (count < most).then_some(count + 1)).is_ok()
}

impl Cores {
    fn try_take(&self) -> bool {
        try_increment(&self.busy, SETTINGS.threads)
    }

    fn take(&self) {
        drop(self.freed.wait_while(self.sleepers.lock().unwrap(), |()| !self.try_take()));
    }

    fn free(&self) {
        self.busy.fetch_sub(1, SeqCst);
        drop(self.sleepers.lock());
        self.freed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_under_every_load() {
        for load in [Load::Slight, Load::Arithmetic, Load::Memory] {
            for count in [0, 1, 2, 1000] {
                assert!(
                    share(load, 0..count, |item| 2 * item).into_iter().eq((0..count).map(|item| 2 * item))
                );
            }
        }
    }

    #[test]
    fn a_shared_copy_is_whole_at_any_length() {
        for length in [0, 1, SHARED_COPY_BYTES, SHARED_COPY_BYTES + 1, 3_000_001] {
            let from: Vec<u8> = (0..length).map(|index| (index % 251) as u8 + 1).collect();
            let mut to = vec![0; length];
            copy(&mut to, &from);
            append(&mut to, &from);
            assert!(to == from.repeat(2), "{length} bytes");
        }
    }
}

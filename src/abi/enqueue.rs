//! The path of every `_gpu` call: into the queue, or straight to GMP where that is cheaper or the
//! only safe way.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use super::{binding, pending, process, token};
use crate::cost;
use crate::engine::{Cause, Failure, Site};
use crate::gmp::{self, Limb, Mpz};
use crate::number::IntRef;
use crate::op::Op;
use crate::queue::{self, Operand};
use crate::report::{self, Route};
use crate::settings::{Backend, SETTINGS};

/// Set once plain GMP calls are known to pass through us, so that a value may be left pending.
static QUEUE_ENABLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The thread's number, 0 until it needs one, and its count of calls since its last flush.
    static CALLER: Cell<(u32, u64)> = const { Cell::new((0, 0)) };
}

pub fn enable_queue() {
    process::attach();
    QUEUE_ENABLED.store(true, Relaxed);
}

/// Returns the calling thread's number, and starts its count of calls again.
pub fn restart_count() -> u32 {
    let (thread, _) = CALLER.get();
    CALLER.set((thread, 0));
    thread
}

/// An `unsigned long` as an operand.
pub fn small(value: &Limb) -> Mpz {
    Mpz::reading(IntRef::with_size((*value != 0).into(), std::slice::from_ref(value)))
}

/// # Safety
/// The pointers are as GMP's own function for `op` takes them, though any may be pending.
#[inline]
pub unsafe fn enqueue<const R: usize, const N: usize>(
    function: &'static str,
    op: Op,
    results: [*mut Mpz; R],
    operands: [*const Mpz; N],
) {
    let site = next_site(function);
    unsafe {
        if !QUEUE_ENABLED.load(Relaxed) && is_bypassed() {
            return bypass(op, &results, &operands, site);
        }
        if SETTINGS.backend == Backend::Auto && is_cheap(op, &operands) {
            results.iter().for_each(|&z| pending::discard(z));
            // A call that fails is queued after all, so that its dependants fail with it.
            if gmp::apply(op, &results, &operands).is_ok() {
                return report::count_calls(op, Route::AtOnce, 1);
            }
        }
        let mut queue = queue::admit();
        let operands = operands.map(|z| match pending::find(&queue, z) {
            Some((ticket, _)) => Operand::Pending(ticket),
            None => Operand::Ready((*z).view()),
        });
        let buffers =
            results.map(|z| pending::find(&queue, z).map_or_else(|| token::buffer(z), |(_, old)| old.buffer));
        let tickets = queue.push(op, &operands, buffers, site);
        results.into_iter().zip(tickets).for_each(|(z, ticket)| pending::install(&mut queue, z, ticket));
    }
}

fn next_site(function: &'static str) -> Site {
    static THREADS: AtomicU32 = AtomicU32::new(1);
    CALLER.with(|caller| {
        let (thread, calls) = caller.get();
        let thread = if thread == 0 { THREADS.fetch_add(1, Relaxed) } else { thread };
        caller.set((thread, calls + 1));
        Site { function, thread, position: calls + 1 }
    })
}

unsafe fn is_cheap(op: Op, operands: &[*const Mpz]) -> bool {
    let bits = |i| operands.get(i).map_or(0, |&z: &*const Mpz| unsafe { (*z).view() }.bits());
    !operands.iter().any(|&z| unsafe { token::is_tagged(z) })
        && cost::cheaper_than_queueing(op, std::array::from_fn(bits))
}

#[cold]
fn is_bypassed() -> bool {
    static BYPASSED: OnceLock<bool> = OnceLock::new();
    *BYPASSED.get_or_init(|| {
        process::attach();
        if binding::calls_reach_us() {
            enable_queue();
            return false;
        }
        report::warn(format_args!(
            "plain GMP calls do not pass through gmpgpu, so _gpu calls run at once on the host; \
             link -lgmpgpu before -lgmp, or call gmpgpu_enable_queue() if it is opened with dlopen"
        ));
        true
    })
}

#[cold]
unsafe fn bypass(op: Op, results: &[*mut Mpz], operands: &[*const Mpz], site: Site) {
    report::count_calls(op, Route::Bypass, 1);
    if let Err(fault) = unsafe { gmp::apply(op, results, operands) } {
        results.iter().for_each(|&z| unsafe { (*z).size = 0 });
        queue::lock().note_failure(Failure { site, cause: Cause::Domain(fault) });
    }
}

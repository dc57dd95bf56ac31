//! The path of every `_gpu` call: into the queue, or straight to GMP where that is cheaper or the
//! only safe way.

use std::cell::Cell;
use std::ffi::{c_int, c_long};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use super::x86_64::{Intent, prefetch};
use super::{binding, pending, process, token};
use crate::cost;
use crate::engine::{Cause, Failure, Site};
use crate::gmp::{self, Limb, Mpz};
use crate::number::IntRef;
use crate::op::{self, Op};
use crate::queue::{self, Operand, Queue, Ticket};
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
pub fn ui(value: &Limb) -> Mpz {
    Mpz::reading(IntRef::word(value))
}

/// A `long` as an operand, by way of its magnitude: `si(b, &b.unsigned_abs())`.
pub fn si(value: c_long, magnitude: &Limb) -> Mpz {
    Mpz::reading(IntRef { negative: value < 0, ..IntRef::word(magnitude) })
}

/// Queues a call whose results are numbers. One that GMP lets be NULL is dropped.
///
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
        if is_bypassed() {
            return bypass(op, &results, ptr::null_mut(), &operands, site);
        }
        if SETTINGS.backend == Backend::Auto && is_cheap(op, &operands) {
            results.iter().filter(|z| !z.is_null()).for_each(|&z| pending::discard(z));
            // A call that fails is queued after all, so that its dependants fail with it.
            if gmp::apply(op, &results, &operands).is_ok() {
                return report::count_calls(op, Route::AtOnce, 1);
            }
        }
        let mut queue = queue::admit();
        let operands = inputs(&queue, operands);
        let tickets: [Ticket; R] = queue.push(op, &operands, site, 1);
        for (z, ticket) in results.into_iter().zip(tickets) {
            if z.is_null() { queue.release(ticket) } else { pending::install(&mut queue, z, ticket) }
        }
        queue.start_if_full();
    }
}

/// Queues a call whose result is an `int`. However cheap, it waits its turn to be written.
pub unsafe fn enqueue_int(function: &'static str, op: Op, answer: *mut c_int, operands: [*const Mpz; 2]) {
    let site = next_site(function);
    if is_bypassed() {
        return unsafe { bypass(op, &[], answer, &operands, site) };
    }
    let mut queue = queue::admit();
    let operands = unsafe { inputs(&queue, operands) };
    let [ticket] = queue.push(op, &operands, site, 1);
    promise_answer(&mut queue, answer, ticket);
    queue.start_if_full();
}

/// Without an inverse, `rop` keeps its value. A separate selection sees to that, so that inversions
/// into one temporary do not depend on each other.
pub unsafe fn enqueue_invert(
    function: &'static str,
    rop: *mut Mpz,
    answer: *mut c_int,
    operands: [*const Mpz; 2],
) {
    let site = next_site(function);
    unsafe {
        if is_bypassed() {
            return bypass(Op::Invert, &[rop], answer, &operands, site);
        }
        let mut queue = queue::admit();
        let (operands, old) = (inputs(&queue, operands), operand(&queue, rop));
        let [inverse, exists] = queue.push(Op::Invert, &operands, site, 1);
        let [chosen] =
            queue.push(Op::Select, &[Operand::Pending(exists), Operand::Pending(inverse), old], site, 0);
        queue.release(inverse);
        pending::install(&mut queue, rop, chosen);
        promise_answer(&mut queue, answer, exists);
        queue.start_if_full();
    }
}

unsafe fn operand<'a>(queue: &Queue, z: *const Mpz) -> Operand<'a> {
    match unsafe { pending::find(queue, z) } {
        Some((ticket, _)) => Operand::Pending(ticket),
        None => Operand::Ready(unsafe { (*z).view() }),
    }
}

/// Cache misses are most of a queued call's time. The operands' are made to overlap, and the
/// window's are taken several calls early, since unlocking would wait for them.
unsafe fn inputs<'a, const N: usize>(queue: &Queue, operands: [*const Mpz; N]) -> [Operand<'a>; N] {
    const AHEAD_LIMBS: usize = 512;
    let (operands, mut limbs) = (operands.map(|z| unsafe { operand(queue, z) }), 0);
    for operand in &operands {
        if let Operand::Ready(number) = operand {
            prefetch(Intent::Read, number.limbs.as_ptr(), number.limbs.len());
            limbs += number.limbs.len();
        }
    }
    prefetch(Intent::Write, queue.next_input().wrapping_add(AHEAD_LIMBS), limbs);
    operands
}

fn promise_answer(queue: &mut Queue, answer: *mut c_int, ticket: Ticket) {
    if answer.is_null() {
        queue.release(ticket)
    } else {
        queue.answers.push_back((answer.expose_provenance(), ticket))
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
    // Whole limbs will do, and spare a cache miss for each operand.
    let measure = |(position, &z): (usize, &*const Mpz)| {
        let number = unsafe { (*z).view() };
        let is_long = number.limbs.len() > 1;
        if is_long { 64 * number.limbs.len() as u64 } else { op.measure(position, number) }
    };
    !operands.iter().any(|&z| unsafe { token::is_tagged(z) })
        && cost::cheaper_than_queueing(op, op::widths(operands.iter().enumerate().map(measure)))
}

fn is_bypassed() -> bool {
    !QUEUE_ENABLED.load(Relaxed) && plain_calls_miss_us()
}

#[cold]
fn plain_calls_miss_us() -> bool {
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
unsafe fn bypass(op: Op, results: &[*mut Mpz], answer: *mut c_int, operands: &[*const Mpz], site: Site) {
    report::count_calls(op, Route::Bypass, 1);
    let int = unsafe { gmp::apply(op, results, operands) }.unwrap_or_else(|fault| {
        results.iter().for_each(|&z| unsafe { (*z).size = 0 });
        queue::lock().note_failure(Failure { site, cause: Cause::Domain(fault) });
        None
    });
    if let Some(answer) = unsafe { answer.as_mut() } {
        *answer = int.unwrap_or(0);
    }
}

//! Plain calls of a program that was compiled with `GMPGPU_DEFER`. One that is expensive, or that reads a
//! pending value, is queued if that is likely to pay; any other goes to the plain export. No flush looks
//! for a deferred value, so it may move.

mod shortcut;
mod table;

use super::call::{Call, Number};
use super::{enqueue, process};
use crate::cost::{self, defer};
use crate::engine::Site;
use crate::op::{Op, Widths};
use crate::queue::{self, Operand, Price, Queue, with_account};
use crate::report::{self, Deferral};
use crate::settings::{Defer, SETTINGS};

/// Why a call is made at once; `None` if it is simply cheap.
type Refusal = Option<Deferral>;

/// Queues the call that returns to `caller`, or leaves it to be made at once and gives false.
unsafe fn defer<V: Number, const R: usize, const N: usize>(
    function: &'static str,
    caller: usize,
    call: Call<V, R, N>,
) -> bool {
    let outcome = unsafe { try_to_queue(function, caller, call) };
    if let Some(verdict) = outcome.err().unwrap_or(Some(Deferral::Deferred)) {
        report::count_deferral(function, caller, verdict);
    }
    outcome.is_ok()
}

unsafe fn try_to_queue<V: Number, const R: usize, const N: usize>(
    function: &'static str,
    caller: usize,
    call: Call<V, R, N>,
) -> Result<(), Refusal> {
    process::attach();
    let (is_weighed, is_dependent) = (SETTINGS.defer == Defer::Auto, unsafe { call.reads_pending() });
    if is_weighed && !is_dependent {
        weigh_independent(call.op, unsafe { call.rough_widths() }, caller)?;
    }
    if SETTINGS.defer == Defer::Off || enqueue::is_bypassed() {
        return Err(None);
    }
    let mut queue = queue::admit();
    let inputs = unsafe { call.inputs(&queue) };
    let operands = &inputs[..call.op.operands()];
    // GMP then raises SIGFPE at the call, as the program expects.
    let may_fail = |(position, operand): (usize, &Operand<'_>)| {
        operand.sign().is_some_and(|sign| call.op.may_fail_on(position, sign))
    };
    if operands.iter().enumerate().any(may_fail) {
        return Err(Some(Deferral::Fails));
    }
    require(!queue.is_outsize(call.op, operands), Deferral::NoKernel)?;
    if is_weighed && is_dependent {
        weigh_dependent(&queue, call.op, operands)?;
    }
    unsafe { call.push(&mut queue, &inputs, Site::deferred(function)) };
    Ok(())
}

fn weigh_independent(op: Op, widths: Widths, caller: usize) -> Result<(), Refusal> {
    let price = price(op, widths);
    if price.work < defer::WORTH_DEFERRING {
        return Err(None);
    }
    require_kernel(op, widths)?;
    require(with_account(|account| account.admit_independent(caller, price)), Deferral::ReadAtOnce)
}

fn weigh_dependent(queue: &Queue, op: Op, operands: &[Operand<'_>]) -> Result<(), Refusal> {
    let widths = queue.widths(op, operands);
    if cost::cheaper_than_queueing(op, widths) && operands.iter().all(|&operand| queue.is_made(operand)) {
        return Err(None);
    }
    require_kernel(op, widths)?;
    with_account(|account| account.admit_dependent(price(op, widths))).then_some(()).ok_or(None)
}

/// What is too wide for the queue's kernels may still reach the device as a huge number, by the plain export.
fn require_kernel(op: Op, widths: Widths) -> Result<(), Refusal> {
    require(op.class(&widths).is_some(), Deferral::NoKernel)
}

fn require(condition: bool, otherwise: Deferral) -> Result<(), Refusal> {
    condition.then_some(()).ok_or(Some(otherwise))
}

fn price(op: Op, widths: Widths) -> Price {
    Price { work: cost::host_nanoseconds(op, widths), overhead: defer::overhead(op, widths) }
}

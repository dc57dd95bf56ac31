//! Pending values and the windows of calls that will make them. One lock guards it all, and is
//! never held while waiting, computing, or calling the program's allocator.

mod answers;
mod batch;
mod draft;
mod failures;
mod homes;
mod patience;
mod recent;
mod sum;
mod worker;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use slotmap::SlotMap;

use crate::engine::{Failure, Outcome, Site};
use crate::float::FloatRef;
use crate::gmp::{Event, Lock};
use crate::number::{Int, IntRef, Limb};
use crate::op::{self, MAX_ARITY, Naturals, Op, Widths};
use crate::plan::ValueId;
use crate::settings::SETTINGS;
use crate::{cost, gmp, report};
use answers::Answers;
pub use batch::Batch;
use draft::Draft;
use failures::Failures;
use homes::Homes;
pub use homes::{HOME_COUNTS, may_be_home};
pub use patience::{Account, Price, with_account};
use sum::Sum;
pub use worker::restart_after_fork;
use worker::{Job, Workers};

slotmap::new_key_type! {
    /// Names a pending value, wherever the program moves it. A used ticket never names another.
    pub struct Ticket;
}

/// Windows are numbered in the order of their calls.
pub type WindowNumber = u64;

/// The limbs that a destination had, put aside while it is pending.
#[derive(Clone, Copy, Default)]
pub struct Buffer {
    pub address: usize,
    pub capacity: i32,
    pub is_float: bool,
}

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Ready(IntRef<'a>),
    ReadyFloat(FloatRef<'a>),
    Word(Limb),
    Pending(Ticket),
}

impl<'a> Operand<'a> {
    /// The limbs that the queue will copy from the program.
    pub fn limbs(&self) -> &'a [Limb] {
        match *self {
            Operand::Ready(number) => number.limbs,
            Operand::ReadyFloat(float) => float.limbs,
            Operand::Word(_) | Operand::Pending(_) => &[],
        }
    }

    /// Unknown while it is pending.
    pub fn sign(&self) -> Option<i32> {
        match *self {
            Operand::Ready(number) => Some(number.size().signum()),
            Operand::ReadyFloat(float) => Some(float.size().signum()),
            Operand::Word(word) => Some((word != 0).into()),
            Operand::Pending(_) => None,
        }
    }

    /// Its entry in [`Widths`]; only the queue knows that of a pending value.
    #[inline(always)]
    pub fn measure(self, op: Op, position: usize) -> u64 {
        match self {
            Operand::Ready(number) => op.measure(position, number),
            Operand::ReadyFloat(float) => float.encoded_bits(),
            Operand::Word(word) => op.measure(position, IntRef::word(&word)),
            Operand::Pending(_) => 0,
        }
    }
}

pub struct Pending {
    /// `None` until its window has finished.
    pub outcome: Option<Outcome>,
    pub made_in: WindowNumber,
    pub buffer: Buffer,
    pub is_deferred: bool,
    /// The latest window that refers to it, and by which id.
    known_as: (WindowNumber, ValueId),
    /// An upper bound.
    bits: u64,
    /// As in a [`Sum`] of those bits.
    terms: u16,
    is_natural: bool,
    /// The destination, and each unfinished window that imports it.
    holders: u32,
}

impl Pending {
    /// 0 if it failed or is not made yet.
    pub fn number(&self) -> IntRef<'_> {
        self.outcome.iter().flatten().next().map(Int::view).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Queue {
    values: SlotMap<Ticket, Pending>,
    pub homes: Homes,
    pub answers: Answers,
    /// Of the threads that have queued calls.
    pub stacks: Vec<Range<usize>>,
    failures: Failures,
    /// The window that takes new calls, and its number.
    draft: Draft,
    draft_number: WindowNumber,
    /// Someone waits for the draft, so the next free worker takes it, however full.
    draft_is_wanted: bool,
    /// Unfinished windows, oldest first.
    jobs: VecDeque<Arc<Job>>,
    /// A chain's bounds have run far ahead of its values, which makes for ever smaller windows. They
    /// start afresh if the caller lets the chain catch up.
    has_stale_bounds: bool,
    spare_drafts: Vec<Draft>,
    workers: Workers,
}

pub type Guard = gmp::Guard<Queue>;

static QUEUE: LazyLock<Lock<Queue>> = LazyLock::new(|| Lock::new(Queue::default()));
static WINDOW_FINISHED: Event = Event::new();

/// Blocking signals takes longer than queueing a call, so that is for the user to ask.
#[inline]
pub fn lock() -> Guard {
    if SETTINGS.blocks_signals { lock_with_signals_blocked() } else { QUEUE.lock() }
}

#[inline(never)]
pub fn lock_with_signals_blocked() -> Guard {
    QUEUE.lock_with_signals_blocked()
}

/// Whether a signal handler has interrupted this thread's use of the queue.
pub fn is_held_here() -> bool {
    QUEUE.is_held_here()
}

/// Sleeps without the lock, so a signal handler may `longjmp` out of it.
fn wait_while(mut queue: Guard, busy: impl Fn(&Queue) -> bool) -> Guard {
    while busy(&queue) {
        queue.block_signals();
        queue.call_workers();
        queue = WINDOW_FINISHED.wait(queue);
    }
    queue
}

/// As [`Queue::start`], for a caller who is about to wait. Also returns the first window that it need not
/// wait for.
pub fn start_flush(mut queue: Guard) -> (Guard, WindowNumber) {
    let end = queue.want_draft();
    queue.failures.begin_flush(end);
    if queue.unfinished().next().is_some() {
        report::FLUSHES.add(1);
        queue.block_signals();
        queue.call_workers();
    }
    (queue, end)
}

/// Locks the queue once it has room for another call.
#[inline]
pub fn admit() -> Guard {
    let queue = lock();
    // The backlog grows only when a draft becomes a job.
    if queue.draft.is_empty() { wait_for_room(queue) } else { queue }
}

#[cold]
fn wait_for_room(queue: Guard) -> Guard {
    let backlog = |queue: &Queue| queue.jobs.iter().map(|job| job.draft.fullness()).sum::<f64>();
    let mut queue = wait_while(queue, |queue| {
        backlog(queue) >= cost::BACKLOG_WINDOWS as f64 || queue.has_stale_bounds && !queue.jobs.is_empty()
    });
    queue.has_stale_bounds = false;
    queue.shrink_answers();
    gmp::memory::guard();
    queue
}

/// Waits for one window.
pub fn wait_for(mut queue: Guard, window: WindowNumber) -> Guard {
    queue.draft_is_wanted |= window == queue.draft_number;
    wait_while(queue, |queue| queue.unfinished().any(|number| number == window))
}

/// Waits for all windows before `end`.
pub fn wait_before(queue: Guard, end: WindowNumber) -> Guard {
    wait_while(queue, |queue| queue.unfinished().next().is_some_and(|number| number < end))
}

impl Queue {
    /// Adds a call that stands for `covers` of the program's, and returns a ticket for each result.
    pub fn push<const RESULTS: usize>(
        &mut self,
        op: Op,
        operands: &[Operand<'_>; MAX_ARITY],
        site: Site,
        covers: u8,
    ) -> [Ticket; RESULTS] {
        let (mut ids, mut widths) = ([ValueId::default(); MAX_ARITY], Widths::default());
        let mut naturals = Naturals::default();
        for (position, &operand) in operands[..op.operands()].iter().enumerate() {
            widths[position] = self.measure(op, position, operand);
            naturals[position] = match operand {
                Operand::Pending(ticket) => self.values[ticket].is_natural,
                ready => ready.sign() >= Some(0),
            };
            ids[position] = match operand {
                Operand::Ready(number) => self.draft.input(number),
                Operand::ReadyFloat(float) => self.draft.float_input(float),
                Operand::Word(word) => self.draft.input(IntRef::word(&word)),
                Operand::Pending(ticket) => self.refer_to(ticket),
            };
        }
        let (mut bounds, op) = (op.result_bits(widths), op.simplified(naturals));
        let sum = self.as_sum(op, operands, widths).filter(|sum| sum.bits <= bounds[0]);
        bounds[0] = sum.map_or(bounds[0], |sum| sum.bits);
        let first = self.draft.call(op, &ids, bounds, site, covers);
        let mut tickets = [Ticket::default(); RESULTS];
        for (i, ticket) in tickets.iter_mut().enumerate() {
            let value = ValueId(first.0 + i as u32);
            *ticket = self.values.insert(Pending {
                outcome: None,
                made_in: self.draft_number,
                buffer: Buffer::default(),
                is_deferred: site.is_deferred(),
                known_as: (self.draft_number, value),
                bits: bounds[i],
                terms: sum.map_or(1, |sum| sum.terms),
                is_natural: op.is_natural(naturals),
                holders: 1,
            });
            self.draft.exports.push((value, *ticket));
        }
        tickets
    }

    /// An operand's entry in [`Widths`].
    #[inline(always)]
    pub fn measure(&self, op: Op, position: usize, operand: Operand<'_>) -> u64 {
        match operand {
            Operand::Pending(ticket) => self.values[ticket].bits,
            ready => ready.measure(op, position),
        }
    }

    #[inline(always)]
    pub fn widths(&self, op: Op, operands: &[Operand<'_>]) -> Widths {
        let measured = operands[..op.operands()].iter().enumerate();
        op::widths(measured.map(|(position, &operand)| self.measure(op, position, operand)))
    }

    /// Whether a call's first result could fill the queue by itself.
    #[inline(always)]
    pub fn is_outsize(&self, op: Op, operands: &[Operand<'_>]) -> bool {
        op.result_bits(self.widths(op, operands))[0] >= cost::OUTSIZE_BITS
    }

    pub fn has_failed(&self, operand: Operand<'_>) -> bool {
        matches!(operand, Operand::Pending(ticket) if matches!(self.values[ticket].outcome, Some(Err(_))))
    }

    /// Whether reading it would not wait.
    pub fn is_made(&self, operand: Operand<'_>) -> bool {
        !matches!(operand, Operand::Pending(ticket) if self.values[ticket].outcome.is_none())
    }

    /// Follows each call of the program's, once its tickets have their holders.
    pub fn start_if_full(&mut self) {
        if self.draft.is_full() {
            self.seal();
            self.call_workers();
        }
    }

    pub fn put_aside(&mut self, ticket: Ticket, buffer: Buffer) {
        self.values[ticket].buffer = buffer;
    }

    /// Where the next operand will be copied to.
    pub fn next_input(&self) -> *const Limb {
        self.draft.window.next_input()
    }

    pub fn get(&self, ticket: Ticket) -> Option<&Pending> {
        self.values.get(ticket)
    }

    /// Gives up one hold on a value. Without holders it is dropped, or never copied back.
    pub fn release(&mut self, ticket: Ticket) {
        let pending = &mut self.values[ticket];
        pending.holders -= 1;
        if pending.holders == 0 {
            self.values.remove(ticket);
        }
    }

    /// In a forked child, keeps flushes off every stack but the one that holds `survivor`.
    pub fn forget_other_stacks(&mut self, survivor: usize) {
        for stack in self.stacks.extract_if(.., |stack| !stack.contains(&survivor)).collect::<Vec<_>>() {
            let homes: Vec<_> = self.homes.after(0).filter(|home| stack.contains(home)).collect();
            homes.into_iter().for_each(|home| _ = self.homes.withdraw(home));
            self.answers.withdraw(&stack);
        }
    }

    /// Starts all calls so far.
    pub fn start(&mut self) {
        self.want_draft();
        self.call_workers();
    }

    /// Returns the number of the first window after all calls so far.
    fn want_draft(&mut self) -> WindowNumber {
        self.draft_is_wanted = !self.draft.is_empty();
        self.draft_number + u64::from(self.draft_is_wanted)
    }

    pub fn unfinished_calls(&self) -> usize {
        self.draft.window.covers + self.jobs.iter().map(|job| job.calls_left()).sum::<usize>()
    }

    /// Records the failure of a call that ran at once.
    pub fn note_failure(&mut self, failure: Failure) {
        self.failures.owe(failure.site.thread, Arc::new(failure));
    }

    /// What a flush by `thread` of the windows before `end` has to report.
    pub fn take_failure(&mut self, thread: u32, end: WindowNumber) -> Option<Arc<Failure>> {
        self.failures.take(thread, end)
    }

    fn as_sum(&self, op: Op, operands: &[Operand<'_>; MAX_ARITY], widths: Widths) -> Option<Sum> {
        let operand = |position: usize| match operands[position] {
            Operand::Pending(ticket) => Sum { bits: widths[position], terms: self.values[ticket].terms },
            _ => Sum::single(widths[position]),
        };
        match op {
            Op::Add | Op::Sub => Some(operand(0).plus(operand(1))),
            Op::AddMul | Op::SubMul => Some(operand(0).plus(Sum::single(widths[1] + widths[2]))),
            _ => None,
        }
    }

    /// The id of a pending value in the draft.
    fn refer_to(&mut self, ticket: Ticket) -> ValueId {
        let pending = &mut self.values[ticket];
        if pending.known_as.0 != self.draft_number {
            pending.known_as = (self.draft_number, self.draft.import(ticket, pending.bits));
            pending.holders += 1;
        }
        pending.known_as.1
    }

    fn unfinished(&self) -> impl Iterator<Item = WindowNumber> {
        self.jobs.iter().map(|job| job.number).chain((!self.draft.is_empty()).then_some(self.draft_number))
    }

    fn seal(&mut self) {
        let next = self.spare_drafts.pop().unwrap_or_default();
        let draft = std::mem::replace(&mut self.draft, next);
        self.jobs.push_back(Arc::new(Job::new(self.draft_number, draft)));
        self.draft_number += 1;
        self.draft_is_wanted = false;
    }
}

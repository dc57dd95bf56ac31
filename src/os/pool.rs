//! All of the library's threads. They start on demand and end when they are idle, and a task never queues: it
//! goes to a free thread or to a new one. The system may have none to give, so every caller can do without.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::*};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::affinity::unbound;
use super::latch::watch;
use super::share::Cores;
use super::{Latch, LatchGuard, with_signals_blocked, with_signals_open};
use super::{limits, survivor};

/// A process whose own threads have all ended lives on for this long.
const IDLE: Duration = Duration::from_secs(1);

/// Whoever waits for the latch finds the thread free for the next step.
type Closure = Box<dyn FnOnce() -> Option<LatchGuard> + Send>;

#[derive(Default)]
pub(super) struct Pool {
    threads: Mutex<Threads>,
    pub cores: Cores,
}

#[derive(Default)]
struct Threads {
    running: usize,
    /// Set when the system refuses a thread, and until the pool has been idle.
    most: Option<usize>,
    /// The last is the likeliest to be awake.
    idle: Vec<Arc<Mailbox>>,
}

#[derive(Default)]
struct Mailbox {
    is_full: AtomicBool,
    task: Mutex<Option<(Closure, Afterwards)>>,
    thread: OnceLock<Thread>,
}

/// What a thread does between a task and the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Afterwards {
    /// It spins for a while, and then takes a task within a microsecond.
    Watch,
    /// It leaves the core to the program's threads.
    Sleep,
}

/// A thread that waits to be given a task.
#[must_use]
pub struct Worker(Arc<Mailbox>);

/// The result of a task that owns all that it touches, so the caller may `longjmp` out of the wait.
pub struct Future<T>(Arc<Latch>, Arc<Mutex<Option<T>>>);

static POOL: AtomicPtr<Pool> = AtomicPtr::new(std::ptr::null_mut());

pub(super) fn pool() -> &'static Pool {
    if POOL.load(Acquire).is_null() {
        _ = POOL.compare_exchange(std::ptr::null_mut(), Box::leak(Box::default()), AcqRel, Acquire);
    }
    // SAFETY: a pool is never freed.
    unsafe { &*POOL.load(Acquire) }
}

/// A child has none of the threads, and their locks may be held.
pub fn restart_after_fork() {
    POOL.store(std::ptr::null_mut(), Release);
    survivor::restart_after_fork();
}

/// `None` if the system has no thread to give. The caller's signals must be blocked.
pub fn reserve() -> Option<Worker> {
    let pool = pool();
    let mut threads = pool.threads.lock().unwrap();
    if let Some(mailbox) = threads.idle.pop() {
        return Some(Worker(mailbox));
    }
    let running = threads.running;
    if threads.most.is_some_and(|most| running >= most) || !limits::has_room_for_thread(running) {
        return None;
    }
    threads.running += 1;
    drop(threads);
    let worker = Worker(Arc::default());
    let (mailbox, builder) = (worker.0.clone(), thread::Builder::new().name(survivor::NAME.into()));
    match unbound(|| builder.stack_size(super::thread::STACK_BYTES).spawn(move || pool.serve(&mailbox))) {
        Ok(handle) => {
            worker.0.thread.get_or_init(|| handle.thread().clone());
            Some(worker)
        }
        Err(_) => {
            // The program may want threads too.
            let mut threads = pool.threads.lock().unwrap();
            threads.running -= 1;
            threads.most = (threads.running > 0).then(|| threads.running.div_ceil(2));
            None
        }
    }
}

/// Returns whether there was a thread for `work`.
pub fn spawn(afterwards: Afterwards, work: impl FnOnce() + Send + 'static) -> bool {
    let task = move || {
        work();
        None
    };
    with_signals_blocked(|| reserve().map(|worker| worker.post(Box::new(task), afterwards)).is_some())
}

/// Has one of our threads do `work`, out of reach of the program's allocator, signal handlers and CUDA context.
/// If there is none, the caller stands in for it.
pub fn send<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Future<T> {
    // SAFETY: it borrows nothing.
    unsafe { send_borrowing(work) }
}

/// As [`send`], for brief work that borrows. No signal handler can cut this wait short.
pub fn lend<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // SAFETY: nothing leaves the wait early.
    with_signals_blocked(|| {
        let future = unsafe { send_borrowing(work) };
        future.0.wait();
        future.take()
    })
}

/// # Safety
/// What `work` borrows outlives it.
unsafe fn send_borrowing<'a, T: Send + 'a>(work: impl FnOnce() -> T + Send + 'a) -> Future<T> {
    let ((latch, guard), result) = (Latch::with_guard(), Arc::new(Mutex::new(None)));
    let future = Future(latch, result.clone());
    let task: Box<dyn FnOnce() -> Option<LatchGuard> + Send + 'a> = Box::new(move || {
        *result.lock().unwrap() = Some(work());
        Some(guard)
    });
    let task =
        unsafe { std::mem::transmute::<Box<dyn FnOnce() -> Option<LatchGuard> + Send + 'a>, Closure>(task) };
    with_signals_blocked(|| match reserve() {
        Some(worker) => worker.post(task, Afterwards::Watch),
        None => drop(super::stand_in(|| without_unwinding(task))),
    });
    future
}

pub fn without_unwinding<T>(work: impl FnOnce() -> T) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| super::abort(format_args!("internal error; please report it")))
}

impl<T> Future<T> {
    pub fn wait(self) -> T {
        with_signals_open(|| self.0.wait());
        self.take()
    }

    /// As [`Latch::wait_and`].
    pub fn wait_and(self, period: Duration, meanwhile: impl Fn()) -> T {
        with_signals_open(|| self.0.wait_and(period, meanwhile));
        self.take()
    }

    fn take(self) -> T {
        self.1.lock().unwrap().take().expect("the latch opens after the result is stored")
    }
}

impl Worker {
    pub fn give(self, work: impl FnOnce() -> LatchGuard + Send + 'static) {
        self.post(Box::new(|| Some(work())), Afterwards::Watch);
    }

    fn post(self, task: Closure, afterwards: Afterwards) {
        *self.0.task.lock().unwrap() = Some((task, afterwards));
        self.0.is_full.store(true, Release);
        self.0.thread.get().into_iter().for_each(Thread::unpark);
    }
}

impl Pool {
    fn serve(&self, mailbox: &Arc<Mailbox>) {
        super::thread::adopt_thread();
        let unsanitized = super::Unsanitized::begin();
        while self.await_task(mailbox) {
            let (task, afterwards) = mailbox.task.lock().unwrap().take().expect("it is full");
            let guard = without_unwinding(task);
            let mut threads = self.threads.lock().unwrap();
            if threads.most.is_some_and(|most| threads.running > most) {
                threads.running -= 1;
                break;
            }
            threads.idle.push(mailbox.clone());
            drop((threads, guard));
            if afterwards == Afterwards::Watch {
                watch(|| mailbox.is_full.load(Relaxed));
            }
        }
        // The last thread of a process runs the program's exit handlers.
        drop(unsanitized);
        super::thread::disown_thread();
        survivor::exit_if_only_cuda_remains();
    }

    /// False if the thread is to end.
    fn await_task(&self, mailbox: &Arc<Mailbox>) -> bool {
        let mut deadline = Instant::now() + IDLE;
        while !mailbox.is_full.swap(false, Acquire) {
            if Instant::now() >= deadline {
                if self.retire(mailbox) {
                    return false;
                }
                deadline = Instant::now() + IDLE;
            }
            thread::park_timeout(deadline.saturating_duration_since(Instant::now()));
        }
        true
    }

    fn retire(&self, mailbox: &Arc<Mailbox>) -> bool {
        let is_needed = survivor::is_needed();
        let mut threads = self.threads.lock().unwrap();
        threads.most = None;
        let place = threads.idle.iter().position(|other| Arc::ptr_eq(other, mailbox));
        let Some(place) = place.filter(|_| threads.running > 1 || !is_needed) else { return false };
        threads.idle.remove(place);
        threads.running -= 1;
        true
    }
}

/// Tasks that nobody waits for, of which only a few may run at once.
#[derive(Default)]
pub struct Backlog(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    running: usize,
    tasks: VecDeque<Box<dyn FnOnce() + Send>>,
}

impl Backlog {
    /// Returns whether a thread will get to it.
    pub fn push(&'static self, most: usize, task: impl FnOnce() + Send + 'static) -> bool {
        let mut waiting = self.0.lock().unwrap();
        if waiting.running < most && spawn(Afterwards::Sleep, || self.drain()) {
            waiting.running += 1;
        }
        (waiting.running > 0).then(|| waiting.tasks.push_back(Box::new(task))).is_some()
    }

    fn drain(&self) {
        let mut waiting = self.0.lock().unwrap();
        while let Some(task) = waiting.tasks.pop_front() {
            drop(waiting);
            task();
            waiting = self.0.lock().unwrap();
        }
        waiting.running -= 1;
    }
}

//! Gathers the plain calls of the program's threads into batches. Each kind of call has a batch that is open, and
//! a few *leaders*: threads of ours that close it, run it as a window, and wake its callers.

mod account;
mod batch;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use account::Account;
pub use batch::{Batch, Row};

use super::Runtime;
use crate::ir::{Op, Widths};
use crate::os::pool::{self, Afterwards};
use crate::os::settings::SETTINGS;
use crate::os::{Lock, Unsanitized};
use crate::plan::cost::threads::{self as cost, Crowd};
use crate::{cuda, gmp, plan, report};

#[derive(Default)]
pub struct Threads {
    gatherings: Lock<Vec<Gathering>>,
    pub account: Account,
}

/// What a caller knows of its call and its company.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub op: Op,
    pub widths: Widths,
    /// The threads that are in expensive calls now, and those that may soon be.
    pub threads: usize,
    pub hoped_for: usize,
    /// How long a batch of all those would take the device.
    pub latency: f64,
}

struct Gathering {
    /// Calls that differ in it would take separate launches, and the quicker would wait for the slower.
    kind: (Op, Option<u32>, u32),
    open: Option<OpenBatch>,
    /// At least one while a batch is open.
    leaders: usize,
    /// The crowd around the last batch.
    expected: usize,
    waits: [Duration; 2],
}

struct OpenBatch {
    batch: Arc<Batch>,
    rows: Vec<Row>,
    since: Instant,
    /// The most that any of its callers saw.
    threads: usize,
}

impl Runtime {
    /// Adds a call to the open batch of its kind, and gives its place there. `None` if the system has no thread to
    /// lead it. The caller's signals must be blocked.
    pub fn join(&'static self, arrival: Arrival, row: Row) -> Option<(Arc<Batch>, usize)> {
        let Arrival { op, widths, threads, hoped_for, latency } = arrival;
        let (class, _unsanitized) = (op.class(&widths), Unsanitized::begin());
        let kind = (op, class, plan::effort(op, class, widths));
        let mut gatherings = self.threads.gatherings.lock();
        let index = gatherings.iter().position(|gathering| gathering.kind == kind).unwrap_or_else(|| {
            let waits = Default::default();
            gatherings.push(Gathering { kind, open: None, leaders: 0, expected: hoped_for, waits });
            gatherings.len() - 1
        });
        let gathering = &mut gatherings[index];
        if gathering.open.is_none() && gathering.leaders < cost::IN_FLIGHT {
            gmp::memory::guard();
            gathering.leaders += usize::from(pool::spawn(Afterwards::Sleep, move || self.lead(index)));
        }
        if gathering.leaders == 0 {
            self.threads.account.add(-latency);
            self.give_up_plain(row.function, cuda::Error::NoThread);
            return None;
        }
        gathering.waits = cost::waits(latency);
        let open = gathering.open.get_or_insert_with(|| OpenBatch {
            batch: Arc::new(Batch::new(op)),
            rows: Vec::new(),
            since: Instant::now(),
            threads,
        });
        open.threads = open.threads.max(threads);
        open.rows.push(row);
        Some((open.batch.clone(), open.rows.len() - 1))
    }

    fn lead(&'static self, index: usize) {
        while let Some((OpenBatch { batch, rows, since, threads }, waited)) = self.gather(index) {
            let (crowd, calls) = (Crowd { threads, cores: SETTINGS.cores }, rows.len());
            let work = self.pace().get() * rows.iter().map(|row| row.work).sum::<f64>() / calls as f64;
            let finished = batch.run(&rows, cost::company(threads, calls));
            // A batch that the host ran, if only until the device was ready, says nothing of the device.
            self.threads.account.add(match finished.device_calls > calls - calls.div_ceil(8) {
                true => crowd.gain(calls, work, since.elapsed().as_nanos() as f64),
                false => -crowd.loss(calls, waited.as_nanos() as f64),
            });
            report::threads::count_batch(calls);
            batch.publish(finished.slab);
        }
    }

    /// Closes the open batch once it has its share of the crowd, or calls have stopped coming, and says how long it has
    /// waited for them. It never counts on a thread: that may hold a lock, or have ended. `None` ends the leader.
    fn gather(&'static self, index: usize) -> Option<(OpenBatch, Duration)> {
        let (mut seen, mut waited) = (None, Duration::ZERO);
        loop {
            let mut gatherings = self.threads.gatherings.lock();
            let gathering = &mut gatherings[index];
            let (calls, threads) =
                gathering.open.as_ref().map_or((0, 1), |open| (open.rows.len(), open.threads));
            let [quiet, longest] = gathering.waits;
            let is_full = calls * cost::IN_FLIGHT >= threads.max(gathering.expected);
            if is_full || seen.replace(calls) == Some(calls) || waited > longest {
                let closed = gathering.open.take();
                match closed {
                    Some(_) => gathering.expected = threads,
                    None => gathering.leaders -= 1,
                }
                return closed.map(|closed| (closed, waited));
            }
            drop(gatherings);
            std::thread::sleep(quiet);
            waited += quiet;
        }
    }
}

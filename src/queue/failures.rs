//! Failures that flushes have yet to report. The flush that delivers one reports it, and so does the
//! next flush of the thread that queued the call.

use std::sync::Arc;

use super::WindowNumber;
use crate::engine::Failure;

#[derive(Default)]
pub struct Failures(Vec<Unreported>);

struct Unreported {
    /// The window that a flush has yet to deliver; `None` once only the thread is left to tell.
    window: Option<WindowNumber>,
    thread: u32,
    failure: Arc<Failure>,
}

impl Failures {
    /// Only the first failure of a thread in a window is ever reported, so only that is kept.
    pub fn add(&mut self, window: Option<WindowNumber>, thread: u32, failure: Arc<Failure>) {
        if !self.0.iter().any(|known| (known.window, known.thread) == (window, thread)) {
            let place = self.0.partition_point(|known| known.window <= window);
            self.0.insert(place, Unreported { window, thread, failure });
        }
    }

    /// The failure for a flush by `flusher` of the windows before `end`: its own first, if it has one.
    pub fn take(&mut self, flusher: u32, end: WindowNumber) -> Option<Arc<Failure>> {
        let (mut own, mut delivered) = (None, None);
        for Unreported { window, thread, failure } in std::mem::take(&mut self.0) {
            if window >= Some(end) {
                self.add(window, thread, failure);
            } else if thread == flusher {
                own.get_or_insert(failure);
            } else {
                delivered = delivered.or(window.map(|_| failure.clone()));
                self.add(None, thread, failure);
            }
        }
        own.or(delivered)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Cause, Site};
    use crate::op::Fault;

    #[test]
    fn the_flusher_and_the_owner_each_hear_once() {
        let mut failures = Failures::default();
        for (window, position) in [(3, 30), (0, 10), (1, 20)] {
            let site = Site { function: "f", thread: 7, position };
            failures.add(
                Some(window),
                7,
                Arc::new(Failure { site, cause: Cause::Domain(Fault::DivisionByZero) }),
            );
        }
        let flushes = [(1, 2), (1, 2), (7, 2), (7, 2), (7, 4), (1, 4)];
        let heard =
            flushes.map(|(thread, end)| failures.take(thread, end).map(|failure| failure.site.position));
        assert_eq!(heard, [Some(10), None, Some(10), None, Some(30), None]);
    }
}

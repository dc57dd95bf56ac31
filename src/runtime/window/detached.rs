//! A window that belongs to one caller and never enters the queue. It is placed by cost like any other,
//! but has no pending values, and its failures concern no flush.

use std::sync::atomic::AtomicUsize;

use super::{Finished, Recent, Site, Window};
use crate::ir::{IntRef, Op, ValueId, op};
use crate::runtime::Runtime;

#[derive(Default)]
pub struct DetachedWindow {
    window: Window,
    recent: Recent,
}

impl DetachedWindow {
    pub fn input(&mut self, number: IntRef<'_>) -> ValueId {
        self.recent.find_or_add(&mut self.window, number).0
    }

    /// Returns the id of the call's first result. `covers` is how many calls the report counts it as.
    pub fn call(&mut self, op: Op, operands: &[ValueId], site: Site, covers: u8) -> ValueId {
        let input = |value: &ValueId| self.window.inputs.get(value.index()).filter(|_| value.is_input());
        let widths =
            op::widths((0..).zip(operands).map(|(i, it)| op.measure(i, input(it).unwrap_or_default())));
        let operands = std::array::from_fn(|i| operands.get(i).copied().unwrap_or_default());
        self.window.add_call(op, (operands, widths), site, covers)
    }

    /// Says what its calls would take GMP, all of which must be independent.
    pub fn set_work(&mut self, work: f64) {
        self.window.independent.set_work(work);
    }

    pub fn set_company(&mut self, calls: usize) {
        self.window.company = calls;
    }

    /// The slab has all results, by their ids. The calling thread must be one of ours.
    pub fn run(self, finished_calls: &AtomicUsize) -> Finished {
        Runtime::get().run(&self.window, finished_calls)
    }
}

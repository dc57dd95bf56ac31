//! One batch of calls from the program's threads: their operands going in, and their results coming out.

use std::sync::{Arc, OnceLock};

use crate::ir::{Int, IntRef, Limb, MAX_ARITY, Op};
use crate::os::Broadcast;
use crate::runtime::{Cause, DetachedWindow, Finished, Runtime, Site, Slab};

pub struct Batch {
    op: Op,
    slab: OnceLock<Slab>,
    /// Apart from the rest, so that a sleeper who never returns keeps no results alive.
    pub done: Arc<Broadcast>,
}

/// A call, with copies of its operands: a signal handler may jump out of it and free them.
pub struct Row {
    /// GMP's name for it.
    pub function: &'static str,
    /// What it would take GMP.
    pub work: f64,
    limbs: Vec<Limb>,
    sizes: [i32; MAX_ARITY],
}

impl Row {
    pub fn new(function: &'static str, operands: &[IntRef<'_>], work: f64) -> Self {
        let operands: [_; MAX_ARITY] = std::array::from_fn(|i| operands.get(i).copied().unwrap_or_default());
        Row { function, work, limbs: operands.map(|it| it.limbs).concat(), sizes: operands.map(IntRef::size) }
    }

    fn operands(&self) -> [IntRef<'_>; MAX_ARITY] {
        let mut end = 0;
        self.sizes.map(|size| {
            let operand = IntRef::with_size(size, &self.limbs[end..]);
            end += operand.limbs.len();
            operand
        })
    }
}

impl Batch {
    pub(super) fn new(op: Op) -> Self {
        Batch { op, slab: OnceLock::new(), done: Arc::default() }
    }

    pub(super) fn run(&self, rows: &[Row], company: usize) -> Finished {
        let (mut window, mut work) = (DetachedWindow::default(), 0.0);
        for (row, position) in rows.iter().zip(1..) {
            let (site, operands) =
                (Site { function: row.function, thread: u32::MAX, position }, row.operands());
            let inputs = operands.map(|operand| window.input(operand));
            window.call(self.op, &inputs[..self.op.operands()], site, 1);
            work += row.work;
        }
        window.set_work(work);
        window.set_company(company);
        window.run(&Default::default())
    }

    pub(super) fn publish(&self, slab: Slab) {
        self.slab.get_or_init(|| slab);
        self.done.send();
    }

    /// Copies of a row's results. `None` if GMP has to make the call, and to fail in it if it must.
    pub fn results(&self, row: usize) -> Option<Vec<Int>> {
        let (slab, count) = (self.slab.get()?, self.op.results());
        let result = |index| match slab.get(index).expect("every result is wanted") {
            Ok(number) => Some(number.into()),
            Err(failure) => {
                if let Cause::Device(error) = &failure.cause {
                    Runtime::get().give_up_plain(failure.site.function, error.clone());
                }
                None
            }
        };
        (row * count..(row + 1) * count).map(result).collect()
    }
}

//! The device as a [`Machine`] for huge numbers. A workshop queues its steps on one stream, and waits
//! only to read. docs/huge-kernels.md describes the kernels.

mod arena;
mod bench;
mod staging;

use std::cell::RefCell;
use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};

pub use staging::{Staging, Transfer};

use super::driver::Pinned;
use super::{Device, Error, Kernel, exit};
use crate::number::Limb;
use crate::spares::Spares;
use crate::wide::{Machine, Term, Wide};
use arena::{Arena, Piece};
use bench::Bench;

/// What a device keeps from one workshop to the next.
#[derive(Default)]
pub(super) struct Stock {
    benches: Mutex<Vec<Bench>>,
    stagings: Mutex<Spares<Pinned>>,
}

/// The bench comes first: dropping it waits for whatever still uses the memory.
pub struct Workshop {
    bench: Bench,
    arena: Arena,
    abandoned: RefCell<Vec<Staging>>,
    device: &'static Device,
}

impl Device {
    /// Runs a job, after waiting for [`Workshop::kernel`] if that is not loaded. An exit waits for the
    /// job, and makes its next step fail. The job must not call the device in any other way.
    pub fn workshop<T>(&'static self, job: impl FnOnce(&Workshop) -> Result<T, Error>) -> Result<T, Error> {
        exit::guarded(|| {
            self.context.enter()?;
            let idle = self.stock.benches.lock().unwrap().pop();
            let bench = idle.map_or_else(Bench::new, Ok)?;
            let workshop =
                Workshop { bench, arena: Arena::default(), abandoned: RefCell::default(), device: self };
            let output = job(&workshop)?;
            workshop.bench.finish(&self.clock)?;
            self.stock.benches.lock().unwrap().push(workshop.bench);
            Ok(output)
        })
    }

    /// The most device memory that all work together may hold.
    pub fn memory_limit(&self) -> usize {
        self.heap.limit()
    }
}

impl Workshop {
    /// All that a workshop runs, for [`Device::is_loaded`], [`Device::is_cached`] and [`Device::load`].
    pub fn kernel() -> Kernel {
        Kernel { file: "huge.cu", defines: Vec::new() }
    }

    /// The device memory that one product needs beside its factors and its result, or `None` if it
    /// is beyond the largest transform.
    pub fn product_bytes(a_limbs: usize, b_limbs: usize) -> Option<usize> {
        Some(64 * (a_limbs + b_limbs))
    }

    fn cut(&self, bytes: usize) -> Result<Piece, Error> {
        if let Some(piece) = self.arena.cut(bytes) {
            return Ok(piece);
        }
        match self.arena.grow(&self.device.heap, bytes) {
            Err(error) if error.is_passing() => {
                self.bench.finish(&self.device.clock)?;
                self.arena.grow_sparingly(&self.device.heap, bytes)?;
            }
            grown => grown?,
        }
        Ok(self.arena.cut(bytes).expect("the new block has room"))
    }
}

/// The limbs in all of numbers that lie side by side.
fn packed_limbs(numbers: &Wide) -> usize {
    assert!(numbers.count == 1 || numbers.stride == numbers.limbs);
    numbers.count * numbers.limbs
}

impl Machine for Workshop {
    type Error = Error;

    fn allocate(&self, count: usize, limbs: usize) -> Result<Wide, Error> {
        let piece = self.cut(count.saturating_mul(limbs).saturating_mul(size_of::<Limb>()))?;
        let address = piece.address;
        Ok(Wide::new(piece, address, count, limbs))
    }

    fn write(&self, to: &Wide, limbs: &[Limb]) -> Result<(), Error> {
        assert_eq!(packed_limbs(to), limbs.len());
        exit::check()?;
        // SAFETY: `to` has room, and the driver has read pageable memory by the time that it returns.
        unsafe { self.bench.stream.upload(to.address, cast_slice(limbs)) }
    }

    fn read(&self, from: &Wide, limbs: &mut [Limb]) -> Result<(), Error> {
        assert_eq!(packed_limbs(from), limbs.len());
        exit::check()?;
        self.bench.pause(&self.device.clock)?;
        // SAFETY: `from` holds as many limbs, and the wait follows.
        unsafe { self.bench.stream.download(cast_slice_mut(limbs), from.address) }?;
        self.bench.stream.wait()
    }

    fn multiply(&self, _to: &Wide, _a: &Wide, _b: &Wide) -> Result<(), Error> {
        self.bench.admit(0, &self.device.clock).and(Err(Error::Incompatible))
    }

    fn sum(&self, _to: &Wide, _terms: &[Term], _constant: i64) -> Result<(), Error> {
        Err(Error::Incompatible)
    }
}

//! Launches a mapped function. Nothing bounds its time, so a watcher follows the launch and can stop it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use bytemuck::cast_slice;

use super::array::operand;
use super::driver::{DeviceAddress, Grid, Pinned};
use super::variant::THREADS;
use super::{Device, DeviceArray, Error, FunctionSource, Kernel, Part, exit};
use crate::ir::CHUNK_BYTES;
use crate::os::{self, Interrupt};

const SIGNALS_BYTES: usize = 4096;

/// What became of a row. The values are those of kernels/gmp/gmp.cuh and kernels/map/launch.cuh.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Stopped,
    LeftToHost,
    Outgrown,
    Finished,
}

pub struct MapLaunch<'a> {
    pub kernel: &'a Kernel,
    pub count: usize,
    pub operands: Vec<Part<'a>>,
    /// Their first rows are written. Any other row, and any that does not finish, becomes 0.
    pub results: Vec<&'a DeviceArray>,
    /// The room for all tables of numbers, and the entries of the longest.
    pub tables: (usize, usize),
}

/// As in kernels/map/launch.cuh.
#[repr(C)]
struct Argument {
    columns: DeviceAddress,
    outcomes: DeviceAddress,
    tally: DeviceAddress,
    signals: DeviceAddress,
    tables: DeviceAddress,
    count: u32,
}

#[repr(C)]
struct Signals {
    stop: AtomicU32,
    ended: AtomicU32,
}

impl Device {
    /// The numbers are of a [`width`](super::map_width).
    pub fn function_kernel(
        &self,
        source: &FunctionSource,
        defines: &[(&'static str, u32)],
        width: u64,
        count: usize,
    ) -> Kernel {
        Kernel::of_function(source, defines, (width, count), &self.properties)
    }

    /// `goes_on` hears now and then how many rows have ended, and may stop the others. So does a watchdog.
    pub fn run_function(
        &'static self,
        launch: &MapLaunch<'_>,
        mut goes_on: impl FnMut(usize) -> bool + Send,
    ) -> Result<Vec<Outcome>, Error> {
        let spare = self.pinned.lock().unwrap().take(SIGNALS_BYTES..=SIGNALS_BYTES);
        let new = || self.attempt(|| self.context.enter().and_then(|()| Pinned::new(SIGNALS_BYTES)));
        self.function(launch.kernel)?;
        let mut page = spare.map_or_else(new, Ok)?;
        page.bytes()[..size_of::<Signals>()].fill(0);
        // SAFETY: the page is aligned, and outlives the launch and the watcher.
        let signals = unsafe { &*page.bytes().as_mut_ptr().cast::<Signals>() };
        let (start, limit, interrupt) = (Instant::now(), self.properties.time_limit(), Interrupt::current());
        let look = || {
            let is_wanted = exit::check().is_ok() && !interrupt.is_raised();
            let is_in_time = (start.elapsed().as_nanos() as f64) < limit;
            if !(goes_on(signals.ended.load(Relaxed) as usize) && is_wanted && is_in_time) {
                signals.stop.store(1, Relaxed);
            }
        };
        let outcomes = os::watched(look, |is_watched| match is_watched {
            true => self.launch_function(launch, signals),
            false => Err(Error::NoThread),
        });
        let mut page = Some(page);
        _ = exit::guarded(|| {
            let page = self.context.enter().map(|()| page.take().expect("it is taken once"))?;
            self.loss.get().is_none().then(|| self.pinned.lock().unwrap().put(SIGNALS_BYTES, page));
            Ok(())
        });
        // CUDA can no longer be called to free it.
        std::mem::forget(page);
        exit::check().and(interrupt.check(Error::Interrupted)).and(outcomes)
    }

    fn launch_function(
        &'static self,
        launch: &MapLaunch<'_>,
        signals: &Signals,
    ) -> Result<Vec<Outcome>, Error> {
        let MapLaunch { kernel, count, ref operands, ref results, tables: (table_bytes, entries) } = *launch;
        let function = self.function(kernel)?;
        let columns =
            operands.iter().map(|part| operand(part, 0)).chain(results.iter().map(|array| array.column(0)));
        let columns = Vec::from_iter(columns.map(|it| [it.sizes, it.chunks, it.places, it.stride]));
        let lanes = kernel.layout().map_or(1, |(_, lanes)| lanes as usize);
        let threads = THREADS as usize;
        let grid = |rows: usize| Grid { blocks: (rows * lanes).div_ceil(threads), threads, shared_bytes: 0 };
        let mut outcomes = vec![0u8; count];
        // SAFETY: the kernel was made for these columns, and the memory has the sizes that it is cleared to.
        self.on_stream(|stream| unsafe {
            let (listed, cleared) = (size_of_val(&columns[..]), CHUNK_BYTES + count);
            let (memory, tables) = (stream.allocate(listed + cleared)?, stream.allocate(table_bytes.max(1))?);
            let tally = memory.address + listed as u64;
            let argument = Argument {
                columns: memory.address,
                outcomes: tally + CHUNK_BYTES as u64,
                tally,
                signals: std::ptr::from_ref(signals).addr() as DeviceAddress,
                tables: tables.address,
                count: count as u32,
            };
            stream.write(memory.address, cast_slice(&columns))?;
            stream.zero(tally, cleared)?;
            results
                .iter()
                .try_for_each(|array| stream.zero(array.column(0).sizes, array.len() * size_of::<i32>()))?;
            if entries > 0 {
                stream.launch_grid(function.sibling(c"fill_tables")?, grid(entries), &argument)?;
            }
            stream.expect(f64::INFINITY);
            stream.launch_grid(function, grid(count), &argument)?;
            // A failed job waits for its stream.
            stream.read(argument.outcomes, &mut outcomes).inspect_err(|_| signals.stop.store(1, Relaxed))
        })?;
        let known = [Outcome::Stopped, Outcome::LeftToHost, Outcome::Outgrown, Outcome::Finished];
        if usize::from(outcomes.iter().copied().fold(0, u8::max)) >= known.len() {
            return Err(Error::Corrupt);
        }
        Ok(outcomes.into_iter().map(|code| known[usize::from(code) % known.len()]).collect())
    }
}

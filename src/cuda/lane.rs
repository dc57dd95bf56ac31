//! A stream with its device and pinned buffers. A lane runs one program at a time: one upload, the
//! launches, one download. Lanes share nothing, so one's copies overlap another's kernels.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::Error;
use super::batch::{Batch, Column, DECLINED};
use super::driver::{Event, Function, Memory, Pinned, Stream};
use super::variant::{self, Card, Variant};
use crate::number::{Int, IntRef, Limb};
use crate::plan::{CHUNK_LIMBS, Launch, Place, Program, ValueId};
use crate::report;

const CHUNK_BYTES: usize = CHUNK_LIMBS * size_of::<Limb>();
const CACHE_LINE: usize = 128;
/// Freeing a buffer waits for every kernel on the device, so buffers start roomy and double.
const LEAST_DEVICE_BYTES: usize = 16 << 20;
const LEAST_PINNED_BYTES: usize = 1 << 20;

/// Which results to copy back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fetch {
    Kept,
    All,
}

/// Byte offsets in a lane's memory. It holds results, inputs, places, sizes and scratch, in that
/// order, so that the three in the middle are one upload.
pub struct Layout {
    pub variants: Vec<Variant>,
    inputs: usize,
    places: usize,
    sizes: usize,
    scratch: usize,
    pub bytes: usize,
}

impl Layout {
    pub fn new(program: &Program, card: &Card) -> Self {
        let variants: Vec<_> =
            program.launches.iter().map(|launch| variant::select(&launch.shape, card)).collect();
        let places = offset(program.end);
        let sizes = places + size_of_val(program.places.as_slice());
        let scratch = (sizes + program.end.size as usize * size_of::<i32>()).next_multiple_of(CACHE_LINE);
        let bytes = scratch + variants.iter().map(|variant| variant.scratch_bytes).max().unwrap_or(0);
        Layout { variants, inputs: offset(program.results_end), places, sizes, scratch, bytes }
    }
}

fn offset(place: Place) -> usize {
    place.chunk as usize * CHUNK_BYTES
}

pub struct Lane {
    stream: Stream,
    kernels_begin: Event,
    kernels_end: Event,
    memory: Memory,
    most_bytes: usize,
    pinned: Pinned,
}

impl Lane {
    pub fn new(most_bytes: usize) -> Result<Self, Error> {
        Ok(Lane {
            stream: Stream::new()?,
            kernels_begin: Event::new()?,
            kernels_end: Event::new()?,
            memory: Memory::default(),
            most_bytes,
            pinned: Pinned::default(),
        })
    }

    pub fn upload<'a>(
        &mut self,
        program: &Program,
        layout: &Layout,
        input: impl Fn(ValueId) -> Option<IntRef<'a>>,
    ) -> Result<(), Error> {
        if self.memory.bytes < layout.bytes {
            self.memory = Memory::default();
            self.memory =
                Memory::new(layout.bytes.next_power_of_two().max(LEAST_DEVICE_BYTES).min(self.most_bytes))?;
        }
        // Room for the usual download too: the buffer cannot grow while a copy is under way.
        let upload_bytes = layout.scratch - layout.inputs;
        self.pin(upload_bytes.max(Download::new(program, Fetch::Kept).bytes))?;

        let image = &mut self.pinned.bytes()[..upload_bytes];
        let (chunks, rest) = image.split_at_mut(layout.places - layout.inputs);
        let (places, sizes) = rest.split_at_mut(layout.sizes - layout.places);
        places.copy_from_slice(cast_slice(&program.places));
        let (limbs, sizes): (&mut [Limb], &mut [i32]) = (cast_slice_mut(chunks), cast_slice_mut(sizes));
        for &(value, place) in &program.inputs {
            let number = input(value);
            sizes[place.size as usize] = number.map_or(DECLINED, IntRef::size);
            let digits = number.unwrap_or_default().limbs;
            let room = &mut limbs[(offset(place) - layout.inputs) / size_of::<Limb>()..];
            room[..digits.len()].copy_from_slice(digits);
            room[digits.len()..digits.len().next_multiple_of(CHUNK_LIMBS)].fill(0);
        }
        // SAFETY: the memory holds the layout, and the next use of the image follows a wait.
        unsafe { self.stream.upload(self.memory.address + layout.inputs as u64, image) }
    }

    pub fn launch(&self, program: &Program, layout: &Layout, functions: &[Function]) -> Result<(), Error> {
        self.stream.record(&self.kernels_begin)?;
        for ((launch, variant), &function) in program.launches.iter().zip(&layout.variants).zip(functions) {
            // SAFETY: the plan gave every operand and result its room, and the upload is queued.
            unsafe { self.stream.launch(function, variant, self.batch(launch, layout)) }?;
            report::LAUNCHES.add(1);
        }
        self.stream.record(&self.kernels_end)
    }

    pub fn sleep_through_kernels(&self) -> Result<(), Error> {
        self.kernels_end.wait()
    }

    pub fn kernel_events(&self) -> Range<&Event> {
        &self.kernels_begin..&self.kernels_end
    }

    pub fn download(
        &mut self,
        program: &Program,
        layout: &Layout,
        fetch: Fetch,
    ) -> Result<Vec<(ValueId, Option<Int>)>, Error> {
        let download = Download::new(program, fetch);
        self.pin(download.bytes)?;
        let (sizes, chunks) = self.pinned.bytes().split_at_mut(download.sizes_bytes);
        // SAFETY: the sources lie in the layout, and the wait comes before anything reads the copies.
        unsafe {
            let size_count = program.results_end.size as usize;
            self.stream.download(
                &mut sizes[..size_count * size_of::<i32>()],
                self.memory.address + layout.sizes as u64,
            )?;
            for (from, to) in &download.runs {
                self.stream.download(&mut chunks[to.clone()], self.memory.address + *from as u64)?;
            }
        }
        self.stream.wait()?;

        let sizes = &cast_slice::<u8, i32>(sizes)[..program.results_end.size as usize];
        if fetch == Fetch::Kept && sizes.contains(&DECLINED) {
            // The host redoes those calls, and needs their operands.
            return self.download(program, layout, Fetch::All);
        }
        let mut limbs: &[Limb] = cast_slice(chunks);
        let mut results = Vec::new();
        for launch in &program.launches {
            for (index, column) in launch.results.iter().enumerate() {
                for (row, call) in launch.calls[..fetch.rows(launch)].iter().enumerate() {
                    let room;
                    (room, limbs) = limbs.split_at(column.stride as usize * CHUNK_LIMBS);
                    let value = ValueId(call.first_result.0 + index as u32);
                    results.push((value, unpack(sizes[column.place(row).size as usize], room)?));
                }
            }
        }
        Ok(results)
    }

    fn pin(&mut self, bytes: usize) -> Result<(), Error> {
        if self.pinned.bytes().len() < bytes {
            self.stream.wait()?;
            self.pinned = Pinned::new(bytes.next_power_of_two().max(LEAST_PINNED_BYTES))?;
        }
        Ok(())
    }

    fn batch(&self, launch: &Launch, layout: &Layout) -> Batch {
        let at = |offset: usize| self.memory.address + offset as u64;
        let sizes = |first: u32| at(layout.sizes + first as usize * size_of::<i32>());
        let count = launch.calls.len();
        let mut batch = Batch { scratch: at(layout.scratch), count: count as u32, ..Batch::default() };
        for (position, column) in batch.operands[..launch.shape.op.operands()].iter_mut().enumerate() {
            let places = at(layout.places + (launch.first_place + position * count) * size_of::<Place>());
            *column = Column { sizes: sizes(0), chunks: at(0), places, stride: 0 };
        }
        for (column, result) in batch.results.iter_mut().zip(&launch.results) {
            let (sizes, chunks) = (sizes(result.first.size), at(offset(result.first)));
            *column = Column { sizes, chunks, places: 0, stride: result.stride.into() };
        }
        batch
    }
}

fn unpack(size: i32, room: &[Limb]) -> Result<Option<Int>, Error> {
    match size {
        DECLINED => Ok(None),
        _ if size.unsigned_abs() as usize > room.len() => Err(Error::Corrupt),
        _ => Ok(Some(IntRef::with_size(size, room).into())),
    }
}

impl Fetch {
    fn rows(self, launch: &Launch) -> usize {
        if self == Fetch::All { launch.calls.len() } else { launch.kept }
    }
}

/// What comes back: all results' sizes, then the fetched rows of each column, end to end.
struct Download {
    sizes_bytes: usize,
    /// From an offset on the device to a range after the sizes. Neighbours are one copy.
    runs: Vec<(usize, Range<usize>)>,
    bytes: usize,
}

impl Download {
    fn new(program: &Program, fetch: Fetch) -> Self {
        let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
        let mut end = 0;
        for launch in program.launches.iter().filter(|launch| fetch.rows(launch) > 0) {
            for column in &launch.results {
                let (from, start) = (offset(column.first), end);
                end += offset(column.place(fetch.rows(launch))) - from;
                match runs.last_mut() {
                    Some((last, to)) if *last + to.len() == from => to.end = end,
                    _ => runs.push((from, start..end)),
                }
            }
        }
        let sizes_bytes = (program.results_end.size as usize * size_of::<i32>()).next_multiple_of(CACHE_LINE);
        Download { sizes_bytes, runs, bytes: sizes_bytes + end }
    }
}

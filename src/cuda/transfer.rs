//! All copies between host and device. They pass through a ring of pinned buffers from the device's pool:
//! while the device moves one piece, the host fills or empties another.

use std::collections::VecDeque;
use std::ops::Range;

use super::driver::{DeviceAddress, Event, Pinned};
use super::{Error, StreamContext, exit};
use crate::ir::Limb;
use crate::os;
use crate::plan::cost;

const RING: usize = 3;

/// The stretches of device memory that make up one piece. On the host they lie end to end, in a buffer that is
/// aligned for any number and padded to whole limbs.
pub type Extents = Vec<Range<DeviceAddress>>;

/// A copy under way.
pub struct Transfer {
    buffer: Pinned,
    done: Event,
}

pub fn extent(start: DeviceAddress, bytes: usize) -> Range<DeviceAddress> {
    start..start + bytes as u64
}

fn buffer_bytes(extents: &Extents) -> usize {
    (extents.iter().map(|extent| extent.end - extent.start).sum::<u64>() as usize)
        .next_multiple_of(size_of::<Limb>())
}

impl StreamContext {
    /// Queues a copy of each piece, as soon as `fill` has written it.
    ///
    /// # Safety
    /// The extents are device memory that this job may write.
    pub unsafe fn upload<P>(
        &self,
        pieces: impl IntoIterator<Item = (P, Extents)>,
        mut fill: impl FnMut(P, &mut [u8]),
    ) -> Result<(), Error> {
        let mut moving = self.transfers.borrow_mut();
        for (piece, extents) in pieces {
            if moving.len() >= RING {
                moving[0].done.wait()?;
                moving.pop_front().into_iter().for_each(|oldest| self.recycle(oldest));
            }
            let bytes = buffer_bytes(&extents);
            let mut transfer = self.transfer(bytes)?;
            fill(piece, &mut transfer.buffer.bytes()[..bytes]);
            // SAFETY: the context keeps the buffer until the copy is done.
            self.start(transfer, &extents, &mut moving, |to, from| unsafe { self.stream.upload(to, from) })?;
        }
        Ok(())
    }

    /// Shows each piece to `visit`, once all that was queued before is done.
    ///
    /// # Safety
    /// The extents are device memory that this job may read.
    pub unsafe fn download<P>(
        &self,
        pieces: impl IntoIterator<Item = (P, Extents)>,
        mut visit: impl FnMut(P, &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (mut unsent, mut awaited) = (pieces.into_iter(), VecDeque::new());
        let mut moving = self.transfers.borrow_mut();
        loop {
            for (piece, extents) in unsent.by_ref().take(RING - awaited.len()) {
                // The stream keeps its order, so the buffer of an unfinished upload is as good as a free one.
                let bytes = buffer_bytes(&extents);
                let earlier = moving.iter().take(moving.len() - awaited.len());
                let reused = earlier.map(Transfer::capacity).position(|capacity| capacity >= bytes);
                let transfer =
                    reused.and_then(|at| moving.remove(at)).map_or_else(|| self.transfer(bytes), Ok)?;
                // SAFETY: as in `upload`.
                self.start(transfer, &extents, &mut moving, |from, to| unsafe {
                    self.stream.download(to, from)
                })?;
                awaited.push_back((piece, bytes));
            }
            let oldest = moving.len() - awaited.len();
            let Some((piece, bytes)) = awaited.pop_front() else { return Ok(()) };
            self.sleep_if_long()?;
            moving[oldest].done.wait()?;
            visit(piece, &moving[oldest].buffer.bytes()[..bytes])?;
            moving.drain(..=oldest).for_each(|transfer| self.recycle(transfer));
        }
    }

    /// Queues a copy of ordinary memory, which is free again on return.
    ///
    /// # Safety
    /// As for [`StreamContext::upload`].
    pub unsafe fn write(&self, to: DeviceAddress, from: &[u8]) -> Result<(), Error> {
        let fill =
            |piece: Range<usize>, buffer: &mut [u8]| os::copy(&mut buffer[..piece.len()], &from[piece]);
        unsafe { self.upload(pieces(to, from.len()), fill) }
    }

    /// # Safety
    /// As for [`StreamContext::download`].
    pub unsafe fn read(&self, from: DeviceAddress, to: &mut [u8]) -> Result<(), Error> {
        os::prepare_to_fill(to);
        unsafe {
            self.download(pieces(from, to.len()), |piece, buffer| {
                os::copy(&mut to[piece.clone()], &buffer[..piece.len()]);
                Ok(())
            })
        }
    }

    fn start(
        &self,
        transfer: Transfer,
        extents: &Extents,
        moving: &mut VecDeque<Transfer>,
        copy: impl Fn(DeviceAddress, &mut [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        moving.push_back(transfer);
        let Transfer { buffer, done } = moving.back_mut().expect("it was just added");
        exit::check()?;
        self.end_launches()?;
        let mut rest = buffer.bytes();
        for extent in extents.iter().filter(|extent| !extent.is_empty()) {
            let part = rest.split_off_mut(..(extent.end - extent.start) as usize);
            copy(extent.start, part.expect("the buffer holds the extents"))?;
        }
        self.stream.record(done)
    }

    /// Pinning takes a millisecond or more, so buffers come in few sizes, and any that is large enough serves.
    fn transfer(&self, bytes: usize) -> Result<Transfer, Error> {
        let size = match bytes {
            ..=os::SHARED_COPY_BYTES => os::SHARED_COPY_BYTES,
            _ => bytes.next_power_of_two().max(*cost::PIECE_BYTES.end()),
        };
        let spare_event = self.spare_events.borrow_mut().pop();
        let done = spare_event.map_or_else(Event::signal, Ok)?;
        let spare = self.device.pinned.lock().unwrap().take(size..=usize::MAX);
        Ok(Transfer { buffer: spare.map_or_else(|| Pinned::new(size), Ok)?, done })
    }

    /// The copy must be done.
    pub(super) fn recycle(&self, transfer: Transfer) {
        self.device.pinned.lock().unwrap().put(transfer.capacity(), transfer.buffer);
        self.spare_events.borrow_mut().push(transfer.done);
    }
}

impl Transfer {
    fn capacity(&self) -> usize {
        self.buffer.as_ref().len()
    }
}

/// Cuts up one long stretch of memory.
pub fn pieces(start: DeviceAddress, bytes: usize) -> impl Iterator<Item = (Range<usize>, Extents)> {
    let length =
        (bytes / 4).next_multiple_of(4096).clamp(*cost::PIECE_BYTES.start(), *cost::PIECE_BYTES.end());
    (0..bytes).step_by(length).map(move |first| {
        let piece = first..bytes.min(first + length);
        (piece.clone(), vec![extent(start + first as u64, piece.len())])
    })
}

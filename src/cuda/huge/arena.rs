//! A workshop's device memory, cut from large blocks of the heap. All of it is used on one stream, so
//! a piece that is dropped can be handed out again at once, though kernels that use it have yet to run.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::cuda::Error;
use crate::cuda::driver::DeviceAddress;
use crate::cuda::heap::{Block, Heap};

const ALIGNMENT: usize = 128;
const LEAST_BLOCK_BYTES: usize = 4 << 20;

/// Its blocks go back to the heap when it and all its pieces are dropped.
#[derive(Default)]
pub struct Arena(Arc<Mutex<Vec<Quarry>>>);

struct Quarry {
    block: Block,
    /// Lengths by offset. No two touch.
    gaps: BTreeMap<usize, usize>,
}

pub struct Piece {
    pub address: DeviceAddress,
    bytes: usize,
    quarries: Arc<Mutex<Vec<Quarry>>>,
}

impl Arena {
    /// Cuts from the smallest gap that is large enough, if there is one.
    pub fn cut(&self, bytes: usize) -> Option<Piece> {
        let bytes = padded(bytes);
        let mut quarries = self.0.lock().unwrap();
        let gaps = quarries.iter().enumerate().flat_map(|(index, quarry)| {
            quarry.gaps.iter().map(move |(&offset, &length)| (length, index, offset))
        });
        let (length, index, offset) = gaps.filter(|&(length, ..)| length >= bytes).min()?;
        let quarry = &mut quarries[index];
        quarry.gaps.remove(&offset);
        if length > bytes {
            quarry.gaps.insert(offset + bytes, length - bytes);
        }
        Some(Piece { address: quarry.block.at(offset), bytes, quarries: self.0.clone() })
    }

    /// Takes a block with room for `bytes`. A roomy one keeps the blocks of a growing job few, but none
    /// holds idle more than a small part of the cap.
    pub fn grow(&self, heap: &'static Heap, bytes: usize) -> Result<(), Error> {
        let held: usize = self.0.lock().unwrap().iter().map(|quarry| quarry.block.bytes()).sum();
        let (bytes, slack) = (padded(bytes), heap.limit() / 32);
        let roomy = (held / 2).max(LEAST_BLOCK_BYTES).min(slack);
        self.add(heap.take(bytes.max(roomy), bytes + slack)?);
        Ok(())
    }

    /// Gives back the blocks that hold no piece, and takes just `bytes`. The stream must be idle.
    pub fn grow_sparingly(&self, heap: &'static Heap, bytes: usize) -> Result<(), Error> {
        self.0.lock().unwrap().retain(|quarry| quarry.gaps.get(&0) != Some(&quarry.block.bytes()));
        self.add(heap.take(padded(bytes), padded(bytes))?);
        Ok(())
    }

    fn add(&self, block: Block) {
        self.0.lock().unwrap().push(Quarry { gaps: [(0, block.bytes())].into(), block });
    }
}

fn padded(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of(ALIGNMENT)
}

impl Drop for Piece {
    fn drop(&mut self) {
        let mut quarries = self.quarries.lock().unwrap();
        let holds = |block: &Block| (block.at(0)..block.at(block.bytes())).contains(&self.address);
        let quarry =
            quarries.iter_mut().find(|quarry| holds(&quarry.block)).expect("a piece keeps its block");
        let mut start = (self.address - quarry.block.at(0)) as usize;
        let end = start + self.bytes + quarry.gaps.remove(&(start + self.bytes)).unwrap_or(0);
        match quarry.gaps.range(..start).next_back() {
            Some((&before, &length)) if before + length == start => start = before,
            _ => {}
        }
        quarry.gaps.insert(start, end - start);
    }
}

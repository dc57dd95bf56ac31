//! Copies of the numbers that a graph reads. They lie as kernels read them, so they go to the device in one piece.

use crate::ir::{CHUNK_LIMBS, IntRef, Limb, ValueId};

#[derive(Default)]
pub struct Inputs {
    /// Each number is padded to whole chunks.
    limbs: Vec<Limb>,
    sizes: Vec<i32>,
    first_chunks: Vec<u32>,
}

impl Inputs {
    /// Makes room for so many more numbers like this one.
    pub fn reserve(&mut self, count: usize, like: IntRef<'_>) {
        self.limbs.reserve(count * like.limbs.len().next_multiple_of(CHUNK_LIMBS));
        self.sizes.reserve(count);
        self.first_chunks.reserve(count);
    }

    /// `append` copies the limbs.
    #[inline(always)]
    pub fn push(&mut self, number: IntRef<'_>, append: impl FnOnce(&mut Vec<Limb>, &[Limb])) -> ValueId {
        self.first_chunks
            .push(u32::try_from(self.limbs.len() / CHUNK_LIMBS).expect("there are less than 64 GB"));
        self.sizes.push(number.size());
        append(&mut self.limbs, number.limbs);
        const { assert!(CHUNK_LIMBS == 2) };
        if number.limbs.len() % 2 == 1 {
            self.limbs.push(0);
        }
        ValueId::input(self.sizes.len() - 1)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<IntRef<'_>> {
        let size = *self.sizes.get(index)?;
        Some(IntRef::with_size(size, &self.limbs[self.first_chunk(index) as usize * CHUNK_LIMBS..]))
    }

    #[inline]
    pub fn first_chunk(&self, index: usize) -> u32 {
        self.first_chunks[index]
    }

    pub fn limbs(&self) -> &[Limb] {
        &self.limbs
    }

    pub fn sizes(&self) -> &[i32] {
        &self.sizes
    }

    /// Keeps up to `bytes` of room, since fresh pages are slow to fill.
    pub fn clear(&mut self, bytes: usize) {
        self.sizes.clear();
        self.first_chunks.clear();
        self.limbs.clear();
        self.limbs.shrink_to(bytes / size_of::<Limb>());
    }
}

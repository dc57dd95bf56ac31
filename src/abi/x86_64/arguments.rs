//! The arguments of a call, read or made one by one.

use std::ptr::read_volatile;

/// Bytes of the six integer registers that carry arguments, and of those with the eight vector registers.
pub(super) const INTEGER_REGISTERS: u32 = 6 * 8;
pub(super) const ALL_REGISTERS: u32 = INTEGER_REGISTERS + 8 * 16;

/// The arguments of a call that have not been taken yet. This is the ABI's `va_list`, and a copy is a `va_copy`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Arguments {
    next_integer: u32,
    next_vector: u32,
    stack: *const u8,
    registers: *const u8,
}

impl Arguments {
    /// Takes a pointer, or an integer of any width.
    pub unsafe fn pointer(&mut self) -> *mut () {
        let place = if self.next_integer < INTEGER_REGISTERS {
            self.next_integer += 8;
            self.registers.wrapping_add(self.next_integer as usize - 8)
        } else {
            self.take_from_stack(8)
        };
        unsafe { *place.cast() }
    }

    /// The pointer or integer at `index` among those of a call, of which none has been taken.
    #[inline]
    pub unsafe fn nth(&self, index: usize) -> *mut () {
        let (start, index) = index.checked_sub(6).map_or((self.registers, index), |rest| (self.stack, rest));
        unsafe { *start.cast::<*mut ()>().add(index) }
    }

    pub fn stack_words_after(&self, earlier: &Self) -> usize {
        (self.stack.addr() - earlier.stack.addr()) / 8
    }

    /// A copy of the `va_list` that comes next.
    pub unsafe fn list(mut self) -> Self {
        unsafe { (*self.pointer().cast::<Self>()).copy() }
    }

    /// Field by field: a wider load would have to wait for the stores that have just made them.
    #[inline]
    pub fn copy(&self) -> Self {
        // SAFETY: these are references.
        unsafe {
            Self {
                next_integer: read_volatile(&self.next_integer),
                next_vector: read_volatile(&self.next_vector),
                stack: read_volatile(&self.stack),
                registers: read_volatile(&self.registers),
            }
        }
    }

    /// Takes a `double`, as its bits.
    pub unsafe fn double(&mut self) -> u64 {
        let place = if self.next_vector < ALL_REGISTERS {
            self.next_vector += 16;
            self.registers.wrapping_add(self.next_vector as usize - 16)
        } else {
            self.take_from_stack(8)
        };
        unsafe { *place.cast() }
    }

    pub unsafe fn long_double(&mut self) -> [u64; 2] {
        unsafe { *self.take_from_stack(16).cast() }
    }

    fn take_from_stack(&mut self, size: usize) -> *const u8 {
        let place = self.stack.map_addr(|address| address.next_multiple_of(size));
        self.stack = place.wrapping_add(size);
        place
    }
}

/// Arguments for a `va_list` of our own making, laid out as on the stack.
#[derive(Default)]
pub struct Stack {
    /// For their alignment, which a `long double` needs.
    pairs: Vec<u128>,
    words: usize,
}

impl Stack {
    /// Adds a pointer, an integer or a `double`.
    pub fn push(&mut self, word: u64) {
        self.pairs.resize(self.words / 2 + 1, 0);
        self.pairs[self.words / 2] |= u128::from(word) << (64 * (self.words % 2));
        self.words += 1;
    }

    pub fn push_long_double(&mut self, halves: [u64; 2]) {
        self.words = self.words.next_multiple_of(2);
        halves.into_iter().for_each(|half| self.push(half));
    }

    /// Valid until the next change.
    pub fn list(&self) -> Arguments {
        let stack = self.pairs.as_ptr().cast();
        Arguments { next_integer: INTEGER_REGISTERS, next_vector: ALL_REGISTERS, stack, registers: stack }
    }
}

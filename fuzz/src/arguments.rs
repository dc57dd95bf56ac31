//! Arguments for a variadic function whose types are chosen at run time, placed as the x86-64 ABI says.

use std::ffi::c_int;

use super::common::library::Api;

const INTEGER_REGISTERS: usize = 6;
const VECTOR_REGISTERS: usize = 8;
const STACK_WORDS: usize = 128;

#[repr(C, align(16))]
struct Stack([usize; STACK_WORDS]);

#[repr(C)]
struct List {
    next_integer: u32,
    next_vector: u32,
    stack: *const Stack,
    registers: *const usize,
}

#[derive(Default)]
pub struct Arguments {
    integers: Vec<usize>,
    doubles: Vec<f64>,
    stack: Vec<usize>,
}

impl Arguments {
    pub fn word(&mut self, word: usize) {
        if self.integers.len() < INTEGER_REGISTERS { &mut self.integers } else { &mut self.stack }.push(word);
    }

    pub fn double(&mut self, double: f64) {
        if self.doubles.len() < VECTOR_REGISTERS {
            self.doubles.push(double);
        } else {
            self.stack.push(double.to_bits() as usize);
        }
    }

    /// One from 1 up to 2.
    pub fn long_double(&mut self, fraction: u8) {
        self.stack.resize(self.stack.len().next_multiple_of(2), 0);
        self.stack.extend([1 << 63 | usize::from(fraction) << 55, 0x3fff]);
    }

    /// Calls `gmp_NAME`, or with a `va_list` of all but the first `fixed` arguments `gmp_vNAME`.
    pub unsafe fn pass(mut self, api: &Api, name: &str, fixed: usize, as_list: bool) -> c_int {
        self.integers.resize(INTEGER_REGISTERS, 0);
        self.doubles.resize(VECTOR_REGISTERS, 0.0);
        let mut stack = Stack([0; STACK_WORDS]);
        stack.0[..self.stack.len()].copy_from_slice(&self.stack);
        let mut registers = self.integers.clone();
        registers.extend(self.doubles.iter().flat_map(|double| [double.to_bits() as usize, 0]));
        let mut list = List {
            next_integer: 8 * fixed as u32,
            next_vector: 8 * INTEGER_REGISTERS as u32,
            stack: &stack,
            registers: registers.as_ptr(),
        };
        type W = usize;
        type D = f64;
        type Variadic = unsafe extern "C" fn(W, W, W, W, W, W, D, D, D, D, D, D, D, D, Stack, ...) -> c_int;
        let function: Variadic = api.function(&format!("__gmp_{}{name}", if as_list { "v" } else { "" }));
        if as_list {
            self.integers[fixed] = &raw mut list as usize;
        }
        let (i, d) = (&self.integers, &self.doubles);
        unsafe {
            // What `%m` prints.
            *libc::__errno_location() = libc::EDOM;
            let stack = Stack(stack.0);
            function(
                i[0], i[1], i[2], i[3], i[4], i[5], d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7], stack,
            )
        }
    }
}

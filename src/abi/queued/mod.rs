//! The `_gpu` calls. Their doc comments are the reference in gmpgpu.h.

mod arithmetic;
mod bits;
mod division;
mod modular;

use std::ffi::{c_int, c_long, c_ulong};

use super::enqueue::{enqueue, enqueue_int, enqueue_invert, si, ui};
use crate::gmp::Mpz;
use crate::op::Op;

pub type MpzPtr = *mut Mpz;
pub type MpzSrc = *const Mpz;
pub type BitCount = c_ulong;

//! The constants of gmp.h. `gmp_errno` is absent: a second copy of a variable would not be GMP's.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::gmp::{self, Limb};

#[unsafe(export_name = "__gmp_bits_per_limb")]
static BITS_PER_LIMB: c_int = Limb::BITS as c_int;

/// The loader copies this pointer into a program before any of our code runs, so the text changes instead.
#[unsafe(export_name = "__gmp_version")]
static VERSION: &[AtomicU8; 32] = &VERSION_TEXT;

/// A constructor that runs before ours reads the oldest version that we support.
static VERSION_TEXT: [AtomicU8; 32] = {
    let (mut text, oldest) = ([const { AtomicU8::new(0) }; 32], b"6.2.0");
    let mut index = 0;
    while index < oldest.len() {
        text[index] = AtomicU8::new(oldest[index]);
        index += 1;
    }
    text
};

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = copy_version;

extern "C" fn copy_version() {
    let before_last_nul = &VERSION_TEXT[..VERSION_TEXT.len() - 1];
    for (place, &byte) in before_last_nul.iter().zip(gmp::version().to_bytes_with_nul()) {
        place.store(byte, Ordering::Relaxed);
    }
}

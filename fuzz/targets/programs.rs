#![no_main]

use gmpgpu_fuzz::{load_library, programs};

libfuzzer_sys::fuzz_target!(init: load_library(), |bytes: &[u8]| programs::play(bytes));

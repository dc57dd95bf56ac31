#![no_main]

use gmpgpu_fuzz::{formats, load_library};

libfuzzer_sys::fuzz_target!(init: load_library(), |bytes: &[u8]| formats::play(bytes));

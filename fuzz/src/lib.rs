//! What the fuzz targets do with an input. Any bytes are a valid trial, which panics unless the library
//! does as GMP does.
#![allow(unsafe_code)]

#[path = "../../tests/common/mod.rs"]
pub mod common;

mod arguments;
pub mod formats;
mod input;
pub mod programs;

/// libFuzzer wants to know all counters before the first input.
pub fn load_library() {
    println!("{}", common::library::backend());
}

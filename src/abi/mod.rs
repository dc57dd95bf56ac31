//! The C surface: all of gmp.h, forwarded once its operands are ready, and the library's own functions.

#![allow(unsafe_code)]

mod binding;
mod constants;
mod control;
mod enqueue;
mod pending;
mod process;
mod queued;
mod token;

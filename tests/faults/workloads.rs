//! The programs that the other tests run in child processes. Each checks its own results.

use std::fs;
use std::time::{Duration, Instant};

use crate::common::library::{backend, stats};
use crate::common::machine::Machine;
use crate::common::operations::operation;
use crate::common::random::Random;

/// Modular squares of `bits`-bit numbers, whose products stay on the device.
fn squares(count: usize, bits: u64) {
    let (mut machine, mut random) = (Machine::take_turn(), Random::from_environment());
    println!("{}", backend());
    let modulus = machine.variable(&random.natural(bits));
    for _ in 0..count {
        let x = machine.variable(&random.signed(bits));
        machine.call(operation("mul"), &[x, x, x]);
        machine.call(operation("mod"), &[x, x, modulus]);
    }
    machine.finish();
}

#[test]
fn few_squares() {
    squares(10, 256);
}

#[test]
fn megabytes_of_squares() {
    squares(20_000, 512);
}

/// A child's standard error is a file.
fn has_warned() -> bool {
    fs::metadata("/dev/stderr").is_ok_and(|file| file.len() > 0)
}

/// In `auto`, the host works until a kernel has proved worth its compile and is loaded.
#[test]
fn powers_until_the_device_is_tried() {
    let (mut machine, mut random) = (Machine::take_turn(), Random::from_environment());
    let powm = operation("powm");
    let cases: Vec<_> = (0..7).map(|_| random.operands(powm, 1024, 17)).collect();
    let start = Instant::now();
    while backend().starts_with("cuda") && stats().device_calls == 0 && !has_warned() {
        assert!(start.elapsed() < Duration::from_secs(120), "the device neither ran nor failed");
        machine.check_batch(powm, &cases, 64);
    }
    // A failure must not spoil the batches after it.
    machine.check_batch(powm, &cases, 32);
    println!("{}", backend());
}

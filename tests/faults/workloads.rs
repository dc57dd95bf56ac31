//! The programs that the other tests run in child processes. Each checks its own results.

use std::fs;
use std::time::{Duration, Instant};

use crate::common::backend_is_cuda;
use crate::common::float::Float;
use crate::common::float_vector::{FloatVector, exact, succeed};
use crate::common::library::{ERROR_DEVICE, ERROR_MEMORY, backend, last_error, stats};
use crate::common::machine::Machine;
use crate::common::operations::operation;
use crate::common::random::Random;
use crate::common::vector::{Vector, call};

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

/// If the device fails, the vectors on it are lost, and new ones work unless the device is demanded.
#[test]
fn squares_in_a_vector() {
    let (_turn, mut random) = (Machine::take_turn(), Random::from_environment());
    let values: Vec<_> = (0..10).map(|_| random.signed(256)).collect();
    let squares: Vec<_> = values.iter().map(|x| x * x).collect();
    let [older, x] = [(); 2].map(|()| Vector::new());
    let square = |x: &Vector| {
        x.set(values.iter())?;
        call("mul", &[x.address(); 3])?;
        x.get().map(|found| assert_eq!(found, squares))
    };
    let Err(status) = older.set(values.iter()).and_then(|()| square(&x)) else { return };
    assert_eq!(status, ERROR_DEVICE);
    println!("device error: {}", last_error());
    if older.length() > 0 {
        assert_eq!(older.get(), Err(ERROR_DEVICE));
        assert_eq!(call("neg", &[x.address(), older.address()]), Err(ERROR_DEVICE));
        assert!(last_error().starts_with("gmpgpu_vec_neg: the vector is lost"), "{}", last_error());
    }
    for vector in [older, Vector::new()] {
        assert_eq!(square(&vector), if backend_is_cuda() { Err(ERROR_DEVICE) } else { Ok(()) });
    }
}

#[test]
fn a_vector_that_grows_to_megabytes() {
    let (_turn, mut random) = (Machine::take_turn(), Random::from_environment());
    let mut values: Vec<_> = (0..100).map(|_| random.signed(100)).collect();
    let x = Vector::of(&values);
    for count in [10_000, 200_000, 1] {
        match call("mul_2exp", &[x.address(), x.address(), count]) {
            Ok(()) => values.iter_mut().for_each(|value| *value <<= count),
            Err(status) => {
                assert_eq!((status, count), (ERROR_MEMORY, 200_000));
                println!("refused: {}", last_error());
            }
        }
        x.check(&values, values.len());
    }
}

#[test]
fn axpy_on_every_other_float() {
    let _turn = Machine::take_turn();
    let floats = |values: [u64; 4]| values.map(|value| Float::new(false, 1, vec![value]));
    let (values, expected) = (floats([1, 2, 3, 4]), floats([1, 5, 3, 13]));
    let (x, alpha) = (FloatVector::of(2, &values), exact(&values[2]));
    succeed("axpy", &[2, alpha.address(), x.address(), 0, 2, x.address(), 1, 2]);
    x.check(&expected, |_| String::new());
}

//! Vectors of floats beside plain loops of GMP's calls.

mod blas;
mod elementwise;
mod transfers;

use std::ffi::c_int;

use crate::common::float::{Float, Mpf};
use crate::common::float_vector::call;
use crate::common::library::{GMP, last_error};
use crate::common::random::Random;

fn floats(random: &mut Random, count: usize, precision: usize) -> Vec<Float> {
    (0..count).map(|_| random.float(precision)).collect()
}

fn integers(values: &[i64]) -> Vec<Float> {
    values.iter().map(|&value| Float::scaled(&value.into(), 0)).collect()
}

/// What `mpf_set` leaves of each.
fn cut(values: &[Float], precision: usize) -> Vec<Float> {
    values.iter().map(|value| Mpf::new(&GMP, precision, value).fields()).collect()
}

#[track_caller]
fn assert_fails(name: &str, arguments: &[usize], status: c_int, cause: &str) {
    assert_eq!(call(name, arguments), Err(status), "{name}: {cause}");
    let error = last_error();
    assert!(error.starts_with(&format!("gmpgpu_fvec_{name}: ")) && error.contains(cause), "{error}");
}

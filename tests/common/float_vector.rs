//! A `gmpgpu_fvec`, calls on it through the C interface, and GMP's float functions on values.

use std::ffi::c_int;
use std::iter;

use super::float::{Float, Mpf, precision_bits, with_mpf_array};
use super::library::{GMP, GMPGPU, OK, last_error};
use super::vector::Status;

/// As many as `gmpgpu_fvec_gemm` has.
const MOST_ARGUMENTS: usize = 17;

/// Calls `gmpgpu_fvec_NAME`. The caller clears the stack, so a function may get more words than it takes.
pub fn call(name: &str, arguments: &[usize]) -> Status {
    type W = usize;
    type Function = unsafe extern "C" fn(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W) -> c_int;
    let mut all = [0; MOST_ARGUMENTS];
    all[..arguments.len()].copy_from_slice(arguments);
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q] = all;
    let function: Function = GMPGPU.function(&format!("gmpgpu_fvec_{name}"));
    match unsafe { function(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q) } {
        OK => Ok(()),
        status => Err(status),
    }
}

#[track_caller]
pub fn succeed(name: &str, arguments: &[usize]) {
    assert_eq!(call(name, arguments), Ok(()), "{}", last_error());
}

/// The plain `mpf_NAME` of the system's GMP; returns its `int` if it has one.
pub fn plain(name: &str, arguments: &[usize]) -> c_int {
    unsafe { GMP.call(&format!("__gmpf_{name}"), arguments) }
}

/// A variable of the system's GMP that holds all of `value`.
pub fn exact(value: &Float) -> Mpf {
    Mpf::new(&GMP, value.limbs.len().max(2), value)
}

pub struct FloatVector(usize);

impl FloatVector {
    pub fn new(precision: usize) -> Self {
        FloatVector(GMPGPU.function::<extern "C" fn(usize) -> usize>("gmpgpu_fvec_new")(precision_bits(
            precision,
        )))
    }

    pub fn of(precision: usize, values: &[Float]) -> Self {
        let vector = FloatVector::new(precision);
        let set = |array| succeed("set_mpf", &[vector.0, array, values.len()]);
        with_mpf_array(values.iter().map(|value| (value.limbs.len().max(2), value)), set);
        vector
    }

    pub fn address(&self) -> usize {
        self.0
    }

    pub fn length(&self) -> usize {
        GMPGPU.function::<extern "C" fn(usize) -> usize>("gmpgpu_fvec_length")(self.0)
    }

    pub fn precision(&self) -> usize {
        GMPGPU.function::<extern "C" fn(usize) -> usize>("gmpgpu_fvec_get_prec")(self.0) / 64 + 1
    }

    /// The elements, as variables of that precision get them.
    #[track_caller]
    pub fn get(&self, precision: usize) -> Vec<Float> {
        let stale = Float::new(true, 7, vec![0xbad]);
        let variables = iter::repeat_n((precision, &stale), self.length());
        with_mpf_array(variables, |array| succeed("get_mpf", &[array, self.0]))
    }

    /// It reads them at more than the vector's precision, so that an uncut one shows.
    #[track_caller]
    pub fn check(&self, expected: &[Float], origin: impl Fn(usize) -> String) {
        let found = self.get(self.precision() + 2);
        assert_eq!(found.len(), expected.len());
        for (index, (found, right)) in found.iter().zip(expected).enumerate() {
            assert!(found == right, "{}\nelement {index}\nis {found:?}\nnot {right:?}", origin(index));
        }
    }
}

impl Drop for FloatVector {
    fn drop(&mut self) {
        GMPGPU.function::<extern "C" fn(usize)>("gmpgpu_fvec_free")(self.0);
    }
}

//! A `gmpgpu_vec`, and calls on it through the C interface.

use std::ffi::c_int;
use std::iter;

use num_bigint::BigInt;

use super::library::{GMPGPU, OK, last_error, with_mpz_array};

/// Any status but `OK` is an error.
pub type Status<T = ()> = Result<T, c_int>;

/// Calls `gmpgpu_vec_NAME`.
pub fn call(name: &str, arguments: &[usize]) -> Status {
    match unsafe { GMPGPU.call(&format!("gmpgpu_vec_{name}"), arguments) } {
        OK => Ok(()),
        status => Err(status),
    }
}

#[track_caller]
pub fn succeed(name: &str, arguments: &[usize]) {
    assert_eq!(call(name, arguments), Ok(()), "{}", last_error());
}

pub struct Vector(usize);

impl Vector {
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Vector(GMPGPU.function::<extern "C" fn() -> usize>("gmpgpu_vec_new")())
    }

    pub fn of(values: &[BigInt]) -> Self {
        Vector::cycling(values, values.len())
    }

    /// Goes round `cycle`, so that the oracles need not keep up with a GPU.
    pub fn cycling(cycle: &[BigInt], length: usize) -> Self {
        let vector = Vector::new();
        assert_eq!(vector.set((0..length).map(|i| &cycle[i % cycle.len()])), Ok(()), "{}", last_error());
        vector
    }

    pub fn address(&self) -> usize {
        self.0
    }

    pub fn length(&self) -> usize {
        GMPGPU.function::<extern "C" fn(usize) -> usize>("gmpgpu_vec_length")(self.0)
    }

    pub fn set<'a>(&self, values: impl ExactSizeIterator<Item = &'a BigInt>) -> Status {
        let length = values.len();
        with_mpz_array(values, |array| call("set_mpz", &[self.0, array, length])).0
    }

    pub fn get(&self) -> Status<Vec<BigInt>> {
        let stale = BigInt::from(-0xbad);
        let (status, values) =
            with_mpz_array(iter::repeat_n(&stale, self.length()), |array| call("get_mpz", &[array, self.0]));
        status.map(|()| values)
    }

    /// Checks the elements, and that the vector's bound on them is tight.
    #[track_caller]
    pub fn check(&self, cycle: &[BigInt], length: usize) {
        self.check_explaining(cycle, length, |_| String::new());
    }

    /// `origin` describes the value at an index of `cycle`.
    #[track_caller]
    pub fn check_explaining(&self, cycle: &[BigInt], length: usize, origin: impl Fn(usize) -> String) {
        let found = self.get().unwrap_or_else(|_| panic!("{}", last_error()));
        assert_eq!(found.len(), length);
        for (index, (found, (row, right))) in found.iter().zip(cycle.iter().enumerate().cycle()).enumerate() {
            assert!(
                found == right,
                "{}\nelement {index} of {length}\nis {found:#x}\nnot {right:#x}",
                origin(row)
            );
        }
        let widest = found.iter().map(BigInt::bits).max().unwrap_or(0);
        let bound = GMPGPU.function::<extern "C" fn(usize) -> u64>("gmpgpu_vec_bits")(self.0);
        assert!((widest..widest + 64).contains(&bound), "a bound of {bound} on {widest} bits");
    }
}

impl Drop for Vector {
    fn drop(&mut self) {
        GMPGPU.function::<extern "C" fn(usize)>("gmpgpu_vec_free")(self.0);
    }
}

//! The catalogue's operations as calls into GMP. These define every result that we give.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ptr;

use super::{Mpz, on_our_thread, real};
use crate::number::{IntRef, Limb};
use crate::op::{Fault, MAX_ARITY, Op};

real! {
    fn __gmpz_init(z: *mut Mpz);
    fn __gmpz_clear(z: *mut Mpz);
    fn __gmpz_set(r: *mut Mpz, a: *const Mpz);
    fn __gmpz_add(r: *mut Mpz, a: *const Mpz, b: *const Mpz);
    fn __gmpz_sub(r: *mut Mpz, a: *const Mpz, b: *const Mpz);
    fn __gmpz_mul(r: *mut Mpz, a: *const Mpz, b: *const Mpz);
    fn __gmpz_mod(r: *mut Mpz, a: *const Mpz, modulus: *const Mpz);
    fn __gmpz_powm(r: *mut Mpz, base: *const Mpz, exponent: *const Mpz, modulus: *const Mpz);
    fn __gmpz_invert(r: *mut Mpz, a: *const Mpz, modulus: *const Mpz) -> c_int;
}

impl Mpz {
    /// A value for GMP to read, valid for as long as `number` is.
    pub fn reading(number: IntRef<'_>) -> Self {
        // GMP may load the first limb of a zero.
        let limbs: &[Limb] = if number.is_zero() { &[0] } else { number.limbs };
        Mpz { alloc: 0, size: number.size(), limbs: limbs.as_ptr().cast_mut() }
    }

    /// # Safety
    /// The value is initialised and not pending, and stays unchanged for `'a`.
    pub unsafe fn view<'a>(&self) -> IntRef<'a> {
        match self.size.unsigned_abs() as usize {
            0 => IntRef::default(),
            length => IntRef::with_size(self.size, unsafe { std::slice::from_raw_parts(self.limbs, length) }),
        }
    }
}

/// Calls GMP, or leaves the results alone and returns the fault for which GMP would raise SIGFPE.
///
/// # Safety
/// There are as many results and operands as `op` has, and GMP accepts them, aliasing included.
pub unsafe fn apply(op: Op, r: &[*mut Mpz], x: &[*const Mpz]) -> Result<(), Fault> {
    unsafe {
        match op {
            Op::Set => __gmpz_set(r[0], x[0]),
            Op::Add => __gmpz_add(r[0], x[0], x[1]),
            Op::Sub => __gmpz_sub(r[0], x[0], x[1]),
            Op::Mul => __gmpz_mul(r[0], x[0], x[1]),
            Op::Mod => __gmpz_mod(r[0], x[0], divisor(x[1])?),
            Op::Powm => powm(r[0], x[0], x[1], divisor(x[2])?)?,
        }
    }
    Ok(())
}

unsafe fn divisor(z: *const Mpz) -> Result<*const Mpz, Fault> {
    if unsafe { (*z).size } == 0 { Err(Fault::DivisionByZero) } else { Ok(z) }
}

unsafe fn powm(
    r: *mut Mpz,
    base: *const Mpz,
    exponent: *const Mpz,
    modulus: *const Mpz,
) -> Result<(), Fault> {
    unsafe {
        if (*exponent).size >= 0 {
            __gmpz_powm(r, base, exponent, modulus);
            return Ok(());
        }
        let mut inverse = Owned::new();
        if __gmpz_invert(&mut inverse.0, base, modulus) == 0 {
            return Err(Fault::NoInverse);
        }
        let magnitude = Mpz::reading(IntRef { negative: false, ..(*exponent).view() });
        __gmpz_powm(r, &inverse.0, &magnitude, modulus);
    }
    Ok(())
}

struct Owned(Mpz);

impl Owned {
    fn new() -> Self {
        let mut z = MaybeUninit::uninit();
        unsafe {
            __gmpz_init(z.as_mut_ptr());
            Owned(z.assume_init())
        }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        unsafe { __gmpz_clear(&mut self.0) }
    }
}

/// Destinations that one of our threads reuses from call to call.
pub struct Calculator([Owned; MAX_ARITY]);

impl Calculator {
    pub fn new() -> Self {
        debug_assert!(on_our_thread() || cfg!(test));
        Calculator(std::array::from_fn(|_| Owned::new()))
    }

    pub fn run(
        &mut self,
        op: Op,
        operands: [IntRef<'_>; MAX_ARITY],
    ) -> Result<[IntRef<'_>; MAX_ARITY], Fault> {
        let operands = operands.map(Mpz::reading);
        let results = self.0.each_mut().map(|result| ptr::from_mut(&mut result.0));
        // SAFETY: all six are valid and distinct, and the views borrow the destinations.
        unsafe {
            apply(op, &results, &operands.each_ref().map(ptr::from_ref))?;
            Ok(self.0.each_ref().map(|result| result.0.view()))
        }
    }
}

//! GMP's conversions between floats and doubles. Neither allocates, so any thread may call them.

use super::{FloatRef, Limb, Mpf, real};

real! {
    fn __gmpf_set_d(r: *mut Mpf, value: f64);
    fn __gmpf_get_d(a: *const Mpf) -> f64;
}

/// GMP raises SIGFPE unless `value` is finite.
pub fn to_float(value: f64, room: &mut [Limb; 3]) -> FloatRef<'_> {
    let mut float = Mpf { precision: 2, size: 0, exponent: 0, limbs: room.as_mut_ptr() };
    // SAFETY: the room holds that precision.
    unsafe {
        __gmpf_set_d(&mut float, value);
        float.view()
    }
}

pub fn from_float(float: FloatRef<'_>) -> f64 {
    // SAFETY: the limbs outlive the call.
    unsafe { __gmpf_get_d(&Mpf::reading(float)) }
}

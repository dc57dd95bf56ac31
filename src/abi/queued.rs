//! The `_gpu` calls. Their doc comments are the reference in gmpgpu.h.

use std::ffi::c_ulong;

use super::enqueue::{enqueue, small};
use crate::gmp::Mpz;
use crate::op::Op;

pub type MpzPtr = *mut Mpz;
pub type MpzSrc = *const Mpz;

/// Queues `rop = base^exp mod modulus`, as `mpz_powm`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_powm_gpu(rop: MpzPtr, base: MpzSrc, exp: MpzSrc, modulus: MpzSrc) {
    unsafe { enqueue("mpz_powm_gpu", Op::Powm, [rop], [base, exp, modulus]) }
}

/// Queues `rop = base^exp mod modulus`, as `mpz_powm_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_powm_ui_gpu(rop: MpzPtr, base: MpzSrc, exp: c_ulong, modulus: MpzSrc) {
    unsafe { enqueue("mpz_powm_ui_gpu", Op::Powm, [rop], [base, &small(&exp), modulus]) }
}

/// Queues `rop = a * b`, as `mpz_mul`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mul_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_mul_gpu", Op::Mul, [rop], [a, b]) }
}

/// Queues `rop = a * b`, as `mpz_mul_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mul_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_mul_ui_gpu", Op::Mul, [rop], [a, &small(&b)]) }
}

/// Queues `rop = n mod d`, which is never negative, as `mpz_mod`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mod_gpu(rop: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_mod_gpu", Op::Mod, [rop], [n, d]) }
}

/// Queues `rop = a + b`, as `mpz_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_add_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_add_gpu", Op::Add, [rop], [a, b]) }
}

/// Queues `rop = a + b`, as `mpz_add_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_add_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_add_ui_gpu", Op::Add, [rop], [a, &small(&b)]) }
}

/// Queues `rop = a - b`, as `mpz_sub`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_sub_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_sub_gpu", Op::Sub, [rop], [a, b]) }
}

/// Queues `rop = a - b`, as `mpz_sub_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_sub_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_sub_ui_gpu", Op::Sub, [rop], [a, &small(&b)]) }
}

/// Queues `rop = a`, as `mpz_set`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_set_gpu(rop: MpzPtr, a: MpzSrc) {
    unsafe { enqueue("mpz_set_gpu", Op::Set, [rop], [a]) }
}

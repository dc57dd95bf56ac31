//! Modular arithmetic and number theory.

use super::*;

/// Queues `rop = base^exp mod modulus`, as `mpz_powm`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_powm_gpu(rop: MpzPtr, base: MpzSrc, exp: MpzSrc, modulus: MpzSrc) {
    unsafe { enqueue("mpz_powm_gpu", Op::Powm, [rop], [base, exp, modulus]) }
}

/// Queues `rop = base^exp mod modulus`, as `mpz_powm_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_powm_ui_gpu(rop: MpzPtr, base: MpzSrc, exp: c_ulong, modulus: MpzSrc) {
    unsafe { enqueue("mpz_powm_ui_gpu", Op::Powm, [rop], [base, &ui(&exp), modulus]) }
}

/// Queues `rop = a * b mod modulus`, as `mpz_mul` and then `mpz_mod`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mulmod_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc, modulus: MpzSrc) {
    unsafe { enqueue("mpz_mulmod_gpu", Op::MulMod, [rop], [a, b, modulus]) }
}

/// Queues `rop = gcd(a, b)`, as `mpz_gcd`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_gcd_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_gcd_gpu", Op::Gcd, [rop], [a, b]) }
}

/// Queues `rop = gcd(a, b)`, as `mpz_gcd_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_gcd_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_gcd_ui_gpu", Op::Gcd, [rop], [a, &ui(&b)]) }
}

/// Queues `g = gcd(a, b) = a * s + b * t`, as `mpz_gcdext`. Any of the three results may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_gcdext_gpu(g: MpzPtr, s: MpzPtr, t: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_gcdext_gpu", Op::GcdExt, [g, s, t], [a, b]) }
}

/// Queues `rop = lcm(a, b)`, as `mpz_lcm`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_lcm_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_lcm_gpu", Op::Lcm, [rop], [a, b]) }
}

/// Queues `rop = lcm(a, b)`, as `mpz_lcm_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_lcm_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_lcm_ui_gpu", Op::Lcm, [rop], [a, &ui(&b)]) }
}

/// Queues `rop = 1 / a mod modulus`, as `mpz_invert`. Without an inverse, `*exists` is 0 and `rop` keeps
/// its value.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_invert_gpu(rop: MpzPtr, a: MpzSrc, modulus: MpzSrc, exists: *mut c_int) {
    unsafe { enqueue_invert("mpz_invert_gpu", rop, exists, [a, modulus]) }
}

/// Queues `*answer = (a / b)`, as `mpz_jacobi`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_jacobi_gpu(a: MpzSrc, b: MpzSrc, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_jacobi_gpu", Op::Jacobi, answer, [a, b]) }
}

/// Queues `*answer = (a / p)`, as `mpz_legendre`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_legendre_gpu(a: MpzSrc, p: MpzSrc, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_legendre_gpu", Op::Jacobi, answer, [a, p]) }
}

/// Queues `*answer = (a / b)`, as `mpz_kronecker`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_kronecker_gpu(a: MpzSrc, b: MpzSrc, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_kronecker_gpu", Op::Jacobi, answer, [a, b]) }
}

/// Queues `*answer = (a / b)`, as `mpz_kronecker_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_kronecker_ui_gpu(a: MpzSrc, b: c_ulong, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_kronecker_ui_gpu", Op::Jacobi, answer, [a, &ui(&b)]) }
}

/// Queues `*answer = (a / b)`, as `mpz_kronecker_si`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_kronecker_si_gpu(a: MpzSrc, b: c_long, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_kronecker_si_gpu", Op::Jacobi, answer, [a, &si(b, &b.unsigned_abs())]) }
}

/// Queues `*answer = (a / b)`, as `mpz_ui_kronecker`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_ui_kronecker_gpu(a: c_ulong, b: MpzSrc, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_ui_kronecker_gpu", Op::Jacobi, answer, [&ui(&a), b]) }
}

/// Queues `*answer = (a / b)`, as `mpz_si_kronecker`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_si_kronecker_gpu(a: c_long, b: MpzSrc, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_si_kronecker_gpu", Op::Jacobi, answer, [&si(a, &a.unsigned_abs()), b]) }
}

/// Queues `*answer` = 2 if `n` is prime, 1 if it probably is, and 0 if not, as `mpz_probab_prime_p`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_probab_prime_p_gpu(n: MpzSrc, reps: c_int, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_probab_prime_p_gpu", Op::ProbabPrime, answer, [n, &ui(&(reps.max(0) as u64))]) }
}

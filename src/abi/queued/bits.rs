//! Logic in two's complement, and shifts.

use super::*;

/// Queues `rop = a & b`, as `mpz_and`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_and_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_and_gpu", Op::And, [rop], [a, b]) }
}

/// Queues `rop = a | b`, as `mpz_ior`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_ior_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_ior_gpu", Op::Ior, [rop], [a, b]) }
}

/// Queues `rop = a ^ b`, as `mpz_xor`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_xor_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_xor_gpu", Op::Xor, [rop], [a, b]) }
}

/// Queues `rop = ~a`, as `mpz_com`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_com_gpu(rop: MpzPtr, a: MpzSrc) {
    unsafe { enqueue("mpz_com_gpu", Op::Com, [rop], [a]) }
}

/// Queues `rop = a * 2^count`, as `mpz_mul_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mul_2exp_gpu(rop: MpzPtr, a: MpzSrc, count: BitCount) {
    unsafe { enqueue("mpz_mul_2exp_gpu", Op::Mul2exp, [rop], [a, &ui(&count)]) }
}

/// Queues `q = n / 2^count`, rounded towards zero, as `mpz_tdiv_q_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_q_2exp_gpu(q: MpzPtr, n: MpzSrc, count: BitCount) {
    unsafe { enqueue("mpz_tdiv_q_2exp_gpu", Op::TdivQ2exp, [q], [n, &ui(&count)]) }
}

/// Queues the remainder of `n / 2^count` rounded towards zero, as `mpz_tdiv_r_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_r_2exp_gpu(r: MpzPtr, n: MpzSrc, count: BitCount) {
    unsafe { enqueue("mpz_tdiv_r_2exp_gpu", Op::TdivR2exp, [r], [n, &ui(&count)]) }
}

/// Queues `q = n / 2^count`, rounded down, as `mpz_fdiv_q_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_q_2exp_gpu(q: MpzPtr, n: MpzSrc, count: BitCount) {
    unsafe { enqueue("mpz_fdiv_q_2exp_gpu", Op::FdivQ2exp, [q], [n, &ui(&count)]) }
}

/// Queues the remainder of `n / 2^count` rounded down, as `mpz_fdiv_r_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_r_2exp_gpu(r: MpzPtr, n: MpzSrc, count: BitCount) {
    unsafe { enqueue("mpz_fdiv_r_2exp_gpu", Op::FdivR2exp, [r], [n, &ui(&count)]) }
}

/// Queues `q = n / 2^count`, rounded up, as `mpz_cdiv_q_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_q_2exp_gpu(q: MpzPtr, n: MpzSrc, count: BitCount) {
    unsafe { enqueue("mpz_cdiv_q_2exp_gpu", Op::CdivQ2exp, [q], [n, &ui(&count)]) }
}

/// Queues the remainder of `n / 2^count` rounded up, as `mpz_cdiv_r_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_r_2exp_gpu(r: MpzPtr, n: MpzSrc, count: BitCount) {
    unsafe { enqueue("mpz_cdiv_r_2exp_gpu", Op::CdivR2exp, [r], [n, &ui(&count)]) }
}

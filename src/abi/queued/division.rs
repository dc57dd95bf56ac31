//! Division in each rounding. A zero divisor fails.

use super::*;

/// Queues `r = n mod d`, which is never negative, as `mpz_mod`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mod_gpu(r: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_mod_gpu", Op::Mod, [r], [n, d]) }
}

/// Queues `r = n mod d`, which is never negative, as `mpz_mod_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mod_ui_gpu(r: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_mod_ui_gpu", Op::Mod, [r], [n, &ui(&d)]) }
}

/// Queues `q = n / d` for a `d` that divides `n`, as `mpz_divexact`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_divexact_gpu(q: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_divexact_gpu", Op::DivExact, [q], [n, d]) }
}

/// Queues `q = n / d` for a `d` that divides `n`, as `mpz_divexact_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_divexact_ui_gpu(q: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_divexact_ui_gpu", Op::DivExact, [q], [n, &ui(&d)]) }
}

/// Queues `q = n / d`, rounded towards zero, as `mpz_tdiv_q`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_q_gpu(q: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_tdiv_q_gpu", Op::TdivQ, [q], [n, d]) }
}

/// Queues the remainder of `n / d` rounded towards zero, as `mpz_tdiv_r`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_r_gpu(r: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_tdiv_r_gpu", Op::TdivR, [r], [n, d]) }
}

/// Queues `q = n / d`, rounded towards zero, and `r = n - q * d`, as `mpz_tdiv_qr`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_qr_gpu(q: MpzPtr, r: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_tdiv_qr_gpu", Op::TdivQR, [q, r], [n, d]) }
}

/// Queues `q = n / d`, rounded towards zero, as `mpz_tdiv_q_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_q_ui_gpu(q: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_tdiv_q_ui_gpu", Op::TdivQ, [q], [n, &ui(&d)]) }
}

/// Queues the remainder of `n / d` rounded towards zero, as `mpz_tdiv_r_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_r_ui_gpu(r: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_tdiv_r_ui_gpu", Op::TdivR, [r], [n, &ui(&d)]) }
}

/// Queues `q = n / d`, rounded towards zero, and `r = n - q * d`, as `mpz_tdiv_qr_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_tdiv_qr_ui_gpu(q: MpzPtr, r: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_tdiv_qr_ui_gpu", Op::TdivQR, [q, r], [n, &ui(&d)]) }
}

/// Queues `q = n / d`, rounded down, as `mpz_fdiv_q`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_q_gpu(q: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_fdiv_q_gpu", Op::FdivQ, [q], [n, d]) }
}

/// Queues the remainder of `n / d` rounded down, as `mpz_fdiv_r`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_r_gpu(r: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_fdiv_r_gpu", Op::FdivR, [r], [n, d]) }
}

/// Queues `q = n / d`, rounded down, and `r = n - q * d`, as `mpz_fdiv_qr`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_qr_gpu(q: MpzPtr, r: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_fdiv_qr_gpu", Op::FdivQR, [q, r], [n, d]) }
}

/// Queues `q = n / d`, rounded down, as `mpz_fdiv_q_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_q_ui_gpu(q: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_fdiv_q_ui_gpu", Op::FdivQ, [q], [n, &ui(&d)]) }
}

/// Queues the remainder of `n / d` rounded down, as `mpz_fdiv_r_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_r_ui_gpu(r: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_fdiv_r_ui_gpu", Op::FdivR, [r], [n, &ui(&d)]) }
}

/// Queues `q = n / d`, rounded down, and `r = n - q * d`, as `mpz_fdiv_qr_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_fdiv_qr_ui_gpu(q: MpzPtr, r: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_fdiv_qr_ui_gpu", Op::FdivQR, [q, r], [n, &ui(&d)]) }
}

/// Queues `q = n / d`, rounded up, as `mpz_cdiv_q`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_q_gpu(q: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_cdiv_q_gpu", Op::CdivQ, [q], [n, d]) }
}

/// Queues the remainder of `n / d` rounded up, as `mpz_cdiv_r`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_r_gpu(r: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_cdiv_r_gpu", Op::CdivR, [r], [n, d]) }
}

/// Queues `q = n / d`, rounded up, and `r = n - q * d`, as `mpz_cdiv_qr`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_qr_gpu(q: MpzPtr, r: MpzPtr, n: MpzSrc, d: MpzSrc) {
    unsafe { enqueue("mpz_cdiv_qr_gpu", Op::CdivQR, [q, r], [n, d]) }
}

/// Queues `q = n / d`, rounded up, as `mpz_cdiv_q_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_q_ui_gpu(q: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_cdiv_q_ui_gpu", Op::CdivQ, [q], [n, &ui(&d)]) }
}

/// Queues the remainder of `n / d` rounded up, as `mpz_cdiv_r_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_r_ui_gpu(r: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_cdiv_r_ui_gpu", Op::CdivR, [r], [n, &ui(&d)]) }
}

/// Queues `q = n / d`, rounded up, and `r = n - q * d`, as `mpz_cdiv_qr_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cdiv_qr_ui_gpu(q: MpzPtr, r: MpzPtr, n: MpzSrc, d: c_ulong) {
    unsafe { enqueue("mpz_cdiv_qr_ui_gpu", Op::CdivQR, [q, r], [n, &ui(&d)]) }
}

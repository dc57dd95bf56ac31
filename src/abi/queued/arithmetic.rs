//! Sums, products, powers, roots and comparisons.

use super::*;

/// Queues `rop = a`, as `mpz_set`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_set_gpu(rop: MpzPtr, a: MpzSrc) {
    unsafe { enqueue("mpz_set_gpu", Op::Set, [rop], [a]) }
}

/// Queues `rop = -a`, as `mpz_neg`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_neg_gpu(rop: MpzPtr, a: MpzSrc) {
    unsafe { enqueue("mpz_neg_gpu", Op::Neg, [rop], [a]) }
}

/// Queues `rop = |a|`, as `mpz_abs`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_abs_gpu(rop: MpzPtr, a: MpzSrc) {
    unsafe { enqueue("mpz_abs_gpu", Op::Abs, [rop], [a]) }
}

/// Queues `rop = a + b`, as `mpz_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_add_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_add_gpu", Op::Add, [rop], [a, b]) }
}

/// Queues `rop = a + b`, as `mpz_add_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_add_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_add_ui_gpu", Op::Add, [rop], [a, &ui(&b)]) }
}

/// Queues `rop = a - b`, as `mpz_sub`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_sub_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_sub_gpu", Op::Sub, [rop], [a, b]) }
}

/// Queues `rop = a - b`, as `mpz_sub_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_sub_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_sub_ui_gpu", Op::Sub, [rop], [a, &ui(&b)]) }
}

/// Queues `rop = a - b`, as `mpz_ui_sub`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_ui_sub_gpu(rop: MpzPtr, a: c_ulong, b: MpzSrc) {
    unsafe { enqueue("mpz_ui_sub_gpu", Op::Sub, [rop], [&ui(&a), b]) }
}

/// Queues `rop = a * b`, as `mpz_mul`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mul_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_mul_gpu", Op::Mul, [rop], [a, b]) }
}

/// Queues `rop = a * b`, as `mpz_mul_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mul_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_mul_ui_gpu", Op::Mul, [rop], [a, &ui(&b)]) }
}

/// Queues `rop = a * b`, as `mpz_mul_si`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_mul_si_gpu(rop: MpzPtr, a: MpzSrc, b: c_long) {
    unsafe { enqueue("mpz_mul_si_gpu", Op::Mul, [rop], [a, &si(b, &b.unsigned_abs())]) }
}

/// Queues `rop += a * b`, as `mpz_addmul`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_addmul_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_addmul_gpu", Op::AddMul, [rop], [rop, a, b]) }
}

/// Queues `rop += a * b`, as `mpz_addmul_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_addmul_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_addmul_ui_gpu", Op::AddMul, [rop], [rop, a, &ui(&b)]) }
}

/// Queues `rop -= a * b`, as `mpz_submul`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_submul_gpu(rop: MpzPtr, a: MpzSrc, b: MpzSrc) {
    unsafe { enqueue("mpz_submul_gpu", Op::SubMul, [rop], [rop, a, b]) }
}

/// Queues `rop -= a * b`, as `mpz_submul_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_submul_ui_gpu(rop: MpzPtr, a: MpzSrc, b: c_ulong) {
    unsafe { enqueue("mpz_submul_ui_gpu", Op::SubMul, [rop], [rop, a, &ui(&b)]) }
}

/// Queues `rop = base^exp`, as `mpz_pow_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_pow_ui_gpu(rop: MpzPtr, base: MpzSrc, exp: c_ulong) {
    unsafe { enqueue("mpz_pow_ui_gpu", Op::PowUi, [rop], [base, &ui(&exp)]) }
}

/// Queues `rop = base^exp`, as `mpz_ui_pow_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_ui_pow_ui_gpu(rop: MpzPtr, base: c_ulong, exp: c_ulong) {
    unsafe { enqueue("mpz_ui_pow_ui_gpu", Op::PowUi, [rop], [&ui(&base), &ui(&exp)]) }
}

/// Queues `rop = floor(sqrt(a))`, as `mpz_sqrt`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_sqrt_gpu(rop: MpzPtr, a: MpzSrc) {
    unsafe { enqueue("mpz_sqrt_gpu", Op::Sqrt, [rop], [a]) }
}

/// Queues `root = floor(sqrt(a))` and `rest = a - root^2`, as `mpz_sqrtrem`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_sqrtrem_gpu(root: MpzPtr, rest: MpzPtr, a: MpzSrc) {
    unsafe { enqueue("mpz_sqrtrem_gpu", Op::SqrtRem, [root, rest], [a]) }
}

/// Queues `*answer` = the sign of `a - b`, as `mpz_cmp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cmp_gpu(a: MpzSrc, b: MpzSrc, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_cmp_gpu", Op::Cmp, answer, [a, b]) }
}

/// Queues `*answer` = the sign of `a - b`, as `mpz_cmp_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cmp_ui_gpu(a: MpzSrc, b: c_ulong, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_cmp_ui_gpu", Op::Cmp, answer, [a, &ui(&b)]) }
}

/// Queues `*answer` = the sign of `a - b`, as `mpz_cmp_si`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpz_cmp_si_gpu(a: MpzSrc, b: c_long, answer: *mut c_int) {
    unsafe { enqueue_int("mpz_cmp_si_gpu", Op::Cmp, answer, [a, &si(b, &b.unsigned_abs())]) }
}

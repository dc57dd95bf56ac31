//! Floats. A result has the precision that its destination had at the call.

use super::*;

/// Queues `rop = a`, as `mpf_set`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_set_gpu(rop: MpfPtr, a: MpfSrc) {
    unsafe { enqueue("mpf_set_gpu", Op::FloatSet, [rop], [a]) }
}

/// Queues `rop = -a`, as `mpf_neg`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_neg_gpu(rop: MpfPtr, a: MpfSrc) {
    unsafe { enqueue("mpf_neg_gpu", Op::FloatNeg, [rop], [a]) }
}

/// Queues `rop = |a|`, as `mpf_abs`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_abs_gpu(rop: MpfPtr, a: MpfSrc) {
    unsafe { enqueue("mpf_abs_gpu", Op::FloatAbs, [rop], [a]) }
}

/// Queues `rop = a + b`, as `mpf_add`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_add_gpu(rop: MpfPtr, a: MpfSrc, b: MpfSrc) {
    unsafe { enqueue("mpf_add_gpu", Op::FloatAdd, [rop], [a, b]) }
}

/// Queues `rop = a + b`, as `mpf_add_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_add_ui_gpu(rop: MpfPtr, a: MpfSrc, b: c_ulong) {
    unsafe { enqueue_with_word("mpf_add_ui_gpu", Op::FloatAddUi, rop, a, b) }
}

/// Queues `rop = a - b`, as `mpf_sub`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_sub_gpu(rop: MpfPtr, a: MpfSrc, b: MpfSrc) {
    unsafe { enqueue("mpf_sub_gpu", Op::FloatSub, [rop], [a, b]) }
}

/// Queues `rop = a - b`, as `mpf_sub_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_sub_ui_gpu(rop: MpfPtr, a: MpfSrc, b: c_ulong) {
    unsafe { enqueue("mpf_sub_ui_gpu", float_sub_ui(b), [rop], [a, &float_ui(&b)]) }
}

/// Queues `rop = a - b`, as `mpf_ui_sub`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_ui_sub_gpu(rop: MpfPtr, a: c_ulong, b: MpfSrc) {
    unsafe { enqueue("mpf_ui_sub_gpu", Op::FloatSub, [rop], [&float_ui(&a), b]) }
}

/// Queues `rop = a * b`, as `mpf_mul`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_mul_gpu(rop: MpfPtr, a: MpfSrc, b: MpfSrc) {
    unsafe { enqueue("mpf_mul_gpu", Op::FloatMul, [rop], [a, b]) }
}

/// Queues `rop = a * b`, as `mpf_mul_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_mul_ui_gpu(rop: MpfPtr, a: MpfSrc, b: c_ulong) {
    unsafe { enqueue_with_word("mpf_mul_ui_gpu", Op::FloatMulUi, rop, a, b) }
}

/// Queues `rop = a / b`, as `mpf_div`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_div_gpu(rop: MpfPtr, a: MpfSrc, b: MpfSrc) {
    unsafe { enqueue("mpf_div_gpu", Op::FloatDiv, [rop], [a, b]) }
}

/// Queues `rop = a / b`, as `mpf_div_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_div_ui_gpu(rop: MpfPtr, a: MpfSrc, b: c_ulong) {
    unsafe { enqueue("mpf_div_ui_gpu", Op::FloatDiv, [rop], [a, &float_ui(&b)]) }
}

/// Queues `rop = a / b`, as `mpf_ui_div`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_ui_div_gpu(rop: MpfPtr, a: c_ulong, b: MpfSrc) {
    unsafe { enqueue("mpf_ui_div_gpu", Op::FloatDiv, [rop], [&float_ui(&a), b]) }
}

/// Queues `rop = sqrt(a)`, as `mpf_sqrt`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_sqrt_gpu(rop: MpfPtr, a: MpfSrc) {
    unsafe { enqueue("mpf_sqrt_gpu", Op::FloatSqrt, [rop], [a]) }
}

/// Queues `rop = a * 2^count`, as `mpf_mul_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_mul_2exp_gpu(rop: MpfPtr, a: MpfSrc, count: BitCount) {
    unsafe { enqueue_with_word("mpf_mul_2exp_gpu", Op::FloatMul2exp, rop, a, count) }
}

/// Queues `rop = a / 2^count`, as `mpf_div_2exp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_div_2exp_gpu(rop: MpfPtr, a: MpfSrc, count: BitCount) {
    unsafe { enqueue_with_word("mpf_div_2exp_gpu", Op::FloatDiv2exp, rop, a, count) }
}

/// Queues `rop = a^b`, as `mpf_pow_ui`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_pow_ui_gpu(rop: MpfPtr, a: MpfSrc, b: c_ulong) {
    unsafe { enqueue_with_word("mpf_pow_ui_gpu", Op::FloatPowUi, rop, a, b) }
}

/// Queues `*answer` = the sign of `a - b`, as `mpf_cmp`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn mpf_cmp_gpu(a: MpfSrc, b: MpfSrc, answer: *mut c_int) {
    unsafe { enqueue_int("mpf_cmp_gpu", Op::FloatCmp, answer, [a, b]) }
}

// One place of a sum of shifted terms. A subtracted term is complemented, and the constant holds its 1.
#pragma once
#include "huge/arguments.cuh"

DEVICE u64 term_limb(const Term &term, u32 number, u32 index) {
    const u64 *limbs = term.numbers.number(number);
    // An index below zero wraps to beyond any length.
    const u32 upper = index - term.limbs, lower = upper - 1;
    u64 limb = upper < term.numbers.length ? __ldg(limbs + upper) : 0;
    u64 below = term.bits && lower < term.numbers.length ? __ldg(limbs + lower) : 0;
    // A mask, since a branch would hold back the loads after it.
    i32 when = term.when.limbs ? __ldg(reinterpret_cast<const i32 *>(term.when.number(number)) + 1) : -1;
    return ((limb << term.bits | below >> (-term.bits & 63)) & u64(when >> 31)) ^ term.flip;
}

template <u32 Terms> DEVICE Overfull sum_place(const Sum &sum, u32 number, u32 index) {
    u64 limb = index ? sum.extension : sum.constant;
    u32 overflows = 0;
    UNROLL for (u32 i = 0; i < Terms; i++) add_limb(limb, overflows, term_limb(sum.terms[i], number, index));
    return {limb, overflows, 0};
}

// mpf_set, mpf_neg, mpf_abs, mpf_mul_ui, mpf_mul_2exp and mpf_div_2exp, for floats of any length.
// Each multiplies the mantissa by one limb, and cuts either the mantissa before or the product after.
#include "float/float.cuh"

using N = Number<WORDS, LANES>;

enum Option : u32 { SET, NEGATE, ABSOLUTE, MULTIPLY, SHIFT_UP, SHIFT_DOWN };

// Appends the limbs of x * factor from number `first` up, which may be -1. Those below give their carry.
DEVICE void append_multiple(Result<N> &result, const Limbs &x, u64 factor, i32 first) {
    i32 words = x.is_zero() ? 0 : x.length() + 2 - 2 * first;
    i32 digits_below = Warp::maximum((2 * first + N::LENGTH - 1) / N::LENGTH);
    u64 carry = 0;
    ROLLED for (i32 digit = -digits_below; Warp::any(digit * N::LENGTH < words); digit++) {
        N product = x.number_at_bit<N>(64 * first + digit * N::BITS);
        if (Warp::any(factor != 1)) carry = multiply_by_limb(product, factor, carry);
        if (digit >= 0) result.append(product);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand u = call.operand(0), count = call.operand(1);
        bool is_copy = batch.option < MULTIPLY;
        i32 precision = call.operand(is_copy ? 1 : 2).word(0);
        u64 k = is_copy ? 0 : count.low_limb(), factor = k, exponent = u.low_limb();
        i32 cut_before = 0, cut_after = larger(float_size(u) - precision, 0);
        if (batch.option != MULTIPLY) {
            bool down = batch.option == SHIFT_DOWN;
            factor = u64(1) << (down ? -k : k) % 64;
            exponent += down ? -(k / 64) - (factor != 1) : k / 64;
            cut_before = larger(cut_after - (factor == 1), 0), cut_after = 0;
        }
        // The limb below the cut keeps the exponent's place.
        Result<N> result = call.result(0);
        append_multiple(result, mantissa(u).above(cut_before), factor, cut_after - 1);
        i32 growth = cut_before + cut_after + result.limb_count() - 1 - float_size(u);
        result.replace_low_limb(exponent + growth);
        bool negative = batch.option != ABSOLUTE && u.is_negative() != (batch.option == NEGATE);
        result.finish(negative, u.declined() || count.declined());
    });
}

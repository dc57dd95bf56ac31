// mpz_mul_2exp and the divisions by a power of two, for operands and results of up to 2^30 bits.
// An option that asks for neither quotient nor remainder asks for the product.
#include "linear.cuh"
#include "rounding.cuh"

using N = Number<WORDS, LANES>;

// To divide by more gives the same quotient, and the same remainder or one that is too long.
constexpr u32 LONGEST_SHIFT = 1 << 30;

// Whether 2^bits fails to divide x, where that is `needed`; false elsewhere.
DEVICE bool is_inexact(const Operand &x, u32 bits, bool needed) {
    u32 words = needed ? smaller(x.length(), (bits + 31) / 32) : 0;
    bool inexact = false;
    ROLLED for (u32 digit = 0; Warp::any(!inexact && digit * N::LENGTH < words); digit++) {
        inexact |= !is_zero(low_bits(x.number<N>(digit), bits - digit * N::BITS));
    }
    return inexact && needed;
}

// Appends the bits of |x| from `position` up, plus the carry.
DEVICE void append_shifted(Result<N> &result, const Operand &x, i32 position, bool carry) {
    u32 words = x.is_zero() ? 0 : larger(i32(x.length()) - (position >> 5), 0);
    for_each_digit<N>(words, [&](u32 digit) {
        N shifted = x.number_at_bit<N>(position + digit * N::BITS);
        if (Warp::any(carry)) carry = add(shifted, N{}, carry);
        result.append(shifted);
    });
    result.append_word(carry);
}

// Appends |x|, or -|x| if `negated`, modulo 2^bits.
DEVICE void append_low_bits(Result<N> &result, const Operand &x, u32 bits, bool negated) {
    u32 words = (bits + 31) / 32;
    Negator negator{negated};
    for_each_digit<N>(negated ? words : smaller(words, x.length()), [&](u32 digit) {
        result.append(low_bits(negator(x.number<N>(digit)), bits - digit * N::BITS));
    });
}

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    Division division{batch.option};
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand x = call.operand(0), count = call.operand(1);
        i32 bits = smaller<u64>(count.low_limb(), LONGEST_SHIFT);
        bool negative = x.is_negative(), away = division.rounds_away(negative, false);
        Result<N> result = call.result(0);
        if (division.gives_remainder()) {
            append_low_bits(result, x, bits, away);
            negative ^= away;
        } else {
            append_shifted(result, x, division.gives_quotient() ? bits : -bits, is_inexact(x, bits, away));
        }
        result.finish(negative, x.declined() || count.declined());
    });
}

// Schoolbook division, one quotient word at a time, by a divisor of any length up to the width.
// The divisor is scaled by a power of two until it fills the width, and dividends are scaled with it.
#pragma once
#include "operand.cuh"
#include "product.cuh"

template <class N> class Divisor {
  public:
    // The divisor must not be zero.
    DEVICE explicit Divisor(const N &divisor) : scale(N::BITS - bit_length(divisor)) {
        N scaled = rotate_left(divisor, scale);
        reciprocal = 0x1p32 / leading_words(scaled);
        negated = negate(scaled);
    }

    // |x| * 2^shift modulo the divisor, for x of any length.
    DEVICE N remainder(const Operand &x, i32 shift = 0) const {
        shift += scale;
        // The leading BITS - 1 bits are below the scaled divisor as they stand.
        i32 steps = Warp::maximum(larger(x.bit_length() + shift - (N::BITS - 1) + 31, 0) / 32);
        N rest = x.number_at_bit<N>(32 * steps - shift);
        ROLLED for (i32 i = steps - 1; i >= 0; i--) bring_down(rest, x.word_at_bit(32 * i - shift));
        return rotate_right(rest, scale);
    }

    // x * y modulo the divisor, for x no larger than the divisor.
    DEVICE N remainder_of_product(const N &x, const N &y) const {
        Wide<N> product = evaluate(Product<N>{rotate_left(x, scale), y});
        ROLLED for (int i = 0; i < N::LENGTH; i++) bring_down(product.high, shift_in(product.low, 0));
        return rotate_right(product.high, scale);
    }

  private:
    static DEVICE double leading_words(const N &x) {
        u32 top = N::Team::from_top(x[N::WORDS_PER_LANE - 1]);
        return double(join(N::Team::from_top(x[N::WORDS_PER_LANE - 2]), top));
    }

    // Divides rest * B + word, where rest is below the scaled divisor. Leaves the remainder in `rest`
    // and returns the quotient.
    DEVICE u32 bring_down(N &rest, u32 word) const {
        // Four roundings and the words left out move the estimate by less than 2^-18. With the bias it
        // is never too small, and too large by one about once in 2^16 steps.
        u32 quotient = u32(smaller(leading_words(rest) * reciprocal + 0x1p-16, 0x1p32 - 1));
        u32 top = shift_in(rest, word);
        bool too_large = top + add_multiple(rest, negated, quotient) != quotient;
        if (Warp::any(too_large)) subtract(rest, select(too_large, negated, N{}));
        return quotient - too_large;
    }

    i32 scale;
    N negated; // R minus the scaled divisor.
    double reciprocal;
};

// The operand's magnitude, or 1 in place of zero so that a declined call runs its course harmlessly.
template <class N> DEVICE N nonzero_magnitude(const Operand &x) {
    return select(x.is_zero(), N::of(1), x.number<N>());
}

// -x modulo m if `negative`, else x; for x below m.
template <class N> DEVICE N with_sign(bool negative, const N &x, N m) {
    if (!Warp::any(negative)) return x;
    subtract(m, x);
    return select(!is_zero(x) && negative, m, x);
}

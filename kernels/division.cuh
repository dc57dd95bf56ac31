// Schoolbook division, one quotient word at a time, by a divisor of any length up to the width.
// The divisor is scaled by a power of two until it fills the width, and dividends are scaled with it.
#pragma once
#include "operand.cuh"
#include "product.cuh"

// This lane's two leading words.
template <class N> DEVICE u64 leading_words(const N &x) {
    return join(x[N::WORDS_PER_LANE - 2], x[N::WORDS_PER_LANE - 1]);
}

// The next word of a quotient or a root, from the top lane's leading words of what is left. A few
// roundings and the words left out move the product by less than 2^-18. With the bias the estimate is
// never too small, and too large by one about once in 2^16 steps.
template <class N> DEVICE u32 estimate_word(double leading, double reciprocal) {
    return N::Team::from_top(__double2uint_rz(leading * reciprocal + 0x1p-16)); // Stops at B - 1.
}

template <class N> class Divisor {
    using Team = typename N::Team;

  public:
    // The divisor must not be zero.
    DEVICE explicit Divisor(const N &divisor) : scale(N::BITS - bit_length(divisor)) {
        N scaled = rotate_left(divisor, scale);
        reciprocal = 0x1p32 / double(Team::is_top() ? leading_words(scaled) : 1);
        negated = negate(scaled);
    }

    // Divides |x| * 2^shift, for x of any length, and returns the remainder. Calls `take(i, word)` with
    // word i of the quotient, from the top down to 0; the first few may be zero.
    template <class Take> DEVICE N divide(const Limbs &x, i32 shift, Take take) const {
        shift += scale;
        // The leading BITS - 1 bits are below the scaled divisor as they stand.
        i32 steps = Warp::maximum(larger(x.bit_length() + shift - (N::BITS - 1) + 31, 0) / 32);
        N rest = x.number_at_bit<N>(32 * steps - shift);
        i32 offset = -shift >> 5;
        u32 high = x.word(offset + steps), low = x.word(offset + steps - 1);
        ROLLED for (i32 i = steps - 1; i >= 0; i--) {
            u32 word = __funnelshift_r(low, high, -shift);
            high = low, low = x.word(offset + i - 1); // A step early, to hide the load.
            take(i, bring_down(rest, word));
        }
        return rotate_right(rest, scale);
    }

    DEVICE N remainder(const Operand &x, i32 shift = 0) const {
        return divide(x, shift, [](i32, u32) {});
    }

    // x * y modulo the divisor, for x no larger than the divisor.
    DEVICE N remainder_of_product(const N &x, const N &y) const {
        // Moving the low half up costs the same for several words as for one.
        constexpr int STEPS = N::WORDS_PER_LANE % 4 ? 2 : 4;
        Wide<N> product = evaluate(Product<N>{rotate_left(x, scale), y});
        ROLLED for (int i = 0; i < N::LENGTH; i += STEPS) {
            UNROLL for (int step = 0; step < STEPS; step++)
                bring_down(product.high, shift_in(product.low, 0));
        }
        return rotate_right(product.high, scale);
    }

    // Divides rest * B + word, where rest is below the scaled divisor. Leaves the remainder in `rest`
    // and returns the quotient.
    DEVICE u32 bring_down(N &rest, u32 word) const {
        u32 quotient = estimate_word<N>(double(leading_words(rest)), reciprocal);
        u32 top = shift_in_and_add_multiple(rest, word, negated, quotient);
        if (!Warp::any(Team::is_top() && top != quotient)) return quotient;
        bool too_large = Team::from_top(top) != quotient;
        subtract(rest, select(too_large, negated, N{}));
        return quotient - too_large;
    }

  private:
    i32 scale;
    N negated;         // R minus the scaled divisor.
    double reciprocal; // In the top lane.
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

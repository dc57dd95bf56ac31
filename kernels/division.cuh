// Schoolbook division, one quotient word at a time, by a divisor of any length up to the width.
// The divisor is scaled by a power of two until it fills the width, and dividends are scaled with it.
#pragma once
#include "operand.cuh"
#include "product.cuh"
#include "remainder.cuh"

template <class N> class Divisor {
    using Team = typename N::Team;
    using Warp = typename N::Warp;

    // Moving a digit up costs the same for several words as for one.
    static constexpr int STEPS = N::WORDS_PER_LANE % 4 ? 2 : 4;

  public:
    Divisor() = default;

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
        Wide<N> product = evaluate(Product<N>{rotate_left(x, scale), y});
        ROLLED for (int i = 0; i < N::LENGTH; i += STEPS) {
            UNROLL for (int step = 0; step < STEPS; step++) bring_down_top<false>(product.high, product.low);
        }
        return rotate_right(product.high, scale);
    }

    // The remainder of any two digits. If it is `Wanted`, the quotient takes their place.
    template <bool Wanted> DEVICE N divide(Wide<N> &x) const {
        constexpr int LAST = N::WORDS_PER_LANE - 1;
        N third{}, rest = x.high;
        bool is_long = false;
        if (Warp::any(scale >= 32)) {
            x.low = rotate_words_left(x.low, scale / 32), rest = rotate_words_left(rest, scale / 32);
            third = low_bits(rest, scale & -32);
            N crossing = low_bits(x.low, scale & -32);
            EACH_WORD(i, N) x.low[i] ^= crossing[i], rest[i] ^= third[i] ^ crossing[i];
            is_long = !is_zero(third);
        }
        u32 top = Team::from_top(rest[LAST]);
        rest = shift_left_bits(rest, scale, Team::from_top(x.low[LAST]));
        x = {shift_left_bits(x.low, scale), {}};

        // Mostly the quotient has one digit, and the leading words show it.
        if (Warp::any(is_long || __funnelshift_l(top, 0, scale) ||
                      (Team::is_top() && rest[LAST] >= ~negated[LAST]))) {
            x.high = rest, rest = shift_left_bits(third, scale, top);
            ROLLED for (int i = 0; i < N::LENGTH; i++) bring_down_top<Wanted>(rest, x.high);
        }
        int done = 0;
        ROLLED for (; done < N::LENGTH && !Warp::any(Team::is_top() && !has_room(rest)); done += STEPS) {
            UNROLL for (int step = 0; step < STEPS; step++) shift_in(rest, shift_in(x.low, 0));
        }
        if (!try_digit<Wanted>(rest, x.low, done)) {
            ROLLED for (int i = done; i < N::LENGTH; i++) bring_down_top<Wanted>(rest, x.low);
        }
        return rotate_right(rest, scale);
    }

    // Divides rest * B + word, where rest is below the scaled divisor. Leaves the remainder in `rest`
    // and returns the quotient.
    DEVICE u32 bring_down(N &rest, u32 word) const {
        u32 quotient = estimate_word<N>(double(leading_words(rest)), reciprocal);
        auto [top, goes_on] = shift_in_and_add_multiple(rest, word, negated, quotient);
        Paired<N> paired = rest;
        if (Warp::any(goes_on | (Team::is_top() ? top ^ quotient : 0))) {
            rest = paired.number();
            if constexpr (N::LANE_COUNT > 1) top += propagate_from_lowest_pair(rest, goes_on);
            bool too_large = Team::from_top(top) != quotient;
            subtract(rest, select(too_large, negated, N{}));
            paired = rest, quotient -= too_large;
        }
        rest = paired.number();
        return quotient;
    }

  private:
    // Brings the digit's top word down. A quotient that is `Wanted` enters the digit from below.
    template <bool Wanted> DEVICE void bring_down_top(N &rest, N &digit) const {
        u32 quotient = bring_down(rest, shift_in(digit, 0));
        if (Wanted && Team::is_bottom()) digit[0] = quotient;
    }

    // Brings down all but the first words, which are `done`. If one needs a correction, it changes nothing
    // and returns false.
    template <bool Wanted> DEVICE bool try_digit(N &rest, N &digit, int done) const {
        if constexpr (N::WORDS_PER_LANE > 2) {
            CarrySaveRemainder<N> left(rest);
            N words = digit, found;
            ROLLED for (int i = done; i < N::LENGTH; i += STEPS) {
                UNROLL for (int step = 0; step < STEPS; step++) {
                    u32 quotient = left.bring_down(shift_in(words, 0), negated, reciprocal);
                    if (Wanted && Team::is_bottom()) words[0] = quotient;
                }
            }
            if (left.resolve(found)) return rest = found, digit = words, true;
        }
        return false;
    }

    // Whether this lane's words show that the next few of the quotient are zero.
    static DEVICE bool has_room(const N &rest) {
        u32 any_bits = N::WORDS_PER_LANE <= STEPS;
        EACH_WORD(i, N) if (i + STEPS + 1 >= N::WORDS_PER_LANE) any_bits |= rest[i];
        return !any_bits;
    }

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

// Square roots, found a word at a time like a quotient, with twice the root so far as the divisor.
#pragma once
#include "division.cuh"

// The root of a radicand in [R^2 / 4, R^2). With S the root so far, the next word q, worth u, takes
// q * u * (2S + q * u) from what is left of the radicand, and what remains is below 2R * u.
template <class N> class Extraction {
    using Team = typename N::Team;
    static constexpr int LAST = N::WORDS_PER_LANE - 1;

  public:
    DEVICE explicit Extraction(const N &high)
        : rest(complement(high)),
          leading_root(0x1p32 * __dsqrt_rn(Team::is_top() ? leading_words(high) : 1)) {}

    // Finds the root's word at this lane and place, given the radicand's. Goes from the top down.
    DEVICE void step(int lane, int place, u32 word) {
        // The word is what is left, divided by the sum of S and the whole root. From the third word on,
        // a double cannot tell those apart.
        int found = lane == N::LANE_COUNT - 1 ? LAST - place : N::WORDS_PER_LANE;
        if (found <= 2) reciprocal = 0x1p32 / (leading_root + (found == 2 ? leading_root : leading_so_far));
        u32 q = estimate_word<N>(double(~leading_words(rest)) + (rest_top == ~0u ? 0 : 0x1p64), reciprocal);

        if (Team::lane() == lane) doubled[place] = q;
        auto [top, goes_on] = shift_in_and_add_multiple(rest, ~word, doubled, q);
        if (N::LANE_COUNT > 1 && N::Warp::any(goes_on)) top += propagate_from_lowest_pair(rest, goes_on);
        rest_top = top + (found ? q : 0);
        if (Warp::any(Team::is_top() && i32(rest_top) >= 0)) {
            // The smaller word takes 2S + (2q - 1) * u less. That is over R, as S + q * u is over R / 2.
            bool too_large = i32(Team::from_top(rest_top)) >= 0;
            q -= too_large;
            N excess = doubled;
            set_doubled_word(excess, lane, place, q, 1);
            rest_top -= too_large + subtract(rest, select(too_large, excess, N{}));
        }
        set_doubled_word(doubled, lane, place, q, 0);
        if (found == 0) leading_so_far = 0x1p32 * q;
    }

    // Words not yet found are zero.
    DEVICE N root() const {
        N root = rotate_right(doubled, 1);
        if (Team::is_top()) root[LAST] |= 1u << 31;
        return root;
    }

  private:
    // Sets the lowest word of twice a number, and the bit that it carries into the word above.
    static DEVICE void set_doubled_word(N &x, int lane, int place, u32 word, u32 low_bit) {
        if (Team::lane() == lane) x[place] = 2 * word + low_bit;
        if (Team::lane() == lane + (place + 1) / N::WORDS_PER_LANE)
            x[(place + 1) % N::WORDS_PER_LANE] |= word >> 31;
    }

    N rest;             // The complement of what is left, so that taking from it is a sum.
    u32 rest_top = ~0u; // Its next word, in the top lane.
    N doubled{};        // 2S modulo R; the first word sets the bit at R.
    double leading_root, leading_so_far = 0, reciprocal = 0; // In the top lane, scaled like leading words.
};

// The root of a radicand that has been scaled by 4^scale to fill two digits. For zero the scale is the width.
template <class N> DEVICE N scaled_square_root(N high, const N &low, i32 scale, bool is_zero) {
    using Team = typename N::Team;
    // Zero's stand-in has a root that is all shifted out.
    if (is_zero && Team::is_top()) high[N::WORDS_PER_LANE - 1] = 1u << 30;
    Extraction<N> extraction(high);
    ROLLED for (int lane = N::LANE_COUNT - 1;
                lane >= 0 && Warp::any(32 * N::WORDS_PER_LANE * (lane + 1) > scale); lane--) {
        UNROLL for (int place = N::WORDS_PER_LANE - 1; place >= 0; place--) {
            extraction.step(lane, place, Team::from(lane, low[place]));
        }
    }
    N root = extraction.root(), fraction = low_bits(root, scale);
    EACH_WORD(i, N) root[i] ^= fraction[i];
    return rotate_right(root, scale);
}

// The root of |x| * 2^shift, rounded down. It must fit the width.
template <class N> DEVICE N square_root(const Limbs &x, i32 shift = 0) {
    i32 scale = N::BITS - (x.is_zero() ? 0 : (x.bit_length() + shift + 1) / 2);
    shift += 2 * scale;
    N high = x.number_at_bit<N>(N::BITS - shift), low = x.number_at_bit<N>(-shift);
    return scaled_square_root(high, low, scale, x.is_zero());
}

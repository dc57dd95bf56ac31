// Two ways to multiply modulo m, behind one interface: `one`, `multiply` and `square`. They work on
// representatives, and a product with plain 1 turns a representative back into a number up to m.
#pragma once
#include "division.cuh"

// 1 / x modulo B, for odd x. An odd number is its own inverse modulo 8, and each of Newton's steps
// doubles the bits that are right.
DEVICE u32 word_inverse(u32 x) {
    u32 inverse = x;
    UNROLL for (int step = 0; step < 4; step++) inverse *= 2 - x * inverse;
    return inverse;
}

// For odd m of any length. Any number below R that is congruent to x * R represents x.
template <class N> class MontgomeryRing {
    using Team = typename N::Team;

  public:
    DEVICE explicit MontgomeryRing(const N &modulus)
        : modulus(modulus), inverse(-word_inverse(Team::from(0, modulus[0]))) {}

    DEVICE N one() const { return negate(modulus); }
    DEVICE N multiply(const N &x, const N &y) const { return reduce(Product<N>{x, y}); }
    DEVICE N square(const N &x) const { return reduce(Square<N>{x}); }

  private:
    // The sum of the rows divided by R: each row is joined by the multiple of m that clears its lowest word.
    template <class Rows> DEVICE N reduce(const Rows &rows) const {
        Accumulator<N> sum;
        ROLLED for (int lane = 0; lane < N::LANE_COUNT; lane++) {
            EACH_WORD(word, N) {
                rows.add_row(sum, lane, word);
                sum.add_row(modulus, Team::from(0, sum.lowest() * inverse));
                // The top lane receives the cleared word.
                sum.shift(N::LANE_COUNT == 1 ? 0 : Team::from_above(sum.lowest()));
            }
        }
        N result;
        bool overflow = sum.resolve(result); // The sum is below (R * R + R * m) / R = R + m.
        subtract(result, select(overflow, modulus, N{}));
        return result;
    }

    N modulus;
    u32 inverse; // -1 / m modulo B.
};

// For any m, at several times the cost. A number up to m represents itself.
template <class N> struct DivisionRing {
    const Divisor<N> &modulus;

    DEVICE N one() const { return N::of(1); }
    DEVICE N multiply(const N &x, const N &y) const { return modulus.remainder_of_product(x, y); }
    DEVICE N square(const N &x) const { return multiply(x, x); }
};

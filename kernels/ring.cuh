// Products modulo m. A ring works on representatives of residues, and a product with plain 1 turns a
// representative back into a number, of at most 2m. `Ring` is the interface; the others serve it.
#pragma once
#include "division.cuh"

// -1 / m modulo B, for odd m. An odd number is its own inverse modulo 8, and each of Newton's steps
// doubles the bits that are right.
template <class N> DEVICE u32 negated_word_inverse(const N &m) {
    u32 word = N::Team::from(0, m[0]), inverse = word;
    UNROLL for (int step = 0; step < 4; step++) inverse *= 2 - word * inverse;
    return -inverse;
}

// For odd m of any length. Any number below R that is congruent to x * R represents x.
template <class N> class MontgomeryRing {
  public:
    DEVICE explicit MontgomeryRing(const N &m) : m(m), inverse(negated_word_inverse(m)) {}

    DEVICE N modulus() const { return m; }

    DEVICE N multiply(const N &x, const N &y, bool square) const {
        return square ? reduce(Square<N>{x}) : reduce(Product<N>{x, N(y)});
    }

  protected:
    // Divides by B modulo m, by adding the multiple of m that clears the lowest word.
    DEVICE void clear_and_shift(Accumulator<N> &sum) const {
        sum.add_row(m, N::Team::from(0, sum.lowest() * inverse));
        sum.shift(N::LANE_COUNT == 1 ? 0 : N::Team::from_above(sum.lowest())); // The top lane gets the zero.
    }

  private:
    // The sum of the rows, divided by R.
    template <class Rows> DEVICE N reduce(const Rows &rows) const {
        Accumulator<N> sum;
        ROLLED for (int lane = 0; lane < N::LANE_COUNT; lane++) {
            EACH_WORD(word, N) {
                rows.add_row(sum, word, rows.factor(lane, word));
                clear_and_shift(sum);
            }
        }
        N result;
        bool overflow = sum.resolve(result); // The sum is below (R * R + R * m) / R = R + m.
        subtract(result, select(overflow, m, N{}));
        return result;
    }

    N m;
    u32 inverse;
};

// The same ring, for a warp that has its scheduler to itself, and so waits out every exchange between
// lanes. Here lanes exchange only once for each lane's worth of rows. Those rows do not clear their lowest
// words but drop them, and the next rows add the dropped words times 1 / B^WORDS_PER_LANE in their stead.
template <class N> class PipelinedRing : public MontgomeryRing<N> {
  public:
    DEVICE explicit PipelinedRing(const N &modulus) : MontgomeryRing<N>(modulus) {
        Accumulator<N> sum;
        sum.add_row(N::of(1), 1);
        EACH_WORD(i, N) this->clear_and_shift(sum);
        sum.resolve(weight); // At most m.
    }

    DEVICE N multiply(const N &x, const N &y, bool square) const {
        return square ? reduce(Square<N>{x}) : reduce(Product<N>{x, N(y)});
    }

  private:
    template <class Rows> DEVICE N reduce(const Rows &rows) const {
        Accumulator<N> sum;
        N factors, dropped{};
        EACH_WORD(word, N) factors[word] = rows.factor(0, word);
        auto add_row = [&](int word) {
            rows.add_row(sum, word, factors[word]);
            sum.add_row(weight, dropped[word]);
        };
        ROLLED for (int lane = 1; lane < N::LANE_COUNT; lane++) {
            N lowest, arrived;
            EACH_WORD(word, N) {
                add_row(word);
                factors[word] = rows.factor(lane, word);
                lowest[word] = sum.lowest();
                sum.shift(0);
            }
            EACH_WORD(word, N) arrived[word] = from_above_or_zero<N>(lowest[word]);
            EACH_WORD(word, N) dropped[word] = N::Team::from(0, lowest[word]);
            sum.add(arrived);
        }
        EACH_WORD(word, N) {
            add_row(word);
            this->clear_and_shift(sum);
        }

        N result;
        u32 overflow = sum.resolve(result); // The sum is below R + 2m.
        while (Warp::any(overflow)) overflow -= subtract(result, select(overflow, this->modulus(), N{}));
        return result;
    }

    N weight; // 1 / B^WORDS_PER_LANE modulo m.
};

// For any m but zero. If all the moduli in a warp are odd, this is the OddRing. Otherwise it divides
// each product, at about twice the cost, and a number up to m represents itself.
template <class N, class OddRing> class Ring {
  public:
    DEVICE explicit Ring(const N &modulus)
        : odd_ring(modulus), odd(!Warp::any(N::Team::is_bottom() && modulus[0] % 2 == 0)) {}

    // The representative of |x|.
    DEVICE N enter(const Operand &x) const { return divisor().remainder(x, odd ? N::BITS : 0); }

    DEVICE N one() const { return select(odd, negate(odd_ring.modulus()), N::of(1)); }

    // Reads y only if it is not to square x.
    DEVICE N multiply(const N &x, const N &y, bool square) const {
        if (odd) return odd_ring.multiply(x, y, square);
        return divisor().remainder_of_product(x, square ? x : N(y));
    }

  private:
    // Made anew each time: it is cheap beside a division, and would take registers from odd moduli.
    DEVICE Divisor<N> divisor() const { return Divisor<N>(odd_ring.modulus()); }

    OddRing odd_ring;
    bool odd;
};

// Schoolbook products and squares, row by row: each lane multiplies its words of one factor by one
// word of the other, and the sum moves down a word. Carries between lanes wait until the end.
#pragma once
#include "number.cuh"

// One lane's part of the running sum of rows. The multiplier adds to aligned pairs of registers, so
// products that start in even and in odd columns are summed apart; a shift swaps the two roles.
template <class N> class Accumulator {
    static constexpr int PAIRS = N::WORDS_PER_LANE / 2;

  public:
    // Adds x * factor, leaving out this lane's words of x below `first`.
    DEVICE void add_row(const N &x, u32 factor, int first = 0) {
        add_alternate_products(even, x, factor, 0, first);
        add_alternate_products(odd, x, factor, 1, first);
    }

    DEVICE void add(const N &x) {
        Chain chain;
        UNROLL for (int i = 0; i < PAIRS; i++) {
            u32 low = chain.add(even.word(2 * i), x[2 * i]);
            even.pairs[i] = join(low, chain.add(even.word(2 * i + 1), x[2 * i + 1]));
        }
        even.carries = chain.finish(even.carries);
    }

    // Adds a word in the column just past this lane's words, at most once between shifts.
    DEVICE void add_past_top(u32 word) { past_top = word; }

    DEVICE u32 lowest() const { return even.word(0); }

    // Drops the lowest word, and takes the one that the lane above drops.
    DEVICE void shift(u32 arriving) {
        Columns dropped = even;
        even = odd;
        Chain chain(carry);
        even.pairs[0] = join(chain.add(odd.word(0), dropped.word(1)), odd.word(1));
        carry = chain.finish();
        UNROLL for (int i = 0; i + 1 < PAIRS; i++) odd.pairs[i] = dropped.pairs[i + 1];
        odd.pairs[PAIRS - 1] = u64(dropped.carries) + past_top + arriving;
        past_top = 0;
        odd.carries = opaque_zero(); // Two carries join a register in one instruction, but a constant in two.
    }

    // Stores the sum modulo R, and returns the rest.
    DEVICE u32 resolve(N &sum) const {
        Chain chain(carry);
        EACH_WORD(i, N) sum[i] = i ? chain.add(even.word(i), odd.word(i - 1)) : lowest();
        return propagate_words(sum, chain.finish(even.carries + odd.word(2 * PAIRS - 1)));
    }

  private:
    struct Columns {
        u64 pairs[PAIRS];
        u32 carries; // Out of the last pair.

        DEVICE u32 word(int i) const { return i % 2 ? high_word(pairs[i / 2]) : low_word(pairs[i / 2]); }
    };

    static DEVICE void add_alternate_products(Columns &sum, const N &x, u32 factor, int parity, int first) {
        Chain chain;
        UNROLL for (int i = 0; i < PAIRS; i++) {
            if (2 * i + parity >= first) chain.multiply_add(sum.pairs[i], x[2 * i + parity], factor);
        }
        sum.carries = chain.finish(sum.carries);
    }

    // The value is even + (odd + carry) * B + past_top * B^(2 * PAIRS).
    Columns even = {}, odd = {};
    u32 carry = 0, past_top = 0;
};

// The rows of x * y. A row is named by the lane and the word of y that are its factor.
template <class N> struct Product {
    const N &x, &y;

    DEVICE u32 factor(int lane, int word) const { return N::Team::from(lane, y[word]); }
    DEVICE void add_row(Accumulator<N> &sum, int, u32 factor) const { sum.add_row(x, factor); }
};

// The rows of x * x, at about half the cost. Take two words of x that sit at places i and j of their
// lanes, whichever lanes those are. If i < j, the row of the first adds their product twice and the
// row of the second skips it; if i = j, each row adds it once. So all lanes skip the same words.
template <class N> struct Square {
    const N &x;

    DEVICE u32 factor(int lane, int word) const { return N::Team::from(lane, x[word]); }

    DEVICE void add_row(Accumulator<N> &sum, int word, u32 factor) const {
        constexpr int LAST = N::WORDS_PER_LANE - 1;
        N row;
        EACH_WORD(i, N) row[i] = i <= word ? x[i] : x[i] << 1 | (i > word + 1 ? x[i - 1] >> 31 : 0);
        sum.add_row(row, factor, word);
        if (word < LAST) sum.add_past_top(x[LAST] >> 31 ? factor : 0);
    }
};

// Sums the rows of a Product or a Square and returns the high half. The words of the low half come
// out at the bottom lane one by one, and go to `take(lane, word, value)`.
template <class N, template <class> class Rows, class Take>
DEVICE N high_half(const Rows<N> &rows, Take take) {
    Accumulator<N> sum;
    ROLLED for (int lane = 0; lane < N::LANE_COUNT; lane++) {
        EACH_WORD(word, N) {
            rows.add_row(sum, word, rows.factor(lane, word));
            take(lane, word, sum.lowest());
            sum.shift(from_above_or_zero<N>(sum.lowest()));
        }
    }
    N high;
    sum.resolve(high);
    return high;
}

template <class N> struct Wide { N low, high; };

template <class N, template <class> class Rows> DEVICE Wide<N> evaluate(const Rows<N> &rows) {
    Wide<N> product{};
    product.high = high_half(rows, [&](int lane, int word, u32 value) {
        value = N::Team::from(0, value);
        if (N::Team::lane() == lane) product.low[word] = value;
    });
    return product;
}

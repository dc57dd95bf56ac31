// Unsigned numbers of a fixed width, held in the registers of a group of lanes, and the operations on
// them that take linear time. Below, B is 2^32 and R is 2 to the width.
#pragma once
#include "group.cuh"

// Lane i of the group holds words i * Words and up.
template <int Words, int Lanes, int InStep = LOCKSTEP> struct alignas(Words % 4 ? 8 : 16) Number {
    static_assert(Words % 2 == 0 && Words <= 64 && Words * Lanes % 4 == 0);
    using Team = Group<Lanes, InStep>;
    using Warp = Lockstep<InStep>;
    static constexpr int WORDS_PER_LANE = Words, LANE_COUNT = Lanes;
    static constexpr int LENGTH = Words * Lanes, BITS = 32 * LENGTH;

    u32 words[Words];

    static DEVICE Number of(u32 word) { return {{Team::is_bottom() ? word : 0}}; }

    DEVICE u32 &operator[](int i) { return words[i]; }
    DEVICE u32 operator[](int i) const { return words[i]; }
};

// Loops over the words of one lane.
#define EACH_WORD(i, N) UNROLL for (int i = 0; i < N::WORDS_PER_LANE; i++)

// A lane's words as the pairs that the multiplier adds to. Where two paths meet, the compiler keeps these in
// aligned registers, but would scatter single words and then spend a move on each.
template <class N> class Paired {
  public:
    DEVICE Paired(const N &x) {
        UNROLL for (int i = 0; i < N::WORDS_PER_LANE / 2; i++) pairs[i] = join(x[2 * i], x[2 * i + 1]);
    }

    DEVICE N number() const {
        N x;
        EACH_WORD(i, N) x[i] = i % 2 ? high_word(pairs[i / 2]) : low_word(pairs[i / 2]);
        return x;
    }

  private:
    u64 pairs[N::WORDS_PER_LANE / 2];
};

template <class N> DEVICE N select(bool condition, const N &if_true, const N &if_false) {
    N result;
    EACH_WORD(i, N) result[i] = condition ? if_true[i] : if_false[i];
    return result;
}

template <class N> DEVICE void swap_if(bool condition, N &x, N &y) {
    N first = select(condition, y, x);
    y = select(condition, x, y);
    x = first;
}

template <class N> DEVICE N complement(N x) {
    EACH_WORD(i, N) x[i] = ~x[i];
    return x;
}

template <class N> DEVICE N complement_if(bool condition, N x) {
    EACH_WORD(i, N) x[i] ^= -u32(condition);
    return x;
}

// x modulo 2^bits, or 0 if `bits` is negative.
template <class N> DEVICE N low_bits(N x, i32 bits) {
    bits -= 32 * N::Team::lane() * N::WORDS_PER_LANE;
    EACH_WORD(i, N) x[i] &= __funnelshift_lc(~0u, 0, larger(bits - 32 * i, 0));
    return x;
}

template <class N> DEVICE bool is_zero(const N &x) {
    u32 any_bits = 0;
    EACH_WORD(i, N) any_bits |= x[i];
    return !N::Team::ballot(any_bits != 0);
}

template <class N> DEVICE bool equal(N x, const N &y) {
    EACH_WORD(i, N) x[i] ^= y[i];
    return is_zero(x);
}

// The top two words of the width.
template <class N> DEVICE u64 leading_pair(const N &x) {
    u32 top = N::Team::from_top(x[N::WORDS_PER_LANE - 1]);
    return join(N::Team::from_top(x[N::WORDS_PER_LANE - 2]), top);
}

template <class N> DEVICE i32 bit_length(const N &x) {
    u32 top = 0, end = 0;
    EACH_WORD(i, N) if (x[i]) top = x[i], end = i + 1;
    return N::Team::maximum(top ? 32 * (N::Team::lane() * N::WORDS_PER_LANE + end) - __clz(top) : 0);
}

// For zero, the width.
template <class N> DEVICE i32 trailing_zeros(const N &x) {
    u32 rest = 0, first = N::Team::lane() * N::WORDS_PER_LANE;
    EACH_WORD(i, N) if (x[i] && !rest) rest = N::BITS - (32 * (first + i) + __ffs(x[i]) - 1);
    return N::BITS - N::Team::maximum(rest);
}

// The sign of x - y.
template <class N> DEVICE int compare(const N &x, const N &y) {
    int order = 0;
    EACH_WORD(i, N) if (x[i] != y[i]) order = x[i] > y[i] ? 1 : -1;
    u32 above = N::Team::ballot(order > 0), below = N::Team::ballot(order < 0);
    return (above > below) - (above < below);
}

// x += y + carry in this lane's words alone; returns their carry.
template <class N> DEVICE u32 add_within_lane(N &x, const N &y, bool carry = false) {
    Chain chain(carry);
    EACH_WORD(i, N) x[i] = chain.add(x[i], y[i]);
    return chain.finish();
}

// Passes each lane's carry bit up, and returns the one that leaves the number. A lane of all ones
// hands a carry on just as a set bit does in a sum, so one addition of ballots finds where they arrive.
template <class N> DEVICE bool propagate_bits(N &x, bool carry) {
    u32 common_bits = ~0u;
    EACH_WORD(i, N) common_bits &= x[i];
    u64 generating = N::Team::ballot(carry), passing = N::Team::ballot(common_bits == ~0u);
    u64 arriving = (2 * generating + passing) ^ passing;
    add_within_lane(x, N{}, arriving >> N::Team::lane() & 1);
    return arriving >> N::LANE_COUNT;
}

// Adds a word to this lane's lowest two, and returns their carry, which is rare.
template <class N> DEVICE u32 add_to_lowest_pair(N &x, u32 word) {
    Chain chain;
    x[0] = chain.add(x[0], word);
    x[1] = chain.add(x[1], 0);
    return chain.finish();
}

// Passes that carry on, and returns the one that leaves the number.
template <class N> DEVICE bool propagate_from_lowest_pair(N &x, u32 carry) {
    Chain chain(carry);
    EACH_WORD(i, N) if (i >= 2) x[i] = chain.add(x[i], 0);
    return propagate_bits(x, chain.finish());
}

// As propagate_bits, for carries of a whole word.
template <class N> DEVICE u32 propagate_words(N &x, u32 carry) {
    if constexpr (N::LANE_COUNT == 1) return carry;
    u32 arriving = N::Team::from_below(carry), leaving = N::Team::from_top(carry);
    u32 goes_on = add_to_lowest_pair(x, N::Team::is_bottom() ? 0 : arriving);
    if (!N::Warp::any(goes_on)) return leaving;
    return leaving + propagate_from_lowest_pair(x, goes_on);
}

// x += y + carry; returns the carry.
template <class N> DEVICE bool add(N &x, const N &y, bool carry = false) {
    return propagate_words(x, add_within_lane(x, y, carry && N::Team::is_bottom()));
}

// x -= y; returns the borrow.
template <class N> DEVICE bool subtract(N &x, const N &y) { return !add(x, complement(y), true); }

// R - x, or 0 for 0.
template <class N> DEVICE N negate(const N &x) {
    N result{};
    subtract(result, x);
    return result;
}

// x += y * factor; returns the word that overflows. Products in even columns do not overlap, so one
// chain adds them all, and a second those in odd columns.
template <class N> DEVICE u32 add_multiple(N &x, const N &y, u32 factor) {
    u32 overflow = 0;
    UNROLL for (int parity = 0; parity < 2; parity++) {
        Chain chain;
        UNROLL for (int i = parity; i < N::WORDS_PER_LANE; i += 2) {
            u32 &next = i + 1 < N::WORDS_PER_LANE ? x[i + 1] : overflow;
            u64 pair = join(x[i], next);
            chain.multiply_add(pair, y[i], factor);
            x[i] = low_word(pair), next = high_word(pair);
        }
        if (parity == 0) overflow = chain.finish();
    }
    return propagate_words(x, overflow);
}

// x = x * B + word; returns the word that overflows.
template <class N> DEVICE u32 shift_in(N &x, u32 word) {
    u32 top = x[N::WORDS_PER_LANE - 1], arriving = N::Team::from_below(top);
    UNROLL for (int i = N::WORDS_PER_LANE - 1; i > 0; i--) x[i] = x[i - 1];
    x[0] = N::Team::is_bottom() ? word : arriving;
    return N::Team::from_top(top);
}

// x = x * factor + carry; returns the limb that overflows.
template <class N> DEVICE u64 multiply_by_limb(N &x, u64 factor, u64 carry = 0) {
    N product = N::of(high_word(carry));
    u64 overflow = join(0, add_multiple(product, x, high_word(factor)));
    overflow += shift_in(product, low_word(carry));
    overflow += add_multiple(product, x, low_word(factor));
    x = product;
    return overflow;
}

template <class N> DEVICE u32 from_above_or_zero(u32 word) {
    u32 arriving = N::Team::from_above(word);
    return N::Team::is_top() ? 0 : arriving;
}

// x = x / B.
template <class N> DEVICE void shift_out(N &x) {
    u32 arriving = from_above_or_zero<N>(x[0]);
    EACH_WORD(i, N) x[i] = i + 1 < N::WORDS_PER_LANE ? x[i + 1] : arriving;
}

// x * 2^(bits % 32), filled up with the top bits of `below`.
template <class N> DEVICE N shift_left_bits(const N &x, u32 bits, u32 below = 0) {
    N result;
    u32 arriving = N::Team::from_below(x[N::WORDS_PER_LANE - 1]);
    EACH_WORD(i, N)
    result[i] = __funnelshift_l(i ? x[i - 1] : N::Team::is_bottom() ? below : arriving, x[i], bits);
    return result;
}

struct Overflow {
    u32 word;    // In the top lane alone, and modulo B.
    u32 goes_on; // What propagate_from_lowest_pair has yet to add to x, and so perhaps to the word.
};

// x = x * B + word + y * factor.
// This is the step of a long division. After the shift x lies on the register pairs of the odd columns,
// so their products add in place; the sum with those of the even columns moves all words up for free.
template <class N> DEVICE Overflow shift_in_and_add_multiple(N &x, u32 word, const N &y, u32 factor) {
    using Team = typename N::Team;
    constexpr int LAST = N::WORDS_PER_LANE - 1;
    u32 top = x[LAST], arriving = Team::from_below(top);
    N odd, even;
    Chain products;
    UNROLL for (int i = 0; i < LAST; i += 2) {
        u64 pair = join(x[i], i + 1 < LAST ? x[i + 1] : 0);
        products.multiply_add(pair, y[i + 1], factor);
        odd[i] = low_word(pair), odd[i + 1] = high_word(pair);
        pair = multiply_wide(y[i], factor) + (i ? 0 : Team::is_bottom() ? word : arriving);
        even[i] = low_word(pair), even[i + 1] = high_word(pair);
    }
    Chain sum;
    EACH_WORD(i, N) x[i] = i ? sum.add(even[i], odd[i - 1]) : even[0];
    u32 overflow = sum.finish(odd[LAST]);
    if constexpr (N::LANE_COUNT == 1) return {top + overflow, 0};
    return {top + overflow, add_to_lowest_pair(x, Team::from_below(Team::is_top() ? 0 : overflow))};
}

// Registers cannot be indexed at run time, so this is a barrel shifter: by lanes, then by each power
// of two of words.
template <class N> DEVICE N rotate_words_left(N x, u32 count) {
    constexpr int WORDS_PER_LANE = N::WORDS_PER_LANE;
    if (!N::Warp::any(count % N::LENGTH != 0)) return x;
    u32 lanes = count / WORDS_PER_LANE, words = count % WORDS_PER_LANE;
    EACH_WORD(i, N) x[i] = N::Team::from(N::Team::lane() + N::LANE_COUNT - lanes, x[i]);
    UNROLL for (int stage = 0; stage < 6; stage++) {
        int step = 1 << stage;
        if (step >= WORDS_PER_LANE) break;
        N moved;
        EACH_WORD(i, N) moved[i] = i < step ? N::Team::from_below(x[WORDS_PER_LANE + i - step]) : x[i - step];
        x = select(words & step, moved, x);
    }
    return x;
}

// The rotations, by up to the width, serve as shifts where the bits that wrap around are zero.
template <class N> DEVICE N rotate_left(N x, u32 bits) {
    x = rotate_words_left(x, bits / 32);
    return shift_left_bits(x, bits, N::Team::from_top(x[N::WORDS_PER_LANE - 1]));
}

template <class N> DEVICE N rotate_right(N x, u32 bits) {
    u32 arriving = N::Team::from_above(x[0]);
    EACH_WORD(i, N) x[i] = __funnelshift_r(x[i], i + 1 < N::WORDS_PER_LANE ? x[i + 1] : arriving, bits);
    return rotate_words_left(x, N::LENGTH - bits / 32);
}

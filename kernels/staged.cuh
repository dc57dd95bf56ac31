// The products that tensor.cuh reduces. A factor passes through shared memory, and the low half stays there.
// A `Room` has two places for each lane's words: `input(lane)` takes the low half, `spare(lane)` the factor.
// All the code of a modular product must fit the instruction cache, which sets how far these loops unroll.
#pragma once
#include "product.cuh"

// A product divided by R, before the last carries between lanes.
template <class N> struct HighPart {
    N words;
    u32 owed;  // To the next lane.
    u64 below; // In the bottom lane: the top word of the low half, and what that half carries.
};

template <class N> using HalfLanes = Number<N::WORDS_PER_LANE / 2, 2 * N::LANE_COUNT>;

// One of the two halves of a lane's words.
template <class N> DEVICE HalfLanes<N> half_of(const N &x, u32 which) {
    return reinterpret_cast<const HalfLanes<N> *>(&x)[which];
}

template <class N, class Room> DEVICE HighPart<N> staged_product(Room &room, const N &x, const N &y) {
    using Half = HalfLanes<N>;
    room.spare(N::Team::lane()) = x;
    __syncwarp();
    Accumulator<N> sum;
    Half dropped;
    ROLLED for (u32 half = 0; half < Half::LANE_COUNT; half++) {
        Half factors = half_of(room.spare(half / 2), half % 2);
        EACH_WORD(i, Half) {
            sum.add_row(y, factors[i]);
            dropped[i] = sum.lowest();
            sum.shift(from_above_or_zero<N>(dropped[i]));
        }
        if (N::Team::is_bottom()) reinterpret_cast<Half *>(&room.input(half / 2))[half % 2] = dropped;
    }
    N high;
    sum.resolve(high);
    return {high, 0, dropped[Half::WORDS_PER_LANE - 1]};
}

// One lane's part of a running sum of triangles of word products. They are added by diagonals, shortest
// first, so that each chain of carries ends in a pair of registers that holds at most a word, and nothing
// is left over. That takes a third of the additions of an Accumulator, and twice its registers.
template <class N> class TriangleSum {
    static constexpr int SIDE = N::WORDS_PER_LANE;

  public:
    // Given a plain zero to add to, the compiler multiplies twice: for the product and for its carry.
    DEVICE TriangleSum() { EACH_WORD(i, N) pairs[i] = opaque_zero(); }

    // Adds the x[i] * y[j] with i > j, and if asked those with i = j. At most once between shifts.
    DEVICE void add(const N &x, const N &y, bool main_diagonal) {
        UNROLL for (int offset = SIDE - 1; offset > 0; offset--) add_diagonal(x, y, offset);
        if (main_diagonal) add_diagonal(x, y, 0);
    }

    // Drops and returns a lane's worth of words, and takes those that the lane above drops.
    DEVICE N shift() {
        N dropped = lowest(), arriving;
        EACH_WORD(i, N) pairs[i] = pairs[SIDE + i], pairs[SIDE + i] = 0;
        EACH_WORD(i, N) arriving[i] = N::Team::from_above(dropped[i]);
        if (!N::Team::is_top()) {
            Chain chain;
            UNROLL for (int i = 0; i < SIDE; i += 2) {
                u32 low = chain.add(low_word(pairs[i]), arriving[i]);
                pairs[i] = join(low, chain.add(high_word(pairs[i]), arriving[i + 1]));
            }
            pairs[SIDE] = chain.finish();
        }
        return dropped;
    }

    // Stores what the last shift has left, and returns what that owes the next lane.
    DEVICE u32 resolve(N &sum) {
        sum = lowest();
        return low_word(pairs[SIDE]) + carry;
    }

  private:
    DEVICE void add_diagonal(const N &x, const N &y, int offset) {
        Chain chain;
        EACH_WORD(i, N) if (i >= offset) chain.multiply_add(pairs[2 * i - offset], x[i], y[i - offset]);
    }

    // Sums the lower half of the pairs, and keeps what they owe the upper half.
    DEVICE N lowest() {
        N words;
        Chain chain(carry);
        EACH_WORD(i, N) words[i] = chain.add(low_word(pairs[i]), i ? high_word(pairs[i - 1]) : straddling);
        straddling = high_word(pairs[SIDE - 1]), carry = chain.finish();
        return words;
    }

    // The value is carry + straddling + the sum of pairs[i] * B^i.
    u64 pairs[2 * SIDE] = {};
    u32 straddling = 0, carry = 0;
};

// x = 2x + the squares of the roots side by side, in this lane's words alone; returns their carry.
template <class N> DEVICE u32 double_and_add_squares(N &x, const HalfLanes<N> &roots) {
    N with_squares;
    Chain chain;
    EACH_WORD(i, HalfLanes<N>) {
        u64 pair = join(x[2 * i], x[2 * i + 1]);
        chain.multiply_add(pair, roots[i], roots[i]);
        with_squares[2 * i] = low_word(pair), with_squares[2 * i + 1] = high_word(pair);
    }
    u32 carry = chain.finish();
    return carry + add_within_lane(x, with_squares);
}

// Sums the product of any two different words of x once, doubles that, and adds the squares of the words.
// Of the two, the one at the later place in its lane picks the lane that multiplies; in a tie, the lower
// lane.
template <class N, class Room> DEVICE HighPart<N> staged_square(Room &room, const N &x) {
    constexpr bool ALONE = N::LANE_COUNT == 1; // Then registers do for the room.
    constexpr int UNROLLED_LANES = N::LENGTH <= 64 ? N::LANE_COUNT : 32 / N::WORDS_PER_LANE;
    int own = N::Team::lane();
    if (!ALONE) room.spare(own) = x, __syncwarp();
    auto words_in = [&](int lane) -> const N & { return ALONE ? x : room.spare(lane); };

    TriangleSum<N> sum;
    N low, high;
    ROLLED for (int first = 0; first < N::LANE_COUNT; first += UNROLLED_LANES) {
        UNROLL for (int i = 0; i < UNROLLED_LANES; i++) {
            sum.add(x, N(words_in(first + i)), own < first + i);
            low = sum.shift();
            if (!ALONE && N::Team::is_bottom()) room.input(first + i) = low;
        }
    }
    u32 owed = 2 * sum.resolve(high);
    if (!ALONE) __syncwarp(), low = room.input(own);

    auto roots = [&](u32 half) { return half_of(words_in(half / 2), half % 2); };
    owed += double_and_add_squares(high, roots(N::LANE_COUNT + own));
    u32 carry = propagate_words(low, double_and_add_squares(low, roots(own)));
    room.input(own) = low;
    return {high, owed, join(N::Team::from_top(low[N::WORDS_PER_LANE - 1]), carry)};
}

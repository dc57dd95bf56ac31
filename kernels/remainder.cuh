// What is left of a long division or a root, and the estimate of the next word from it.
#pragma once
#include "number.cuh"

// This lane's two leading words.
template <class N> DEVICE u64 leading_words(const N &x) {
    return join(x[N::WORDS_PER_LANE - 2], x[N::WORDS_PER_LANE - 1]);
}

// The next word of a quotient or a root, from the top lane's leading words of what is left. A few
// roundings and the words left out move the product by less than 2^-18. With the bias the estimate is
// never too small, and too large by one about once in 2^16 steps.
template <class N> DEVICE u32 estimate_word(double leading, double reciprocal) {
    return N::Team::from_top(__double2uint_rz(fma(leading, reciprocal, 0x1p-16))); // Stops at B - 1.
}

// The remainder of a division that trusts its estimates. As in an Accumulator, products in even and in odd
// columns are summed apart, and only the leading words are added up before the end. So a step is little more
// than its products, and has no branch. Any step that went wrong shows at the end.
template <class N> class CarrySaveRemainder {
    using Team = typename N::Team;
    static constexpr int LAST = N::WORDS_PER_LANE / 2 - 1;

  public:
    DEVICE explicit CarrySaveRemainder(const N &x) {
        UNROLL for (int i = 0; i <= LAST; i++) even[i] = join(x[2 * i], x[2 * i + 1]), odd[i] = 0;
    }

    // As Divisor's. The columns below the leading words would add less than 3 to them, which the bias covers.
    DEVICE u32 bring_down(u32 word, const N &negated, double reciprocal) {
        Chain out;
        u32 low = out.add(low_word(odd[LAST]), high_word(even[LAST])),
            high = out.add(high_word(odd[LAST]), carry);
        wrapped = out.finish(wrapped);

        Chain leading;
        u32 second = leading.add(low_word(even[LAST]), high_word(odd[LAST - 1])), first = leading.add(low, 0);
        negative |= leading.finish(high + top);
        u32 quotient = estimate_word<N>(double(join(second, first)), reciprocal);
        top = low - quotient;

        u64 arriving = join(Team::from_below(low), Team::from_below(high));
        if (Team::is_bottom()) arriving = word;
        UNROLL for (int i = 0; i <= LAST; i++) {
            u64 next = odd[i];
            odd[i] = even[i], even[i] = arriving, arriving = next;
        }
        odd[LAST] = low_word(odd[LAST]);
        Chain evens, odds;
        UNROLL for (int i = 0; i <= LAST; i++) evens.multiply_add(even[i], negated[2 * i], quotient);
        carry = evens.finish();
        UNROLL for (int i = 0; i <= LAST; i++) odds.multiply_add(odd[i], negated[2 * i + 1], quotient);
        return quotient;
    }

    // Stores it, and returns whether every step was right for all that keep in step.
    DEVICE bool resolve(N &x) {
        Chain chain;
        UNROLL for (int i = 0; i <= LAST; i++) {
            x[2 * i] = i ? chain.add(low_word(even[i]), high_word(odd[i - 1])) : low_word(even[0]);
            x[2 * i + 1] = chain.add(high_word(even[i]), low_word(odd[i]));
        }
        u32 high = chain.add(high_word(odd[LAST]), carry);
        wrapped = chain.finish(wrapped);
        negative |= top + propagate_words(x, high);
        return !N::Warp::any(wrapped || (Team::is_top() && negative));
    }

  private:
    // The value is even + odd * B + carry * B^WORDS_PER_LANE in each lane, and top * R in the top one, modulo
    // B * R.
    u64 even[LAST + 1], odd[LAST + 1];
    u32 carry = 0, top = 0;
    // Not zero once a carry has been lost, or the top lane has seemed to be below zero.
    u32 wrapped = 0, negative = 0;
};

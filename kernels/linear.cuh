// What the operations on signed numbers of any length share. They pass over their operands one digit
// in base R at a time. An operand is an `Operand`, or anything else with its `length` and `number`.
#pragma once
#include "operand.cuh"
#include "product.cuh"

// A product in registers, read like an operand.
template <class N> struct TwoDigits : Wide<N> {
    DEVICE u32 length() const { return 2 * N::LENGTH; }

    template <class> DEVICE N number(u32 digit) const {
        return select(digit == 0, this->low, select(digit == 1, this->high, N{}));
    }
};

// Visits, from the lowest, the digits that hold `words` words; the warp's longest number sets the count.
template <class N, class Visit> DEVICE void for_each_digit(u32 words, Visit visit) {
    ROLLED for (u32 digit = 0; Warp::any(digit * N::LENGTH < words); digit++) visit(digit);
}

// The sign of |x| - |y| where that is `needed`, and 0 elsewhere.
template <class N, class X, class Y> DEVICE int compare_magnitudes(const X &x, const Y &y, bool needed) {
    u32 digits = needed ? (larger(x.length(), y.length()) + N::LENGTH - 1) / N::LENGTH : 0;
    int order = 0;
    ROLLED while (Warp::any(digits != 0)) {
        u32 top = larger(digits, 1u) - 1;
        int top_order = compare(x.template number<N>(top), y.template number<N>(top));
        if (digits) order = top_order;
        digits = order ? 0 : top;
    }
    return order;
}

// Writes the sum of two magnitudes that have these signs.
template <class N, class X, class Y>
DEVICE void write_sum(Result<N> result, const X &x, bool x_negative, const Y &y, bool y_negative,
                      bool declined) {
    // A difference adds one and the complement of the smaller magnitude.
    bool opposed = x_negative != y_negative, carry = opposed;
    bool x_is_smaller = compare_magnitudes<N>(x, y, opposed) < 0;
    for_each_digit<N>(larger(x.length(), y.length()), [&](u32 digit) {
        N sum = complement_if(x_is_smaller, x.template number<N>(digit));
        carry = add(sum, complement_if(opposed && !x_is_smaller, y.template number<N>(digit)), carry);
        result.append(sum);
    });
    result.append_word(carry && !opposed);
    result.finish(x_negative != x_is_smaller, declined);
}

// Takes a number to its two's complement if `active`, digit by digit from the lowest.
struct Negator {
    bool active, carry = active;

    template <class N> DEVICE N operator()(N digit) {
        digit = complement_if(active, digit);
        if (Warp::any(carry)) carry = add(digit, N{}, carry);
        return digit;
    }
};

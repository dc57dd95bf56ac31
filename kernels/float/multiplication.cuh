// mpf_mul. GMP cuts each factor to `precision` limbs, and their exact product to one limb more.
// The registers must hold that many.
#pragma once
#include "float/float.cuh"
#include "product.cuh"

// Makes a float of the high half of a product and, in the bottom lane, the limb below it.
// `whole` has the sign, and the sums of the factors' exponents and sizes.
template <class N> DEVICE Float<N> normalized_product(Float<N> whole, u64 below, bool zero, i32 precision) {
    bool short_by_one = leading_pair(whole.mantissa) == 0;
    if (Warp::any(short_by_one))
        whole.mantissa = select(short_by_one, limb_up(whole.mantissa, below), whole.mantissa);
    whole.exponent = zero ? 0 : u64(whole.exponent) - short_by_one;
    whole.size = zero ? 0 : whole.size - short_by_one;
    whole.negative &= !zero;
    return top(whole, precision + 1);
}

template <class N> DEVICE Float<N> product(Float<N> u, Float<N> v, i32 precision) {
    u = top(u, precision), v = top(v, precision);
    u64 below = 0;
    N high = high_half(Product<N>{u.mantissa, v.mantissa},
                       [&](int, int, u32 word) { below = join(high_word(below), word); });
    Float<N> whole{high, i64(u64(u.exponent) + v.exponent), u.size + v.size, u.negative != v.negative};
    return normalized_product(whole, below, !u.size || !v.size, precision);
}

// The same for factors in memory. The second stays there, and gives a row for each word that it has.
template <class N> DEVICE Float<N> product(const Operand &left, const Operand &right, i32 precision) {
    Float<N> u = load_float<N>(left, precision);
    i32 top = float_size(right), size = smaller(top, precision);
    auto limb_at = [&](i32 depth) { return u32(depth) < u32(size) ? right.limb(top - depth) : 0; };

    Accumulator<N> sum;
    i32 longest = Warp::agrees_on(size) ? Warp::uniform(size) : Warp::maximum(size);
    u64 next = limb_at(longest - 1);
    u32 below[2] = {};
    ROLLED for (i32 depth = longest - 1; depth >= 0; depth--) {
        u64 limb = next;
        next = limb_at(depth - 1);
        UNROLL for (int half = 0; half < 2; half++) {
            sum.add_row(u.mantissa, half ? high_word(limb) : low_word(limb));
            below[half] = sum.lowest();
            sum.shift(from_above_or_zero<N>(below[half]));
        }
    }
    Float<N> whole{{}, i64(u.exponent + right.low_limb()), u.size + size, u.negative != right.is_negative()};
    sum.resolve(whole.mantissa);
    return normalized_product(whole, join(below[0], below[1]), !u.size || !size, precision);
}

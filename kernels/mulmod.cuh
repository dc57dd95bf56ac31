// a * b modulo |m|, for operands that fit the width.
#pragma once
#include "division.cuh"

constexpr int MODULUS = 2; // Its place among the operands.

// `reducer_for(|m|)` gives a Divisor, or anything else with its `remainder` and `remainder_of_product`.
template <class N, class ReducerFor>
DEVICE void modular_products(const Batch &batch, ReducerFor reducer_for) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand a = call.operand(0), b = call.operand(1), modulus = call.operand(MODULUS);
        bool negative = a.is_negative() != b.is_negative();
        bool declined = a.declined() || b.declined() || modulus.is_zero();
        N x = a.number<N>(), y = b.number<N>(), m = nonzero_magnitude<N>(modulus);
        bool exceeds = compare(x, m) > 0;
        auto &&reducer = reducer_for(m);
        if (Warp::any(exceeds)) x = reducer.remainder(a);
        x = reducer.remainder_of_product(x, y);

        // The modulus is loaded again, to spare registers in between.
        if (Warp::any(negative)) x = with_sign(negative, x, call.operand(MODULUS).template number<N>());
        call.result(0).set(x, false, declined);
    });
}

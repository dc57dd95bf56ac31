// What the kernels for mpz_powm share: its operands, signs and failures.
#pragma once
#include "power.cuh"
#include "ring.cuh"

constexpr int BASE_OPERAND = 0, EXPONENT_OPERAND = 1, MODULUS_OPERAND = 2;

// Writes a call's result, given |base|^|exponent| as a ring returns it.
template <class N> DEVICE void finish_powm(const Call<N> &call, N x) {
    Operand base = call.operand(BASE_OPERAND), exponent = call.operand(EXPONENT_OPERAND);
    Operand modulus = call.operand(MODULUS_OPERAND);
    N m = nonzero_magnitude<N>(modulus);
    ROLLED for (bool too_large; Warp::any(too_large = compare(x, m) >= 0);)
        subtract(x, select(too_large, m, N{}));
    Result<N> result = call.result(0);
    result.append(with_sign(base.is_negative() && exponent.is_odd(), x, m));
    result.finish(false, base.declined() || exponent.is_negative() || modulus.is_zero());
}

// Serves a batch with a table of powers for each call. The option is the width of a window.
template <class N, class OddRing> DEVICE void powm_by_windows(const Batch &batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Ring<N, OddRing> ring(nonzero_magnitude<N>(call.operand(MODULUS_OPERAND)));
        N base = ring.enter(call.operand(BASE_OPERAND));
        Steps steps(call.operand(EXPONENT_OPERAND), batch.option);
        finish_powm(call, power(ring, base, steps, PowerTable<N>(batch.scratch)));
    });
}

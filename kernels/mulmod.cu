// a * b modulo |m|, for operands of up to WORDS * LANES words.
#include "division.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand a = call.operand(0), b = call.operand(1), modulus = call.operand(2);
        N x = a.number<N>(), y = b.number<N>(), m = nonzero_magnitude<N>(modulus);
        bool exceeds = compare(x, m) > 0;
        Divisor<N> divisor(m);
        if (Warp::any(exceeds)) x = divisor.remainder(a);
        x = divisor.remainder_of_product(x, y);

        bool negative = a.is_negative() != b.is_negative();
        if (Warp::any(negative)) x = with_sign(negative, x, modulus.number<N>());
        call.result(0).set(x, false, a.declined() || b.declined() || modulus.is_zero());
    });
}

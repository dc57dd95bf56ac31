// mpz_gcd, for operands of up to WORDS * LANES words.
#include "euclid.cuh"
#include "operand.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand a = call.operand(0), b = call.operand(1);
        call.result(0).set(gcd(a.number<N>(), b.number<N>()), false, a.declined() || b.declined());
    });
}

// mpz_invert, for operands of up to WORDS * LANES words: the inverse and 1, or 0 and 0 if there is none.
#include "euclid.cuh"
#include "division.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand a = call.operand(0), modulus = call.operand(1);
        N x = a.number<N>();
        bool exists = invert(x, nonzero_magnitude<N>(modulus)), declined = a.declined() || modulus.is_zero();
        x = with_sign(a.is_negative(), select(exists, x, N{}), modulus.number<N>());
        call.result(0).set(x, false, declined);
        call.result(1).set(N::of(exists), false, declined);
    });
}

// mpz_sqrt, and mpz_sqrtrem if the option is set, for a root of up to WORDS * LANES words.
#include "linear.cuh"
#include "root.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand x = call.operand(0);
        N root = square_root<N>(x);
        call.result(0).set(root, false, x.is_negative());
        if (!batch.option) return;
        write_sum(call.result(1), x, false, TwoDigits<N>{evaluate(Square<N>{root})}, true, x.is_negative());
    });
}

// mpz_mod, for a divisor of up to WORDS * LANES words and a dividend of any length.
#include "division.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand dividend = call.operand(0), divisor = call.operand(1);
        N d = nonzero_magnitude<N>(divisor);
        Result<N> result = call.result(0);
        result.append(with_sign(dividend.is_negative(), Divisor<N>(d).remainder(dividend), d));
        result.finish(false, dividend.declined() || divisor.is_zero());
    });
}

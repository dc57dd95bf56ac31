// mpz_set, for an operand of any length, WORDS * LANES words at a time.
#include "operand.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand x = call.operand(0);
        Result<N> result = call.result(0);
        for (u32 digit = 0; digit * N::LENGTH < x.length(); digit++) result.append(x.number<N>(digit));
        result.finish(x.is_negative(), x.declined());
    });
}

// mpz_mul, for factors of up to WORDS * LANES words.
#include "operand.cuh"
#include "product.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand x = call.operand(0), y = call.operand(1);
        Wide<N> product = evaluate(Product<N>{x.number<N>(), y.number<N>()});
        Result<N> result = call.result(0);
        result.append(product.low);
        result.append(product.high);
        result.finish(x.is_negative() != y.is_negative(), x.declined() || y.declined());
    });
}

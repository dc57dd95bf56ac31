// mpz_lcm, for operands of up to WORDS * LANES words. Euclid's last cofactor is b over the gcd already.
#include "euclid.cuh"
#include "operand.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand a = call.operand(0), b = call.operand(1);
        Cofactors<N, 1> cofactors;
        gcd(a.number<N>(), b.number<N>(), cofactors);
        Wide<N> product = evaluate(Product<N>{a.number<N>(), cofactors.v[0]});
        Result<N> result = call.result(0);
        result.append(product.low);
        result.set(product.high, false, a.declined() || b.declined());
    });
}

// mpz_mulmod, for operands of up to WORDS * LANES words.
#include "mulmod.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    modular_products<N>(batch, [](const N &m) { return Divisor<N>(m); });
}

// mpz_powm, for a modulus of up to WORDS * LANES words and a base and an exponent of any length.
#include "powm.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) run(Batch batch) {
    powm_by_windows<N, MontgomeryRing<N>>(batch);
}

// As powm.cu, for calls that all have the same modulus, on a card with tensor cores.
#include "powm.cuh"
#include "tensor.cuh"

using N = Number<WORDS, LANES>;
using OddRing = TensorRing<N, THREADS>;

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) run(Batch batch) {
    OddRing::prepare(nonzero_magnitude<N>(Operand(batch.operands[MODULUS_OPERAND], 0)));
    powm_by_windows<N, OddRing>(batch);
}

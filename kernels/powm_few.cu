// As powm.cu, for a batch too small to fill the card: what counts is the time of one call.
#include "powm.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) run(Batch batch) {
    powm_by_windows<N, PipelinedRing<N>>(batch);
}

// Finds the most limbs of any number in each result column, so that the bounds of a vector follow its
// true sizes. DECLINED has the largest magnitude of all. The answers go to the scratch, which starts as 0.
#include "operand.cuh"

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    UNROLL for (int result = 0; result < 3; result++) {
        const i32 *sizes = batch.results[result].sizes;
        if (!sizes) break;
        u32 most = 0;
        for (u32 i = thread_in_grid(); i < batch.count; i += gridDim.x * blockDim.x) {
            most = larger(most, sizes[i] < 0 ? -u32(sizes[i]) : u32(sizes[i]));
        }
        most = Warp::maximum(most);
        // Nearly all warps find what an earlier one has, and atomics on one address take turns.
        volatile u32 *answer = &batch.scratch->words[result];
        if (Warp::is_bottom() && most > *answer) atomicMax(const_cast<u32 *>(answer), most);
    }
}

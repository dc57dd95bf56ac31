#include "queue.h"

gmpgpu_stats stats(void) {
    gmpgpu_stats totals;
    gmpgpu_get_stats(&totals);
    return totals;
}

void make_pending(mpz_ptr z) {
    mpz_add_ui_gpu(z, z, 0);
    if (gmpgpu_is_tagged(z)) return;

    /* `auto` runs a cheap call at once unless an operand is pending, so add a zero that is costly to find. */
    Batch *costly = queued_batch(1);
    mpz_sub_gpu(costly->result[0], costly->result[0], costly->result[0]);
    mpz_add_gpu(z, z, costly->result[0]);
    free_batch(costly);
    CHECK(gmpgpu_is_tagged(z));
}

void init_pending(mpz_ptr z, long value) {
    mpz_init_set_si(z, value);
    make_pending(z);
}

Batch *queued_batch(int count) {
    Batch *batch = new_batch(count);
    call_on_batch(batch, mpz_powm_gpu);
    return batch;
}

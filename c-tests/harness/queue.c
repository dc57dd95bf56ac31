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

void make_pending_float(mpf_ptr f) {
    /* A zero that is costly to find, as above. Adding it changes no limb. */
    mpf_t zero;
    mpf_init2(zero, 8192);
    mpf_set_ui(zero, 2);
    mpf_sqrt_gpu(zero, zero);
    mpf_mul_ui_gpu(zero, zero, 0);
    mpf_add_gpu(f, f, zero);
    mpf_clear(zero);
    CHECK(is_pending_float(f));
}

bool is_pending_float(mpf_srcptr f) { return gmpgpu_has_tag(&f->_mp_d); }

Batch *queued_batch(int count) {
    Batch *batch = new_batch(count);
    call_on_batch(batch, mpz_powm_gpu);
    return batch;
}

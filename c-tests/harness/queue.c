#include "queue.h"

#include <stdlib.h>

#ifdef GMPGPU_DEFER
#define QUEUED(function) function
/* A case that needs another setting makes it before its first call. */
__attribute__((constructor)) static void defer_everything(void) { setenv("GMPGPU_DEFER", "all", true); }
#else
#define QUEUED(function) function##_gpu
#endif

gmpgpu_stats stats(void) {
    gmpgpu_stats totals;
    gmpgpu_get_stats(&totals);
    return totals;
}

void make_pending(mpz_ptr z) {
    QUEUED(mpz_add_ui)(z, z, 0);
    if (gmpgpu_is_tagged(z)) return;

    /* `auto` runs a cheap call at once unless an operand is pending, so add a zero that is costly to find. */
    Batch *costly = queued_batch(1);
    QUEUED(mpz_sub)(costly->result[0], costly->result[0], costly->result[0]);
    QUEUED(mpz_add)(z, z, costly->result[0]);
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
    QUEUED(mpf_sqrt)(zero, zero);
    QUEUED(mpf_mul_ui)(zero, zero, 0);
    QUEUED(mpf_add)(f, f, zero);
    mpf_clear(zero);
    CHECK(is_pending_float(f));
}

bool is_pending_float(mpf_srcptr f) { return gmpgpu_has_tag(&f->_mp_d); }

Batch *queued_batch(int count) {
    Batch *batch = new_batch(count);
    call_on_batch(batch, QUEUED(mpz_powm));
    return batch;
}

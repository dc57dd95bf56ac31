/* A batch of modular powers with GMP's answers. Each is costly enough for `auto` to queue, and quick on
   the emulator. This needs only GMP, so it serves programs that do not link with the library too. */

#ifndef BATCH_H
#define BATCH_H

#include <gmpgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void Powm(mpz_ptr, mpz_srcptr, mpz_srcptr, mpz_srcptr);

typedef struct {
    int count;
    mpz_t exponent, modulus;
    mpz_t *base, *result, *expected;
} Batch;

Batch *new_batch(int count);
void free_batch(Batch *batch);
void call_on_batch(Batch *batch, Powm *powm);
int count_pending(const Batch *batch);
/* Reads every result, and fails unless it is GMP's. */
void check_batch(const Batch *batch);

/* Fails unless queued calls have run, and on the back end that GMPGPU_BACKEND demands. */
void check_backend_ran(gmpgpu_stats totals);

#ifdef __cplusplus
}
#endif

#endif

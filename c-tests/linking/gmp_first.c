/* A program linked with -lgmp before -lgmpgpu, whose plain calls never reach the library. */

#include <string.h>

#include "../harness/queue.h"

static void run_a_batch(void) {
    Batch *batch = queued_batch(10);
    CHECK(count_pending(batch) == 0 && gmpgpu_pending() == 0);
    check_batch(batch);
    CHECK(gmpgpu_flush() == GMPGPU_OK && stats().device_calls == 0);
}

TEST(calls_run_at_once_with_one_warning) {
    Outcome outcome = output_of(run_a_batch);
    CHECK_THAT(count_of("\n", outcome.output) == 1 && strstr(outcome.output, "-lgmp"), "%s", outcome.output);
}

static void divide_by_zero(void) {
    mpz_t z, zero;
    mpz_init_set_ui(z, 7), mpz_init(zero);
    mpz_mod_gpu(z, z, zero);
    CHECK(!gmpgpu_is_tagged(z) && mpz_sgn(z) == 0);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN && strstr(gmpgpu_last_error(), "mpz_mod_gpu"));
}

TEST(failure_still_waits_for_the_flush) { output_of(divide_by_zero); }

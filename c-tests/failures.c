/* Where GMP would raise SIGFPE, a queued call fails alone, and the flush or the read says so. */

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "harness/queue.h"

#define CHECK_ERROR(part)                                                                                    \
    CHECK_THAT(strstr(gmpgpu_last_error(), part), "the error is \"%s\"", gmpgpu_last_error())

static mpz_t bad;

/* The divisor is pending, so that only running the queue shows the fault. */
static void queue_division_by_zero(void) {
    mpz_t zero;
    init_pending(zero, 0);
    mpz_init_set_ui(bad, 7);
    mpz_mod_gpu(bad, bad, zero);
    mpz_clear(zero);
}

QUEUE_TEST(one_bad_call_spares_the_rest) {
    Batch *batch = new_batch(301);
    mpz_t zero;
    mpz_init(zero);
    for (int i = 0; i < batch->count; i++)
        mpz_powm_gpu(batch->result[i], batch->base[i], batch->exponent, i == 150 ? zero : batch->modulus);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN);
    CHECK_ERROR("mpz_powm_gpu, call 151 since the last flush: division by zero");
    mpz_set_ui(batch->expected[150], 0);
    check_batch(batch);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
}

TEST(cheap_bad_call_fails_at_the_flush_too) {
    mpz_t z, zero;
    mpz_init_set_ui(z, 7), mpz_init(zero);
    mpz_add_ui_gpu(z, z, 1);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    mpz_add_ui_gpu(z, z, 1);
    mpz_mod_gpu(z, z, zero);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN);
    CHECK_ERROR("mpz_mod_gpu, call 2 since");
    CHECK(mpz_sgn(z) == 0);
}

TEST(negative_exponent_fails_only_without_an_inverse) {
    mpz_t good, base, exponent, modulus;
    mpz_inits(good, bad, NULL);
    mpz_init_set_ui(base, 3), mpz_init_set_si(exponent, -1), mpz_init_set_ui(modulus, 10);
    mpz_powm_gpu(good, base, exponent, modulus);
    mpz_set_ui(base, 4);
    mpz_powm_gpu(bad, base, exponent, modulus);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN);
    CHECK_ERROR("inverse");
    CHECK(mpz_cmp_ui(good, 7) == 0 && mpz_sgn(bad) == 0);
}

QUEUE_TEST(dependants_of_a_failure_become_zero) {
    queue_division_by_zero();
    mpz_t child, grandchild;
    mpz_inits(child, grandchild, NULL);
    mpz_add_ui_gpu(child, bad, 5);
    mpz_add_ui_gpu(grandchild, child, 5);
    mpz_set_ui(bad, 1);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN);
    CHECK_ERROR("mpz_mod_gpu");
    CHECK(mpz_sgn(child) == 0 && mpz_sgn(grandchild) == 0 && mpz_cmp_ui(bad, 1) == 0);

    mpz_add_ui_gpu(child, child, 5);
    CHECK(gmpgpu_flush() == GMPGPU_OK && mpz_cmp_ui(child, 5) == 0);
}

static void *flush_and_fail(void *unused) {
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN);
    CHECK_ERROR("mpz_mod_gpu");
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    return unused;
}

QUEUE_TEST(failure_reaches_the_flushing_thread_and_the_queueing_one) {
    queue_division_by_zero();
    pthread_t other;
    CHECK(pthread_create(&other, NULL, flush_and_fail, NULL) == 0 && pthread_join(other, NULL) == 0);
    CHECK(!gmpgpu_is_tagged(bad) && mpz_sgn(bad) == 0);
    CHECK(strcmp(gmpgpu_last_error(), "") == 0);
    flush_and_fail(NULL);
}

static void read_a_failed_result(void) {
    queue_division_by_zero();
    mpz_get_d(bad);
}

TEST(plain_read_of_a_failure_raises_sigfpe) {
    Outcome outcome = run_child(read_a_failed_result);
    CHECK(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGFPE);
    CHECK(strstr(outcome.output, "mpz_mod_gpu"));
}

static sigjmp_buf recovery;
static void recover(int signal) { siglongjmp(recovery, signal); }

static void catch_sigfpe_and_go_on(void) {
    signal(SIGFPE, recover);
    Batch *batch = queued_batch(10);
    if (!sigsetjmp(recovery, true)) {
        read_a_failed_result();
        CHECK(!"the read returned");
    }
    mpz_clear(bad);
    check_batch(batch);
    check_batch(queued_batch(10));
    check_backend_ran(stats());
}

TEST(program_survives_a_caught_sigfpe) { output_of(catch_sigfpe_and_go_on); }

/* A deferred call fails as GMP's does, by SIGFPE: at the call where that can be known, else at the read. */

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "../harness/queue.h"

static mpz_t r, six, zero, negative;
static mpf_t f, float_zero, float_negative;
static sigjmp_buf raised;

static void leave(int signal) { siglongjmp(raised, signal); }

#define CHECK_RAISES(...)                                                                                    \
    do {                                                                                                     \
        signal(SIGFPE, leave);                                                                               \
        if (!sigsetjmp(raised, true)) __VA_ARGS__, CHECK_THAT(false, "no SIGFPE from %s", #__VA_ARGS__);     \
        signal(SIGFPE, SIG_DFL);                                                                             \
    } while (0)

static void set_numbers(void) {
    mpz_inits(r, zero, NULL), mpz_init_set_si(negative, -2), init_pending(six, 6);
    mpf_inits(f, float_zero, NULL), mpf_init_set_si(float_negative, -2);
}

QUEUE_TEST(ready_offender_raises_at_the_call) {
    set_numbers();
    CHECK_RAISES(mpz_mod(r, six, zero));
    CHECK_RAISES(mpz_tdiv_qr(r, six, six, zero));
    CHECK_RAISES(mpz_powm_ui(r, six, 2, zero));
    CHECK_RAISES(mpz_powm(r, six, negative, six));
    CHECK_RAISES(mpz_sqrt(r, negative));
    CHECK_RAISES(mpf_div_ui(f, float_negative, 0));
    CHECK_RAISES(mpf_ui_div(f, 1, float_zero));
    CHECK_RAISES(mpf_sqrt(f, float_negative));
    mpz_mul(r, six, negative);
    CHECK(gmpgpu_is_tagged(r) && mpz_cmp_si(r, -12) == 0);
}

static void read_failures_and_go_on(void) {
    set_numbers();
    make_pending(zero), make_pending(negative), make_pending_float(float_negative);
    mpz_mod(r, six, zero);
    mpz_add_ui(r, r, 1);
    mpz_sqrt(negative, negative);
    mpf_sqrt(f, float_negative);
    CHECK(mpz_cmp_ui(six, 6) == 0);
    CHECK_RAISES(mpz_sgn(r));
    CHECK_RAISES(mpz_get_d(r));
    CHECK_RAISES(gmpgpu_wait_f(f));
    mpz_clear(negative), mpf_set_ui(f, 1);
    mpz_mul(r, six, six);
    CHECK(gmpgpu_is_tagged(r) && mpz_cmp_ui(r, 36) == 0 && mpf_cmp_ui(f, 1) == 0);
}

TEST(pending_offender_raises_at_each_read_and_a_handler_may_go_on) {
    Outcome outcome = output_of(read_failures_and_go_on);
    CHECK_THAT(count_of("mpz_mod, deferred", outcome.output) == 2 && count_of("\n", outcome.output) == 3 &&
                   strstr(outcome.output, "mpf_sqrt"),
               "%s", outcome.output);
}

/* A flush does look at `r`, for the sake of the `_gpu` call. */
static void flush_and_read_a_failure(void) {
    set_numbers();
    make_pending(zero);
    mpz_add_gpu(r, six, six);
    mpz_mod(r, r, zero);
    CHECK(gmpgpu_flush() == GMPGPU_OK && !*gmpgpu_last_error());
    fputs("flushed\n", stderr);
    mpz_sgn(r);
}

TEST(flush_neither_reports_nor_hides_a_deferred_failure) {
    Outcome outcome = run_child(flush_and_read_a_failure);
    CHECK_THAT(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGFPE &&
                   strstr(outcome.output, "flushed"),
               "status %#x: %s", outcome.status, outcome.output);
}

QUEUE_TEST(queued_call_on_a_deferred_failure_fails_its_flush) {
    set_numbers();
    make_pending(zero);
    mpz_mod(six, six, zero);
    mpz_add_ui_gpu(r, six, 1);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN && mpz_sgn(r) == 0);
    CHECK(strstr(gmpgpu_last_error(), "mpz_mod, deferred"));
}

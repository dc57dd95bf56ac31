/* A pending mpf_t keeps the contract of a pending mpz_t, and its precision stays the program's to change. */

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/queue.h"

/* `auto` queues a square root of this precision. */
enum { WIDE = 4096 };

static bool identical(mpf_srcptr a, mpf_srcptr b) {
    return mpf_size(a) == mpf_size(b) && a->_mp_size == b->_mp_size && a->_mp_exp == b->_mp_exp &&
           a->_mp_prec == b->_mp_prec && mpn_cmp(a->_mp_d, b->_mp_d, mpf_size(a)) == 0;
}

/* The same root twice: pending in `ours`, and from GMP in `theirs`. */
static void init_roots(mpf_ptr ours, mpf_ptr theirs, unsigned long radicand, mp_bitcnt_t precision) {
    mpf_init2(ours, precision), mpf_init2(theirs, precision);
    mpf_set_ui(ours, radicand), mpf_set_ui(theirs, radicand);
    mpf_sqrt_gpu(ours, ours), mpf_sqrt(theirs, theirs);
    CHECK(is_pending_float(ours));
}

QUEUE_TEST(flush_leaves_ordinary_floats_in_their_own_limbs) {
    mpf_t x, expected;
    mpf_init2(x, WIDE), mpf_init2(expected, WIDE);
    mp_limb_t *limbs = x->_mp_d;
    int order = 9;
    mpf_set_ui(x, 3), mpf_set_ui(expected, 3);
    mpf_sqrt_gpu(x, x), mpf_sqrt(expected, expected);
    mpf_ui_sub_gpu(x, 1, x), mpf_ui_sub(expected, 1, expected);
    mpf_cmp_gpu(x, expected, &order);
    CHECK(stats().flushes == 0 && gmpgpu_flush() == GMPGPU_OK);
    CHECK(x->_mp_d == limbs && identical(x, expected) && order == 0);
}

QUEUE_TEST(sign_and_printf_wait) {
    mpf_t x, expected;
    init_roots(x, expected, 2, WIDE);
    mpf_neg_gpu(x, x);
    CHECK(mpf_sgn(x) == -1);
    char text[16];
    make_pending_float(x);
    gmp_sprintf(text, "%.4Ff", x);
    CHECK(strcmp(text, "-1.4142") == 0);
    make_pending_float(x);
    CHECK(gmp_sscanf("0.5", "%Ff", x) == 1 && gmpgpu_flush() == GMPGPU_OK && mpf_cmp_d(x, 0.5) == 0);
}

QUEUE_TEST(swap_carries_value_and_precision_without_waiting) {
    mpf_t a, b, expected_a, expected_b, ready;
    init_roots(a, expected_a, 2, WIDE), init_roots(b, expected_b, 3, 2 * WIDE);
    mpf_init2(ready, 64), mpf_set_si(ready, -5);
    mpf_swap(a, b);
    mpf_swap(ready, b);
    CHECK(mpf_get_prec(a) == 2 * WIDE && mpf_get_prec(ready) == WIDE && mpf_get_prec(b) == 64);
    CHECK(mpf_cmp_si(b, -5) == 0 && stats().flushes == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK && !is_pending_float(a) && !is_pending_float(ready));
    CHECK(identical(a, expected_b) && identical(ready, expected_a));
}

QUEUE_TEST(set_prec_cuts_or_keeps_the_value_of_the_call) {
    for (mp_bitcnt_t precision = WIDE / 4; precision <= 4 * WIDE; precision *= 4) {
        mpf_t x, expected;
        init_roots(x, expected, 5, WIDE);
        mpf_set_prec(x, precision), mpf_set_prec(expected, precision);
        CHECK(identical(x, expected));
        mpf_ui_div_gpu(x, 1, x), mpf_ui_div(expected, 1, expected);
        CHECK(gmpgpu_flush() == GMPGPU_OK && identical(x, expected));
    }
}

QUEUE_TEST(each_call_has_the_raw_precision_of_its_time) {
    mpf_t x, expected, step, zero;
    init_roots(x, expected, 7, WIDE);
    mpf_init2(step, WIDE), mpf_init(zero);
    mpf_set_d(step, 1.1);
    for (mp_bitcnt_t precision = 64; precision <= WIDE; precision *= 2) {
        mpf_set_prec_raw(x, precision), mpf_set_prec_raw(expected, precision);
        mpf_div_gpu(x, x, step), mpf_div(expected, expected, step);
    }
    /* In place, these leave all the limbs that the lowered precision would cut. */
    mpf_set_prec_raw(x, 64), mpf_set_prec_raw(expected, 64);
    mpf_add_ui_gpu(x, x, 0), mpf_add_ui(expected, expected, 0);
    mpf_sub_gpu(x, zero, x), mpf_sub(expected, zero, expected);
    mpf_abs_gpu(x, x), mpf_abs(expected, expected);
    CHECK(stats().flushes == 0 && mpf_size(expected) > WIDE / 64 && identical(x, expected));
    make_pending_float(x);
    mpf_sub_ui_gpu(x, x, 0), mpf_sub_ui(expected, expected, 0);
    CHECK(mpf_size(expected) == 3 && identical(x, expected));
}

QUEUE_TEST(overwriting_and_clearing_do_not_wait) {
    size_t page = sysconf(_SC_PAGESIZE);
    mpf_t *f = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mpf_t moved, expected;
    for (int i = 0; i < 10; i++) init_roots(f[i], expected, 2, WIDE);
    *moved = *f[1];
    mpf_init(f[1]);
    mpf_set_ui(f[0], 4);
    CHECK(mpf_cmp_ui(f[0], 4) == 0);
    mpf_clear(f[0]), mpf_clear(f[1]);
    mpf_clears(f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], NULL);
    CHECK(stats().flushes == 0 && mprotect(f, page, PROT_NONE) == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK && identical(moved, expected));
}

QUEUE_TEST(failed_floats_become_zero_and_spare_the_rest) {
    mpf_t good, expected, bad, derived;
    init_roots(bad, expected, 2, WIDE), init_roots(good, expected, 3, WIDE);
    mpf_init(derived);
    mpf_neg_gpu(bad, bad);
    mpf_sqrt_gpu(bad, bad);
    mpf_add_gpu(derived, bad, good);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN);
    CHECK(
        strstr(gmpgpu_last_error(), "mpf_sqrt_gpu, call 4 since the last flush: square root of a negative"));
    CHECK(bad->_mp_size == 0 && bad->_mp_exp == 0 && derived->_mp_size == 0 && identical(good, expected));
    mpf_div_ui_gpu(good, good, 0);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN && strstr(gmpgpu_last_error(), "division by zero"));
}

static void read_a_failed_quotient(void) {
    mpf_t x;
    mpf_init(x);
    mpf_ui_div_gpu(x, 1, x);
    mpf_get_d(x);
}

TEST(reading_a_failed_float_raises_sigfpe) {
    Outcome outcome = run_child(read_a_failed_quotient);
    CHECK(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGFPE);
    CHECK(strstr(outcome.output, "mpf_ui_div_gpu"));
}

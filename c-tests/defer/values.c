/* A deferred value moves, is copied and is taken apart as an ordinary one. */

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "../harness/allocator.h"
#include "../harness/queue.h"

int stock_sum_of_signs(mpz_srcptr z, mpq_srcptr q, mpf_srcptr f);
unsigned long stock_denominator(mpq_srcptr q);
void stock_square(mpz_ptr z);

typedef struct {
    mpz_t z;
    mpf_t f;
} Pair;

static Pair pending_pair(long value) {
    Pair pair;
    init_pending(pair.z, value), mpf_init_set_si(pair.f, value), make_pending_float(pair.f);
    return pair;
}

static bool holds(const Pair *pair, long value) {
    return mpz_cmp_si(pair->z, value) == 0 && mpf_cmp_si(pair->f, value) == 0;
}

static int by_integer(const void *a, const void *b) { return mpz_cmp(((Pair *)a)->z, ((Pair *)b)->z); }

QUEUE_TEST(values_survive_return_realloc_and_qsort) {
    Pair *pairs = NULL;
    for (int i = 0; i < 100; i++) {
        pairs = realloc(pairs, (i + 1) * sizeof *pairs);
        pairs[i] = pending_pair(i * 37 % 100 - 50);
    }
    CHECK(stats().flushes == 0);
    qsort(pairs, 100, sizeof *pairs, by_integer);
    for (int i = 0; i < 100; i++) CHECK(is_pending_float(pairs[i].f) && holds(&pairs[i], i - 50));
}

QUEUE_TEST(flush_never_visits_the_place_that_a_value_left) {
    Pair *place = mmap(NULL, sizeof *place, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mpz_init(place->z), mpf_init(place->f);
    make_pending(place->z), make_pending_float(place->f);
    Pair moved = *place;
    CHECK(mprotect(place, sizeof *place, PROT_NONE) == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK && holds(&moved, 0));
}

QUEUE_TEST(copies_and_swaps_do_not_wait) {
    Pair original = pending_pair(-5), other = pending_pair(7), copy, ready;
    mpz_init_set(copy.z, original.z), mpf_init_set(copy.f, original.f);
    mpz_init_set_ui(ready.z, 1), mpf_init_set_ui(ready.f, 1);
    mpz_neg(original.z, original.z), mpf_neg(original.f, original.f);
    mpz_swap(original.z, other.z), mpf_swap(original.f, other.f);
    mpz_swap(ready.z, other.z), mpf_swap(ready.f, other.f);
    CHECK(holds(&other, 1) && stats().flushes == 0);
    CHECK(holds(&copy, -5) && holds(&original, 7) && holds(&ready, 5));
}

QUEUE_TEST(halves_of_a_rational_are_deferred_apart) {
    mpq_t q, sum;
    mpq_inits(q, sum, NULL);
    mpq_set_si(q, -3, 5);
    mpz_mul_ui(mpq_denref(q), mpq_denref(q), 6);
    CHECK(gmpgpu_is_tagged(mpq_denref(q)) && mpq_sgn(q) == -1 && stats().flushes == 0);
    mpq_canonicalize(q);
    mpz_mul_ui(mpq_numref(q), mpq_numref(q), 3);
    mpq_swap(q, sum);
    CHECK(gmpgpu_is_tagged(mpq_numref(sum)));
    mpq_add(sum, sum, sum);
    CHECK(mpq_cmp_si(sum, -3, 5) == 0);
}

QUEUE_TEST(borrowed_limbs_are_read_at_the_call_and_never_written) {
    mp_limb_t limbs[2] = {5, 0};
    mpz_t view, product, constant = MPZ_ROINIT_N(limbs, 1);
    mpz_init(product);
    mpz_neg(view, mpz_roinit_n(view, limbs, 2));
    CHECK(view->_mp_d == limbs);
    mpz_mul(product, view, constant);
    limbs[0] = 6;
    CHECK(gmpgpu_is_tagged(product) && mpz_cmp_si(product, -25) == 0);
}

QUEUE_TEST(limb_functions_wait_for_what_they_keep) {
    mpz_t z;
    init_pending(z, 9);
    *mpz_limbs_write(z, 1) = 4;
    mpz_limbs_finish(z, -1);
    CHECK(mpz_cmp_si(z, -4) == 0 && stats().flushes == 0);
    mpz_mul_2exp(z, z, 64);
    CHECK(gmpgpu_is_tagged(z) && mpz_limbs_read(z)[1] == 4);
    mpz_mul_ui(z, z, 3);
    mpz_limbs_modify(z, 3)[0] = 1;
    mpz_limbs_finish(z, 2);
    CHECK(mpz_getlimbn(z, 0) == 1 && mpz_getlimbn(z, 1) == 12);
}

QUEUE_TEST(values_leave_no_block_behind_whether_read_or_not) {
    mp_set_memory_functions(strict_allocate, strict_reallocate, strict_free);
    Pair read = pending_pair(3), unread = pending_pair(4);
    mpz_mul_2exp(read.z, read.z, 200);
    CHECK(mpz_sizeinbase(read.z, 2) == 202 && mpf_cmp_ui(read.f, 3) == 0 && live_blocks > 0);
    mpz_clears(read.z, unread.z, NULL), mpf_clears(read.f, unread.f, NULL);
    CHECK(live_blocks == 0);
}

QUEUE_TEST(waiting_makes_values_fit_for_the_stock_header) {
    Pair pair = pending_pair(-3);
    mpq_t q;
    init_pending(mpq_numref(q), -2), init_pending(mpq_denref(q), 7);
    CHECK(stock_sum_of_signs(pair.z, q, pair.f) != -3);
    gmpgpu_wait_z(pair.z), gmpgpu_wait_q(q), gmpgpu_wait_f(pair.f);
    CHECK(stock_sum_of_signs(pair.z, q, pair.f) == -3 && stock_denominator(q) == 7);
}

QUEUE_TEST(stock_code_that_only_calls_gmp_needs_no_wait) {
    Pair pair = pending_pair(-3);
    stock_square(pair.z);
    CHECK(!gmpgpu_is_tagged(pair.z) && mpz_cmp_ui(pair.z, 9) == 0);
}

static void read_both_copies(void) {
    Pair pair = pending_pair(1), copy = pair;
    CHECK(holds(&copy, 1));
    holds(&pair, 1);
}

TEST(second_copy_of_a_struct_aborts_with_advice) {
    Outcome outcome = run_child(read_both_copies);
    CHECK(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT);
    CHECK(strstr(outcome.output, "gmpgpu_wait_z"));
}

QUEUE_TEST(queued_and_deferred_calls_feed_each_other) {
    mpz_t deferred, queued;
    int order = 9;
    init_pending(deferred, 6), mpz_init(queued);
    mpz_mul_ui_gpu(queued, deferred, 7);
    mpz_add(deferred, queued, deferred);
    mpz_cmp_gpu(deferred, queued, &order);
    CHECK(stats().flushes == 0 && gmpgpu_flush() == GMPGPU_OK);
    CHECK(order > 0 && !gmpgpu_is_tagged(queued) && gmpgpu_is_tagged(deferred));
    CHECK(mpz_cmp_ui(queued, 42) == 0 && mpz_cmp_ui(deferred, 48) == 0);
}

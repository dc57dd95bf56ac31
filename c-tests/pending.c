/* The life of a pending value: what waits for it, what does not, and what a flush leaves behind. */

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/queue.h"

QUEUE_TEST(flush_leaves_ordinary_values) {
    Batch *batch = queued_batch(100);
    CHECK(count_pending(batch) == 100);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    CHECK(count_pending(batch) == 0);
    CHECK(strcmp(gmpgpu_last_error(), "") == 0);
    check_batch(batch);
}

QUEUE_TEST(reading_needs_no_flush) { check_batch(queued_batch(100)); }

QUEUE_TEST(reused_temporary_makes_a_new_value_each_time) {
    Batch *batch = new_batch(40);
    mpz_t t;
    mpz_init(t);
    for (int i = 0; i < batch->count; i++) {
        mpz_powm_gpu(t, batch->base[i], batch->exponent, batch->modulus);
        mpz_mul_gpu(t, t, batch->base[i]);
        mpz_mod_gpu(batch->result[i], t, batch->modulus);
        mpz_mul(batch->expected[i], batch->expected[i], batch->base[i]);
        mpz_mod(batch->expected[i], batch->expected[i], batch->modulus);
    }
    CHECK(stats().flushes == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    check_batch(batch);
}

QUEUE_TEST(call_sees_its_inputs_as_they_were) {
    Batch *batch = new_batch(20);
    for (int i = 0; i < batch->count; i++) {
        mpz_powm(batch->expected[i], batch->base[i], batch->exponent, batch->modulus);
        mpz_powm_gpu(batch->result[i], batch->base[i], batch->exponent, batch->modulus);
        mpz_sub_ui(batch->modulus, batch->modulus, 2);
        mpz_set_ui(batch->base[i], 0);
    }
    check_batch(batch);
}

QUEUE_TEST(flush_follows_a_swap) {
    Batch *batch = queued_batch(3);
    mpz_t ready;
    mpz_init_set_ui(ready, 7);
    mpz_swap(batch->result[0], batch->result[1]);
    mpz_swap(batch->expected[0], batch->expected[1]);
    mpz_swap(batch->result[2], ready);
    CHECK(stats().flushes == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    CHECK(!gmpgpu_is_tagged(ready) && count_pending(batch) == 0);
    CHECK(mpz_cmp_ui(batch->result[2], 7) == 0);
    mpz_swap(batch->result[2], ready);
    check_batch(batch);
}

QUEUE_TEST(flush_keeps_an_overwritten_value) {
    Batch *batch = queued_batch(2);
    mpz_set_ui(batch->result[0], 5);
    mpz_set_ui(batch->expected[0], 5);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    check_batch(batch);
}

QUEUE_TEST(flush_never_visits_a_cleared_destination) {
    size_t page = sysconf(_SC_PAGESIZE);
    mpz_t *z = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 16; i++) init_pending(z[i], i);
    mpz_t survivor, moved;
    mpz_init(survivor);
    /* As gmpxx.h moves a value: the old place holds no token, yet a flush would still look there. */
    *moved = *z[3];
    mpz_init(z[3]);
    mpz_swap(survivor, z[0]);
    mpz_set_ui(z[1], 1);
    CHECK(mpz_cmp_ui(z[2], 2) == 0);
    mpz_clear(z[0]), mpz_clear(z[1]), mpz_clear(z[2]), mpz_clear(z[3]);
    mpz_clears(z[4], z[5], z[6], z[7], z[8], z[9], z[10], z[11], NULL);
    mpq_clears((mpq_ptr)z[12], (mpq_ptr)z[14], NULL);
    CHECK(mprotect(z, page, PROT_NONE) == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    CHECK(mpz_sgn(survivor) == 0 && mpz_cmp_ui(moved, 3) == 0);
}

QUEUE_TEST(every_place_in_a_list_withdraws_a_moved_destination) {
    size_t page = sysconf(_SC_PAGESIZE);
    for (int place = 0; place < 16; place++) {
        mpz_t *z = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), moved;
        init_pending(z[place], place);
        *moved = *z[place];
        for (int i = 0; i < 16; i++) mpz_init(z[i]);
        /* The list ends with the rational that holds the place. */
        mpq_ptr q[8] = {NULL};
        for (int i = 0; i <= place / 2; i++) q[i] = (mpq_ptr)z[2 * i];
        mpq_clears(q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7], NULL);
        CHECK(mprotect(z, page, PROT_NONE) == 0);
        CHECK(gmpgpu_flush() == GMPGPU_OK && mpz_cmp_ui(moved, place) == 0);
    }
}

QUEUE_TEST(init_ignores_a_token_in_its_destination) {
    mpz_t z, garbage;
    init_pending(z, 9);
    *garbage = *z;
    mpz_init_set_ui(garbage, 1);
    CHECK(mpz_cmp_ui(z, 9) == 0 && mpz_cmp_ui(garbage, 1) == 0);
}

QUEUE_TEST(optional_destinations_may_be_null) {
    mpz_t a, b, g;
    init_pending(a, 36), init_pending(b, 24), init_pending(g, 0);
    mpz_gcdext(g, NULL, NULL, a, b);
    CHECK(mpz_cmp_ui(g, 12) == 0);
    make_pending(a);
    CHECK(mpz_gcd_ui(NULL, a, 8) == 4);
    make_pending(a);
    CHECK(mpz_root(NULL, a, 2));
}

QUEUE_TEST(polling_the_pending_count_finishes_the_work) {
    CHECK(gmpgpu_pending() == 0);
    Batch *batch = queued_batch(200);
    for (size_t before = 200, now; (now = gmpgpu_pending()) > 0; before = now) {
        CHECK(now <= before);
        usleep(1000);
    }
    gmpgpu_stats totals = stats();
    CHECK(totals.device_calls + totals.host_calls == 200 && totals.flushes == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    check_batch(batch);
}

TEST(backend_is_described) {
    const char *description = gmpgpu_backend();
    bool cuda = strncmp(description, "cuda: ", 6) == 0, host = strncmp(description, "host: ", 6) == 0;
    CHECK_THAT(backend_is("cuda") ? cuda : backend_is("host") ? host : cuda || host, "%s", description);
}

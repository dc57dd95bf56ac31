/* Pending values that several threads share, and flushes that cross threads. */

#include <stdatomic.h>

#include "harness/allocator.h"
#include "harness/workload.h"

enum { THREADS = 16, ROUNDS = 8 };

static pthread_barrier_t start;
static Batch *shared;

static void on_threads(int count, void *(*body)(void *)) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, count);
    for (int i = 0; i < count; i++) threads[i] = start_thread(body, NULL);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
}

static void *read_shared(void *unused) {
    if (pthread_barrier_wait(&start) == PTHREAD_BARRIER_SERIAL_THREAD) CHECK(gmpgpu_flush() == GMPGPU_OK);
    for (int i = 0; i < shared->count; i++)
        CHECK(mpz_size(shared->result[i]) == mpz_size(shared->expected[i]));
    check_batch(shared);
    return unused;
}

QUEUE_TEST(many_threads_read_the_same_pending_values) {
    for (int round = 0; round < ROUNDS; round++) {
        shared = queued_batch(32);
        on_threads(THREADS, read_shared);
        free_batch(shared);
    }
}

static void *flush(void *unused) {
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    return unused;
}

QUEUE_TEST(flush_delivers_another_threads_calls) {
    shared = queued_batch(50);
    on_threads(1, flush);
    CHECK(count_pending(shared) == 0);
    check_batch(shared);
}

static void *queue_and_end(void *unused) {
    shared = queued_batch(50);
    return unused;
}

QUEUE_TEST(pending_values_outlive_their_thread) {
    on_threads(1, queue_and_end);
    CHECK(gmpgpu_flush() == GMPGPU_OK && count_pending(shared) == 0);
    check_batch(shared);
}

/* Each thread's flushes deliver into the others' values while they overwrite, swap and clear them. */
static void *work_alone(void *unused) {
    pthread_barrier_wait(&start);
    for (int round = 0; round < ROUNDS; round++) {
        Batch *batch = queued_batch(8);
        mpz_set(batch->result[0], batch->expected[0]);
        mpz_swap(batch->result[1], batch->expected[1]);
        mpz_set_gpu(batch->result[2], batch->result[2]);
        mpz_add_gpu(batch->base[0], batch->result[3], shared->result[0]);
        if (round % 3 == 0) CHECK(gmpgpu_flush() == GMPGPU_OK && count_pending(batch) == 0);
        if (round % 3 != 1) check_batch(batch);
        free_batch(batch);
    }
    return unused;
}

QUEUE_TEST(threads_queue_flush_and_clear_at_once) {
    shared = queued_batch(1);
    on_threads(THREADS, work_alone);
    check_batch(shared);
}

static mpf_t shared_float;
static mpz_t shared_huge;
static gmpgpu_vec *shared_vector;
static Batch *shared_deferred;

static void use_shared_values(void) {
    mpz_t z;
    mpf_t f;
    mpz_init(z), mpf_init(f);
    mpf_add_gpu(f, shared_float, shared_float);
    mpz_mul(z, shared_huge, shared_huge);
    CHECK(mpz_popcount(z) == 1 && mpz_scan1(z, 0) == 2 * 64 * HUGE_LIMBS);
    CHECK(mpf_cmp_ui(f, 3) == 0 && mpf_get_d(shared_float) == 1.5);
    gmpgpu_vec *square = gmpgpu_vec_new();
    CHECK(!gmpgpu_vec_mul(square, shared_vector, shared_vector) && !gmpgpu_vec_get_mpz(z, square));
    CHECK(mpz_cmp_ui(z, 144) == 0);
    check_batch(shared), check_batch(shared_deferred);
    gmpgpu_vec_free(square), mpz_clear(z), mpf_clear(f);
}

static void *use_shared_and_private_values(void *unused) {
    static atomic_int turn;
    introduce_thread();
    pthread_barrier_wait(&start);
    for (int step = 0, first = turn++; step <= USES; step++) {
        int index = (first + step) % (USES + 1);
        (index < USES ? uses[index] : use_shared_values)();
    }
    return unused;
}

QUEUE_TEST(threads_mix_every_kind_of_work_under_a_strict_allocator) {
    lower_thresholds();
    mp_set_memory_functions(strict_allocate, strict_reallocate, strict_free);
    shared = queued_batch(4), shared_deferred = new_batch(4), shared_vector = gmpgpu_vec_new();
    call_on_batch(shared_deferred, gmpgpu_deferred_mpz_powm);
    mpf_init_set_d(shared_float, 1.5), make_pending_float(shared_float);
    mpz_init(shared_huge), mpz_setbit(shared_huge, 64 * HUGE_LIMBS), make_pending(shared_huge);
    CHECK(gmpgpu_vec_set_ui(shared_vector, 12) == GMPGPU_OK);
    on_threads(THREADS, use_shared_and_private_values);
    free_batch(shared), free_batch(shared_deferred), gmpgpu_vec_free(shared_vector);
    mpf_clear(shared_float), mpz_clear(shared_huge);
    CHECK(live_blocks == 0);
}

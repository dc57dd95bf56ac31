/* Pending values that several threads share, and flushes that cross threads. */

#include <pthread.h>

#include "harness/queue.h"

enum { THREADS = 6, ROUNDS = 20 };

static pthread_barrier_t start;
static Batch *shared;

static void on_threads(int count, void *(*body)(void *)) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, count);
    for (int i = 0; i < count; i++) CHECK(pthread_create(&threads[i], NULL, body, NULL) == 0);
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

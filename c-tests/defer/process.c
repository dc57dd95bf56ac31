/* Deferred values across threads, fork and exit. */

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "../harness/queue.h"

enum { THREADS = 6 };

static Batch *shared;

static void *defer_and_end(void *unused) {
    (void)unused;
    return queued_batch(20);
}

QUEUE_TEST(values_outlive_their_thread) {
    pthread_t thread;
    void *batch;
    CHECK(pthread_create(&thread, NULL, defer_and_end, NULL) == 0 && pthread_join(thread, &batch) == 0);
    CHECK(count_pending(batch) == 20);
    check_batch(batch);
}

/* Each copy races with another thread's delivery of the original. */
static void *copy_and_read_shared(void *start) {
    pthread_barrier_wait(start);
    for (int i = 0; i < shared->count; i++) {
        mpz_t copy;
        mpz_init_set(copy, shared->result[i]);
        CHECK(mpz_cmp(shared->result[i], shared->expected[i]) == 0 &&
              mpz_cmp(copy, shared->expected[i]) == 0);
        mpz_clear(copy);
    }
    return NULL;
}

QUEUE_TEST(many_threads_copy_and_read_the_same_values) {
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int round = 0; round < 10; round++) {
        shared = queued_batch(16);
        CHECK(count_pending(shared) == 16);
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&threads[i], NULL, copy_and_read_shared, &start) == 0);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    }
}

static void read_and_defer_more(void) {
    CHECK(count_pending(shared) == shared->count);
    check_batch(shared);
    check_batch(queued_batch(5));
}

QUEUE_TEST(parent_and_child_both_read_pending_values) {
    check_batch(queued_batch(1));
    shared = queued_batch(50);
    output_of(read_and_defer_more);
    read_and_defer_more();
}

QUEUE_TEST(exit_handler_reads_pending_values) {
    atexit(read_and_defer_more);
    check_batch(queued_batch(1));
    shared = queued_batch(20);
}

static void exit_with_work_running_and_unstarted(void) {
    CHECK(count_pending(queued_batch(300)) == 300);
    gmpgpu_pending();
    queued_batch(20);
    exit(42);
}

TEST(exit_with_work_pending_is_clean) {
    Outcome outcome = run_child(exit_with_work_running_and_unstarted);
    CHECK_THAT(WIFEXITED(outcome.status) && WEXITSTATUS(outcome.status) == 42 && !outcome.output[0],
               "status %#x: %s", outcome.status, outcome.output);
}

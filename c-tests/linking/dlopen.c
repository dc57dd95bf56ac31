/* A program that links with GMP and opens the library later, as ctypes does. */

#include <dlfcn.h>

#include "../harness/allocator.h"
#include "../harness/batch.h"
#include "../harness/check.h"

static void *library(void) {
    static void *handle;
    if (!handle) handle = dlopen("libgmpgpu.so.0", RTLD_NOW);
    CHECK_THAT(handle, "%s", dlerror());
    return handle;
}

#define OURS(function) ((__typeof__(&function))dlsym(library(), #function))

static void call_without_a_promise(void) {
    Batch *batch = new_batch(10);
    call_on_batch(batch, OURS(mpz_powm_gpu));
    CHECK(count_pending(batch) == 0);
    check_batch(batch);
}

TEST(calls_run_at_once_with_one_warning) {
    Outcome outcome = output_of(call_without_a_promise);
    CHECK_THAT(count_of("\n", outcome.output) == 1 && count_of("gmpgpu_enable_queue", outcome.output), "%s",
               outcome.output);
}

static void run_queued(Batch *batch) {
    OURS(gmpgpu_enable_queue)();
    call_on_batch(batch, OURS(mpz_powm_gpu));
    CHECK(count_pending(batch) == batch->count);
    CHECK(OURS(__gmpz_cmp)(batch->result[0], batch->expected[0]) == 0);
    CHECK(OURS(gmpgpu_flush)() == GMPGPU_OK);
    check_batch(batch);
    free_batch(batch);
    gmpgpu_stats totals;
    OURS(gmpgpu_get_stats)(&totals);
    check_backend_ran(totals);
}

TEST(promise_enables_the_queue) { run_queued(new_batch(50)); }

TEST(allocator_set_behind_the_librarys_back_stays_off_its_threads) {
    run_queued(new_batch(50));
    mp_set_memory_functions(strict_allocate, strict_reallocate, strict_free);
    /* The inverse runs on the host on every back end, and makes GMP allocate there. */
    Batch *batch = new_batch(50);
    mpz_neg(batch->exponent, batch->exponent);
    for (int i = 0; i < batch->count; i++) mpz_invert(batch->expected[i], batch->expected[i], batch->modulus);
    run_queued(batch);
    CHECK(live_blocks == 0);
}

static void *(*wrapped)(size_t);
static long wrapped_calls;

static void *wrapper(size_t size) { return wrapped_calls++, wrapped(size); }

TEST(program_may_wrap_the_allocator_that_gmp_gives_it_and_put_that_back) {
    mp_set_memory_functions(strict_allocate, strict_reallocate, strict_free);
    run_queued(new_batch(5));
    void *(*reallocate)(void *, size_t, size_t);
    void (*release)(void *, size_t);
    mp_get_memory_functions(&wrapped, &reallocate, &release);
    mp_set_memory_functions(wrapper, reallocate, release);
    run_queued(new_batch(5));
    long calls = wrapped_calls;
    mp_set_memory_functions(wrapped, reallocate, release);
    run_queued(new_batch(5));
    CHECK(calls > 0 && wrapped_calls == calls && live_blocks == 0);
}

TEST(work_that_is_pending_at_dlclose_can_be_finished_later) {
    OURS(gmpgpu_enable_queue)();
    Batch *batch = new_batch(300);
    call_on_batch(batch, OURS(mpz_powm_gpu));
    CHECK(OURS(gmpgpu_pending)() > 0 && dlclose(library()) == 0);
    CHECK(dlopen("libgmpgpu.so.0", RTLD_NOW) == library() && OURS(gmpgpu_flush)() == GMPGPU_OK);
    check_batch(batch);
    run_queued(batch);
}

TEST(dlclose_leaves_the_allocator_working) {
    mp_set_memory_functions(strict_allocate, strict_reallocate, strict_free);
    run_queued(new_batch(5));
    CHECK(dlclose(library()) == 0);
    free_batch(new_batch(5));
    CHECK(live_blocks == 0);
}

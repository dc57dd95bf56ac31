/* Huge products in the program's process: threads, signals, allocators, fork, settings and failures. */

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../harness/allocator.h"
#include "common.h"

typedef struct {
    mpz_t a, b, found, expected;
} Product;

static Product product;

static void prepare(Product *p, long limbs) {
    draw(p->a, limbs), draw(p->b, limbs);
    REAL(mpz_mul)(p->expected, p->a, p->b);
}

static void multiply(Product *p) {
    mpz_set(p->found, p->a);
    mpz_mul(p->found, p->found, p->b);
    CHECK_EQUAL(p->found, p->expected);
}

static void multiply_once(void) { prepare(&product, 50), multiply(&product); }

enum { THREADS = 5, ROUNDS = 20 };

static void *multiply_often(void *p) {
    for (int round = 0; round < ROUNDS; round++) multiply(p);
    return NULL;
}

HUGE_TEST(threads_multiply_at_once) {
    static Product products[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) prepare(&products[i], 10 + 70 * i);
    ON_DEVICE(THREADS * ROUNDS, {
        for (int i = 0; i < THREADS; i++)
            CHECK(!pthread_create(&threads[i], NULL, multiply_often, &products[i]));
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    });
}

static sigjmp_buf interrupted;
static void leave(int signal) { siglongjmp(interrupted, signal); }

static void set_timer(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

/* The destination has room, so a call never enters malloc, which no handler may jump out of. */
static void multiply_until(long microseconds) {
    sigset_t timer;
    sigemptyset(&timer), sigaddset(&timer, SIGALRM);
    for (bool is_first = true;; is_first = false) {
        sigprocmask(SIG_BLOCK, &timer, NULL);
        mpz_set_ui(product.found, 1);
        if (is_first) set_timer(microseconds);
        sigprocmask(SIG_UNBLOCK, &timer, NULL);
        mpz_mul(product.found, product.a, product.b);
    }
}

HUGE_TEST(handler_may_jump_out_of_a_product) {
    if (backend_is("host")) skip("needs a device");
    static int jumps, microseconds;
    prepare(&product, 4000), multiply(&product);
    signal(SIGALRM, leave);
    for (microseconds = 20; microseconds < 20000; microseconds += microseconds / 2 + 1) {
        if (!sigsetjmp(interrupted, true)) multiply_until(microseconds);
        bool is_untouched = mpz_cmp_ui(product.found, 1) == 0;
        if (!is_untouched) CHECK_EQUAL(product.found, product.expected);
        jumps += is_untouched;
        /* Nothing may touch the abandoned call's memory any more. */
        mpz_com(product.a, product.a), REAL(mpz_mul)(product.expected, product.a, product.b);
        ON_DEVICE(1, multiply(&product));
    }
    CHECK(jumps > 0);
}

static void *jump_instead(size_t size) { siglongjmp(interrupted, size > 0); }

/* Were an abandoned result kept, the device would soon be full. */
HUGE_TEST(allocator_may_jump_out_of_a_product) {
    if (backend_is("host")) skip("GMP itself does not survive this");
    setenv("GMPGPU_MEMORY", "2M", true);
    static int round;
    prepare(&product, 300);
    mp_set_memory_functions(jump_instead, NULL, NULL);
    for (round = 0; round < 40; round++) {
        if (!sigsetjmp(interrupted, true)) mpz_mul(product.found, product.a, product.b), CHECK(false);
    }
    mp_set_memory_functions(NULL, NULL, NULL);
    ON_DEVICE(1, multiply(&product));
}

HUGE_TEST(results_come_from_the_programs_allocator_on_its_own_thread) {
    mp_set_memory_functions(strict_allocate, strict_reallocate, strict_free);
    mpz_t a, b, back;
    mpz_inits(a, b, back, NULL);
    char *text;
    ON_DEVICE(5, {
        mpz_fac_ui(a, 2000), mpz_mul(b, a, a), mpz_sqrt(b, b);
        mpz_set_str(back, text = mpz_get_str(NULL, 10, b), 10);
    });
    CHECK_EQUAL(back, a);
    strict_free(text, strlen(text) + 1);
    mpz_clears(a, b, back, NULL);
    CHECK(live_blocks == 0);
}

static void multiply_by_gmp(void) { ON_DEVICE(0, multiply_once()); }

HUGE_TEST(a_forked_child_leaves_its_products_to_gmp) {
    ON_DEVICE(1, multiply_once());
    CHECK(!output_of(multiply_by_gmp).output[0]);
    ON_DEVICE(1, multiply_once());
}

HUGE_TEST(an_exit_handler_multiplies) {
    atexit(multiply_once);
    ON_DEVICE(1, multiply_once());
}

HUGE_TEST(a_product_too_large_for_the_device_is_split) {
    setenv("GMPGPU_MEMORY", "256K", true);
    prepare(&product, 9000);
    ON_DEVICE(1, multiply(&product));
    ON_DEVICE(1, mpz_submul(product.found, product.b, product.a));
    CHECK(mpz_sgn(product.found) == 0);
}

/* (2^j - 1) * 2^shift * (2^k - 1) has halves that are 0, and carries that run through whole parts. */
HUGE_TEST(the_parts_of_a_split_product_carry_into_each_other) {
    setenv("GMPGPU_MEMORY", "256K", true);
    mpz_t a, b, found, expected;
    mpz_inits(a, b, found, expected, NULL);
    for (int shift = 0; shift <= 64 * 20000; shift += 64 * 20000) {
        for (int k = 64 * 700 + 1; k < 64 * 9000; k *= 12) {
            mpz_set_ui(a, 0), mpz_setbit(a, 64 * 15001), mpz_sub_ui(a, a, 1), mpz_mul_2exp(a, a, shift);
            mpz_set_ui(b, 0), mpz_setbit(b, k), mpz_sub_ui(b, b, 1);
            mpz_mul_2exp(expected, a, k), mpz_sub(expected, expected, a);
            ON_DEVICE(1, mpz_mul(found, a, b));
            CHECK_THAT(!mpz_cmp(found, expected), "shift %d, %d bits", shift, k);
        }
    }
}

static void use_each_operation(void) {
    mpz_ptr a = product.a, b = product.b, r = product.found;
    mpf_t x;
    mpf_init2(x, 64 * 30);
    multiply_once();
    mpz_submul(r, a, a), mpz_cdiv_qr(r, a, r, b), mpz_powm_ui(r, r, 99999, b), mpz_fib2_ui(a, b, 5000);
    mpz_sqrt(r, a), mpz_pow_ui(r, r, 3), mpz_fac_ui(r, 500), mpz_bin_uiui(r, 9000, 3000), mpz_bin_ui(r, b, 5);
    mpz_set_str(r, mpz_get_str(NULL, 10, a), 10);
    mpf_sqrt_ui(x, 2), mpf_get_str(NULL, &(mp_exp_t){0}, 10, 0, x);
}

/* Rows under the called function's own name show that no hook depends on GMP calling back. */
HUGE_TEST(the_report_names_each_function_and_all_are_verified) {
    if (backend_is("host")) skip("needs a device");
    setenv("GMPGPU_REPORT", "/dev/stdout", true), setenv("GMPGPU_VERIFY", "1", true);
    Outcome outcome = output_of(use_each_operation);
    unsetenv("GMPGPU_REPORT");
    CHECK_THAT(count_of("\"place\": \"device\"", outcome.output) == 14 && !strstr(outcome.output, "mpn_") &&
                   strstr(outcome.output, "\"device_calls\": 14,") && strstr(outcome.output, "mpz_cdiv_qr") &&
                   strstr(outcome.output, "\"verified\": 14,") &&
                   strstr(outcome.output, "\"mismatches\": 0,"),
               "%s", outcome.output);
}

static int count_threads(void) {
    int count = 0;
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *thread; (thread = readdir(threads));) count += thread->d_name[0] != '.';
    return count;
}

TEST(small_numbers_start_neither_cuda_nor_a_thread) {
    unsetenv("GMPGPU_HUGE_LIMBS");
    use_each_operation();
    CHECK(count_threads() == 1 && !dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) && device_calls() == 0);
}

TEST(in_auto_the_device_joins_in_once_there_has_been_enough_work) {
    if (backend_is("host")) skip("needs a device");
    setenv("GMPGPU_BACKEND", "auto", true), unsetenv("GMPGPU_HUGE_LIMBS");
    prepare(&product, 3000);
    for (int round = 0; round < 10; round++) multiply(&product);
    CHECK(count_threads() == 1);
    while (device_calls() == 0) multiply(&product);
}

HUGE_TEST(in_cuda_a_missing_device_aborts_with_a_message) {
    setenv("GMPGPU_BACKEND", "cuda", true), setenv("GMPGPU_DEVICE", "999", true);
    Outcome outcome = run_child(multiply_once);
    CHECK_THAT(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT &&
                   strstr(outcome.output, "mpz_mul needs the device"),
               "status %#x: %s", outcome.status, outcome.output);
}

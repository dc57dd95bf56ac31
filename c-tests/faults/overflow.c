/* Results that are too large for GMP or for memory, and float exponents that overflow. */

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../huge/common.h"

#define DEFERRED(function) extern __typeof__(function) gmpgpu_deferred_##function
DEFERRED(mpz_mul);
DEFERRED(mpz_mul_2exp);
DEFERRED(mpz_fdiv_r_2exp);
DEFERRED(mpz_pow_ui);

enum { GIGABYTE = 1 << 30, MOST_RESIDENT_KILOBYTES = 200 << 10 };

/* Unlike REAL, this has GMP's own allocator, which aborts with a message. */
#define STOCK(function) ((__typeof__(&function))dlsym(dlopen("libgmp.so.10", RTLD_NOW), QUOTED(function)))

static enum Way { BY_GMP, PLAIN, QUEUED, DEFERRED, WAYS } way;
#define CALL(function)                                                                                       \
    (way == QUEUED ? function##_gpu : way == DEFERRED ? gmpgpu_deferred_##function : CALL_PLAIN(function))
#define CALL_PLAIN(function) (way == BY_GMP ? STOCK(function) : function)

static mpz_t r, x;
static unsigned long count;
static void (*attempt)(void);

static void shift(void) { CALL(mpz_mul_2exp)(r, x, count); }
static void mask(void) { CALL(mpz_fdiv_r_2exp)(r, x, count); }
static void power(void) { CALL(mpz_pow_ui)(r, x, count); }
static void word_power(void) { CALL_PLAIN(mpz_ui_pow_ui)(r, 3, count); }
static void factorial(void) { CALL_PLAIN(mpz_fac_ui)(r, count); }
static void fibonacci(void) { CALL_PLAIN(mpz_fib_ui)(r, count); }

/* The long factor's pages are never touched, but for its last. */
static void product(void) {
    size_t limbs = INT_MAX - 10;
    mp_limb_t *start = mmap(NULL, 8 * limbs, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(start != MAP_FAILED);
    CHECK(mprotect((void *)((size_t)&start[limbs - 1] & -4096), 4096, PROT_READ | PROT_WRITE) == 0);
    start[limbs - 1] = 1;
    mpz_t long_factor;
    mpz_set_ui(x, 1), mpz_mul_2exp(x, x, 64 * 2000);
    CALL(mpz_mul)(r, mpz_roinit_n(long_factor, start, limbs), x);
}

/* Tells where the signal arrived, and whether much memory was taken first. */
static void note_signal(int signal) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    dprintf(STDERR_FILENO, "signal %d on %s thread, %s\n", signal,
            gettid() == getpid() ? "the program's" : "another",
            usage.ru_maxrss < MOST_RESIDENT_KILOBYTES ? "in little memory" : "in much memory");
    _exit(0);
}

static void attempt_in_little_memory(void) {
    setrlimit(RLIMIT_DATA, &(struct rlimit){GIGABYTE, GIGABYTE});
    setenv("GMPGPU_DEFER", "all", true), setenv("GMPGPU_THREADS", "2", true);
    signal(SIGABRT, note_signal), signal(SIGFPE, note_signal);
    mpz_init(r), mpz_init_set_si(x, -3);
    if (way >= QUEUED) mpz_add_ui_gpu(x, x, 0);
    attempt();
    fputs("no failure\n", stderr);
}

static void check_fails_as_gmp_does(void (*call)(void), unsigned long with_count, enum Way ways) {
    attempt = call, count = with_count, way = BY_GMP;
    Outcome expected = output_of(attempt_in_little_memory);
    CHECK_THAT(strstr(expected.output, "in little memory"), "%lu: %s", count, expected.output);
    for (way = PLAIN; way < ways; way++) {
        Outcome found = output_of(attempt_in_little_memory);
        CHECK_THAT(!strcmp(found.output, expected.output), "way %d, count %lu:\n%sGMP:\n%s", way, count,
                   found.output, expected.output);
    }
}

TEST(a_result_too_large_for_gmp_fails_as_in_gmp) {
    check_fails_as_gmp_does(shift, 1UL << 37, WAYS), check_fails_as_gmp_does(shift, ULONG_MAX, WAYS);
    check_fails_as_gmp_does(mask, 1UL << 40, WAYS), check_fails_as_gmp_does(power, 1UL << 40, WAYS);
    check_fails_as_gmp_does(product, 0, WAYS), check_fails_as_gmp_does(word_power, 1UL << 40, QUEUED);
    check_fails_as_gmp_does(factorial, 1UL << 40, QUEUED),
        check_fails_as_gmp_does(fibonacci, 1UL << 40, QUEUED);
}

TEST(a_result_too_large_for_memory_fails_as_in_gmp) {
    check_fails_as_gmp_does(shift, 1UL << 35, WAYS), check_fails_as_gmp_does(mask, 1UL << 35, WAYS);
}

TEST(a_count_beyond_any_size_is_harmless_on_a_number_that_does_not_grow) {
    setenv("GMPGPU_DEFER", "all", true);
    mpz_t zero, one;
    mpz_inits(r, zero, one, NULL);
    for (way = PLAIN; way < WAYS; way++) {
        mpz_set_si(one, -1), mpz_mul_ui_gpu(zero, one, 0), mpz_add_gpu(one, one, zero);
        CALL(mpz_mul_2exp)(r, zero, ULONG_MAX), CHECK(mpz_sgn(r) == 0);
        CALL(mpz_pow_ui)(r, one, ULONG_MAX), CHECK(mpz_cmp_si(r, -1) == 0);
        CALL(mpz_fdiv_r_2exp)(r, (mpz_neg(one, one), one), ULONG_MAX), CHECK(mpz_cmp_si(r, 1) == 0);
    }
}

TEST(an_outsize_call_inherits_its_operands_failure) {
    mpz_inits(r, x, NULL);
    mpz_mod_gpu(x, x, x), mpz_mul_2exp_gpu(r, x, ULONG_MAX), mpz_add_ui_gpu(r, r, 1);
    CHECK(gmpgpu_flush() == GMPGPU_ERROR_DOMAIN && mpz_sgn(r) == 0);
    CHECK(strstr(gmpgpu_last_error(), "mpz_mod_gpu, call 1 "));
}

TEST(a_vector_refuses_a_result_that_is_too_large_and_stays_as_it_was) {
    setrlimit(RLIMIT_DATA, &(struct rlimit){GIGABYTE, GIGABYTE}), setenv("GMPGPU_THREADS", "2", true);
    setenv("GMPGPU_MEMORY", "1G", true);
    gmpgpu_vec *v = gmpgpu_vec_new();
    CHECK(gmpgpu_vec_set_ui(v, 3) == GMPGPU_OK);
    const unsigned long counts[] = {1UL << 34, 1UL << 36, 1UL << 37, 1UL << 63, ULONG_MAX};
    for (int i = 0; i < COUNT(counts); i++) {
        CHECK(gmpgpu_vec_mul_2exp(v, v, counts[i]) == GMPGPU_ERROR_MEMORY);
        CHECK(gmpgpu_vec_pow_ui(v, v, counts[i]) == GMPGPU_ERROR_MEMORY);
    }
    mpz_init(r);
    CHECK(gmpgpu_vec_get_mpz(r, v) == GMPGPU_OK && mpz_cmp_ui(r, 3) == 0);
}

static void check_same_float(mpf_srcptr found, mpf_srcptr expected, const char *what) {
    CHECK_THAT(found->_mp_size == expected->_mp_size && found->_mp_exp == expected->_mp_exp &&
                   !mpn_cmp(found->_mp_d, expected->_mp_d, abs(found->_mp_size)),
               "%s: size %d and exponent %ld, not %d and %ld", what, found->_mp_size, found->_mp_exp,
               expected->_mp_size, expected->_mp_exp);
}

/* GMP lets an exponent wrap around. Each square doubles it, so 70 pass the limit several times. */
HUGE_TEST(float_exponents_overflow_as_in_gmp) {
    enum { SQUARES = 70, BITS = 128 };
    mpf_t expected, plain, queued, found, seed;
    mpf_set_default_prec(BITS), mpf_inits(expected, plain, queued, found, seed, NULL);
    gmpgpu_fvec *v = gmpgpu_fvec_new(BITS);
    for (int sign = -1; sign <= 1; sign += 2) {
        mpf_set_d(seed, sign > 0 ? 1e100 : 1e-100);
        mpf_set(expected, seed), mpf_set(plain, seed), mpf_set(queued, seed), gmpgpu_fvec_set_mpf(v, seed, 1);
        for (int i = 0; i < SQUARES; i++) {
            REAL(mpf_mul)(expected, expected, expected);
            mpf_mul(plain, plain, plain), mpf_mul_gpu(queued, queued, queued);
            CHECK(gmpgpu_fvec_mul(v, v, v) == GMPGPU_OK && gmpgpu_fvec_get_mpf(found, v) == GMPGPU_OK);
            check_same_float(plain, expected, "plain"), check_same_float(found, expected, "vector");
        }
        CHECK(gmpgpu_flush() == GMPGPU_OK);
        check_same_float(queued, expected, "queued");
    }
}

/* Every function on mpz_t that the device has, against the plain loop. */

#include <gmpgpu/modular.h>

#include "common.h"

/* `s` is about a limb long, and `c` is not zero. `shape` says whether `a` is a product, and whether it is
 * `r`. */
static void operate(mpz_t r, mpz_t s, long *answer, double *real, int operation, int shape, const mpz_t given,
                    const mpz_t b, const mpz_t c, unsigned long u, unsigned long count) {
    mpz_t own;
    mpz_ptr a = shape & 1 ? r : own;
    mpz_init_set(own, given);
    if (shape & 2) mpz_mul(a, a, b);
    double x = *real;
    long n = 0;
    int next = 0;
#define CASE(...)                                                                                            \
    if (operation == next++) __VA_ARGS__
    CASE(mpz_set(r, a));
    CASE(mpz_set_ui(r, u));
    CASE(mpz_set_si(r, u));
    CASE(mpz_set_d(r, x));
    CASE(mpz_swap(r, s));
    CASE(mpz_neg(r, a));
    CASE(mpz_abs(r, a));
    CASE(n = mpz_set_str(r, "-123456789012345678901234567890", 10 + u % 27));
    CASE(n = mpz_set_str(r, u % 2 ? "0xfF0123456789abcdef" : u % 4 ? "0b101" : "0777", 0));
    CASE(n = mpz_get_ui(a));
    CASE(n = mpz_get_si(a));
    CASE(*real = mpz_get_d(a));
    CASE(*real = mpz_get_d_2exp(&n, a));
    CASE(n = mpz_getlimbn(a, count / 64 - 1));
    CASE(n = mpz_size(a));
    CASE(n = mpz_sizeinbase(a, 2 + u % 61));
    CASE(n = mpz_fits_ulong_p(s) + 2 * mpz_fits_slong_p(s) + 4 * mpz_fits_uint_p(s));
    CASE(n = mpz_fits_sint_p(s) + 2 * mpz_fits_ushort_p(s) + 4 * mpz_fits_sshort_p(s));
    CASE(n = mpz_sgn(a));
    CASE(n = mpz_odd_p(a) + 2 * mpz_even_p(b));
    CASE(n = mpz_cmp(a, b));
    CASE(n = mpz_cmp_ui(s, u));
    CASE(n = mpz_cmp_si(s, (long)u));
    CASE(n = mpz_cmp_d(a, x));
    CASE(n = mpz_cmp_d(a, mpz_get_d(a)));
    CASE(n = mpz_cmpabs(a, b));
    CASE(n = mpz_cmpabs_ui(s, u));
    CASE(n = mpz_cmpabs_d(a, x));
    CASE(mpz_add(r, a, b));
    CASE(mpz_add_ui(r, a, u));
    CASE(mpz_sub(r, a, b));
    CASE(mpz_sub_ui(r, s, u));
    CASE(mpz_ui_sub(r, u, a));
    CASE(mpz_mul(r, b, c));
    CASE(mpz_mul(r, b, b));
    CASE(mpz_mul_ui(r, b, u));
    CASE(mpz_mul_si(r, a, u));
    CASE(mpz_addmul(r, b, c));
    CASE(mpz_addmul_ui(r, a, u));
    CASE(mpz_submul(r, b, c));
    CASE(mpz_submul_ui(r, a, u));
    CASE(mpz_mul_2exp(r, b, count / 2));
    CASE(mpz_pow_ui(r, s, u % 4));
    CASE(mpz_ui_pow_ui(r, u % 5, count / 5));
    CASE(mpz_tdiv_q(r, a, c));
    CASE(mpz_tdiv_r(r, a, c));
    CASE(mpz_tdiv_qr(r, s, a, c));
    CASE(n = mpz_tdiv_q_ui(r, a, u | !u));
    CASE(n = mpz_tdiv_r_ui(r, a, u | !u));
    CASE(n = mpz_tdiv_qr_ui(r, s, a, u | !u));
    CASE(n = mpz_tdiv_ui(a, u | !u));
    CASE(mpz_tdiv_q_2exp(r, a, count));
    CASE(mpz_tdiv_r_2exp(r, a, count));
    CASE(mpz_fdiv_q(r, a, c));
    CASE(mpz_fdiv_r(r, a, c));
    CASE(mpz_fdiv_qr(r, s, a, c));
    CASE(n = mpz_fdiv_q_ui(r, a, u | !u));
    CASE(n = mpz_fdiv_r_ui(r, a, u | !u));
    CASE(n = mpz_fdiv_qr_ui(r, s, a, u | !u));
    CASE(n = mpz_fdiv_ui(a, u | !u));
    CASE(mpz_fdiv_q_2exp(r, a, count));
    CASE(mpz_fdiv_r_2exp(r, a, count));
    CASE(mpz_cdiv_q(r, a, c));
    CASE(mpz_cdiv_r(r, a, c));
    CASE(mpz_cdiv_qr(r, s, a, c));
    CASE(n = mpz_cdiv_q_ui(r, a, u | !u));
    CASE(n = mpz_cdiv_r_ui(r, a, u | !u));
    CASE(n = mpz_cdiv_qr_ui(r, s, a, u | !u));
    CASE(n = mpz_cdiv_ui(a, u | !u));
    CASE(mpz_cdiv_q_2exp(r, a, count));
    CASE(mpz_cdiv_r_2exp(r, a, count));
    CASE(mpz_mod(r, a, c));
    CASE(n = mpz_mod_ui(r, a, u + !u));
    CASE(mpz_mul(r, b, c), mpz_divexact(r, r, c));
    CASE(mpz_mul_ui(r, b, u + !u), mpz_divexact_ui(r, r, u + !u));
    CASE(n = mpz_divisible_p(a, b));
    CASE(n = mpz_divisible_ui_p(a, u % 4));
    CASE(n = mpz_divisible_2exp_p(a, count % 70));
    CASE(n = mpz_congruent_p(a, b, s));
    CASE(n = mpz_congruent_ui_p(a, u, u % 5));
    CASE(n = mpz_congruent_2exp_p(a, b, count % 70));
    CASE(mpz_mulmod(r, b, c, c));
    CASE(mpz_mulmod(r, b, b, c));
    CASE(mpz_addmod(r, a, b, c));
    CASE(mpz_submod(r, a, b, c));
    CASE(mpz_and(r, a, b));
    CASE(mpz_ior(r, a, b));
    CASE(mpz_xor(r, a, b));
    CASE(mpz_com(r, a));
    CASE(n = mpz_tstbit(a, count));
    CASE(mpz_setbit(r, count));
    CASE(mpz_clrbit(r, count));
    CASE(mpz_combit(r, count));
    CASE(n = mpz_scan0(a, count));
    CASE(n = mpz_scan1(a, count));
    CASE(n = mpz_popcount(a));
    CASE(n = mpz_hamdist(a, b));
    CASE(mpz_abs(r, a), mpz_sqrt(r, r));
    CASE(mpz_abs(r, a), mpz_sqrtrem(s, r, r));
    CASE(mpz_mul(r, b, b), mpz_add_ui(r, r, u % 3), n = mpz_perfect_square_p(r));
    CASE(mpz_abs(s, s), mpz_powm(r, a, s, c));
    CASE(mpz_powm_ui(r, a, u % 1000, c));
    CASE(mpz_set_si(s, -3), mpz_invert(r, b, c) ? mpz_powm(r, b, s, c) : (void)0);
    CASE(mpz_gcd(r, b, c));
    CASE(n = mpz_gcd_ui(r, a, u));
    CASE(n = mpz_gcd_ui(NULL, a, u % 7));
    CASE(mpz_lcm(r, b, c));
    CASE(mpz_lcm_ui(r, b, u));
    CASE(mpz_gcdext(r, s, NULL, b, c));
    CASE(mpz_gcdext(s, NULL, r, c, b));
    CASE(n = mpz_invert(r, a, c));
    CASE(n = mpz_kronecker(b, c));
    CASE(n = mpz_jacobi(c, b));
    CASE(n = mpz_kronecker_ui(b, u));
    CASE(n = mpz_kronecker_si(b, u));
    CASE(n = mpz_ui_kronecker(u, b));
    CASE(n = mpz_si_kronecker(u, b));
    CASE(n = mpz_probab_prime_p(s, 25));
    CASE(n = mpz_cmp_si(a, 3) + 100 * mpz_cmp_si(a, -3) + 10000 * mpz_cmp_d(a, 0));
    CASE(mpz_tdiv_q_2exp(r, s, 44), mpz_nextprime(r, r));
    CASE(mpz_fac_ui(r, u % 50));
    CASE(mpz_set_si(s, u % 2 ? 2 : -3), n = mpz_remove(r, a, s));
    CASE(mpz_realloc2(r, 5000), n = sizeof 'a');
    *answer = operation < next ? n : -next;
    mpz_clear(own);
}
GMPGPU_FUNCTION(operate, __FILE__);

enum { ROWS = 48 };

/* Neighbours differ in all but the operation, and in that too if it is -1. Returns how many there are. */
static int compare_with_loop(int operation, int operations, unsigned long bits) {
    mpz_t *r = integers(ROWS, bits), *s = integers(ROWS, 65), *a = integers(ROWS, bits),
          *b = integers(ROWS, bits), *c = integers(ROWS, bits), *loop_r = integers(ROWS, 0),
          *loop_s = integers(ROWS, 0);
    long answers[ROWS] = {0}, loop_answers[ROWS];
    double reals[ROWS], loop_reals[ROWS];
    unsigned long u[ROWS], counts[ROWS];
    int chosen[ROWS], shapes[ROWS];
    for (int i = 0; i < ROWS; i++) {
        chosen[i] = operation < 0 ? (int)below(operations) : operation, shapes[i] = below(4);
        u[i] = draw_limb(), counts[i] = below(2) ? below(2 * bits) : 32 * below(bits / 16);
        if (!below(8)) mpz_set(b[i], below(2) ? a[i] : c[i]);
        if (!below(4)) mpz_add_ui(s[i], s[i], u[i] % 3), mpz_tdiv_q_2exp(s[i], s[i], below(2) * below(64));
        if (!below(6)) mpz_set_ui(s[i], u[i]);
        if (!below(6)) mpz_abs(s[i], s[i]), mpz_nextprime(s[i], s[i]);
        if (!mpz_sgn(c[i])) mpz_set_ui(c[i], 1);
        long exponent;
        reals[i] =
            mpz_get_d_2exp(&exponent, a[i]) * (1ul << below(64)) * (bits > 256 && below(2) ? 0x1p300 : 1);
        mpz_set(loop_r[i], r[i]), mpz_set(loop_s[i], s[i]), loop_reals[i] = reals[i];
        operate(loop_r[i], loop_s[i], &loop_answers[i], &loop_reals[i], chosen[i], shapes[i], a[i], b[i],
                c[i], u[i], counts[i]);
    }
    OK(gmpgpu_map(operate, ROWS, GMPGPU_OUT(r), GMPGPU_OUT(s), GMPGPU_OUT(answers), GMPGPU_OUT(reals),
                  GMPGPU_IN(chosen), GMPGPU_IN(shapes), GMPGPU_IN(a), GMPGPU_IN(b), GMPGPU_IN(c),
                  GMPGPU_IN(u), GMPGPU_IN(counts)));
    for (int i = 0; i < ROWS; i++) {
        bool is_same = !mpz_cmp(r[i], loop_r[i]) && !mpz_cmp(s[i], loop_s[i]) &&
                       answers[i] == loop_answers[i] && !memcmp(&reals[i], &loop_reals[i], sizeof *reals);
        if (!is_same)
            gmp_printf(
                "a %#Zx\nb %#Zx\nc %#Zx\nu %#lx, count %lu\nr %#Zx for %#Zx\ns %#Zx for %#Zx\n%ld for %ld\n",
                a[i], b[i], c[i], u[i], counts[i], r[i], loop_r[i], s[i], loop_s[i], answers[i],
                loop_answers[i]);
        CHECK_THAT(is_same, "operation %d, shape %d, element %d", chosen[i], shapes[i], i);
    }
    char name[32];
    snprintf(name, sizeof name, "operation %d", operation);
    CHECK_DEVICE_TOOK(ROWS * 2 / 3, name);
    return -answers[0];
}

static void compare_all(unsigned long bits, const char *lanes) {
    setenv("GMPGPU_MAP_LANES", lanes, 1);
    int operations = compare_with_loop(1000, 0, bits);
    CHECK(operations > 100);
    for (int round = 0; round < atoi(getenv("MAP_ROUNDS") ?: "1"); round++) {
        for (int operation = 0; operation < operations; operation++) compare_with_loop(operation, 0, bits);
        for (int mixed = 0; mixed < 8; mixed++) compare_with_loop(-1, operations, bits);
    }
}

TEST(in_one_lane) { compare_all(256, "1"); }
TEST(in_two_lanes_of_six_words) { compare_all(384, "2"); }
TEST(in_four_lanes) { compare_all(1024, "4"); }

static void test_primality(int *verdict, const mpz_t n) { *verdict = mpz_probab_prime_p(n, 26); }
GMPGPU_FUNCTION(test_primality, __FILE__);

TEST(primes_are_proven_as_far_as_gmp_proves_them) {
    /* Strong pseudoprimes to base 2 without small factors, a square, and the ends of each range. */
    const char *starts[] = {"3825123056546413051",
                            "1194649",
                            "318665857834031151167461",
                            "1000000",
                            "1048576",
                            "2181431069507584",
                            "2462906046218240",
                            "0",
                            "18446744073709551616"};
    enum { EACH = 3, COUNT = EACH * sizeof starts / sizeof *starts };
    mpz_t *n = integers(COUNT, 0);
    int verdicts[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        mpz_set_str(n[i], starts[i / EACH], 10);
        if (i % EACH == 1) mpz_sub_ui(n[i], n[i], 200);
        if (i % EACH) mpz_nextprime(n[i], n[i]);
    }
    OK(gmpgpu_map(test_primality, COUNT, GMPGPU_OUT(verdicts), GMPGPU_IN(n)));
    for (int i = 0; i < COUNT; i++) CHECK_THAT(verdicts[i] == mpz_probab_prime_p(n[i], 26), "element %d", i);
    CHECK_DEVICE_TOOK(COUNT - 1, "primes");
}

static void reduce(mpz_t x, mpz_t q, const mpz_t m) {
    mpz_t t;
    mpz_init(t);
    mpz_mul(t, x, x), mpz_sub(t, t, q), mpz_fdiv_qr(q, x, t, m);
    mpz_clear(t);
}
GMPGPU_FUNCTION(reduce, __FILE__);

TEST(the_widest_operands_reach_the_device_and_wider_ones_do_not) {
    enum { COUNT = 6 };
    mpz_t *x = integers(COUNT, 8192), *q = integers(COUNT, 8192), *m = integers(COUNT, 8192),
          *loop = integers(2 * COUNT, 0);
    mpz_combit(x[2], 20000);
    for (int i = 0; i < COUNT; i++) {
        mpz_setbit(m[i], 0), mpz_set(loop[2 * i], x[i]), mpz_set(loop[2 * i + 1], q[i]);
        reduce(loop[2 * i], loop[2 * i + 1], m[i]);
    }
    OK(gmpgpu_map(reduce, COUNT, GMPGPU_OUT(x), GMPGPU_OUT(q), GMPGPU_IN(m)));
    for (int i = 0; i < COUNT; i++) CHECK(!mpz_cmp(x[i], loop[2 * i]) && !mpz_cmp(q[i], loop[2 * i + 1]));
    CHECK(!backend_is("cuda") || (stats().device_calls == COUNT - 1 && stats().host_calls == 1));
}

static void divide(mpz_t q, mpz_t r, mpz_t alone, const mpz_t factor, const mpz_t d) {
    mpz_addmul(r, factor, d);
    mpz_mod(alone, r, d), mpz_tdiv_qr(q, r, r, d);
}
GMPGPU_FUNCTION(divide, __FILE__);

/* Lanes that keep in step all redo a division if one has to, so a warp's rows are the same. */
static void divide_all(unsigned long bits, int lanes, int cases) {
    setenv("GMPGPU_MAP_LANES", (char[]){'0' + lanes, 0}, 1);
    int copies = lanes == 1 ? 1 : 32 / lanes, count = cases * copies * atoi(getenv("MAP_ROUNDS") ?: "1");
    mpz_t *q = integers(count, 0), *r = integers(count, bits), *alone = integers(count, 0),
          *factor = integers(count, bits), *d = integers(count, bits), *rest = integers(count, 0);
    for (int i = 0; i < count; i++) {
        int first = i - i % copies;
        mpz_abs(factor[i], factor[first]), mpz_abs(d[i], d[first]);
        if (!mpz_sgn(d[i])) mpz_set_ui(d[i], 1);
        if (i == first && !below(3)) mpz_set_si(r[i], (long)below(3) - 1);
        mpz_mod(r[i], r[first], d[i]), mpz_set(rest[i], r[i]);
    }
    OK(gmpgpu_map(divide, count, GMPGPU_OUT(q), GMPGPU_OUT(r), GMPGPU_OUT(alone), GMPGPU_IN(factor),
                  GMPGPU_IN(d)));
    for (int i = 0; i < count; i++)
        CHECK_THAT(!mpz_cmp(q[i], factor[i]) && !mpz_cmp(r[i], rest[i]) && !mpz_cmp(alone[i], rest[i]),
                   "element %d", i);
    CHECK_DEVICE_TOOK(count, "divisions");
}

TEST(divisions_with_doubtful_estimates_in_four_words) { divide_all(128, 1, 20000); }
TEST(divisions_with_doubtful_estimates_in_the_widest_lane) { divide_all(1024, 1, 5000); }
TEST(divisions_with_doubtful_estimates_in_lanes_of_six_words) { divide_all(384, 2, 1000); }
TEST(divisions_with_doubtful_estimates_in_four_lanes) { divide_all(2048, 4, 300); }

/* Runs each C example of the README and the reference as it stands there, and checks what it computes. */

#include "harness/queue.h"

#include "README_1.h"
#include "examples.inc"
#include "map_1.h"

_Static_assert(EXAMPLES == 11, "every example has a case here");

enum { N = 6, PRECISION = 1024 };

static void fill(mpz_t *values, unsigned long first) {
    for (int i = 0; i < N; i++) mpz_init(values[i]), mpz_ui_pow_ui(values[i], first + 2 * i, 200);
}

static void fill_floats(mpf_t *values, int count, unsigned long first) {
    for (int i = 0; i < count; i++) mpf_init2(values[i], PRECISION), mpf_sqrt_ui(values[i], first + i);
}

static gmpgpu_fvec *vector_of(mpf_t *values, int count) {
    gmpgpu_fvec *vector = gmpgpu_fvec_new(PRECISION);
    CHECK(gmpgpu_fvec_set_mpf(vector, values[0], count) == GMPGPU_OK);
    return vector;
}

static void check_vector(const gmpgpu_fvec *vector, mpf_t *expected, int count) {
    mpf_t found[N * N];
    fill_floats(found, count, 0);
    CHECK(gmpgpu_fvec_length(vector) == (size_t)count && gmpgpu_fvec_get_mpf(found[0], vector) == GMPGPU_OK);
    for (int i = 0; i < count; i++) CHECK(mpf_cmp(found[i], expected[i]) == 0);
}

QUEUE_TEST(queued_calls) {
    size_t n = N;
    mpz_t c[N], r[N], g[N], *message = r, e, m, t;
    fill(c, 0), fill(r, 3), fill(g, 5);
    mpz_init_set_ui(e, 65537), mpz_init(m), mpz_init(t);
    mpz_ui_pow_ui(m, 101, 150);

    README_2;
    for (size_t i = 0; i < n; i++) mpz_powm(t, r[i], e, m), CHECK(mpz_cmp(t, c[i]) == 0);

    c_interface_1;
    for (size_t i = 0; i < n; i++) {
        mpz_powm(t, r[i], e, m), mpz_mul(t, t, g[i]), mpz_mod(t, t, m);
        CHECK(mpz_cmp(t, c[i]) == 0);
    }
}

QUEUE_TEST(mapped_functions) {
    mpz_t x[N], peaks[N];
    unsigned long steps[N] = {0};
    fill(x, 3), fill(peaks, 0);
    mpz_set_ui(x[0], 27);
    CHECK(walk_all(steps, peaks, x, 1) == GMPGPU_OK && steps[0] == 111 && mpz_cmp_ui(peaks[0], 9232) == 0);

    mpz_t expected[N], m;
    fill(expected, 3), mpz_set(expected[0], x[0]);
    mpz_init(m), mpz_ui_pow_ui(m, 101, 100);
    CHECK(walk_each(x, N, m) == GMPGPU_OK);
    for (int i = 0; i < N; i++) walk(expected[i], m), CHECK(mpz_cmp(x[i], expected[i]) == 0);
}

QUEUE_TEST(vectors) {
    size_t count = N;
    mpz_t values[N], expected[N], modulus, exponent;
    fill(values, 3), fill(expected, 3);
    mpz_init_set_ui(modulus, 1000003), mpz_init(exponent);
    mpz_setbit(exponent, 1000);

    vectors_1;
    for (int i = 0; i < N; i++)
        mpz_powm(expected[i], expected[i], exponent, modulus), CHECK(mpz_cmp(values[i], expected[i]) == 0);
}

QUEUE_TEST(weights_times_ciphertexts) {
    const size_t rows = 2, terms = 3;
    const int32_t weights[] = {3, 0, -1, -2, 1, 4};
    mpz_t ciphertexts[N], n_squared;
    for (int i = 0; i < 3; i++) mpz_init_set_ui(ciphertexts[i], 1 + 101 * (10 + i)); /* 10, 11 and 12 */
    mpz_init_set_ui(n_squared, 101 * 101);
    gmpgpu_vec *w = gmpgpu_vec_new(), *c = gmpgpu_vec_new(), *m = gmpgpu_vec_new();

    powers_1;
    CHECK(gmpgpu_vec_get_mpz(ciphertexts[0], c) == GMPGPU_OK);
    CHECK(!mpz_cmp_ui(ciphertexts[0], 1 + 101 * 18) && !mpz_cmp_ui(ciphertexts[1], 1 + 101 * 39));
    gmpgpu_vec_free(w), gmpgpu_vec_free(c), gmpgpu_vec_free(m);
}

QUEUE_TEST(axpy_is_its_loop) {
    int n = N, i;
    mpf_t values[N], x[N], y[N], scalars[2];
    fill_floats(values, N, 2), fill_floats(x, N, 2), fill_floats(y, N, 0), fill_floats(scalars, 2, 7);
    mpf_ptr alpha = scalars[0], t = scalars[1];
    { floats_1; }

    for (i = 0; i < n; i++) mpf_sqrt(y[i], x[i]);
    floats_3;
    for (i = 0; i < n; i++) CHECK(mpf_cmp(values[i], y[i]) == 0);
}

QUEUE_TEST(gemm_is_its_loop) {
    int m = 2, n = 3, k = 4, l;
    mpf_t left[2 * 4], right[4 * 3], product[2 * 3], scalars[4];
    fill_floats(left, m * k, 2), fill_floats(right, k * n, 20), fill_floats(product, m * n, 0),
        fill_floats(scalars, 4, 5);
    mpf_ptr alpha = scalars[0], beta = scalars[1], s = scalars[2], t = scalars[3];
    for (int i = 0; i < m * n; i++) mpf_set_ui(product[i], 0);
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            mpf_t(*a)[4] = (void *)left, (*b)[3] = (void *)right, (*c)[3] = (void *)product;
            floats_4;
        }

    gmpgpu_fvec *a = vector_of(left, m * k), *b = vector_of(right, k * n), *c = gmpgpu_fvec_new(PRECISION);
    floats_2;
    check_vector(c, product, m * n);
}

QUEUE_TEST(dot_is_its_loop) {
    static mpf_t s[65536];
    int n = N, i, half;
    mpf_t x[N], y[N], t;
    fill_floats(x, N, 2), fill_floats(y, N, 11), mpf_init2(t, PRECISION);
    for (i = 0; i < 65536; i++) mpf_init2(s[i], PRECISION);
    floats_5;

    gmpgpu_fvec *sum = gmpgpu_fvec_new(PRECISION);
    CHECK(gmpgpu_fvec_dot(sum, n, vector_of(x, n), 0, 1, vector_of(y, n), 0, 1) == GMPGPU_OK);
    check_vector(sum, s, 1);
}

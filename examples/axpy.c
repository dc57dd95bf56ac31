/* y += alpha * x on a million floats of 1024 bits, many times over: as a plain GMP loop, and as vectors that
 * stay on the device. The two agree in every limb.
 *
 * Usage: axpy [COUNT] */
#define _POSIX_C_SOURCE 200809L
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <gmpgpu.h>

enum { PRECISION = 1024, ROUNDS = 10, USUAL_COUNT = 1000000, MOST_COUNT = 100000000 };

static void check(int status) {
    if (status != GMPGPU_OK) errx(1, "%s", gmpgpu_last_error());
}

static void by_gmp(size_t n, mpf_t alpha, mpf_t *x, mpf_t *y) {
    mpf_t t;
    mpf_init2(t, PRECISION);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < n; i++) {
            mpf_mul(t, alpha, x[i]);
            mpf_add(y[i], y[i], t);
        }
    }
    mpf_clear(t);
}

static void by_vectors(size_t n, mpf_t alpha, mpf_t *x, mpf_t *y) {
    gmpgpu_fvec *vx = gmpgpu_fvec_new(PRECISION), *vy = gmpgpu_fvec_new(PRECISION);
    check(gmpgpu_fvec_set_mpf(vx, x[0], n));
    check(gmpgpu_fvec_set_mpf(vy, y[0], n));
    for (int round = 0; round < ROUNDS; round++) check(gmpgpu_fvec_axpy(n, alpha, vx, 0, 1, vy, 0, 1));
    check(gmpgpu_fvec_get_mpf(y[0], vy));
    gmpgpu_fvec_free(vx), gmpgpu_fvec_free(vy);
}

static mpf_t *random_floats(size_t n, unsigned long seed) {
    mpf_t *floats = calloc(n, sizeof *floats);
    if (!floats) err(1, "cannot hold %zu floats", n);
    gmp_randstate_t state;
    gmp_randinit_default(state);
    gmp_randseed_ui(state, seed);
    for (size_t i = 0; i < n; i++) {
        mpf_init2(floats[i], PRECISION);
        mpf_urandomb(floats[i], state, PRECISION);
    }
    gmp_randclear(state);
    return floats;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

int main(int argc, char **argv) {
    char *end = "";
    long n = argc == 2 ? strtol(argv[1], &end, 10) : USUAL_COUNT;
    if (argc > 2 || *end || n < 1 || n > MOST_COUNT) {
        fprintf(stderr, "Usage: axpy [COUNT, from 1 to %d]\n", MOST_COUNT);
        return 2;
    }
    mpf_t *alpha = random_floats(1, 0), *x = random_floats(n, 1);
    mpf_t *plain = random_floats(n, 2), *ours = random_floats(n, 2);

    /* This starts the device and loads the kernel, outside the times. Both sides get the new x. */
    by_vectors(n, *alpha, x, x);

    double start = seconds();
    by_gmp(n, *alpha, x, plain);
    double middle = seconds();
    by_vectors(n, *alpha, x, ours);
    double finish = seconds();

    for (long i = 0; i < n; i++) {
        if (mpf_cmp(ours[i], plain[i]) != 0 || mpf_size(ours[i]) != mpf_size(plain[i]))
            errx(1, "element %ld differs", i);
    }
    printf("%d rounds on %ld floats of %d bits give the same results\n", ROUNDS, n, PRECISION);
    printf("plain GMP: %.3f s on one core\n", middle - start);
    printf("vectors:   %.3f s with the copies, on %s\n", finish - middle, gmpgpu_backend());
    return 0;
}

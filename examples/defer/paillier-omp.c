/* The demo's arithmetic in plain GMP under OpenMP: each thread encrypts its share of the numbers 1 to COUNT
 * and multiplies the ciphertexts. Built with gmpgpu-defer, the calls of all threads form one batch.
 *
 * Usage: paillier-omp COUNT */
#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <gmp.h>

static mpz_t n, n_squared, phi, mu;

/* Good enough for an example, but not for secrets. */
static void seed(gmp_randstate_t random) {
    gmp_randinit_default(random);
    gmp_randseed_ui(random, time(NULL) + omp_get_thread_num());
}

static void generate_key(void) {
    gmp_randstate_t random;
    seed(random);
    mpz_t p;
    mpz_inits(p, n_squared, mu, NULL);
    mpz_init_set_ui(n, 1), mpz_init_set_ui(phi, 1);
    for (int i = 0; i < 2; i++) {
        mpz_urandomb(p, random, 1022);
        mpz_setbit(p, 1023), mpz_setbit(p, 1022);
        mpz_nextprime(p, p);
        mpz_mul(n, n, p);
        mpz_sub_ui(p, p, 1);
        mpz_mul(phi, phi, p);
    }
    mpz_mul(n_squared, n, n);
    mpz_invert(mu, phi, n);
    mpz_clear(p), gmp_randclear(random);
}

static void multiply(mpz_t product, const mpz_t factor) {
    mpz_mul(product, product, factor);
    mpz_mod(product, product, n_squared);
}

int main(int argc, char **argv) {
    char *end = NULL;
    long count = argc == 2 ? strtol(argv[1], &end, 10) : 0;
    if (count < 1 || count > 100000000 || *end) errx(2, "expected one argument: a count from 1 to 100000000");
    generate_key();

    double start = omp_get_wtime();
    mpz_t sum;
    mpz_init_set_ui(sum, 1);
#pragma omp parallel
    {
        gmp_randstate_t random;
        seed(random);
        mpz_t g, r, cipher, share;
        mpz_inits(g, r, cipher, NULL), mpz_init_set_ui(share, 1);
#pragma omp for nowait
        for (long m = 1; m <= count; m++) {
            mpz_mul_si(g, n, m);
            mpz_add_ui(g, g, 1);
            mpz_urandomm(r, random, n);
            mpz_powm(cipher, r, n, n_squared);
            multiply(cipher, g);
            multiply(share, cipher);
        }
#pragma omp critical
        multiply(sum, share);
        mpz_clears(g, r, cipher, share, NULL), gmp_randclear(random);
    }

    mpz_powm(sum, sum, phi, n_squared);
    mpz_sub_ui(sum, sum, 1);
    mpz_divexact(sum, sum, n);
    mpz_mul(sum, sum, mu);
    mpz_mod(sum, sum, n);
    int is_right = mpz_cmp_si(sum, count * (count + 1) / 2) == 0;
    gmp_printf("rate:      %.1f numbers/s\ntotal:     %Zd\n", count / (omp_get_wtime() - start), sum);
    return is_right ? 0 : 1;
}

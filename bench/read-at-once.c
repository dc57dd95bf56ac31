/* The worst case for defer: a loop that reads each power at once. `make bundle` builds it to defer, and it
 * takes turns with the same loop on the system's GMP.
 *
 * Usage: read-at-once BITS... */
#define _DEFAULT_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <gmp.h>

enum { TURNS = 40 };
static const double TURN_SECONDS = 0.02;

typedef void power(mpz_ptr, mpz_srcptr, mpz_srcptr, mpz_srcptr);

static mpz_t base, exponent, modulus, result;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static double turn(power *powm, long calls, unsigned long *checksum) {
    double start = now();
    for (long i = 0; i < calls; i++) {
        mpz_combit(base, i % 64);
        powm(result, base, exponent, modulus);
        *checksum += mpz_get_ui(result);
        mpz_combit(base, i % 64);
    }
    return now() - start;
}

int main(int argc, char **argv) {
    power *theirs = (power *)dlsym(dlopen("libgmp.so.10", RTLD_LAZY), "__gmpz_powm");
    gmp_randstate_t random;
    gmp_randinit_default(random);
    mpz_inits(base, exponent, modulus, result, NULL);
    puts("bits     calls   GMP, s   deferred, s   slower by");
    for (int i = 1; i < argc; i++) {
        int bits = atoi(argv[i]);
        if (bits < 64) errx(2, "\"%s\" is not a width of 64 bits or more", argv[i]);
        mpz_urandomb(base, random, bits), mpz_urandomb(exponent, random, bits),
            mpz_urandomb(modulus, random, bits);
        mpz_setbit(modulus, 0);
        unsigned long sums[3] = {0};
        long calls = 1;
        while (turn(theirs, calls, &sums[2]) < TURN_SECONDS) calls *= 2;
        double plain = 0, deferred = 0;
        for (int t = 0; t < TURNS; t++)
            plain += turn(theirs, calls, &sums[0]), deferred += turn(mpz_powm, calls, &sums[1]);
        if (sums[0] != sums[1]) errx(1, "the results differ at %d bits", bits);
        printf("%4d %9ld %8.3f %13.3f %10.1f%%\n", bits, TURNS * calls, plain, deferred,
               100 * (deferred / plain - 1));
    }
}

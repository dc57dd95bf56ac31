/* Trial factoring of the Mersenne number 2^p - 1. A prime factor q is 1 mod 2p and 1 or 7 mod 8, and has
 * 2^p mod q = 1: a short power, to a modulus of its own. That is cheaper than copying q, so the candidates
 * are a vector that steps forward on the device, and only a count comes back.
 *
 * Usage: mersenne P BITS     Prints the prime factors below 2^BITS. */
#define _POSIX_C_SOURCE 200809L
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <gmpgpu.h>

enum { MOST_BITS = 128, FEWEST_TURNS = 8 };

/* None of them divides 2^p - 1 for a prime p from 5 up. With all, a wheel has 3.3 million candidates. */
static const unsigned SIEVING_PRIMES[] = {3, 5, 7, 11, 13, 17, 19};

/* The candidates up to `period`; adding that gives the next ones. For p < 2^32 it is below 2^58. */
typedef struct {
    uint64_t *candidates, period;
    size_t count;
} wheel;

static void check(int status) {
    if (status != GMPGPU_OK) errx(1, "%s", gmpgpu_last_error());
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) err(1, "cannot hold %zu candidates", count);
    return memory;
}

/* Makes the wheel `prime` times as long, without that prime's multiples. */
static void widen(wheel *w, unsigned prime) {
    wheel wider = {allocate(w->count * prime, sizeof(uint64_t)), w->period * prime, 0};
    for (uint64_t start = 0; start < wider.period; start += w->period) {
        for (size_t i = 0; i < w->count; i++)
            if ((start + w->candidates[i]) % prime)
                wider.candidates[wider.count++] = start + w->candidates[i];
    }
    free(w->candidates);
    *w = wider;
}

/* The last turn overshoots the limit, so a wheel stays well short of it. */
static wheel make_wheel(uint64_t p, const mpz_t limit) {
    wheel w = {allocate(2, sizeof(uint64_t)), 8 * p, 0};
    for (uint64_t q = 2 * p + 1; q <= w.period + 1; q += 2 * p)
        if (q % 8 == 1 || q % 8 == 7) w.candidates[w.count++] = q;
    for (size_t i = 0; i < sizeof SIEVING_PRIMES / sizeof *SIEVING_PRIMES; i++) {
        if (mpz_cmp_d(limit, (double)FEWEST_TURNS * w.period * SIEVING_PRIMES[i]) < 0) break;
        widen(&w, SIEVING_PRIMES[i]);
    }
    return w;
}

/* `misses` is 0 for each candidate that divides. Plain GMP has to agree. */
static void print_factors(const gmpgpu_vec *misses, const wheel *w, const mpz_t start, uint64_t p,
                          const mpz_t limit) {
    unsigned char *missed = allocate(w->count, 1);
    check(gmpgpu_vec_get_bytes(missed, misses, 1, 0));
    if (isatty(STDERR_FILENO)) fputs("\033[K", stderr); /* the progress */
    mpz_t q, power;
    mpz_inits(q, power, NULL);
    for (size_t i = 0; i < w->count; i++) {
        if (missed[i]) continue;
        mpz_add_ui(q, start, w->candidates[i]);
        mpz_set_ui(power, 2);
        mpz_powm_ui(power, power, p, q);
        if (mpz_cmp_ui(power, 1) != 0) errx(1, "plain GMP denies a factor");
        if (mpz_cmp(q, limit) < 0 && mpz_probab_prime_p(q, 25)) gmp_printf("%Zd\n", q);
        if (ferror(stdout)) err(1, "cannot write the factors");
    }
    mpz_clears(q, power, NULL);
    free(missed);
}

/* On a terminal. The next line of output takes its place. */
static void show_progress(const mpz_t done, const mpz_t limit) {
    if (isatty(STDERR_FILENO)) fprintf(stderr, "%d%%\r", (int)(100 * mpz_get_d(done) / mpz_get_d(limit)));
}

static gmpgpu_vec *constant(uint64_t value) {
    gmpgpu_vec *v = gmpgpu_vec_new();
    check(gmpgpu_vec_set_ui(v, value));
    return v;
}

/* Returns how many candidates it tried. */
static double search(const wheel *w, uint64_t p, const mpz_t limit) {
    gmpgpu_vec *one = constant(1), *two = constant(2), *exponent = constant(p), *period = constant(w->period);
    gmpgpu_vec *q = gmpgpu_vec_new(), *misses = gmpgpu_vec_new(), *sum = gmpgpu_vec_new();
    check(gmpgpu_vec_set_bytes(q, w->candidates, w->count, sizeof(uint64_t), 0));
    double tried = 0;
    mpz_t start;
    for (mpz_init(start); mpz_cmp(start, limit) < 0; mpz_add_ui(start, start, w->period), tried += w->count) {
        uint64_t miss_count;
        show_progress(start, limit);
        check(gmpgpu_vec_powm(misses, two, exponent, q));
        check(gmpgpu_vec_cmp(misses, misses, one));
        check(gmpgpu_vec_sum(sum, misses));
        check(gmpgpu_vec_get_bytes(&miss_count, sum, sizeof miss_count, 0));
        if (miss_count < w->count) print_factors(misses, w, start, p, limit);
        check(gmpgpu_vec_add(q, q, period));
    }
    mpz_clear(start);
    gmpgpu_vec *all[] = {one, two, exponent, period, q, misses, sum};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) gmpgpu_vec_free(all[i]);
    return tried;
}

/* Returns 0 for anything but a number from 1 to `most`. */
static uint64_t parse(const char *text, long most) {
    char *end;
    long value = strtol(text, &end, 10);
    return *end || value < 1 || value > most ? 0 : value;
}

int main(int argc, char **argv) {
    uint64_t p = argc == 3 ? parse(argv[1], UINT32_MAX) : 0, bits = argc == 3 ? parse(argv[2], MOST_BITS) : 0;
    mpz_t exponent, limit;
    mpz_init_set_ui(exponent, p);
    if (p < 5 || !mpz_probab_prime_p(exponent, 25) || !bits) {
        fprintf(stderr, "Usage: mersenne P BITS, for a prime P from 5 to 2^32 and BITS from 1 to %d\n",
                MOST_BITS);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    mpz_init(limit);
    mpz_setbit(limit, bits < p ? bits : p);
    wheel w = make_wheel(p, limit);

    const char *backend = gmpgpu_backend(); /* This starts the device, outside the time. */
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    double tried = search(&w, p, limit);
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds = end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec);
    fprintf(stderr, "%.0f candidates in %.2f s, %.3g million a second, on %s\n", tried, seconds,
            tried / seconds / 1e6, backend);
    free(w.candidates);
    mpz_clears(exponent, limit, NULL);
    return 0;
}

/* Prints pi as pi.c does, but sums the series on vectors: each step joins all the neighbouring ranges of one
   level of the binary splitting at once.

   Usage: pi-vectors PLACES */

#include <stdio.h>
#include <stdlib.h>

#include <gmpgpu.h>

/* The elements of a vector reach the GPU up to 2^31 bits, and a level doubles their widths. Plain calls
   take the levels above that. */
enum { MOST_PLACES = 2000000000, GUARD_BITS = 128, WIDEST_ON_VECTORS = (1 << 30) - 1024 };

static const double PLACES_PER_TERM = 14.181647, BITS_PER_PLACE = 3.321928095;

/* For each range of terms: their sum is T / Q, and each later term has the factor P / Q. */
enum { P, Q, T, PARTS };
static gmpgpu_vec *left[PARTS], *right[PARTS], *scratch;

static void check(int status) {
    if (status != GMPGPU_OK) fprintf(stderr, "pi-vectors: %s\n", gmpgpu_last_error()), exit(1);
}

/* Multiplies element i by first + i * step. */
static void scale(gmpgpu_vec *r, const gmpgpu_vec *a, long first, long step) {
    check(gmpgpu_vec_set_range(scratch, first, step, gmpgpu_vec_length(a)));
    check(gmpgpu_vec_mul(r, a, scratch));
}

/* Element i is the term for k = i + 1. */
static void set_terms(size_t count) {
    check(gmpgpu_vec_set_range(left[P], -5, -6, count));
    scale(left[P], left[P], 1, 6), scale(left[P], left[P], 1, 2);
    check(gmpgpu_vec_set_range(left[Q], 640320l * 640320 * 640320 / 24, 0, count));
    for (int power = 0; power < 3; power++) scale(left[Q], left[Q], 1, 1);
    scale(left[T], left[P], 13591409 + 545140134, 545140134);
}

/* An odd range out is joined with an empty one. */
static void join_neighbours(void) {
    size_t count = gmpgpu_vec_length(left[P]);
    for (int part = 0; part < PARTS; part++) {
        check(gmpgpu_vec_slice(right[part], left[part], 1, 2, count / 2));
        check(gmpgpu_vec_slice(left[part], left[part], 0, 2, (count + 1) / 2));
        check(gmpgpu_vec_set_ui(scratch, part != T));
        if (count % 2) check(gmpgpu_vec_concat(right[part], right[part], scratch));
    }
    check(gmpgpu_vec_mul(left[T], left[T], right[Q]));
    check(gmpgpu_vec_addmul(left[T], left[P], right[T]));
    check(gmpgpu_vec_mul(left[Q], left[Q], right[Q]));
    /* Nothing needs the P of the whole series. */
    check(count > 2 ? gmpgpu_vec_mul(left[P], left[P], right[P]) : gmpgpu_vec_set_ui(left[P], 0));
}

static void sum_series(mpz_t t, mpz_t q, size_t terms) {
    scratch = gmpgpu_vec_new();
    for (int part = 0; part < PARTS; part++) left[part] = gmpgpu_vec_new(), right[part] = gmpgpu_vec_new();
    set_terms(terms);
    while (gmpgpu_vec_length(left[Q]) > 1 && gmpgpu_vec_bits(left[Q]) <= WIDEST_ON_VECTORS) join_neighbours();

    size_t count = gmpgpu_vec_length(left[Q]);
    mpz_t ranges[PARTS][count], *ps = ranges[P], *qs = ranges[Q], *ts = ranges[T];
    for (int part = 0; part < PARTS; part++) {
        for (size_t i = 0; i < count; i++) mpz_init(ranges[part][i]);
        check(gmpgpu_vec_get_mpz(ranges[part][0], left[part]));
        gmpgpu_vec_free(left[part]), gmpgpu_vec_free(right[part]);
    }
    gmpgpu_vec_free(scratch);
    for (size_t gap = 1; gap < count; gap *= 2) {
        for (size_t i = 0, j = gap; j < count; i += 2 * gap, j += 2 * gap) {
            mpz_mul(ts[i], ts[i], qs[j]), mpz_addmul(ts[i], ps[i], ts[j]), mpz_mul(qs[i], qs[i], qs[j]);
            if (j + gap < count) mpz_mul(ps[i], ps[i], ps[j]);
        }
    }
    mpz_swap(t, ts[0]), mpz_swap(q, qs[0]);
    for (size_t i = 0; i < count; i++) mpz_clears(ps[i], qs[i], ts[i], NULL);
}

int main(int argc, char **argv) {
    char *end;
    long places = argc == 2 ? strtol(argv[1], &end, 10) : 0;
    if (places < 1 || places > MOST_PLACES || *end) {
        fprintf(stderr, "Usage: pi-vectors PLACES, a number from 1 to %d\n", MOST_PLACES);
        return 2;
    }
    mpz_t t, q;
    mpz_inits(t, q, NULL);
    sum_series(t, q, places / PLACES_PER_TERM + 3);
    mpz_addmul_ui(t, q, 13591409);

    mpf_t pi, factor;
    mpf_set_default_prec(places * BITS_PER_PLACE + GUARD_BITS);
    mpf_inits(pi, factor, NULL);
    mpf_set_z(pi, q), mpf_set_z(factor, t), mpz_clears(t, q, NULL);
    mpf_div(pi, pi, factor);
    mpf_sqrt_ui(factor, 426880ul * 426880 * 10005);
    mpf_mul(pi, pi, factor);
    if (gmp_printf("%.*Ff\n", (int)places, pi) < 0 || fflush(stdout)) {
        perror("pi-vectors: cannot write the digits");
        return 1;
    }
    mpf_clears(pi, factor, NULL);
    return 0;
}

/* Prints pi to any number of decimal places, by the Chudnovskys' series and binary splitting:

       1 / pi = 1 / (426880 sqrt(10005)) * sum over k of
                (-1)^k (6k)! (13591409 + 545140134 k) / ((3k)! k!^3 640320^3k)

   Usage: pi PLACES */

#include <stdio.h>
#include <stdlib.h>

#include <gmp.h>

enum { MOST_PLACES = 2000000000, MOST_LEVELS = 64, GUARD_BITS = 128 };

static const double PLACES_PER_TERM = 14.181647, BITS_PER_PLACE = 3.321928095;

/* For a range of terms: their sum is t / q, and each later term has the factor p / q. */
typedef struct {
    mpz_t p, q, t;
} Range;

static void set_term(Range *range, unsigned long k) {
    mpz_set_ui(range->p, (6 * k - 5) * (2 * k - 1));
    mpz_mul_si(range->p, range->p, 1 - 6 * (long)k);
    mpz_set_ui(range->q, k * k);
    mpz_mul_ui(range->q, range->q, k);
    mpz_mul_ui(range->q, range->q, 640320ul * 640320 * 640320 / 24);
    mpz_mul_ui(range->t, range->p, 13591409 + 545140134 * k);
}

/* Sums the terms from `first` up to `end` into `left`. The ranges after it are scratch, whose limbs serve
   again and again. Nothing needs the p of a range that ends the series. */
static void sum_terms(Range *left, unsigned long first, unsigned long end, int needs_p) {
    if (end - first == 1) {
        set_term(left, first);
        return;
    }
    Range *right = left + 1;
    unsigned long middle = first + (end - first) / 2;
    sum_terms(left, first, middle, 1);
    sum_terms(right, middle, end, needs_p);
    mpz_mul(left->t, left->t, right->q);
    mpz_mul(right->t, right->t, left->p);
    mpz_add(left->t, left->t, right->t);
    mpz_mul(left->q, left->q, right->q);
    if (needs_p) mpz_mul(left->p, left->p, right->p);
}

static void set_pi(mpf_t pi, long places) {
    Range stack[MOST_LEVELS], *sum = stack;
    for (int i = 0; i < MOST_LEVELS; i++) mpz_inits(stack[i].p, stack[i].q, stack[i].t, NULL);
    sum_terms(sum, 1, places / PLACES_PER_TERM + 4, 0);
    mpz_addmul_ui(sum->t, sum->q, 13591409);

    mpf_t factor;
    mpf_init2(factor, mpf_get_prec(pi));
    mpf_set_z(pi, sum->q);
    mpf_set_z(factor, sum->t);
    for (int i = 0; i < MOST_LEVELS; i++) mpz_clears(stack[i].p, stack[i].q, stack[i].t, NULL);
    mpf_div(pi, pi, factor);
    mpf_sqrt_ui(factor, 426880ul * 426880 * 10005);
    mpf_mul(pi, pi, factor);
    mpf_clear(factor);
}

int main(int argc, char **argv) {
    char *end;
    long places = argc == 2 ? strtol(argv[1], &end, 10) : 0;
    if (places < 1 || places > MOST_PLACES || *end) {
        fprintf(stderr, "Usage: pi PLACES, a number from 1 to %d\n", MOST_PLACES);
        return 2;
    }
    mpf_t pi;
    mpf_init2(pi, places * BITS_PER_PLACE + GUARD_BITS);
    set_pi(pi, places);
    if (gmp_printf("%.*Ff\n", (int)places, pi) < 0 || fflush(stdout)) {
        perror("pi: cannot write the digits");
        return 1;
    }
    mpf_clear(pi);
    return 0;
}

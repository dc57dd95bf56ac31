/* The hooked mpf functions beside GMP's: the same size, exponent and limbs, and the same digits. */

#include <stdlib.h>
#include <string.h>

#include "common.h"

static mpf_t ours[3], theirs[3];

static void set_float(mpf_ptr x, int precision, mpz_srcptr mantissa, long exponent) {
    x->_mp_d = realloc(x->_mp_d, (precision + 1) * sizeof *x->_mp_d);
    x->_mp_prec = precision, x->_mp_size = mantissa->_mp_size, x->_mp_exp = exponent;
    memcpy(x->_mp_d, mantissa->_mp_d, mpz_size(mantissa) * sizeof *x->_mp_d);
}

/* Precisions differ, so that operands are cut or widened; `cut` lowers one as mpf_set_prec_raw may. */
static void start(bool is_positive, int cut) {
    mpz_t mantissa;
    mpz_init(mantissa);
    for (int i = 0; i < 3; i++) {
        int precision = 10 + below(below(2) ? 10 : 70);
        long exponent = (long)below(100) - 50;
        (is_positive ? draw_positive : draw)(mantissa, below(2) ? precision + 1u : 4 + below(precision - 3));
        set_float(ours[i], precision, mantissa, exponent),
            set_float(theirs[i], precision, mantissa, exponent);
    }
    ours[0]->_mp_prec -= cut, theirs[0]->_mp_prec -= cut;
    mpz_clear(mantissa);
}

static void check_floats(void) {
    for (int i = 0; i < 3; i++) {
        mpz_t found = {{1000, ours[i]->_mp_size, ours[i]->_mp_d}},
              expected = {{0, theirs[i]->_mp_size, theirs[i]->_mp_d}};
        CHECK(ours[i]->_mp_size == theirs[i]->_mp_size && ours[i]->_mp_exp == theirs[i]->_mp_exp);
        CHECK_EQUAL(found, expected);
    }
}

/* The arguments name the variables as v[0] to v[2]. */
#define COMPARE(is_positive, function, ...)                                                                  \
    do {                                                                                                     \
        mpf_t *v = theirs;                                                                                   \
        start(is_positive, round % 4);                                                                       \
        REAL(function)(__VA_ARGS__);                                                                         \
        v = ours;                                                                                            \
        ON_DEVICE(1, function(__VA_ARGS__));                                                                 \
        check_floats();                                                                                      \
    } while (0)

HUGE_TEST(arithmetic_is_the_same_limb_for_limb) {
    for (int round = 0; round < 48; round++) {
        int r = round % 3, second = round % 5 > 0;
        COMPARE(false, mpf_mul, v[r], v[0], v[second]);
        COMPARE(false, mpf_div, v[r], v[0], v[second]);
        COMPARE(false, mpf_ui_div, v[r], 1ul << round, v[0]);
        COMPARE(true, mpf_sqrt, v[r], v[0]);
        COMPARE(true, mpf_sqrt_ui, v[r], (2ul << round) + round % 2);
    }
}

static void compare_digits(int calls, int base, size_t count, mpf_srcptr x) {
    mp_exp_t exponents[2];
    char *found, *expected = REAL(mpf_get_str)(NULL, &exponents[0], base, count, x);
    ON_DEVICE(calls, found = mpf_get_str(NULL, &exponents[1], base, count, x));
    CHECK_THAT(!strcmp(found, expected) && exponents[0] == exponents[1], "%s @ %ld, not\n%s @ %ld", found,
               exponents[1], expected, exponents[0]);
    free(found), free(expected);
}

static void compare_printing(int places, mpf_srcptr x) {
    char *found, *expected, format[32];
    sprintf(format, places % 2 ? "%%.*Ff|" : "%%d %%.%dFf", places);
    int length = REAL(gmp_asprintf)(&expected, format, places, x);
    ON_DEVICE(1, CHECK(gmp_asprintf(&found, format, places, x) == length));
    CHECK_THAT(!strcmp(found, expected), "%s, not\n%s", found, expected);
    free(found), free(expected);
}

static void compare_output(int base, size_t count, mpf_srcptr x) {
    char found[8000] = "", expected[8000], digits[8000];
    mp_exp_t exponent;
    REAL(mpf_get_str)(digits, &exponent, base, count, x);
    bool is_negative = *digits == '-';
    size_t length = sprintf(expected, "%s0.%s%c%ld", is_negative ? "-" : "", digits + is_negative,
                            base > 10 ? '@' : 'e', exponent);
    FILE *stream = fmemopen(found, sizeof found, "w");
    ON_DEVICE(1, CHECK(mpf_out_str(stream, base, count, x) == length));
    fclose(stream);
    CHECK_THAT(!strcmp(found, expected), "%s, not\n%s", found, expected);
}

HUGE_TEST(digits_are_gmps) {
    static const int bases[] = {10, 10, 3, 36, 62, -13, 0};
    mpz_t mantissa;
    mpz_init(mantissa);
    for (int round = 0; round < 42; round++) {
        int precision = 17 + below(50), base = bases[round % COUNT(bases)];
        size_t count = round % 3 ? 300 + below(20 * precision) : 0;
        draw(mantissa, 1 + below(precision + 1));
        set_float(ours[0], precision, mantissa, (long)below(8) - 1);
        compare_digits(1, base, count, ours[0]);
        compare_printing(300 + below(20 * precision), ours[0]);
        if (base >= 0) compare_output(base, count, ours[0]);
    }
    set_float(ours[0], 99, mantissa, 40);
    compare_printing(0, ours[0]);
}

/* Here GMP's digits depend on how far it happens to compute. */
HUGE_TEST(digits_next_to_a_tie_or_a_power_of_ten_are_gmps) {
    mpf_t x;
    mpf_init2(x, 64 * 40);
    for (int count = 300; count < 340; count++) {
        char text[400] = "3.";
        memset(text + 2, count % 2 ? '9' : '1', count - 1);
        if (count % 4 == 1) text[0] = '9';
        strcpy(text + count + 1, "5");
        REAL(mpf_set_str)(x, text, 10);
        compare_digits(1, 10, count, x);
        compare_printing(count - 1, x);
    }
}

HUGE_TEST(digits_that_gmp_only_approximates_are_left_to_it) {
    set_threshold("30");
    mpz_t mantissa;
    mpz_init(mantissa);
    draw(mantissa, 25);
    set_float(ours[0], 300, mantissa, -2);
    /* Some builds of GMP then call mpn_mul and its like through the library. */
    mp_exp_t exponents[2];
    char *expected = REAL(mpf_get_str)(NULL, &exponents[0], 10, 0, ours[0]);
    CHECK(!strcmp(mpf_get_str(NULL, &exponents[1], 10, 0, ours[0]), expected) &&
          exponents[0] == exponents[1]);
}

/* Prints pi by MPFR's mpfr_const_pi. The declarations stand in for mpfr.h, so that the library is enough.
   Usage: mpfr-pi PLACES */

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    long precision;
    int sign;
    long exponent;
    void *limbs;
} Float;

enum { TO_NEAREST, GUARD_BITS = 128 };

void mpfr_init2(Float *x, long bits);
int mpfr_const_pi(Float *x, int rounding);
char *mpfr_get_str(char *buffer, long *exponent, int base, size_t digits, const Float *x, int rounding);

int main(int argc, char **argv) {
    char *end;
    long places = argc == 2 ? strtol(argv[1], &end, 10) : 0, exponent;
    if (places < 1 || *end) {
        fputs("Usage: mpfr-pi PLACES, a positive number\n", stderr);
        return 2;
    }
    Float pi;
    mpfr_init2(&pi, places * 3.321928095 + GUARD_BITS);
    mpfr_const_pi(&pi, TO_NEAREST);
    const char *digits = mpfr_get_str(NULL, &exponent, 10, places + 1, &pi, TO_NEAREST);
    return printf("%c.%s\n", digits[0], digits + 1) < 0 || fflush(stdout);
}

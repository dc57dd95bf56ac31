// Exits with 0 if 2^521 - 1 passes Fermat's test, by way of gmpxx.h and MPFR.

#include <gmpxx.h>
#include <mpfr.h>

int main() {
    mpz_class prime = (mpz_class(1) << 521) - 1, power = 3;
    mpz_powm(power.get_mpz_t(), power.get_mpz_t(), prime.get_mpz_t(), prime.get_mpz_t());
    mpfr_t x;
    mpfr_init_set_z(x, mpz_class(power * -2).get_mpz_t(), MPFR_RNDN);
    return mpfr_get_si(x, MPFR_RNDN) != -6;
}

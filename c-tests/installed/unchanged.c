/* Exits with 0 if 2^521 - 1 passes Fermat's test, by way of MPFR under the names of mpf. */

#include <mpfr.h>

/* Included again, mpfr.h declares more. */
#define MPFR_USE_FILE
#include <stdio.h>

#include <mpfr.h>

#include <mpf2mpfr.h>

int main(void) {
    mpz_t prime, power;
    mpf_t x;
    mpz_init(prime), mpz_init_set_ui(power, 3), mpf_init(x);
    mpz_setbit(prime, 521);
    mpz_sub_ui(prime, prime, 1);
    mpz_powm(power, power, prime, prime);
    mpf_set_z(x, power);
    return mpf_cmp_ui(x, 3) != 0 || mpfr_fprintf(stdout, "%Zd\n", power) != 2;
}

/* Stands for a library that was compiled with the system's gmp.h. */

#include <gmp.h>

int stock_sum_of_signs(mpz_srcptr z, mpq_srcptr q, mpf_srcptr f) {
    return mpz_sgn(z) + mpq_sgn(q) + mpf_sgn(f);
}

unsigned long stock_denominator(mpq_srcptr q) { return mpz_get_ui(mpq_denref(q)); }

void stock_square(mpz_ptr z) { mpz_mul(z, z, z); }

/* Exits with 0 if an inline reader waits for a queued call, and GMP's constants link. */

#include <gmpgpu.h>

int main(void) {
    mpz_t z;
    mpz_init_set_si(z, -6);
    mpz_mul_ui_gpu(z, z, 7);
    return !(mpz_sgn(z) < 0 && mpz_get_ui(z) == 42 && mp_bits_per_limb == 64 && gmp_version[0] >= '6');
}

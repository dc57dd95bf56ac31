/* Queues one small sum, and succeeds if it is right. */

#include <gmpgpu.h>

int main(void) {
    mpz_t x;
    mpz_init_set_ui(x, 21);
    mpz_add_gpu(x, x, x);
    return gmpgpu_flush() != GMPGPU_OK || mpz_cmp_ui(x, 42) != 0;
}

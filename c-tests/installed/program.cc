// Exits with 0 if gmpxx.h and the shared libgmpxx wait for queued calls.

#include <gmpxx.h>

#include <gmpgpu.h>
#include <sstream>

int main() {
    mpz_class product = -6, zero = 1;
    mpz_mul_ui_gpu(product.get_mpz_t(), product.get_mpz_t(), 7);
    mpz_sub_ui_gpu(zero.get_mpz_t(), zero.get_mpz_t(), 1);
    std::ostringstream text;
    text << product;
    return zero || text.str() != "-42";
}

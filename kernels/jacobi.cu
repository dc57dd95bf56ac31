// mpz_kronecker, and so mpz_jacobi, for operands of up to WORDS * LANES words.
#include "euclid.cuh"
#include "division.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand a = call.operand(0), b = call.operand(1);
        // With b = 0 taken as 1, the Jacobi symbol sees |a| and the odd part of |b|.
        N x = a.number<N>(), y = nonzero_magnitude<N>(b);
        bool is_unit = equal(x, N::of(1));
        i32 twos = trailing_zeros(y);
        int symbol = jacobi(x, rotate_right(y, twos));
        if (b.is_zero() ? !is_unit : twos && !a.is_odd()) symbol = 0;

        bool negative = symbol < 0;
        negative ^= twos % 2 && (a.word(0) % 8 == 3 || a.word(0) % 8 == 5);
        negative ^= a.is_negative() && b.is_negative() != (b.word_at_bit(twos) % 4 == 3);
        call.result(0).set(N::of(symbol != 0), negative, a.declined() || b.declined());
    });
}

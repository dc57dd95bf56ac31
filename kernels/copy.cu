// mpz_set, mpz_neg, mpz_abs and selection by a mask, for operands of any length.
#include "linear.cuh"

using N = Number<WORDS, LANES>;

enum Option : u32 { SET, NEGATE, ABSOLUTE, SELECT };

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand x = call.operand(0);
        bool declined = x.declined();
        if (batch.option == SELECT) {
            Operand if_set = call.operand(1), if_zero = call.operand(2);
            declined = declined || if_set.declined() || if_zero.declined();
            x = x.is_zero() ? if_zero : if_set;
        }
        Result<N> result = call.result(0);
        for_each_digit<N>(x.length(), [&](u32 digit) { result.append(x.number<N>(digit)); });
        result.finish(batch.option != ABSOLUTE && x.is_negative() != (batch.option == NEGATE), declined);
    });
}

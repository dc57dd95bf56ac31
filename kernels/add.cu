// mpz_add, mpz_sub and mpz_cmp, for operands of any length.
#include "linear.cuh"

using N = Number<WORDS, LANES>;

enum Option : u32 { ADD, SUBTRACT, COMPARE };

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand x = call.operand(0), y = call.operand(1);
        bool declined = x.declined() || y.declined();
        Result<N> result = call.result(0);
        if (batch.option != COMPARE) {
            bool y_negative = y.is_negative() != (batch.option == SUBTRACT);
            return write_sum(result, x, x.is_negative(), y, y_negative, declined);
        }
        bool opposed = x.is_negative() != y.is_negative();
        int order = compare_magnitudes<N>(x, y, !opposed);
        result.append_word(opposed || order != 0);
        result.finish(x.is_negative() != (order < 0), declined);
    });
}

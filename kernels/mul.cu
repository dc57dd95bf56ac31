// mpz_mul, mpz_addmul and mpz_submul, for factors of up to WORDS * LANES words and a sum of any length.
#include "linear.cuh"
#include "product.cuh"

using N = Number<WORDS, LANES>;

enum Option : u32 { MULTIPLY, ADD_PRODUCT, SUBTRACT_PRODUCT };

// A factor of one limb, as in the _ui forms, takes two rows instead of a row for every word.
DEVICE Wide<N> multiply(const Operand &x, const Operand &y) {
    N left = x.number<N>();
    if (Warp::any(y.length() > 2)) return evaluate(Product<N>{left, y.number<N>()});
    Wide<N> product{left, {}};
    u64 high = multiply_by_limb(product.low, y.low_limb());
    if (N::Team::is_bottom()) product.high[0] = low_word(high), product.high[1] = high_word(high);
    return product;
}

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        int first = batch.option != MULTIPLY;
        Operand x = call.operand(first), y = call.operand(first + 1);
        bool negative = x.is_negative() != y.is_negative(), declined = x.declined() || y.declined();
        TwoDigits<N> product{multiply(x, y)};
        Result<N> result = call.result(0);
        if (batch.option == MULTIPLY) {
            result.append(product.low);
            result.append(product.high);
            return result.finish(negative, declined);
        }
        Operand sum = call.operand(0);
        negative ^= batch.option == SUBTRACT_PRODUCT;
        write_sum(result, sum, sum.is_negative(), product, negative, declined || sum.declined());
    });
}

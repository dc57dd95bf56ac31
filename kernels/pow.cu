// mpz_pow_ui. The last product is the only one that may overflow the width: the base to half the
// exponent, rounded up, has at most WORDS * LANES words.
#include "operand.cuh"
#include "product.cuh"

using N = Number<WORDS, LANES>;

DEVICE N times_if(bool wanted, const N &x, const N &factor) {
    if (!Warp::any(wanted)) return x;
    return select(wanted, evaluate(Product<N>{x, factor}).low, x);
}

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand base = call.operand(0), count = call.operand(1);
        u64 exponent = count.low_limb();
        N x = base.number<N>();
        // The squares before the last work on the exponent's bits from the top down to bit 1.
        i32 bit = Warp::maximum(larger(count.bit_length() - 1, 1));
        N half = select(exponent >> bit & 1, x, N::of(1));
        ROLLED while (--bit) half = times_if(exponent >> bit & 1, evaluate(Square<N>{half}).low, x);
        Wide<N> power = evaluate(Product<N>{half, times_if(exponent & 1, half, x)});

        Result<N> result = call.result(0);
        result.append(power.low);
        result.append(power.high);
        result.finish(base.is_negative() && exponent & 1, base.declined() || count.declined());
    });
}

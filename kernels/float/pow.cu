// mpf_pow_ui. GMP squares and multiplies from the exponent's top bit down, with one limb of precision to
// spare in all products but the last. The next product would cut their extra limb, so the registers lack it.
#include "float/multiplication.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand u = call.operand(0), count = call.operand(1);
        i32 precision = call.operand(2).word(0);
        u64 exponent = count.low_limb();
        Float<N> base = load_float<N>(u, precision + 1);
        i32 top_bit = Warp::maximum(larger(count.bit_length() - 1, 0));
        // A shorter exponent than the warp's longest stays at 1 until its top bit, and 1 * base is exact.
        Float<N> power = select(exponent >> top_bit & 1, base, float_of<N>(1));
        // One product in the code serves both steps of a bit: odd ones square, and even ones multiply.
        ROLLED for (i32 step = 2 * top_bit - 1; step >= 0; step--) {
            bool squares = step % 2, wanted = squares || exponent >> step / 2 & 1;
            if (!Warp::any(wanted)) continue;
            bool is_last = exponent > 1 && step == (exponent % 2 ? 0 : 1);
            power = select(wanted, product(power, select(squares, power, base), precision + !is_last), power);
        }
        store(call.result(0), power, u.declined() || count.declined());
    });
}

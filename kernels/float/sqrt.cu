// mpf_sqrt, for a radicand of any length. WORDS * LANES words hold the root and its exponent.
#include "float/float.cuh"
#include "root.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand u = call.operand(0);
        i32 precision = call.operand(1).word(0), odd = u.low_limb() % 2;
        // The radicand is cut or padded to twice the precision, less a limb if its exponent is odd.
        N root = square_root<N>(mantissa(u), 64 * (2 * precision - odd - float_size(u)));
        u64 exponent = (i64(u.low_limb()) >> 1) + odd;
        shift_in(root, high_word(exponent));
        shift_in(root, low_word(exponent));
        call.result(0).set(root, false, u.is_negative());
    });
}

// mpf_div, for a divisor of up to WORDS * LANES words. The dividend and the quotient may have any length.
#include "division.cuh"
#include "float/float.cuh"
#include "quotient.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand u = call.operand(0), v = call.operand(1);
        i32 precision = call.operand(2).word(0);
        Divisor<N> divisor(select(v.is_zero(), N::of(1), mantissa(v).number_at_bit<N>(0)));

        // The dividend is cut or padded to `precision` limbs more than the divisor.
        i32 padding = u.is_zero() || v.is_zero() ? -float_size(u) : precision + float_size(v) - float_size(u);
        Quotient<N> quotient(batch.results[0], call.index, call.index < batch.count);
        divisor.divide(mantissa(u), 64 * padding, [&](u32 i, u32 word) { quotient.put(i + 2, word); });
        u64 exponent =
            quotient.limb_count() ? u.low_limb() - v.low_limb() + (quotient.limb_count() - 1 - precision) : 0;
        quotient.put(1, high_word(exponent));
        quotient.put(0, low_word(exponent));
        quotient.finish(false, u.is_negative() != v.is_negative(), u.declined() || v.is_zero());
    });
}

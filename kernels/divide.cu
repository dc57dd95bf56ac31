// mpz_mod, mpz_divexact and the tdiv, fdiv and cdiv families, for a divisor of up to WORDS * LANES words
// and a dividend of any length.
#include "division.cuh"
#include "quotient.cuh"
#include "rounding.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    Division division{batch.option};
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand dividend = call.operand(0), divisor = call.operand(1);
        bool negative = dividend.is_negative(), declined = dividend.declined() || divisor.is_zero();
        Quotient<N> quotient(batch.results[0], call.index,
                             division.gives_quotient() && call.index < batch.count);
        N rest = Divisor<N>(nonzero_magnitude<N>(divisor)).divide(dividend, 0, [&](u32 i, u32 word) {
            quotient.put(i, word);
        });
        bool away = !is_zero(rest) && division.rounds_away(negative, divisor.is_negative());
        quotient.finish(away, negative != divisor.is_negative(), declined);
        if (!division.gives_remainder()) return;

        if (Warp::any(away)) rest = with_sign(away, rest, divisor.number<N>());
        Result<N> remainder = division.gives_quotient() ? call.result(1) : call.result(0);
        remainder.set(rest, negative != away, declined);
    });
}

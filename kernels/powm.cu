// mpz_powm, for a modulus of up to WORDS * LANES words and a base and an exponent of any length.
#include "power.cuh"
#include "ring.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) run(Batch batch) {
    PowerTable<N> table(batch.scratch);
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand base = call.operand(0), exponent = call.operand(1), modulus = call.operand(2);
        N m = nonzero_magnitude<N>(modulus);
        Divisor<N> divisor(m);
        bool all_odd = !Warp::any(N::Team::is_bottom() && m[0] % 2 == 0);
        N x = divisor.remainder(base, all_odd ? N::BITS : 0);
        x = all_odd ? power(MontgomeryRing<N>(m), x, exponent, table)
                    : power(DivisionRing<N>{divisor}, x, exponent, table);

        m = nonzero_magnitude<N>(modulus); // Loaded again, to spare registers in between.
        x = select(compare(x, m) == 0, N{}, x);
        Result<N> result = call.result(0);
        result.append(with_sign(base.is_negative() && exponent.is_odd(), x, m));
        result.finish(false, base.declined() || exponent.is_negative() || modulus.is_zero());
    });
}

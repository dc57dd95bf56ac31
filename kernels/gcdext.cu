// mpz_gcdext, for operands of up to WORDS * LANES words.
#include "euclid.cuh"
#include "operand.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand a = call.operand(0), b = call.operand(1);
        bool declined = a.declined() || b.declined();
        Cofactors<N, 2> cofactors;
        call.result(0).set(gcd(a.number<N>(), b.number<N>(), cofactors), false, declined);

        // Two pairs of cofactors are in reach, u and v - u, with opposite signs. GMP takes the one with
        // the smaller s, and in a tie the one whose s has the sign of a.
        N others[2] = {cofactors.v[0], cofactors.v[1]};
        UNROLL for (int i = 0; i < 2; i++) subtract(others[i], cofactors.u[i]);
        int order = compare(others[0], cofactors.u[0]);
        bool other = !b.is_zero() && (order < 0 || (order == 0 && cofactors.negative));
        bool negative = cofactors.negative != other;
        N s = select(a.is_zero(), N{}, select(other, others[0], cofactors.u[0]));
        call.result(1).set(s, negative != a.is_negative(), declined);
        call.result(2).set(select(other, others[1], cofactors.u[1]), negative == b.is_negative(), declined);
    });
}

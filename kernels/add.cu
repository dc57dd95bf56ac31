// mpz_add, or mpz_sub if the option is set, for operands of any length, WORDS * LANES words at a time.
#include "operand.cuh"

using N = Number<WORDS, LANES>;

// Whether |x| < |y|, where that is `needed`.
DEVICE bool is_smaller(const Operand &x, const Operand &y, u32 digits, bool needed) {
    int order = needed ? 0 : 1;
    while (digits-- && Warp::any(order == 0)) {
        int digit_order = compare(x.number<N>(digits), y.number<N>(digits));
        if (order == 0) order = digit_order;
    }
    return order < 0;
}

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [](Call<N> call) {
        Operand x = call.operand(0), y = call.operand(1);
        u32 digits = Warp::maximum((larger(x.length(), y.length()) + N::LENGTH - 1) / N::LENGTH);
        bool opposed = x.is_negative() != (y.is_negative() != bool(call.batch.option));
        bool swapped = is_smaller(x, y, digits, opposed);
        Operand first = swapped ? y : x, second = swapped ? x : y;

        Result<N> result = call.result(0);
        bool carry = opposed; // A difference adds the complement and one.
        ROLLED for (u32 digit = 0; digit < digits; digit++) {
            N sum = first.number<N>(digit), term = second.number<N>(digit);
            carry = add(sum, select(opposed, complement(term), term), carry);
            result.append(sum);
        }
        if (carry && !opposed) result.append(N::of(1));
        result.finish(x.is_negative() != swapped, x.declined() || y.declined());
    });
}

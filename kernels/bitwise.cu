// mpz_and, mpz_ior, mpz_xor and mpz_com, for operands of any length.
// They see a negative number as its two's complement, with ones to infinity.
#include "linear.cuh"

using N = Number<WORDS, LANES>;

enum Option : u32 { AND, OR, XOR, COMPLEMENT };

// One expression serves every option, so the loop over the words has no branch.
struct Gate {
    u32 if_both, if_one, inverted;

    DEVICE explicit Gate(u32 option)
        : if_both(-u32(option != XOR)), if_one(-u32(option != AND)), inverted(-u32(option == COMPLEMENT)) {}

    DEVICE u32 operator()(u32 x, u32 y) const { return ((x & y & if_both) | ((x ^ y) & if_one)) ^ inverted; }
};

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    Gate gate(batch.option);
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand x = call.operand(0), y = batch.option == COMPLEMENT ? x : call.operand(1);
        bool negative = gate(x.is_negative(), y.is_negative()) & 1;
        Negator x_bits{x.is_negative()}, y_bits{y.is_negative()}, magnitude{negative};
        Result<N> result = call.result(0);
        for_each_digit<N>(larger(x.length(), y.length()), [&](u32 digit) {
            N bits = x.number<N>(digit), other = y.number<N>(digit);
            bits = x_bits(bits), other = y_bits(other);
            EACH_WORD(i, N) bits[i] = gate(bits[i], other[i]);
            result.append(magnitude(bits));
        });
        result.append_word(magnitude.carry);
        result.finish(negative, x.declined() || y.declined());
    });
}

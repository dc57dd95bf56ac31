// As powm.cu, for calls that all have the same base and modulus. `tabulate` finds the base's power
// for every value of every byte of an exponent; a call then takes one product a byte, and no squares.
#include "powm.cuh"

using N = Number<WORDS, LANES>;

// This lane's words of the representative of |base|^(value * 256^byte), in any layout.
template <class Layout> DEVICE Layout &tabulated(const Batch &batch, u32 byte, u32 value) {
    Layout *table = reinterpret_cast<Layout *>(batch.scratch);
    return table[(256 * byte + value) * Layout::LANE_COUNT + Layout::Team::lane()];
}

// The batch's count is that of the bytes here. Each group does all the squarings up to its byte by
// itself, since the last group could not start sooner anyway, and so is laid out for latency.
extern "C" __global__ void __launch_bounds__(THREADS) tabulate(Batch batch) {
    using Spread = Number<N::LENGTH / TABULATING_LANES, TABULATING_LANES>;
    Operand base(batch.operands[BASE_OPERAND], 0), modulus(batch.operands[MODULUS_OPERAND], 0);
    for_each_call<Spread>(batch, [&](Call<Spread> call) {
        Ring<Spread, PipelinedRing<Spread>> ring(nonzero_magnitude<Spread>(modulus));
        Spread x = ring.enter(base), first = x;
        i32 byte = smaller(call.index, batch.count - 1);
        // Steps below zero square, and the groups for lower bytes sit out the earliest.
        ROLLED for (i32 step = -8 * i32(Warp::maximum(byte)); step < 256; step++) {
            if (step == 0) first = x, x = ring.one();
            if (step >= 0 && call.index < batch.count) tabulated<Spread>(batch, byte, step) = x;
            x = select(step >= -8 * byte, ring.multiply(x, first, step < 0), x);
        }
    });
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Ring<N, MontgomeryRing<N>> ring(nonzero_magnitude<N>(call.operand(MODULUS_OPERAND)));
        Operand exponent = call.operand(EXPONENT_OPERAND);
        u32 bytes = Warp::maximum(larger(exponent.bit_length() + 7, 8) / 8);
        N x = tabulated<N>(batch, 0, exponent.word(0) % 256);
        ROLLED for (u32 byte = 1; byte <= bytes; byte++) {
            N factor = N::of(1);
            if (byte < bytes) factor = tabulated<N>(batch, byte, exponent.word_at_bit(8 * byte) % 256);
            x = ring.multiply(x, factor, false);
        }
        finish_powm(call, x);
    });
}

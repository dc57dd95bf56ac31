// mpz_mod, mpz_divexact and the tdiv, fdiv and cdiv families, for a divisor of up to WORDS * LANES words
// and a dividend of any length.
#include "division.cuh"
#include "rounding.cuh"

using N = Number<WORDS, LANES>;

// A result that arrives word by word from the top. The group's bottom lane writes it all.
class Quotient {
  public:
    DEVICE Quotient(const Column &column, u32 index, bool wanted)
        : size(column.sizes + index), chunks(column.chunks + index * column.stride),
          writes(wanted && N::Team::is_bottom()) {}

    DEVICE void put(u32 i, u32 word) {
        chunk = {{word, chunk.words[0], chunk.words[1], chunk.words[2]}};
        if (word) length = larger(length, i + 1);
        if (writes && length && i % 4 == 0) chunks[i / 4] = chunk;
    }

    DEVICE void finish(bool incremented, bool negative, bool declined) {
        if (!writes) return;
        if (incremented) increment();
        i32 limbs = (length + 1) / 2;
        *size = declined ? DECLINED : negative ? -limbs : limbs;
    }

  private:
    DEVICE void increment() {
        u32 *words = reinterpret_cast<u32 *>(chunks);
        ROLLED for (u32 i = 0; i < length; i++) {
            if (++words[i]) return;
        }
        if (length % 4 == 0) chunks[length / 4] = Chunk{};
        words[length++] = 1;
    }

    i32 *size;
    Chunk *chunks, chunk{};
    bool writes;
    u32 length = 0; // In words.
};

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    Division division{batch.option};
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand dividend = call.operand(0), divisor = call.operand(1);
        bool negative = dividend.is_negative(), declined = dividend.declined() || divisor.is_zero();
        Quotient quotient(batch.results[0], call.index,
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

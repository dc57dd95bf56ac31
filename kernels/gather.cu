// Copies the rows of a table, operand 0, that the indices in operand 1 name. The batch's option is the
// table's length, and an index outside it is declined.
#include "operand.cuh"

using N = Number<WORDS, LANES>;

extern "C" __global__ void __launch_bounds__(THREADS) run(Batch batch) {
    for_each_call<N>(batch, [&](Call<N> call) {
        Operand index = call.operand(1);
        bool outside = index.is_negative() || index.bit_length() > 32 || index.word(0) >= batch.option;
        Operand x(batch.operands[0], outside ? 0 : index.word(0));
        Result<N> result = call.result(0);
        for (u32 digit = 0; digit * N::LENGTH < x.length(); digit++) result.append(x.number<N>(digit));
        result.finish(x.is_negative(), outside);
    });
}

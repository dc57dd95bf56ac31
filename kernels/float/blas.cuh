// What the host hands to float/blas.cu. Every BLAS routine is made of launches of one sum:
//
//     s = start(i, j); for k < terms { mpf_mul(t, left(i, j, k), right(i, j, k)); mpf_add(s, s, t); }
//     result(i, j) = s;
//
// for all i < rows and j < columns, with s and t at the given precision.
#pragma once
#include "batch.cuh"

// Floats of an array. The pointers are those of element (0, 0, 0), and element (i, j, k) lies
// i * row_step + j * column_step + k * term_step numbers from it. None is DECLINED.
struct View {
    i32 *sizes; // Null for a view that is absent.
    Chunk *chunks;
    u32 stride; // In chunks.
    i32 row_step, column_step, term_step;
};

struct Sums {
    View start; // Zero if absent. At most precision + 1 limbs of mantissa.
    View left;  // Of any length.
    View right; // Of any length. If absent, t is `left` itself, which is then no longer than a start.
    // Its stride holds precision + 2 limbs. An element may lie on inputs that no other element reads.
    View result;
    u32 rows, columns, terms; // rows * columns < 2^31
    u32 precision;            // As _mp_prec.
};

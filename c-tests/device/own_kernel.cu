// Kernels of the program's own that call GMP, beside the host's GMP in the same file.

// The header must leave the program's names alone.
#define DEVICE 7
using u32 = char;

// A release build must still name the cause of a failure.
#define NDEBUG

#include <gmpgpu/device.cuh>

#include "../map/common.h"

static_assert(DEVICE == 7);

#ifdef __NVCC__
template <class Kernel, class... Arguments>
void launch(Kernel kernel, unsigned blocks, unsigned threads, Arguments... arguments) {
    kernel<<<blocks, threads>>>(arguments...);
}
#endif

enum { BLOCKS = 3, THREADS = 50, COUNT = BLOCKS * THREADS, PRECISION = 256 };

// One text for both sides.
#define HORNER(y, x, index)                                                                                  \
    mpf_init2(y, PRECISION), mpf_init(term);                                                                 \
    for (unsigned k = 1; k < 4 + index % 5; k++) {                                                           \
        mpf_set_ui(term, k), mpf_div_ui(term, term, 3);                                                      \
        mpf_mul(y, y, x), mpf_add(y, y, term);                                                               \
    }                                                                                                        \
    if (mpf_sgn(y) > 0) mpf_sqrt(y, y)

__global__ void evaluate(gmpgpu_column ys, gmpgpu_column xs) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    gmpgpu::mpf_t x, y, term;
    mpf_init2(x, PRECISION);
    mpf_load(x, xs, index);
    HORNER(y, x, index);
    mpf_store(ys, index, y);
    mpf_clears(x, y, term, NULL);
}

TEST(floats_have_gmps_bits) {
    mpf_t x[COUNT], found[COUNT], y, term;
    for (int i = 0; i < COUNT; i++) {
        mpf_init2(x[i], PRECISION), mpf_init2(found[i], PRECISION);
        mpf_sqrt_ui(x[i], i), mpf_sub_ui(x[i], x[i], 5);
    }
    gmpgpu_fvec *v = gmpgpu_fvec_new(PRECISION);
    OK(gmpgpu_fvec_set_mpf(v, x[0], COUNT));
    gmpgpu_column xs, ys = gmpgpu::float_column(COUNT, PRECISION);
    OK(gmpgpu::get_column(xs, v));
    launch(evaluate, BLOCKS, THREADS, ys, xs);
    OK(gmpgpu::set_vector(v, ys));
    OK(gmpgpu_fvec_get_mpf(found[0], v));
    for (unsigned i = 0; i < COUNT; i++) {
        HORNER(y, x[i], i);
        CHECK_THAT(is_same_float(found[i], y), "element %u", i);
    }
    cudaFree(xs.memory), cudaFree(ys.memory);
}

__global__ void square_if_odd(gmpgpu_column column, int times) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    gmpgpu::mpz_t x;
    mpz_init(x);
    mpz_load(x, column, index);
    for (; times > 0 && mpz_odd_p(x) && mpz_cmp_si(x, -1); times--) mpz_mul(x, x, x);
    mpz_store(column, index, x);
}

static mpz_t *x;
static gmpgpu_vec *v;

static int square(size_t room, int times) {
    gmpgpu_column column;
    x = integers(COUNT, 300), v = gmpgpu_vec_new();
    OK(gmpgpu_vec_set_mpz(v, x[0], COUNT));
    OK(gmpgpu_vec_neg(v, v));
    OK(gmpgpu::get_column(column, v, room));
    launch(square_if_odd, BLOCKS, THREADS, column, times);
    return gmpgpu::set_vector(v, column);
}

TEST(integers_change_in_place_and_make_an_ordinary_vector) {
    OK(square(600, 1));
    OK(gmpgpu_vec_add(v, v, v));
    mpz_t *found = integers(COUNT, 0);
    OK(gmpgpu_vec_get_mpz(found[0], v));
    for (int i = 0; i < COUNT; i++) {
        mpz_neg(x[i], x[i]);
        if (mpz_odd_p(x[i]) && mpz_cmp_si(x[i], -1)) mpz_mul(x[i], x[i], x[i]);
        mpz_add(x[i], x[i], x[i]);
        CHECK_THAT(!mpz_cmp(found[i], x[i]), "element %d", i);
    }
}

static void outgrow_the_column(void) { CHECK(square(0, 1) == GMPGPU_ERROR_DEVICE); }
static void outgrow_the_width(void) { CHECK(square(4096, 2) == GMPGPU_ERROR_DEVICE); }

TEST(overflow_is_reported) {
    CHECK(count_of("a number outgrew", output_of(outgrow_the_column).output));
    CHECK(count_of("a number outgrew", output_of(outgrow_the_width).output));
}

TEST(a_column_with_an_impossible_size_is_refused) {
    gmpgpu_column column = gmpgpu::integer_column(1, 128);
    int size = -3;
    cudaMemcpy(static_cast<char *>(column.memory) + 16, &size, sizeof size, cudaMemcpyDefault);
    v = gmpgpu_vec_new();
    CHECK(gmpgpu::set_vector(v, column) == GMPGPU_ERROR_ARGUMENT && gmpgpu_vec_length(v) == 0);
}

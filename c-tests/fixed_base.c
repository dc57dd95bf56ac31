/* The table of a fixed base: it is kept from call to call, never serves another base, and gives way to
 * vectors. */

#include <stdlib.h>

#include "harness/vector.h"

/* A table repays itself at once only in a call that fills the card. */
enum { ON_A_GPU = 200000, ELSEWHERE = 3000, PRIME = 1000003 };

static int rows(void) {
    return strncmp(gmpgpu_backend(), "cuda", 4) || strstr(gmpgpu_backend(), "Emulated") ? ELSEWHERE
                                                                                        : ON_A_GPU;
}

static long launches(void) {
    gmpgpu_stats stats;
    gmpgpu_get_stats(&stats);
    return stats.launches;
}

static uint64_t power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    uint64_t x = 1;
    for (; exponent; exponent /= 2, base = base * base % modulus) x = exponent % 2 ? x * base % modulus : x;
    return x;
}

/* Raises the base to exponents of so many limbs, and returns the launches that took. */
static long raise_to(int limbs, uint64_t base, uint64_t modulus) {
    static uint64_t exponents[2 * ON_A_GPU], found[ON_A_GPU];
    int count = rows();
    for (int i = 0; i < limbs * count; i++) exponents[i] = (i + 1) * 0x9e3779b97f4a7c15;
    gmpgpu_vec *g = constant(base), *m = constant(modulus), *e = gmpgpu_vec_new();
    CHECK_OK(gmpgpu_vec_set_bytes(e, exponents, count, 8 * limbs, false));
    long before = launches();
    CHECK_OK(gmpgpu_vec_powm(e, g, e, m));
    long taken = launches() - before;
    CHECK_OK(gmpgpu_vec_get_bytes(found, e, 8, false));
    uint64_t raised = power(power(base, 1ul << 32, modulus), 1ul << 32, modulus);
    for (int i = 0; i < count; i++) {
        uint64_t high = limbs == 2 ? power(raised, exponents[2 * i + 1], modulus) : 1;
        CHECK_THAT(found[i] == high * power(base, exponents[limbs * i], modulus) % modulus, "element %d", i);
    }
    gmpgpu_vec_free(g), gmpgpu_vec_free(m), gmpgpu_vec_free(e);
    return taken;
}

/* The launches of a call that finds its table. */
static long settle(int limbs, uint64_t base, uint64_t modulus) {
    long first = raise_to(limbs, base, modulus), fewest = first;
    for (int call = 0; call < 3; call++) {
        long taken = raise_to(limbs, base, modulus);
        if (taken < fewest) fewest = taken;
    }
    CHECK_THAT(!backend_is("cuda") || fewest < first, "%ld launches each time", first);
    return fewest;
}

TEST(each_base_and_modulus_and_each_longer_exponent_gets_a_table_that_is_kept) {
    settle(1, 2, PRIME), settle(1, 3, PRIME), settle(1, 2, PRIME + 1), settle(2, 2, PRIME);
    raise_to(1, 2, PRIME), raise_to(1, 3, PRIME);
    if (!backend_is("auto")) check_where_vectors_ran(18 * rows());
}

TEST(tables_give_way_to_a_vector_that_needs_their_memory) {
    enum { MEMORY = 64 << 20, ROWS = (MEMORY - (16 << 10)) / 20 };
    setenv("GMPGPU_MEMORY", "67108864", true);
    long with_table = settle(2, 2, PRIME);
    uint64_t *zeros = calloc(ROWS, sizeof *zeros);
    gmpgpu_vec_free(vector_of(zeros, ROWS));
    free(zeros);
    CHECK(!backend_is("cuda") || raise_to(2, 2, PRIME) > with_table);
}

/* What gmp.h compiles into its caller, on pending values. Also built with the system's gmp.h included first.
 */

#include "harness/queue.h"

static const char *const samples[] = {
    "0", "1", "-1", "6", "-49", "49", "65536", "4294967296", "18446744073709551616"};
enum { SAMPLES = sizeof samples / sizeof *samples };

/* `expression` has the same value when `half` of `q` is pending as when it is ready. `z` is the numerator. */
#define CHECK_READER(half, expression)                                                                       \
    for (int sample = 0; sample < SAMPLES; sample++) {                                                       \
        mpq_t q, other;                                                                                      \
        mpq_inits(q, other, NULL);                                                                           \
        mpz_ptr z = mpq_numref(q), w = mpq_numref(other);                                                    \
        unsigned long values[2];                                                                             \
        for (int pending = 0; pending < 2; pending++) {                                                      \
            mpz_set_str(z, samples[sample], 10);                                                             \
            mpz_set_ui(mpq_denref(q), 5);                                                                    \
            if (pending) make_pending(half(q)), make_pending(w);                                             \
            values[pending] = (expression);                                                                  \
        }                                                                                                    \
        CHECK_THAT(values[0] == values[1], "%s on %s", #expression, samples[sample]);                        \
        mpq_clears(q, other, NULL);                                                                          \
    }
#define CHECK_Z(expression) CHECK_READER(mpq_numref, expression)
#define CHECK_Q(expression) CHECK_READER(mpq_numref, expression) CHECK_READER(mpq_denref, expression)

static unsigned long digest(mpq_srcptr q) {
    return mpz_fdiv_ui(mpq_numref(q), 1000003) << 32 | mpz_fdiv_ui(mpq_denref(q), 1000003);
}

QUEUE_TEST(macros_wait) {
    CHECK_Z(mpz_sgn(z));
    CHECK_Z(mpz_odd_p(z));
    CHECK_Z(mpz_even_p(z));
    CHECK_Z(mpz_cmp_ui(z, 0));
    CHECK_Z(mpz_cmp_si(z, 0));
    CHECK_Q(mpq_sgn(q));
    CHECK_Q(mpq_cmp_ui(q, 0, 1));
    CHECK_Q(mpq_cmp_si(q, 0, 1));
    CHECK_Q(mpq_cmp_ui(q, 1, 1));
}

QUEUE_TEST(inline_readers_wait) {
    CHECK_Z(mpz_fits_uint_p(z));
    CHECK_Z(mpz_fits_ulong_p(z));
    CHECK_Z(mpz_fits_ushort_p(z));
    CHECK_Z(mpz_get_ui(z));
    CHECK_Z(mpz_getlimbn(z, 0));
    CHECK_Z(mpz_getlimbn(z, 1));
    CHECK_Z(mpz_perfect_square_p(z));
    CHECK_Z(mpz_popcount(z));
    CHECK_Z(mpz_size(z));
}

QUEUE_TEST(inline_writers_wait) {
    CHECK_Z((mpz_abs(z, z), digest(q)));
    CHECK_Z((mpz_neg(z, z), digest(q)));
    CHECK_Z((mpz_abs(w, z), digest(other)));
    CHECK_Z((mpz_neg(w, z), digest(other)));
    CHECK_Q((mpz_set_q(w, q), digest(other)));
    CHECK_Q((mpq_abs(q, q), digest(q)));
    CHECK_Q((mpq_neg(q, q), digest(q)));
    CHECK_Q((mpq_abs(other, q), digest(other)));
    CHECK_Q((mpq_neg(other, q), digest(other)));
}

QUEUE_TEST(reader_called_through_a_pointer_waits) {
    size_t (*const size)(mpz_srcptr) = mpz_size;
    CHECK_Z(size(z));
}

QUEUE_TEST(fields_follow_a_read_by_a_function_that_gmp_h_calls_pure) {
    mpz_t z;
    init_pending(z, -6);
    __mpz_struct token = *z;
    int order = mpz_cmp_si(z, -7);
    CHECK(z->_mp_size == -1 && z->_mp_d != token._mp_d && order > 0);
    mpz_clear(z);
}

QUEUE_TEST(the_sign_of_a_float_waits) {
    mpf_t f;
    mpf_init(f);
    for (int sign = -1; sign <= 1; sign++) {
        mpf_set_si(f, sign);
        make_pending_float(f);
        CHECK(mpf_sgn(f) == sign);
    }
    mpf_clear(f);
}

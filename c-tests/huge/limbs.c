/* The hooked mpn functions beside GMP's. All operands and results lie in one array, so that a write
   outside the results shows. */

#include <string.h>

#include "common.h"

enum { ROOM = 200, A = 1, B = A + ROOM, Q = B + ROOM, R = Q + 2 * ROOM, LIMBS = R + ROOM };
static mp_limb_t ours[LIMBS], theirs[LIMBS];

/* The arguments name the array as m. */
#define BOTH(function, keep_ours, keep_theirs, ...)                                                          \
    do {                                                                                                     \
        mp_limb_t *m = memcpy(theirs, ours, sizeof ours);                                                    \
        keep_theirs REAL(function)(__VA_ARGS__);                                                             \
        m = ours;                                                                                            \
        ON_DEVICE(1, keep_ours function(__VA_ARGS__));                                                       \
    } while (0)

static mp_limb_t found, expected;

static void check_limbs(void) {
    CHECK(found == expected);
    for (int i = 0; i < LIMBS; i++) CHECK_THAT(ours[i] == theirs[i], "limb %d differs", i);
}

#define COMPARE(function, ...)                                                                               \
    BOTH(function, , , __VA_ARGS__);                                                                         \
    check_limbs()
#define CALL(function, ...) BOTH(function, found =, expected =, __VA_ARGS__)

static void put(int place, long limbs) {
    mpz_t z;
    mpz_init(z);
    draw(z, limbs);
    memcpy(ours + place, mpz_limbs_read(z), limbs * sizeof *ours);
    mpz_clear(z);
}

static void start(long a_limbs, long b_limbs) {
    memset(ours, 0x5a, sizeof ours);
    put(A, a_limbs), put(B, b_limbs);
}

/* What GMP may use as scratch, we leave alone. */
static void pardon(int from, int to) { memcpy(theirs + from, ours + from, (to - from) * sizeof *ours); }

HUGE_TEST(products_pad_factors_with_leading_zeros) {
    for (int round = 0; round < 24; round++) {
        long n = 2 + below(50), longer = n + below(50), zeros = round % 3;
        start(longer, n);
        memset(ours + A + longer, 0, zeros * sizeof *ours), memset(ours + B + n, 0, zeros * sizeof *ours);
        CALL(mpn_mul, m + Q, m + A, longer + zeros, m + B, n + zeros);
        check_limbs();
        CALL(mpn_mul, m + Q, m + A, longer, m + (ours[A + n - 1] ? A : B), n);
        check_limbs();
        COMPARE(mpn_mul_n, m + Q, m + B, m + A + longer - n, n + zeros);
        COMPARE(mpn_sqr, m + Q, m + B, n + zeros);
    }
}

HUGE_TEST(remainders_may_replace_their_dividends) {
    for (int round = 0; round < 24; round++) {
        long divisor = 4 + below(60), dividend = divisor + 4 + below(90), fraction = round % 3 * 7;
        start(dividend, divisor);
        if (round % 4 == 3) ours[A + dividend++] = 0;
        COMPARE(mpn_tdiv_qr, m + Q, m + R, 0, m + A, dividend, m + B, divisor);
        COMPARE(mpn_tdiv_qr, m + Q, m + A, 0, m + A, dividend, m + B, divisor);

        start(dividend, divisor);
        ours[B + divisor - 1] |= 1ul << 63;
        CALL(mpn_divrem, m + (round % 2 || fraction ? Q : A + divisor), fraction, m + A, dividend, m + B,
             divisor);
        check_limbs();
    }
}

HUGE_TEST(roots_report_their_rests) {
    for (int round = 0; round < 18; round++) {
        long half = 7 + below(60), n = 2 * half - round % 2;
        start(n, half);
        if (round % 6 == 0) ours[B + half - 1] |= 1ul << 40, REAL(mpn_sqr)(ours + A, ours + B, half);
        CALL(mpn_sqrtrem, m + Q, NULL, m + A, n);
        found = !found, expected = !expected;
        check_limbs();
        int rest = round % 4 < 2 ? R : A;
        CALL(mpn_sqrtrem, m + Q, m + rest, m + A, n);
        pardon(rest + found, rest + n);
        check_limbs();
    }
}

HUGE_TEST(digits_are_values_in_any_base) {
    static const int bases[] = {7, 10, 62, 100, 255};
    for (int round = 0; round < 10; round++) {
        long n = 20 + below(100);
        int base = bases[round % COUNT(bases)];
        start(n, 1);
        CALL(mpn_get_str, (unsigned char *)(m + Q), base, m + A, n);
        pardon(A, A + n + 1);
        check_limbs();
        long digits = found;
        CALL(mpn_set_str, m + R, (unsigned char *)(m + Q), digits, base);
        pardon(R + found, R + found + 1);
        check_limbs();
    }
}

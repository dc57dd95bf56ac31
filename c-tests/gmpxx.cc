// GMP's C++ classes on pending values: they copy structs and touch fields behind the library's back.

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

#include "harness/queue.h"

#include <gmpxx.h>

namespace {

// Returning by value constructs in place, so the destination does not move.
mpz_class pending(long value) {
    mpz_class z = value;
    make_pending(z.get_mpz_t());
    return z;
}

mpq_class pending(long numerator, long denominator) {
    mpq_class q(numerator, denominator);
    make_pending(q.get_num_mpz_t());
    make_pending(q.get_den_mpz_t());
    return q;
}

mpf_class pending_float(double value) {
    mpf_class f(value, 256);
    make_pending_float(f.get_mpf_t());
    return f;
}

} // namespace

QUEUE_TEST(expressions_wait) {
    CHECK(pending(6) * pending(7) + 1 == 43);
    CHECK(-pending(5) == -5 && abs(pending(-5)) == 5 && sgn(pending(-5)) == -1);
    CHECK(pending(0) == 0 && pending(-1) < 0 && pending(3) < 3.5);
    CHECK(pending(8).get_ui() == 8 && !pending(-8).fits_ulong_p() && pending(8).get_str(2) == "1000");
    CHECK(pending(1, 2) + pending(1, 3) == mpq_class(5, 6) && -pending(1, 2) < 0);
    CHECK(mpf_class(pending(3)) / pending(3, 2) == 2);
}

QUEUE_TEST(conversion_to_bool_waits) {
    CHECK(!pending(0) && pending(2));
    CHECK(!pending(0, 1) && pending(1, 2));
}

QUEUE_TEST(assigning_zero_does_not_wait) {
    mpz_class assigned = pending(5), multiplied = pending(5), other = 3, kept = pending(5);
    assigned = 0;
    multiplied = other * 0;
    CHECK(stats().flushes == 0);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    CHECK(assigned == 0 && multiplied == 0 && kept == 5);
}

QUEUE_TEST(streams_wait_and_overwrite) {
    std::ostringstream out;
    out << pending(-12) << ' ' << std::hex << pending(255, 16);
    CHECK(out.str() == "-12 ff/10");

    mpz_class z = pending(1);
    mpq_class fraction = pending(1, 2), whole = pending(1, 2);
    std::istringstream("34 5/6 7") >> z >> fraction >> whole;
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    CHECK(z == 34 && fraction == mpq_class(5, 6) && whole == 7);
}

QUEUE_TEST(moves_and_swaps_carry_pending_values) {
    mpz_class a = pending(1), b = pending(2), c = pending(3), ready = 4;
    mpz_class moved = std::move(a), copied = b;
    swap(c, ready);
    b = pending(5);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    CHECK(moved == 1 && copied == 2 && c == 4 && ready == 3 && b == 5);

    mpq_class p = pending(1, 2), q = pending(3, 4);
    swap(p, q);
    mpq_class r = std::move(p);
    CHECK(r == mpq_class(3, 4) && q == mpq_class(1, 2));
}

QUEUE_TEST(containers_grow_and_sort_pending_values) {
    std::vector<mpz_class> values;
    std::map<mpz_class, int> index;
    for (int i = 0; i < 50; i++) values.push_back(pending(i * 7 % 50));
    std::reverse(values.begin(), values.end());
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    std::sort(values.begin(), values.end());
    for (int i = 0; i < 5; i++) index[pending(i)] = i;
    for (int i = 0; i < 50; i++) CHECK(values[i] == i);
    CHECK(index.at(pending(3)) == 3);
}

QUEUE_TEST(floats_move_without_waiting_and_wait_to_be_read) {
    std::vector<mpf_class> values;
    values.reserve(20); // Growing would copy, and so read.
    for (int i = 0; i < 20; i++) values.push_back(pending_float(i - 0.5));
    mpf_class ready(7, 64);
    swap(values[3], ready);
    CHECK(stats().flushes == 0 && ready.get_prec() == 256);
    CHECK(sgn(values[0]) == -1 && values[1] * values[2] == 0.75 && values[3] == 7 && ready == 2.5);
    CHECK(!pending_float(0) && -pending_float(2) == -2 && mpz_class(pending_float(9.5)) == 9);

    std::ostringstream out;
    out << pending_float(-1.25);
    mpf_class read = pending_float(1);
    std::istringstream("2.5") >> read;
    CHECK(gmpgpu_flush() == GMPGPU_OK && out.str() == "-1.25" && read == 2.5);
}

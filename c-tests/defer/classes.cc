// GMP's C++ classes under defer. All that holds for queued values does too; one unit compiles faster than
// two.

#include "../gmpxx.cc"

namespace {

bool is_pending(const mpz_class &z) { return gmpgpu_is_tagged(z.get_mpz_t()); }
bool is_pending(const mpf_class &f) { return is_pending_float(f.get_mpf_t()); }

template <class Number> Number square_less_one(Number x) { return x * x - 1; }

// Growing moves an integer and copies a float.
template <class Number> void grow_and_sort() {
    std::vector<Number> values;
    for (int i = 0; i < 50; i++) values.push_back(square_less_one<Number>(i * 7 % 50));
    CHECK(stats().flushes == 0 && is_pending(values.front()) && is_pending(values.back()));
    std::sort(values.begin(), values.end());
    for (int i = 0; i < 50; i++) CHECK(values[i] == i * i - 1);
}

} // namespace

QUEUE_TEST(integers_are_returned_stored_and_sorted) { grow_and_sort<mpz_class>(); }
QUEUE_TEST(floats_are_returned_stored_and_sorted) { grow_and_sort<mpf_class>(); }

QUEUE_TEST(expressions_and_copies_are_deferred) {
    mpz_class a = 6, z = (a * a + abs(-a)) % (a + 4), copy = z;
    mpf_class b(9, 128), f = sqrt(b) / 2 - b, float_copy = f;
    mpq_class q = mpq_class(1, 2) + z;
    CHECK(is_pending(copy) && is_pending(float_copy) && is_pending(q.get_num()) && stats().flushes == 0);
    CHECK(copy == 2 && float_copy == -7.5 && q == mpq_class(5, 2));
}

// gmpxx.h negates these in a temporary whose limbs are on the stack.
QUEUE_TEST(negative_words_are_operands) {
    volatile long word = -4;
    CHECK((pending(13) & word) == 12 && (pending(1) | word) == -3 && pending(1, 2) * word == -2);
}

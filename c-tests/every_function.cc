// Generated from the library's table: checks each row against gmp.h's prototype, and calls each function
// that takes a number with a pending value in every position, beside the system's GMP.

#include <cstdarg>
#include <cstdio>
#include <obstack.h>

#include <array>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "harness/queue.h"

// Exported, but not declared by every gmp.h.
extern "C" {
int __gmpz_prevprime(mpz_ptr, mpz_srcptr);
int __gmpz_legendre(mpz_srcptr, mpz_srcptr);
int __gmp_doprnt_mpf2(const void *, void *, const void *, const char *, mpf_srcptr);
}

namespace {

enum Kind { NotNumber, Z, Q, F };
enum Role {
    Other,
    Read,
    Write,
    Both,
    Init,
    Precision,
    Swap,
    Clear,
    ClearList,
    Printf,
    Scanf,
    Vprintf,
    Vscanf
};
constexpr int max_arguments = 8;

struct Operand {
    Role role;
    Kind kind;
    Operand(Role role = Other, Kind kind = NotNumber) : role(role), kind(kind) {}
};

struct Parameter {
    Kind kind;
    bool constant, text;
};

template <class T, class... Candidates> constexpr bool is = (std::is_same_v<T, Candidates> || ...);

template <class T> Parameter describe() {
    Kind kind = is<T, mpz_ptr, mpz_srcptr>   ? Z
                : is<T, mpq_ptr, mpq_srcptr> ? Q
                : is<T, mpf_ptr, mpf_srcptr> ? F
                                             : NotNumber;
    return {kind, is<T, mpz_srcptr, mpq_srcptr, mpf_srcptr>, is<T, const char *>};
}

// Large operands share factors and come with valid text; small ones are coprime and come with invalid
// text. Between them, each function that can fail and leave its destination alone does both.
enum Sample { Large, Small };

// Something for every argument of a call to point at. Argument `i` uses the numbers at `slot[i]`.
struct World {
    std::string name;
    Sample sample;
    std::array<int, max_arguments> slot{0, 1, 2, 3, 4, 5, 6, 7};
    mpz_t z[max_arguments];
    mpq_t q[max_arguments];
    mpf_t f[max_arguments];
    gmp_randstate_t random;
    mp_limb_t words[8] = {11, 22, 33};
    char buffer[512] = {}, file[512] = {};
    FILE *stream;

    World(const std::string &name, Sample sample) : name(name), sample(sample) {
        static const unsigned long primes[max_arguments] = {1009, 211, 101, 59, 31, 17, 13, 7};
        for (int i = 0; i < max_arguments; i++) {
            mpz_init_set_ui(z[i], primes[i]);
            if (sample == Large) mpz_ui_pow_ui(z[i], 3, 200 - 20 * i);
            mpq_init(q[i]);
            mpz_set(mpq_numref(q[i]), z[i]);
            mpz_add_ui(mpq_denref(q[i]), z[i], 2);
            mpf_init_set_d(f[i], 1234.5 + i);
        }
        gmp_randinit_lc_2exp_size(random, 32);
        std::strcpy(file, text());
        if (name == "__gmpz_inp_raw") std::memcpy(file, "\0\0\0\1\7", 5);
        stream = fmemopen(file, sample == Small && name == "__gmpz_inp_raw" ? 2 : sizeof file, "r+");
    }

    ~World() {
        for (int i = 0; i < max_arguments; i++) mpz_clear(z[i]), mpq_clear(q[i]), mpf_clear(f[i]);
        gmp_randclear(random);
        std::fclose(stream);
    }

    const char *text() const { return sample == Large ? "1234 " : "x"; }

    template <class T> T argument(int i) {
        if constexpr (is<T, mpz_ptr, mpz_srcptr>) return z[slot[i]];
        if constexpr (is<T, mpq_ptr, mpq_srcptr>) return q[slot[i]];
        if constexpr (is<T, mpf_ptr, mpf_srcptr>) return f[slot[i]];
        if constexpr (is<T, __gmp_randstate_struct *>) return random;
        if constexpr (is<T, FILE *>) return stream;
        if constexpr (is<T, const char *>) return text();
        if constexpr (is<T, char *, void *>) return buffer;
        if constexpr (is<T, const void *, mp_srcptr, size_t *, long *>) return reinterpret_cast<T>(words);
        // An int is a word order in import and export, and a base or a count elsewhere.
        if constexpr (is<T, int>) return name.find("port") != name.npos ? 1 : 10;
        if constexpr (is<T, long>) return 1;
        if constexpr (is<T, unsigned long, double>) return 3;
        fail(__FILE__, __LINE__, "%s: no sample for argument %d", name.c_str(), i);
    }

    std::string contents() {
        std::fflush(stream);
        std::string all = std::to_string(gmp_urandomb_ui(random, 32)) + " " + std::to_string(words[0]);
        for (int i = 0; i < max_arguments; i++) {
            char line[4096];
            gmp_snprintf(line, sizeof line, "\n%Zd %Qd %Fa", z[i], q[i], f[i]);
            all += line;
        }
        return all + std::string(buffer, sizeof buffer) + std::string(file, sizeof file);
    }
};

struct Row {
    std::string name;
    std::vector<Operand> operands;
    std::vector<Parameter> parameters;
    // Returns the function's result as text. Empty for a variadic function.
    std::function<std::string(void *function, World &)> call;
};

template <class R, class... A, size_t... I>
std::string call_with(R (*function)(A...), [[maybe_unused]] World &world, std::index_sequence<I...>) {
    auto call = [&] { return function(world.argument<A>(I)...); };
    if constexpr (std::is_arithmetic_v<R>)
        return std::to_string(call());
    else if constexpr (is<R, mp_srcptr>)
        return std::to_string(*call());
    else
        return call(), "";
}

template <class R, class... A> Row row(const char *name, std::vector<Operand> operands, R (*)(A...)) {
    return {name, operands, {describe<A>()...}, [](void *function, World &world) {
                return call_with(reinterpret_cast<R (*)(A...)>(function), world,
                                 std::index_sequence_for<A...>());
            }};
}

template <class R, class... A> Row row(const char *name, std::vector<Operand> operands, R (*)(A..., ...)) {
    return {name, operands, {describe<A>()...}, nullptr};
}

std::vector<Row> table() {
#define Read(kind) Operand(Read, kind)
#define Write(kind) Operand(Write, kind)
#define Both(kind) Operand(Both, kind)
#define Init(kind) Operand(Init, kind)
#define Precision(kind) Operand(Precision, kind)
#define Swap(kind) Operand(Swap, kind)
#define Clear(kind) Operand(Clear, kind)
#define ClearList(kind) Operand(ClearList, kind)
#define ROW(name, ...) rows.push_back(row(#name, {__VA_ARGS__}, static_cast<decltype(&name)>(nullptr)));
    std::vector<Row> rows;
#include "rows.inc"
    return rows;
}

// Argument `index` is pending, or the `half` of it that is; it is also passed as argument `alias`.
struct Trial {
    const Row &row;
    Sample sample;
    int index, half, alias;

    mpz_ptr integer(World &world) const {
        if (row.operands[index].kind == Z) return world.z[index];
        return half ? mpq_denref(world.q[index]) : mpq_numref(world.q[index]);
    }

    bool is_float() const { return row.operands[index].kind == F; }

    bool is_pending(World &world) const {
        return is_float() ? is_pending_float(world.f[index]) : gmpgpu_is_tagged(integer(world));
    }

    void initialise(World &world) const {
        Kind kind = row.operands[index].kind;
        kind == Z   ? mpz_init(world.z[index])
        : kind == Q ? mpq_init(world.q[index])
                    : mpf_init(world.f[index]);
    }

    std::string run(void *function, bool with_pending) const {
        World world(row.name, sample);
        world.slot[alias] = index;
        Operand operand = row.operands[index];
        if (with_pending) is_float() ? make_pending_float(world.f[index]) : make_pending(integer(world));

        uint64_t waits = stats().flushes;
        FILE *standard_output = std::exchange(stdout, world.stream);
        std::string result = row.call(function, world);
        stdout = standard_output;
        if (operand.role != Read && operand.role != Both && alias == index)
            CHECK_THAT(stats().flushes == waits, "%s waited for a value that it does not read",
                       row.name.c_str());

        if (operand.role == Clear) initialise(world);
        if (operand.role != Swap && operand.role != Precision)
            CHECK_THAT(!is_pending(world), "%s left a token", row.name.c_str());
        static const std::set<std::string> unrepeatable{"__gmpz_limbs_write", "__gmpz_random",
                                                        "__gmpz_random2", "__gmpf_random2"};
        if (unrepeatable.count(row.name)) mpz_set_ui(world.z[0], 0), mpf_set_ui(world.f[0], 0);
        return result + " " + world.contents();
    }

    void compare(void *real) const {
        std::string expected = run(real, false), found = run(dlsym(RTLD_DEFAULT, row.name.c_str()), true);
        CHECK_THAT(found == expected,
                   "%s, argument %d (half %d, also passed as %d) pending, gave\n%s\nfor\n%s",
                   row.name.c_str(), index, half, alias, found.c_str(), expected.c_str());
    }
};

// An argument may be passed once, or as a destination and an input.
bool may_alias(const Row &row, size_t index, size_t alias) {
    Operand first = row.operands[index], second = row.operands[alias];
    return index == alias ||
           ((first.role == Write || first.role == Both) && second.role == Read && first.kind == second.kind);
}

int try_every_position(const Row &row, void *real) {
    int trials = 0, count = row.operands.size();
    for (int index = 0; index < count; index++) {
        Operand operand = row.operands[index];
        int halves = operand.role == Init || operand.kind == NotNumber ? 0 : operand.kind == Q ? 2 : 1;
        for (int half = 0; half < halves; half++)
            for (int alias = 0; alias < count; alias++)
                for (Sample sample : {Large, Small})
                    if (may_alias(row, index, alias))
                        Trial{row, sample, index, half, alias}.compare(real), trials++;
    }
    return trials;
}

} // namespace

TEST(roles_agree_with_the_prototypes) {
    for (Row &row : table()) {
        CHECK_THAT(row.operands.size() <= row.parameters.size(), "%s has too many roles", row.name.c_str());
        row.operands.resize(row.parameters.size());
        for (size_t i = 0; i < row.parameters.size(); i++) {
            auto [role, kind] = row.operands[i];
            Parameter parameter = row.parameters[i];
            bool agrees = kind == parameter.kind &&
                          (kind == NotNumber || role == Precision || (role == Read) == parameter.constant);
            if (role == Printf || role == Scanf)
                agrees = parameter.text && i + 1 == row.parameters.size() && !row.call;
            if (role == Vprintf || role == Vscanf) agrees = parameter.text && i + 2 == row.parameters.size();
            CHECK_THAT(agrees, "argument %zu of %s has the wrong role", i, row.name.c_str());
        }
    }
}

QUEUE_TEST(every_function_accepts_a_pending_value_in_every_position) {
    // NVRTC keeps the `stdout` that it finds when it is loaded, so that must not be a trial's.
    gmpgpu_backend();
    void *gmp = dlopen("libgmp.so.10", RTLD_LAZY);
    int tried = 0;
    for (const Row &row : table()) {
        void *real = dlsym(gmp, row.name.c_str());
        CHECK_THAT(real || row.name == "__gmpz_prevprime", "GMP has no %s", row.name.c_str());
        CHECK(real != dlsym(RTLD_DEFAULT, row.name.c_str()));
        // Only libgmpxx can make its arguments; the tests of streams cover it.
        if (real && row.call && row.name != "__gmp_doprnt_mpf2") tried += try_every_position(row, real) > 0;
    }
    CHECK_THAT(tried > 230, "only %d functions were tried", tried);
}

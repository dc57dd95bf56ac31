/* Every function of defer.h beside the system's GMP: through a pointer, with every aliasing, on ready and on
   pending operands. */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "../harness/queue.h"

enum { ARGUMENTS = 5, WORD = 3, PRECISION = 128 };

/* Every argument travels in an integer register, and those beyond a function's own do no harm. */
typedef void Function(void *, void *, void *, void *, void *);

/* A letter for each argument: a capital for a destination, and `w` for a word. */
/* clang-format off */
#define SIGNATURE(function) _Generic(&function,                                                              \
    void (*)(mpz_ptr, mpz_srcptr): "Zz",                                                                     \
    void (*)(mpz_ptr, mpz_srcptr, mpz_srcptr): "Zzz",                                                        \
    void (*)(mpz_ptr, mpz_srcptr, unsigned long): "Zzw",                                                     \
    void (*)(mpz_ptr, mpz_srcptr, long): "Zzw",                                                              \
    void (*)(mpz_ptr, unsigned long, mpz_srcptr): "Zwz",                                                     \
    void (*)(mpz_ptr, mpz_ptr, mpz_srcptr): "ZZz",                                                           \
    void (*)(mpz_ptr, mpz_ptr, mpz_srcptr, mpz_srcptr): "ZZzz",                                              \
    void (*)(mpz_ptr, mpz_ptr, mpz_ptr, mpz_srcptr, mpz_srcptr): "ZZZzz",                                    \
    void (*)(mpz_ptr, mpz_srcptr, mpz_srcptr, mpz_srcptr): "Zzzz",                                           \
    void (*)(mpz_ptr, mpz_srcptr, unsigned long, mpz_srcptr): "Zzwz",                                        \
    void (*)(mpf_ptr, mpf_srcptr): "Ff",                                                                     \
    void (*)(mpf_ptr, mpf_srcptr, mpf_srcptr): "Fff",                                                        \
    void (*)(mpf_ptr, mpf_srcptr, unsigned long): "Ffw",                                                     \
    void (*)(mpf_ptr, unsigned long, mpf_srcptr): "Fwf")
/* clang-format on */

typedef struct {
    const char *symbol, *signature;
    void *function;
} Row;

#define ROW(name) {"__g" #name, SIGNATURE(name), name},
static const Row rows[] = {
#include "deferrable.inc"
};

/* Argument `i` is the variable at `slot[i]`, and negative if bit `i` of `signs` is set. */
typedef struct {
    const Row *row;
    int slot[ARGUMENTS], signs;
} Trial;

typedef struct {
    mpz_t z[ARGUMENTS];
    mpf_t f[ARGUMENTS];
} Variables;

static bool is_named(const Trial *trial, const char *part) { return strstr(trial->row->symbol, part); }

static void set_variables(const Trial *trial, Variables *variables) {
    static const char *const mixed[] = {"9000000000000000000000000007", "800000000000000000000000004",
                                        "70000000000000000000003", "6000000000000000000002", "500000000001"};
    static const char *const multiples[] = {"1", "300000000000000000000000000000", "60000000000000000000"};
    for (int i = 0; i < ARGUMENTS; i++) mpz_init(variables->z[i]), mpf_init2(variables->f[i], PRECISION);
    for (int i = 0; trial->row->signature[i]; i++) {
        char text[40];
        bool may_be_negative = !is_named(trial, "sqrt") && !(is_named(trial, "powm") && i >= 2);
        sprintf(text, "%s%s", may_be_negative && trial->signs >> i & 1 ? "-" : "",
                is_named(trial, "divexact") ? multiples[i] : mixed[i]);
        mpz_set_str(variables->z[trial->slot[i]], text, 10);
        mpf_set_str(variables->f[trial->slot[i]], strcat(text, "e-9"), 10);
    }
}

static void call(const Trial *trial, Function *function, Variables *variables, bool on_pending) {
    void *arguments[ARGUMENTS] = {NULL};
    const char *signature = trial->row->signature;
    for (int i = 0; signature[i]; i++) {
        mpz_ptr z = variables->z[trial->slot[i]];
        mpf_ptr f = variables->f[trial->slot[i]];
        if (on_pending) signature[0] == 'F' ? make_pending_float(f) : make_pending(z);
        arguments[i] = signature[0] == 'F' ? (void *)f : z;
        if (signature[i] == 'w') arguments[i] = (void *)(long)(is_named(trial, "_si") ? -WORD : WORD);
    }
    function(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
}

static void compare(const Trial *trial, Function *real, bool on_pending) {
    const Row *row = trial->row;
    Variables ours, theirs;
    set_variables(trial, &ours), set_variables(trial, &theirs);
    call(trial, row->function, &ours, on_pending), call(trial, real, &theirs, false);

    bool only_sets_a_sign = (is_named(trial, "z_neg") || is_named(trial, "z_abs")) && trial->slot[1] == 0;
    bool is_deferred = gmpgpu_is_tagged(ours.z[0]) || is_pending_float(ours.f[0]);
    CHECK_THAT(is_deferred == (on_pending || !only_sets_a_sign), "%s: deferred is %d", row->symbol,
               is_deferred);
    for (int i = 0; i < ARGUMENTS; i++) {
        bool is_equal = mpz_cmp(ours.z[i], theirs.z[i]) == 0 && mpf_cmp(ours.f[i], theirs.f[i]) == 0 &&
                        mpf_size(ours.f[i]) == mpf_size(theirs.f[i]);
        CHECK_THAT(is_equal, "%s differs from GMP in variable %d, with slots 0 %d %d %d %d and signs %#x",
                   row->symbol, i, trial->slot[1], trial->slot[2], trial->slot[3], trial->slot[4],
                   trial->signs);
        mpz_clears(ours.z[i], theirs.z[i], NULL), mpf_clears(ours.f[i], theirs.f[i], NULL);
    }
}

/* An input is a variable of its own, or that of any earlier number. */
static void try_aliasings(Trial trial, Function *real, int argument) {
    const char *signature = trial.row->signature;
    if (!signature[argument]) {
        trial.signs = 0x0a, compare(&trial, real, false);
        trial.signs = 0x14, compare(&trial, real, true);
        return;
    }
    for (int slot = strchr("zf", signature[argument]) ? 0 : argument; slot <= argument; slot++) {
        trial.slot[argument] = slot;
        if (slot == argument || (trial.slot[slot] == slot && signature[slot] != 'w'))
            try_aliasings(trial, real, argument + 1);
    }
}

QUEUE_TEST(every_function_is_deferred_and_equals_gmp) {
    void *gmp = dlopen("libgmp.so.10", RTLD_LAZY);
    for (const Row *row = rows; row < rows + sizeof rows / sizeof *rows; row++)
        try_aliasings((Trial){.row = row}, dlsym(gmp, row->symbol), 0);
}

QUEUE_TEST(optional_destinations_may_be_null) {
    mpz_t a, b, g, s;
    init_pending(a, 36), init_pending(b, 24), mpz_inits(g, s, NULL);
    mpz_gcdext(g, s, NULL, a, b);
    CHECK(gmpgpu_is_tagged(g) && mpz_cmp_ui(g, 12) == 0 && mpz_cmp_ui(s, 1) == 0);
}

/* The printf and scanf families find the pending values among their arguments. */

#include <obstack.h>
#include <stdlib.h>
#include <string.h>

#include "harness/queue.h"

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

static mpz_t z;
static mpq_t q;
static char text[256];

static void fresh_pending_values(void) {
    init_pending(z, -255);
    init_pending(mpq_numref(q), 22);
    init_pending(mpq_denref(q), 7);
    memset(text, 0, sizeof text);
}

#define CHECK_TEXT(found, expected) CHECK_THAT(strcmp(found, expected) == 0, "got \"%s\"", found)

/* Enough of each class of argument to fill its registers, so that the numbers come from the stack. */
#define FORMAT "%Zd %d%d%d%d%d%d %.0f%.0f%.0f%.0f%.0f%.0f%.0f%.0f%.0f %.1Lf %Nd %% %s %*Qd"
#define ARGUMENTS                                                                                            \
    z, 1, 2, 3, 4, 5, 6, 1., 2., 3., 4., 5., 6., 7., 8., 9., 2.5L, &(mp_limb_t){9}, 1L, "%Zd", 5, q
#define PRINTED "-255 123456 123456789 2.5 9 % %Zd  22/7"

/* Defines `via_FUNCTION(format, ...)`, which hands its arguments to the function as a va_list. */
#define WITH_LIST(function, ...)                                                                             \
    static int via_##function(const char *format, ...) {                                                     \
        va_list list;                                                                                        \
        va_start(list, format);                                                                              \
        int result = function(__VA_ARGS__);                                                                  \
        va_end(list);                                                                                        \
        return result;                                                                                       \
    }

static char *allocated;
static struct obstack stack;

WITH_LIST(gmp_vprintf, format, list)
WITH_LIST(gmp_vfprintf, stdout, format, list)
WITH_LIST(gmp_vsprintf, text, format, list)
WITH_LIST(gmp_vsnprintf, text, sizeof text, format, list)
WITH_LIST(gmp_vasprintf, &allocated, format, list)
WITH_LIST(gmp_obstack_vprintf, &stack, format, list)
WITH_LIST(gmp_vscanf, format, list)
WITH_LIST(gmp_vfscanf, stdin, format, list)
WITH_LIST(gmp_vsscanf, text, format, list)

/* `call` prints PRINTED, which `found` then gives. */
#define CHECK_PRINTS(call, found)                                                                            \
    do {                                                                                                     \
        fresh_pending_values();                                                                              \
        stdout = fmemopen(text, sizeof text, "r+");                                                          \
        obstack_init(&stack);                                                                                \
        CHECK(call == sizeof PRINTED - 1);                                                                   \
        fflush(stdout);                                                                                      \
        obstack_1grow(&stack, 0);                                                                            \
        CHECK_TEXT(found, PRINTED);                                                                          \
    } while (0)

QUEUE_TEST(every_printf_waits) {
    CHECK_PRINTS(gmp_printf(FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(gmp_fprintf(stdout, FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(gmp_sprintf(text, FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(gmp_snprintf(text, sizeof text, FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(gmp_asprintf(&allocated, FORMAT, ARGUMENTS), allocated);
    CHECK_PRINTS(gmp_obstack_printf(&stack, FORMAT, ARGUMENTS), (char *)obstack_base(&stack));
    CHECK_PRINTS(via_gmp_vprintf(FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(via_gmp_vfprintf(FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(via_gmp_vsprintf(FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(via_gmp_vsnprintf(FORMAT, ARGUMENTS), text);
    CHECK_PRINTS(via_gmp_vasprintf(FORMAT, ARGUMENTS), allocated);
    CHECK_PRINTS(via_gmp_obstack_vprintf(FORMAT, ARGUMENTS), (char *)obstack_base(&stack));
}

/* Some builds of GMP call their own functions through us, and would hide a number that the walk missed. A
   conversion that is never reached shows the walk alone. */
QUEUE_TEST(walk_finds_numbers_that_gmp_never_reaches) {
    fresh_pending_values();
    FILE *read_only = fopen("/dev/null", "r");
    CHECK(gmp_fprintf(read_only, "fails here " FORMAT, ARGUMENTS) < 0);
    CHECK(!gmpgpu_is_tagged(z) && !gmpgpu_is_tagged(mpq_numref(q)) && !gmpgpu_is_tagged(mpq_denref(q)));

    fresh_pending_values();
    CHECK(via_gmp_vsscanf("%d %*Zd %[]%] %Zd", &(int){0}, text, z) == EOF);
    CHECK(!gmpgpu_is_tagged(z) && mpz_cmp_si(z, -255) == 0);
}

QUEUE_TEST(walk_finds_a_number_after_the_commonest_conversions) {
    fresh_pending_values();
    mpz_t ready;
    mpz_init(ready);
    FILE *read_only = fopen("/dev/null", "r");
    CHECK(gmp_fprintf(read_only, "fails %c%d%i%s %Zd %u%x %Zd", 'c', 1, 2, "%Zd", ready, 3, 4, z) < 0);
    CHECK(!gmpgpu_is_tagged(z));
}

QUEUE_TEST(printf_counts_into_pending_values) {
    fresh_pending_values();
    gmp_sprintf(text, "abc%Zn.%Qn", z, q);
    CHECK(gmpgpu_flush() == GMPGPU_OK);
    CHECK(mpz_cmp_ui(z, 3) == 0 && mpq_cmp_ui(q, 4, 1) == 0);
}

#define SCAN "%d %*Zd %3[]a-z] %Zd %Qd", &(int){0}, (char[4]){0}, z, q
#define CHECK_SCANS(call)                                                                                    \
    do {                                                                                                     \
        fresh_pending_values();                                                                              \
        strcpy(text, "1 2 a]c 123 4/5");                                                                     \
        stdin = fmemopen(text, strlen(text), "r");                                                           \
        CHECK(call == 4);                                                                                    \
        CHECK(gmpgpu_flush() == GMPGPU_OK);                                                                  \
        CHECK(mpz_cmp_ui(z, 123) == 0 && mpq_cmp_ui(q, 4, 5) == 0);                                          \
    } while (0)

QUEUE_TEST(every_scanf_overwrites_pending_values) {
    CHECK_SCANS(gmp_scanf(SCAN));
    CHECK_SCANS(gmp_fscanf(stdin, SCAN));
    CHECK_SCANS(gmp_sscanf(text, SCAN));
    CHECK_SCANS(via_gmp_vscanf(SCAN));
    CHECK_SCANS(via_gmp_vfscanf(SCAN));
    CHECK_SCANS(via_gmp_vsscanf(SCAN));
}

/* Integers to and from text beside GMP: the string functions and the gmp_printf family. */

#include <obstack.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free
#define CHECK_TEXT(found, expected) CHECK_THAT(!strcmp(found, expected), "%s, not\n%s", found, expected)

static const int bases[] = {10, 0, 3, 36, 37, 62, -11, -36};
static char found[20000], expected[sizeof found];
static mpz_t z, back;

static FILE *capture(void) { return fmemopen(memset(found, 0, sizeof found), sizeof found, "w"); }

HUGE_TEST(digits_go_both_ways_in_every_alphabet) {
    for (int round = 0; round < 24; round++) {
        int base = bases[round % COUNT(bases)];
        draw(z, 16 + below(200));
        if (round >= 16) REAL(mpz_ui_pow_ui)(z, base ? abs(base) : 10, 1000), mpz_sub_ui(z, z, round % 3 > 0);
        REAL(mpz_get_str)(expected, base, z);
        ON_DEVICE(1, CHECK_TEXT(mpz_get_str(round % 3 ? NULL : found, base, z), expected));

        FILE *stream = capture();
        ON_DEVICE(1, CHECK(mpz_out_str(stream, base, z) == strlen(expected)));
        fclose(stream);
        CHECK_TEXT(found, expected);

        ON_DEVICE(1, CHECK((round % 2 ? mpz_set_str : mpz_init_set_str)(back, expected, abs(base)) == 0));
        CHECK_EQUAL(back, z);
    }
}

HUGE_TEST(odd_texts_mean_what_they_mean_to_gmp) {
    static const char *const formats[] = {" \t-%s\n", "000%s", "1 2\n%s 3", "- %s", "+%s",
                                          "%s-",      "0x%s",  "%sa",       "--%s", "%s\xff"};
    draw_positive(z, 12);
    mpz_t wanted;
    mpz_init(wanted);
    for (int round = 0; round < 2 * COUNT(formats); round++) {
        sprintf(expected, formats[round / 2], REAL(mpz_get_str)(found, 10, z));
        int base = round % 2 * 10, status = REAL(mpz_set_str)(wanted, expected, base);
        CHECK_THAT(mpz_set_str(back, expected, base) == status, "%s", expected);
        CHECK_EQUAL(back, wanted);
    }
    CHECK((device_calls() > 0) != backend_is("host"));
    memset(memset(expected, 0, sizeof expected), '0', 500);
    CHECK(mpz_set_str(back, expected, 10) == 0 && mpz_sgn(back) == 0);
}

static int print_list(int which, const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *text;
    FILE *stream = capture();
    int length = which == 0   ? gmp_vsprintf(found, format, list)
                 : which == 1 ? gmp_vsnprintf(found, sizeof found, format, list)
                 : which == 2 ? gmp_vasprintf(&text, format, list)
                              : gmp_vfprintf(stream, format, list);
    if (which == 2) strcpy(found, text);
    if (which == 3) fclose(stream);
    va_end(list);
    return length;
}

/* More of each kind of argument than there are registers, around the huge ones. */
#define FORMAT "%d %Zd %g %Lg %*s %Qd %% %#Zx %g%g%g%g%g%g%g%g %Zi%c %Lg"
#define ARGUMENTS 7, z, 0.5, 1.5L, 4, "ab", q, z, 1., 2., 3., 4., 5., 6., 7., 8., back, '!', 2.5L
#define CHECK_PRINTS(call, ...)                                                                              \
    ON_DEVICE(2, CHECK(call == length));                                                                     \
    __VA_ARGS__;                                                                                             \
    CHECK_TEXT(found, expected);                                                                             \
    found[0] = 0

static mpq_t q;

static int prepare(void) {
    mpq_init(q);
    draw(z, 60), draw(mpq_numref(q), 40), draw_positive(mpq_denref(q), 1), mpz_set_si(back, -5);
    return REAL(gmp_sprintf)(expected, FORMAT, ARGUMENTS);
}

HUGE_TEST(every_printer_takes_huge_numbers_among_other_arguments) {
    int length = prepare();
    char *text;
    CHECK_PRINTS(gmp_sprintf(found, FORMAT, ARGUMENTS));
    CHECK_PRINTS(gmp_snprintf(found, sizeof found, FORMAT, ARGUMENTS));
    CHECK_PRINTS(gmp_asprintf(&text, FORMAT, ARGUMENTS), strcpy(found, text));
    FILE *stream = capture();
    CHECK_PRINTS(gmp_fprintf(stream, FORMAT, ARGUMENTS), fclose(stream));
    for (int which = 0; which < 4; which++) {
        CHECK_PRINTS(print_list(which, FORMAT, ARGUMENTS));
    }
    struct obstack stack;
    obstack_init(&stack);
    CHECK_PRINTS(gmp_obstack_printf(&stack, FORMAT, ARGUMENTS), obstack_1grow(&stack, 0),
                 strcpy(found, obstack_finish(&stack)));
    ON_DEVICE(1, CHECK(gmp_snprintf(found, 10, "%Zd%n", z, &length) == length && strlen(found) == 9));
}

HUGE_TEST(a_number_that_takes_a_count_prints_as_that_count) {
    prepare();
    CHECK(gmp_sprintf(found, "abc%Zn %Zd", z, z) == 5);
    CHECK_TEXT(found, "abc 3");
}

/* GMP hands the C library each piece between its own conversions, and its sprintf keeps that up to a NUL. */
HUGE_TEST(a_null_character_or_a_malformed_conversion_spoils_only_its_own_piece) {
    const char *formats[] = {"a%cb%Zd%cc", "%jjjd%Zd%d"};
    prepare();
    for (int i = 0; i < COUNT(formats); i++) {
        int length = REAL(gmp_sprintf)(expected, formats[i], 0L, z, 0);
        ON_DEVICE(1, CHECK(gmp_sprintf(found, formats[i], 0L, z, 0) == length));
        CHECK_TEXT(found, expected);
    }
}

static void print_to_standard_output(void) {
    ON_DEVICE(2, gmp_printf(FORMAT, ARGUMENTS));
    ON_DEVICE(1, mpz_out_str(NULL, 10, z));
}

HUGE_TEST(the_standard_output_is_the_default) {
    REAL(mpz_get_str)(expected + prepare(), 10, z);
    Outcome outcome = output_of(print_to_standard_output);
    CHECK_TEXT(outcome.output, expected);
}

/* The S-box layer of DES (FIPS 46-3) on vectors: shifts, masks and look-ups on numbers narrower than a limb.
 */

#include <inttypes.h>

#include "harness/vector.h"

enum { BOXES = 8, ENTRIES = 64, COUNT = 1025 };

/* The standard's tables: a row to a word, and column 0 in its top four bits. */
static const uint64_t ROWS[BOXES][4] = {
    {0xE4D12FB83A6C5907, 0x0F74E2D1A6CB9538, 0x41E8D62BFC973A50, 0xFC8249175B3EA06D},
    {0xF18E6B34972DC05A, 0x3D47F28EC01A69B5, 0x0E7BA4D158C6932F, 0xD8A13F42B67C05E9},
    {0xA09E63F51DC7B428, 0xD709346A285ECBF1, 0xD6498F30B12C5AE7, 0x1AD069874FE3B52C},
    {0x7DE3069A1285BC4F, 0xD8B56F03472C1AE9, 0xA690CB7DF13E5284, 0x3F06A1D8945BC72E},
    {0x2C417AB6853FD0E9, 0xEB2C47D150FA3986, 0x421BAD78F9C5630E, 0xB8C71E2D6F09A453},
    {0xC1AF92680D34E75B, 0xAF427C9561DE0B38, 0x9EF528C3704A1DB6, 0x432C95FABE17608D},
    {0x4B2EF08D3C975A61, 0xD0B7491AE35C2F86, 0x14BDC37EAF680592, 0x6BD814A7950FE23C},
    {0xD2846FB1A93E50C7, 0x1FD8A374C56B0E92, 0x7B419CE206ADF358, 0x21E74A8DFC90356B},
};

static uint64_t entry(int box, int row, int column) { return ROWS[box][row] >> (60 - 4 * column) & 15; }

/* Each box takes six bits, from the top: the outer two are the row, and the inner four the column. */
static uint64_t substitute_word(uint64_t input) {
    uint64_t output = 0;
    for (int box = 0; box < BOXES; box++) {
        int six = input >> (42 - 6 * box) & 63;
        output = output << 4 | entry(box, (six >> 4 & 2) | (six & 1), six >> 1 & 15);
    }
    return output;
}

/* Appends `width` bits of `source`, from bit `lowest` up, to the bottom of `r`. */
static void append_bits(gmpgpu_vec *r, const gmpgpu_vec *source, int lowest, int width) {
    gmpgpu_vec *field = gmpgpu_vec_new(), *mask = constant((1 << width) - 1);
    CHECK_OK(gmpgpu_vec_fdiv_q_2exp(field, source, lowest));
    CHECK_OK(gmpgpu_vec_and(field, field, mask));
    CHECK_OK(gmpgpu_vec_mul_2exp(r, r, width));
    CHECK_OK(gmpgpu_vec_ior(r, r, field));
    gmpgpu_vec_free(field), gmpgpu_vec_free(mask);
}

static void substitute(uint64_t *outputs, const uint64_t *inputs, size_t count) {
    uint64_t entries[BOXES * ENTRIES];
    for (int i = 0; i < BOXES * ENTRIES; i++) entries[i] = entry(i / ENTRIES, i / 16 % 4, i % 16);
    gmpgpu_vec *table = vector_of(entries, BOXES * ENTRIES), *input = vector_of(inputs, count);
    gmpgpu_vec *output = constant(0);
    for (int box = 0, lowest = 42; box < BOXES; box++, lowest -= 6) {
        gmpgpu_vec *index = constant(box);
        append_bits(index, input, lowest + 5, 1);
        append_bits(index, input, lowest, 1);
        append_bits(index, input, lowest + 1, 4);
        CHECK_OK(gmpgpu_vec_gather(index, table, index));
        append_bits(output, index, 0, 4);
        gmpgpu_vec_free(index);
    }
    CHECK_OK(gmpgpu_vec_get_bytes(outputs, output, sizeof *outputs, false));
    gmpgpu_vec_free(table), gmpgpu_vec_free(input), gmpgpu_vec_free(output);
}

TEST(known_answers_every_entry_and_scattered_inputs) {
    uint64_t inputs[COUNT], outputs[COUNT];
    for (uint64_t i = 0; i < COUNT; i++)
        inputs[i] = i < ENTRIES ? i * 0x041041041041 /* i for each box */ : i * 0x9E3779B97F4A7C15 >> 16;
    inputs[COUNT - 2] = 0x1B15117C662A, inputs[COUNT - 1] = 0x6117BA866527;

    substitute(outputs, inputs, COUNT);
    CHECK(outputs[COUNT - 2] == 0x1BC46F5C && outputs[COUNT - 1] == 0x5C82B597);
    for (int i = 0; i < COUNT; i++)
        CHECK_THAT(outputs[i] == substitute_word(inputs[i]), "%012" PRIX64 " gives %08" PRIX64, inputs[i],
                   outputs[i]);
    check_where_vectors_ran(15 * BOXES * COUNT);
}

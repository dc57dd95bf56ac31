/* HMAC-SHA-512 (FIPS 180-4, RFC 2104) on vectors, a message to an element: long chains of 64-bit rotations,
   sums and logic, in which one wrong bit changes the whole result. */

#include <endian.h>
#include <stdio.h>

#include "harness/vector.h"

enum { CASES = 7, BLOCK = 128, DIGEST = 64, LONGEST = 3 * BLOCK, ROUNDS = 80 };

/* Its bytes are `text` over and over. */
typedef struct {
    const char *text;
    size_t repeats;
} Pattern;

/* The cases of RFC 4231. It gives only the start of the fifth's result. */
static const struct {
    Pattern key, data;
    const char *mac;
} RFC_4231[CASES] = {
    {{"\x0b", 20},
     {"Hi There", 1},
     "87aa7cdea5ef619d4ff0b4241a1d6cb02379f4e2ce4ec2787ad0b30545e17cde"
     "daa833b7d6b8a702038b274eaea3f4e4be9d914eeb61f1702e696c203a126854"},
    {{"Jefe", 1},
     {"what do ya want for nothing?", 1},
     "164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea250554"
     "9758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737"},
    {{"\xaa", 20},
     {"\xdd", 50},
     "fa73b0089d56a284efb0f0756c890be9b1b5dbdd8ee81a3655f83e33b2279d39"
     "bf3e848279a722c806b485a47e67c807b946a337bee8942674278859e13292fb"},
    {{"\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20\21\22\23\24\25\26\27\30\31", 1},
     {"\xcd", 50},
     "b0ba465637458c6990e5a8c5f61d4af7e576d97ff94b872de76f8050361ee3db"
     "a91ca5c11aa25eb4d679275cc5788063a5f19741120c4f2de2adebeb10a298dd"},
    {{"\x0c", 20}, {"Test With Truncation", 1}, "415fad6271580a531d4179bc891d87a6"},
    {{"\xaa", 131},
     {"Test Using Larger Than Block-Size Key - Hash Key First", 1},
     "80b24263c7c1a3ebb71493c1dd7be8b49b46d1f41b4aeec1121b013783f8f352"
     "6b56d037e05f2598bd0fd2215d6a1e5295e64f73f63f0aec8b915a985d786598"},
    {{"\xaa", 131},
     {"This is a test using a larger than block-size key and a larger than block-size data. "
      "The key needs to be hashed before being used by the HMAC algorithm.",
      1},
     "e37b6a775dc87dbaa4dfa9f96e5e3ffddebd71f8867289865df5a32d20cdc944"
     "b6022cac3c4982b10d5eeb55c3e4de15134676fb6de0446065c97440fa8c6a58"},
};

/* ---- Words. Each function frees no operand and returns a vector that lasts until `free_words`. ---- */

typedef const gmpgpu_vec *Word;

static gmpgpu_vec *words[1 << 14];
static size_t word_count;

static gmpgpu_vec *kept(gmpgpu_vec *v) {
    CHECK(word_count < sizeof words / sizeof *words);
    return words[word_count++] = v;
}

static void free_words(void) {
    while (word_count) gmpgpu_vec_free(words[--word_count]);
}

#define OPERATION(name, function, Operand)                                                                   \
    static Word name(Word a, Operand b) {                                                                    \
        gmpgpu_vec *r = kept(gmpgpu_vec_new());                                                              \
        CHECK_OK(function(r, a, b));                                                                         \
        return r;                                                                                            \
    }

OPERATION(plus, gmpgpu_vec_add, Word)
OPERATION(both, gmpgpu_vec_and, Word)
OPERATION(either, gmpgpu_vec_ior, Word)
OPERATION(differ, gmpgpu_vec_xor, Word)
OPERATION(left, gmpgpu_vec_mul_2exp, int)
OPERATION(right, gmpgpu_vec_fdiv_q_2exp, int)
OPERATION(low, gmpgpu_vec_fdiv_r_2exp, int)

/* The complement is negative, so `and` has to follow two's complement. */
static Word choose(Word x, Word y, Word z) {
    gmpgpu_vec *not_x = kept(gmpgpu_vec_new());
    CHECK_OK(gmpgpu_vec_com(not_x, x));
    return differ(both(x, y), both(not_x, z));
}

static Word majority(Word x, Word y, Word z) { return either(both(x, y), both(z, either(x, y))); }

/* Rotations by `i` and `j`, and a rotation or a shift by `k`. They leave bits above the 64th, which the
   sums that they go into drop. */
static Word sigma(Word x, int i, int j, int k, bool rotates_by_k) {
    Word twice = either(left(x, 64), x);
    return differ(differ(right(twice, i), right(twice, j)), right(rotates_by_k ? twice : x, k));
}

/* ---- SHA-512 ---- */

/* The first 64 bits after the point, of the square or cube roots of the first primes. */
static void root_fractions(Word *fractions, int count, int degree) {
    mpz_t prime, root;
    mpz_inits(prime, root, NULL);
    for (int i = 0; i < count; i++) {
        mpz_nextprime(prime, prime);
        mpz_mul_2exp(root, prime, 64 * degree);
        mpz_root(root, root, degree);
        fractions[i] = kept(constant(mpz_get_ui(root)));
    }
    mpz_clears(prime, root, NULL);
}

static void compress(Word next[8], const Word state[8], Word w[ROUNDS], const Word k[ROUNDS]) {
    for (int t = 16; t < ROUNDS; t++) {
        Word mixed = plus(sigma(w[t - 2], 19, 61, 6, false), sigma(w[t - 15], 1, 8, 7, false));
        w[t] = low(plus(mixed, plus(w[t - 7], w[t - 16])), 64);
    }
    enum { A, B, C, D, E, F, G, H };
    Word v[8];
    memcpy(v, state, sizeof v);
    for (int t = 0; t < ROUNDS; t++) {
        Word t1 = plus(sigma(v[E], 14, 18, 41, true), choose(v[E], v[F], v[G]));
        t1 = plus(plus(t1, v[H]), plus(k[t], w[t]));
        Word t2 = plus(sigma(v[A], 28, 34, 39, true), majority(v[A], v[B], v[C]));
        memmove(&v[B], &v[A], 7 * sizeof *v);
        v[E] = low(plus(v[E], t1), 64);
        v[A] = low(plus(t1, t2), 64);
    }
    for (int i = 0; i < 8; i++) next[i] = low(plus(state[i], v[i]), 64);
}

typedef struct {
    union {
        unsigned char bytes[LONGEST];
        uint64_t words[LONGEST / 8]; /* big-endian */
    };
    size_t length;
} Message;

static void append(Message *message, const void *bytes, size_t length) {
    CHECK(message->length + length <= LONGEST - 17);
    memcpy(message->bytes + message->length, bytes, length);
    message->length += length;
}

/* Replaces each message by its digest. */
static void sha512(Message messages[CASES]) {
    size_t blocks[CASES], most = 0;
    for (int i = 0; i < CASES; i++) {
        blocks[i] = (messages[i].length + 16) / BLOCK + 1;
        messages[i].bytes[messages[i].length] = 0x80;
        messages[i].words[16 * blocks[i] - 1] = htobe64(8 * messages[i].length);
        if (blocks[i] > most) most = blocks[i];
    }

    Word state[8], next[8], k[ROUNDS], w[ROUNDS];
    uint64_t column[CASES];
    root_fractions(state, 8, 2);
    root_fractions(k, ROUNDS, 3);
    for (size_t block = 0; block < most; block++) {
        for (int t = 0; t < 16; t++) {
            for (int i = 0; i < CASES; i++) column[i] = be64toh(messages[i].words[16 * block + t]);
            w[t] = kept(vector_of(column, CASES));
        }
        compress(next, state, w, k);
        for (int i = 0; i < CASES; i++) column[i] = block < blocks[i] ? UINT64_MAX : 0;
        Word unfinished = kept(vector_of(column, CASES));
        for (int t = 0; t < 8; t++) state[t] = choose(unfinished, next[t], state[t]);
    }

    for (int i = 0; i < CASES; i++) messages[i] = (Message){.length = DIGEST};
    for (int t = 0; t < 8; t++) {
        CHECK_OK(gmpgpu_vec_get_bytes(column, state[t], sizeof *column, false));
        for (int i = 0; i < CASES; i++) messages[i].words[t] = htobe64(column[i]);
    }
    free_words();
}

/* ---- HMAC ---- */

static void hash_with_keys(Message messages[CASES], const Message keys[CASES], unsigned char pad) {
    for (int i = 0; i < CASES; i++) {
        Message keyed = {.length = BLOCK};
        for (int j = 0; j < BLOCK; j++) keyed.bytes[j] = keys[i].bytes[j] ^ pad;
        append(&keyed, messages[i].bytes, messages[i].length);
        messages[i] = keyed;
    }
    sha512(messages);
}

static Message expand(Pattern pattern) {
    Message message = {0};
    while (pattern.repeats--) append(&message, pattern.text, strlen(pattern.text));
    return message;
}

TEST(all_cases_of_rfc_4231) {
    Message keys[CASES], hashed_keys[CASES], macs[CASES];
    for (int i = 0; i < CASES; i++) {
        keys[i] = hashed_keys[i] = expand(RFC_4231[i].key);
        macs[i] = expand(RFC_4231[i].data);
    }
    sha512(hashed_keys);
    for (int i = 0; i < CASES; i++)
        if (keys[i].length > BLOCK) keys[i] = hashed_keys[i];
    hash_with_keys(macs, keys, 0x36);
    hash_with_keys(macs, keys, 0x5c);

    for (int i = 0; i < CASES; i++) {
        char hex[2 * DIGEST + 1];
        for (int j = 0; j < DIGEST; j++) sprintf(hex + 2 * j, "%02x", macs[i].bytes[j]);
        CHECK_THAT(strncmp(hex, RFC_4231[i].mac, strlen(RFC_4231[i].mac)) == 0, "case %d gives %s", i + 1,
                   hex);
    }
    /* Seven blocks, at over 30 steps a round. */
    check_where_vectors_ran(7 * ROUNDS * 30 * CASES);
}

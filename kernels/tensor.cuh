// Montgomery reduction on the tensor cores, for a modulus that a whole block shares. Its two products
// have a constant factor, and to multiply by a constant is to apply a Toeplitz matrix to the bytes of a
// number: one matrix product serves eight numbers. They pass through shared memory on the way.
#pragma once
#include "ring.cuh"

// The matrices are cut into tiles of this many words square. Tiles on one diagonal are equal.
constexpr int TILE = 8;
// The numbers in one matrix product.
constexpr int COLUMNS = 8;

// The matrix of the product by a constant of `Length` words.
template <int Length> class Toeplitz {
  public:
    // The whole block calls this.
    DEVICE void fill(const u32 *constant) {
        auto word = [&](int i) { return u32(i) < Length ? constant[i] : 0; };
        for (int i = int(threadIdx.x) - MARGIN; i < Length + TILE; i += blockDim.x) {
            UNROLL for (int j = 0; j < 8; j++) {
                int half = j / 4, lag = j / 2 % 2, byte = 2 * half + j % 2;
                // The four bytes that end at this one, last first.
                shares[half][MARGIN + i].words[j % 4] =
                    __byte_perm(word(i - lag - 1), word(i - lag), 0x1234 + 0x1111 * byte);
            }
        }
    }

    // This lane's share of half a tile. Lane 4g + t brings words 2t and 2t + 1 of the input, and
    // gets bytes 2 * half and 2 * half + 1 of word g of the output.
    DEVICE Chunk share(int diagonal, int half) const {
        return shares[half][MARGIN + TILE * diagonal + Warp::lane() / 4 - Warp::lane() % 4 * 2];
    }

  private:
    static constexpr int MARGIN = 6;
    Chunk shares[2][MARGIN + Length + TILE]; // By the distance in words from input to output.
};

// A word of a product before its carries are passed on, from the sums for its four bytes.
template <int Length> DEVICE u64 merge_bytes(u32 first, u32 second, u32 third, u32 fourth) {
    constexpr u64 LARGEST_SUM = 4ull * Length * 255 * 255;
    // Up to 2048 bits two sums fit one word, which saves two instructions.
    if constexpr (257 * LARGEST_SUM + 0xffff < 1ull << 32) {
        u32 lower = first + (second << 8), upper = third + (fourth << 8) + (lower >> 16);
        return join(__byte_perm(lower, upper, 0x5410), upper >> 16);
    }
    static_assert(2 * LARGEST_SUM < 1ull << 31);
    second += first >> 8, third += second >> 8, fourth += third >> 8;
    u32 word = __byte_perm(__byte_perm(first, second, 0x40), __byte_perm(third, fourth, 0x40), 0x5410);
    return join(word, fourth >> 8);
}

// Where a warp's numbers meet the matrices. Each lane has a slot, which holds first its words of the
// input and then, with their carries, its words of the output.
template <class N> class Exchange {
    static constexpr int WORDS_PER_LANE = N::WORDS_PER_LANE, TILES = N::LENGTH / TILE;
    static constexpr int NUMBERS = 32 / N::LANE_COUNT;
    // With fewer numbers than columns, each takes this many, one tile apart.
    static constexpr int SPLIT = NUMBERS < COLUMNS ? COLUMNS / NUMBERS : 1;
    static_assert(WORDS_PER_LANE % TILE == 0);

  public:
    // The part of this group's input that belongs to a lane.
    DEVICE N &input(int lane) { return *reinterpret_cast<N *>(slot(own_number(), lane)); }

    // The product of the input and a constant, modulo R.
    DEVICE N low_product(const Toeplitz<N::LENGTH> &constant) {
        multiply<0, TILES>(constant);
        N product;
        propagate_words(product, output(product, 0));
        return product;
    }

    struct Outside {
        bool overflow;
        u32 fraction; // The word below x.
    };

    // x += input * constant / R + extra / B, leaving out the columns of bytes that are worth less than 1 / B.
    // Only the bottom lane's `extra` counts.
    DEVICE Outside add_high_product(N &x, const Toeplitz<N::LENGTH> &constant, u64 extra) {
        multiply<TILES - 1, 2 * TILES>(constant);
        u64 below = word_below(own_number()) + extra;
        N product;
        u32 carry = output(product, N::Team::is_bottom() ? high_word(below) : 0);
        return {propagate_words(x, carry + add_within_lane(x, product)) != 0, low_word(below)};
    }

  private:
    // Output tiles that a column sums at once, and that share each load of the matrix.
    static constexpr int BAND = TILES <= 8 ? 8 : 4;

    // Computes the output's tiles from First up to End, and stores them so that they end at TILES.
    template <int First, int End> DEVICE void multiply(const Toeplitz<N::LENGTH> &constant) {
        __syncwarp();
        ROLLED for (int number = 0; number < NUMBERS; number += COLUMNS) {
            u64 inputs[SPLIT - 1 + TILES];
            UNROLL for (int tile = 1 - SPLIT; tile < TILES; tile++) {
                inputs[SPLIT - 1 + tile] = load(number, tile);
            }
            __syncwarp();
            UNROLL for (int first = First; first < End; first += BAND * SPLIT) {
                u32 sums[BAND][2][4] = {};
                UNROLL for (int diagonal = 0; diagonal <= TILES; diagonal++) {
                    Chunk shares[2] = {constant.share(diagonal, 0), constant.share(diagonal, 1)};
                    UNROLL for (int i = 0; i < 2 * BAND; i++) {
                        int tile = first + i / 2 * SPLIT, source = tile - diagonal;
                        if (tile < End && source > -SPLIT && source < TILES)
                            multiply_add_bytes(sums[i / 2][i % 2], shares[i % 2], inputs[SPLIT - 1 + source]);
                    }
                }
                UNROLL for (int i = 0; i < BAND; i++) {
                    if (first + i * SPLIT < End) store(number, first + i * SPLIT - (End - TILES), sums[i]);
                }
            }
        }
        __syncwarp();
    }

    DEVICE u64 load(int first_number, int tile) {
        u32 column = threadIdx.x / 4 % COLUMNS, ahead = column / NUMBERS;
        if (tile + ahead >= TILES) return 0; // Or below zero.
        return pairs(first_number + column % NUMBERS, tile, ahead, TILE / 2)[threadIdx.x % 4];
    }

    // Lane 4g + t has word g of a tile in two columns. Of tile -1 only the last word is kept.
    DEVICE void store(int first_number, int tile, const u32 (&sums)[2][4]) {
        UNROLL for (int i = 0; i < 2; i++) {
            u32 column = threadIdx.x % 4 * 2 + i, ahead = column / NUMBERS, word = threadIdx.x / 4 % TILE;
            int number = first_number + column % NUMBERS;
            u64 merged = merge_bytes<N::LENGTH>(sums[0][i], sums[0][i + 2], sums[1][i], sums[1][i + 2]);
            if (tile + ahead < TILES) pairs(number, tile, ahead, TILE)[word] = merged;
            if (tile == -1 && ahead == 0 && word == TILE - 1) word_below(number) = merged;
        }
    }

    // This lane's words of the output plus `carry`; returns what they owe the next lane.
    DEVICE u32 output(N &words, u32 carry) {
        const Chunk *own = slot(own_number(), N::Team::lane());
        N carries;
        UNROLL for (int i = 0; i < WORDS_PER_LANE; i += 2) {
            Chunk two = own[i / 2];
            words[i] = two.words[0], words[i + 1] = two.words[2];
            carries[i] = carry, carries[i + 1] = two.words[1], carry = two.words[3];
        }
        __syncwarp();
        return carry + add_within_lane(words, carries);
    }

    // In chunks. These distances spread the accesses of both layouts over the memory's banks.
    static constexpr int NEXT_NUMBER = WORDS_PER_LANE / 2 + 1;
    static constexpr int NEXT_LANE = NUMBERS * NEXT_NUMBER + (N::LANE_COUNT + 7) / N::LANE_COUNT;

    static DEVICE int own_number() { return Warp::lane() / N::LANE_COUNT; }

    DEVICE Chunk *slot(int number, int lane) { return chunks + number * NEXT_NUMBER + lane * NEXT_LANE; }

    // Where tile + ahead starts, if tiles take `size` pairs of words. The first term is a constant, and
    // keeping it apart lets many tiles share an address register.
    DEVICE u64 *pairs(int number, int tile, u32 ahead, int size) {
        constexpr int PER_LANE = WORDS_PER_LANE / TILE;
        u32 rest = (tile + PER_LANE * COLUMNS) % PER_LANE;
        int lane = (tile - int(rest)) / PER_LANE + (rest + ahead) / PER_LANE;
        return reinterpret_cast<u64 *>(slot(number, lane)) + (rest + ahead) % PER_LANE * size;
    }

    DEVICE u64 &word_below(int number) { return reinterpret_cast<u64 *>(slot(number, 0))[WORDS_PER_LANE]; }

    Chunk chunks[N::LANE_COUNT * NEXT_LANE];
};

// MontgomeryRing's representatives, for blocks of `Threads` threads that all have the same modulus.
template <class N, int Threads> class TensorRing {
  public:
    // The whole block calls this first.
    static DEVICE void prepare(const N &modulus) {
        Shared &block = shared();
        N negated = negate(modulus);
        if (threadIdx.x < N::LANE_COUNT) {
            block.modulus[threadIdx.x] = modulus;
            block.corrections[0][threadIdx.x] = N{}, block.corrections[1][threadIdx.x] = negated;
        }
        // Word by word, the multiple of m that clears 1.
        N rest = N::of(1);
        u32 word_inverse = negated_word_inverse(modulus);
        ROLLED for (int i = 0; i < N::LENGTH; i++) {
            u32 word = N::Team::from(0, rest[0] * word_inverse);
            if (threadIdx.x == 0) block.inverse[i] = word;
            add_multiple(rest, modulus, word);
            shift_out(rest);
        }
        __syncthreads();
        block.times_modulus.fill(reinterpret_cast<const u32 *>(block.modulus));
        block.times_inverse.fill(block.inverse);
        __syncthreads();
    }

    DEVICE explicit TensorRing(const N &) {}

    DEVICE N modulus() const { return shared().modulus[N::Team::lane()]; }

    DEVICE N multiply(const N &x, const N &y, bool square) const {
        Exchange<N> &exchange = shared().exchanges[threadIdx.x / 32];
        Chunk waiting;
        auto take = [&](int lane, int word, u32 value) {
            waiting.words[word % 4] = value;
            if (word % 4 == 3 && N::Team::is_bottom())
                reinterpret_cast<Chunk *>(&exchange.input(lane))[word / 4] = waiting;
        };
        N result = square ? high_half(Square<N>{x}, take) : high_half(Product<N>{x, N(y)}, take);

        // The sum is below R + m, as in MontgomeryRing.
        N quotient = exchange.low_product(shared().times_inverse);
        exchange.input(N::Team::lane()) = quotient;
        // The low halves add up to a multiple of R. All that lies under their top words is worth less than B,
        // so rounding up finds their carry without summing the rest.
        u64 rounded_up = u64(waiting.words[3]) + ~0u;
        bool overflow = exchange.add_high_product(result, shared().times_modulus, rounded_up).overflow;
        add(result, N(shared().corrections[overflow][N::Team::lane()]));
        return result;
    }

  private:
    struct Shared {
        N modulus[N::LANE_COUNT];
        N corrections[2][N::LANE_COUNT]; // 0 and R - m.
        u32 inverse[N::LENGTH];          // -1 / m modulo R.
        Toeplitz<N::LENGTH> times_modulus, times_inverse;
        Exchange<N> exchanges[Threads / 32];
    };

    static DEVICE Shared &shared() {
        __shared__ Shared block;
        return block;
    }
};

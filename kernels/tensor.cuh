// Montgomery reduction on the tensor cores, for a modulus that a whole block shares. Its two products
// have a constant factor, and to multiply by a constant is to apply a Toeplitz matrix to the bytes of a
// number: one matrix product serves eight numbers. They pass through shared memory on the way.
#pragma once
#include "ring.cuh"
#include "staged.cuh"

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

// A word of a product before its carries are passed on: lower + upper * 2^SHIFT.
template <int Length> struct alignas(8) LooseWord {
    static constexpr u64 LARGEST_SUM = 4ull * Length * 255 * 255;
    static_assert(2 * LARGEST_SUM < 1ull << 31);
    // Up to 2048 bits the sums for two bytes fit one word, which saves most of the work.
    static constexpr int SHIFT = 257 * LARGEST_SUM < 1ull << 32 ? 16 : 32;

    u32 lower, upper;

    // From the sums for its four bytes.
    static DEVICE LooseWord of(u32 first, u32 second, u32 third, u32 fourth) {
        // The sums then have 24 bits. Rotations, unlike shifts, are not compiled for the busy multiplier.
        if constexpr (SHIFT == 16)
            return {first + __funnelshift_l(second, second, 8), third + __funnelshift_l(fourth, fourth, 8)};
        second += first >> 8, third += second >> 8, fourth += third >> 8;
        u32 word = __byte_perm(__byte_perm(first, second, 0x40), __byte_perm(third, fourth, 0x40), 0x5410);
        return {word, fourth >> 8};
    }

    DEVICE u64 value() const { return lower + (u64(upper) << SHIFT); }
};

// Where a warp's numbers meet the matrices. Each lane has a slot, which holds first its words of the
// input and then, with their carries, its words of the output.
template <class N> class Exchange {
    static constexpr int WORDS_PER_LANE = N::WORDS_PER_LANE, TILES = N::LENGTH / TILE;
    static constexpr int NUMBERS = 32 / N::LANE_COUNT;
    // With fewer numbers than columns, each takes this many, one tile apart.
    static constexpr int SPLIT = NUMBERS < COLUMNS ? COLUMNS / NUMBERS : 1;
    static_assert(WORDS_PER_LANE % TILE == 0);
    using Loose = LooseWord<N::LENGTH>;

  public:
    // The part of this group's input that belongs to a lane.
    DEVICE N &input(int lane) { return *reinterpret_cast<N *>(slot(own_number(), lane)); }

    // Room for another number, until the next product by a constant.
    DEVICE N &spare(int lane) { return (&input(lane))[1]; }

    // The product of the input and a constant, modulo R.
    DEVICE N low_product(const Toeplitz<N::LENGTH> &constant) {
        multiply<0, TILES>(constant);
        N product;
        propagate_words(product, output(product, 0));
        return product;
    }

    struct Outside {
        bool overflow;
        u32 fraction; // The word below those of x.
    };

    // Adds input * constant / R to x, and settles its words. Of the columns of bytes below them it takes only
    // the top `Bytes`, which is 2 or 4.
    template <int Bytes>
    DEVICE Outside add_high_product(HighPart<N> &x, const Toeplitz<N::LENGTH> &constant) {
        multiply<TILES - 1, 2 * TILES, Bytes>(constant);
        u64 below = word_below(own_number()).value() + x.below;
        N product;
        u32 carry = x.owed + output(product, N::Team::is_bottom() ? high_word(below) : 0);
        return {propagate_words(x.words, carry + add_within_lane(x.words, product)) != 0, low_word(below)};
    }

  private:
    // Output tiles that a column sums at once, and that share each load of the matrix.
    static constexpr int BAND = TILES <= 8 ? 8 : 4;

    // Computes the output's tiles from First up to End, and stores them so that they end at TILES.
    // Each word of the first tile needs only its top `Bytes`.
    template <int First, int End, int Bytes = 4> DEVICE void multiply(const Toeplitz<N::LENGTH> &constant) {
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
                        bool wanted = tile < End && (tile > First || i % 2 || Bytes == 4 || SPLIT > 1);
                        if (wanted && source > -SPLIT && source < TILES)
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
        return pairs<u64>(first_number + column % NUMBERS, tile, ahead, TILE / 2)[threadIdx.x % 4];
    }

    // Lane 4g + t has word g of a tile in two columns. Of tile -1 only the last word is kept.
    DEVICE void store(int first_number, int tile, const u32 (&sums)[2][4]) {
        UNROLL for (int i = 0; i < 2; i++) {
            u32 column = threadIdx.x % 4 * 2 + i, ahead = column / NUMBERS, word = threadIdx.x / 4 % TILE;
            int number = first_number + column % NUMBERS;
            Loose merged = Loose::of(sums[0][i], sums[0][i + 2], sums[1][i], sums[1][i + 2]);
            if (tile + ahead < TILES) pairs<Loose>(number, tile, ahead, TILE)[word] = merged;
            if (tile == -1 && ahead == 0 && word == TILE - 1) word_below(number) = merged;
        }
    }

    // This lane's words of the output plus a `carry` below 2^SHIFT; returns what they owe the next lane.
    DEVICE u32 output(N &words, u32 carry) {
        const Chunk *own = slot(own_number(), N::Team::lane());
        N uppers;
        u32 below = carry << (32 - Loose::SHIFT);
        UNROLL for (int i = 0; i < WORDS_PER_LANE; i += 2) {
            Chunk two = own[i / 2];
            words[i] = two.words[0], words[i + 1] = two.words[2];
            uppers[i] = __funnelshift_lc(below, two.words[1], Loose::SHIFT);
            uppers[i + 1] = __funnelshift_lc(two.words[1], two.words[3], Loose::SHIFT);
            below = two.words[3];
        }
        __syncwarp();
        return (below >> (32 - Loose::SHIFT)) + add_within_lane(words, uppers);
    }

    // In chunks. These distances spread the accesses of both layouts over the memory's banks.
    static constexpr int NEXT_NUMBER = WORDS_PER_LANE / 2 + 1;
    static constexpr int NEXT_LANE = NUMBERS * NEXT_NUMBER + (N::LANE_COUNT + 7) / N::LANE_COUNT;

    static DEVICE int own_number() { return Warp::lane() / N::LANE_COUNT; }

    DEVICE Chunk *slot(int number, int lane) { return chunks + number * NEXT_NUMBER + lane * NEXT_LANE; }

    // Where tile + ahead starts, if tiles take `size` pairs of words. The first term is a constant, and
    // keeping it apart lets many tiles share an address register.
    template <class Pair> DEVICE Pair *pairs(int number, int tile, u32 ahead, int size) {
        constexpr int PER_LANE = WORDS_PER_LANE / TILE;
        u32 rest = (tile + PER_LANE * COLUMNS) % PER_LANE;
        int lane = (tile - int(rest)) / PER_LANE + (rest + ahead) / PER_LANE;
        return reinterpret_cast<Pair *>(slot(number, lane)) + (rest + ahead) % PER_LANE * size;
    }

    DEVICE Loose &word_below(int number) {
        return reinterpret_cast<Loose *>(slot(number, 0))[WORDS_PER_LANE];
    }

    Chunk chunks[N::LANE_COUNT * NEXT_LANE];
};

// MontgomeryRing's representatives, for blocks of `Threads` threads that all have the same modulus.
template <class N, int Threads> class TensorRing {
  public:
    // The whole block calls this first.
    static DEVICE void prepare(const N &modulus) {
        Shared &block = shared();
        N negated = negate(modulus);
        if (threadIdx.x < N::LANE_COUNT)
            block.modulus[threadIdx.x] = modulus, block.negated[threadIdx.x] = negated;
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

    static DEVICE N modulus() { return shared().modulus[N::Team::lane()]; }
    static DEVICE N negated_modulus() { return shared().negated[N::Team::lane()]; }

    DEVICE N multiply(const N &x, const N &y, bool square) const {
        HighPart<N> sum = product(x, y, square);
        // The sum is below R + m, as in MontgomeryRing.
        bool overflow = add_multiple_of_modulus(sum, quotient());
        propagate_words(sum.words, overflow ? add_within_lane(sum.words, negated_modulus()) : 0);
        return sum.words;
    }

    // The steps of `multiply`. From the first to the quotient, the product's low half waits in shared memory.
    static DEVICE HighPart<N> product(const N &x, const N &y, bool square) {
        return square ? staged_square(exchange(), x) : staged_product(exchange(), x, N(y));
    }

    // Adds carry * R - x to a product. If that leaves it negative, the multiple of m makes up for it.
    static DEVICE void subtract_from_low_half(HighPart<N> &sum, const N &x, bool carry) {
        __syncwarp();
        N low = exchange().input(N::Team::lane());
        bool borrow = subtract(low, x);
        exchange().input(N::Team::lane()) = low;
        sum.below =
            join(N::Team::from_top(low[N::WORDS_PER_LANE - 1]), high_word(sum.below) + carry - borrow);
    }

    // The multiple of m that clears the low half.
    static DEVICE N quotient() { return exchange().low_product(shared().times_inverse); }

    // Settles the sum's words, and returns whether they overflow.
    static DEVICE bool add_multiple_of_modulus(HighPart<N> &sum, const N &quotient) {
        exchange().input(N::Team::lane()) = quotient;
        // The low halves add up to a multiple of R. All that lies under their top bytes is worth less than R,
        // so rounding up finds their carry without summing the rest.
        constexpr int TOP_BYTES = 4 * N::LENGTH * 255 < 1 << 16 ? 2 : 4;
        sum.below += ~0u;
        return exchange().template add_high_product<TOP_BYTES>(sum, shared().times_modulus).overflow;
    }

  private:
    struct Shared {
        N modulus[N::LANE_COUNT], negated[N::LANE_COUNT]; // m and R - m.
        u32 inverse[N::LENGTH];                           // -1 / m modulo R.
        Toeplitz<N::LENGTH> times_modulus, times_inverse;
        Exchange<N> exchanges[Threads / 32];
    };

    static DEVICE Shared &shared() {
        __shared__ Shared block;
        return block;
    }

    static DEVICE Exchange<N> &exchange() { return shared().exchanges[threadIdx.x / 32]; }
};

// The product by number-theoretic transforms. Limbs are the coefficients of a polynomial modulo
// x^(leaf * 2^depth) - 1, which `depth` levels split into leaves, each modulo some x^leaf - z.
// Outer passes do the upper levels; the inner pass does the rest, multiplies the leaves, and comes back.
#pragma once
#include "huge/tile.cuh"

DEVICE u32 *spectrum(const Spectra &spectra, u32 polynomial, u32 prime) {
    return spectra.residues + u64(polynomial * PRIMES + prime) * (spectra.leaf << spectra.depth);
}

// Where a block's tile lies. The primes come first, so that their blocks find the limbs in the cache.
struct Site {
    u32 prime, polynomial, node;
    // Within a spectrum: the tile's first residue, and the distance between its rows.
    u32 origin, pitch;

    DEVICE explicit Site(const Pass &pass) : prime(blockIdx.x % PRIMES) {
        pitch = pass.spectra.leaf << (pass.spectra.depth - pass.levels_above - pass.levels);
        const u32 tile = blockIdx.x / PRIMES, strips = pitch / pass.width;
        polynomial = tile / strips >> pass.levels_above;
        node = tile / strips - (polynomial << pass.levels_above);
        origin = (node * pitch << pass.levels) + tile % strips * pass.width;
    }

    template <bool Padded> DEVICE u32 first(const Tile<Padded> &tile, u32 spread) const {
        return origin + tile.first_row(spread) * pitch + tile.column;
    }
};

DEVICE void load(const u32 *first, u32 step, Held &x) {
    UNROLL for (u32 i = 0; i < HELD; i++) x[i] = first[i * step];
}

DEVICE void store(u32 *first, u32 step, const Held &x) {
    UNROLL for (u32 i = 0; i < HELD; i++) first[i * step] = x[i];
}

// The first pass reads limbs, and so divides them by RADIX.
template <bool Padded>
DEVICE void load_input(const Pass &pass, const Site &site, const Tile<Padded> &tile, u32 polynomial,
                       Held &x) {
    const u32 first = site.first(tile, tile.widest()), step = site.pitch << tile.widest();
    if (pass.levels_above) return load(spectrum(pass.spectra, polynomial, site.prime) + first, step, x);
    const bool is_a = polynomial < pass.count;
    const u64 *limbs = is_a ? pass.a.number(polynomial) : pass.b.number(polynomial - pass.count);
    const u32 length = is_a ? pass.a.length : pass.b.length;
    UNROLL for (u32 i = 0, at = first; i < HELD; i++, at += step) x[i] =
        tile.field.reduce_limb(at < length ? __ldg(limbs + at) : 0);
}

DEVICE void forward_pass(const Pass &pass) {
    const Site site(pass);
    const Tile<false> tile({CONSTANTS[site.prime].p}, pass.levels, pass.width);
    Held x;
    load_input(pass, site, tile, site.polynomial, x);
    tile.find_roots(CONSTANTS[site.prime], site.node);
    tile.forward(tile.words(), x);
    store(spectrum(pass.spectra, site.polynomial, site.prime) + site.first(tile, 0), site.pitch, x);
}

DEVICE void backward_pass(const Pass &pass) {
    const Site site(pass);
    const Tile<false> tile({CONSTANTS[site.prime].p}, pass.levels, pass.width);
    u32 *residues = spectrum(pass.spectra, site.polynomial, site.prime);
    Held x;
    load(residues + site.first(tile, 0), site.pitch, x);
    tile.find_roots(CONSTANTS[site.prime], site.node);
    tile.backward(tile.words(), x);
    store(residues + site.first(tile, tile.widest()), site.pitch << tile.widest(), x);
}

template <u32 Length> struct alignas(Length % 4 == 0 ? 16 : Length % 2 == 0 ? 8 : 4) Leaf { u32 of[Length]; };

// a = a * b * scale modulo x^Length - z.
template <u32 Length> DEVICE void multiply_leaves(Field field, u32 *a, const u32 *b, u32 z, u32 scale) {
    Leaf<Length> x = *reinterpret_cast<const Leaf<Length> *>(a), wrapped, product;
    const Leaf<Length> y = *reinterpret_cast<const Leaf<Length> *>(b);
    UNROLL for (u32 i = 0; i < Length; i++) wrapped.of[i] = field.multiply(y.of[i], z);
    UNROLL for (u32 k = 0; k < Length; k++) {
        // Two products are below p * RADIX, so a fold after every two keeps the sum below twice that.
        u64 sum = 0;
        UNROLL for (u32 i = 0; i < Length; i++) {
            sum += multiply_wide(x.of[i], i <= k ? y.of[k - i] : wrapped.of[Length + k - i]);
            if (i > 1 && (i % 2 || i + 1 == Length)) sum = field.fold(sum);
        }
        product.of[k] = field.multiply(field.reduce(sum), scale);
    }
    *reinterpret_cast<Leaf<Length> *>(a) = product;
}

DEVICE void inner_pass(const Pass &pass) {
    const Site site(pass);
    const Constants &constants = CONSTANTS[site.prime];
    const Tile<true> tile({constants.p}, pass.levels, pass.width);
    const Field field = tile.field;
    Held x, other = {};
    load_input(pass, site, tile, site.polynomial, x);
    if (pass.partner == Pass::OWN) load_input(pass, site, tile, pass.count + site.polynomial, other);
    tile.find_roots(constants, site.node);
    ROLLED for (u32 which = 0; which <= (pass.partner == Pass::OWN); which++) {
        tile.forward(tile.words(which), x);
        tile.put(tile.words(which), 0, x);
        UNROLL for (u32 i = 0; i < HELD; i++) x[i] = other[i];
    }
    __syncthreads();

    // Makes up for 2^depth, and for four divisions by RADIX: of each factor, their product, and this.
    const u32 scale = field.multiply(field.p - (field.p >> pass.spectra.depth), constants.radix_to_the_fifth);
    const u32 *shared = spectrum(pass.spectra, pass.count, site.prime) + site.origin;
    ROLLED for (u32 row = threadIdx.x; row < tile.rows(); row += blockDim.x) {
        const u32 root = tile.roots()[(tile.rows() + row) / 2], z = row % 2 ? field.p - root : root;
        u32 *a = tile.words() + tile.offset(row);
        const u32 *b = pass.partner == Pass::SHARED
                           ? shared + row * tile.width
                           : tile.words(pass.partner == Pass::OWN) + tile.offset(row);
        if (tile.width == 5) multiply_leaves<5>(field, a, b, z, scale);
        if (tile.width == 6) multiply_leaves<6>(field, a, b, z, scale);
        if (tile.width == 7) multiply_leaves<7>(field, a, b, z, scale);
        if (tile.width == 8) multiply_leaves<8>(field, a, b, z, scale);
    }
    __syncthreads();

    tile.get(tile.words(), 0, x);
    tile.backward(tile.words(), x);
    u32 *residues = spectrum(pass.spectra, site.polynomial, site.prime);
    store(residues + site.first(tile, tile.widest()), site.pitch << tile.widest(), x);
}

// A product's coefficient, from the spectra after the last backward pass.
DEVICE Overfull coefficient(const Spectra &spectra, u32 polynomial, u32 index) {
    const u32 row = index / spectra.leaf, rows = 1 << spectra.depth;
    const u32 at = (-row & (rows - 1)) * spectra.leaf + index % spectra.leaf;
    u32 words[PRIMES];
    UNROLL for (u32 i = 0; i < PRIMES; i++) words[i] =
        row < rows ? __ldg(spectrum(spectra, polynomial, i) + at) : 0;
    combine_residues(words);
    return {join(words[0], words[1]), join(words[2], words[3]), words[4]};
}

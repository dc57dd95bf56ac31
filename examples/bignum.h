/* Converts between OpenSSL's BIGNUM and GMP's mpz_t. Neither function is constant-time. */

#ifndef BIGNUM_H
#define BIGNUM_H

#include <gmp.h>
#include <limits.h>
#include <openssl/bn.h>

/* Both take GMP's limbs for little-endian bytes, and so need no buffer. */
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || GMP_NAIL_BITS
#error "bignum.h needs whole little-endian limbs"
#endif

static inline void bignum_to_mpz(mpz_t z, const BIGNUM *b) {
    int limbs = BN_num_bits(b) / GMP_NUMB_BITS + 1;
    BN_bn2lebinpad(b, (unsigned char *)mpz_limbs_write(z, limbs), limbs * (int)sizeof(mp_limb_t));
    mpz_limbs_finish(z, BN_is_negative(b) ? -limbs : limbs);
}

/* As BN_bin2bn, it returns `b`, or a new BIGNUM if that is NULL; or NULL if OpenSSL cannot hold the value. */
static inline BIGNUM *mpz_to_bignum(BIGNUM *b, const mpz_t z) {
    size_t bytes = mpz_size(z) * sizeof(mp_limb_t);
    if (bytes > INT_MAX) return NULL;
    b = BN_lebin2bn((const unsigned char *)mpz_limbs_read(z), (int)bytes, b);
    if (b) BN_set_negative(b, mpz_sgn(z) < 0);
    return b;
}

#endif

/* What gmpgpu.h needs of GMP's headers, whether or not this folder is on the include path. */

#ifndef GMPGPU_PRELUDE_H
#define GMPGPU_PRELUDE_H

#if defined(__GMP_PLUSPLUS__) && !defined(GMPGPU_GMPXX_H)
#error "the system's gmpxx.h would misread pending values: include gmpgpu.h first, or use pkg-config gmpgpu"
#endif

#ifdef __MPFR_FROM_MPF__
#error "mpf2mpfr.h would let gmpgpu's functions on mpf_t take MPFR's numbers: include gmpgpu.h first"
#endif

/* As in the wrapping gmp.h. */
#if !defined(__GMP_H__) && !defined(__GMP_NO_ATTRIBUTE_CONST_PURE)
#define __GMP_NO_ATTRIBUTE_CONST_PURE
#endif

#include <gmp.h>

#include "readers.h"

/* A later #include <gmpxx.h> would find the system's, so it is wrapped now and its guard does the rest.
   Without exceptions, only Clang can compile it. */
#if defined(__cplusplus) && !defined(GMPGPU_GMP_H) && (defined(__cpp_exceptions) || defined(__clang__))
#if __has_include(<gmpxx.h>)
extern "C++" {
#include "gmpxx.h"
}
#endif
#endif

#endif

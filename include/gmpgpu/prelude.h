/* What gmpgpu.h needs of GMP's headers, whether or not this folder is on the include path. */

#ifndef GMPGPU_PRELUDE_H
#define GMPGPU_PRELUDE_H

#if defined(__GMP_PLUSPLUS__) && !defined(GMPGPU_GMPXX_H)
#error "the system's gmpxx.h would misread pending values: include gmpgpu.h first, or use pkg-config gmpgpu"
#endif

/* As in the wrapping gmp.h. */
#ifndef __GMP_NO_ATTRIBUTE_CONST_PURE
#define __GMP_NO_ATTRIBUTE_CONST_PURE
#endif

#include <gmp.h>

#include "readers.h"

/* A later #include <gmpxx.h> would find the system's, so it is wrapped now and its guard does the rest. */
#if defined(__cplusplus) && !defined(GMPGPU_GMP_H)
#if __has_include(<gmpxx.h>)
extern "C++" {
#include "gmpxx.h"
}
#endif
#endif

#endif

/* The system's gmp.h, with inline readers that wait for pending values. gmpgpu.pc puts this folder first. */

/* Outside the guard, since every gmpxx.h comes here. A header next to the system's may name that in quotes.
 */
#if defined(__GMP_PLUSPLUS__) && !defined(GMPGPU_GMPXX_H)
#error "the system's gmpxx.h would misread pending values: include <gmpxx.h> before the header that led to it"
#endif

#ifndef GMPGPU_GMP_H
#define GMPGPU_GMP_H

/* Spares -pedantic the #include_next. */
#pragma GCC system_header

/* A reader may wait for the queue and deliver a value, so the compiler must not take it for pure. */
#if !defined(__GMP_H__) && !defined(__GMP_NO_ATTRIBUTE_CONST_PURE)
#define __GMP_NO_ATTRIBUTE_CONST_PURE
#endif

#include_next <gmp.h>

#include "readers.h"

#endif

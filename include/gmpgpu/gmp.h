/* The system's gmp.h, with inline readers that wait for pending values. gmpgpu.pc puts this folder first. */

#ifndef GMPGPU_GMP_H
#define GMPGPU_GMP_H

/* Spares -pedantic the #include_next. */
#pragma GCC system_header

/* A reader may wait for the queue and deliver a value, so the compiler must not take it for pure. */
#ifndef __GMP_NO_ATTRIBUTE_CONST_PURE
#define __GMP_NO_ATTRIBUTE_CONST_PURE
#endif

#include_next <gmp.h>

#include "readers.h"

#endif

// The system's gmpxx.h, made safe for pending values. It reads and writes an integer's `_mp_size` directly,
// so while it is included that name stands for an expression that deals with a pending value first.

#ifndef GMPGPU_GMPXX_H
#define GMPGPU_GMPXX_H

// Spares -pedantic the #include_next.
#pragma GCC system_header

#include <gmp.h>

namespace gmpgpu_detail {

class Size {
  public:
    explicit Size(const int &field)
        : owner(reinterpret_cast<mpz_ptr>(reinterpret_cast<char *>(const_cast<int *>(&field)) -
                                          offsetof(__mpz_struct, _mp_size))) {}

    operator int() const { return gmpgpu_ready_z(owner)->_mp_size; }

    // gmpxx.h assigns a size only as it overwrites the value, so there is nothing to wait for.
    void operator=(int size) const {
        if (gmpgpu_is_tagged(owner)) mpz_set_ui(owner, 0);
        owner->_mp_size = size;
    }

  private:
    mpz_ptr owner;
};

struct AsSize {};

// The one binary operator that binds tighter than any that may stand around a member access.
inline Size operator->*(const int &field, AsSize) { return Size(field); }

} // namespace gmpgpu_detail

#define _mp_size _mp_size->*::gmpgpu_detail::AsSize()
#ifdef GMPGPU_GMP_H
#include_next <gmpxx.h>
#else
// This folder is not on the include path: gmpgpu.h named this file directly.
#include <gmpxx.h>
#endif
#undef _mp_size

#endif

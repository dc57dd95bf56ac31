# Turns paillier.c back into the plain GMP program that it is at heart.
s/<gmpgpu\.h>/<gmp.h>/
s/_gpu\([(.]\)/_all\1/
s/\(mpz_[a-z]*\)_all(/\1(/
/gmpgpu_pending()/,/gmpgpu_flush()/d
/gmpgpu_pending\|gmpgpu_backend/d

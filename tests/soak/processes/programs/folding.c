/* GCC reads and folds these with MPFR and MPC. */

const long double reals[] = {__builtin_sinl(1e300L), __builtin_tgammal(123.456L),
                             __builtin_powl(1.1L, 999.5L), __builtin_erfl(0.3L),
                             1.234567890123456789012345678901234567890e4000L};

const _Complex long double spiral = __builtin_cpowl(1.5L + 2.0iL, 0.25L - 3.0iL);

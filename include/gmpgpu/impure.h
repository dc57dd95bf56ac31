/* If the system's gmp.h came first, it declared these functions pure. But each may deliver a pending value,
   and the compiler would drop the call, or go on with fields that it loaded before. */

#ifndef GMPGPU_IMPURE_H
#define GMPGPU_IMPURE_H

/* An attribute cannot be taken back, so the call goes through a pointer that the compiler cannot follow. */
#ifdef __cplusplus
extern "C++" template <class Function> Function *gmpgpu_impure(Function *function) {
    Function *volatile pointer = function;
    return pointer;
}
#else
#define gmpgpu_impure(function)                                                                              \
    __extension__({                                                                                          \
        __typeof__(function) *volatile gmpgpu_pointer = function;                                            \
        gmpgpu_pointer;                                                                                      \
    })
#endif

#define __gmpz_cdiv_ui(...) gmpgpu_impure(__gmpz_cdiv_ui)(__VA_ARGS__)
#define __gmpz_cmp(...) gmpgpu_impure(__gmpz_cmp)(__VA_ARGS__)
#define __gmpz_cmp_d(...) gmpgpu_impure(__gmpz_cmp_d)(__VA_ARGS__)
#define __gmpz_cmp_si(...) gmpgpu_impure(__gmpz_cmp_si)(__VA_ARGS__)
#define __gmpz_cmp_ui(...) gmpgpu_impure(__gmpz_cmp_ui)(__VA_ARGS__)
#define __gmpz_cmpabs(...) gmpgpu_impure(__gmpz_cmpabs)(__VA_ARGS__)
#define __gmpz_cmpabs_d(...) gmpgpu_impure(__gmpz_cmpabs_d)(__VA_ARGS__)
#define __gmpz_cmpabs_ui(...) gmpgpu_impure(__gmpz_cmpabs_ui)(__VA_ARGS__)
#define __gmpz_congruent_p(...) gmpgpu_impure(__gmpz_congruent_p)(__VA_ARGS__)
#define __gmpz_congruent_2exp_p(...) gmpgpu_impure(__gmpz_congruent_2exp_p)(__VA_ARGS__)
#define __gmpz_congruent_ui_p(...) gmpgpu_impure(__gmpz_congruent_ui_p)(__VA_ARGS__)
#define __gmpz_divisible_p(...) gmpgpu_impure(__gmpz_divisible_p)(__VA_ARGS__)
#define __gmpz_divisible_ui_p(...) gmpgpu_impure(__gmpz_divisible_ui_p)(__VA_ARGS__)
#define __gmpz_divisible_2exp_p(...) gmpgpu_impure(__gmpz_divisible_2exp_p)(__VA_ARGS__)
#define __gmpz_fdiv_ui(...) gmpgpu_impure(__gmpz_fdiv_ui)(__VA_ARGS__)
#define __gmpz_fits_sint_p(...) gmpgpu_impure(__gmpz_fits_sint_p)(__VA_ARGS__)
#define __gmpz_fits_slong_p(...) gmpgpu_impure(__gmpz_fits_slong_p)(__VA_ARGS__)
#define __gmpz_fits_sshort_p(...) gmpgpu_impure(__gmpz_fits_sshort_p)(__VA_ARGS__)
#define __gmpz_get_d(...) gmpgpu_impure(__gmpz_get_d)(__VA_ARGS__)
#define __gmpz_get_si(...) gmpgpu_impure(__gmpz_get_si)(__VA_ARGS__)
#define __gmpz_hamdist(...) gmpgpu_impure(__gmpz_hamdist)(__VA_ARGS__)
#define __gmpz_jacobi(...) gmpgpu_impure(__gmpz_jacobi)(__VA_ARGS__)
#define __gmpz_kronecker_si(...) gmpgpu_impure(__gmpz_kronecker_si)(__VA_ARGS__)
#define __gmpz_kronecker_ui(...) gmpgpu_impure(__gmpz_kronecker_ui)(__VA_ARGS__)
#define __gmpz_si_kronecker(...) gmpgpu_impure(__gmpz_si_kronecker)(__VA_ARGS__)
#define __gmpz_ui_kronecker(...) gmpgpu_impure(__gmpz_ui_kronecker)(__VA_ARGS__)
#define __gmpz_millerrabin(...) gmpgpu_impure(__gmpz_millerrabin)(__VA_ARGS__)
#define __gmpz_perfect_power_p(...) gmpgpu_impure(__gmpz_perfect_power_p)(__VA_ARGS__)
#define __gmpz_probab_prime_p(...) gmpgpu_impure(__gmpz_probab_prime_p)(__VA_ARGS__)
#define __gmpz_scan0(...) gmpgpu_impure(__gmpz_scan0)(__VA_ARGS__)
#define __gmpz_scan1(...) gmpgpu_impure(__gmpz_scan1)(__VA_ARGS__)
#define __gmpz_sizeinbase(...) gmpgpu_impure(__gmpz_sizeinbase)(__VA_ARGS__)
#define __gmpz_tdiv_ui(...) gmpgpu_impure(__gmpz_tdiv_ui)(__VA_ARGS__)
#define __gmpz_tstbit(...) gmpgpu_impure(__gmpz_tstbit)(__VA_ARGS__)
#define __gmpq_cmp(...) gmpgpu_impure(__gmpq_cmp)(__VA_ARGS__)
#define __gmpq_cmp_si(...) gmpgpu_impure(__gmpq_cmp_si)(__VA_ARGS__)
#define __gmpq_cmp_ui(...) gmpgpu_impure(__gmpq_cmp_ui)(__VA_ARGS__)
#define __gmpq_cmp_z(...) gmpgpu_impure(__gmpq_cmp_z)(__VA_ARGS__)
#define __gmpq_equal(...) gmpgpu_impure(__gmpq_equal)(__VA_ARGS__)
#define __gmpq_get_d(...) gmpgpu_impure(__gmpq_get_d)(__VA_ARGS__)
#define __gmpf_cmp(...) gmpgpu_impure(__gmpf_cmp)(__VA_ARGS__)
#define __gmpf_cmp_z(...) gmpgpu_impure(__gmpf_cmp_z)(__VA_ARGS__)
#define __gmpf_cmp_d(...) gmpgpu_impure(__gmpf_cmp_d)(__VA_ARGS__)
#define __gmpf_cmp_si(...) gmpgpu_impure(__gmpf_cmp_si)(__VA_ARGS__)
#define __gmpf_cmp_ui(...) gmpgpu_impure(__gmpf_cmp_ui)(__VA_ARGS__)
#define __gmpf_eq(...) gmpgpu_impure(__gmpf_eq)(__VA_ARGS__)
#define __gmpf_fits_sint_p(...) gmpgpu_impure(__gmpf_fits_sint_p)(__VA_ARGS__)
#define __gmpf_fits_slong_p(...) gmpgpu_impure(__gmpf_fits_slong_p)(__VA_ARGS__)
#define __gmpf_fits_sshort_p(...) gmpgpu_impure(__gmpf_fits_sshort_p)(__VA_ARGS__)
#define __gmpf_fits_uint_p(...) gmpgpu_impure(__gmpf_fits_uint_p)(__VA_ARGS__)
#define __gmpf_fits_ulong_p(...) gmpgpu_impure(__gmpf_fits_ulong_p)(__VA_ARGS__)
#define __gmpf_fits_ushort_p(...) gmpgpu_impure(__gmpf_fits_ushort_p)(__VA_ARGS__)
#define __gmpf_get_d(...) gmpgpu_impure(__gmpf_get_d)(__VA_ARGS__)
#define __gmpf_get_prec(...) gmpgpu_impure(__gmpf_get_prec)(__VA_ARGS__)
#define __gmpf_get_si(...) gmpgpu_impure(__gmpf_get_si)(__VA_ARGS__)
#define __gmpf_get_ui(...) gmpgpu_impure(__gmpf_get_ui)(__VA_ARGS__)
#define __gmpf_integer_p(...) gmpgpu_impure(__gmpf_integer_p)(__VA_ARGS__)
#define __gmpf_size(...) gmpgpu_impure(__gmpf_size)(__VA_ARGS__)

#endif

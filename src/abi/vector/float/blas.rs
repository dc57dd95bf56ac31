//! BLAS on vectors of floats. The arguments are CBLAS's, with an offset after each vector in the place of
//! pointer arithmetic.

use std::ffi::c_int;

use super::{assign, floats, from_mpf, gmpgpu_fvec};
use crate::abi::queued::MpfSrc;
use crate::abi::vector::call::report;
use crate::vector::float::blas::{self, Update};
use crate::vector::float::layout::{Matrix, Refusal, Strided};
use crate::vector::{Error, Vector};

/// A matrix lies row after row, as with `CblasRowMajor`.
pub const GMPGPU_ROW_MAJOR: c_int = 101;
/// A matrix lies column after column, as with `CblasColMajor`.
pub const GMPGPU_COL_MAJOR: c_int = 102;
/// A matrix is taken as it is, as with `CblasNoTrans`.
pub const GMPGPU_NO_TRANS: c_int = 111;
/// A matrix is taken transposed, as with `CblasTrans`. `CblasConjTrans` means the same.
pub const GMPGPU_TRANS: c_int = 112;
const CONJUGATE_TRANS: c_int = 113;

/// `y += alpha * x` on `n` elements, each as `mpf_mul(t, alpha, x); mpf_add(y, y, t);` at the precision of `y`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn gmpgpu_fvec_axpy(
    n: usize,
    alpha: MpfSrc,
    x: *const gmpgpu_fvec,
    offx: usize,
    incx: isize,
    y: *mut gmpgpu_fvec,
    offy: usize,
    incy: isize,
) -> c_int {
    let compute = |precision| unsafe {
        let alpha = from_mpf(alpha, 1, precision)?;
        blas::axpy(n, alpha, strided("x", x, offx, incx)?, strided("y", y, offy, incy)?, precision)
    };
    unsafe { update("gmpgpu_fvec_axpy", y, compute) }
}

/// Sets `r` to one element, the sum of `n` products `x * y` at the precision of `r`. Product `i` joins partial
/// sum `i % 65536`, in order; then the upper half of the sums is added to the lower until one is left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gmpgpu_fvec_dot(
    r: *mut gmpgpu_fvec,
    n: usize,
    x: *const gmpgpu_fvec,
    offx: usize,
    incx: isize,
    y: *const gmpgpu_fvec,
    offy: usize,
    incy: isize,
) -> c_int {
    let compute = |precision| unsafe {
        blas::dot(n, strided("x", x, offx, incx)?, strided("y", y, offy, incy)?, precision).map(Into::into)
    };
    unsafe { assign("gmpgpu_fvec_dot", r, compute) }
}

/// `y = alpha * a * x + beta * y`, where `a` has `m` rows and `n` columns before any transpose. Each element is
/// computed as by `gmpgpu_fvec_gemm`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn gmpgpu_fvec_gemv(
    order: c_int,
    trans: c_int,
    m: usize,
    n: usize,
    alpha: MpfSrc,
    a: *const gmpgpu_fvec,
    offa: usize,
    lda: usize,
    x: *const gmpgpu_fvec,
    offx: usize,
    incx: isize,
    beta: MpfSrc,
    y: *mut gmpgpu_fvec,
    offy: usize,
    incy: isize,
) -> c_int {
    let compute = |precision| unsafe {
        let (scalars, transposed) = (scalars(alpha, beta, precision)?, is_transposed("trans", trans)?);
        let a = matrix("a", a, offa, lda, is_row_major(order)? != transposed)?;
        let (x, y) = (strided("x", x, offx, incx)?, strided("y", y, offy, incy)?);
        blas::gemv(if transposed { [n, m] } else { [m, n] }, scalars, a, x, y, precision)
    };
    unsafe { update("gmpgpu_fvec_gemv", y, compute) }
}

/// `c = alpha * a * b + beta * c`, where after any transposes `a` is `m` by `k` and `b` is `k` by `n`. Each
/// element sums its products in order from 0, multiplies that by `alpha` and adds `beta * c`, all at the
/// precision of `c`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn gmpgpu_fvec_gemm(
    order: c_int,
    transa: c_int,
    transb: c_int,
    m: usize,
    n: usize,
    k: usize,
    alpha: MpfSrc,
    a: *const gmpgpu_fvec,
    offa: usize,
    lda: usize,
    b: *const gmpgpu_fvec,
    offb: usize,
    ldb: usize,
    beta: MpfSrc,
    c: *mut gmpgpu_fvec,
    offc: usize,
    ldc: usize,
) -> c_int {
    let compute = |precision| unsafe {
        let (scalars, by_rows) = (scalars(alpha, beta, precision)?, is_row_major(order)?);
        let matrices = [
            matrix("a", a, offa, lda, by_rows != is_transposed("transa", transa)?)?,
            matrix("b", b, offb, ldb, by_rows != is_transposed("transb", transb)?)?,
            matrix("c", c, offc, ldc, by_rows)?,
        ];
        blas::gemm([m, n, k], scalars, matrices, precision)
    };
    unsafe { update("gmpgpu_fvec_gemm", c, compute) }
}

/// `compute` gets the precision of `r`.
unsafe fn update(
    function: &str,
    r: *mut gmpgpu_fvec,
    compute: impl FnOnce(u32) -> Result<Update, Error>,
) -> c_int {
    report(function, || unsafe {
        let update = compute(r.as_ref().ok_or(Error::Null)?.precision)?;
        (*r).encoded.0.update(update)
    })
}

/// Cutting them changes nothing, since a product reads fewer limbs still.
unsafe fn scalars(alpha: MpfSrc, beta: MpfSrc, precision: u32) -> Result<[Vector; 2], Error> {
    unsafe { Ok([from_mpf(alpha, 1, precision)?, from_mpf(beta, 1, precision)?]) }
}

unsafe fn strided(
    name: &'static str,
    v: *const gmpgpu_fvec,
    offset: usize,
    increment: isize,
) -> Result<Strided, Error> {
    Ok(Strided { name, floats: unsafe { floats(v) }?, offset, increment })
}

unsafe fn matrix(
    name: &'static str,
    v: *const gmpgpu_fvec,
    offset: usize,
    leading: usize,
    by_rows: bool,
) -> Result<Matrix, Error> {
    Ok(Matrix { name, floats: unsafe { floats(v) }?, offset, leading, by_rows })
}

fn is_row_major(value: c_int) -> Result<bool, Refusal> {
    match value {
        GMPGPU_ROW_MAJOR | GMPGPU_COL_MAJOR => Ok(value == GMPGPU_ROW_MAJOR),
        _ => Err(Refusal::Choice { name: "order", value, valid: "GMPGPU_ROW_MAJOR or GMPGPU_COL_MAJOR" }),
    }
}

fn is_transposed(name: &'static str, value: c_int) -> Result<bool, Refusal> {
    match value {
        GMPGPU_NO_TRANS | GMPGPU_TRANS | CONJUGATE_TRANS => Ok(value != GMPGPU_NO_TRANS),
        _ => Err(Refusal::Choice { name, value, valid: "GMPGPU_NO_TRANS or GMPGPU_TRANS" }),
    }
}

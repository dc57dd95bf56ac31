//! An `mpf_t`, and a `gmpgpu_fvec` with the calls that the benchmark makes on it.

use std::ffi::{c_int, c_long, c_ulong, c_void};
use std::sync::LazyLock;
use std::{mem, slice};

use anyhow::Result;

use crate::library::{GMP, Gmpgpu, call};

const ROW_MAJOR: c_int = 101;
const NO_TRANS: c_int = 111;

type Binary = unsafe extern "C" fn(*mut Float, *const Float, *const Float);

static MUL: LazyLock<Binary> = LazyLock::new(|| unsafe { GMP.function("__gmpf_mul") });
static ADD: LazyLock<Binary> = LazyLock::new(|| unsafe { GMP.function("__gmpf_add") });

#[repr(C)]
pub struct Float {
    precision: c_int,
    size: c_int,
    exponent: c_long,
    limbs: *mut u64,
}

unsafe impl Send for Float {}
unsafe impl Sync for Float {}

impl Float {
    pub fn zero(bits: usize) -> Self {
        static INIT: LazyLock<unsafe extern "C" fn(*mut Float, c_ulong)> =
            LazyLock::new(|| unsafe { GMP.function("__gmpf_init2") });
        let mut zero = mem::MaybeUninit::uninit();
        unsafe {
            INIT(zero.as_mut_ptr(), bits as c_ulong);
            zero.assume_init()
        }
    }

    /// Uniform from 0 to 1, or if `signed` from -1, with all the limbs that it can have.
    pub fn random(bits: usize, signed: bool, seed: u64) -> Self {
        let (mut float, mut random) = (Self::zero(bits), fastrand::Rng::with_seed(seed));
        let size = float.precision + 1;
        unsafe { slice::from_raw_parts_mut(float.limbs, size as usize) }.fill_with(|| random.u64(1..));
        float.size = if signed && random.bool() { -size } else { size };
        float
    }

    /// `self += a * b` by GMP, through `t`.
    pub fn add_product(&mut self, a: &Float, b: &Float, t: &mut Float) {
        let sum = std::ptr::from_mut(self);
        unsafe {
            MUL(t, a, b);
            ADD(sum, sum, t);
        }
    }

    fn fields(&self) -> (c_int, c_long, &[u64]) {
        (self.size, self.exponent, unsafe {
            slice::from_raw_parts(self.limbs, self.size.unsigned_abs() as usize)
        })
    }
}

impl PartialEq for Float {
    fn eq(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }
}

impl Drop for Float {
    fn drop(&mut self) {
        unsafe { libc::free(self.limbs.cast()) }
    }
}

pub struct FloatVector {
    gmpgpu: Gmpgpu,
    handle: *mut c_void,
    length: usize,
}

impl FloatVector {
    pub fn new(gmpgpu: Gmpgpu, bits: usize, floats: &[Float]) -> Result<Self> {
        let vector = Self { gmpgpu, handle: call!(gmpgpu, "gmpgpu_fvec_new", bits), length: floats.len() };
        gmpgpu.check(call!(gmpgpu, "gmpgpu_fvec_set_mpf", vector.handle, floats.as_ptr(), floats.len()))?;
        Ok(vector)
    }

    pub fn get(&self, floats: &mut [Float]) -> Result<()> {
        assert_eq!(floats.len(), self.length);
        self.gmpgpu.check(call!(self.gmpgpu, "gmpgpu_fvec_get_mpf", floats.as_mut_ptr(), self.handle))
    }

    /// `self += alpha * x`.
    pub fn axpy(&mut self, alpha: &Float, x: &Self) -> Result<()> {
        let (n, x, y) = (self.length, x.handle, self.handle);
        self.gmpgpu.check(call!(
            self.gmpgpu,
            "gmpgpu_fvec_axpy",
            n,
            alpha,
            x,
            0usize,
            1isize,
            y,
            0usize,
            1isize
        ))
    }

    /// `self = alpha * a * b + beta * self`, for square matrices that lie row after row.
    #[rustfmt::skip]
    pub fn gemm(&mut self, alpha: &Float, a: &Self, b: &Self, beta: &Float) -> Result<()> {
        let n = self.length.isqrt();
        self.gmpgpu.check(call!(
            self.gmpgpu, "gmpgpu_fvec_gemm", ROW_MAJOR, NO_TRANS, NO_TRANS, n, n, n,
            alpha, a.handle, 0usize, n, b.handle, 0usize, n, beta, self.handle, 0usize, n
        ))
    }
}

impl Drop for FloatVector {
    fn drop(&mut self) {
        call!(self.gmpgpu, "gmpgpu_fvec_free", self.handle)
    }
}

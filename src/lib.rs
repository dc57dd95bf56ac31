//! GMP's C ABI, with big-number arithmetic offloaded to CUDA.

mod abi;
mod gmp;

//! A kernel's argument. kernels/batch.cuh describes it, and the two must agree.

use super::driver::DeviceAddress;
use crate::op::MAX_ARITY;

/// The size of a result that the kernel leaves to the host.
pub const DECLINED: i32 = i32::MIN;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Column {
    pub sizes: DeviceAddress,
    pub chunks: DeviceAddress,
    pub places: DeviceAddress,
    pub stride: u64,
}

#[repr(C)]
#[derive(Default)]
pub struct Batch {
    pub operands: [Column; MAX_ARITY],
    pub results: [Column; MAX_ARITY],
    pub scratch: DeviceAddress,
    pub count: u32,
    pub option: u32,
}

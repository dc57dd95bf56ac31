//! What the benchmarks measure: checked batches of calls, and the host-side costs of single calls.
//! Criterion (benches/host.rs) and the `gmpgpu-bench` program share it.

pub mod batch;
pub mod calls;
pub mod costs;
pub mod float;
pub mod library;
pub mod vector;

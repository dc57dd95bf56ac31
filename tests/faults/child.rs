//! Runs a workload in a process of its own, since settings are read once and a lost device stays lost.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{env, fmt, iter};

use tempfile::TempDir;

pub const FEW_SQUARES: &str = "few_squares";
pub const MEGABYTES_OF_SQUARES: &str = "megabytes_of_squares";
pub const POWERS: &str = "powers_until_the_device_is_tried";
pub const VECTOR_SQUARES: &str = "squares_in_a_vector";
pub const FLOAT_AXPY: &str = "axpy_on_every_other_float";
pub const PRIMES: &str = "primes_in_a_queue_and_a_vector";
pub const LONG_POWERS: &str = "long_powers_in_a_queue_and_a_vector";
pub const TENSOR_POWERS: &str = "powers_that_fill_the_tensor_cores";
pub const SHARED_POWERS: &str = "powers_with_one_modulus_until_the_device_runs";
pub const GROUPS: &str = "powers_of_one_base_by_group";
pub const POWER_PRODUCT: &str = "a_long_product_of_powers";
pub const WIDE_RESIDUES: &str = "wide_residues";
pub const SEEMINGLY_LONG_POWER: &str = "one_power_that_seems_long";
pub const OUTER_PRODUCT: &str = "an_outer_product";
pub const LONG_CHAIN: &str = "a_long_chain_on_vectors";
pub const SHORT_CHAIN: &str = "a_short_chain_on_vectors";
pub const LOOSE_BOUNDS: &str = "vectors_far_below_their_bounds";
pub const ZERO_DIVISORS: &str = "a_few_zeros_among_megabytes_of_divisors";
pub const VECTOR_POWERS: &str = "powers_in_a_vector_until_the_device_runs";
pub const GROWING_VECTOR: &str = "a_vector_that_grows_to_megabytes";

pub struct Child {
    command: Command,
    folder: TempDir,
}

impl Child {
    pub fn new(workload: &str, backend: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", &format!("workloads::{workload}"), "--nocapture"]);
        command.env("GMPGPU_BACKEND", backend).env("GMPGPU_REPORT", folder.path().join("report"));
        command.env("CUDA_EMULATOR_TRACE", folder.path().join("trace")).env("RUST_BACKTRACE", "0");
        command
            .env("CUDA_EMULATOR_KEEP", Path::new(&env::var_os("XDG_CACHE_HOME").unwrap()).join("compiled"));
        // A large card beside a small host, so that `auto` chooses the same on any machine.
        command.env("CUDA_EMULATOR_MULTIPROCESSORS", "132").env("GMPGPU_THREADS", "1");
        Child { command, folder }
    }

    pub fn with(mut self, variable: &str, value: impl ToString) -> Self {
        self.command.env(variable, value.to_string());
        self
    }

    pub fn with_cache(self, folder: &Path) -> Self {
        self.with("XDG_CACHE_HOME", folder.display())
    }

    pub fn with_empty_cache(self) -> Self {
        let folder = self.folder.path().to_owned();
        self.with_cache(&folder)
    }

    /// Hides a library, the system's too: the loader gives up on a name at the first file that has it.
    pub fn without(mut self, library: &str) -> Self {
        for suffix in ["", ".1", ".11", ".12", ".13"] {
            fs::write(self.folder.path().join(format!("lib{library}.so{suffix}")), "").unwrap();
        }
        let rest = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = iter::once(self.folder.path().into()).chain(env::split_paths(&rest));
        self.command.env("LD_LIBRARY_PATH", env::join_paths(folders).unwrap());
        self
    }

    pub fn run(mut self) -> Outcome {
        let errors = File::create(self.folder.path().join("errors")).unwrap();
        let output = self.command.stderr(errors).output().unwrap();
        let read = |name| fs::read_to_string(self.folder.path().join(name)).ok();
        Outcome {
            command: format!("{:?}", self.command),
            status: output.status,
            output: String::from_utf8(output.stdout).unwrap() + &read("errors").unwrap(),
            trace: read("trace").map(|trace| trace.lines().map(String::from).collect()),
            report: read("report").map(|json| serde_json::from_str(&json).unwrap()).unwrap_or_default(),
        }
    }
}

pub struct Outcome {
    command: String,
    status: ExitStatus,
    pub output: String,
    /// The calls that the emulator got, if it was loaded.
    pub trace: Option<Vec<String>>,
    report: serde_json::Value,
}

impl Outcome {
    /// Whether the workload ran, and every result was right.
    pub fn passed(&self) -> bool {
        self.status.success() && self.output.contains("1 passed")
    }

    /// What `gmpgpu_last_error` said of a flush that failed for want of a device.
    pub fn device_error(&self) -> Option<&str> {
        let error = self.output.lines().find_map(|line| line.strip_prefix("device error: "));
        error.filter(|_| self.status.code().is_some())
    }

    pub fn warnings(&self) -> Vec<&str> {
        self.output.lines().filter(|line| line.starts_with("gmpgpu: ")).collect()
    }

    pub fn calls_of(&self, function: &str) -> usize {
        self.trace.iter().flatten().filter(|call| *call == function).count()
    }

    /// It needs `CUDA_EMULATOR_TRACE_BYTES`.
    pub fn bytes_copied(&self) -> usize {
        self.trace
            .iter()
            .flatten()
            .filter_map(|line| line.strip_prefix("# copy ")?.parse::<usize>().ok())
            .sum()
    }

    pub fn has_launched(&self, kernel: &str) -> bool {
        self.report["kernels"].as_array().is_some_and(|all| all.iter().any(|it| it["kernel"] == kernel))
    }

    pub fn reported(&self, total: &str) -> u64 {
        self.report[total].as_u64().unwrap_or_else(|| panic!("no {total} in the report of {self}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let failed = self.trace.iter().flatten().find(|call| call.ends_with("fails"));
        write!(formatter, "{}\n{}, injected: {failed:?}\n{}", self.command, self.status, self.output)
    }
}

//! The `GMPGPU_*` environment variables, read once, at first use. A bad value costs one line on
//! standard error, and the default applies.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fmt};

use super::warn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Auto,
    Host,
    Cuda,
}

/// Which plain calls are queued in a program that was compiled to defer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defer {
    Auto,
    All,
    Off,
}

/// When plain calls join the batches of other threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batching {
    Auto,
    Forced,
    Off,
}

/// Which of the machine's devices this process uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    Ordinal(u32),
    /// Its place among a parallel job's processes on this machine, and the variable that told it.
    LocalRank(u32, &'static str),
}

impl DeviceChoice {
    /// Ranks wrap around, which also suits a launcher that shows each of them one device.
    pub fn among(self, devices: u32) -> u32 {
        match self {
            DeviceChoice::Ordinal(ordinal) => ordinal,
            DeviceChoice::LocalRank(rank, _) => rank % devices.max(1),
        }
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            DeviceChoice::Ordinal(ordinal) => write!(f, "{ordinal}"),
            DeviceChoice::LocalRank(rank, variable) => write!(f, "by local rank, {variable}={rank}"),
        }
    }
}

pub struct Settings {
    pub backend: Backend,
    pub defer: Defer,
    /// What does not keep a program from deferring: the starts of files' names, or `allocator`.
    pub trusted: Vec<String>,
    /// Whether signals are blocked for every use of the queue, however brief.
    pub blocks_signals: bool,
    /// The fraction of device results to recompute with GMP.
    pub verify: f64,
    pub threads: usize,
    /// Those that the process may use.
    pub cores: usize,
    pub device: DeviceChoice,
    /// The cap on device memory, in bytes.
    pub memory: Option<usize>,
    /// The NVRTC to use, or its folder.
    pub nvrtc: Option<PathBuf>,
    /// The lanes that share each number of a mapped function.
    pub map_lanes: Option<u32>,
}

const MAX_THREADS: usize = 1024;

/// Open MPI's, MPICH's and Slurm's. Slurm's is last, because the ranks that `mpirun` starts inside a Slurm
/// job all inherit one value of it.
const LOCAL_RANKS: [&str; 3] = ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"];

/// Apart from the rest, because the first product of any size reads it. That may be on any thread while
/// another forks, so nothing may wait for the reading.
pub fn huge_limbs() -> Option<usize> {
    read("GMPGPU_HUGE_LIMBS", "a positive number of limbs", |text| text.parse().ok().map(NonZero::get))
}

/// Apart from the rest, for the same reason.
pub fn batching() -> Batching {
    let backend = variable("GMPGPU_BACKEND").and_then(|text| backend(text.to_string_lossy().trim()));
    match backend {
        _ if !may_batch() || request("GMPGPU_PROFILE").is_some() => Batching::Off,
        Some(Backend::Host) => Batching::Off,
        Some(Backend::Cuda) => Batching::Forced,
        Some(Backend::Auto) | None => Batching::Auto,
    }
}

fn may_batch() -> bool {
    let parse = |text: &str| matches!(text, "auto" | "off").then_some(text == "auto");
    read("GMPGPU_BATCH", "auto or off", parse).unwrap_or(true)
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let backend = read("GMPGPU_BACKEND", "auto, host or cuda", backend).unwrap_or(Backend::Auto);
    let cores = super::affinity::unbound(std::thread::available_parallelism).map_or(1, NonZero::get);
    Settings {
        // A profile is of the program as it runs with GMP.
        backend: if request("GMPGPU_PROFILE").is_some() { Backend::Host } else { backend },
        defer: read("GMPGPU_DEFER", "auto, all or off", defer).unwrap_or(Defer::Auto),
        trusted: read("GMPGPU_TRUST", "names with commas between them", names).unwrap_or_default(),
        blocks_signals: read("GMPGPU_BLOCK_SIGNALS", "0 or 1", flag).unwrap_or(false),
        verify: read("GMPGPU_VERIFY", "a fraction from 0 to 1", fraction).unwrap_or(0.0),
        threads: read("GMPGPU_THREADS", &format!("a number from 1 to {MAX_THREADS}"), threads)
            .unwrap_or(cores),
        cores,
        device: device(),
        memory: read("GMPGPU_MEMORY", "a positive number of bytes, with an optional K, M or G", bytes),
        nvrtc: variable("GMPGPU_NVRTC").map(PathBuf::from),
        map_lanes: read("GMPGPU_MAP_LANES", "1, 2, 4, 8, 16 or 32", lanes),
    }
});

/// Each variable, and the value that applies.
pub fn in_force() -> Vec<(&'static str, String)> {
    let Settings {
        backend,
        defer,
        trusted,
        blocks_signals,
        verify,
        threads,
        cores: _,
        device,
        memory,
        nvrtc,
        map_lanes,
    } = &*SETTINGS;
    let requested = |name| request(name).map_or("0".into(), |value| value.to_string_lossy().into());
    vec![
        ("GMPGPU_BACKEND", format!("{backend:?}").to_lowercase()),
        ("GMPGPU_DEFER", format!("{defer:?}").to_lowercase()),
        ("GMPGPU_BATCH", if may_batch() { "auto" } else { "off" }.into()),
        ("GMPGPU_TRUST", if trusted.is_empty() { "nothing".into() } else { trusted.join(",") }),
        ("GMPGPU_BLOCK_SIGNALS", u8::from(*blocks_signals).to_string()),
        ("GMPGPU_REPORT", requested("GMPGPU_REPORT")),
        ("GMPGPU_PROFILE", requested("GMPGPU_PROFILE")),
        ("GMPGPU_VERIFY", verify.to_string()),
        (
            "GMPGPU_HUGE_LIMBS",
            huge_limbs().map_or("the measured thresholds".into(), |limbs| limbs.to_string()),
        ),
        ("GMPGPU_THREADS", threads.to_string()),
        ("GMPGPU_DEVICE", device.to_string()),
        ("GMPGPU_MEMORY", memory.map_or("all that is free".into(), |bytes| bytes.to_string())),
        ("GMPGPU_NVRTC", nvrtc.as_ref().map_or("searched for".into(), |path| path.display().to_string())),
        ("GMPGPU_MAP_LANES", map_lanes.map_or("chosen for each call".into(), |lanes| lanes.to_string())),
    ]
}

/// Whoever starts a setuid program has no say: a report's path, for one, could name any file.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|text| !text.is_empty() && !super::is_privileged())
}

/// The value of `GMPGPU_REPORT` or `GMPGPU_PROFILE`, if it asks for anything.
pub fn request(name: &str) -> Option<OsString> {
    variable(name).filter(|value| value != "0")
}

fn read<T>(name: &str, valid: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let text = variable(name)?;
    let value = parse(text.to_string_lossy().trim());
    if value.is_none() {
        warn(format_args!("ignoring {name}={text:?}: it must be {valid}"));
    }
    value
}

fn device() -> DeviceChoice {
    let number = |text: &str| text.parse().ok();
    let rank_in = |name| Some(DeviceChoice::LocalRank(read(name, "a rank, from 0", number)?, name));
    read("GMPGPU_DEVICE", "a device ordinal, from 0", number)
        .map(DeviceChoice::Ordinal)
        .or_else(|| LOCAL_RANKS.into_iter().find_map(rank_in))
        .unwrap_or(DeviceChoice::Ordinal(0))
}

fn lanes(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&lanes: &u32| lanes.is_power_of_two() && lanes <= 32)
}

fn backend(text: &str) -> Option<Backend> {
    match text {
        "auto" => Some(Backend::Auto),
        "host" => Some(Backend::Host),
        "cuda" => Some(Backend::Cuda),
        _ => None,
    }
}

fn defer(text: &str) -> Option<Defer> {
    match text {
        "auto" => Some(Defer::Auto),
        "all" => Some(Defer::All),
        "off" => Some(Defer::Off),
        _ => None,
    }
}

fn names(text: &str) -> Option<Vec<String>> {
    Some(text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect())
}

fn flag(text: &str) -> Option<bool> {
    matches!(text, "0" | "1").then_some(text == "1")
}

fn fraction(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value))
}

fn threads(text: &str) -> Option<usize> {
    text.parse().ok().filter(|count| (1..=MAX_THREADS).contains(count))
}

fn bytes(text: &str) -> Option<usize> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok()?;
    usize::try_from(bytes).ok().filter(|&bytes| bytes > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_takes_binary_units() {
        assert_eq!(
            ["4096", "64k", "512M", "1.5GiB"].map(bytes),
            [4096, 64 << 10, 512 << 20, 3 << 29].map(Some)
        );
        assert_eq!(["0", "-1", "lots", "1e30"].map(bytes), [None; 4]);
    }

    #[test]
    fn numbers_out_of_range_are_refused() {
        assert_eq!(["1.01", "-0.5", "nan"].map(fraction), [None; 3]);
        assert_eq!(["0", "-2", "100000"].map(threads), [None; 3]);
    }
}

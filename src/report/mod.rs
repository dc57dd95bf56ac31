//! What the library tells the user: warnings, and the tally of what ran where and why.
//! The tally takes no lock, so a forked child can always use it.

mod table;

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Write as _};
use std::io::{self, Write as _};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::OnceLock;

use serde_json::json;

use crate::op::Op;
use crate::settings::{REPORT, Report};
use table::{Counter, Table};

/// Writes one line to standard error.
pub fn warn(message: fmt::Arguments<'_>) {
    // A closed standard error is the program's business.
    let _ = io::stderr().write_all(format!("gmpgpu: {message}\n").as_bytes());
}

/// Ends the process where neither a result nor an error can be returned.
pub fn abort(message: fmt::Arguments<'_>) -> ! {
    warn(message);
    std::process::abort()
}

macro_rules! routes {
    ($($route:ident => $reason:literal,)+) => {
        /// Where a call ran. Every route but `Device` is a reason for the host.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Route {
            $($route),+
        }

        const ROUTES: &[(Route, &str)] = &[$((Route::$route, $reason)),+];
    };
}

routes! {
    Device => "it has a kernel",
    HostBackend => "GMPGPU_BACKEND is host",
    Bypass => "plain GMP calls do not pass through gmpgpu",
    AtOnce => "cheaper than queueing",
    HostIsFaster => "too little parallel work for the device",
    DeviceNotReady => "the device or its kernel was not ready",
    NoDevice => "no usable device",
    NoKernel => "too wide for the kernels",
    Declined => "a failure, or operands that the kernel leaves to GMP",
}

/// What became of a call that was compiled to be deferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deferral {
    Deferred,
    /// This and the rest ran at once. The results of its call site keep being read at once.
    ReadAtOnce,
    NoKernel,
    Fails,
}

/// By function and return address, with a column for each verdict.
static DEFERRALS: Table<(&str, usize), 4, 1024> = Table::new();

/// `caller` is the return address into the program.
#[inline]
pub fn count_deferral(function: &'static str, caller: usize, verdict: Deferral) {
    if !matches!(*REPORT, Report::Off) {
        DEFERRALS.row((function, caller))[verdict as usize].add(1);
    }
}

type Tally = [Counter; ROUTES.len()];

const fn tally() -> Tally {
    [const { Counter::new() }; ROUTES.len()]
}

/// More than there are functions that take huge numbers to the device.
const HUGE_FUNCTIONS: usize = 64;

static CALLS: [Tally; Op::ALL.len()] = [const { tally() }; Op::ALL.len()];
/// Plain calls on huge numbers, by function, in the order of their first use.
static HUGE_CALLS: [(OnceLock<&str>, Tally); HUGE_FUNCTIONS] =
    [const { (OnceLock::new(), tally()) }; HUGE_FUNCTIONS];
pub static LAUNCHES: Counter = Counter::new();
/// Times that a flush or a read waited for the queue.
pub static FLUSHES: Counter = Counter::new();
/// Time during which at least one kernel ran.
pub static KERNEL_NANOSECONDS: Counter = Counter::new();
pub static VERIFIED: Counter = Counter::new();
pub static MISMATCHES: Counter = Counter::new();

pub fn count_calls(op: Op, route: Route, calls: usize) {
    CALLS[op as usize][route as usize].add(calls as u64);
}

pub fn count_huge_call(function: &'static str, route: Route) {
    let own = HUGE_CALLS.iter().find(|(name, _)| *name.get_or_init(|| function) == function);
    own.into_iter().for_each(|(_, tally)| tally[route as usize].add(1));
}

/// Starts a forked child's tally from nothing.
pub fn reset() {
    let totals = [&LAUNCHES, &FLUSHES, &KERNEL_NANOSECONDS, &VERIFIED, &MISMATCHES];
    let tallies = CALLS.iter().chain(HUGE_CALLS.iter().map(|(_, tally)| tally));
    tallies.flatten().chain(totals).for_each(Counter::reset);
    DEFERRALS.reset();
}

struct Row {
    name: &'static str,
    place: &'static str,
    reason: &'static str,
    calls: u64,
}

fn rows_of((name, tally): (&'static str, &'static Tally)) -> impl Iterator<Item = Row> {
    let row = move |&(route, reason): &(Route, &'static str)| Row {
        name,
        place: if route == Route::Device { "device" } else { "host" },
        reason,
        calls: tally[route as usize].get(),
    };
    ROUTES.iter().map(row).filter(|row| row.calls > 0)
}

fn queued_rows() -> impl Iterator<Item = Row> {
    Op::ALL.iter().map(|op| op.name()).zip(&CALLS).flat_map(rows_of)
}

fn rows() -> impl Iterator<Item = Row> {
    let huge = HUGE_CALLS.iter().map_while(|(name, tally)| Some((*name.get()?, tally)));
    queued_rows().chain(huge.flat_map(rows_of))
}

fn calls_on(place: &str, rows: impl Iterator<Item = Row>) -> u64 {
    rows.filter(|row| row.place == place).map(|row| row.calls).sum()
}

pub fn device_calls() -> u64 {
    calls_on("device", rows())
}

/// A plain call that stays with GMP is not among them.
pub fn host_calls() -> u64 {
    calls_on("host", queued_rows())
}

pub fn kernel_seconds() -> f64 {
    KERNEL_NANOSECONDS.get() as f64 * 1e-9
}

/// Prints or saves the tally, if `GMPGPU_REPORT` asks for it.
pub fn publish() {
    match &*REPORT {
        Report::Off => {}
        Report::Text => warn(format_args!("{}", text())),
        Report::Json(pattern) => {
            let path = with_process_id(pattern, std::process::id());
            if let Err(error) = std::fs::write(&path, format!("{:#}\n", json())) {
                warn(format_args!("cannot write GMPGPU_REPORT to {path:?}: {error}"));
            }
        }
    }
}

fn text() -> String {
    let mut text = format!(
        "{} calls on the device ({} launches, {:.3} s of kernels), {} on the host, {} flushes",
        device_calls(),
        LAUNCHES.get(),
        kernel_seconds(),
        host_calls(),
        FLUSHES.get()
    );
    for Row { name, place, reason, calls } in rows() {
        let _ = write!(text, "\n  {name:<16} {calls:>12}  {place}: {reason}");
    }
    if VERIFIED.get() > 0 {
        let _ = write!(text, "\n  {} device results verified, {} wrong", VERIFIED.get(), MISMATCHES.get());
    }
    text
}

fn json() -> serde_json::Value {
    let row = |row: Row| json!({ "operation": row.name, "place": row.place, "reason": row.reason, "calls": row.calls });
    json!({
        "device_calls": device_calls(),
        "host_calls": host_calls(),
        "deferred_calls": DEFERRALS.rows().map(|(_, calls)| calls[Deferral::Deferred as usize]).sum::<u64>(),
        "launches": LAUNCHES.get(),
        "flushes": FLUSHES.get(),
        "kernel_seconds": kernel_seconds(),
        "verified": VERIFIED.get(),
        "mismatches": MISMATCHES.get(),
        "operations": rows().map(row).collect::<Vec<_>>(),
    })
}

fn with_process_id(pattern: &OsStr, id: u32) -> OsString {
    OsString::from_vec(bstr::ByteSlice::replace(pattern.as_bytes(), "%p", id.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_process_mark_in_a_path_is_replaced() {
        let path = with_process_id(OsStr::from_bytes(b"\xff/%p/100%-%p.json"), 42);
        assert_eq!(path.as_bytes(), b"\xff/42/100%-42.json");
    }
}

//! A mapped function as the device knows it: its kernels, the widths that it has outgrown, and whether it was
//! refused. These last for the life of the process.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use foldhash::{HashMap, HashSet};

use super::Signature;
use crate::cuda::{Device, FunctionSource, Kernel, MAP_WIDEST_BITS, map_width};
use crate::gmp;
use crate::os::settings::{Backend, SETTINGS};
use crate::os::warn;
use crate::runtime::ArrayError;

const MOST_CALLS_OF_SHORT_FUNCTION: usize = 12;

/// Whether the word names a function of GMP's that takes more than a few instructions.
fn computes(word: &str) -> bool {
    let name = word.strip_prefix("mpz_").or(word.strip_prefix("mpf_"));
    name.is_some_and(|name| !matches!(name, "t" | "ptr" | "srcptr" | "init" | "inits" | "clear" | "clears"))
}

/// What the device compiles of the user's files.
pub struct Text {
    pub function: String,
    /// C++ that defines the function in a namespace `text`.
    pub code: String,
    /// What to add to a complaint about a missing name, if it includes a file that was not embedded.
    pub advice: String,
    pub flaw: Option<Flaw>,
    /// Where it first has a floating-point number.
    pub real: Option<String>,
    /// Where it may multiply them, which a compiler may fuse with a sum.
    pub real_product: Option<String>,
}

/// What keeps a function off the device.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    pub cause: String,
    /// Whether the calls may affect each other, so that only the plain loop will do.
    pub needs_order: bool,
}

pub struct Function {
    /// For the report and for messages.
    pub name: &'static str,
    pub signature: Signature,
    pub text: Text,
    source: FunctionSource,
    /// Whether it may make a float of the default precision.
    pub(super) has_default_floats: bool,
    release: u32,
    refusal: OnceLock<String>,
    is_explained: AtomicBool,
    /// For a width that many rows have outgrown, the one to take instead.
    wider: Mutex<HashMap<u64, u64>>,
    /// The kernels whose results have been compared with the compiled function's.
    probed: Mutex<HashSet<Kernel>>,
    /// What all its calls have spent on the host.
    pub(super) host_nanoseconds: AtomicU64,
}

impl Function {
    pub fn new(name: &str, text: Text, signature: Signature) -> Self {
        let entries = signature.entries(&format!("gmpgpu_user::text::{}", text.function));
        let source = format!(
            "#include \"map/prologue.cuh\"\n{}\n#line 1 \"gmpgpu_map\"\n#include \"map/epilogue.cuh\"\n\
             namespace gmpgpu::detail {{\n{entries}}}\n",
            text.code
        );
        let words = || text.code.split(|it: char| !it.is_alphanumeric() && it != '_');
        let uses = |names: &[&str]| words().any(|it| names.contains(&it));
        let is_short = words().filter(|word| computes(word)).count() <= MOST_CALLS_OF_SHORT_FUNCTION
            && !uses(&["mpz_probab_prime_p", "mpz_nextprime"]);
        Function {
            name: String::leak(name.into()),
            signature,
            has_default_floats: text.code.contains("mpf_init_set")
                || uses(&["mpf_init", "mpf_inits", "mpf_get_default_prec"]),
            source: FunctionSource { text: source.into(), is_short },
            is_explained: AtomicBool::new(false),
            text,
            release: gmp::release(),
            refusal: OnceLock::new(),
            wider: Mutex::default(),
            probed: Mutex::default(),
            host_nanoseconds: AtomicU64::new(0),
        }
    }

    /// Says, once, why a call stays on the host. That fails if the settings demand the device.
    pub fn explain(&self, cause: &str) -> Result<(), ArrayError> {
        refuse(self.name, cause, !self.is_explained.swap(true, Relaxed))
    }

    /// Keeps it off the device from now on.
    pub(super) fn refuse(&self, cause: String) -> Result<(), ArrayError> {
        self.explain(self.refusal.get_or_init(|| cause))
    }

    /// Whether it stays off the device, or the error if it must not.
    pub(super) fn is_refused(&self) -> Result<bool, ArrayError> {
        let cause = self.refusal.get().or(self.text.flaw.as_ref().map(|flaw| &flaw.cause));
        cause.map_or(Ok(false), |cause| self.explain(cause).map(|()| true))
    }

    /// Refuses it with the first error in the compiler's log.
    pub(super) fn refuse_for_log(&self, log: &str) -> Result<(), ArrayError> {
        let log = log.split_once(": ").map_or(log, |(_, rest)| rest);
        let (place, what) = log.lines().find_map(|line| line.split_once(": error")).unwrap_or(("NVRTC", log));
        let place = place
            .strip_suffix(')')
            .and_then(|it| it.rsplit_once('('))
            .map_or(place.into(), |(file, line)| format!("{file}:{line}"));
        let what = what.split_once(": ").map_or(what, |(_, rest)| rest).lines().next().unwrap_or_default();
        self.refuse(format!("{place}: {what}{}", self.text.advice))
    }

    /// The width to try for numbers of `bits`, if the device has one.
    pub fn width(&self, bits: u64) -> Option<u64> {
        let (mut width, wider) = (map_width(bits.min(2 * MAP_WIDEST_BITS)), self.wider.lock().unwrap());
        while let Some(&next) = wider.get(&width) {
            width = next;
        }
        (width <= MAP_WIDEST_BITS).then_some(width)
    }

    /// The bits to try for the `outgrown` of `count` rows that had that `width`. Operands that fill the width
    /// mostly need only room for a carry.
    pub fn widen(&self, width: u64, bits: u64, outgrown: usize, count: usize) -> u64 {
        let next = if bits == width || width == MAP_WIDEST_BITS {
            width + 1
        } else {
            (2 * width).min(MAP_WIDEST_BITS) - 1
        };
        // Rows that are beyond the device in one call say nothing of the next call's.
        if 2 * outgrown > count && next <= MAP_WIDEST_BITS {
            self.wider.lock().unwrap().insert(width, map_width(next));
        }
        next
    }

    /// `precision` is the default `_mp_prec`.
    pub fn kernel(&self, device: &Device, width: u64, count: usize, precision: u32) -> Kernel {
        let precision = if self.has_default_floats { precision } else { 2 };
        let defines = [("GMPGPU_PRECISION", precision), ("GMPGPU_RELEASE", self.release)];
        device.function_kernel(&self.source, &defines, width, count)
    }

    pub(super) fn is_probed(&self, kernel: &Kernel) -> bool {
        self.probed.lock().unwrap().contains(kernel)
    }

    pub(super) fn has_run_on_device(&self) -> bool {
        !self.probed.lock().unwrap().is_empty()
    }

    pub(super) fn set_probed(&self, kernel: &Kernel) {
        self.probed.lock().unwrap().insert(kernel.clone());
    }
}

/// What the back end makes of a function that cannot run on the device.
pub fn refuse(name: &str, cause: &str, is_news: bool) -> Result<(), ArrayError> {
    match SETTINGS.backend {
        Backend::Cuda => return Err(ArrayError::Unsupported { function: name.into(), cause: cause.into() }),
        Backend::Auto if is_news => warn(format_args!("{name} runs on the host: {cause}")),
        Backend::Auto | Backend::Host => {}
    }
    Ok(())
}

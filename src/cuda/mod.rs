//! The CUDA back end: compiles and caches kernels, and runs a planned program on the device.
//! Only our own threads call it, so the program's current CUDA context is never disturbed.

#![allow(unsafe_code)]

mod batch;
mod cache;
mod clock;
mod compile;
mod driver;
mod error;
mod exit;
mod lane;
mod variant;

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

pub use error::Error;
pub use exit::quiesce;
pub use lane::Fetch;
pub use variant::Kernel;

use crate::cost;
use crate::number::{Int, IntRef};
use crate::plan::{Program, Shape, ValueId};
use cache::Cache;
use clock::KernelClock;
use compile::Compiler;
use driver::{Context, Function};
use lane::{Lane, Layout};
use variant::Card;

type Module = Arc<OnceLock<Result<Function, Error>>>;

pub struct Device {
    context: Context,
    card: Card,
    name: String,
    compiler: Compiler,
    cache: Cache,
    modules: Mutex<HashMap<Kernel, Module>>,
    idle_lanes: Mutex<Vec<Lane>>,
    /// Each worker's share of the device's memory.
    lane_bytes: usize,
    clock: KernelClock,
}

impl Device {
    pub fn open(ordinal: u32, memory_cap: Option<usize>) -> Result<Self, Error> {
        exit::guarded(|| {
            let (context, name, card) = Context::open(ordinal)?;
            let compiler = Compiler::new(card.capability, &name)?;
            exit::register();
            let free = context.free_bytes()?;
            Ok(Device {
                lane_bytes: memory_cap.map_or(free, |cap| cap.min(free)) / cost::WORKERS,
                clock: KernelClock::start()?,
                cache: Cache::for_user(),
                modules: Mutex::default(),
                idle_lanes: Mutex::default(),
                context,
                card,
                name,
                compiler,
            })
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn nanoseconds(&self, shape: &Shape) -> f64 {
        cost::device_nanoseconds(shape, self.card.multiprocessors)
    }

    pub fn kernel(&self, shape: &Shape) -> Kernel {
        variant::select(shape, &self.card).kernel
    }

    /// Whether [`Device::load`] would return at once.
    pub fn is_loaded(&self, kernel: &Kernel) -> bool {
        self.module(kernel).get().is_some()
    }

    pub fn is_cached(&self, kernel: &Kernel) -> bool {
        self.cache.contains(&self.compiler.key(kernel))
    }

    /// Makes a kernel ready. A failure is kept for the run that needs the kernel.
    pub fn load(&self, kernel: &Kernel) {
        let _ = self.function(kernel);
    }

    /// Whether a program fits a lane's memory, and has no launch that is needlessly long.
    pub fn suits(&self, program: &Program) -> bool {
        let is_long = |shape: &Shape| {
            let [whole, half] =
                [shape.count, shape.count / 2].map(|count| self.nanoseconds(&Shape { count, ..*shape }));
            whole > cost::LONG_LAUNCH && half < 0.55 * whole
        };
        Layout::new(program, &self.card).bytes <= self.lane_bytes
            && !program.launches.iter().any(|launch| is_long(&launch.shape))
    }

    /// Runs `program` on inputs that are `None` if they failed, and returns the results that `fetch`
    /// names, or all of them if any was declined. A declined result is `None`.
    pub fn run<'a>(
        &self,
        program: &Program,
        input: impl Fn(ValueId) -> Option<IntRef<'a>>,
        fetch: Fetch,
    ) -> Result<Vec<(ValueId, Option<Int>)>, Error> {
        let layout = Layout::new(program, &self.card);
        if layout.bytes > self.lane_bytes {
            return Err(Error::OverCap { needed: layout.bytes * cost::WORKERS });
        }
        let functions = layout.variants.iter().map(|variant| self.function(&variant.kernel));
        let functions = functions.collect::<Result<Vec<_>, _>>()?;
        let expected: f64 = program.launches.iter().map(|launch| self.nanoseconds(&launch.shape)).sum();
        exit::guarded(|| {
            self.context.enter()?;
            let idle = self.idle_lanes.lock().unwrap().pop();
            let mut lane = idle.map_or_else(|| Lane::new(self.lane_bytes), Ok)?;
            lane.upload(program, &layout, input)?;
            lane.launch(program, &layout, &functions)?;
            if expected > cost::WORTH_SLEEPING {
                lane.sleep_through_kernels()?;
            }
            let results = lane.download(program, &layout, fetch)?;
            self.clock.record(lane.kernel_events())?;
            self.idle_lanes.lock().unwrap().push(lane);
            Ok(results)
        })
    }

    fn module(&self, kernel: &Kernel) -> Module {
        self.modules.lock().unwrap().entry(kernel.clone()).or_default().clone()
    }

    fn function(&self, kernel: &Kernel) -> Result<Function, Error> {
        let build = || {
            let image =
                self.cache.get_or_make(&self.compiler.key(kernel), || self.compiler.compile(kernel))?;
            self.context.enter()?;
            Function::load(&image, &self.card)
        };
        self.module(kernel).get_or_init(|| exit::guarded(build)).clone()
    }
}

//! The CUDA back end: compiles and caches kernels, runs planned programs, and holds arrays.
//! Our own threads call it. A thread of the program's that stands in for one, as it does for a brief launch,
//! gets its CUDA context back.

#![allow(unsafe_code)]

mod arena;
mod array;
mod async_stream;
mod batch;
mod cache;
mod clock;
mod compiler;
mod driver;
mod duration;
mod error;
mod exit;
mod foreign;
mod gather;
mod groups;
mod heap;
mod huge;
mod images;
mod indices;
mod libcuda;
mod loading;
mod map;
mod packing;
mod program;
mod stream;
mod sums;
mod tables;
mod transfer;
mod variant;

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

pub use array::{DeviceArray, Measurement, Part};
pub use cache::Cache;
pub use compiler::{Compiler, Nvrtc};
pub use driver::{Driver, check_capability};
pub use error::Error;
pub use exit::{check as check_exit, guarded, quiesce};
pub use foreign::{Foreign, ForeignMemory};
pub use groups::Terms;
pub use huge::DeviceMachine;
pub use images::{Images, header};
pub use loading::{LoadingPaused, pause_loading};
pub use map::{MapLaunch, Outcome};
pub use packing::Conversion;
pub use program::Fetch;
pub use variant::map::{FunctionSource, WIDEST_BITS as MAP_WIDEST_BITS, width as map_width};
pub use variant::{Kernel, all as all_kernels};

use crate::ir::{Hints, Op, Shape};
use crate::os::Spares;
use crate::os::settings::DeviceChoice;
use crate::plan::cost;
use async_stream::AsyncStream;
use clock::KernelClock;
use driver::{Context, Function, Pinned};
use heap::Heap;
use stream::StreamContext;
use tables::Tables;
use variant::{DeviceProperties, Variant};

type Module = Arc<OnceLock<Result<Function, Error>>>;

pub struct Device {
    context: Context,
    properties: DeviceProperties,
    name: String,
    pub ordinal: u32,
    images: Images,
    modules: Mutex<HashMap<Kernel, Module>>,
    /// The pools of what no job is using.
    streams: Mutex<Vec<StreamContext>>,
    pinned: Mutex<Spares<Pinned>>,
    async_stream: AsyncStream,
    /// The failure that lost it. No job starts after that, so the pools stay empty.
    loss: OnceLock<Error>,
    heap: Heap,
    tables: Tables,
    clock: KernelClock,
    huge_entries: OnceLock<Vec<Function>>,
}

impl Device {
    pub fn open(choice: DeviceChoice, memory_cap: Option<usize>) -> Result<Self, Error> {
        let (driver, ordinal, (name, properties)) = exit::guarded(|| {
            let driver = Driver::start()?;
            exit::register();
            let ordinal = choice.among(driver.devices);
            driver.suitable_properties(ordinal).map(|found| (driver, ordinal, found))
        })?;
        let images = Images::new(properties.capability, Some(driver.cuda.0));
        // With neither kernels nor a compiler, the device would only hold vectors for the host to fetch.
        if !images.has_any() {
            images.compiler.find()?;
        }
        exit::guarded(|| {
            let context = driver.context(ordinal)?;
            exit::register();
            let free = context.free_bytes()?;
            Ok(Device {
                heap: Heap::new(memory_cap.map_or(free, |cap| cap.min(free))),
                tables: Tables::default(),
                clock: KernelClock::start()?,
                modules: Mutex::default(),
                streams: Mutex::default(),
                pinned: Mutex::default(),
                async_stream: AsyncStream::default(),
                loss: OnceLock::new(),
                huge_entries: OnceLock::new(),
                context,
                properties,
                name,
                ordinal,
                images,
            })
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bytes that all work together may use.
    pub fn memory(&self) -> usize {
        self.heap.limit()
    }

    pub fn multiprocessors(&self) -> u32 {
        self.properties.multiprocessors
    }

    /// As [`cost::slowdown`].
    pub fn slowdown(&self) -> f64 {
        cost::slowdown(self.properties.capability, self.properties.kilohertz)
    }

    pub fn has_watchdog(&self) -> bool {
        self.properties.has_watchdog
    }

    pub fn nanoseconds(&self, shape: &Shape) -> f64 {
        cost::device_nanoseconds(shape, self.properties.multiprocessors)
    }

    pub fn kernels(&self, shape: &Shape) -> Vec<Kernel> {
        variant::select(shape, &self.properties).kernels().cloned().collect()
    }

    /// Whether [`Device::load`] would return at once.
    pub fn is_loaded(&self, kernel: &Kernel) -> bool {
        self.module(kernel).get().is_some()
    }

    pub fn is_cached(&self, kernel: &Kernel) -> bool {
        self.images.has(kernel)
    }

    /// Whether a kernel that compiles sooner had better take these rows than they wait for their own.
    pub fn suggests_stand_in(&self, shape: &Shape) -> bool {
        let slower = Shape { hints: Hints { wants_stand_in: true, ..shape.hints }, ..*shape };
        let needs_compiling = |kernel: &Kernel| !self.is_loaded(kernel) && !self.is_cached(kernel);
        shape.op == Op::Powm
            && self.kernels(shape).iter().any(needs_compiling)
            && self.nanoseconds(&slower) - self.nanoseconds(shape) < cost::STAND_IN_LOSS
    }

    /// Makes a kernel ready. A failure is kept for the run that needs the kernel.
    pub fn load(&self, kernel: &Kernel) {
        let _ = self.function(kernel);
    }

    /// Whether the driver takes a kernel. If it is to be `compiled`, the cache cannot hide a broken compiler.
    pub fn try_a_kernel(&self, is_compiled: bool) -> Result<(), Error> {
        let kernel = variant::max_length(1, &self.properties).kernel;
        if is_compiled {
            self.load_image(&kernel, &self.images.compile(&kernel)?)
        } else {
            self.function(&kernel)
        }
        .map(drop)
    }

    fn module(&self, kernel: &Kernel) -> Module {
        self.modules.lock().unwrap().entry(kernel.clone()).or_default().clone()
    }

    /// The kernel, if it is ready and sound.
    fn loaded(&self, kernel: &Kernel) -> Option<Function> {
        self.modules.lock().unwrap().get(kernel)?.get()?.as_ref().ok().copied()
    }

    /// Makes all of a variant's kernels ready, and gives the first.
    fn functions(&self, variant: &Variant) -> Result<Function, Error> {
        variant.kernels().skip(1).try_for_each(|kernel| self.function(kernel).map(drop))?;
        self.function(&variant.kernel)
    }

    fn function(&self, kernel: &Kernel) -> Result<Function, Error> {
        // Another driver's cache may hold an image that this one refuses. No exit waits for a compile.
        let build = || {
            let mut loaded = self.images.stored(kernel).map(|image| self.load_image(kernel, &image));
            let compile = || self.load_image(kernel, &self.images.compile(kernel)?);
            loaded.find(|outcome| !matches!(outcome, Err(Error::Image(_)))).unwrap_or_else(compile)
        };
        let mut module = self.module(kernel);
        // The device was full, and may have room by now.
        if matches!(module.get(), Some(Err(error)) if error.is_passing()) {
            module = Arc::new(Ok(build()?).into());
            self.modules.lock().unwrap().insert(kernel.clone(), module.clone());
        }
        module.get_or_init(build).clone()
    }

    fn load_image(&self, kernel: &Kernel, image: &[u8]) -> Result<Function, Error> {
        self.attempt(|| self.context.enter().and_then(|()| Function::load(kernel, image, &self.properties)))
    }

    /// Frees the device memory that is kept for reuse.
    pub fn trim(&self) {
        let _ = self.attempt(|| self.context.enter().map(|()| self.heap.trim()));
    }

    /// As [`Device::trim`], and also the kept tables and the idle pinned memory.
    pub fn empty(&self) {
        let _ = self.attempt(|| {
            self.context.enter()?;
            self.tables.clear();
            self.pinned.lock().unwrap().clear();
            self.heap.trim();
            Ok(())
        });
    }

    /// Takes memory, if need be that of the kept tables.
    fn with_room<T>(&self, take: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        take().or_else(|error| if error.is_passing() && self.tables.clear() { take() } else { Err(error) })
    }

    /// Runs a stretch of CUDA work. If that loses the device, all that is idle is freed.
    fn attempt<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let outcome = exit::guarded(work);
        if let Some(error) = outcome.as_ref().err().filter(|error| error.loses_device()) {
            self.loss.get_or_init(|| error.clone());
            let _ = exit::guarded(|| {
                self.context.enter()?;
                self.async_stream.abandon(error);
                self.streams.lock().unwrap().clear();
                self.pinned.lock().unwrap().clear();
                self.tables.clear();
                self.heap.trim();
                Ok(())
            });
        }
        outcome
    }
}

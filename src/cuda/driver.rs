//! The few driver objects that we use, with errors that say what was being done. Each frees itself.

use std::ffi::{CStr, c_void};
use std::path::PathBuf;
use std::ptr::{self, NonNull};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUfunction_attribute, CUresult};
use cudarc::driver::{DriverError, result};

use super::Error;
use super::batch::Batch;
use super::loading::loading;
use super::variant::{Card, Kernel, Variant};
use crate::gmp::file_of;
use crate::report::{self, Entry};

const OLDEST_CAPABILITY: (u32, u32) = (7, 5);

pub type DeviceAddress = sys::CUdeviceptr;

trait Explain<T> {
    fn to(self, action: &'static str) -> Result<T, Error>;
}

impl<T> Explain<T> for Result<T, DriverError> {
    fn to(self, action: &'static str) -> Result<T, Error> {
        self.map_err(|DriverError(code)| match code {
            CUresult::CUDA_ERROR_NO_DEVICE => Error::NoDevice,
            CUresult::CUDA_ERROR_STUB_LIBRARY => Error::NoDriver,
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory { action },
            CUresult::CUDA_ERROR_DEINITIALIZED => Error::Exiting,
            _ => Error::Driver { action, cause: format!("{code:?}") },
        })
    }
}

/// One of the driver's objects, which any thread may use.
#[derive(Clone, Copy)]
struct Handle<T>(T);

// SAFETY: the driver is thread-safe, and `Pinned` lends its memory by `&mut` only.
unsafe impl<T> Send for Handle<T> {}
unsafe impl<T> Sync for Handle<T> {}

/// The driver, once it has started.
pub struct Driver {
    /// The latest version of CUDA that it supports.
    pub cuda: (u32, u32),
    pub devices: u32,
}

impl Driver {
    pub fn start() -> Result<Self, Error> {
        loading(|| unsafe { sys::is_culib_present().then(|| sys::culib()) }).ok_or(Error::NoDriver)?;
        result::init().to("start")?;
        let mut version = 0;
        unsafe { sys::cuDriverGetVersion(&mut version) }.result().to("tell its version")?;
        let devices = result::device::get_count().to("count the devices")? as u32;
        Ok(Driver { cuda: (version as u32 / 1000, version as u32 % 1000 / 10), devices })
    }

    pub fn file(&self) -> Option<PathBuf> {
        file_of(*unsafe { sys::culib().get(b"cuInit") }.ok()?)
    }

    fn device(&self, ordinal: u32) -> Result<sys::CUdevice, Error> {
        let last = self.devices.checked_sub(1).ok_or(Error::NoDevice)?;
        if ordinal > last {
            return Err(Error::NoSuchDevice { ordinal, last });
        }
        result::device::get(ordinal as i32).to("find the device")
    }

    pub fn bytes(&self, ordinal: u32) -> Result<usize, Error> {
        unsafe { result::device::total_mem(self.device(ordinal)?) }.to("describe the device")
    }

    /// A device's name and properties.
    pub fn card(&self, ordinal: u32) -> Result<(String, Card), Error> {
        let device = self.device(ordinal)?;
        let name = result::device::get_name(device).to("name the device")?;
        let attribute = |which| {
            unsafe { result::device::get_attribute(device, which) }
                .to("describe the device")
                .map(|n| n as u32)
        };
        let card = Card {
            multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            capability: (
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            shared_bytes_per_block: attribute(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            )?,
        };
        Ok((name, card))
    }

    /// The same, if the kernels can run on it.
    pub fn suitable_card(&self, ordinal: u32) -> Result<(String, Card), Error> {
        let (name, card) = self.card(ordinal)?;
        check_capability(&name, card.capability)?;
        Ok((name, card))
    }

    /// Also enters the context.
    pub fn context(&self, ordinal: u32) -> Result<Context, Error> {
        let context = unsafe { result::primary_ctx::retain(self.device(ordinal)?) }.to("make a context")?;
        let context = Context(Handle(context));
        context.enter()?;
        Ok(context)
    }
}

pub fn check_capability(name: &str, capability: (u32, u32)) -> Result<(), Error> {
    if capability < OLDEST_CAPABILITY {
        Err(Error::OldDevice { name: name.into(), capability })
    } else {
        Ok(())
    }
}

/// The device's primary context, shared with the program if it uses CUDA too. It is never released.
pub struct Context(Handle<sys::CUcontext>);

impl Context {
    pub fn enter(&self) -> Result<(), Error> {
        unsafe { result::ctx::set_current(self.0.0) }.to("enter the context")
    }

    pub fn free_bytes(&self) -> Result<usize, Error> {
        Ok(result::mem_get_info().to("measure free memory")?.0)
    }
}

/// A kernel's entry `run`, and its module, which stays loaded for the life of the process.
#[derive(Clone, Copy)]
pub struct Function {
    run: Handle<sys::CUfunction>,
    module: Handle<sys::CUmodule>,
    entry: Entry,
}

impl Function {
    pub fn load(kernel: &Kernel, image: &[u8], card: &Card) -> Result<Self, Error> {
        use CUfunction_attribute::{
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES as DYNAMIC,
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES as STATIC,
        };
        let entry = Entry { family: kernel.family(), name: c"run", layout: kernel.layout() };
        let module = unsafe { result::module::load_data(image.as_ptr().cast()) }.to("load a kernel")?;
        let prepare = || unsafe {
            let function = result::module::get_function(module, entry.name.into())?;
            let taken = result::function::get_function_attribute(function, STATIC)?;
            result::function::set_function_attribute(
                function,
                DYNAMIC,
                card.shared_bytes_per_block as i32 - taken,
            )?;
            Ok(Function { run: Handle(function), module: Handle(module), entry })
        };
        prepare().to("load a kernel").inspect_err(|_| _ = unsafe { result::module::unload(module) })
    }

    /// Another entry of the module, which may have up to 48 KB of dynamic shared memory.
    pub fn sibling(self, name: &'static CStr) -> Result<Self, Error> {
        let run = unsafe { result::module::get_function(self.module.0, name.into()) };
        Ok(Function { run: Handle(run.to("load a kernel")?), entry: Entry { name, ..self.entry }, ..self })
    }
}

/// The threads of a launch.
#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: usize,
    pub threads: usize,
    pub shared_bytes: usize,
}

impl From<&Variant> for Grid {
    fn from(variant: &Variant) -> Self {
        let [blocks, threads, shared_bytes] =
            [variant.blocks, variant.threads, variant.shared_bytes].map(|n| n as usize);
        Grid { blocks, threads, shared_bytes }
    }
}

pub struct Stream(Handle<sys::CUstream>);

impl Stream {
    pub fn new() -> Result<Self, Error> {
        Ok(Stream(Handle(
            result::stream::create(result::stream::StreamKind::NonBlocking).to("make a stream")?,
        )))
    }

    /// # Safety
    /// `to` has room, and `from` is left alone until the stream has been waited for.
    pub unsafe fn upload(&self, to: DeviceAddress, from: &[u8]) -> Result<(), Error> {
        unsafe { result::memcpy_htod_async(to, from, self.0.0) }.to("copy to the device")
    }

    /// # Safety
    /// `from` holds as many bytes, and `to` is left alone until the stream has been waited for.
    pub unsafe fn download(&self, to: &mut [u8], from: DeviceAddress) -> Result<(), Error> {
        unsafe { result::memcpy_dtoh_async(to, from, self.0.0) }.to("copy from the device")
    }

    /// # Safety
    /// `batch` points at memory laid out for this kernel.
    pub unsafe fn launch(
        &self,
        function: Function,
        variant: &Variant,
        mut batch: Batch,
    ) -> Result<(), Error> {
        let calls = batch.count;
        let mut launch = |function, blocks: u32, shared_bytes: u32, count| {
            (batch.count, batch.option) = (count, variant.option);
            let [blocks, threads, shared_bytes] = [blocks, variant.threads, shared_bytes].map(|n| n as usize);
            unsafe { self.launch_grid(function, Grid { blocks, threads, shared_bytes }, &batch) }
        };
        for stage in &variant.stages {
            launch(function.sibling(stage.entry)?, stage.blocks, 0, stage.count)?;
        }
        launch(function, variant.blocks, variant.shared_bytes, calls)
    }

    /// # Safety
    /// `argument` is what the kernel takes, and points at memory laid out for it.
    pub unsafe fn launch_grid<T>(&self, function: Function, grid: Grid, argument: &T) -> Result<(), Error> {
        let [blocks, threads] = [grid.blocks, grid.threads].map(|count| (count as u32, 1, 1));
        let (shared_bytes, arguments) =
            (grid.shared_bytes as u32, &mut [ptr::from_ref(argument).cast_mut().cast()]);
        report::count_launch(function.entry);
        unsafe { result::launch_kernel(function.run.0, blocks, threads, shared_bytes, self.0.0, arguments) }
            .to("launch a kernel")
    }

    /// # Safety
    /// `start` has that many bytes.
    pub unsafe fn zero(&self, start: DeviceAddress, bytes: usize) -> Result<(), Error> {
        unsafe { result::memset_d8_async(start, 0, bytes, self.0.0) }.to("clear device memory")
    }

    pub fn record(&self, event: &Event) -> Result<(), Error> {
        unsafe { result::event::record(event.0.0, self.0.0) }.to("record an event")
    }

    /// Spins until all is done.
    pub fn wait(&self) -> Result<(), Error> {
        unsafe { result::stream::synchronize(self.0.0) }.to("finish a batch")
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // Copies may still be on their way to memory that is freed next.
        let _ = self.wait();
        let _ = unsafe { result::stream::destroy(self.0.0) };
    }
}

pub struct Event(Handle<sys::CUevent>);

impl Event {
    pub fn new() -> Result<Self, Error> {
        Ok(Event(Handle(
            result::event::create(sys::CUevent_flags::CU_EVENT_BLOCKING_SYNC).to("make an event")?,
        )))
    }

    /// An event that keeps no time, and whose wait spins.
    pub fn signal() -> Result<Self, Error> {
        let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING;
        Ok(Event(Handle(result::event::create(flags).to("make an event")?)))
    }

    /// Sleeps until the event has happened.
    pub fn wait(&self) -> Result<(), Error> {
        unsafe { result::event::synchronize(self.0.0) }.to("finish a batch")
    }

    pub fn nanoseconds_since(&self, earlier: &Event) -> Result<f64, Error> {
        // cudarc asks for a version of this call that drivers before CUDA 12.8 lack.
        type Elapsed = unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult;
        let elapsed = unsafe { sys::culib().get::<Elapsed>(b"cuEventElapsedTime") };
        let mut milliseconds = 0.0;
        let code =
            unsafe { elapsed.map_err(|_| Error::Incompatible)?(&mut milliseconds, earlier.0.0, self.0.0) };
        code.result().to("time a batch").map(|()| f64::from(milliseconds) * 1e6)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let _ = unsafe { result::event::destroy(self.0.0) };
    }
}

/// Device memory.
#[derive(Default)]
pub struct Memory {
    pub address: DeviceAddress,
    pub bytes: usize,
}

impl Memory {
    pub fn new(bytes: usize) -> Result<Self, Error> {
        Ok(Memory { address: unsafe { result::malloc_sync(bytes) }.to("hold a batch")?, bytes })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.bytes > 0 {
            let _ = unsafe { result::free_sync(self.address) };
        }
    }
}

/// Host memory that the device copies to and from while kernels run. It is aligned for any number.
pub struct Pinned {
    start: Handle<*mut c_void>,
    bytes: usize,
}

impl Pinned {
    pub fn new(bytes: usize) -> Result<Self, Error> {
        Ok(Pinned { start: Handle(unsafe { result::malloc_host(bytes, 0) }.to("pin host memory")?), bytes })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the driver mapped this many bytes for us alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.0.cast(), self.bytes) }
    }
}

impl AsRef<[u8]> for Pinned {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: as in `bytes`.
        unsafe { std::slice::from_raw_parts(self.start.0.cast(), self.bytes) }
    }
}

impl Default for Pinned {
    fn default() -> Self {
        Pinned { start: Handle(NonNull::<u128>::dangling().as_ptr().cast()), bytes: 0 }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if self.bytes > 0 {
            let _ = unsafe { result::free_host(self.start.0) };
        }
    }
}

//! NVIDIA's run-time compiler. A machine may have several, so we choose one and call it by its own handle.

#![allow(unsafe_code)]

use std::error::Error as _;
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;

use libloading::Library;
use serde::Serialize;

use super::{Job, Request, search};

type ProgramHandle = *mut c_void;
type Text = *const c_char;

/// Has the last of the functions that we call to be added, in CUDA 11.2.
const NEWEST_FUNCTION: &str = "nvrtcGetSupportedArchs";

#[derive(Serialize)]
pub struct Failure {
    flaw: String,
    /// Present if no NVRTC will do.
    remedy: Option<String>,
}

impl From<String> for Failure {
    fn from(flaw: String) -> Self {
        Failure { flaw, remedy: None }
    }
}

pub struct Nvrtc {
    // It registers exit handlers, so it is never closed.
    library: ManuallyDrop<Library>,
    pub path: PathBuf,
    pub version: (c_int, c_int),
}

/// Calls a function with arguments of the given types.
macro_rules! call {
    ($nvrtc:expr, $name:ident($($argument:expr => $type:ty),*)) => {
        $nvrtc
            .function::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name))
            .and_then(|function| $nvrtc.check(function($($argument),*)))
    };
}

impl Nvrtc {
    /// The one that `GMPGPU_NVRTC` names, or else the first that suits the card and the driver.
    pub fn find(target: &Request) -> Result<Self, Failure> {
        let named = target.named.as_deref().map(super::path);
        let mut first_flaw = None;
        for path in search::candidates(named.as_deref(), target) {
            let flaw = match Nvrtc::open(&path) {
                Ok(mut nvrtc) => match nvrtc.examine(target)? {
                    None => return Ok(nvrtc.with_builtins()),
                    Some(flaw) => format!("the NVRTC {} {flaw}", nvrtc.path.display()),
                },
                // The loader was asked for a name on the chance that it has it.
                Err(cause) if path.is_relative() && cause.contains("No such file") => continue,
                Err(cause) => format!("NVRTC does not load: {cause}"),
            };
            first_flaw.get_or_insert(flaw);
        }
        let flaw = first_flaw.unwrap_or("no NVRTC (libnvrtc) was found".into());
        let package = match target.cuda {
            Some(major @ ..13) => format!("nvidia-cuda-nvrtc-cu{major}"),
            _ => "nvidia-cuda-nvrtc".into(),
        };
        let remedy = match named {
            Some(path) => format!("correct or unset GMPGPU_NVRTC, which is {}", path.display()),
            None => format!(
                "run `pip install --upgrade {package}` or install the CUDA toolkit; \
                 GMPGPU_NVRTC can name a copy in an unusual place"
            ),
        };
        Err(Failure { flaw, remedy: Some(remedy) })
    }

    fn open(path: &Path) -> Result<Self, String> {
        let library = unsafe { Library::new(path) }
            .map_err(|error| error.source().map_or(error.to_string(), ToString::to_string))?;
        let known = unsafe { library.get::<*const c_void>("nvrtcVersion") }.ok().map(|function| *function);
        let path = known.and_then(file_of).unwrap_or(path.into());
        if search::is_stub(&path) {
            return Err(format!("{} is the toolkit's stub, which is only for linking", path.display()));
        }
        Ok(Nvrtc { library: ManuallyDrop::new(library), path, version: (0, 0) })
    }

    /// Reads the version, and says why this compiler will not do, if it will not.
    fn examine(&mut self, target: &Request) -> Result<Option<String>, String> {
        if self.function::<*const c_void>(NEWEST_FUNCTION).is_err() {
            return Ok(Some("is older than 11.2, or is another library".into()));
        }
        let (mut major, mut minor) = (0, 0);
        unsafe { call!(self, nvrtcVersion(&mut major => *mut c_int, &mut minor => *mut c_int)) }?;
        self.version = (major, minor);
        if let Some(cuda) = target.cuda.filter(|&cuda| major as u32 > cuda) {
            return Ok(Some(format!("is of CUDA {major}, but the driver supports only CUDA {cuda}")));
        }
        let Some((high, low)) = target.capability else { return Ok(None) };
        let is_known = self.architectures()?.contains(&((10 * high + low) as c_int));
        Ok((!is_known).then(|| format!("({major}.{minor}) does not know compute capability {high}.{low}")))
    }

    fn architectures(&self) -> Result<Vec<c_int>, String> {
        let mut count = 0;
        unsafe { call!(self, nvrtcGetNumSupportedArchs(&mut count => *mut c_int)) }?;
        let mut architectures = vec![0; count as usize];
        unsafe { call!(self, nvrtcGetSupportedArchs(architectures.as_mut_ptr() => *mut c_int)) }?;
        Ok(architectures)
    }

    /// A compile asks the loader for this library by name, which finds it off its path only if it is open.
    fn with_builtins(self) -> Self {
        let (major, minor) = self.version;
        let builtins = self.path.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}"));
        std::mem::forget(unsafe { Library::new(&builtins) }.ok());
        self
    }

    /// Gives a cubin.
    pub fn compile(&self, job: &Job) -> Result<Vec<u8>, String> {
        let pointers =
            |all: &mut dyn Iterator<Item = &CString>| Vec::from_iter(all.map(|text| text.as_ptr()));
        let (names, texts) = (pointers(&mut job.headers.keys()), pointers(&mut job.headers.values()));
        let (mut options, mut program) = (pointers(&mut job.options.iter()), ptr::null_mut());
        // It leaves out the declarations of textures and of CUDA's run-time library, which take 0.2 s to read.
        options.extend((self.version >= (12, 4)).then_some(c"--minimal".as_ptr()));
        // SAFETY: the strings outlive the program, which ends with the process.
        unsafe {
            call!(self, nvrtcCreateProgram(
                &mut program => *mut ProgramHandle, job.source.as_ptr() => Text, ptr::null() => Text,
                names.len() as c_int => c_int, texts.as_ptr() => *const Text, names.as_ptr() => *const Text
            ))?;
            let with_log = |cause| {
                let log = self.output(program, "nvrtcGetProgramLog").unwrap_or_default();
                format!("{cause}: {}", String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']))
            };
            call!(self, nvrtcCompileProgram(
                program => ProgramHandle, options.len() as c_int => c_int, options.as_ptr() => *const Text
            ))
            .map_err(with_log)?;
            self.output(program, "nvrtcGetCUBIN")
        }
    }

    /// Calls one of the getters that have a twin for their size.
    unsafe fn output(&self, program: ProgramHandle, getter: &str) -> Result<Vec<u8>, String> {
        type Getter<T> = unsafe extern "C" fn(ProgramHandle, *mut T) -> c_int;
        let mut size = 0;
        self.check(unsafe { self.function::<Getter<usize>>(&format!("{getter}Size"))?(program, &mut size) })?;
        let mut bytes = vec![0; size];
        self.check(unsafe { self.function::<Getter<u8>>(getter)?(program, bytes.as_mut_ptr()) })?;
        Ok(bytes)
    }

    fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the library stays open, and each caller gives the type that nvrtc.h declares.
        unsafe { self.library.get(name) }.map(|function| *function).map_err(|_| format!("it lacks {name}"))
    }

    fn check(&self, status: c_int) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        let name = self.function::<unsafe extern "C" fn(c_int) -> Text>("nvrtcGetErrorString")?;
        Err(unsafe { CStr::from_ptr(name(status)) }.to_string_lossy().into())
    }
}

fn file_of(address: *const c_void) -> Option<PathBuf> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `info` when it succeeds.
    unsafe {
        let is_found = libc::dladdr(address, info.as_mut_ptr()) != 0;
        is_found.then(|| OsStr::from_bytes(CStr::from_ptr(info.assume_init().dli_fname).to_bytes()).into())
    }
}

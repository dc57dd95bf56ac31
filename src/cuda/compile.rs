//! Compiles the kernels' sources, which the library embeds, with NVRTC.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

use super::{Error, Kernel};

static KERNELS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/kernels");

pub struct Compiler {
    architecture: String,
    names: Vec<CString>,
    texts: Vec<CString>,
    /// Has taken in the compiler's version and every source.
    digest: Sha256,
}

impl From<NvrtcError> for Error {
    fn from(NvrtcError(code): NvrtcError) -> Self {
        Error::Compiler(format!("{code:?}"))
    }
}

impl Compiler {
    pub fn new((major, minor): (u32, u32), device: &str) -> Result<Self, Error> {
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::NoCompiler { device: device.into() });
        }
        let mut version = (0, 0);
        unsafe { sys::nvrtcVersion(&mut version.0, &mut version.1) }.result()?;
        let mut compiler = Compiler {
            architecture: format!("-arch=sm_{major}{minor}"),
            names: Vec::new(),
            texts: Vec::new(),
            digest: Sha256::new_with_prefix(format!("{version:?}")),
        };
        compiler.add_sources(&KERNELS);
        Ok(compiler)
    }

    fn add_sources(&mut self, folder: &Dir<'_>) {
        for file in folder.files() {
            let [name, text] = [file.path().as_os_str().as_encoded_bytes(), file.contents()]
                .map(|bytes| CString::new(bytes).expect("kernel sources are text"));
            self.digest.update(name.as_bytes_with_nul());
            self.digest.update(text.as_bytes_with_nul());
            self.names.push(name);
            self.texts.push(text);
        }
        folder.dirs().for_each(|folder| self.add_sources(folder));
    }

    fn options(&self, kernel: &Kernel) -> Vec<String> {
        let defines = kernel.defines.iter().map(|(name, value)| format!("-D{name}={value}"));
        [self.architecture.clone(), "-std=c++17".into()].into_iter().chain(defines).collect()
    }

    /// Names a kernel's image by everything that shapes it.
    pub fn key(&self, kernel: &Kernel) -> String {
        let digest = self.digest.clone().chain_update(format!("{:?}", (kernel.file, self.options(kernel))));
        hex::encode(digest.finalize())
    }

    pub fn compile(&self, kernel: &Kernel) -> Result<Vec<u8>, Error> {
        let source = CString::new(format!("#include \"{}\"\n", kernel.file)).expect("file names are text");
        let [texts, names] =
            [&self.texts, &self.names].map(|all| all.iter().map(|s| s.as_ptr()).collect::<Vec<_>>());
        let mut program = ptr::null_mut();
        // SAFETY: the strings outlive the program, and the image has the size that NVRTC asks for.
        unsafe {
            let count = names.len() as i32;
            sys::nvrtcCreateProgram(
                &mut program,
                source.as_ptr(),
                ptr::null(),
                count,
                texts.as_ptr(),
                names.as_ptr(),
            )
            .result()?;
            let image = match result::compile_program(program, &self.options(kernel)) {
                Ok(()) => image(program),
                Err(NvrtcError(code)) => {
                    Err(Error::Compiler(format!("{code:?} in {}: {}", kernel.file, log(program))))
                }
            };
            result::destroy_program(program)?;
            image
        }
    }
}

unsafe fn image(program: sys::nvrtcProgram) -> Result<Vec<u8>, Error> {
    let mut size = 0;
    unsafe { sys::nvrtcGetCUBINSize(program, &mut size) }.result()?;
    let mut image = vec![0; size];
    unsafe { sys::nvrtcGetCUBIN(program, image.as_mut_ptr().cast()) }.result()?;
    Ok(image)
}

unsafe fn log(program: sys::nvrtcProgram) -> String {
    let log: Vec<c_char> = unsafe { result::get_program_log(program) }.unwrap_or_default();
    CStr::from_bytes_until_nul(bytemuck::cast_slice(&log)).unwrap_or_default().to_string_lossy().trim().into()
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::cuda::{Workshop, variant};

    /// Compiling every width for every card would take too long, so the cards share the widths.
    /// Each still compiles every source file. These tests need the real NVRTC.
    fn compile_share(capability: (u32, u32), share: usize) {
        let compiler = Compiler::new(capability, "absent card").unwrap();
        let kernels = [variant::all(capability), vec![Workshop::kernel()]].concat();
        let files: Vec<_> = kernels.chunk_by(|a, b| a.file == b.file).collect();
        files.par_iter().map(|widths| &widths[share * (widths.len() - 1) / 3]).for_each(|kernel| {
            let image = compiler.compile(kernel).unwrap_or_else(|error| panic!("{kernel:?}: {error}"));
            assert!(image.starts_with(b"\x7fELF"), "{kernel:?} gave no cubin");
        });
    }

    #[test]
    fn kernels_compile_for_sm_75() {
        compile_share((7, 5), 0);
    }

    #[test]
    fn kernels_compile_for_sm_80() {
        compile_share((8, 0), 1);
    }

    #[test]
    fn kernels_compile_for_sm_90() {
        compile_share((9, 0), 3);
    }

    #[test]
    fn kernels_compile_for_sm_120() {
        compile_share((12, 0), 2);
    }
}

//! Finds and calls NVRTC. cudarc's loader has no path override, and looks for one major version only.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::Library;
use limbfuse_core::headers::HEADERS;

use super::{Image, Needs};
use crate::Error;

#[cfg(not(windows))]
const FILE_NAMES: &[&str] = &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];
#[cfg(windows)]
const FILE_NAMES: &[&str] = &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"];
const OLDEST_MAJOR: c_int = 12;
/// The option for it is undocumented, and 12.4 can crash under it.
const ASSEMBLES_FUNCTIONS_APART: std::ops::Range<(c_int, c_int)> = (12, 9)..(14, 0);
const HOW_TO_INSTALL: &str = "Install the CUDA toolkit, or run `pip install nvidia-cuda-nvrtc` and set LIMBFUSE_NVRTC \
                              to the folder that holds libnvrtc. LIMBFUSE_DEVICE=cpu needs neither";

type Program = *mut c_void;
type Strings = *const *const c_char;

pub(super) struct Nvrtc {
    library: Library,
    _builtins: Option<Library>,
    pub version: (c_int, c_int),
    architectures: Vec<c_int>,
}

/// Calls a function of NVRTC that has these parameter types, and gives its status.
macro_rules! call {
    ($library:expr, $name:expr, $($argument:expr => $ty:ty),*) => {
        $library.get::<unsafe extern "C" fn($($ty),*) -> c_int>($name).map(|function| function($($argument),*)).unwrap_or(-1)
    };
}

/// Where to look, in order. `LIMBFUSE_NVRTC` is a file or a folder, and rules out everywhere else.
fn candidates() -> Vec<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let mut folders = vec![PathBuf::new()];
    match variable("LIMBFUSE_NVRTC") {
        Some(folder) if folder.is_dir() => folders = vec![folder],
        Some(file) => return vec![file],
        None => {
            let roots = [variable("CUDA_HOME"), variable("CUDA_PATH"), Some("/usr/local/cuda".into())];
            folders
                .extend(roots.iter().flatten().flat_map(|root| ["lib64", "lib", "bin"].map(|below| root.join(below))));
        }
    }
    folders.iter().flat_map(|folder| FILE_NAMES.iter().map(|name| folder.join(name))).collect()
}

fn c_strings<'a>(texts: impl Iterator<Item = &'a str>) -> (Vec<CString>, Vec<*const c_char>) {
    let owned: Vec<CString> = texts.map(|text| CString::new(text).unwrap_or_default()).collect();
    let pointers = owned.iter().map(|text| text.as_ptr()).collect();
    (owned, pointers)
}

impl Nvrtc {
    pub fn get() -> Result<&'static Nvrtc, Error> {
        static FOUND: OnceLock<Result<Nvrtc, Error>> = OnceLock::new();
        FOUND.get_or_init(Nvrtc::find).as_ref().map_err(Error::clone)
    }

    fn find() -> Result<Nvrtc, Error> {
        let mut tried = Vec::new();
        for path in candidates() {
            match Nvrtc::open(&path) {
                Ok(nvrtc) => return Ok(nvrtc),
                Err(reason) => tried.push(format!("{}{reason}", path.display())),
            }
        }
        Err(Error::Nvrtc(format!("found no usable NVRTC; tried {}. {HOW_TO_INSTALL}", tried.join(", "))))
    }

    fn open(path: &Path) -> Result<Nvrtc, String> {
        // SAFETY: the library is NVIDIA's or the one that the user named. The signatures are those of nvrtc.h,
        // and `architectures` has the length that NVRTC asks for.
        unsafe {
            let unloadable = |_| if path.exists() { " (not a library for this machine)" } else { "" };
            let library = Library::new(path).map_err(unloadable)?;
            let (mut major, mut minor, mut count) = (0, 0, 0);
            if call!(library, "nvrtcVersion", &mut major => *mut c_int, &mut minor => *mut c_int) != 0 {
                return Err(" (not NVRTC)".to_owned());
            }
            if major < OLDEST_MAJOR {
                return Err(format!(" (version {major}.{minor}, but limbfuse needs {OLDEST_MAJOR} or later)"));
            }
            call!(library, "nvrtcGetNumSupportedArchs", &mut count => *mut c_int);
            let mut architectures = vec![0; count as usize];
            call!(library, "nvrtcGetSupportedArchs", architectures.as_mut_ptr() => *mut c_int);
            // NVRTC opens this by name, which finds a copy off the loader's path only if it is already open.
            let builtins = Library::new(path.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}"))).ok();
            Ok(Nvrtc { library, _builtins: builtins, version: (major, minor), architectures })
        }
    }

    /// A GPU that this NVRTC does not know gets PTX for the newest older one, which the driver assembles.
    pub fn options_for(&self, architecture: u32, needs: Needs) -> Result<Vec<String>, Error> {
        let known = self.architectures.iter().map(|&known| known as u32).filter(|&known| known <= architecture).max();
        let Some(known) = known else {
            let (major, minor) = self.version;
            return Err(Error::Unsupported(format!("NVRTC {major}.{minor} cannot compile for sm_{architecture}")));
        };
        let mut options = vec!["--std=c++17".to_owned()];
        if known == architecture {
            let suffix: &str = if needs.warpgroups { "a" } else { "" };
            options.extend([format!("--gpu-architecture=sm_{known}{suffix}"), "--ptxas-options=-v".to_owned()]);
            // The assembler would fit the registers of all functions to each other, in time that outgrows their size.
            let is_apart: bool = needs.is_long && ASSEMBLES_FUNCTIONS_APART.contains(&self.version);
            options.extend(is_apart.then(|| "--ptxas-options=--cloning=no".to_owned()));
        } else {
            options.push(format!("--gpu-architecture=compute_{known}"));
        }
        // A hit in NVRTC's own cache would hide the spill report.
        options.extend((self.version >= (12, 9)).then(|| "--no-cache".to_owned()));
        Ok(options)
    }

    pub fn compile(&self, source: &str, options: &[String]) -> Result<Image, Error> {
        let (_source, source) = c_strings([source].into_iter());
        let (_names, names) = c_strings(HEADERS.iter().map(|(name, _)| *name));
        let (_texts, texts) = c_strings(HEADERS.iter().map(|(_, text)| *text));
        let (_flags, flags) = c_strings(options.iter().map(String::as_str));
        let format = if options.iter().any(|option| option.contains("=sm_")) { "CUBIN" } else { "PTX" };
        let mut program: Program = null_mut();
        // SAFETY: the signatures are those of nvrtc.h. The strings outlive the program, each buffer has the
        // size that NVRTC asks for, and NVRTC refuses a null program.
        let (status, log, bytes) = unsafe {
            call!(self.library, "nvrtcCreateProgram", &mut program => *mut Program, source[0] => *const c_char,
                c"kernel.cu".as_ptr() => *const c_char, texts.len() as c_int => c_int, texts.as_ptr() => Strings,
                names.as_ptr() => Strings);
            let status = call!(self.library, "nvrtcCompileProgram", program => Program, flags.len() as c_int => c_int,
                flags.as_ptr() => Strings);
            let fetch = |what: &str| {
                let mut size = 0;
                call!(self.library, format!("nvrtcGet{what}Size"), program => Program, &mut size => *mut usize);
                let mut bytes = vec![0u8; size];
                if size > 0 {
                    call!(self.library, format!("nvrtcGet{what}"), program => Program, bytes.as_mut_ptr() => *mut u8);
                }
                bytes
            };
            let outputs = (status, fetch("ProgramLog"), fetch(format));
            call!(self.library, "nvrtcDestroyProgram", &mut program => *mut Program);
            outputs
        };
        let log = String::from_utf8_lossy(&log).replace('\0', "");
        match status {
            0 => Ok(Image { bytes, log }),
            _ if log.contains("nvrtc-builtins") => Err(Error::Nvrtc(format!("{}. {HOW_TO_INSTALL}", log.trim()))),
            _ => Err(Error::Compile(format!("status {status}\n{log}"))),
        }
    }
}

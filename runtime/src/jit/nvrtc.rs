//! Calls NVRTC. cudarc's loader has no path override, and looks for one major version only.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use libloading::Library;
use limbfuse_core::headers::HEADERS;

use super::version::Release;
use super::{Image, Needs};
use crate::Error;

const OLDEST_MAJOR: c_int = 12;
/// The option for it is undocumented, and 12.4 can crash under it.
const ASSEMBLES_FUNCTIONS_APART: std::ops::Range<Release> = Release(12, 9, 0)..Release(14, 0, 0);

type Program = *mut c_void;
type Strings = *const *const c_char;

pub(crate) struct Nvrtc {
    pub path: PathBuf,
    library: Library,
    _builtins: Option<Library>,
    pub release: Release,
    architectures: Vec<c_int>,
}

/// Calls a function of NVRTC that has these parameter types, and gives its status.
macro_rules! call {
    ($library:expr, $name:expr, $($argument:expr => $ty:ty),*) => {
        $library.get::<unsafe extern "C" fn($($ty),*) -> c_int>($name).map(|function| function($($argument),*)).unwrap_or(-1)
    };
}

fn c_strings<'a>(texts: impl Iterator<Item = &'a str>) -> (Vec<CString>, Vec<*const c_char>) {
    let owned: Vec<CString> = texts.map(|text| CString::new(text).unwrap_or_default()).collect();
    let pointers = owned.iter().map(|text| text.as_ptr()).collect();
    (owned, pointers)
}

impl Nvrtc {
    /// The reason for a failure follows the path. It is empty where there is no such file.
    pub(super) fn open(path: &Path) -> Result<Nvrtc, String> {
        let mut nvrtc: Nvrtc = Nvrtc::open_library(path)?;
        // Only its output tells one update from another. That takes 40 ms, and a library may have many names.
        static RELEASES: Mutex<BTreeMap<usize, Release>> = Mutex::new(BTreeMap::new());
        // SAFETY: the symbol is only compared.
        let symbol = unsafe { nvrtc.library.get::<*const c_void>("nvrtcVersion") };
        let identity: usize = symbol.map_or(0, |address| address.addr());
        let mut known = RELEASES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Entry::Vacant(entry) = known.entry(identity) {
            let empty =
                nvrtc.compile("", nvrtc.without_own_cache().as_slice()).map_err(|error| format!(" ({error})"))?;
            entry.insert(Release::that_wrote(&String::from_utf8_lossy(&empty.bytes)).unwrap_or(nvrtc.release));
        }
        nvrtc.release = known[&identity];
        Ok(nvrtc)
    }

    fn open_library(path: &Path) -> Result<Nvrtc, String> {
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
            let release = Release(major as u32, minor as u32, 0);
            Ok(Nvrtc { path: path.to_owned(), library, _builtins: builtins, release, architectures })
        }
    }

    /// Whether it gives a CUBIN for this architecture.
    pub(super) fn assembles(&self, architecture: u32) -> bool {
        self.architectures.contains(&(architecture as c_int))
    }

    /// A hit in that cache would hide the spill report, and to reach it NVRTC starts the driver.
    fn without_own_cache(&self) -> Option<String> {
        (self.release >= Release(12, 9, 0)).then(|| "--no-cache".to_owned())
    }

    /// A GPU that this NVRTC does not know gets PTX for the newest older one, which the driver assembles.
    pub fn options_for(&self, architecture: u32, needs: Needs) -> Result<Vec<String>, Error> {
        let known = self.architectures.iter().map(|&known| known as u32).filter(|&known| known <= architecture).max();
        let Some(known) = known else {
            return Err(Error::Unsupported(format!("NVRTC {} cannot compile for sm_{architecture}", self.release)));
        };
        let mut options = vec!["--std=c++17".to_owned()];
        // Not every platform has it.
        options.extend(needs.wide_scalars.then(|| "--device-int128".to_owned()));
        if known == architecture {
            let suffix: &str = if needs.warpgroups { "a" } else { "" };
            options.extend([format!("--gpu-architecture=sm_{known}{suffix}"), "--ptxas-options=-v".to_owned()]);
            // The assembler would fit the registers of all functions to each other, in time that outgrows their size.
            let is_apart: bool = needs.is_long && ASSEMBLES_FUNCTIONS_APART.contains(&self.release);
            options.extend(is_apart.then(|| "--ptxas-options=--cloning=no".to_owned()));
        } else {
            options.push(format!("--gpu-architecture=compute_{known}"));
        }
        options.extend(self.without_own_cache());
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
            0 => Ok(Image { bytes, log, compiler: self.release }),
            _ if log.contains("nvrtc-builtins") => Err(Error::Nvrtc(log.trim().to_owned())),
            _ => Err(Error::Compile(format!("status {status}\n{log}"))),
        }
    }
}

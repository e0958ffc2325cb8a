//! Checks what limbfuse needs of a machine, and says what to do about whatever is wrong.

use std::fmt::{self, Display, Formatter};

use crate::cuda::{count_gpus, driver_version};
use crate::jit::{self, Cache, DriverVersion};
use crate::{Device, Error, Uint, bigint_kernel};

/// NVRTC is checked for this where there is no GPU.
const USUAL_ARCHITECTURE: u32 = 90;

bigint_kernel! {
    #[kernel]
    fn cube(x: Uint<64>) -> Uint<64> {
        x.mul_low(x).mul_low(x)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Fine,
    Warning,
    Problem,
}

/// The state of the driver, the GPUs, NVRTC and the cache. Print it.
#[derive(Clone, Debug)]
pub struct Diagnosis(Vec<(Verdict, String, String)>);

/// Examines this machine, and runs a small kernel on each GPU.
pub fn diagnose() -> Diagnosis {
    let mut diagnosis = Diagnosis(Vec::new());
    let driver: Result<(DriverVersion, usize), Error> =
        driver_version().and_then(|version| Ok((version, count_gpus()?)));
    match &driver {
        Ok((version, _)) => diagnosis.note(Verdict::Fine, "driver", format!("for {version}")),
        Err(Error::NoGpu(reason)) => diagnosis.note(
            Verdict::Warning,
            "driver",
            format!(
                "{reason}. Kernels run on the CPU. For a GPU, install NVIDIA's driver; a container needs `--gpus all`"
            ),
        ),
        Err(error) => diagnosis.note(Verdict::Problem, "driver", error),
    }
    let mut architectures: Vec<u32> = Vec::new();
    for ordinal in 0..driver.as_ref().map_or(0, |driver| driver.1) {
        architectures.extend(diagnosis.examine_gpu(ordinal));
    }
    diagnosis.examine_nvrtc(&architectures, driver_version().ok());
    diagnosis.examine_cache();
    match Device::auto() {
        Ok(device) => diagnosis.note(Verdict::Fine, "auto", format!("`Device::auto()` takes {device}")),
        Err(error) => diagnosis.note(Verdict::Problem, "auto", error),
    }
    diagnosis
}

impl Diagnosis {
    /// Whether kernels can run, on every GPU that limbfuse supports or else on the CPU. There may still be warnings.
    pub fn is_healthy(&self) -> bool {
        self.0.iter().all(|finding| finding.0 != Verdict::Problem)
    }

    fn note(&mut self, verdict: Verdict, subject: &str, text: impl Display) {
        let finding = (verdict, subject.to_owned(), text.to_string());
        if !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }

    /// Gives its architecture, if it opens.
    fn examine_gpu(&mut self, ordinal: usize) -> Option<u32> {
        let subject: String = format!("cuda:{ordinal}");
        let note_error = |error: &Error| {
            let verdict = if matches!(error, Error::Unsupported(_)) { Verdict::Warning } else { Verdict::Problem };
            self.note(verdict, &subject, error);
        };
        let device: Device = Device::cuda(ordinal).inspect_err(note_error).ok()?;
        let gpu = &device.queue.as_ref()?.gpu;
        let (card, free) = (gpu.card, gpu.context.mem_get_info().map_or(0, |(free, _)| free >> 20));
        let about: String = format!(
            "{}, sm_{}, {} multiprocessors with {} KiB of shared memory, {free} MiB free",
            gpu.name,
            card.architecture,
            card.multiprocessors,
            card.shared_bytes >> 10
        );
        match cube::load(&device).and_then(|kernel| kernel.run(&[Uint::from(7)])?.to_vec()) {
            Ok(cubes) if cubes == [Uint::from(343)] => {
                self.note(Verdict::Fine, &subject, format!("{about}; a kernel ran right"))
            }
            Ok(_) => {
                self.note(Verdict::Problem, &subject, format!("{about}; a kernel ran wrong, so please report this"))
            }
            Err(Error::Nvrtc(_)) => {
                self.note(Verdict::Problem, &subject, format!("{about}; no kernel compiles without NVRTC"))
            }
            Err(error) => self.note(Verdict::Problem, &subject, format!("{about}; {error}")),
        }
        if gpu.has_watchdog {
            let text: &str = "it drives a display, so long runs go in parts, and one instance must take under a second";
            self.note(Verdict::Warning, &subject, text);
        }
        Some(card.architecture)
    }

    fn examine_nvrtc(&mut self, architectures: &[u32], driver: Option<DriverVersion>) {
        let (wanted, if_missing) = if architectures.is_empty() {
            (&[USUAL_ARCHITECTURE][..], Verdict::Warning)
        } else {
            (architectures, Verdict::Problem)
        };
        for &architecture in wanted {
            match jit::choose(architecture, driver) {
                Ok(nvrtc) => {
                    let found: String = format!("{}, as {}", nvrtc.release, nvrtc.path.display());
                    match nvrtc.release.warning(driver) {
                        Some(warning) => self.note(Verdict::Warning, "NVRTC", format!("{found}. {warning}")),
                        None => self.note(Verdict::Fine, "NVRTC", found),
                    }
                }
                Err(error) => self.note(if_missing, "NVRTC", error),
            }
        }
    }

    fn examine_cache(&mut self) {
        let advice: &str = "so every process compiles anew. Set LIMBFUSE_CACHE_DIR to a folder of your own";
        let Some(cache) = Cache::of_user() else {
            return self.note(Verdict::Warning, "cache", format!("this user has no cache folder, {advice}"));
        };
        let folder = cache.folder.display();
        match cache.new_file().map(drop).and_then(|()| cache.files()) {
            Ok(files) => {
                let size: u64 = files.iter().map(|file| file.1).sum();
                self.note(
                    Verdict::Fine,
                    "cache",
                    format!("{folder}, with {} entries in {} KiB", files.len(), size >> 10),
                );
            }
            Err(error) => {
                self.note(Verdict::Warning, "cache", format!("{folder} takes no files ({}), {advice}", error.kind()))
            }
        }
    }
}

impl Display for Diagnosis {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "limbfuse {}", env!("CARGO_PKG_VERSION"))?;
        self.0.iter().try_for_each(|(verdict, subject, text)| {
            let word: &str = match verdict {
                Verdict::Fine => "ok",
                Verdict::Warning => "warning",
                Verdict::Problem => "PROBLEM",
            };
            write!(formatter, "\n{word:8} {subject:7} {text}")
        })
    }
}

//! Releases of NVRTC and of the driver, and which go together.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

/// NVIDIA's notes for CUDA 13.2 Update 2 give these a fault: under nested divergence, a register can keep a stale value.
const MISCOMPILING: Range<Release> = Release(12, 8, 0)..Release(13, 2, 86);

/// Of NVRTC: major, minor and build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release(pub u32, pub u32, pub u32);

/// The newest CUDA that a driver knows: major and minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DriverVersion(pub u32, pub u32);

impl Release {
    /// From the comment that starts its PTX, which has a word such as `V13.2.86`.
    pub fn that_wrote(ptx: &str) -> Option<Release> {
        let word: &str = ptx.split_once(", V")?.1.split_whitespace().next()?;
        let mut numbers = word.split('.').map(|number| number.parse::<u32>().ok());
        Some(Release(numbers.next()??, numbers.next()??, numbers.next()??))
    }

    pub fn miscompiles(self) -> bool {
        MISCOMPILING.contains(&self)
    }

    /// What to tell its user, if it has the known fault.
    pub fn warning(self, driver: Option<DriverVersion>) -> Option<String> {
        self.miscompiles().then(|| {
            format!(
                "NVRTC {self} can miscompile nested branches, and so give wrong results. {}",
                how_to_install(driver)
            )
        })
    }
}

impl DriverVersion {
    /// A CUBIN loads anywhere from its major version up, but the driver must know the very version of PTX.
    pub fn loads(self, Release(major, minor, _): Release, is_ptx: bool) -> bool {
        DriverVersion(major, if is_ptx { minor } else { 0 }) <= self
    }
}

/// Names the releases that `scripts/with-nvrtc` installs.
pub(crate) fn how_to_install(driver: Option<DriverVersion>) -> String {
    let wheel: &str = match driver {
        Some(DriverVersion(12, _)) => "nvidia-cuda-nvrtc-cu12==12.6.85",
        _ => "nvidia-cuda-nvrtc==13.2.86",
    };
    format!("Run `pip install {wheel}`, and set LIMBFUSE_NVRTC to the folder that holds its libnvrtc")
}

impl Display for Release {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.0, self.1, self.2)
    }
}

impl Display for DriverVersion {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "CUDA {}.{}", self.0, self.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fault_starts_at_12_8_and_ends_with_an_update() {
        let releases = ["12.6.85", "12.8.61", "13.0.88", "13.2.78", "13.2.86", "13.3.33"]
            .map(|name| Release::that_wrote(&format!("// Cuda compilation tools, release 1.0, V{name}\n")).unwrap());
        assert_eq!(releases.map(|release| release.warning(None).is_some()), [false, true, true, true, false, false]);
    }

    #[test]
    fn only_ptx_needs_the_drivers_minor_version() {
        let loads = |release| [false, true].map(|is_ptx| DriverVersion(12, 4).loads(release, is_ptx));
        let found = [Release(12, 4, 99), Release(12, 6, 85), Release(13, 0, 48)].map(loads);
        assert_eq!(found, [[true, true], [true, false], [false, false]]);
    }
}

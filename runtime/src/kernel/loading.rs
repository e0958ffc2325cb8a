//! Loads a kernel on a device, or compiles it for an architecture.

use std::sync::Arc;
use std::time::Instant;

use super::assembly::{self, Part};
use super::plan::Plan;
use super::{Definition, Kernel, KernelInfo, LoadOptions, tuning};
use crate::card::{Card, OLDEST_ARCHITECTURE};
use crate::cuda::{Gpu, driver_version};
use crate::jit::{self, DriverVersion, Image, Job, local_memory};
use crate::{Device, Error};

/// The plan for this very card, unless only that for the typical one was compiled ahead of time.
fn plan_for(kernel: &Definition, options: LoadOptions, gpu: &Gpu) -> Result<(Plan, Vec<Part>), Error> {
    let planned = |card: Card| Plan::new(kernel, options, card).map(|plan| (assembly::parts(kernel, &plan), plan));
    let is_ready = |parts: &[Part]| parts.iter().all(|part| gpu.has_ready(&part.job));
    let own: (Vec<Part>, Plan) = planned(gpu.card)?;
    let typical = gpu.card.as_typical().filter(|_| !is_ready(&own.0)).map(planned).transpose()?;
    let (parts, plan) = typical.filter(|typical| is_ready(&typical.0)).unwrap_or(own);
    Ok((plan, parts))
}

/// For the compiler that a load here would take. If there is none, what is compiled ahead is for another machine.
pub(crate) fn driver_ahead(architecture: u32) -> Option<DriverVersion> {
    driver_version().ok().filter(|&driver| jit::choose(architecture, Some(driver)).is_ok())
}

impl Kernel {
    /// Compiles the kernel, unless a cache or a bundle has it.
    pub fn load(definition: Definition, device: &Device, options: LoadOptions) -> Result<Kernel, Error> {
        if definition.has_secrets {
            crate::types::start_wiping();
        }
        Kernel::load_shared(Arc::new(definition), device, options)
    }

    pub(super) fn load_shared(
        definition: Arc<Definition>,
        device: &Device,
        options: LoadOptions,
    ) -> Result<Kernel, Error> {
        let tuned = device.queue.as_ref().and_then(|queue| tuning::remembered(&definition, options, &queue.gpu));
        let kernel: Kernel = match tuned.map(|tuned| Kernel::load_exactly(definition.clone(), device, tuned)) {
            // Without NVRTC, a bundle may still have the kernel as it is untuned.
            None | Some(Err(Error::Nvrtc(_))) => Kernel::load_exactly(definition, device, options)?,
            Some(loaded) => loaded?,
        };
        Ok(Kernel { options, ..kernel })
    }

    /// Takes no notice of tuning runs.
    pub(super) fn load_exactly(
        definition: Arc<Definition>,
        device: &Device,
        options: LoadOptions,
    ) -> Result<Kernel, Error> {
        let (start, device) = (Instant::now(), device.clone());
        let Some(queue) = &device.queue else {
            // The options are held to the same rules as on a GPU.
            let plan = Plan::new(&definition, options, Card::typical(OLDEST_ARCHITECTURE))?;
            let info = KernelInfo { reason: "it runs on the CPU".to_owned(), ..KernelInfo::new(plan, start) };
            return Ok(Kernel { definition, device, options, program: None, info });
        };
        let (plan, parts) = plan_for(&definition, options, &queue.gpu)?;
        let (program, cached) = assembly::program(&definition, &plan, parts, queue)?;
        let module = &program.whole.module;
        let (registers, spill_bytes, local_bytes) =
            (Some(module.registers), module.spill_bytes, Some(module.local_bytes));
        let info = KernelInfo { registers, spill_bytes, local_bytes, cached, ..KernelInfo::new(plan, start) };
        Ok(Kernel { definition, device, options, program: Some(Arc::new(program)), info })
    }

    /// Fills the disk cache for an architecture such as `sm_90`, with no GPU.
    pub fn precompile(definition: Definition, architecture: &str, options: LoadOptions) -> Result<KernelInfo, Error> {
        Kernel::compile_ahead(&definition, architecture, options).map(|(info, _)| info)
    }

    pub(crate) fn compile_ahead(
        kernel: &Definition,
        architecture: &str,
        options: LoadOptions,
    ) -> Result<(KernelInfo, Vec<(Job, Image)>), Error> {
        let (start, card) = (Instant::now(), Card::named(architecture)?);
        let plan = Plan::new(kernel, options, card)?;
        let driver: Option<DriverVersion> = driver_ahead(card.architecture);
        let parts: Vec<Part> = assembly::parts(kernel, &plan);
        let (images, cached): (Vec<Image>, Vec<bool>) =
            assembly::compile_each(&parts, |job| job.image(driver))?.into_iter().unzip();
        debug_assert!(
            parts.iter().zip(&images).all(|(part, image)| part.fits(image, card)),
            "{card:?} has too little shared memory"
        );
        local_memory::check(kernel.name, images[0].local_bytes().unwrap_or(0))?;
        let info = KernelInfo {
            registers: images[0].registers(),
            spill_bytes: images[0].spill_bytes(),
            local_bytes: images[0].local_bytes(),
            cached: !cached.contains(&false),
            ..KernelInfo::new(plan, start)
        };
        Ok((info, parts.into_iter().map(|part| part.job).zip(images).collect()))
    }
}

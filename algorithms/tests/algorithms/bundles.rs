use std::process::Command;

use ark_bn254::{Fr, G1Affine};
use ark_ec::AffineRepr;
use limbfuse::{Bundle, Device};
use limbfuse_algorithms::{curves::bn254, msm::Msm, ntt::Ntt};

const PATH_VARIABLE: &str = "LIMBFUSE_TEST_BUNDLE";

fn use_both(device: &Device) {
    let mut values = device.upload_arkworks(&[4, 2].map(Fr::from)).unwrap();
    Ntt::<bn254::Fr>::load(device, 2).unwrap().inverse(&mut values).unwrap();
    let scalars: Vec<Fr> = values.to_arkworks().unwrap();
    assert_eq!(scalars, [3, 1].map(Fr::from));
    let total = Msm::<bn254::Fq>::load(device).unwrap().run_arkworks(&[G1Affine::generator(); 2], &scalars);
    assert_eq!(total, Ok(G1Affine::generator() * Fr::from(4)));
}

/// It starts itself again, in a process with no NVRTC and no cache.
#[test]
fn a_bundle_has_every_kernel() {
    if let Some(path) = std::env::var_os(PATH_VARIABLE) {
        let device = Device::cuda(0).unwrap();
        assert!(Ntt::<bn254::Fr>::load(&device, 2).is_err());
        device.use_bundle(&Bundle::read(path).unwrap());
        return use_both(&device);
    }
    let (name, folder, mut bundle) = (limbfuse_tests::gpu().to_string(), tempfile::tempdir().unwrap(), Bundle::new());
    let (path, architecture) = (folder.path().join("bundle"), name[name.rfind("sm_").unwrap()..].trim_end_matches(')'));
    Ntt::<bn254::Fr>::add_to_bundle(&mut bundle, architecture).unwrap();
    Msm::<bn254::Fq>::add_to_bundle(&mut bundle, architecture).unwrap();
    bundle.write(&path).unwrap();
    let output = Command::new(std::env::current_exe().unwrap())
        .arg("a_bundle_has_every_kernel")
        .envs(limbfuse_tests::is_simulated().then(|| ("LD_PRELOAD", limbfuse_tests::simulator_library())))
        .envs([(PATH_VARIABLE, path.as_path()), ("LIMBFUSE_CACHE_DIR", folder.path())])
        .env("LIMBFUSE_NVRTC", "/nowhere")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("1 passed; 0 failed"), "{text}");
}

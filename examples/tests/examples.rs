//! Each example runs small on both back ends, and passes its own checks.

use std::process::Command;

use limbfuse_tests::{is_simulated, simulator_library};

fn assert_passes(program: &str, device: &str, arguments: &str, printed: &str) {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).env("LIMBFUSE_DEVICE", device);
    if is_simulated() {
        command.env("LD_PRELOAD", simulator_library());
    }
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && text.contains("checked: ") && text.contains(printed), "{text}");
}

macro_rules! examples {
    ($($test:ident: $name:literal $arguments:literal prints $printed:literal;)*) => {$(
        #[test]
        fn $test() {
            for device in ["cpu", "cuda"] {
                assert_passes(env!(concat!("CARGO_BIN_EXE_", $name)), device, $arguments, $printed);
            }
        }
    )*};
}

examples! {
    rsa_2048: "rsa" "--count 2" prints "RSA-2048 verify: 2";
    rsa_4096: "rsa" "--bits 4096 --count 1" prints "RSA-4096 verify: 1";
    paillier: "paillier" "--count 2 --bins 1" prints "decrypt: 1";
    small_primes: "primes" "0 --count 1000" prints "168 primes";
    primes_above_2_to_the_255: "primes" "--count 100" prints "564820063";
    ecm_factors_2_to_the_67_less_1: "ecm" "147573952589676412927 --bound 300 --count 32" prints "factor: 193707721";
    ecdsa: "ecdsa" "--count 6" prints "4 are valid";
    bn254: "bn254" "--count 5" prints "multiply: 5";
    ntt: "ntt" "--count 13" prints "transform: 32";
    msm: "msm" "--count 3" prints "points: 3";
    pi_at_the_start: "pi" "" prints "243f6a8885a308d3";
    pi_further_on: "pi" "700" prints "terms: 764";
}

#[test]
fn hand_written_cuda() {
    assert_passes(env!("CARGO_BIN_EXE_dot_product"), "cuda", "", "equals num-bigint's");
}

fn openssl(folder: &std::path::Path, arguments: &str) {
    let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(folder).output();
    let output = output.expect("this test needs the program `openssl`");
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn openssl_verifies_what_rsa_signs_with_its_keys() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    openssl(folder.path(), "genrsa -out key.pem 2048");
    openssl(folder.path(), "genrsa -traditional -3 -out old.pem 2048");
    let old = std::fs::read_to_string(at("old.pem")).unwrap();
    std::fs::write(at("edited.pem"), format!("\u{feff}{}\r\n", old.replace('\n', "\r\n"))).unwrap();
    std::fs::write(at("letter"), "Dear reader,").unwrap();
    std::fs::write(at("empty"), "").unwrap();
    for (device, given, key) in [("cuda", "key.pem", "key.pem"), ("cpu", "edited.pem", "old.pem")] {
        let [given, letter, empty] = [given, "letter", "empty"].map(|name| at(name).display().to_string());
        assert_passes(env!("CARGO_BIN_EXE_rsa"), device, &format!("--key {given} {letter} {empty}"), "empty.sig");
        for name in ["letter", "empty"] {
            openssl(folder.path(), &format!("dgst -sha256 -prverify {key} -signature {name}.sig {name}"));
        }
    }
}

#[test]
fn rsa_says_why_a_key_will_not_do() {
    let folder = tempfile::tempdir().unwrap();
    openssl(folder.path(), "genrsa -out private 1024");
    for (making, cause) in [
        ("rsa -in private -out key", "has 1024 bits"),
        ("rsa -in private -pubout -out key", "no private key"),
        ("rsa -in private -aes128 -passout pass:word -out key", "passphrase"),
    ] {
        openssl(folder.path(), making);
        let mut rsa = Command::new(env!("CARGO_BIN_EXE_rsa"));
        let output = rsa.arg("--key").arg(folder.path().join("key")).env("LIMBFUSE_DEVICE", "cpu").output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
}

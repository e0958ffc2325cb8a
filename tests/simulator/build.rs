//! Names the library as the driver is named, so that once it is loaded it answers for `libcuda.so`.

fn main() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so");
}

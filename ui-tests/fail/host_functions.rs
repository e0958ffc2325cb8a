mod source {
    limbfuse::bigint_kernel! {
        pub trait Plain { fn get(self) -> u32; }
    }
}

limbfuse::bigint_kernel! {
    use source::Plain;

    #[host] // error
    struct A(u32);

    #[host(always)] // error
    fn with_arguments() {}

    #[host] // error
    #[kernel]
    fn kernel(x: u32) {}

    #[host] // error
    impl Plain for A { fn get(self) -> u32 { 1 } }

    impl Neg for A {
        type Output = A;
        #[host] // error
        fn neg(self) -> A { self }
    }

    #[host]
    fn through<T: Plain>(x: T) -> u32 { x.get() } // error

    #[host]
    #[derive(serde::Serialize)] // error
    #[modulus = 7]
    struct F(Uint<32>);
}

fn main() {}

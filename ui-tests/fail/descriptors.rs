limbfuse::bigint_kernel! {
    type Odd = Uint<250>; // error
    type Empty = Uint<0>; // error
    type Huge = Uint<65536>; // error
    type ThreeLanes = Uint<256, Warp<3>>; // error
    type IdleLanes = Uint<64, Warp<4>>; // error
    type Crowded = Uint<4096, Warp<2>>; // error
    type CrowdedThread = Uint<2048, Thread>; // error
    type Misspelt = Uint<256, Wrap<4>>; // error
    type Swapped = Uint<256, OnErrorNone>; // error
    type Four = Uint<256, Warp<4>>;
    type Eight = Uint<256, Warp<8>>;
    type U8192 = Uint<8192>;

    #[kernel]
    fn disagreeing(a: Four, b: Eight) {} // error

    #[kernel]
    fn too_few_lanes(a: Four, b: U8192) {} // error

    #[kernel]
    fn no_further_errors(a: Odd, b: Huge) -> Odd {
        a + b
    }
}

fn main() {}

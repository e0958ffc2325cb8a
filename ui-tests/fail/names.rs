limbfuse::bigint_kernel! {
    type U256 = Uint<256>;

    struct Point {
        x: U256,
        y: U256,
    }

    #[kernel]
    fn names(value: U256, point: Point) {
        let _ = value.pow_mood(3, value); // error
        let _ = value.clz(); // error
        let _ = value.to_uint32(); // error
        let _ = value.mod(value); // error
        let _ = valeu; // error
        let _ = OUTSIDE; // error
        let _ = outside(value); // error
        let _ = point.z; // error
        let _ = U256::ZEROS; // error
        let _: U265 = value; // error
        let _ = Point { x: value }; // error
        let _ = ArithError::DivisionByZero; // error
    }

    fn twice() {}
    fn twice() {} // error
}

fn main() {}

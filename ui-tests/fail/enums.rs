limbfuse::bigint_kernel! {
    enum Shape { Dot, Line(u32), Box { side: u32 } }
    enum Nothing {} // error
    enum Twice { A, A } // error

    fn values(shape: Shape, number: Option<u32>, x: Uint<64>) -> u32 {
        let _ = Shape::Dott; // error
        let _ = Shape::Line; // error
        let _ = Shape::Dot(1); // error
        let _ = Shape::Box(1); // error
        let _ = Shape { side: 1 }; // error
        let _ = Shape::Box { ..shape }; // error
        let _ = Shape::Line::<u32>(1); // error
        let _ = shape.side; // error
        let _ = shape as u32; // error
        let _ = number + 1; // error
        let _: Option<u32> = 1u32; // error
        let _: Option<Uint<64>> = x.inv_mod(x); // error
        number? // error
    }

    fn patterns(shape: Shape, number: Option<u32>, x: Uint<64>) {
        match shape { Shape::Dot | Shape::Box { .. } => {} } // error
        let Some(_) = number; // error
        if let Shape::Line = shape {} // error
        if let Shape::Line(a) | Shape::Dot = shape {} // error
        if let Some(_) = x.inv_mod(x) {} // error
        match shape { Shape::Line(a) | Shape::Box { side: a } if a > 1 => {} _ => {} } // error
    }

    fn to_result(number: Option<u32>) -> Result<u32> { Ok(number?) } // error
    fn to_option(x: Uint<64>) -> Option<Uint<64>> { Some(x.inv_mod(x)?) } // error
}

fn main() {}

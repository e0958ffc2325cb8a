mod source {
    limbfuse::bigint_kernel! {
        pub struct Point { pub x: u32 }
        pub enum Sign { Plus }
        pub(crate) const LIMIT: u32 = 9;

        fn private() {}
    }

    pub fn on_the_host() {}
}

/// Its importer gets no error of its own.
mod broken {
    limbfuse::bigint_kernel! {
        pub fn nested<T>(x: T) -> u32 { nested([x]) } // error
    }
    limbfuse::bigint_kernel! {
        use self::nested;

        #[kernel]
        fn user(x: u32) -> u32 { nested(x) }
    }
}

mod sound {
    limbfuse::bigint_kernel! {
        pub struct Point { pub x: u32, y: u32 }
        pub struct Flagged(bool);
        pub const FLAGGED: Flagged = Flagged(true);
        pub trait Norm { fn norm(self) -> u32; }

        impl Norm for Point { fn norm(self) -> u32 { self.x } }
        impl Point {
            fn secret(self) {}
        }

        pub fn narrow<U: Unsigned>(x: U) -> Uint<64> { x.widen::<Uint<64>>() }
    }
}

mod forms {
    limbfuse::bigint_kernel! {
        use crate::source::*; // error
        use crate::source::{self}; // error
        use crate::source::Sign::Plus; // error
        use std::cmp::max; // error
        use limbfuse::Uint as Big; // error
        pub use core::ops::Add; // error
        mod inner {} // error
    }
}

mod private_item {
    limbfuse::bigint_kernel! { use crate::source::private; } // error
}

mod host_item {
    limbfuse::bigint_kernel! { use crate::source::on_the_host; } // error
}

mod members {
    limbfuse::bigint_kernel! {
        use crate::sound::{Point, narrow};
        use crate::source::Point as Other;
        use crate::source::LIMIT; // error
        const LIMIT: u32 = 1;

        impl Point {} // error
        impl Neg for Point { type Output = u32; fn neg(self) -> u32 { 0 } } // error

        fn mistakes(point: Point, wide: Uint<128>) {
            let _ = point.y; // error
            point.secret(); // error
            point.norm(); // error
            let _: Other = point; // error
            crate::sound::narrow(wide); // error
        }

        fn too_wide(wide: Uint<128>) {
            narrow(wide); // error
        }
    }
}

mod unnamed {
    limbfuse::bigint_kernel! {
        use crate::sound::{FLAGGED, Flagged};

        pub const COPY: Flagged = FLAGGED; // error
    }
}

fn main() {}

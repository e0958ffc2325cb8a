//! The macros that stand for a block's items, so that another block can `use` them.

/// Defines one for each item. It calls the next macro of a chain with its own answer added.
///
/// They come into the block's module by a glob, so that they clash with nothing that it has. `$dollar` is a `$`.
#[doc(hidden)]
#[macro_export]
macro_rules! __export {
    (everywhere $($rest:tt)*) => {
        $crate::__export! { [#[macro_export] #[allow(non_local_definitions)]] [pub] $($rest)* }
    };
    (in_crate $($rest:tt)*) => {
        $crate::__export! { [] [pub(crate)] $($rest)* }
    };
    ($attributes:tt $reach:tt [$($visibility:tt)*] $module:ident $dollar:tt $blocks:tt $($unique:ident $key:tt $names:tt)*) => {
        #[doc(hidden)]
        mod $module {
            $($crate::__export_item! { $attributes $reach $dollar $blocks $unique $key $names })*
        }
        #[doc(hidden)]
        $($visibility)* use $module::*;
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export_item {
    ([$($attributes:tt)*] [$($reach:tt)*] $d:tt $blocks:tt $unique:ident $key:tt ($($name:ident)*)) => {
        #[doc(hidden)]
        $($attributes)*
        macro_rules! $unique {
            ([$d($d next:tt)*] $d($d rest:tt)*) => {
                $d($d next)*! { $d($d rest)* ($key $blocks) }
            };
        }
        #[doc(hidden)]
        $($reach)* use {$($unique as $name),*};
    };
}

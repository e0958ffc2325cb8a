//! How the types of other crates in the IR travel to another block, for `#[serde(with = ..)]`. Spans stay at home.

use limbfuse_core::descriptor::{Descriptor, Mode, Policy};
use limbfuse_core::error::ArithError;
use limbfuse_core::operations::{Operation, all_rows};
use proc_macro2::Span;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use syn::{Ident, Member, Visibility};

macro_rules! travels {
    ($($module:ident: $ty:ty as $form:ty = $pack:expr, $unpack:expr;)*) => {$(
        pub mod $module {
            use super::*;

            pub fn serialize<S: Serializer>(value: &$ty, serializer: S) -> Result<S::Ok, S::Error> {
                let pack: fn(&$ty) -> $form = $pack;
                pack(value).serialize(serializer)
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<$ty, D::Error> {
                let unpack: fn($form) -> Option<$ty> = $unpack;
                unpack(Deserialize::deserialize(deserializer)?).ok_or_else(|| serde::de::Error::custom(stringify!($ty)))
            }
        }
    )*};
}

travels! {
    ident: Ident as String = Ident::to_string, |text| Some(named(&text));
    optional_ident: Option<Ident> as Option<String> =
        |name| name.as_ref().map(Ident::to_string), |text| Some(text.as_deref().map(named));
    member: Member as String =
        |member| quote::ToTokens::to_token_stream(member).to_string(),
        |text| Some(text.parse::<usize>().map_or_else(|_| named(&text).into(), Member::from));
    error: ArithError as (u32, u32) = |error| error.encode(), |(code, payload)| ArithError::decode(code, payload);
    row: &'static Operation as usize =
        |row| all_rows().position(|each| std::ptr::eq(each, *row)).unwrap_or(usize::MAX),
        |position| all_rows().nth(position);
}

fn named(text: &str) -> Ident {
    let span: Span = Span::call_site();
    text.strip_prefix("r#").map_or_else(|| Ident::new(text, span), |plain| Ident::new_raw(plain, span))
}

pub fn inherited() -> Visibility {
    Visibility::Inherited
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Descriptor")]
pub struct DescriptorForm {
    bits: u32,
    #[serde(with = "ModeForm")]
    mode: Mode,
    #[serde(with = "PolicyForm")]
    policy: Policy,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Mode")]
enum ModeForm {
    Auto,
    Thread,
    Warp(u32),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Policy")]
enum PolicyForm {
    Report,
    None,
    Trap,
    PrintTrap,
}

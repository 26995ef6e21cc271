//! The JSON of records and of matches, which the pages of `dump` and `find` describe.
//!
//! Keys are spelled out here, so that renaming a field or method cannot change them. A key whose
//! value is absent is left out, but for those that every instruction has.

use crate::*;
use ptx_isa_table::Role;
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::fmt::Display;

/// Writes a map. An entry `"key"? value` is left out if the value is `None`.
macro_rules! object {
    ($serializer:expr, $($entries:tt)*) => {{
        let mut map = $serializer.serialize_map(None)?;
        entries!(map, $($entries)*);
        map.end()
    }};
}

macro_rules! entries {
    ($map:ident $(,)?) => {};
    ($map:ident, $key:literal: $value:expr $(, $($rest:tt)*)?) => {{
        $map.serialize_entry($key, &$value)?;
        entries!($map $(, $($rest)*)?);
    }};
    ($map:ident, $key:literal? $value:expr $(, $($rest:tt)*)?) => {{
        if let Some(value) = $value {
            $map.serialize_entry($key, &value)?;
        }
        entries!($map $(, $($rest)*)?);
    }};
}

/// Implements `Serialize` for each type with the expression beside it.
macro_rules! serialize {
    ($($record:ty, |$this:ident, $serializer:ident| $body:expr;)*) => {$(
        impl Serialize for $record {
            fn serialize<S: Serializer>(&self, $serializer: S) -> Result<S::Ok, S::Error> {
                let $this = self;
                $body
            }
        }
    )*};
}

/// A list that is written as it is iterated.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// A value as a string. Many readers of JSON round integers beyond 53 bits.
struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

fn unless_empty<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

fn unless_zero(offset: i64) -> Option<i64> {
    (offset != 0).then_some(offset)
}

/// Gives each type entries that stand in a map of their own or in their owner's.
macro_rules! flattened {
    ($($record:ty, |$this:ident, $map:ident| $body:expr;)*) => {$(
        impl $record {
            pub(super) fn add_to<M: SerializeMap>(&self, $map: &mut M) -> Result<(), M::Error> {
                let $this = self;
                $body;
                Ok(())
            }
        }

        serialize! {
            $record, |record, to| {
                let mut map = to.serialize_map(None)?;
                record.add_to(&mut map)?;
                map.end()
            };
        }
    )*};
}

mod declaration;
mod found;
mod instruction;
mod source;
mod statement;

pub use found::{JsonSink, MatchWriter};
pub use source::WholeChain;

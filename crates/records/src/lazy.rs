//! A static that may hold a tree-sitter language.

use std::sync::LazyLock;

/// As [`LazyLock`]. On wasm, tree-sitter does not let threads share a language, and so no plain
/// static can hold one.
pub struct Lazy<T>(LazyLock<T>);

// SAFETY: without atomics, a wasm module has just one thread.
#[cfg(all(target_family = "wasm", not(target_feature = "atomics")))]
unsafe impl<T> Sync for Lazy<T> {}

impl<T> Lazy<T> {
    /// A value that `make` gives when it is first used.
    pub const fn new(make: fn() -> T) -> Self {
        Self(LazyLock::new(make))
    }
}

impl<T> std::ops::Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

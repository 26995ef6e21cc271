//! The NVIDIA PTX instruction set as data.
//!
//! The forms live in `table/*.isa`, in the notation of `table/README.md`.

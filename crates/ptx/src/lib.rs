//! Typed records, queries and checks for NVIDIA PTX.

pub mod container;

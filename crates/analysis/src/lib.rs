//! What follows from the order in which instructions run. It words no messages.

pub mod flow;

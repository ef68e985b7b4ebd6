//! Tests of the built binary and the library, on real repositories and real processes.

#[path = "../support/mod.rs"]
mod support;

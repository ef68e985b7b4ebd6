//! The disk, git and other processes. Each module is the only code that touches its thing.

pub mod ancestry;
pub mod binary;
pub mod docker;
pub mod git;
pub mod host;
pub mod log;
pub mod process;
pub mod project;
pub mod store;
pub mod window;

//! Putting the program into agent clients, taking it out again, and finding out why it does not work.

mod claude;
mod clients;
mod config_file;
mod doctor;
mod entry;
mod install;
mod plugin;
mod predecessors;
mod report;
mod self_test;
mod sync;

pub use crate::agents::Client;
use crate::system::binary::{self, PROGRAM};
use crate::system::host;
pub use doctor::{Diagnosis, doctor};
pub use host::Host;
pub use install::{Request, install, uninstall};
pub use plugin::unpack as unpack_plugin;
pub use predecessors::{describe_import, rivals};
pub use report::{Level, Report, Row};

/// The MCP server's name in every client.
const SERVER: &str = "handover";
/// The variable that moves the store.
const STORE_VARIABLE: &str = "CLEAR_RESUME_HOME";

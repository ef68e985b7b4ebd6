//! Real agent clients and MCP SDKs against a scripted model.
//!
//! `.ci/setup` installs the pinned clients. The tests need Linux, for its network namespaces.
#![cfg(target_os = "linux")]

mod rig;
#[path = "../support/mod.rs"]
mod support;
mod sync;

mod auto;
mod delivery;
mod drivers;
mod every_agent;
mod flows;
mod idle;
mod install;
mod memory;
mod other_agents;
mod relay;
mod script;
mod sdks;
mod week;

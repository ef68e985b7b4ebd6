//! One folder for each agent client: its formats, limits and files, turned into our own types.

pub mod claude;
pub mod prompt;
mod rows;
pub mod transcript;

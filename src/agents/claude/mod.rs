//! What we know of Claude Code.

pub(super) mod transcript;

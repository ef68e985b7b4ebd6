//! What the program adds to a note: the user's words down a chain, and the trail of a session.

pub mod chain;
pub mod later;
pub mod trail;
pub mod words;

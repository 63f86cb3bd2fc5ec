//! Symetra's files, read as a whole.

mod needs_shared;

//! What a release promised: its data opens whole, and the names in its manual stay.

mod interface;
mod stored;

//! Gaps: their counts against brute force, what they require, and `kleetune gaps`.

mod actions;
mod needs_compilers;

//! Gaps: their counts against brute force, what they require, and `kleetune gaps`.

mod actions;
mod edits;
mod judgements;
mod needs_compilers;
mod needs_klee;

//! Gaps: their counts against brute force, what they require, and `kleetune gaps`.

mod needs_compilers;

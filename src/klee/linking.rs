//! What KLEE says of a target as it links it with its libraries.

use std::path::Path;

use super::output;
use crate::model::Outcome;

/// KLEE's words for a target that it cannot run, whatever the options that steer its search.
const REFUSALS: [&str; 6] = [
    "error loading program",
    "Entry function",
    "Cannot find klee-uclibc",
    "error loading POSIX support",
    "not compiled with libc++",
    "Could not link KLEE files",
];

/// Mangled names in the namespaces `std` and `__gnu_cxx`, with the short forms for streams and
/// strings, begin so.
const CXX_LIBRARY: [&str; 6] = [
    "_ZS",
    "_ZNS",
    "_ZNKS",
    "_ZNOS",
    "_ZN9__gnu_cxx",
    "_ZNK9__gnu_cxx",
];
/// Without KLEE's own, a `throw` ends its path with a false report of a bad pointer, and a
/// `dynamic_cast` with a failed call.
const CXX_RUNTIME: [&str; 2] = ["__cxa_throw", "__dynamic_cast"];
/// Parts of the names of those that need no bitcode. The containers' work as external calls, and
/// the others only begin or end a path.
const DISPENSABLE: [&str; 14] = [
    "_Rb_tree_",
    "_List_node_base",
    "_Prime_rehash_policy",
    "_Hash_bytes",
    "__throw_",
    "8ios_base4Init",
    "ios_base_library_init",
    "9terminate",
    "9exception",
    "_error",
    "bad_",
    "12out_of_range",
    "16invalid_argument",
    "assert_fail",
];

/// Why KLEE gave up before the target's first instruction.
#[derive(Debug, PartialEq, Eq)]
pub enum LinkFailure<'a> {
    /// The target defines this symbol, and so does a file of KLEE's libraries that it needs.
    Clash(&'a str),
    /// The target uses this variable, and neither its bitcode nor KLEE has it.
    MissingVariable(&'a str),
    Other(&'a str),
}

impl<'a> LinkFailure<'a> {
    pub fn of(outcome: &'a Outcome) -> Option<Self> {
        let Outcome::Error { message } = outcome else {
            return None;
        };
        if let Some((_, rest)) = message.split_once("Linking globals named '") {
            return rest.split('\'').next().map(Self::Clash);
        }
        if let Some((_, rest)) = message.split_once("nable to load symbol(") {
            return rest.split(')').next().map(Self::MissingVariable);
        }
        let is_refusal = REFUSALS.iter().any(|words| message.contains(words));
        is_refusal.then_some(Self::Other(message))
    }
}

/// The functions of the C++ library that the target works with and KLEE has no bitcode of.
pub fn missing_cxx_functions(output_dir: &Path) -> Vec<String> {
    let mut names = output::external_functions(output_dir);
    names.retain(|name| {
        let is_of_library = CXX_LIBRARY.iter().any(|start| name.starts_with(start));
        CXX_RUNTIME.contains(&name.as_str())
            || (is_of_library && !DISPENSABLE.iter().any(|part| name.contains(part)))
    });
    names
}

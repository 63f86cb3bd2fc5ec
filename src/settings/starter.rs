//! The campaign file that `init` writes.

use std::path::Path;

/// What follows the [`starter_file`] of a fuzz entry point, which has one input.
pub const FUZZ_SPACE: &str = r#"
[space]
preset = "frontier"
target_options = false
fixed = { sym-arg = "unset", sym-files = "unset" }

[space.parameters.sym-stdin]  # the most bytes of data; KLEE tries every smaller size too
values = [4, 8, 12, 16, 24, 32, 64, 128, 256, 1024]
reserve = [128, 256, 1024]    # only once KLEE has run out of paths on less
default = 12
"#;

/// A short file with the usual settings, each with a word on when to change it.
pub fn starter_file(name: &str, bitcode: &Path, binary: &Path, klee: &[String]) -> String {
    let text = |path: &Path| toml::Value::from(path.to_string_lossy().as_ref());
    let (name, bitcode, binary) = (toml::Value::from(name), text(bitcode), text(binary));
    let klee = match klee {
        [path] => toml::Value::from(path.as_str()),
        words => toml::Value::from(words.to_vec()),
    };
    format!(
        r#"# Paths are relative to this file. `kleetune doctor` checks it.
name = {name}

[target]
bitcode = {bitcode}
binary = {binary}
# args = ["--posix"]          # concrete arguments for every trial
# files = ["conf"]            # files and folders that it finds in its working folder

# [[examples]]                # an input of your own, for KLEE to go on from
# args = ["-n", "notes.txt"]  # one that names a file brings it along
# stdin = "input.txt"

[coverage]
# exclude = ["lib/**"]        # source files that do not count, such as bundled gnulib

[engine]
klee = {klee}

[tuner]
kind = "frontier"             # or "symtuner", "random", "external"

[budget]
trial_time = "30s"            # the longest that a trial explores
trials_per_iteration = 100
iterations = 3
# total_time = "12h"
# workers = 8                 # default: as many as cores and memory hold

[review]
mode = "wait"                 # for your edits after each iteration; or "continue", "autopilot"
"#
    )
}

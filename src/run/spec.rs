//! What a run's process is told to do.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::generator::GeneratorSpec;
use crate::replay::ReplaySpec;
use crate::sandbox::SandboxSpec;

/// Everything one run needs. Paths are absolute.
///
/// A job that waits in a cluster's queue across an upgrade reads the spec of the older version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSpec {
    /// In the file, the generator's name is the key of its part.
    #[serde(flatten)]
    pub generator: GeneratorSpec,
    pub replay: ReplaySpec,
    pub sandbox: SandboxSpec,
    /// The time of a single run, whose tests count from when they were written and at the latest then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timed: Option<Duration>,
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_spec_of_a_job_that_the_first_release_queued_is_read() {
        let file = r#"{
          "klee": {
            "command": ["/bin/klee"], "bitcode": "/a.bc", "seed": null,
            "arguments": {"options": ["--search=dfs"], "program": ["--sym-arg", "4"]},
            "time": {"secs": 30, "nanos": 0}, "exploring": null,
            "startup_limit": {"secs": 300, "nanos": 0}, "grace": {"secs": 60, "nanos": 0},
            "memory_bytes": 6442450944
          },
          "replay": {
            "binary": "/a", "meter": "/meter", "mode": "direct", "klee_replay": null,
            "timeout": {"secs": 3, "nanos": 0}, "hurried": false, "files": [], "environment": {}
          },
          "sandbox": {"protection": "bubblewrap", "hidden": ["/data"]}
        }"#;

        let spec: RunSpec = serde_json::from_str(file).unwrap();

        let generator = spec.generator.generator();
        assert_eq!(generator.time_limit(), Duration::from_secs(390));
        assert_eq!(generator.memory_limit(), 6 << 30);
    }
}

//! The flags that choose which source files count.

use crate::coverage::CoverageScope;

#[derive(clap::Args)]
pub struct ScopeArgs {
    /// Count only the source files that match, as `include` under [coverage] does
    #[arg(long, value_name = "GLOB", requires = "binary")]
    include: Vec<String>,
    /// Leave out the source files that match, as `exclude` under [coverage] does
    #[arg(long, value_name = "GLOB", requires = "binary")]
    exclude: Vec<String>,
}

impl ScopeArgs {
    pub fn scope(&self) -> CoverageScope {
        CoverageScope {
            include: self.include.iter().cloned().collect(),
            exclude: self.exclude.iter().cloned().collect(),
        }
    }
}

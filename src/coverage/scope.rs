//! The source files whose branches count.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glob::{MatchOptions, Pattern, PatternError};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::tree::SourceTree;

const AS_IN_A_SHELL: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};
/// How many of the target's folders an error lists.
const FOLDERS_NAMED: usize = 12;

/// Glob patterns that choose among the target's source files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CoverageScope {
    /// Only these files count. Without a pattern, all do.
    #[serde(default)]
    pub include: BTreeSet<String>,
    /// These files do not count, even if they are included.
    #[serde(default)]
    pub exclude: BTreeSet<String>,
}

/// A scope that leaves files out, as an answer gives it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display)]
#[display("{text}")]
pub struct ScopeSummary {
    pub include: BTreeSet<String>,
    pub exclude: BTreeSet<String>,
    /// The same in words.
    pub text: String,
}

/// Why a scope does not fit a target.
#[derive(Debug, thiserror::Error)]
pub enum ScopeError {
    #[error("the pattern {pattern:?} is not a glob: {}", cause.msg)]
    Malformed {
        pattern: String,
        cause: PatternError,
    },
    #[error(
        "the pattern {pattern:?} matches none of the target's source files, which are in {folders}; \
         correct it or remove it"
    )]
    NoMatch { pattern: String, folders: String },
    #[error("the scope ({0}) leaves the target no branch; include more, or exclude less")]
    NoBranch(CoverageScope),
}

impl ScopeError {
    /// The pattern at fault, if it is one alone.
    pub fn pattern(&self) -> Option<&str> {
        match self {
            Self::Malformed { pattern, .. } | Self::NoMatch { pattern, .. } => Some(pattern),
            Self::NoBranch(_) => None,
        }
    }
}

impl CoverageScope {
    pub fn is_whole(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// What to show beside a figure. One of the whole target needs nothing.
    pub fn summary(&self) -> Option<ScopeSummary> {
        (!self.is_whole()).then(|| ScopeSummary {
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            text: self.to_string(),
        })
    }

    /// The scope less one of a target's `sources`, which is named as briefly as it can be.
    pub fn without(&self, file: &str, sources: &[Arc<str>]) -> Self {
        let tree = SourceTree::of(sources.iter().map(|file| &**file));
        let short = Pattern::escape(tree.short_name(file));
        let is_exact = files_matching(&short, sources, &tree).is_ok_and(|it| it == [file]);
        let mut scope = self.clone();
        scope.exclude.insert(if is_exact {
            short
        } else {
            Pattern::escape(file)
        });
        scope
    }

    /// Those of a target's `sources` that count.
    pub fn select<'a>(&self, sources: &'a [Arc<str>]) -> Result<BTreeSet<&'a str>, ScopeError> {
        let tree = SourceTree::of(sources.iter().map(|file| &**file));
        let matched = |patterns: &BTreeSet<String>| {
            let each = patterns.iter().map(|it| files_matching(it, sources, &tree));
            each.flatten_ok().collect::<Result<BTreeSet<_>, _>>()
        };
        let included = if self.include.is_empty() {
            sources.iter().map(|file| &**file).collect()
        } else {
            matched(&self.include)?
        };
        Ok(&included - &matched(&self.exclude)?)
    }
}

impl fmt::Display for CoverageScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.include.is_empty() {
            f.write_str("every file")?;
        } else {
            let included = self.include.iter().map(|it| it.escape_debug());
            write!(f, "only {}", included.format(", "))?;
        }
        if !self.exclude.is_empty() {
            let excluded = self.exclude.iter().map(|it| it.escape_debug());
            write!(f, " except {}", excluded.format(", "))?;
        }
        Ok(())
    }
}

/// A build does not record where its project begins, so a pattern starts in the outermost folders
/// from which it matches. `src/**` then means `source/src` and `build/src`, but not the `src` of a
/// bundled library, nor one that the whole project lies in.
fn files_matching<'a>(
    pattern: &str,
    sources: &'a [Arc<str>],
    tree: &SourceTree,
) -> Result<Vec<&'a str>, ScopeError> {
    let compile = |glob: &str| {
        Pattern::new(glob).map_err(|cause| ScopeError::Malformed {
            pattern: pattern.to_owned(),
            cause,
        })
    };
    let bare = pattern.trim_start_matches("./").trim_end_matches('/');
    let anywhere = compile(&format!("**/{bare}"))?;
    let glob = if pattern.contains('/') {
        compile(bare)?
    } else {
        anywhere.clone()
    };
    let files = || sources.iter().map(|file| &**file);
    let is_absolute = pattern.starts_with('/');

    let mut attempts = (0..tree.depth())
        .filter(|_| !is_absolute)
        .map(|depth| {
            let is_named =
                |file: &&str| tree.paths_from(file, depth).any(|path| names(&glob, path));
            files().filter(is_named).collect_vec()
        })
        // A pattern may also name the folders above those that hold the code.
        .chain(std::iter::once_with(|| {
            let glob = if is_absolute { &glob } else { &anywhere };
            files().filter(|it| names(glob, Path::new(it))).collect()
        }));
    attempts
        .find(|found| !found.is_empty() && !bare.is_empty())
        .ok_or_else(|| ScopeError::NoMatch {
            pattern: pattern.to_owned(),
            folders: some_folders(sources, tree),
        })
}

/// Whether `glob` matches the file or a folder that it is in.
fn names(glob: &Pattern, file: &Path) -> bool {
    let mut paths = file.ancestors().filter(|path| path.file_name().is_some());
    paths.any(|path| glob.matches_path_with(path, AS_IN_A_SHELL))
}

fn some_folders(sources: &[Arc<str>], tree: &SourceTree) -> String {
    let folders = sources
        .iter()
        .filter_map(|file| {
            let folder = Path::new(tree.short_name(file)).parent()?;
            let is_root = folder == "";
            if is_root {
                Path::new(&**file).parent()
            } else {
                Some(folder)
            }
        })
        .unique()
        .sorted_by_key(|folder| (folder.is_absolute(), folder.components().count()))
        .collect_vec();
    let named = folders
        .iter()
        .take(FOLDERS_NAMED)
        .map(|it| it.display())
        .format(", ");
    match folders.len().saturating_sub(FOLDERS_NAMED) {
        0 => named.to_string(),
        more => format!("{named} and {more} more folders"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A project that lies in folders named like its own.
    const PROJECT: &str = "/var/lib/src/p";
    const FILES: [&str; 7] = [
        "obj/src/parser.c",
        "source/lib/regex.c",
        "source/lib/sub/quote.c",
        "source/src/main.c",
        "source/src/main.h",
        "source/vendor/onig/src/regex.c",
        "/usr/include/ctype.h",
    ];

    fn select(files: &[&str], include: &[&str], exclude: &[&str]) -> Result<String, ScopeError> {
        let patterns = |texts: &[&str]| texts.iter().map(|&it| it.to_owned()).collect();
        let scope = CoverageScope {
            include: patterns(include),
            exclude: patterns(exclude),
        };
        let whole = |file: &&str| Path::new(PROJECT).join(file).to_str().unwrap().into();
        let sources: Vec<Arc<str>> = files.iter().map(whole).collect();
        let selected = scope.select(&sources)?;
        let positions = sources.iter().positions(|it| selected.contains(&**it));
        Ok(positions.format("").to_string())
    }

    #[test]
    fn a_pattern_starts_at_the_top_of_the_source_and_of_the_build() {
        for (pattern, positions) in [
            ("src/**", "034"),
            ("./src/", "034"),
            ("src/*.c", "03"),
            ("lib/**", "12"),
            ("lib", "12"),
            ("lib/*.c", "1"),
            ("source/src/**", "34"),
            ("onig/**", "5"),
            ("**/src/*.c", "035"),
            ("regex.c", "15"),
            ("*.h", "46"),
            ("p/obj/**", "0"),
            ("/usr/**", "6"),
            ("/var/lib/src/p/source/lib", "12"),
        ] {
            let selected = select(&FILES, &[pattern], &[]).unwrap();
            assert_eq!(selected, positions, "{pattern}");
        }
    }

    #[test]
    fn a_file_is_excluded_without_its_namesakes() {
        let sources = ["/p/a[1].c", "/p/b.c", "/p/lib/b.c"].map(Arc::from);
        for (file, pattern) in sources.iter().zip(["a[[]1[]].c", "/p/b.c", "lib/b.c"]) {
            let scope = CoverageScope::default().without(file, &sources);

            let counted = scope.select(&sources).unwrap();
            assert!(counted.len() == 2 && !counted.contains(&**file), "{scope}");
            assert!(scope.exclude.contains(pattern), "{scope}");
        }
    }

    #[test]
    fn an_excluded_file_is_out_even_if_it_is_included() {
        assert_eq!(select(&FILES, &[], &["lib/**"]).unwrap(), "03456");
        let both = select(&FILES, &["src/**", "lib/**"], &["*.h", "lib/sub"]);
        assert_eq!(both.unwrap(), "013");
    }

    #[test]
    fn a_pattern_may_name_the_one_folder_that_has_all_the_code() {
        let files = ["src/a.c", "src/b.c", "include/a.h"];

        assert_eq!(select(&files, &["src/*.c"], &[]).unwrap(), "01");
        assert_eq!(select(&files, &["include/**"], &[]).unwrap(), "2");
    }

    #[test]
    fn a_pattern_also_matches_the_headers_that_the_build_generated() {
        let files = ["source/lib/a.c", "source/src/b.c", "obj/lib/stdlib.h"];

        assert_eq!(select(&files, &[], &["lib/**"]).unwrap(), "1");
    }

    #[test]
    fn a_pattern_that_matches_nothing_is_refused_with_the_folders_that_exist() {
        for pattern in ["gnulib/**", "", "/", "/lib/**", "Lib/**", "ain.c"] {
            let error = select(&FILES, &["src/**"], &[pattern]).unwrap_err();

            assert_eq!(error.pattern(), Some(pattern));
            assert!(error.to_string().contains("obj/src, source/lib"), "{error}");
        }
        let malformed = select(&FILES, &["src/[a"], &[]);
        assert!(matches!(malformed, Err(ScopeError::Malformed { .. })));
    }
}

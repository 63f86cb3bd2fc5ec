//! The limits within which a run follows every path.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, derive_more::Display,
)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ReachBounds {
    /// Of a run from `main`.
    Inputs(InputBounds),
    /// Of a run from another function.
    Pointers(PointerBounds),
}

/// The most symbolic input. A kind that the campaign's space does not have is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct InputBounds {
    pub arguments: u32,
    pub argument_bytes: u32,
    pub files: u32,
    pub file_bytes: u32,
    pub stdin_bytes: u32,
}

/// What a function's pointers may point to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PointerBounds {
    /// How many pointers may be followed, one after another.
    pub depth: u32,
    /// The length of a string or an array.
    pub items: u32,
    /// How many may point to an object that is already there.
    pub shared: u32,
}

impl ReachBounds {
    /// Four times the sizes. None where that would make nothing larger.
    pub fn grown(self) -> Option<Self> {
        const MOST_BYTES: u32 = 256;
        const MOST_ITEMS: u32 = 128;
        const MOST_ARGUMENTS: u32 = 99;
        let grow = |bytes: u32| bytes.saturating_mul(4).min(MOST_BYTES).max(bytes);
        match self {
            Self::Inputs(old) => {
                let sized = InputBounds {
                    argument_bytes: grow(old.argument_bytes),
                    file_bytes: grow(old.file_bytes),
                    stdin_bytes: grow(old.stdin_bytes),
                    ..old
                };
                (sized != old).then(|| {
                    let arguments = match old.arguments {
                        0 => 0,
                        count => (count + 2).min(MOST_ARGUMENTS),
                    };
                    Self::Inputs(InputBounds { arguments, ..sized })
                })
            }
            Self::Pointers(old) => (old.items < MOST_ITEMS).then(|| {
                Self::Pointers(PointerBounds {
                    depth: 2 * old.depth,
                    items: 4 * old.items,
                    shared: 2 * old.shared,
                })
            }),
        }
    }
}

impl PointerBounds {
    /// The smallest, for this depth.
    pub fn at_depth(depth: u32) -> Self {
        Self {
            depth,
            items: 8,
            shared: 1,
        }
    }
}

impl fmt::Display for InputBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = match self.arguments {
            0 => "no further arguments".to_owned(),
            count => format!(
                "up to {count} arguments of up to {} bytes",
                self.argument_bytes
            ),
        };
        let stdin = match self.stdin_bytes {
            0 => "no standard input".to_owned(),
            bytes => format!("up to {bytes} bytes of standard input"),
        };
        let files = match self.files {
            0 => None,
            1 => Some(format!("a file of {} bytes", self.file_bytes)),
            count => Some(format!("{count} files of {} bytes", self.file_bytes)),
        };
        let parts = [arguments, stdin].into_iter().chain(files);
        write!(f, "{}", parts.format(", "))
    }
}

impl fmt::Display for PointerBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "pointers followed to a depth of {}, strings and arrays of {} items, and up to {} pointers that share an object",
            self.depth,
            self.items,
            self.shared + 1
        )
    }
}

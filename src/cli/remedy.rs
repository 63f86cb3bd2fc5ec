//! The actions of `kleetune refine` that add a remedy.

use std::path::PathBuf;

use super::Result;
use crate::api::Failure;
use crate::settings::TextFile;
use crate::space::Remedy;

const MOST_SOURCE_BYTES: u64 = 1 << 20;

#[derive(clap::Subcommand)]
pub enum RemedyAction {
    /// Have KLEE call simpler functions in place of costly ones
    Model {
        #[arg(required = true, value_name = "FUNCTION")]
        functions: Vec<String>,
        /// C code that defines them, which is stored with the campaign [default: kleetune's models]
        #[arg(long, value_name = "FILE")]
        source: Option<PathBuf>,
    },
    /// Have KLEE leave out the calls of a function, such as one that only prints
    #[command(allow_negative_numbers = true)]
    Skip {
        function: String,
        /// Its result [default: 0]
        #[arg(long, value_name = "N")]
        returns: Option<i64>,
    },
    /// Have KLEE make symbolic values concrete, with a path for each of a few cases
    Split {
        /// A function, for its look-ups in constant tables, or a line, for its indices and sizes
        #[arg(value_name = "FUNCTION | FILE:LINE")]
        place: String,
        /// An integer variable or parameter of the function, to split instead
        variable: Option<String>,
        /// The values to try, beside one for all others [default: 0, 1, 2 and five more]
        #[arg(
            long,
            value_name = "N,...",
            value_delimiter = ',',
            allow_hyphen_values = true
        )]
        cases: Vec<i64>,
    },
    /// Have KLEE explore only the inputs for which a C expression holds
    Assume {
        /// As in 'arg(1)[0] != 45', 'only(arg(1), "a-z")' or 'input_only(" -~\n")'
        condition: String,
    },
}

impl RemedyAction {
    pub fn into_remedy(self) -> Result<Remedy> {
        Ok(match self {
            Self::Model { functions, source } => {
                let read = |path: PathBuf| match TextFile::read(&path, MOST_SOURCE_BYTES) {
                    Ok(file) => Ok(file.text),
                    Err(cause) => Err(Failure::invalid(format!(
                        "cannot read {}: {cause}",
                        path.display()
                    ))),
                };
                let source = source.map(read).transpose()?;
                Remedy::Model { functions, source }
            }
            Self::Skip { function, returns } => Remedy::Skip { function, returns },
            Self::Split {
                place,
                variable,
                cases,
            } => Remedy::Split {
                place,
                variable,
                cases,
            },
            Self::Assume { condition } => Remedy::Assume { condition },
        })
    }
}

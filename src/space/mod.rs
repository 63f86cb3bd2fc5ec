//! The parameters a tuner may vary, their values, and the edits that refine them.

mod activation;
mod before_after;
mod combination;
mod conditional;
mod configuration;
mod definition;
mod diff;
mod edit;
mod engine;
mod error;
mod input;
mod inverse;
mod limits;
mod mutation;
mod parameter;
mod paths;
mod refine;
mod remedy;
mod sample;
mod search_space;
mod spelling;
#[cfg(test)]
mod tests;
mod typed_edit;
mod validate;
mod value;
mod vector;
mod window;

pub use activation::Activation;
pub use combination::{Combination, Condition};
pub use configuration::Configuration;
pub use definition::Definition;
pub use diff::SpaceChange;
pub use edit::Edit;
pub use engine::ENGINE;
pub use error::{DomainFault, EditRefusal, SpaceError, VectorFault};
pub use input::{
    END_OF_OPTIONS, Input, OWNED_OPTIONS, SEED_FILE, SEED_FITTING, SEED_PART, SeedChoice, SeedPart,
    TARGET_OPTION, option_of, symbolic_length,
};
pub use limits::{SpaceLimit, SpaceTooLarge};
pub use mutation::{MutationShare, NotAShare};
pub use parameter::{Domain, Exclusion, Kind, Parameter, Repeat, Scale, ValueError};
pub use paths::{ENV_FILE, RUN_IN_DIR, SEED_DIR, takes_path};
pub use refine::EditError;
pub use remedy::{Remedy, RemedyFault};
pub use search_space::{Space, Violation};
pub use spelling::{did_you_mean, slips_between};
pub use typed_edit::{TypedEdit, TypedEditError, named_condition};
pub use value::{Number, Value};
pub use window::{WindowChoice, has_effect};

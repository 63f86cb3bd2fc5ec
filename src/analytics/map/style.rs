//! Which of a campaign's maps is meant.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::analytics::distance::Distance;

/// How trials are laid out.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, ValueEnum,
)]
#[serde(rename_all = "snake_case")]
#[schema(as = MapMethod)]
pub enum Method {
    #[default]
    Umap,
    Tsne,
    /// Principal components; under Jaccard or cosine distance, principal coordinates.
    Pca,
}

/// Which of a campaign's maps is meant.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, IntoParams,
)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct MapStyle {
    pub method: Method,
    pub distance: Distance,
}

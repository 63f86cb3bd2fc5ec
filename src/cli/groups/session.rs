//! Requests about one campaign's groups, which people name more loosely than the API does.

use std::path::Path;

use axum::http::Method;
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::analytics::code::FileDifference;
use crate::api::Failure;
use crate::cli::Result;
use crate::cli::client::{Client, campaign_path};
use crate::cli::context::Context;
use crate::cli::scope::note_scope;
use crate::query::groups::TrialGroup;
use crate::space::did_you_mean;

pub struct GroupsClient {
    client: Client,
    campaign: String,
    iteration: Option<u32>,
    pub groups: Vec<TrialGroup>,
}

impl GroupsClient {
    pub async fn open(context: &Context, campaign: String, iteration: Option<u32>) -> Result<Self> {
        let mut session = Self {
            client: context.client().await?,
            campaign,
            iteration,
            groups: Vec::new(),
        };
        note_scope(&session.client, &session.campaign).await?;
        session.groups = session.get("/groups", &[]).await?;
        Ok(session)
    }

    /// The group with this name or id.
    pub fn group(&self, word: &str) -> Result<&TrialGroup> {
        let is_meant = |group: &&TrialGroup| {
            [&group.name, &group.id.0]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(word))
        };
        self.groups.iter().find(is_meant).ok_or_else(|| {
            let hint = did_you_mean(word, self.groups.iter().map(|group| &*group.name));
            Failure::not_found(format!("{} has no group {word}{hint}", self.campaign))
        })
    }

    pub fn group_path(&self, word: &str, rest: &str) -> Result<String> {
        Ok(format!("/groups/{}{rest}", self.group(word)?.id))
    }

    pub fn pair(&self, a: &str, b: &str) -> Result<[(&'static str, &str); 2]> {
        Ok([("a", &self.group(a)?.id.0), ("b", &self.group(b)?.id.0)])
    }

    /// The one source file whose path is `ending`, or ends so.
    pub async fn file(&self, ending: &str) -> Result<String> {
        let files: Vec<FileDifference> = self.get("/code/files", &self.pair("all", "all")?).await?;
        let files = files.iter().map(|file| &*file.file);
        let meant = files.filter(|file| Path::new(file).ends_with(ending));
        match meant.max_set_by_key(|file| *file == ending)[..] {
            [file] => Ok(file.to_owned()),
            [] => Err(Failure::not_found(format!(
                "{} has no branch in a file {ending}",
                self.campaign
            ))),
            [first, second, ..] => Err(Failure::invalid(format!(
                "{ending} may be {first} or {second}; give more of its path"
            ))),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<T> {
        self.request(Method::GET, path, query, &()).await
    }

    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        self.request(method, path, &[], body).await
    }

    pub async fn request<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        query: &[(&str, &str)],
        body: &impl Serialize,
    ) -> Result<T> {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(query)
            .extend_pairs(
                self.iteration
                    .map(|number| ("iteration", number.to_string())),
            )
            .finish();
        let path = campaign_path(&self.campaign, &format!("{path}?{query}"))?;
        self.client.send(method, &path, body).await
    }
}

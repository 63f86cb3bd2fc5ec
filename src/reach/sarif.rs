//! SARIF 2.1.0, as the analysers of GCC and clang and CodeQL write it.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::coverage::SourceLocation;
use crate::model::reach::AnalyserWarning;

pub const MOST_SARIF_BYTES: usize = 32 << 20;
/// A base may be given relative to another, and a file may make a circle of them.
const MOST_BASES: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum SarifError {
    #[error("it is larger than the limit of {} MiB", MOST_SARIF_BYTES >> 20)]
    TooLarge,
    #[error("it is not valid JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("it is not SARIF, since it has no list of `runs`")]
    NoRuns,
    #[error("it is SARIF {0}, and kleetune reads 2.1.0")]
    Version(String),
    #[error("`runs[{0}]` is not an object whose `results` are a list")]
    BadRun(usize),
}

pub struct SarifLog(Value);

/// One result, with its lines as the file names them.
pub struct SarifResult {
    pub warning: AnalyserWarning,
    pub place: Option<SourceLocation>,
    /// The lines of its code flow, in order.
    pub flow: Vec<SourceLocation>,
}

impl SarifLog {
    pub fn parse(text: &str) -> Result<Self, SarifError> {
        if text.len() > MOST_SARIF_BYTES {
            return Err(SarifError::TooLarge);
        }
        let log: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        let runs = log["runs"].as_array().ok_or(SarifError::NoRuns)?;
        if let Some(version) = log["version"].as_str().filter(|it| !it.starts_with("2.1")) {
            return Err(SarifError::Version(version.to_owned()));
        }
        let is_bad = |run: &Value| {
            !run.is_object() || !matches!(run["results"], Value::Array(_) | Value::Null)
        };
        match runs.iter().position(is_bad) {
            Some(position) => Err(SarifError::BadRun(position)),
            None => Ok(Self(log)),
        }
    }

    pub fn result_count(&self) -> usize {
        items(&self.0["runs"])
            .iter()
            .map(|run| items(&run["results"]).len())
            .sum()
    }

    pub fn results(&self) -> impl Iterator<Item = SarifResult> {
        items(&self.0["runs"])
            .iter()
            .enumerate()
            .flat_map(|(number, run)| {
                let results = items(&run["results"]).iter().enumerate();
                results.map(move |(position, result)| {
                    let text = |value: &Value| value.as_str().map(str::to_owned);
                    SarifResult {
                        warning: AnalyserWarning {
                            run: number,
                            result: position,
                            rule: text(&result["ruleId"]).or_else(|| text(&result["rule"]["id"])),
                            message: text(&result["message"]["text"]).unwrap_or_default(),
                        },
                        place: place_of(run, &result["locations"][0]),
                        flow: flow_of(run, result),
                    }
                })
            })
    }

    /// Puts `answer` among the result's properties, as `kleetune`.
    pub fn annotate(&mut self, warning: &AnalyserWarning, answer: Value) {
        let pointer = format!("/runs/{}/results/{}", warning.run, warning.result);
        if let Some(Value::Object(result)) = self.0.pointer_mut(&pointer) {
            let properties = result.entry("properties").or_insert(Value::Null);
            if !properties.is_object() {
                *properties = Map::new().into();
            }
            properties["kleetune"] = answer;
        }
    }

    pub fn into_json(self) -> Value {
        self.0
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// An object may give an `index` into one of the run's lists in place of its own `field`.
fn own_or_listed<'a>(object: &'a Value, field: &str, list: &'a Value) -> &'a Value {
    match (&object[field], object["index"].as_u64()) {
        (Value::Null, Some(index)) => &list[index as usize],
        _ => object,
    }
}

/// Several flows are alternatives, so only the lines that all of them have must be passed. The
/// threads of one flow have no order among themselves.
fn flow_of(run: &Value, result: &Value) -> Vec<SourceLocation> {
    let flows = items(&result["codeFlows"])
        .iter()
        .map(|flow| match items(&flow["threadFlows"]) {
            [thread] => {
                let steps = items(&thread["locations"]).iter();
                let steps =
                    steps.map(|step| own_or_listed(step, "location", &run["threadFlowLocations"]));
                steps
                    .filter_map(|step| place_of(run, &step["location"]))
                    .collect()
            }
            _ => Vec::new(),
        });
    let in_both = |mut one: Vec<SourceLocation>, other: Vec<SourceLocation>| {
        let mut rest = &other[..];
        one.retain(|step| {
            let found = rest.iter().position(|it| it == step);
            found.map(|position| rest = &rest[position + 1..]).is_some()
        });
        one
    };
    flows.reduce(in_both).unwrap_or_default()
}

fn place_of(run: &Value, location: &Value) -> Option<SourceLocation> {
    let physical = &location["physicalLocation"];
    let line = physical["region"]["startLine"].as_u64()?.try_into().ok()?;
    let given = &physical["artifactLocation"];
    let mut artifact = match own_or_listed(given, "uri", &run["artifacts"]) {
        listed if listed["location"].is_object() => &listed["location"],
        _ => given,
    };
    let mut uri = artifact["uri"].as_str()?.to_owned();
    for _ in 0..MOST_BASES {
        artifact = &run["originalUriBaseIds"][artifact["uriBaseId"].as_str().unwrap_or_default()];
        match artifact["uri"].as_str() {
            Some(base) if !uri.starts_with('/') && !uri.starts_with("file:") => {
                uri = format!("{}/{uri}", base.trim_end_matches('/'));
            }
            _ => break,
        }
    }
    let path = uri
        .strip_prefix("file://")
        .or_else(|| uri.strip_prefix("file:"));
    let file = percent_decode_str(path.unwrap_or(&uri))
        .decode_utf8_lossy()
        .into_owned();
    Some(SourceLocation { file, line })
}

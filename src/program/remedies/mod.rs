//! Applying remedies to a module, and finding out which would apply. Nothing here runs a tool.

mod assume;
mod error;
mod outline;
mod replace;
mod shipped;
mod split;
mod splittable;
mod support;

pub use assume::{ASSUMPTION_FUNCTION, AssumptionMark};
pub use error::RemedyRefusal;
pub use outline::ProgramOutline;
pub use shipped::{SHIPPED_MODELS, ShippedModel};
pub use support::SupportCode;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::text::ModuleText;
use crate::space::Remedy;

/// A target's module, to which remedies are applied one by one.
pub struct RemediedModule {
    target: ModuleText,
    /// The modules to link it with.
    support: Vec<String>,
}

impl RemediedModule {
    /// `target` is in LLVM's text format.
    pub fn of(target: &str) -> Self {
        Self {
            target: ModuleText::parse(target),
            support: Vec::new(),
        }
    }

    /// The order to apply remedies in. Values are split while calls still have their names, and of
    /// two remedies that replace one function, the later counts.
    pub fn in_order<'a>(remedies: &[&'a Remedy]) -> Vec<&'a Remedy> {
        let (replacing, others): (Vec<&Remedy>, _) =
            remedies.iter().partition(|it| it.alters_behaviour());
        others
            .into_iter()
            .chain(replacing.into_iter().rev())
            .collect()
    }

    /// `compile` turns C into LLVM's text, without optimising it.
    pub fn apply<E: From<RemedyRefusal>>(
        &mut self,
        remedy: &Remedy,
        compile: impl FnOnce(SupportCode) -> Result<String, E>,
    ) -> Result<(), E> {
        let (target, number) = (&mut self.target, self.support.len());
        let support = match remedy {
            Remedy::Model { functions, source } => {
                let model = compile(replace::model_code(target, functions, source.as_deref())?)?;
                replace::use_model(target, functions, &model, number)?
            }
            Remedy::Skip { function, returns } => {
                replace::skip(target, function, *returns, number)?;
                String::new()
            }
            Remedy::Split {
                place,
                variable,
                cases,
            } => compile(split::split(
                target,
                place,
                variable.as_deref(),
                cases,
                number,
            )?)?,
            Remedy::Assume { condition } => {
                let name = remedy.parameter_name();
                compile(assume::assume(target, condition, &name, number)?)?
            }
        };
        self.support.push(support);
        Ok(())
    }

    /// The texts to link, the target's first.
    pub fn into_modules(self) -> Vec<String> {
        let support = self.support.into_iter().filter(|text| !text.is_empty());
        [self.target.into_text()]
            .into_iter()
            .chain(support)
            .collect()
    }
}

/// The name of the file for an engine's bitcode with these remedies.
pub fn remedied_file_name(remedies: &[&Remedy], engine: Option<&str>) -> String {
    let recipe = serde_json::json!([env!("CARGO_PKG_VERSION"), remedies, engine]);
    let digest = Sha256::digest(recipe.to_string());
    format!("{:02x}.bc", digest[..12].iter().format(""))
}

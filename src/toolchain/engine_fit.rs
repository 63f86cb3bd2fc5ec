//! Holding one space against several KLEEs, so that each gets only what it has.

use indexmap::IndexMap;
use itertools::Itertools;

use super::engines::{Engines, WorkingEngine};
use super::space_check::OptionMismatch;
use crate::settings::{LoadedSpace, SettingsError};
use crate::space::{
    Activation, Combination, Condition, Domain, ENGINE, Edit, Exclusion, Kind, Parameter, Repeat,
    Space, Value,
};

impl WorkingEngine {
    /// The part of the space that it is given.
    fn view_of(&self, space: &Space) -> Space {
        self.name
            .as_ref()
            .map_or_else(|| space.clone(), |name| space.on_engine(name))
    }

    /// What it would reject of the values that its trials can have.
    pub fn mismatches(&self, space: &Space) -> Vec<OptionMismatch> {
        self.klee.mismatches(&self.view_of(space))
    }

    fn value(&self) -> Value {
        self.name
            .as_deref()
            .map(Value::as_written)
            .unwrap_or_default()
    }
}

impl Engines {
    /// What any engine of the space would reject.
    pub fn mismatches(&self, space: &Space) -> Vec<OptionMismatch> {
        self.used_by(space)
            .iter()
            .flat_map(|it| it.mismatches(space))
            .collect()
    }

    /// Takes out each engine that would reject a part of the space. Returns what the last would reject.
    pub fn take_out_mismatched(&mut self, space: &Space) -> Option<OptionMismatch> {
        let mismatched = self
            .used_by(space)
            .into_iter()
            .filter_map(|it| Some((it.name.clone(), it.mismatches(space).into_iter().next()?)));
        mismatched
            .collect_vec()
            .into_iter()
            .find_map(|(name, mismatch)| {
                let is_out =
                    name.is_some_and(|name| self.take_out(&name, &mismatch.message, space));
                (!is_out).then_some(mismatch)
            })
    }

    /// Makes conditional what only some engines have. What none has is dropped from a preset, with a
    /// notice, and is an error in the user's own entries unless they allow it.
    pub fn fit(&self, loaded: &mut LoadedSpace) -> Result<(), SettingsError> {
        loaded.notices.extend(self.share_out(&mut loaded.space));
        let engines = self.used_by(&loaded.space);
        if let [only] = engines[..] {
            only.klee.take_own_names(loaded);
        }
        for engine in engines {
            let mismatches = engine.mismatches(&loaded.space);
            engine.klee.check_own_entries(loaded, &mismatches)?;
            loaded
                .notices
                .extend(engine.klee.drop_mismatches(&mut loaded.space, mismatches));
        }
        Ok(())
    }

    /// The same for a space in which nothing is an error. Returns the notices.
    pub fn fit_imported(&self, space: &mut Space) -> Vec<String> {
        let mut loaded = LoadedSpace {
            space: std::mem::take(space),
            ..LoadedSpace::default()
        };
        let fitted = self.fit(&mut loaded);
        fitted.expect("only an entry of a user's file is refused");
        *space = loaded.space;
        loaded.notices
    }

    fn share_out(&self, space: &mut Space) -> Option<String> {
        let edits = self.fitting_edits(space);
        let subjects = edits.iter().filter_map(|edit| match edit {
            Edit::When { parameter, .. } => Some(
                space
                    .parameter(parameter)
                    .map_or(parameter.as_str(), Parameter::entry_name)
                    .to_owned(),
            ),
            Edit::AddParameter { definition } => Some(definition.name.clone()),
            Edit::Forbid { combination } => {
                combination.words().find(|it| !it.starts_with("engine="))
            }
            _ => None,
        });
        let subjects = subjects.unique().join(", ");
        edits
            .iter()
            .for_each(|edit| drop(space.refine_unchecked(edit)));
        (!subjects.is_empty()).then(|| {
            format!("only some of the engines have these, so only those get them: {subjects}")
        })
    }

    /// The edits that keep from each engine what it lacks and another has.
    pub fn fitting_edits(&self, space: &Space) -> Vec<Edit> {
        let (mut space, mut edits) = (space.clone(), Vec::new());
        if self.used_by(&space).len() > 1 {
            for step in [Self::twins, Self::conditions, Self::default_engine] {
                let more = step(self, &space);
                edits.extend(
                    more.into_iter()
                        .filter(|edit| space.refine_unchecked(edit).is_ok()),
                );
            }
        }
        edits
    }

    /// An option that KLEE has renamed gets an entry under each name.
    fn twins(&self, space: &Space) -> Vec<Edit> {
        let engines = self.used_by(space);
        let renamed = engines
            .iter()
            .flat_map(|it| it.klee.renamings(space))
            .unique();
        let twins = renamed.filter_map(|(old, new)| {
            let original = space
                .parameter(&old)
                .cloned()
                .or_else(|| held(space, &old))?;
            let definition = Parameter {
                name: new.to_owned(),
                ..original
            };
            Some(Edit::AddParameter { definition })
        });
        twins.collect()
    }

    fn conditions(&self, space: &Space) -> Vec<Edit> {
        let engines = self.used_by(space);
        let views = engines.iter().map(|it| it.view_of(space)).collect_vec();
        let mut lacks = IndexMap::<String, Vec<(usize, Option<Value>)>>::new();
        for (position, (engine, view)) in engines.iter().zip(&views).enumerate() {
            for OptionMismatch { name, value, .. } in engine.klee.mismatches(view) {
                lacks.entry(name).or_default().push((position, value));
            }
        }
        let mut edits = Vec::new();
        for (name, lacks) in lacks {
            let count = |engine| lacks.iter().filter(|(it, _)| *it == engine).count();
            let can_do_without = |(engine, value): &(usize, Option<Value>)| {
                let parameter = views[*engine].parameter(&name);
                let choices =
                    parameter.filter(|it| it.kind == Kind::Categorical && it.excluded.is_none());
                value.is_some() && choices.is_some_and(|it| it.examples().len() > count(*engine))
            };
            let (values, whole): (Vec<_>, Vec<_>) = lacks.iter().partition(|it| can_do_without(it));
            let users = views
                .iter()
                .positions(|it| it.has_entry(&name))
                .collect_vec();
            let lacking = whole
                .iter()
                .map(|(engine, _)| *engine)
                .unique()
                .collect_vec();
            if lacking.len() == users.len() {
                continue;
            }
            let lacking = lacking.iter().map(|it| engines[*it].value()).collect_vec();
            edits.extend(without_engines(space, &name, &lacking));
            for (engine, value) in values {
                let is_taken = |other: &usize| {
                    !lacks.contains(&(*other, value.clone()))
                        && !lacking.contains(&engines[*other].value())
                };
                let conditions = [
                    (ENGINE, engines[*engine].value()),
                    (&name, value.clone().unwrap_or_default()),
                ];
                let combination = Combination(
                    conditions
                        .map(|(name, it)| (name.to_owned(), Condition::Is(it)))
                        .into(),
                );
                edits.extend(
                    users
                        .iter()
                        .any(is_taken)
                        .then_some(Edit::Forbid { combination }),
                );
            }
        }
        edits
    }

    /// The baseline goes to the first engine that may have the other defaults.
    fn default_engine(&self, space: &Space) -> Vec<Edit> {
        let edits = self.used_by(space).into_iter().map(|it| Edit::Default {
            parameter: ENGINE.to_owned(),
            value: it.value(),
        });
        let mut edits = edits.filter(|_| space.validate().is_err());
        Vec::from_iter(edits.find(|edit| space.refined([edit]).is_ok()))
    }

    /// The edits that keep a parameter from the engines that fail `can_take`. With none left, its error.
    pub fn edits_for_takers<E>(
        &self,
        space: &Space,
        parameter: &str,
        can_take: impl Fn(&WorkingEngine, &Space) -> Result<(), E>,
    ) -> Result<Vec<Edit>, E> {
        let views = self
            .used_by(space)
            .into_iter()
            .map(|it| (it, it.view_of(space)));
        let users = views.filter(|(_, view)| view.has_entry(parameter));
        let (takers, refusals): (Vec<()>, Vec<_>) = users
            .map(|(it, view)| can_take(it, &view).map_err(|error| (it.value(), error)))
            .partition_result();
        let (lacking, mut errors): (Vec<_>, Vec<_>) = refusals.into_iter().unzip();
        match errors.pop().filter(|_| takers.is_empty()) {
            Some(error) => Err(error),
            None => Ok(without_engines(space, parameter, &lacking)),
        }
    }
}

/// The edits that make a parameter, vector or fixed option inactive on these engines.
fn without_engines(space: &Space, name: &str, lacking: &[Value]) -> Vec<Edit> {
    let Some(engine) = space.parameter(ENGINE).filter(|_| !lacking.is_empty()) else {
        return Vec::new();
    };
    let narrowed = |when: &Activation| {
        let all = engine.examples().into_iter().chain(engine.removed.clone());
        let others = all.filter(|it| when.allows(ENGINE, it) && !lacking.contains(it));
        let mut when = when.clone();
        when.0
            .insert(ENGINE.to_owned(), others.map(Condition::Is).collect());
        when
    };
    let tuned = space.parameters.iter().filter(|it| it.entry_name() == name);
    let tuned = tuned.map(|it| Edit::When {
        parameter: it.name.clone(),
        when: narrowed(&it.when),
    });
    let fixed = held(space, name).map(|it| Edit::AddParameter {
        definition: Parameter {
            when: narrowed(&it.when),
            ..it
        },
    });
    tuned.chain(fixed).collect()
}

/// A fixed option as a parameter that is held at its value, since only a parameter can be conditional.
fn held(space: &Space, option: &str) -> Option<Parameter> {
    let value = space.fixed.get(option)?;
    let (values, count) = (value.items().to_vec(), value.items().len() as u32);
    Some(Parameter {
        repeat: matches!(value, Value::List(_)).then_some(Repeat {
            min: count,
            max: count,
        }),
        default: value.clone(),
        excluded: Some(Exclusion::Default),
        ..Parameter::new(option, Kind::Categorical, Domain::Values { values })
    })
}

//! How one parameter of a proposal comes to differ from its parent's.

use std::ops::RangeInclusive;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64;

use super::choices::Menu;
use super::fast_solver::{self, FastSolver};
use super::growth::Growth;
use super::hazards::Hazards;
use super::stagnation::Stagnation;
use super::yields::Yields;
use crate::space::{ENGINE, Input, Kind, SEED_PART, SeedPart, Space, Value, symbolic_length};

/// The chance of a new draw for what steers a trial elsewhere: an input, or one of many strategies.
const STEERING_CHANGE: f64 = 0.5;
/// How many of the other parameters get a new draw, on average. Most are best left at their defaults.
const OTHER_CHANGES: f64 = 2.0;
const MOST_STRATEGIES_OF_A_SWITCH: usize = 3;
/// A new value of these has KLEE prepare its module again, which takes as long as several trials.
const PREPARED_AGAIN: [&str; 2] = ["optimize", "switch-type"];
/// The chance that a window goes on in the part where its seed's trial had one.
const SAME_PART: f64 = 0.5;
/// And that it lies at the default position, which in the preset is the end.
const USUAL_POSITION: f64 = 0.3;
/// The chance that one of the parent's options is left out.
const OPTION_DROPPED: f64 = 0.35;
const MOST_OPTIONS_ADDED: usize = 4;
/// How much a value is favoured that no sound trial has had yet.
const UNTRIED_VALUE: f64 = 3.0;
/// How much the first option is favoured that no sound trial has had yet. Later ones follow at a
/// distance, since the list has the most telling first.
const UNTRIED_OPTION: f64 = 200.0;
/// The power of their number by which several arguments are held back. Their lengths fork against
/// each other before the target has read any.
const CROWDING: RangeInclusive<f64> = 2.0..=0.0;

/// What a proposal starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParentKind {
    Defaults,
    /// An earlier trial's configuration.
    EarlierTrial,
    /// That, and one of its tests.
    Seed,
    /// One of its tests, of which only a window is symbolic.
    Window,
}

/// What the tuner has learned that bears on a change.
pub struct Variation<'a> {
    pub space: &'a Space,
    pub yields: &'a Yields,
    pub hazards: &'a Hazards,
    pub stagnation: &'a Stagnation,
    pub growth: &'a Growth,
    pub fast_solver: &'a FastSolver,
}

impl Variation<'_> {
    pub fn vary(
        &self,
        menu: &Menu,
        inherited: &Value,
        parent_kind: ParentKind,
        rng: &mut Pcg64,
    ) -> Value {
        let parameter = &menu.slots.parameter;
        let inherited = if parameter.admits(inherited) {
            inherited
        } else {
            parameter.baseline()
        };
        let is_seeded = parent_kind == ParentKind::Seed;
        let chance = match Input::named(&parameter.name) {
            Some(Input::Option)
                if parent_kind == ParentKind::Window && parameter.repeat.is_some() =>
            {
                let count = self.draw_added_options(menu, rng);
                return self.with_options(menu, Vec::new(), count, |_| true, rng);
            }
            Some(Input::SeedPart)
                if let Some(part) = same_part(inherited)
                    && parameter.admits(&part)
                    && rng.random_bool(SAME_PART) =>
            {
                return part;
            }
            Some(Input::WindowPosition) if rng.random_bool(USUAL_POSITION) => {
                return parameter.baseline().clone();
            }
            Some(input) if input.is_of_window() => 1.0,
            Some(Input::Option) if parameter.repeat.is_some() => {
                return self.vary_options(menu, inherited, is_seeded, rng);
            }
            // With other inputs, the trial would not follow its seed's path.
            Some(_) if is_seeded || parent_kind == ParentKind::Window => 0.0,
            Some(Input::SymStdout | Input::SaveAllWrites | Input::FdFail) => self.other_change(),
            Some(_) if parent_kind == ParentKind::Defaults => 1.0,
            Some(_) => STEERING_CHANGE,
            None if parameter.name == fast_solver::OPTION => {
                let drawn = Value::Bool(rng.random_bool(self.fast_solver.chance()));
                return if parameter.admits(&drawn) {
                    drawn
                } else {
                    inherited.clone()
                };
            }
            None if parameter.name == ENGINE => STEERING_CHANGE,
            None if PREPARED_AGAIN.contains(&parameter.name.as_str()) => self.other_change() / 4.0,
            None if parameter.kind == Kind::Categorical
                && menu.slots.all().len() > MOST_STRATEGIES_OF_A_SWITCH =>
            {
                STEERING_CHANGE
            }
            None => self.other_change(),
        };
        let yields = menu
            .slots
            .used_by(inherited)
            .map(|slot| self.yields.of(menu.value(slot)));
        let worst = yields.reduce(f64::min).unwrap_or(1.0);
        if !rng.random_bool((chance / worst.powi(2)).min(1.0)) {
            return inherited.clone();
        }
        let count = self.draw_count(menu, rng);
        let slots = self.open_slots(menu).collect_vec();
        let weight = |slot: &usize| {
            let choice = menu.value(*slot);
            let curiosity = if self.hazards.record(choice).1 == 0 {
                UNTRIED_VALUE
            } else {
                1.0
            };

            // A whole seed's trial takes several times as long as a window's, and it is time that is shared.
            let cost = match parameter.name == SEED_PART {
                true => self.yields.cost_of(choice),
                false => 1.0,
            };
            curiosity * self.yields.of(choice).powi(2) / cost
        };
        parameter.assemble((0..count).filter_map(|_| {
            let slot = *slots.choose_weighted(rng, weight).ok()?;
            Some(menu.slots.draw_item(slot, rng))
        }))
    }

    /// All but the sizes that are still in reserve.
    fn open_slots(&self, menu: &Menu) -> impl Iterator<Item = usize> {
        let slots = &menu.slots;
        slots.all().filter(|slot| {
            let item = slots.listed_item(*slot);
            item.is_none_or(|item| {
                let part = SeedPart::of(item).filter(|_| slots.parameter.name == SEED_PART);
                self.growth.allows(&slots.parameter, item)
                    && part.is_none_or(|it| self.space.allows_part(it))
            })
        })
    }

    fn other_change(&self) -> f64 {
        let options = self
            .space
            .parameters
            .iter()
            .dedup_by(|a, b| a.entry_name() == b.entry_name());
        (OTHER_CHANGES / options.count() as f64).min(STEERING_CHANGE)
    }

    fn draw_count(&self, menu: &Menu, rng: &mut Pcg64) -> usize {
        let repeat = menu.slots.parameter.repeat;
        let counts = repeat.map_or(1..=1, |repeat| repeat.min as usize..=repeat.max as usize);
        let crowding = self.stagnation.within(CROWDING);
        let weight = |&count: &usize| {
            self.yields.of(menu.count(count)).powi(2) / (count.max(1) as f64).powf(crowding)
        };
        counts
            .collect_vec()
            .choose_weighted(rng, weight)
            .map_or(1, |count| *count)
    }

    /// Keeps most of the parent's options and adds others, since many only act together.
    fn vary_options(
        &self,
        menu: &Menu,
        inherited: &Value,
        is_seeded: bool,
        rng: &mut Pcg64,
    ) -> Value {
        let is_part_of_seed = |option: &Value| {
            is_seeded
                && option
                    .to_string()
                    .split(' ')
                    .any(|word| symbolic_length(word).is_some())
        };
        let mut options = inherited.items().to_vec();
        options.retain(|option| is_part_of_seed(option) || !rng.random_bool(OPTION_DROPPED));
        let count = rng.random_range(usize::from(!is_seeded)..=MOST_OPTIONS_ADDED);
        self.with_options(menu, options, count, |it| !is_part_of_seed(it), rng)
    }

    /// How many options go in front of a seed's own.
    fn draw_added_options(&self, menu: &Menu, rng: &mut Pcg64) -> usize {
        let weight =
            |count: &usize| self.yields.of(menu.count(*count)).powi(2) / (1 + count) as f64;
        let counts = (0..=MOST_OPTIONS_ADDED).collect_vec();
        counts
            .choose_weighted(rng, weight)
            .map_or(0, |count| *count)
    }

    fn with_options(
        &self,
        menu: &Menu,
        mut options: Vec<Value>,
        wanted: usize,
        may_add: impl Fn(&Value) -> bool,
        rng: &mut Pcg64,
    ) -> Value {
        let parameter = &menu.slots.parameter;
        let mut untried = 0.0;
        let others = menu.slots.all().filter_map(|slot| {
            let (choice, option) = (menu.value(slot), menu.slots.draw_item(slot, rng));
            let (wasted, sound) = self.hazards.record(choice);
            let soundness = (sound as f64 + 0.5) / ((sound + wasted) as f64 + 0.5);
            let mut weight = (soundness * self.yields.of(choice)).powi(2);
            if sound == 0 {
                untried += 1.0;
                weight *= 1.0 + UNTRIED_OPTION / untried;
            }
            (!options.contains(&option) && may_add(&option)).then_some((option, weight))
        });
        let others = others.collect_vec();
        let (fewest, most) = parameter
            .repeat
            .map_or((0, 1), |it| (it.min as usize, it.max as usize));
        let wanted = (options.len() + wanted)
            .clamp(fewest, most)
            .saturating_sub(options.len());
        let added = others.sample_weighted(rng, wanted, |(_, weight)| *weight);
        options.extend(
            added
                .into_iter()
                .flatten()
                .map(|(option, _)| option.clone()),
        );
        parameter.assemble(options)
    }
}

/// The value of `seed-part` that leads to the part where a trial with this one had its window.
fn same_part(earlier: &Value) -> Option<Value> {
    match SeedPart::of(earlier)? {
        SeedPart::All => None,
        SeedPart::NewArgument => Some("argument".into()),
        _ => Some(earlier.clone()),
    }
}

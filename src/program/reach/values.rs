//! The values of a path from a function, read from the objects that `harness.c` made symbolic.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::shapes::{FieldKind, MemoryShape, ShapeField, ShapeId};
use super::signals::is_failing_allocation;
use crate::model::SymbolicObject;
use crate::model::reach::NamedValue;

/// Beyond so many values, those that are zero are left out.
const FEW_VALUES: usize = 40;
const MOST_VALUES: usize = 200;
const MOST_ITEMS_SHOWN: usize = 128;

/// What the objects of a module's tests stand for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValueLayout {
    pub(super) shapes: Vec<MemoryShape>,
    /// The parameters and the global variables.
    pub(super) variables: Vec<(String, ShapeId)>,
}

/// A variable, or what a pointer was made to point to.
struct MadeObject<'a> {
    /// The variable's, or the pointer's.
    name: String,
    is_variable: bool,
    shape: &'a MemoryShape,
}

impl MadeObject<'_> {
    fn name_of(&self, item: u64, field: &ShapeField) -> String {
        let name = &self.name;
        match field.name.strip_prefix('.') {
            _ if self.is_variable => format!("{name}{}", field.name),
            Some(member) if self.shape.is_structure => format!("{name}->{member}"),
            _ => format!("{name}[{item}]{}", field.name),
        }
    }

    /// Its numbers, each with whether it is zero.
    fn values(&self, bytes: &[u8]) -> Vec<(NamedValue, bool)> {
        let numbers = self.shape.fields.iter().filter(|field| !field.is_pointer());
        let value = |field: &ShapeField| {
            let (name, count) = match self.is_variable || self.shape.is_structure {
                true => (self.name_of(0, field), field.count),
                false => (self.name.clone(), bytes.len() as u64 / self.shape.bytes),
            };
            let items = (0..count)
                .map(|item| bits_at(bytes, field.first_bit + item * field.bits, field.bits));
            let items = items.collect_vec();
            let value = show(field, &items);
            (NamedValue { name, value }, items.iter().all(|it| *it == 0))
        };
        numbers.map(value).collect()
    }
}

impl ValueLayout {
    /// In the order in which the path came to use them.
    pub fn values(&self, objects: &[SymbolicObject]) -> Vec<NamedValue> {
        let (mut made, mut values) = (Vec::new(), Vec::new());
        let mut objects = objects.iter();
        while let Some(object) = objects.next() {
            let name = String::from_utf8_lossy(&object.name);
            let number = bits_at(&object.bytes, 0, 64);
            let mut note = |name: &str, value: String| {
                let name = name.to_owned();
                values.push((NamedValue { name, value }, false));
            };
            let new = match name
                .strip_prefix("kleetune:")
                .and_then(|it| it.split_at_checked(1))
            {
                Some(("v", position)) => self.variable(position).zip(Some(object)),
                Some(("p", slot)) => {
                    match pointer_at(&made, slot).map(|(name, kind)| (name, kind, number)) {
                        None => None,
                        Some((name, FieldKind::Pointer(shape), 1)) => {
                            let (is_variable, shape) = (false, &self.shapes[shape]);
                            Some(MadeObject {
                                name,
                                is_variable,
                                shape,
                            })
                            .zip(objects.next())
                        }
                        Some((name, _, choice)) => {
                            note(&name, target_of(&made, choice));
                            None
                        }
                    }
                }
                Some(_) => {
                    note("that function's result", (number as i32).to_string());
                    None
                }
                None if is_failing_allocation(object) => {
                    if number > 0 {
                        note(&format!("allocation {number}"), "fails".to_owned());
                    }
                    None
                }
                None => {
                    note(&name, format!("\"{}\"", object.bytes.escape_ascii()));
                    None
                }
            };
            if let Some((new, object)) = new {
                values.extend(new.values(&object.bytes));
                made.push(new);
            }
        }
        let are_few = values.len() <= FEW_VALUES;
        let shown = values
            .into_iter()
            .filter(|(_, is_zero)| are_few || !is_zero);
        shown.map(|(value, _)| value).take(MOST_VALUES).collect()
    }

    fn variable(&self, position: &str) -> Option<MadeObject<'_>> {
        let (name, shape) = self.variables.get(position.parse::<usize>().ok()?)?;
        Some(MadeObject {
            name: name.clone(),
            is_variable: true,
            shape: &self.shapes[*shape],
        })
    }
}

/// The name and the kind of the pointer at `OBJECT.OFFSET`.
fn pointer_at(made: &[MadeObject], slot: &str) -> Option<(String, FieldKind)> {
    let (owner, offset) = slot.split_once('.')?;
    let (owner, offset) = (
        made.get(owner.parse::<usize>().ok()?)?,
        offset.parse::<u64>().ok()?,
    );
    let (item, within) = (offset / owner.shape.bytes, offset % owner.shape.bytes);
    let mut fields = owner.shape.fields.iter();
    let field = fields.find(|it| it.is_pointer() && it.first_bit == 8 * within)?;
    Some((owner.name_of(item, field), field.kind))
}

/// What a pointer's choice means, where that is not a new object.
fn target_of(made: &[MadeObject], choice: u64) -> String {
    match choice.checked_sub(2).and_then(|it| made.get(it as usize)) {
        Some(object) if object.is_variable => format!("&{}", object.name),
        Some(object) => object.name.clone(),
        None if choice == 0 => "NULL".to_owned(),
        None => "a function".to_owned(),
    }
}

/// Up to 64 bits, of which the first is the lowest.
fn bits_at(bytes: &[u8], first: u64, count: u64) -> u64 {
    let bit = |at: u64| {
        bytes
            .get((at / 8) as usize)
            .map_or(0, |byte| byte >> (at % 8) & 1)
    };
    (0..count.min(64))
        .map(|at| u64::from(bit(first + at)) << at)
        .sum()
}

fn show(field: &ShapeField, items: &[u64]) -> String {
    let unused = 64 - field.bits.clamp(1, 64);
    let number = |&item: &u64| match (field.kind, field.bits) {
        (FieldKind::Signed, _) => ((item << unused).cast_signed() >> unused).to_string(),
        (FieldKind::Boolean, _) => (item & 1 == 1).to_string(),
        (FieldKind::Character, 8) => format!("'{}'", (item as u8).escape_ascii()),
        (FieldKind::Float, 32) => f32::from_bits(item as u32).to_string(),
        (FieldKind::Float, 64) => f64::from_bits(item).to_string(),
        _ => item.to_string(),
    };
    // As in C, what an array's value leaves out at its end is zero.
    let used = items
        .iter()
        .rposition(|it| *it != 0)
        .map_or(0, |last| last + 1);
    let more = if used > MOST_ITEMS_SHOWN { "…" } else { "" };
    let shown = &items[..used.min(MOST_ITEMS_SHOWN)];
    match items {
        [only] => number(only),
        _ if field.kind == FieldKind::Character => {
            let text = shown.iter().map(|it| *it as u8).collect_vec();
            format!("\"{}\"{more}", text.escape_ascii())
        }
        _ if used == 0 => "{0}".to_owned(),
        _ => format!("{{{}{more}}}", shown.iter().map(number).join(", ")),
    }
}

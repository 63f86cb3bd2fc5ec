//! Vectors: options that name a file of values.
//!
//! Each element is a parameter of its own, such as `weight.07`, so it is tuned, analysed and edited
//! like any other. Their names sort in the order of the file's lines.

use itertools::Itertools;

use super::validate::check_option;
use super::{
    Definition, Edit, EditRefusal, Input, Parameter, Space, SpaceError, SpaceLimit, Value,
    VectorFault,
};

impl Definition {
    /// The parameter, or with a `length` the elements of the vector.
    pub fn into_parameters(self, name: &str) -> Result<Vec<Parameter>, SpaceError> {
        let name = name.trim_start_matches('-');
        let Some(length) = self.length else {
            return Ok(vec![self.into_parameter(name)?]);
        };
        SpaceLimit::Options.check(length)?;
        if length == 0 {
            return Err(VectorFault::Empty.of(name));
        }
        let each = |value: &Option<Value>| match value {
            Some(value) => Ok(elements_of(value, length, name)?
                .into_iter()
                .map(Some)
                .collect()),
            None => Ok::<_, SpaceError>(vec![None; length]),
        };
        let digits = length.to_string().len();
        let values = (1..).zip(each(&self.default)?).zip(each(&self.held)?);
        let elements = values.map(|((position, default), held)| {
            let element = Self {
                default,
                held,
                element_of: Some(name.to_owned()),
                ..self.clone()
            };
            element.into_parameter(&format!("{name}.{position:0digits$}"))
        });
        elements.collect()
    }
}

impl Space {
    /// The elements of the vector of this name, in order.
    pub fn elements_of(&self, vector: &str) -> Vec<&Parameter> {
        let elements = self
            .parameters
            .iter()
            .filter(|it| it.element_of.as_deref() == Some(vector));
        elements.sorted_by_key(|it| &it.name).collect()
    }

    /// An edit of a whole vector as edits of its elements. Any other stays as it is.
    pub fn spread(&self, edit: &Edit) -> Result<Vec<Edit>, SpaceError> {
        let mut whole = edit.clone();
        let Some((name, value)) = whole.parameter_and_value_mut() else {
            return Ok(vec![whole]);
        };
        let elements = self.elements_of(name.trim_start_matches('-'));
        if elements.is_empty() {
            return Ok(vec![whole]);
        }
        let values = elements_of(value.map_or(&Value::Unset, |it| it), elements.len(), name)?;
        let edits = elements.iter().zip(values).map(|(element, item)| {
            let mut edit = edit.clone();
            if let Some((name, value)) = edit.parameter_and_value_mut() {
                name.clone_from(&element.name);
                value.into_iter().for_each(|it| it.clone_from(&item));
            }
            edit
        });
        let (needless, needed): (Vec<_>, Vec<_>) = edits.partition(|it| self.has_already(it));
        Ok(if needed.is_empty() { needless } else { needed })
    }

    fn has_already(&self, edit: &Edit) -> bool {
        use EditRefusal::{
            ExcludedAlready, NotExcluded, RemovedAlready, SameConditions, ValueExists,
        };
        matches!(
            self.clone().apply(edit),
            Err(ExcludedAlready | NotExcluded | RemovedAlready | SameConditions | ValueExists)
        )
    }

    /// A missing element would move the others up a line.
    pub(super) fn validate_vectors(&self) -> Result<(), SpaceError> {
        for vector in self
            .parameters
            .iter()
            .filter_map(|it| it.element_of.as_deref())
            .unique()
        {
            let elements = self.elements_of(vector);
            let is_single = |it: &&Parameter| {
                it.repeat.is_none() && it.remedy.is_none() && !it.admits(&Value::Unset)
            };
            let fault = if self.names().contains(vector) {
                return Err(SpaceError::DefinedTwice(vector.to_owned()));
            } else if Input::named(vector).is_some() || vector.contains(' ') {
                VectorFault::NoOption
            } else if !elements.iter().all(is_single) {
                VectorFault::Gap
            } else if !elements.iter().map(|it| &it.when).all_equal() {
                VectorFault::MixedConditions
            } else {
                check_option(vector, &[])?;
                continue;
            };
            return Err(fault.of(vector));
        }
        Ok(())
    }
}

/// One value for each element, from a list or from one value for all.
fn elements_of(value: &Value, length: usize, vector: &str) -> Result<Vec<Value>, SpaceError> {
    let items = match value {
        Value::Text(text) => text
            .trim_matches(['[', ']', ' '])
            .split(',')
            .map(Value::as_written)
            .collect(),
        Value::List(items) => items.clone(),
        single => vec![single.clone()],
    };
    match &items[..] {
        [single] => Ok(vec![single.clone(); length]),
        _ if items.len() == length => Ok(items),
        _ => Err(VectorFault::Length {
            length,
            given: items.len(),
        }
        .of(vector)),
    }
}

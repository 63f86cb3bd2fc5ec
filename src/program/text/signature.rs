//! What a function takes and returns.

use std::fmt;

use itertools::Itertools;

use super::syntax::{enclosed, operands, symbols};

/// The words of a header that say who can see the function, and not how it is called.
const LINKAGE: [&str; 13] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "extern_weak",
    "external",
    "dso_local",
    "dso_preemptable",
    "hidden",
    "protected",
];

#[derive(Clone, Debug)]
pub struct TextSignature {
    /// With the calling convention and the result's attributes.
    result: String,
    /// Each with its attributes, and in a definition its name.
    parameters: Vec<String>,
}

/// A type, as far as it matters to a call.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display)]
pub enum ValueType {
    #[display("void")]
    Void,
    #[display("{_0}-bit integer")]
    Integer(u32),
    #[display("pointer")]
    Pointer,
    #[display("structure")]
    Structure,
    /// A floating-point type, or the `...` of a variadic function.
    #[display("{_0}")]
    Other(String),
}

impl ValueType {
    /// Of a text such as `i32 noundef %0` or `noalias i8*`, in which `word` is the type if it is one word.
    fn of(text: &str, word: &str) -> Self {
        if text.starts_with(['{', '[', '<']) && !text.contains("}*") && !text.contains("]*")
            || text.ends_with(['}', ']', '>'])
        {
            Self::Structure
        } else if text.contains('*') || word == "ptr" {
            Self::Pointer
        } else if word == "void" {
            Self::Void
        } else if let Some(bits) = word.strip_prefix('i').and_then(|it| it.parse().ok()) {
            Self::Integer(bits)
        } else {
            Self::Other(word.to_owned())
        }
    }

    /// Of a parameter or an operand.
    pub fn of_operand(text: &str) -> Self {
        Self::of(text, text.split(' ').next().unwrap_or(text))
    }
}

impl TextSignature {
    /// Reads a `define` or a `declare`, and gives the function's name too.
    pub(super) fn of_header(line: &str) -> Option<(String, Self)> {
        let header = line
            .strip_prefix("define ")
            .or_else(|| line.strip_prefix("declare "))?;
        let (at, name) = symbols(header).next()?;
        let rest = &header[at + name.len()..];
        // A name in quotes, which no C function has, counts as empty.
        let (parameters, _) = enclosed(&rest[rest.find('(')?..])?;
        let mut result = header[..at - 1]
            .split_whitespace()
            .filter(|word| !LINKAGE.contains(word) && !word.starts_with('!'));
        let signature = Self {
            result: result.join(" "),
            parameters: operands(parameters).into_iter().map(Into::into).collect(),
        };
        Some((name.to_owned(), signature))
    }

    pub fn result(&self) -> ValueType {
        if self.parameters.iter().any(|it| it.contains(" sret")) {
            return ValueType::Structure;
        }
        ValueType::of(&self.result, self.result_word())
    }

    /// The result's type, if it is one word.
    pub fn result_word(&self) -> &str {
        self.result.rsplit(' ').next().unwrap_or_default()
    }

    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    fn parameter_types(&self) -> impl Iterator<Item = ValueType> {
        self.parameters.iter().map(|it| ValueType::of_operand(it))
    }

    /// Whether a call of the one works on the other.
    pub fn fits(&self, other: &Self) -> bool {
        self.result() == other.result() && self.parameter_types().eq(other.parameter_types())
    }

    /// A call of the function, whose result is not used.
    pub fn call(&self, name: &str, arguments: &[String]) -> String {
        format!("call {} @{name}({})", self.result, arguments.join(", "))
    }

    /// What follows `declare` or `define` for a function like this one.
    pub fn header(&self, name: &str) -> String {
        format!("{} @{name}({})", self.result, self.parameters.join(", "))
    }
}

impl fmt::Display for TextSignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = self.parameter_types().join(", ");
        write!(f, "takes ({parameters}) and returns {}", self.result())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_of_old_and_new_versions_are_read() {
        for (line, expected) in [
            (
                "define internal signext i8 @f(i8**, i64) #0 !dbg !7 {",
                "takes (pointer, 64-bit integer) and returns 8-bit integer",
            ),
            (
                "declare !dbg !5 noalias ptr @f(ptr noundef, double, ...) #1",
                "takes (pointer, double, ...) and returns pointer",
            ),
            (
                "define dso_local { i64, %struct.a* } @f(void (i32, i8)* %0) {",
                "takes (pointer) and returns structure",
            ),
            (
                "define void @f(%struct.a* noalias sret(%struct.a) %0) {",
                "takes (pointer) and returns structure",
            ),
        ] {
            let (name, signature) = TextSignature::of_header(line).unwrap();
            assert_eq!((&*name, &*signature.to_string()), ("f", expected));
        }
    }
}

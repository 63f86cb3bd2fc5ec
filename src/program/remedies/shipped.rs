//! The models that come with kleetune.

/// Functions that `models.c` defines.
pub struct ShippedModel {
    pub functions: &'static [&'static str],
    /// How they differ from the real ones.
    pub behaviour: &'static str,
}

pub(super) const SOURCE: &str = include_str!("models.c");

pub const SHIPPED_MODELS: [ShippedModel; 7] = [
    ShippedModel {
        functions: &["fwrite", "fwrite_unlocked"],
        behaviour: "writes nothing, and succeeds",
    },
    ShippedModel {
        functions: &["memcmp"],
        behaviour: "compares without a fork",
    },
    ShippedModel {
        functions: &["strcmp"],
        behaviour: "forks on the length alone, and not on where the strings differ",
    },
    ShippedModel {
        functions: &["tolower", "toupper"],
        behaviour: "converts ASCII without a table or a fork",
    },
    ShippedModel {
        functions: &["atoi", "atol", "strtol", "strtoll", "strtoul", "strtoull"],
        behaviour: "reads a minus sign and digits, without spaces, prefixes or overflow",
    },
    ShippedModel {
        functions: &["atof", "strtod"],
        behaviour: "reads a minus sign, digits and a fraction, with two values of each digit",
    },
    ShippedModel {
        functions: &["mbrtowc"],
        behaviour: "takes each byte as one character",
    },
];

pub(super) fn shipped_model(function: &str) -> Option<&'static ShippedModel> {
    let models: &'static [ShippedModel] = &SHIPPED_MODELS;
    models.iter().find(|it| it.functions.contains(&function))
}

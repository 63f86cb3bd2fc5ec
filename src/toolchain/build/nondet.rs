//! Naming a verification task's inputs after the variables that take them.

const CALL: &str = "__VERIFIER_nondet_";

/// The task with each `x = __VERIFIER_nondet_int()` made to name its value `x`, if it has any.
/// Every line stays where it is, in a file that the compiler knows as `path`.
pub(super) fn with_named_inputs(text: &str, path: &str) -> Option<String> {
    let body: String = text.split_inclusive('\n').map(name_inputs).collect();
    let path = path.replace('\\', "\\\\").replace('"', "\\\"");
    (body != text).then(|| format!("void __kleetune_name(const char *);\n# 1 \"{path}\"\n{body}"))
}

fn name_inputs(line: &str) -> String {
    let (mut named, mut copied) = (String::new(), 0);
    for (start, _) in line.match_indices(CALL) {
        let (before, rest) = line.split_at(start);
        if let (Some(variable), Some(call)) = (assigned_variable(before), whole_call(rest)) {
            named += &line[copied..start];
            named += &format!("(__kleetune_name(\"{variable}\"), {call})");
            copied = start + call.len();
        }
    }
    named + &line[copied..]
}

/// `a.b[i]`, from the text `int x; a.b[i] = `.
fn assigned_variable(before: &str) -> Option<&str> {
    let is_in_string = before.matches('"').count() % 2 == 1;
    let target = before.trim_end().strip_suffix('=')?.trim_end();
    let is_part = |letter: char| is_in_name(letter) || "[].->".contains(letter);
    let variable = &target[target.trim_end_matches(is_part).len()..];
    let is_variable = variable.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && !variable.ends_with(['-', '>']);
    (is_variable && !is_in_string).then_some(variable)
}

/// `name()`, from the start of `rest`.
fn whole_call(rest: &str) -> Option<&str> {
    let after_name = rest.trim_start_matches(is_in_name).trim_start();
    let after = after_name
        .strip_prefix('(')?
        .trim_start()
        .strip_prefix(')')?;
    Some(&rest[..rest.len() - after.len()])
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assigned_calls_are_named() {
        assert_eq!(
            name_inputs("int n=__VERIFIER_nondet_int(), *p; s->a[i] = __VERIFIER_nondet_u8 ( );"),
            "int n=(__kleetune_name(\"n\"), __VERIFIER_nondet_int()), *p; \
             s->a[i] = (__kleetune_name(\"s->a[i]\"), __VERIFIER_nondet_u8 ( ));"
        );
    }

    #[test]
    fn all_else_stays_as_it_is() {
        let text = "extern int __VERIFIER_nondet_int();
            if (n == __VERIFIER_nondet_int() || n>=__VERIFIER_nondet_int()) n -= __VERIFIER_nondet_int();
            int (*f)(void), *g = __VERIFIER_nondet_int;
            puts(\"n = __VERIFIER_nondet_int()\");";
        assert_eq!(with_named_inputs(text, "a.c"), None);
    }
}

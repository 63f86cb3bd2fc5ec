//! The edits that a gap's action makes to a space.

use kleetune::analytics::gaps::{enlarging_edits, option_edits};
use kleetune::space::{Domain, Edit, Kind, Parameter, Repeat, Space, Value};

fn listing(name: &str, kind: Kind, values: &[Value], repeat: Option<Repeat>) -> Parameter {
    let domain = Domain::Values {
        values: values.to_vec(),
    };
    let default = match repeat {
        Some(_) => Value::List(values[..1].to_vec()),
        None => values[0].clone(),
    };
    Parameter {
        repeat,
        default,
        ..Parameter::new(name, kind, domain)
    }
}

fn space(parameters: Vec<Parameter>) -> Space {
    let mut space = Space {
        parameters,
        ..Space::default()
    };
    space.add_runtime();
    space
}

fn texts(edits: &[Edit]) -> Vec<String> {
    edits.iter().map(Edit::to_string).collect()
}

#[test]
fn each_sized_input_is_enlarged_once_and_keeps_its_count() {
    let repeat = Some(Repeat { min: 1, max: 3 });
    let space = space(vec![
        listing(
            "sym-arg",
            Kind::Integer,
            &[4.0, 32.0].map(Value::number),
            repeat,
        ),
        listing("sym-files", Kind::Categorical, &["2 8".into()], None),
        listing("search", Kind::Categorical, &["dfs".into()], None),
    ]);

    let edits = enlarging_edits(&space, 20);

    let expected = [
        "default sym-arg 32",
        "add sym-files 2 32",
        "default sym-files 2 32",
    ];
    assert_eq!(texts(&edits), expected);
    assert_eq!(enlarging_edits(&space.refined(&edits).unwrap(), 20), []);
}

#[test]
fn an_option_is_added_unless_the_space_has_it_under_any_of_its_names() {
    let names = ["-w", "--width"].map(str::to_owned);
    let edits = |values: &[Value]| {
        let repeat = Some(Repeat { min: 0, max: 2 });
        let space = space(vec![listing("option", Kind::Categorical, values, repeat)]);
        texts(&option_edits(&space, &names, true))
    };

    assert_eq!(
        edits(&["-q".into()]),
        ["add option -w ?4", "default option [-q, -w ?4]"]
    );
    assert_eq!(
        edits(&["-q".into(), "--width ?2".into()]),
        ["default option [-q, --width ?2]"]
    );
    let bare = space(Vec::new());
    let refined = bare.refined(&option_edits(&bare, &names, false)).unwrap();
    assert_eq!(
        refined.baseline().get("option").items(),
        [Value::from("-w")]
    );
}

#[test]
fn a_further_option_joins_the_earlier_ones_as_far_as_there_is_room() {
    let mut space = space(Vec::new());
    for (name, expected) in [
        ("-a", &["-a"][..]),
        ("-b", &["-a", "-b"]),
        ("-a", &["-a", "-b"]),
        ("-c", &["-b", "-c"]),
    ] {
        let edits = option_edits(&space, &[name.to_owned()], false);
        space = space.refined(&edits).unwrap();

        let expected: Vec<_> = expected.iter().map(|&it| Value::from(it)).collect();
        assert_eq!(space.baseline().get("option").items(), expected);
    }
}

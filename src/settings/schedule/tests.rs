//! Expected times are worked out from the calendar. In 2027 Berlin's clocks go forward on 28 March
//! at 02:00, and back on 31 October at 03:00.

use super::*;

const NIGHTS_AND_WEEKENDS: &str = "windows = [
    { from = '0 20 * * *', until = '0 7 * * *' },
    { from = '0 0 * * 6', until = '0 0 * * mon' },
]";

fn read(table: &str) -> Result<Schedule, SettingsError> {
    let source = Source::new(
        "c.toml".into(),
        format!("time_zone = 'Europe/Berlin'\n{table}"),
    );
    source.parse_toml::<ScheduleTable>()?.resolve(&source, true)
}

#[track_caller]
fn check(table: &str, now: &str, expected: &[&str]) {
    let schedule = read(table).unwrap();
    let local = |time: Timestamp| {
        time.to_zoned_datetime(schedule.zone())
            .strftime("%a %d %H:%M%:::z")
            .to_string()
    };
    let openings = schedule
        .openings(now.parse().unwrap())
        .take(expected.len().max(1));
    let openings = openings.map(|it| {
        format!(
            "{} to {}",
            local(it.from),
            it.until.map_or("ever".to_owned(), local)
        )
    });
    assert_eq!(openings.collect::<Vec<_>>(), expected);
}

#[test]
fn a_week_of_nights_runs_through_its_weekend() {
    check(
        NIGHTS_AND_WEEKENDS,
        "2027-01-04T12:00+01",
        &[
            "Mon 04 20:00+01 to Tue 05 07:00+01",
            "Tue 05 20:00+01 to Wed 06 07:00+01",
            "Wed 06 20:00+01 to Thu 07 07:00+01",
            "Thu 07 20:00+01 to Fri 08 07:00+01",
            "Fri 08 20:00+01 to Mon 11 07:00+01",
            "Mon 11 20:00+01 to Tue 12 07:00+01",
        ],
    );
}

#[test]
fn windows_keep_to_the_wall_clock_across_both_changes() {
    check(
        NIGHTS_AND_WEEKENDS,
        "2027-03-26T12:00+01",
        &["Fri 26 20:00+01 to Mon 29 07:00+02"],
    );
    check(
        NIGHTS_AND_WEEKENDS,
        "2027-10-29T12:00+02",
        &["Fri 29 20:00+02 to Mon 01 07:00+01"],
    );
}

#[test]
fn a_start_that_the_clock_skips_or_repeats_happens_once() {
    let table = "windows = [{ from = '30 2 * * *', until = '0 5 * * *' }]";
    check(
        table,
        "2027-03-28T00:00+01",
        &[
            "Sun 28 03:00+02 to Sun 28 05:00+02",
            "Mon 29 02:30+02 to Mon 29 05:00+02",
        ],
    );
    check(
        table,
        "2027-10-31T00:00+02",
        &[
            "Sun 31 02:30+02 to Sun 31 05:00+01",
            "Mon 01 02:30+01 to Mon 01 05:00+01",
        ],
    );
}

#[test]
fn a_window_within_the_skipped_hour_does_not_open() {
    let table = "windows = [{ from = '0 2 * * *', until = '0 3 * * *' }]";
    check(
        table,
        "2027-03-28T00:00+01",
        &["Mon 29 02:00+02 to Mon 29 03:00+02"],
    );
}

#[test]
fn a_daemon_that_comes_back_within_a_window_joins_it() {
    check(
        NIGHTS_AND_WEEKENDS,
        "2027-01-06T03:17:05.5+01",
        &["Wed 06 03:17+01 to Wed 06 07:00+01"],
    );
    check(
        NIGHTS_AND_WEEKENDS,
        "2027-01-06T07:00+01",
        &["Wed 06 20:00+01 to Thu 07 07:00+01"],
    );
    let skipped = "windows = [{ from = '30 2 * * *', until = '0 5 * * *' }]";
    check(
        skipped,
        "2027-03-28T04:00+02",
        &["Sun 28 04:00+02 to Sun 28 05:00+02"],
    );
    check(
        skipped,
        "2027-10-31T02:10+01",
        &["Sun 31 02:10+01 to Sun 31 05:00+01"],
    );
}

#[test]
fn sunday_is_0_and_7() {
    for sunday in [0, 7] {
        let table = format!("windows = [{{ from = '0 9 * * {sunday}', until = '0 10 * * *' }}]");
        check(
            &table,
            "2027-01-04T12:00+01",
            &["Sun 10 09:00+01 to Sun 10 10:00+01"],
        );
    }
}

#[test]
fn start_and_stop_cut_the_windows() {
    let table =
        format!("start = 2027-01-05T22:00:00\nstop = '2027-01-06 21:00'\n{NIGHTS_AND_WEEKENDS}");
    check(
        &table,
        "2027-01-04T12:00+01",
        &[
            "Tue 05 22:00+01 to Wed 06 07:00+01",
            "Wed 06 20:00+01 to Wed 06 21:00+01",
        ],
    );
    check(&table, "2027-01-06T21:00+01", &[]);
    check(
        "start = '2027-01-05T12:00Z'",
        "2027-01-04T12:00+01",
        &["Tue 05 13:00+01 to ever"],
    );
}

#[test]
fn mistakes_are_refused_at_their_line() {
    for (table, cause) in [
        ("every = '0 0 2 * * *'", "is not a cron expression"),
        ("every = '0 0 30 2 *'", "names no date"),
        ("start = 'tonight'", "is not a date and time"),
        ("stop = 2027-01-01\nstart = 2027-01-02", "not after"),
    ] {
        let error = read(table).unwrap_err().to_string();
        assert!(
            error.starts_with("c.toml:2: ") && error.contains(cause),
            "{error}"
        );
    }
}

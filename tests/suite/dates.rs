//! `--date-column` and the column `period`.

use crate::input::documents;
use crate::support::*;

fn write(desk: &Desk, dates: &[&str]) {
    let rows = dates.iter().map(|date| format!("\"{date}\",ant\n"));
    desk.write("d.csv", format!("date,text\n{}", String::from_iter(rows)));
}

fn periods(desk: &Desk, options: &str) -> Vec<String> {
    let found = documents(desk, &format!("d.csv {options}"));
    found
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["period"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_common_spellings_give_one_day() {
    let spellings = [
        "2024-03-15",
        "2024-03-15T23:30:00-08:00",
        "2024-03-15 09:30:00.123",
        "2024-03-15 09:30:00,123",
        "2024-03-15T09:30:00Z",
        "2024/3/15",
        "20240315",
        "15.03.2024",
        "15/3/24 9:30 PM",
        "15 March 2024",
        "March 15th, 2024",
        "15-Mar-24",
        "15. März 2024",
        "15 de marzo de 2024",
        "Fri, 15 Mar 2024 09:30:00 +0100 (CET)",
        "Fri Mar 15 09:30:00 +0000 2024",
        "2024 Mar 15",
        "2024年3月15日",
        "1710495000",
        "1710495000000",
        "45366",
        "45366.25",
        "mar. 15 mars 2024",
        "202403150930",
        "20240315T093000Z",
        "15MAR2024:09:30:00",
        "10:30 AM · Mar 15, 2024",
        "March 15th, 2024 at 3pm",
    ];
    let desk = Desk::new();
    write(&desk, &spellings);
    for (period, name) in [
        ("day", "2024-03-15"),
        ("month", "2024-03"),
        ("quarter", "2024-Q1"),
        ("year", "2024"),
    ] {
        assert_eq!(
            periods(&desk, &format!("--period {period}")),
            vec![name; spellings.len()]
        );
    }
    write(
        &desk,
        &[
            "2024-03",
            "03/2024",
            "2024 Mar-Apr",
            "2024",
            "2024 Spring",
            "NA",
            "",
        ],
    );
    assert_eq!(
        periods(&desk, "--date-column date"),
        ["2024-03", "2024-03", "2024-03", "", "", "", ""]
    );
    assert_mentions(
        &desk.run("info d.csv --period month").1,
        &["warning", "empty: 4"],
    );
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    let desk = Desk::new();
    write(&desk, &["03/04/2024", "01/02/2023"]);
    assert_mentions(
        &desk.error("info d.csv --period month", 1),
        &["`03/04/2024`", "--date-order"],
    );
    assert_eq!(
        periods(&desk, "--date-order day-first"),
        ["2024-04", "2023-02"]
    );
    assert_eq!(
        periods(&desk, "--date-order month-first"),
        ["2024-03", "2023-01"]
    );
    assert_eq!(periods(&desk, "--period year"), ["2024", "2023"]);
    write(&desk, &["mar. 5 juin 2024", "Mar-24", "2020 Dec-2021 Jan"]);
    assert_eq!(
        periods(&desk, "--period month"),
        ["2024-06", "2024-03", "2020-12"]
    );
    write(&desk, &["03/04/2024", "01/13/2023"]);
    assert_eq!(periods(&desk, "--period month"), ["2024-03", "2023-01"]);
    for (dates, part) in [
        (
            ["13/04/2024", "01/13/2023"],
            "`13/04/2024` (document 1) is day-first",
        ),
        (
            ["2024-03-15", "2023-02-30"],
            "`2023-02-30` (document 2) is not a date",
        ),
        (["2024", "2024-Q2"], "--period year"),
        (["5 марта 2024", ""], "not a date"),
        (["2024-W10", ""], "not a date"),
        (["240305", ""], "not a date"),
        (["24-03-05", "23-12-01"], "year-first"),
    ] {
        write(&desk, &dates);
        assert_mentions(&desk.error("info d.csv --period month", 1), &[part]);
    }
}

#[test]
fn a_two_digit_year_may_come_first_whatever_the_separator() {
    let desk = Desk::new();
    for separator in [".", "/", "-", ". "] {
        let dates = ["16.04.27", "16.05.03", "16.05.30"].map(|date| date.replace('.', separator));
        write(&desk, &dates.each_ref().map(String::as_str));
        assert_mentions(
            &desk.error("info d.csv --period month", 1),
            &[
                "--date-order day-first, they run from 2003-05-16 to 2030-05-16",
                "--date-order year-first, they run from 2016-04-27 to 2016-05-30",
            ],
        );
        assert_eq!(
            periods(&desk, "--date-order year-first"),
            ["2016-04", "2016-05", "2016-05"]
        );
    }
    write(&desk, &["16-Apr-27", "24/3/5"]);
    assert_eq!(
        periods(&desk, "--date-order year-first"),
        ["2016-04", "2024-03"]
    );
    // No year has one digit, and no day is over 31.
    write(&desk, &["16.04.27", "3.05.26"]);
    assert_eq!(periods(&desk, "--period month"), ["2027-04", "2026-05"]);
    write(&desk, &["16.04.27", "99.05.26"]);
    assert_eq!(periods(&desk, "--period month"), ["2016-04", "1999-05"]);
}

#[test]
fn the_summary_shows_the_reading_an_example_and_the_range() {
    let desk = Desk::new();
    for (dates, note) in [
        (
            ["03/04/2024", "01/13/2023"],
            "as month-first (`01/13/2023` is 2023-01-13), from 2023-01-13 to 2024-03-04",
        ),
        (
            ["03/04/2024", "01/02/2023"],
            "as day-first or month-first (`03/04/2024` is 2024), from 2023 to 2024",
        ),
        (
            ["45366", "45367"],
            "as Excel's days (`45366` is 2024-03-15), from 2024-03-15 to 2024-03-16",
        ),
        (
            ["Q3 2021", "5 May 1999"],
            "as written (`Q3 2021` is 2021-Q3), from 1999-05-05 to 2021-Q3",
        ),
    ] {
        write(&desk, &dates);
        assert_mentions(&desk.run("info d.csv --period year").1, &["took", note]);
    }
}

#[test]
fn a_word_or_a_mark_that_is_not_understood_is_never_skipped() {
    let desk = Desk::new();
    for date in [
        "circa 1850",
        "~1850",
        "<1900",
        "-0044-03-15",
        "0044-03-15 12:00 BC",
        "T3 2024",
        "Q5 2024",
        "1st Q 2024",
        "Q1 Mar 2024",
        "we 10 2024",
        "Winter 2011/12",
        "5 jui 2024",
        "mar 2024-06-05",
        "٥ March 2024",
    ] {
        write(&desk, &["2024-03-15", date]);
        let message = desk.error("info d.csv --period year", 1);
        assert_mentions(&message, &[date, "is not a date"]);
    }
}

#[test]
fn periods_choose_and_group_the_documents_of_a_prepared_corpus() {
    let desk = Desk::new();
    let rows = (0..8).map(|row| format!("{} May {},ant bee w{row}x\n", row + 1, 2020 + row % 2));
    desk.write("d.csv", format!("when,text\n{}", String::from_iter(rows)));
    desk.run("prepare d.csv -o c.slc");
    desk.run("train tfidf c.slc -o t.slm");
    let pairs = desk
        .json("compare t.slm c.slc --date-column when --period year --reference-where period=2020");
    assert_eq!([&pairs[0]["group"], &pairs[0]["other"]], ["2020", "2021"]);
    assert_eq!(
        desk.json("info d.csv --date-column when --where period=2021-05")[0]["documents"],
        4
    );
}

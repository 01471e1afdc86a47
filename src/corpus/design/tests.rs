use super::*;
use crate::Tokenizer;

/// Each column is a name and its cells, with `|` between them.
fn corpus(columns: &[(&str, &str)]) -> Corpus {
    let texts = columns[0].1.split('|').map(|_| "word");
    let mut corpus = Corpus::from_texts(texts, Tokenizer::Unicode);
    for (name, cells) in columns {
        corpus.put_column(name, cells.split('|').collect()).unwrap();
    }
    corpus
}

fn fit(formula: &str, corpus: &Corpus) -> Result<Design> {
    Design::fit(&Formula::parse(formula)?, corpus)
}

fn survey() -> Corpus {
    corpus(&[
        ("party", "red|Blue|green|red|Blue|green|red|Blue|green|red"),
        ("wave", "10|10|10|9|9|9|9|10|9.0|10"),
        ("age", "1|2|4|7|11|16|22|29|37|46"),
        ("colour", "r|b|g|r|b|g|r|b|g|r"),
    ])
}

#[test]
fn terms_have_the_names_and_the_order_that_r_gives_them() {
    for (formula, terms) in [
        ("1", ""),
        ("~ age + age", "age"),
        (
            "party*age",
            "partygreen partyred age partygreen:age partyred:age",
        ),
        ("age:wave + wave", "wave age:wave"),
        ("party:age", "partyBlue:age partygreen:age partyred:age"),
        (
            "party + party:age",
            "partygreen partyred partyBlue:age partygreen:age partyred:age",
        ),
        (
            "(age + party) * wave - party:wave",
            "age partygreen partyred wave age:wave",
        ),
        ("age + absent - absent", "age"),
        ("factor(wave) + log(`age`)", "factor(wave)10 log(age)"),
        (
            "relevel(factor(party), ref = 'red')",
            "partyBlue partygreen",
        ),
        ("s(age, df=3)", "s(age, 3)1 s(age, 3)2 s(age, 3)3"),
    ] {
        let design = fit(formula, &survey()).unwrap();
        assert_eq!(design.terms()[0], "(Intercept)");
        assert_eq!(design.terms()[1..].join(" "), terms, "{formula}");
    }
}

#[test]
fn an_interaction_multiplies_indicators_and_numbers() {
    let design = fit("party * age", &survey()).unwrap();
    let rows = design.rows(&survey()).unwrap();
    assert_eq!(rows.row(1), [1.0, 0.0, 0.0, 2.0, 0.0, 0.0]);
    assert_eq!(rows.row(2), [1.0, 1.0, 0.0, 4.0, 4.0, 0.0]);
    assert_eq!(rows.row(3), [1.0, 0.0, 1.0, 7.0, 0.0, 7.0]);
}

#[test]
fn a_spline_has_the_basis_of_patsy_and_is_flat_beyond_its_ends() {
    let design = fit("s(age, 5)", &survey()).unwrap();
    let rows = design
        .rows(&corpus(&[("age", "-3|4|16|37|46|99")]))
        .unwrap();
    // From patsy's `bs(age, df=5)`, which follows R.
    let expected = ndarray::array![
        [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [1.0, 0.706632653, 0.163605442, 0.004761905, 0.0, 0.0],
        [1.0, 0.032653061, 0.579801151, 0.355593125, 0.031952663, 0.0],
        [1.0, 0.0, 0.017307692, 0.189885355, 0.548666328, 0.244140625],
        [1.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0, 0.0, 0.0, 1.0],
    ];
    let errors = &rows.view() - &expected;
    assert!(errors.iter().all(|error| error.abs() < 1e-8), "{errors}");
}

#[test]
fn a_spline_of_mostly_one_value_still_has_all_its_columns() {
    let tied = corpus(&[("x", "0|0|0|0|0|0|0|0|0|0|0|0|1|2|3|4|5")]);
    assert_eq!(fit("s(x)", &tied).unwrap().terms().len(), 6);
}

#[test]
fn dates_count_days_and_a_stored_design_reads_new_ones_in_the_same_order() {
    let design = fit(
        "sent",
        &corpus(&[("sent", "01/13/1970|02/01/1970|03/01/1970")]),
    )
    .unwrap();
    assert_eq!(design.readings(), ["`sent` as dates, in days since 1970"]);
    let stored: Design = serde_json::from_str(&serde_json::to_string(&design).unwrap()).unwrap();
    assert_eq!(stored, design);
    let rows = stored
        .rows(&corpus(&[("sent", "02/01/1970|1971-Q1")]))
        .unwrap();
    assert_eq!(rows.view().column(1).to_vec(), [31.0, 365.0]);

    let seasons = corpus(&[("wave", "Fall 2020|Spring 2020|Fall 2020")]);
    assert_eq!(fit("wave", &seasons).unwrap().terms()[1], "waveSpring 2020");
}

#[test]
fn a_stored_design_whose_knots_do_not_fit_is_refused() {
    let design = serde_json::to_string(&fit("s(age, 3)", &survey()).unwrap()).unwrap();
    for damaged in [
        design.replace("46.0", "0.0"),
        design.replace("s(age", "x + s(age"),
    ] {
        assert!(
            serde_json::from_str::<Design>(&damaged).is_err(),
            "{damaged}"
        );
    }
}

#[test]
fn a_fault_in_a_formula_or_its_columns_is_named() {
    let odd = corpus(&[
        ("gap", "1|2||4"),
        ("age", "31|refused|45|52"),
        ("sent", "01/02/2020|03/04/2020|05/06/2020|07/08/2020"),
        ("same", "a|a|a|a"),
        ("zero", "1|0|2|2"),
        ("huge", "1|1e200|2|3"),
    ]);
    let survey = survey();
    for (formula, corpus, message) in [
        ("gap", &odd, "in row 3, `gap` is missing"),
        ("factor(gap)", &odd, "in row 3, `gap` is missing"),
        (
            "age",
            &odd,
            "in row 2, `age` is `refused`, though most of its values are numbers",
        ),
        ("sent", &odd, "more than one order"),
        ("same", &odd, "`same` is the same in every document"),
        (
            "log(zero)",
            &odd,
            "in row 2, `zero` is `0`, which has no logarithm",
        ),
        ("s(zero)", &odd, "has 3 different values"),
        ("huge", &odd, "`huge` is too large to compute with in row 2"),
        (
            "party + age + colour",
            &survey,
            "`colourg` follows from `partygreen`, so",
        ),
        (
            "party + colour",
            &survey,
            "Take `colour` out of the formula, or else `party`.",
        ),
        ("factor(age) + wave", &survey, "there are only 10 documents"),
        ("s(party)", &survey, "holds categories"),
        ("relevel(party, pink)", &survey, "has no level `pink`"),
        ("agee", &survey, "there is no column `agee`"),
        ("age +", &survey, "expected a column's name at the end"),
        ("age wave", &survey, "before `wave`"),
        ("(age", &survey, "expected `)`"),
        ("`age", &survey, "no closing `"),
        ("age - 1", &survey, "intercept"),
        ("0 + age", &survey, "intercept"),
        ("topic ~ age", &survey, "before `~`"),
        ("poly(age, 2)", &survey, "no function `poly`"),
        ("s(age, 2)", &survey, "from 3 to"),
        ("a*b*c*d*e*f*g*h*i*j*k", &survey, "more than 1000 terms"),
    ] {
        let error = fit(formula, corpus).unwrap_err().to_string();
        assert!(error.contains(message), "{formula}: {error}");
    }
}

#[test]
fn a_new_level_is_named_with_those_that_are_known() {
    let design = fit("party", &survey()).unwrap();
    let error = design
        .rows(&corpus(&[("party", " red|pink")]))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("in row 2, `party` is `pink`, a level that"),
        "{error}"
    );
    assert!(error.contains("`Blue`, `green`, `red`"), "{error}");
}

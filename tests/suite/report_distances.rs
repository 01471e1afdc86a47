//! The nearest topics on a report's page are those of the Jensen-Shannon formula.

use ndarray::ArrayView1;
use semlat::models::topic::TopicModel;
use serde_json::Value;

use crate::support::*;

pub fn jensen_shannon(p: ArrayView1<f64>, q: ArrayView1<f64>) -> f64 {
    let term = |x: f64, y: f64| x * (2.0 * x / (x + y)).ln();
    let terms = p.iter().zip(q).map(|(&p, &q)| term(p, q) + term(q, p));
    (terms.sum::<f64>() / 2.0).max(0.0).sqrt()
}

#[test]
fn each_topic_lists_its_nearest_others_with_their_distances() {
    let desk = Desk::with_model();
    for kind in ["lda", "lda --method variational", "plsi"] {
        // These topics fill one panel and part of another.
        desk.run(&format!(
            "train {kind} sample.csv -k 19 --iterations 9 -o many.slm"
        ));
        desk.run("report many.slm sample.csv -o many.html");
        let page = desk.text("many.html");
        let topics = TopicModel::open(desk.path("many.slm"))
            .unwrap()
            .topic_word();
        let lists = Vec::from_iter(page.split("\"nearest\":").skip(1));
        assert_eq!(lists.len(), 19);
        for (own, list) in lists.into_iter().enumerate() {
            let list: Value = serde_json::from_str(&list[..list.find("]]").unwrap() + 2]).unwrap();
            let distance = |other: usize| jensen_shannon(topics.row(own), topics.row(other));
            let mut least = Vec::from_iter((0..19).filter(|&other| other != own).map(distance));
            least.sort_by(f64::total_cmp);
            for (pair, least) in list.as_array().unwrap().iter().map(numbers).zip(least) {
                for truth in [least, distance(pair[0] as usize)] {
                    assert!(
                        (pair[1] - truth).abs() < 2e-4,
                        "{kind}: {pair:?} for {truth}"
                    );
                }
            }
        }
    }
}

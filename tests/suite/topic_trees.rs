//! The tree of topics, against Ward's criterion worked out by brute force.

use semlat::models::topic::TopicModel;

use crate::report_distances::jensen_shannon;
use crate::support::*;

const TOPICS: usize = 19;

/// Each merge's height, and the groups that are left after it.
fn ward_by_brute_force(model: &TopicModel) -> Vec<(f64, Vec<Vec<usize>>)> {
    let words = model.topic_word();
    let square = |(a, b)| jensen_shannon(words.row(a), words.row(b)).powi(2);
    let squares = ndarray::Array2::from_shape_fn((TOPICS, TOPICS), square);
    // The sum of squared distances from a group's centre, by those between its members.
    let spread = |group: &[usize]| {
        let of_member = |&a: &usize| group.iter().map(|&b| squares[[a, b]]).sum::<f64>();
        group.iter().map(of_member).sum::<f64>() / (2 * group.len()) as f64
    };
    let mut groups = Vec::from_iter((0..TOPICS).map(|topic| vec![topic]));
    let mut steps = Vec::new();
    while groups.len() > 1 {
        let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let costs = pairs.map(|(a, b)| {
            let both = [&groups[a][..], &groups[b]].concat();
            (
                spread(&both) - spread(&groups[a]) - spread(&groups[b]),
                a,
                b,
            )
        });
        let (cost, a, b) = costs.min_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
        let gone = groups.remove(b);
        groups[a].extend(gone);
        groups[a].sort_unstable();
        steps.push(((2.0 * cost).sqrt(), groups.clone()));
    }
    steps
}

#[test]
fn merges_and_cuts_are_those_of_wards_criterion() {
    let desk = Desk::with_model();
    desk.run(&format!(
        "train lda sample.csv -k {TOPICS} --iterations 9 -o many.slm"
    ));
    let model = TopicModel::open(desk.path("many.slm")).unwrap();
    let rows = desk.json("topics many.slm --tree");
    assert_eq!(rows.len(), TOPICS - 1);
    for (row, (height, groups)) in rows.iter().zip(ward_by_brute_force(&model)) {
        assert!((row["height"].as_f64().unwrap() - height).abs() < 2e-4);
        assert_eq!(row["size"], groups.len());
        let cut = desk.json(&format!("topics many.slm --cut {}", groups.len()));
        for (topic, group) in cut.iter().zip(&groups) {
            let parts = Vec::from_iter(group.iter().map(usize::to_string));
            assert_eq!(topic["parts"], parts.join("+"));
        }
        let node = cut.iter().find(|topic| topic["words"] == row["words"]);
        let share = node.unwrap()["share"].as_f64().unwrap();
        assert!((share - row["share"].as_f64().unwrap()).abs() < 1e-12);
    }
}

#[test]
fn the_outline_and_the_plot_have_every_topic_even_where_all_are_alike() {
    let desk = Desk::new();
    desk.write("d.txt", "ant bee\nant bee\n");
    for topics in [1, 2, 130] {
        desk.run(&format!(
            "train lda d.txt --keep-all -k {topics} --iterations 1 -o m.slm"
        ));
        let (outline, _) = desk.run("topics m.slm --tree --plot tree.svg");
        assert_eq!(outline.lines().count(), 2 * topics);
        let picture = desk.text("tree.svg");
        assert_eq!(picture.matches("<circle").count(), topics.min(100));
        assert!(!picture.contains("NaN"));
    }
}

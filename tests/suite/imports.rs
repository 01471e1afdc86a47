//! The files of `src/input` import from one another, and from the rest of the crate, in no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module's path below the crate's root, such as `["input", "json"]`.
type Module = Vec<String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// The folders of `src` that lie below `input` in docs/architecture.md.
const LOWER_LAYERS: [&str; 4] = ["text", "store", "error", "observer"];

/// Each module of the library, with its code but for comments and unit tests.
fn sources() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .map(|path| {
            let inside = path.strip_prefix(&root).unwrap().with_extension("");
            let names = inside.iter().map(|name| name.to_str().unwrap().to_owned());
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            (
                names.filter(|name| name != "mod").collect(),
                Vec::from_iter(code).join("\n"),
            )
        })
        .collect()
}

/// The paths that `text` starts with: one, or all those of a tree such as `a::{b, c::d}`.
fn expand(text: &mut &str, mut path: Module, paths: &mut Vec<Module>) {
    loop {
        if text.starts_with('{') {
            while let Some(rest) = text.strip_prefix(['{', ',']) {
                *text = rest.trim_start();
                if !text.starts_with('}') {
                    expand(text, path.clone(), paths);
                    *text = text.trim_start_matches(|c| !matches!(c, ',' | '}'));
                }
            }
            *text = &text[1..];
            return;
        }
        let rest = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        match &text[..text.len() - rest.len()] {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => path.push(name.to_owned()),
        }
        *text = rest.trim_start_matches("::");
        if !rest.starts_with("::") {
            return paths.push(path);
        }
    }
}

/// What each module takes from others. A parent counts as using all of its children.
fn graph(sources: &BTreeMap<Module, String>) -> Graph {
    let uses = |(module, code): (&Module, &String)| {
        let is_child = |other: &&Module| other[..other.len() - 1] == module[..];
        let mut paths = Vec::from_iter(sources.keys().filter(is_child).cloned());
        for (at, _) in code
            .match_indices("crate::")
            .chain(code.match_indices("super::"))
        {
            // `pub(in crate::input)` imports nothing.
            if !code[..at].ends_with("::") && !code[..at].ends_with("(in ") {
                expand(&mut &code[at..], module.clone(), &mut paths);
            }
        }
        let owner = |path: &Module| {
            let mut prefixes = (1..=path.len()).rev().map(|len| path[..len].to_vec());
            prefixes.find(|prefix| sources.contains_key(prefix))
        };
        let used = paths
            .iter()
            .filter_map(owner)
            .filter(|other| other != module);
        (module.clone(), used.collect())
    };
    sources.iter().map(uses).collect()
}

/// The modules in circles, found by removing those that use nothing which is left, or that nothing uses.
fn tangled(mut graph: Graph) -> Graph {
    loop {
        let left = BTreeSet::from_iter(graph.keys().cloned());
        let needed = BTreeSet::from_iter(graph.values().flatten().cloned());
        graph.retain(|module, used| {
            used.retain(|other| left.contains(other));
            !used.is_empty() && needed.contains(module)
        });
        if graph.len() == left.len() {
            return graph;
        }
    }
}

#[test]
fn input_has_no_import_circle() {
    let mut graph = graph(&sources());
    for (module, used) in &graph {
        let is_lower = |module: &Module| LOWER_LAYERS.contains(&module[0].as_str());
        let is_input = |module: &Module| module[0] == "input";
        let is_allowed = |other: &Module| is_lower(other) || (is_input(module) && is_input(other));
        if is_input(module) || is_lower(module) {
            assert!(
                used.iter().all(is_allowed),
                "{module:?} imports from above: {used:?}"
            );
        }
    }
    graph.retain(|module, _| module[0] == "input");
    assert!(graph.len() > 20);
    let tangled = tangled(graph);
    assert!(tangled.is_empty(), "these form a circle: {tangled:?}");
}

#[test]
fn an_item_taken_through_the_parent_is_a_circle() {
    let circles = |child: &str| {
        let files = [("a", ""), ("a/b", child), ("a/c", "use crate::Error;")];
        let module = |path: &str| Vec::from_iter(path.split('/').map(str::to_owned));
        let sources = files.map(|(path, code)| (module(path), code.to_owned()));
        tangled(graph(&sources.into())).len()
    };
    assert_eq!(circles("use super::{c::{self, X as Y}, c::Z,};"), 0);
    assert_eq!(circles("use super::{c::{self, X as Y}, Z};"), 2);
    assert_eq!(circles("fn f() { crate::a::g() }"), 2);
}

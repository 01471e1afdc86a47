//! No module imports in a circle.
//!
//! The crate's top modules import only from earlier layers, and the children of any one module do
//! not import from one another in a circle. A child stands for all that is inside it, and an item
//! belongs to the file that defines it, whatever re-exports it. A parent's own file is exempt: it
//! may use its children, and they may use what it defines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module's path below the crate's root, such as `["input", "json"]`.
type Module = Vec<String>;
type Sources = BTreeMap<Module, String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// Each may import from those before it, as in docs/architecture.md.
const LAYERS: &[&str] = &[
    "message",
    "feature",
    "error",
    "observer",
    "progress",
    "store",
    "text",
    "input",
    "compute",
    "corpus",
    "linalg",
    "similarity",
    "train",
    "models",
    "analysis",
    "evaluate",
    "formats",
    "diagnostics",
    "plot",
    "report",
    "tasks",
    "cli",
    "testing",
];

/// Each module of the library, with its code but for comments and unit tests. The root is `[]`.
fn sources() -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .filter(|path| {
            !path.ends_with("src/main.rs") && !path.to_str().unwrap().ends_with("tests.rs")
        })
        .map(|path| {
            let inside = path.strip_prefix(&root).unwrap().with_extension("");
            let names = inside.iter().map(|name| name.to_str().unwrap().to_owned());
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            (
                names
                    .filter(|name| name != "mod" && name != "lib")
                    .collect(),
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

/// The paths into the crate that a module's code names.
fn paths_in(module: &Module, sources: &Sources) -> Vec<Module> {
    let code = &sources[module];
    let children = sources.keys().filter_map(|other| {
        let (name, parent) = other.split_last()?;
        (parent == &module[..]).then_some(name.as_str())
    });
    let mut paths = Vec::new();
    for start in ["crate", "super", "self"].into_iter().chain(children) {
        for (at, _) in code.match_indices(&format!("{start}::")) {
            let before = &code[..at];
            let is_midway = before.ends_with(|c: char| c.is_alphanumeric() || "_:".contains(c));
            // `pub(in crate::input)` imports nothing.
            if !is_midway && !before.ends_with("(in ") {
                expand(&mut &code[at..], module.clone(), &mut paths);
            }
        }
    }
    paths
}

/// The module whose file defines what `path` leads to.
fn definer(path: &[String], sources: &Sources) -> Module {
    let mut prefixes = (0..=path.len()).rev().map(|len| &path[..len]);
    let module = prefixes
        .find(|prefix| sources.contains_key(*prefix))
        .unwrap();
    let Some(item) = path.get(module.len()) else {
        return module.to_vec();
    };
    let code = &sources[module];
    let mut imported = Vec::new();
    for (at, _) in code.match_indices("use ") {
        let line_start = code[..at].rsplit('\n').next().unwrap();
        if line_start.is_empty() || line_start.starts_with("pub") {
            expand(
                &mut &code[at + "use ".len()..],
                module.to_vec(),
                &mut imported,
            );
        }
    }
    // Another crate's path reads as one below this module, with no such child.
    let is_ours = |source: &Module| {
        !source.starts_with(module) || sources.contains_key(&source[..=module.len()])
    };
    let mut sources_of_item = imported.iter().filter(|source| source.last() == Some(item));
    match sources_of_item.find(|source| source[..] != *module && is_ours(source)) {
        Some(source) => definer(source, sources),
        None => module.to_vec(),
    }
}

/// Which of its siblings each module imports from, by any file inside it.
fn graph(sources: &Sources) -> Graph {
    let mut graph = Graph::new();
    for module in sources.keys() {
        for path in paths_in(module, sources) {
            let other = definer(&path, sources);
            if let Some(fork) = module.iter().zip(&other).position(|(a, b)| a != b) {
                let used = graph.entry(module[..=fork].to_vec()).or_default();
                used.insert(other[..=fork].to_vec());
            }
        }
    }
    graph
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
fn a_layer_imports_only_from_those_before_it() {
    let place = |module: &Module| {
        let place = LAYERS.iter().position(|layer| *layer == module[0]);
        place.unwrap_or_else(|| panic!("{module:?} has no place among the layers"))
    };
    let mut graph = graph(&sources());
    graph.retain(|module, _| module.len() == 1);
    assert!(graph.len() > 10);
    for (module, used) in &graph {
        let later = Vec::from_iter(used.iter().filter(|other| place(other) > place(module)));
        assert!(later.is_empty(), "{module:?} imports from {later:?}");
    }
}

#[test]
fn no_sibling_modules_import_in_a_circle() {
    let graph = graph(&sources());
    assert!(graph.len() > 200);
    let describe = |(module, used): (Module, BTreeSet<Module>)| {
        let used = Vec::from_iter(used.iter().map(|other| other.last().unwrap()));
        format!("{} uses {used:?}", module.join("::"))
    };
    let circles = Vec::from_iter(tangled(graph).into_iter().map(describe));
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_a_re_export_and_from_deep_inside_a_sibling() {
    let circles = |code: &str| {
        let files = [
            ("", "pub use a::Exported;"),
            (
                "a",
                "pub use c::Exported;\nuse std::fmt::Debug;\nstruct Own;",
            ),
            ("a/b", ""),
            ("a/b/inner", code),
            ("a/c", "use super::b::X;"),
        ];
        let module = |path: &str| Vec::from_iter(path.split_terminator('/').map(str::to_owned));
        let sources = files.map(|(path, code)| (module(path), code.to_owned()));
        tangled(graph(&sources.into())).len()
    };
    assert_eq!(
        circles("use crate::a::{Debug, Own, b::{self, X as Y},};"),
        0
    );
    assert_eq!(circles("use super::super::{Own, Exported};"), 2);
    assert_eq!(circles("fn f() { crate::Exported::new() }"), 2);
    assert_eq!(circles("use crate::a::c;"), 2);
}

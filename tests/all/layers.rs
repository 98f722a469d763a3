//! Holds the modules to the layers of `docs/architecture.md`, and keeps files from importing one another.
//!
//! An import is a `use` or a path in the code. It counts against the file that defines the item, so a
//! `mod` line or a `pub use` that only passes an item on is none. Unit tests may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;

/// Lowest first. A module may import those of its own layer and of the layers before it.
const LAYERS: &[&[&str]] = &[
    &["text", "error", "progress", "pretty_json"],
    &["model"],
    &["atomic_file", "duckdb_library", "file_lock", "leftovers", "memory_limit", "scratch", "settings", "spill_file"],
    &["acceptance_file", "profile_file", "source"],
    &["execution"],
    &["detect"],
    &["verdict"],
    &["report"],
    &["analysis"],
    &["contract", "update"],
    &["project"],
    &["serve"],
    &["cli", "fuzzing"],
];

/// Layers that work on the model alone, though others lie below them.
const KNOW_NO_DATA: &[&str] = &["detect", "verdict"];
const READ_DATA: &[&str] = &["source", "execution", "profile_file"];

/// Paths that a module may not name at all.
const FORBIDDEN: &[(&str, &[&str])] = &[
    ("model", &["std::fs", "std::io", "std::net", "std::process", "std::env", "std::path"]),
    ("detect", &["std::fs", "std::io", "std::net", "std::process", "std::env", "std::path"]),
];

type ModulePath = Vec<String>;

#[derive(Default)]
struct Module {
    children: BTreeSet<String>,
    /// What each `use` brings in, by the name that it gets here.
    names: BTreeMap<String, Vec<String>>,
    /// Every path in a private `use` or in the code, as written.
    paths: Vec<Vec<String>>,
    severities: usize,
}

fn is_test_only(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        _ => false,
    })
}

impl Module {
    fn add_use(&mut self, tree: &syn::UseTree, mut path: Vec<String>, is_import: bool) {
        let (ident, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_import);
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(item, path.clone(), is_import));
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        if ident != "self" {
            path.push(ident.to_string());
        }
        self.names.insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path.clone());
        if is_import {
            self.paths.push(path);
        }
    }

    /// The arguments of a macro are only tokens, so paths are picked out of them by their `::`.
    fn add_tokens(&mut self, tokens: &str) {
        let joined = tokens.replace(" :: ", "::");
        for word in joined.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':') {
            if word.contains("::") {
                self.paths.push(word.split("::").map(String::from).collect());
            }
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if !is_test_only(&item.attrs) {
            self.children.insert(item.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_test_only(&item.attrs) {
            self.add_use(&item.tree, Vec::new(), matches!(item.vis, syn::Visibility::Inherited));
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(&call.tokens.to_string());
    }

    fn visit_expr_path(&mut self, expression: &syn::ExprPath) {
        let segments = &expression.path.segments;
        if segments.len() == 2 && segments[0].ident == "Severity" {
            self.severities += usize::from(["Major", "Minor", "Patch"].iter().any(|name| segments[1].ident == name));
        }
        syn::visit::visit_expr_path(self, expression);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        // A lone lower-case name is a variable as often as an item.
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.paths.push(segments);
        }
        syn::visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<ModulePath, Module>);

impl Crate {
    fn read(source_folder: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(source_folder);
        let (mut modules, mut pending) = (BTreeMap::new(), vec![ModulePath::new()]);
        while let Some(path) = pending.pop() {
            let base = root.join(path.join("/"));
            let file = [base.join("lib.rs"), base.join("mod.rs"), base.with_extension("rs")];
            let text = std::fs::read_to_string(file.iter().find(|file| file.exists()).unwrap()).unwrap();
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&text).unwrap());
            pending.extend(module.children.iter().map(|child| [path.clone(), vec![child.clone()]].concat()));
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// The module that defines what `path` names, as seen from `from`. `None` for another crate's item.
    fn resolve(&self, from: &[String], path: &[String], is_start: bool) -> Option<ModulePath> {
        let Some((first, rest)) = path.split_first() else { return Some(from.to_vec()) };
        let module = &self.0[from];
        match (first.as_str(), module.names.get(first)) {
            ("crate", _) => self.resolve(&[], rest, false),
            ("self", _) => self.resolve(from, rest, false),
            ("super", _) => self.resolve(&from[..from.len() - 1], rest, false),
            // A function may share the name of the module that it comes from.
            _ if module.children.contains(first) => self.resolve(&[from, &path[..1]].concat(), rest, false),
            (_, Some(target)) if target[0] != *first => self.resolve(from, &[target, rest].concat(), true),
            (_, None) if !is_start => Some(from.to_vec()),
            _ => None,
        }
    }

    fn imports(&self) -> BTreeMap<&ModulePath, BTreeSet<ModulePath>> {
        let mut imports = BTreeMap::new();
        for (from, module) in &self.0 {
            let targets = module.paths.iter().filter_map(|path| self.resolve(from, path, true));
            imports.insert(from, targets.filter(|target| target != from).collect());
        }
        imports
    }
}

fn layer_of(module: &ModulePath) -> usize {
    let found = LAYERS.iter().position(|layer| layer.contains(&module[0].as_str()));
    found.unwrap_or_else(|| panic!("give the module {} its layer, here and in docs/architecture.md", module[0]))
}

#[test]
fn no_module_imports_a_higher_layer() {
    let source = Crate::read("src");
    let mut faults = Vec::new();
    for (from, targets) in source.imports().into_iter().filter(|(from, _)| !from.is_empty()) {
        for target in targets.iter().filter(|target| !target.is_empty()) {
            let reads_data = KNOW_NO_DATA.contains(&from[0].as_str()) && READ_DATA.contains(&target[0].as_str());
            if layer_of(target) > layer_of(from) || reads_data {
                faults.push(format!("{} imports {}", from.join("::"), target.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_file_imports_one_that_imports_it() {
    let mut circles = BTreeSet::new();
    for source in [Crate::read("src"), Crate::read("tui/src")] {
        let imports = source.imports();
        for start in imports.keys() {
            // Breadth first, so that the circle that is told is the shortest.
            let mut routes = std::collections::VecDeque::from([vec![*start]]);
            let mut seen = BTreeSet::new();
            while let Some(route) = routes.pop_front() {
                let targets = &imports[route.last().unwrap()];
                if targets.contains(*start) {
                    circles.insert(route.iter().map(|module| module.join("::")).collect::<Vec<_>>().join(" > "));
                    break;
                }
                for target in targets.iter().filter(|target| seen.insert(*target)) {
                    routes.push_back([route.clone(), vec![target]].concat());
                }
            }
        }
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn the_model_and_the_detectors_do_no_io_and_only_the_command_line_knows_clap() {
    let mut faults = Vec::new();
    for (from, module) in Crate::read("src").0.iter().filter(|(from, _)| !from.is_empty()) {
        let forbidden = FORBIDDEN.iter().find(|(name, _)| from[0] == *name).map_or(&[][..], |(_, paths)| paths);
        for path in module.paths.iter().map(|path| path.join("::")) {
            if forbidden.iter().any(|start| path.starts_with(start)) || (path.starts_with("clap") && from[0] != "cli") {
                faults.push(format!("{} names {path}", from.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_detector_calls_another() {
    let is_detector = |module: &ModulePath| module.len() > 2 && module[..2] == ["detect", "detectors"];
    let source = Crate::read("src");
    let imports = source.imports();
    let detectors: Vec<_> = imports.iter().filter(|(from, _)| is_detector(from)).collect();
    assert!(!detectors.is_empty());
    for (from, targets) in detectors {
        let others: Vec<_> = targets.iter().filter(|target| is_detector(target) && target[2] != from[2]).collect();
        assert!(others.is_empty(), "{from:?} imports {others:?}");
    }
}

#[test]
fn only_the_verdict_gives_a_severity() {
    let source = Crate::read("src");
    let judges = |name: &str| ["detect", "analysis", "execution", "project", "serve"].contains(&name);
    for (path, module) in source.0.iter().filter(|(path, _)| !path.is_empty() && judges(&path[0])) {
        assert!(module.severities == 0 || path.last().unwrap() == "render", "{path:?} names a severity");
    }
}

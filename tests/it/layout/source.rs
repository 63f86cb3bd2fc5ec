//! The crate's modules, and which file defines each thing that a file names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// As in `["store", "trials"]`. The crate's root is empty.
pub type ModulePath = Vec<String>;

/// One file, without its tests.
#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub types: Vec<String>,
    /// Whether it spells out `Result<_, String>`.
    pub has_prose_errors: bool,
    defines: BTreeSet<String>,
    /// What each `use` brings in, by the name that it has here.
    aliases: BTreeMap<String, Vec<String>>,
    /// The paths in its code and its imports. Re-exports are not among them.
    mentions: Vec<Vec<String>>,
    children: Vec<String>,
}

pub struct Source(pub BTreeMap<ModulePath, Module>);

impl Source {
    pub fn read(root: &Path) -> Self {
        let mut modules = BTreeMap::new();
        let mut unread = vec![(ModulePath::new(), root.join("lib.rs"))];
        while let Some((path, file)) = unread.pop() {
            let syntax = syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap();
            let mut module = Module {
                file: file.strip_prefix(root).unwrap().to_owned(),
                ..Module::default()
            };
            module.visit_file(&syntax);
            for child in &module.children {
                let path = [path.as_slice(), std::slice::from_ref(child)].concat();
                let stem = root.join(path.join("/"));
                let files = [stem.with_extension("rs"), stem.join("mod.rs")];
                unread.push((path, files.into_iter().find(|it| it.exists()).unwrap()));
            }
            modules.insert(path, module);
        }
        Self(modules)
    }

    /// Each module with each other module that defines something it names.
    pub fn imports(&self) -> BTreeSet<(&ModulePath, &ModulePath)> {
        let mut imports = BTreeSet::new();
        for (from, module) in &self.0 {
            for path in &module.mentions {
                if let Some(Named::ItemOf(to)) = self.resolve(from, path) {
                    imports.extend((from != to).then_some((from, to)));
                }
            }
        }
        imports
    }

    /// Follows a path through re-exports. Names from other crates, and local ones, give `None`.
    fn resolve<'a>(&'a self, from: &'a ModulePath, path: &[String]) -> Option<Named<'a>> {
        let key = |path: &[String]| Some(self.0.get_key_value(path)?.0);
        let mut here = from;
        for (index, name) in path.iter().enumerate() {
            let module = &self.0[here];
            let is_last = index + 1 == path.len();
            let alias = module.aliases.get(name).filter(|it| it[0] != *name);
            here = match name.as_str() {
                "crate" => key(&[])?,
                "super" => key(here.split_last()?.1)?,
                "self" => here,
                _ if module.defines.contains(name) && is_last => return Some(Named::ItemOf(here)),
                _ if module.children.contains(name) => {
                    key(&[here.as_slice(), std::slice::from_ref(name)].concat())?
                }
                _ if module.defines.contains(name) => return Some(Named::ItemOf(here)),
                _ => match self.resolve(here, alias?)? {
                    Named::Module(module) => module,
                    item => return Some(item),
                },
            };
        }
        Some(Named::Module(here))
    }
}

enum Named<'a> {
    Module(&'a ModulePath),
    ItemOf(&'a ModulePath),
}

impl Module {
    fn add_use(&mut self, mut path: Vec<String>, tree: &UseTree, is_import: bool) {
        let (name, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_import);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree, is_import);
                }
                return;
            }
            UseTree::Glob(_) => return,
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        self.mentions.extend(is_import.then(|| path.clone()));
        self.aliases
            .insert(alias.unwrap_or_else(|| path[path.len() - 1].clone()), path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name, is_type) = match item {
            Item::Struct(it) => (&it.attrs, Some(&it.ident), true),
            Item::Enum(it) => (&it.attrs, Some(&it.ident), true),
            Item::Trait(it) => (&it.attrs, Some(&it.ident), true),
            Item::Type(it) => (&it.attrs, Some(&it.ident), it.ident != "Result"),
            Item::Fn(it) => (&it.attrs, Some(&it.sig.ident), false),
            Item::Const(it) => (&it.attrs, Some(&it.ident), false),
            Item::Static(it) => (&it.attrs, Some(&it.ident), false),
            Item::Impl(it) => (&it.attrs, None, false),
            Item::Mod(it) => (&it.attrs, None, false),
            Item::Use(it) => (&it.attrs, None, false),
            _ => return,
        };
        if attributes.iter().any(is_for_tests) {
            return;
        }
        let name = name.map(ToString::to_string);
        self.types.extend(name.clone().filter(|_| is_type));
        self.defines.extend(name);
        match item {
            Item::Mod(it) if it.content.is_none() => self.children.push(it.ident.to_string()),
            Item::Use(it) => {
                let is_import = matches!(it.vis, syn::Visibility::Inherited);
                self.add_use(Vec::new(), &it.tree, is_import);
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Vec<_> = path
            .segments
            .iter()
            .map(|it| it.ident.to_string())
            .collect();
        // One lower-case word is most often a variable, and otherwise has a `use` of its own.
        if names.len() > 1 || names[0].starts_with(char::is_uppercase) {
            self.mentions.push(names);
        }
        self.has_prose_errors |= path.segments.last().is_some_and(is_result_of_string);
        visit::visit_path(self, path);
    }
}

fn is_for_tests(attribute: &Attribute) -> bool {
    let condition = attribute.parse_args::<syn::Ident>();
    attribute.path().is_ident("cfg") && condition.is_ok_and(|it| it == "test")
}

fn is_result_of_string(segment: &syn::PathSegment) -> bool {
    let syn::PathArguments::AngleBracketed(generics) = &segment.arguments else {
        return false;
    };
    let error = generics.args.iter().nth(1);
    segment.ident == "Result"
        && matches!(error, Some(syn::GenericArgument::Type(syn::Type::Path(it))) if it.path.is_ident("String"))
}

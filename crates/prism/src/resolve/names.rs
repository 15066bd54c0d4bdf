//! What each name stands for. A constant, a formula or a label is worked out when it is first used.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bestchance_lang::program::Parameter;
use bestchance_lang::{Diagnostic, Name, Source, Span, Type, listing, suggest};
use bestchance_solver::{Account, Budget};

use crate::Checked;
use crate::query::Nested;
use crate::request::Request;
use crate::syntax::ast::{BUILT_IN_LABELS, Constant, Definitions, Expr, Ident, ModelFile};
use crate::term::{Head, Term};

/// The new name for each old one.
pub type Renaming<'a> = HashMap<&'a str, &'a Ident>;

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub source: &'a Arc<Source>,
    /// The number of the renamed module that it is in, and the changes that make that.
    pub renaming: Option<(usize, &'a Renaming<'a>)>,
    pub may_read_next: bool,
}

impl<'a> Scope<'a> {
    pub fn of(source: &'a Arc<Source>) -> Self {
        Self { source, renaming: None, may_read_next: false }
    }

    /// `name` after the renaming, with the place of the new name if it has one.
    pub fn renamed<'n>(self, name: &'n Ident) -> &'n Ident
    where
        'a: 'n,
    {
        self.renaming.and_then(|(_, changes)| changes.get(&*name.name).copied()).unwrap_or(name)
    }
}

#[derive(Clone)]
enum Meaning<'a> {
    Constant(&'a Constant, &'a Arc<Source>),
    Formula(&'a Expr, &'a Arc<Source>),
    Property(&'a Expr, &'a Arc<Source>),
    /// A variable whose range is still to be worked out.
    Variable,
    Term(Term),
}

pub struct Names<'a> {
    pub model_source: &'a Arc<Source>,
    pub file: &'a ModelFile,
    pub parameters: Vec<Parameter>,
    /// The operators and filters so far, each after those within it.
    pub nested: Vec<Nested>,
    /// Levels of expressions that are being resolved.
    pub depth: usize,
    /// Whether any expression has been an enclosure.
    pub has_enclosures: bool,
    pub account: Account,
    /// The names that the properties file defines.
    of_properties: HashSet<Name>,
    /// Labels are here too, with their quotes.
    meanings: HashMap<Name, Meaning<'a>>,
    /// For a name, a renaming and whether next values may be read: its term, or `None` while that is
    /// being worked out.
    known: HashMap<(Name, Option<usize>, bool), Option<Term>>,
}

pub fn quoted(label: &str) -> Name {
    format!("\"{label}\"").into()
}

impl<'a> Names<'a> {
    pub fn new(
        source: &'a Arc<Source>,
        file: &'a ModelFile,
        request: &'a Request,
        budget: &Budget,
    ) -> Checked<Self> {
        let (own, (meanings, known)) = (&file.definitions, Default::default());
        let mut names = Self {
            model_source: source,
            file,
            parameters: Vec::new(),
            nested: Vec::new(),
            depth: 0,
            has_enclosures: false,
            account: budget.account(),
            of_properties: HashSet::new(),
            meanings,
            known,
        };
        BUILT_IN_LABELS.into_iter().for_each(|label| names.set_label(label, false.into()));
        let more = request.file.as_ref().map(|(source, file)| (source, &file.definitions));
        for (source, definitions) in [(source, own)].into_iter().chain(more) {
            names.define_all(source, definitions).map_err(|error| error.within(source))?;
        }
        for ((name, property), (source, _)) in request.references.iter().zip(more.iter().cycle()) {
            // A label of that name is a mistake, which the audit reports.
            if let Entry::Vacant(place) = names.meanings.entry(quoted(name)) {
                names.of_properties.insert(place.key().clone());
                place.insert(Meaning::Property(&property.formula, source));
            }
        }
        let all = [own].into_iter().chain(more.map(|it| it.1));
        let constants: Vec<_> = all.flat_map(|it| &it.constants).collect();
        let open = constants.iter().filter(|constant| constant.value.is_none());
        let mut given = HashMap::new();
        for setting in &request.constants {
            given.insert(&*setting.path, setting);
            let (name, open) = (&setting.path, open.clone().map(|it| &*it.name.name));
            let message = match names.meanings.get(&**name) {
                Some(Meaning::Constant(Constant { value: None, .. }, _)) => continue,
                Some(Meaning::Constant(..)) => {
                    format!("the constant `{name}` has its value in the model, and cannot be set")
                }
                _ => format!("this model has no constant `{name}`"),
            };
            return Err(Diagnostic::at(setting.span, message)
                .note(format!(
                    "the constants that it leaves open: {}",
                    listing(open.clone(), "and")
                ))
                .maybe_help(suggest(name, open))
                .within(&setting.value.source));
        }
        for Constant { name: Ident { name, .. }, ty, .. } in open {
            if let Some(setting) = given.get(&**name) {
                let value = setting.value.fit(ty, name)?;
                names
                    .meanings
                    .insert(name.clone(), Meaning::Term(Term::constant(value.clone(), ty.clone())));
                names.parameters.push(Parameter { name: name.clone(), ty: ty.clone(), value });
            }
        }
        Ok(names)
    }

    fn define_all(&mut self, source: &'a Arc<Source>, all: &'a Definitions) -> Checked<()> {
        for constant in &all.constants {
            self.define(&constant.name, Meaning::Constant(constant, source))?;
        }
        for (name, formula) in &all.formulas {
            self.define(name, Meaning::Formula(formula, source))?;
        }
        for (Ident { name, span }, label) in &all.labels {
            self.define(
                &Ident { name: quoted(name), span: *span },
                Meaning::Formula(label, source),
            )?;
        }
        Ok(())
    }

    fn define(&mut self, Ident { name, span }: &Ident, meaning: Meaning<'a>) -> Checked<()> {
        if let Meaning::Constant(_, source) | Meaning::Formula(_, source) = meaning
            && source != self.model_source
        {
            self.of_properties.insert(name.clone());
        }
        match self.meanings.insert(name.clone(), meaning) {
            None => Ok(()),
            Some(_) => Err(Diagnostic::at(*span, format!("`{name}` is defined twice"))),
        }
    }

    /// A term of the type `ty` that stands for `nested`.
    pub fn nest(&mut self, nested: Nested, ty: Type) -> Term {
        self.nested.push(nested);
        Term::new(Head::Nested(self.nested.len() - 1), Vec::new(), ty)
    }

    pub fn declare_variable(&mut self, name: &Ident) -> Checked<()> {
        self.define(name, Meaning::Variable)
    }

    pub fn set_variable(&mut self, name: &Name, term: Term) {
        self.meanings.insert(name.clone(), Meaning::Term(term));
    }

    pub fn set_label(&mut self, label: &str, term: Term) {
        self.set_variable(&quoted(label), term);
    }

    /// Fails unless the text of `scope` may use `name`. A model cannot use those of its properties file.
    pub fn check_defined(&self, name: &str, span: Span, scope: Scope) -> Checked<()> {
        if !self.meanings.contains_key(name) {
            return Err(self.unknown(name, span));
        } else if self.of_properties.contains(name) && scope.source == self.model_source {
            return Err(Diagnostic::at(
                span,
                format!("`{name}` is defined only in the properties file"),
            )
            .help("define it in the model"));
        }
        Ok(())
    }

    /// The place and the type of the variable `name`, as `scope` renames it.
    pub fn variable(&self, name: &Ident, scope: Scope) -> Checked<(usize, Type)> {
        let new = &scope.renamed(name).name;
        match self.meanings.get(new) {
            Some(Meaning::Term(term)) if let Head::Local(place) = term.head => {
                Ok((place, term.ty.clone()))
            }
            Some(_) => Err(Diagnostic::at(name.span, format!("`{new}` is not a variable"))),
            None => Err(self.unknown(new, name.span)),
        }
    }

    /// What a label stands for, or the name of a property.
    pub fn label(&mut self, label: &str, span: Span, scope: Scope<'a>) -> Checked<Term> {
        let name = Ident { name: quoted(label), span };
        let is_property = matches!(self.meanings.get(&name.name), Some(Meaning::Property(..)));
        if is_property {
            self.check_defined(&name.name, span, scope)?;
        }
        let term = self.term(&name, Scope::of(scope.source))?;
        if is_property { Ok(term) } else { super::expression::of_type(term, &Type::Bool, span) }
    }

    /// What `name` stands for in `scope`. A formula is written out before it is renamed.
    pub fn term(&mut self, name: &Ident, scope: Scope<'a>) -> Checked<Term> {
        let (span, is_formula) =
            (name.span, matches!(self.meanings.get(&name.name), Some(Meaning::Formula(..))));
        let name = &if is_formula { name } else { scope.renamed(name) }.name;
        let meaning = self.meanings.get(name).ok_or_else(|| self.unknown(name, span))?.clone();
        let (expr, inner) = match meaning {
            Meaning::Term(term) => return Ok(term),
            Meaning::Variable => {
                return Err(Diagnostic::at(
                    span,
                    format!("`{name}` is a variable, but this must be constant"),
                ));
            }
            Meaning::Constant(Constant { value: None, name, .. }, source) => {
                return Err(self.missing(name, source));
            }
            Meaning::Constant(Constant { value: Some(expr), .. }, source) => {
                (expr, Scope::of(source))
            }
            Meaning::Formula(expr, source) if is_formula => (expr, Scope { source, ..scope }),
            Meaning::Formula(expr, source) | Meaning::Property(expr, source) => {
                (expr, Scope::of(source))
            }
        };
        let key = (name.clone(), inner.renaming.map(|it| it.0), inner.may_read_next);
        if let Some(known) = self.known.get(&key) {
            return known
                .clone()
                .ok_or_else(|| Diagnostic::at(span, format!("`{name}` is defined by itself")));
        }
        self.known.insert(key.clone(), None);
        let term = match meaning {
            Meaning::Constant(constant, _) => self.constant(expr, &constant.ty, inner),
            _ => self.expr(expr, inner),
        };
        let term = term.map_err(|error| error.within(inner.source))?;
        self.known.insert(key, Some(term.clone()));
        Ok(term)
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        let is_label = |name: &str| name.starts_with('"');
        let mut alike: Vec<_> = self
            .meanings
            .keys()
            .map(|it| &**it)
            .filter(|it| is_label(it) == is_label(name))
            .collect();
        alike.sort_unstable();
        let (what, note) = match is_label(name) {
            true => ("label", Some(format!("the labels: {}", listing(alike.clone(), "and")))),
            false => ("variable, constant or formula", None),
        };
        let error = Diagnostic::at(span, format!("there is no {what} `{name}`"));
        let label = Some(quoted(name)).filter(|label| self.meanings.contains_key(label));
        let help = label.map(|label| format!("did you mean `{label}`?")).or(suggest(name, alike));
        note.into_iter().fold(error, Diagnostic::note).maybe_help(help)
    }

    /// Names `needed`, and the other constants of its `source` that have no value.
    fn missing(&self, needed: &Ident, source: &Arc<Source>) -> Diagnostic {
        let open = self.meanings.values().filter_map(|meaning| match meaning {
            Meaning::Constant(Constant { value: None, name, .. }, own) if *own == source => {
                Some(name)
            }
            _ => None,
        });
        let mut open: Vec<_> = open.collect();
        open.sort_by_key(|name| name.span.start);
        let names = listing(open.iter().map(|it| &*it.name), "and");
        let message = match open.len() {
            1 => format!("the constant {names} has no value"),
            _ => format!("the constants {names} have no values"),
        };
        let example: Vec<_> = open.iter().take(4).map(|it| format!("{}=...", it.name)).collect();
        let help = format!("add `--const {}`", example.join(","));
        Diagnostic::at(needed.span, message).help(help).within(source)
    }
}

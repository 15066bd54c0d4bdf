//! The mistakes that leave a model with some meaning, though hardly the one that its author had in
//! mind: a name that names nothing, or that comes twice. PRISM refuses them, whatever is asked.

use std::collections::HashSet;

use bestchance_lang::{Diagnostic, Name, suggest};

use super::modules::all_differ;
use super::names::{Names, Scope};
use crate::Checked;
use crate::model::{Model, ModelKind};
use crate::request::Request;
use crate::syntax::ast::{
    BUILT_IN_LABELS, Content, Definitions, Expr, ExprKind, Ident, ModelFile, System,
};

type NameSet<'a> = HashSet<&'a str>;

/// The names that a model defines.
pub struct Audit<'a> {
    file: &'a ModelFile,
    model: &'a Model,
    /// Those of its commands, and those that its `system` brings in.
    actions: NameSet<'a>,
    formulas: NameSet<'a>,
    /// Its constants and variables.
    values: NameSet<'a>,
}

fn name_set<'a>(all: impl IntoIterator<Item = &'a Ident>) -> NameSet<'a> {
    all.into_iter().map(|it| &*it.name).collect()
}

fn suggestion(name: &str, known: &NameSet) -> Option<String> {
    let mut known = Vec::from_iter(known.iter().copied());
    known.sort_unstable();
    suggest(name, known)
}

impl<'a> Audit<'a> {
    pub fn new(file: &'a ModelFile, model: &'a Model) -> Self {
        let commands = model.modules.iter().flat_map(|module| &module.commands);
        let mut actions: NameSet = commands.flat_map(|it| &it.actions).map(|it| &**it).collect();
        for system in file.system.iter().flat_map(|(whole, _)| whole.parts()) {
            if let System::Relabelled(_, steps) = system {
                actions.extend(name_set(steps.iter().flatten().flat_map(|(_, new)| new)));
            }
        }
        let mut values = name_set(file.definitions.constants.iter().map(|it| &it.name));
        values.extend(model.variables.iter().map(|it| &*it.field.name));
        let formulas = name_set(file.definitions.formulas.iter().map(|it| &it.0));
        Self { file, model, actions, formulas, values }
    }

    /// Fails at the first mistake in the model, or in the properties file of `request`.
    pub fn check(&self, names: &Names, request: &Request) -> Checked<()> {
        self.check_model(names).map_err(|error| error.within(names.model_source))?;
        if let Some((source, file)) = &request.file {
            let labels = [&self.file.definitions, &file.definitions].map(|it| &it.labels);
            let labels = labels.into_iter().flatten().map(|(name, _)| name);
            let properties = file.properties.iter().flat_map(|(name, _)| name);
            let checked = all_differ(properties.clone(), "property")
                .and_then(|()| all_differ(labels.chain(properties), "label or property"))
                .and_then(|()| check_definitions(&file.definitions, names, Scope::of(source)));
            checked.map_err(|error| error.within(source))?;
        }
        Ok(())
    }

    fn check_model(&self, names: &Names) -> Checked<()> {
        let (file, scope) = (self.file, Scope::of(names.model_source));
        check_definitions(&file.definitions, names, scope)?;
        file.exprs().try_for_each(|expr| check_names(expr, names, scope))?;
        self.model.variables.iter().try_for_each(|it| {
            check_spelling(&Ident { name: it.field.name.clone(), span: it.field.span })
        })?;
        self.changes().try_for_each(|change| self.check_change(change))?;
        for item in file.rewards.iter().flat_map(|it| &it.items) {
            self.check_actions(item.actions.iter().flatten())?;
        }
        for system in file.system.iter().flat_map(|(whole, _)| whole.parts()) {
            match system {
                System::Module(_) => {}
                System::Parallel(_, rest) => rest
                    .iter()
                    .try_for_each(|(shared, _)| self.check_actions(shared.iter().flatten()))?,
                System::Relabelled(_, steps) => steps
                    .iter()
                    .try_for_each(|step| self.check_actions(step.iter().map(|(old, _)| old)))?,
            }
        }
        self.check_players()
    }

    /// Fails unless `list` names actions, each once.
    fn check_actions<'n>(&self, mut list: impl Iterator<Item = &'n Ident> + Clone) -> Checked<()> {
        all_differ(list.clone(), "action")?;
        match list.find(|it| !self.actions.contains(&*it.name)) {
            Some(Ident { name, span }) => {
                Err(Diagnostic::at(*span, format!("no command has the action `{name}`"))
                    .maybe_help(suggestion(name, &self.actions)))
            }
            None => Ok(()),
        }
    }

    fn check_players(&self) -> Checked<()> {
        let players = &self.file.players;
        all_differ(players.iter().flat_map(|it| &it.modules), "module")?;
        let mut listed = players.iter().flat_map(|it| &it.actions);
        self.check_actions(listed.clone())?;
        let owned = self.model.modules.iter().filter(|module| module.player.is_some());
        let played: HashSet<&Name> =
            owned.flat_map(|it| &it.commands).flat_map(|it| it.actions.first()).collect();
        match listed.find(|it| self.model.kind == ModelKind::Csg && !played.contains(&it.name)) {
            Some(Ident { name, span }) => Err(Diagnostic::at(
                *span,
                format!("no player's module offers the action `{name}`"),
            )
            .help(
                "in a `csg`, a player has modules, and plays the first actions of their commands",
            )),
            None => Ok(()),
        }
    }

    /// The old and the new name of each change in a renamed module.
    fn changes(&self) -> impl Iterator<Item = &'a [Ident; 2]> {
        self.file.modules.iter().flat_map(|module| match &module.content {
            Content::Own(_) => &[][..],
            Content::Renamed(_, changes) => changes,
        })
    }

    fn check_change(&self, [old, new]: &[Ident; 2]) -> Checked<()> {
        let is_value = |it: &Ident| self.values.contains(&*it.name);
        let is_formula = |it: &Ident| self.formulas.contains(&*it.name);
        let (at, message) = match is_value(old) && !self.actions.contains(&*old.name) {
            _ if is_formula(old) => (old, "the formula `{}` cannot be renamed"),
            true if is_formula(new) => (new, "nothing can be renamed to the formula `{}`"),
            true if !is_value(new) => {
                let message = format!("the model has no variable or constant `{}`", new.name);
                let help = suggestion(&new.name, &self.values);
                return Err(Diagnostic::at(new.span, message).maybe_help(help));
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::at(at.span, message.replace("{}", &at.name))
            .note("formulas are written out before a module is renamed")
            .help("rename constants or variables, or write the second module out"))
    }

    /// Warns of the first renaming of a name that the model does not have. PRISM lets that pass.
    pub fn idle_change(&self) -> Option<Diagnostic> {
        let all = [&self.values, &self.actions, &self.formulas];
        let is_known = |name: &str| {
            all.iter().any(|it| it.contains(name)) || crate::syntax::FUNCTIONS.contains(&name)
        };
        let [Ident { name, span }, _] = self.changes().find(|[old, _]| !is_known(&old.name))?;
        let message = format!("the model has no `{name}`, so renaming it changes nothing");
        let help = suggestion(name, &(&self.values | &self.actions));
        Some(Diagnostic::at(*span, message).maybe_help(help).warning())
    }
}

/// Fails at a name that no expression could read.
fn check_spelling(Ident { name, span }: &Ident) -> Checked<()> {
    match &**name {
        "true" | "false" => Err(Diagnostic::at(*span, format!("`{name}` cannot be a name"))),
        _ => Ok(()),
    }
}

fn check_definitions(all: &Definitions, names: &Names, scope: Scope) -> Checked<()> {
    let mut defined =
        all.constants.iter().map(|it| &it.name).chain(all.formulas.iter().map(|it| &it.0));
    defined.try_for_each(check_spelling)?;
    let others = all.formulas.iter().chain(&all.labels).map(|(_, expr)| expr);
    let mut exprs = all.constants.iter().flat_map(|it| &it.value).chain(others);
    exprs.try_for_each(|expr| check_names(expr, names, scope))
}

/// Fails at a name in `expr` that is not defined for the text of `scope`.
fn check_names(expr: &Expr, names: &Names, scope: Scope) -> Checked<()> {
    let mut left = vec![expr];
    while let Some(Expr { kind, span }) = left.pop() {
        match kind {
            // No definition can hold an operator or a filter.
            ExprKind::Literal(..)
            | ExprKind::Quantitative(_)
            | ExprKind::Quantified(..)
            | ExprKind::Filter(_) => {}
            ExprKind::Name(name) | ExprKind::Next(name) => {
                names.check_defined(name, *span, scope)?
            }
            ExprKind::Label(label) if BUILT_IN_LABELS.contains(&&**label) => {}
            ExprKind::Label(label) => {
                names.check_defined(&super::names::quoted(label), *span, scope)?
            }
            ExprKind::Not(inner) | ExprKind::Negate(inner) => left.push(inner),
            ExprKind::Chain(first, rest) => {
                left.extend(rest.iter().rev().map(|(_, operand)| operand).chain([&**first]));
            }
            ExprKind::If(parts) => left.extend(parts.iter().rev()),
            ExprKind::Call(_, arguments) => left.extend(arguments.iter().rev()),
        }
    }
    Ok(())
}

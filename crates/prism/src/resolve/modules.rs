//! Variables, commands and players.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use bestchance_lang::program::Field;
use bestchance_lang::{Diagnostic, Name, Type, Value, admit, afford, limits, suggest};
use bestchance_solver::Account;

use super::compose;
use super::initial::Initial;
use super::names::{Names, Renaming, Scope};
use crate::model::{Command, Model, ModelKind, Module, Outcome, Update, Variable};
use crate::syntax::ast::{self, Body, Content, Ident, ModelFile};
use crate::term::{ANY, Head, Term};
use crate::{Checked, PARTS};

/// The model, and where it starts.
pub fn model<'a>(
    names: &mut Names<'a>,
    file: &'a ModelFile,
    index: &'a ModuleIndex<'a>,
) -> Checked<(Model, Initial)> {
    let top = Scope::of(names.model_source);
    all_differ(file.modules.iter().map(|module| &module.name), "module")?;
    let bodies = (0..file.modules.len()).map(|place| body(file, index, place, top));
    let bodies = bodies.collect::<Checked<Vec<_>>>()?;

    let mut declared: Vec<_> = file.globals.iter().map(|global| (global, top, None)).collect();
    for (module, &(body, scope)) in bodies.iter().enumerate() {
        for variable in &body.variables {
            if scope.renaming.is_some() && scope.renamed(&variable.name).name == variable.name.name
            {
                let message =
                    format!("this module must rename the variable `{}`", variable.name.name);
                return Err(Diagnostic::at(file.modules[module].name.span, message));
            }
            declared.push((variable, scope, Some(module)));
        }
        if let Some((variable, ..)) = declared.get(limits::FIELD_ITEMS) {
            let message = format!("the model has more than {} variables", limits::FIELD_ITEMS);
            return Err(Diagnostic::at(variable.name.span, message));
        }
    }
    declared
        .iter()
        .try_for_each(|(it, scope, _)| names.declare_variable(scope.renamed(&it.name)))?;
    let variables = declared
        .iter()
        .enumerate()
        .map(|(place, &(it, scope, _))| variable(names, it, place, scope));
    let (mut variables, values): (Vec<_>, Vec<_>) = variables.collect::<Checked<_>>()?;
    variables.iter().for_each(|it| names.set_variable(&it.field.name, it.term.clone()));
    let initial = match (&file.init, declared.iter().find_map(|it| it.0.init.as_ref())) {
        (None, _) => Initial::single(&variables, values),
        (Some(init), None) => Initial::such_that(names.typed(init, &Type::Bool, top)?, init.span),
        (Some(_), Some(own)) => {
            return Err(Diagnostic::at(
                own.span,
                "with `init ... endinit`, no variable has an `init` of its own",
            ));
        }
    };

    let homes: Vec<_> = declared.iter().map(|it| it.2).collect();
    let line_ends = top.source.text().match_indices('\n').map(|(end, _)| end).collect();
    let mut reader = Reader { names, file, homes: &homes, line_ends, parts: 0 };
    let modules =
        bodies.iter().enumerate().map(|(place, &(body, scope))| reader.module(place, body, scope));
    let mut modules = modules.collect::<Checked<Vec<_>>>()?;
    rank(&mut variables, &modules)?;
    let owners = assign_players(file, index, &mut modules)?;
    let transitions = compose::transitions(file, index, &modules, &variables)?;
    let players = file.players.iter().map(|player| player.name.name.clone()).collect();
    let (kind, parameters) = (file.kind, std::mem::take(&mut names.parameters));
    Ok((Model { kind, parameters, variables, modules, transitions, players, owners }, initial))
}

pub fn all_differ<'n>(all: impl Iterator<Item = &'n Ident>, what: &str) -> Checked<()> {
    let mut met = HashSet::new();
    match all.into_iter().find(|it| !met.insert(&it.name)) {
        Some(Ident { name, span }) => {
            Err(Diagnostic::at(*span, format!("the {what} `{name}` comes twice")))
        }
        None => Ok(()),
    }
}

/// The modules of a file by their names, and the renaming that makes each.
pub struct ModuleIndex<'a> {
    file: &'a ModelFile,
    places: HashMap<&'a str, usize>,
    /// The place of the module whose text each has, and all the changes from there on. Renamings are made in order.
    copies: Vec<(usize, Renaming<'a>)>,
}

impl<'a> ModuleIndex<'a> {
    pub fn new(file: &'a ModelFile, account: &mut Account) -> Checked<Self> {
        let places: HashMap<_, _> = file.modules.iter().map(|it| &*it.name.name).zip(0..).collect();
        let mut copies: Vec<(usize, Renaming)> = Vec::new();
        for (place, module) in file.modules.iter().enumerate() {
            let Content::Renamed(base, changes) = &module.content else {
                copies.push((place, Renaming::new()));
                continue;
            };
            let own: Renaming = changes.iter().map(|[old, new]| (&*old.name, new)).collect();
            let base = places.get(&*base.name).copied().unwrap_or(place);
            let Some((original, earlier)) = copies.get(base) else {
                copies.push((base, own));
                continue;
            };
            let again =
                |(&old, &new): (&&'a str, &&'a Ident)| (old, *own.get(&*new.name).unwrap_or(&new));
            let both =
                own.clone().into_iter().chain(earlier.iter().map(again)).collect::<Renaming>();
            afford(account, both.len() * 2 * size_of::<(&str, &Ident)>(), module.name.span)?;
            copies.push((*original, both));
        }
        Ok(Self { file, places, copies })
    }

    /// The place of the module `name`.
    pub fn find(&self, Ident { name, span }: &Ident) -> Checked<usize> {
        self.places.get(&**name).copied().ok_or_else(|| {
            let all = self.file.modules.iter().map(|module| &*module.name.name);
            Diagnostic::at(*span, format!("there is no module `{name}`"))
                .maybe_help(suggest(name, all))
        })
    }
}

/// The text of the module at `place`, and how it is to be read.
fn body<'a>(
    file: &'a ModelFile,
    index: &'a ModuleIndex<'a>,
    place: usize,
    top: Scope<'a>,
) -> Checked<(&'a Body, Scope<'a>)> {
    let (base, changes) = match &file.modules[place].content {
        Content::Own(body) => return Ok((body, top)),
        Content::Renamed(base, changes) => (base, changes),
    };
    all_differ(changes.iter().map(|[old, _]| old), "name")?;
    index.find(base)?;
    let (original, renaming) = &index.copies[place];
    match &file.modules[*original].content {
        Content::Own(body) => Ok((body, Scope { renaming: Some((place, renaming)), ..top })),
        Content::Renamed(..) => {
            Err(Diagnostic::at(base.span, "this module is a renamed one, and is not made yet")
                .help("put it before the module that renames it"))
        }
    }
}

/// The variable at `place`, and its first value.
fn variable<'a>(
    names: &mut Names<'a>,
    written: &ast::Variable,
    place: usize,
    scope: Scope<'a>,
) -> Checked<(Variable, Value)> {
    let range = match &written.range {
        None => (written.ty == Type::Bool).then_some((0, 1)),
        Some([low, high]) => {
            match (names.whole_constant(low, scope)?, names.whole_constant(high, scope)?) {
                (least, most) if least <= most => Some((least, most)),
                (least, most) => {
                    return Err(Diagnostic::at(
                        low.span.to(high.span),
                        format!("the range {least}..{most} is empty"),
                    ));
                }
            }
        }
    };
    let (Ident { name, span }, ty) = (scope.renamed(&written.name).clone(), written.ty.clone());
    let field = Field { name, span, ty: ty.clone(), length: None, shortest: None, range };
    let mut first = Value::Int(range.map_or(0, |(low, _)| low));
    if let Some(init) = &written.init {
        first = names.constant(init, &ty, scope)?.literal().cloned().unwrap_or(first);
        admit(&field, &first).map_err(|kind| kind.at(init.span))?;
    }
    let term = Term::local(place, ty).within(range.unwrap_or(ANY));
    Ok((Variable { field, term, rank: 0 }, first))
}

struct Reader<'r, 'a> {
    names: &'r mut Names<'a>,
    file: &'a ModelFile,
    /// The module of each variable, unless it is global.
    homes: &'r [Option<usize>],
    line_ends: Vec<usize>,
    /// The size of all commands so far.
    parts: usize,
}

impl<'a> Reader<'_, 'a> {
    fn module(&mut self, place: usize, body: &Body, scope: Scope<'a>) -> Checked<Module> {
        let line =
            |it: &ast::Command| 1 + self.line_ends.partition_point(|&end| end < it.span.start);
        let mut numbers: Vec<_> = body.commands.iter().map(line).collect();
        if !numbers.is_sorted_by(|a, b| a < b) {
            numbers = (1..=numbers.len()).collect();
        }
        let commands = body
            .commands
            .iter()
            .zip(numbers)
            .map(|(it, number)| self.command(it, number, place, scope));
        let commands = commands.collect::<Checked<_>>()?;
        Ok(Module { name: self.file.modules[place].name.name.clone(), commands, player: None })
    }

    fn typed(&mut self, expr: &ast::Expr, ty: &Type, scope: Scope<'a>) -> Checked<Term> {
        let term = self.names.typed(expr, ty, scope)?;
        self.parts += term.size;
        if self.parts > PARTS { Err(crate::too_large()) } else { Ok(term) }
    }

    fn command(
        &mut self,
        written: &ast::Command,
        number: usize,
        module: usize,
        scope: Scope<'a>,
    ) -> Checked<Rc<Command>> {
        let actions = actions(self.file, &written.actions, scope)?;
        let guard = self.typed(&written.guard, &Type::Bool, scope)?;
        let outcomes = written.outcomes.iter().map(|outcome| self.outcome(outcome, module, scope));
        let mut outcomes = outcomes.collect::<Checked<Vec<_>>>()?;
        // What cannot happen may well leave a range.
        let can_happen =
            |it: &Outcome| it.probability.literal().is_none_or(|it| !it.fraction().is_zero());
        if outcomes.iter().any(can_happen) {
            outcomes.retain(can_happen);
        }
        let ast::Command { span, outcomes_span, .. } = *written;
        Ok(Rc::new(Command { actions, guard, outcomes, span, outcomes_span, number }))
    }

    fn outcome(
        &mut self,
        written: &ast::Outcome,
        module: usize,
        scope: Scope<'a>,
    ) -> Checked<Outcome> {
        let (probability, is_rounded) = match &written.probability {
            Some(probability) => {
                let number = self.typed(probability, &Type::Fraction, scope)?;
                (number.approximated(probability.span), number.is_enclosure())
            }
            None => (Term::from(1i64).fraction(), false),
        };
        all_differ(written.updates.iter().map(|(name, _)| scope.renamed(name)), "variable")?;
        let updates = written.updates.iter().map(|(name, value)| {
            let (variable, ty) = self.names.variable(name, scope)?;
            if let Some(home) = self.homes[variable].filter(|&home| home != module) {
                let [own, home] = [module, home].map(|place| &self.file.modules[place].name.name);
                let variable = &scope.renamed(name).name;
                let message = format!(
                    "the module `{own}` cannot change `{variable}`, which belongs to `{home}`"
                );
                return Err(Diagnostic::at(name.span, message));
            }
            let scope = Scope { may_read_next: self.file.kind == ModelKind::Csg, ..scope };
            Ok(Update {
                variable,
                value: self.typed(value, &ty, scope)?,
                span: name.span.to(value.span),
            })
        });
        Ok(Outcome { probability, is_rounded, updates: updates.collect::<Checked<_>>()? })
    }
}

/// The actions of a command or a reward.
pub fn actions(file: &ModelFile, written: &[Ident], scope: Scope) -> Checked<Vec<Name>> {
    match written {
        [_, second, ..] if file.kind != ModelKind::Csg => {
            Err(Diagnostic::at(second.span, "only in a `csg` can there be several actions"))
        }
        _ => Ok(written.iter().map(|action| scope.renamed(action).name.clone()).collect()),
    }
}

/// Ranks each variable above those whose next values its updates read.
fn rank(variables: &mut [Variable], modules: &[Module]) -> Checked<()> {
    let outcomes = modules.iter().flat_map(|it| &it.commands).flat_map(|it| &it.outcomes);
    let (mut needs, mut met) = (Vec::new(), HashSet::new());
    for update in outcomes.flat_map(|outcome| &outcome.updates) {
        update.value.for_each_head(&mut |head| match *head {
            Head::Next(read) if met.insert((update.variable, read)) => needs.push((update, read)),
            _ => {}
        });
    }
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &(update, read) in &needs {
            if variables[read].rank == variables.len() {
                return Err(Diagnostic::at(
                    update.span,
                    "next values are defined by each other in a circle",
                ));
            } else if variables[update.variable].rank <= variables[read].rank {
                (variables[update.variable].rank, is_settled) = (variables[read].rank + 1, false);
            }
        }
    }
    Ok(())
}

/// Gives the modules their players, and finds those of the actions.
fn assign_players(
    file: &ModelFile,
    index: &ModuleIndex,
    modules: &mut [Module],
) -> Checked<HashMap<Name, usize>> {
    match (file.players.first(), file.kind.is_game()) {
        (Some(player), false) => {
            return Err(Diagnostic::at(player.name.span, "only an `smg` or a `csg` has players"));
        }
        (None, true) => return Err(Diagnostic::new("the game has no `player`")),
        _ => {}
    }
    all_differ(file.players.iter().map(|player| &player.name), "player")?;
    let mut owners = HashMap::new();
    let mut claim = |name: &Name, span, player| match owners.insert(name.clone(), player) {
        Some(other) if other != player => {
            Err(Diagnostic::at(span, format!("the action `{name}` belongs to two players")))
        }
        _ => Ok(()),
    };
    for (player, written) in file.players.iter().enumerate() {
        for name in &written.modules {
            let module = &mut modules[index.find(name)?];
            if module.player.replace(player).is_some_and(|other| other != player) {
                return Err(Diagnostic::at(
                    name.span,
                    format!("the module `{}` belongs to two players", name.name),
                ));
            }
            for command in module.commands.iter().filter(|_| file.kind == ModelKind::Csg) {
                let unlabelled = || {
                    Diagnostic::at(command.span, "in a `csg`, a player's command needs an action")
                };
                claim(command.actions.first().ok_or_else(unlabelled)?, command.span, player)?;
            }
        }
        written.actions.iter().try_for_each(|action| claim(&action.name, action.span, player))?;
    }
    for command in
        modules.iter().flat_map(|it| &it.commands).filter(|_| file.kind == ModelKind::Csg)
    {
        let mut players = HashSet::new();
        for action in &command.actions {
            let message = match owners.get(action) {
                Some(player) if players.insert(player) => continue,
                Some(_) => "this command has two actions of one player".to_owned(),
                None => format!("the action `{action}` belongs to no player"),
            };
            return Err(Diagnostic::at(command.span, message));
        }
    }
    Ok(owners)
}

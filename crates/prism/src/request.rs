//! What is asked about a model. It travels as settings, like the constants, so that whatever keeps,
//! saves or varies a game's settings does the same for a model's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use bestchance_lang::{
    Diagnostic, Given, GivenKind, Name, Program, Setting, Source, Span, Type, listing, suggest,
};
use bestchance_solver::{Account, Budget};

use crate::Checked;
use crate::syntax::ast::{
    BUILT_IN_LABELS, Content, Definitions, Ident, ModelFile, PropertiesFile, Property,
};
use crate::syntax::{self};

/// The path of the setting that gives the property. No parameter can have such a name.
pub const PROPERTY: &str = "--prop";
/// That of the one which gives the text of a properties file.
pub const PROPERTIES_FILE: &str = "--props";
/// Saved solutions hold the settings above and this one, but not the last.
const REVISED: &str = "--revised";
const EVERYWHERE: &str = "--everywhere";

fn setting(path: &str, source: Arc<Source>) -> Setting {
    let (kind, span) = (GivenKind::Text(source.text().to_owned()), whole(&source));
    Setting { path: path.to_owned(), span, value: Given { kind, source, span } }
}

fn whole(source: &Source) -> Span {
    Span::from(0..source.text().len())
}

/// The setting that asks for `text`: a property, or the name or number of one in a properties file.
pub fn property(text: &str) -> Setting {
    setting(PROPERTY, Source::argument(PROPERTY, text))
}

/// The setting that gives a properties file.
pub fn properties_file(source: Arc<Source>) -> Setting {
    setting(PROPERTIES_FILE, source)
}

/// The setting for a model that is only to be checked. Without a property, play then goes everywhere.
pub fn everywhere() -> Setting {
    setting(EVERYWHERE, Source::argument(EVERYWHERE, ""))
}

/// Whether a solution of `program` that was saved with `settings` may hold the values of another
/// reading of its model, so that they must not be believed.
pub fn is_outdated(program: &Program, settings: &[Setting]) -> bool {
    program.property.as_ref().is_some_and(|it| it.is_revised)
        && settings.iter().all(|it| it.path != REVISED)
}

/// The `settings` that `program` was loaded with, as they are saved: marked, if the solution would
/// otherwise count as [outdated](is_outdated).
pub fn settings_to_save(program: &Program, settings: &[Setting]) -> Vec<Setting> {
    let mark =
        is_outdated(program, settings).then(|| setting(REVISED, Source::argument(REVISED, "")));
    settings.iter().cloned().chain(mark).collect()
}

/// Whether `setting` gives a properties file.
pub fn is_properties_file(setting: &Setting) -> bool {
    setting.path == PROPERTIES_FILE
}

/// Whether `setting` is about the property, and so sets no constant.
pub fn is_about_property(setting: &Setting) -> bool {
    [PROPERTY, PROPERTIES_FILE, REVISED, EVERYWHERE].contains(&&*setting.path)
}

/// The text of the last setting of `path`.
fn text_of(path: &str, settings: &[Setting]) -> Option<Arc<Source>> {
    let given = &settings.iter().rfind(|setting| setting.path == path)?.value;
    Some(match &given.kind {
        GivenKind::Text(text) if text != given.source.text() => Source::argument(path, text),
        _ => given.source.clone(),
    })
}

fn file_among(
    settings: &[Setting],
    account: &mut Account,
) -> Checked<Option<(Arc<Source>, PropertiesFile)>> {
    let Some(source) = text_of(PROPERTIES_FILE, settings) else { return Ok(None) };
    let file =
        syntax::properties_file(source.text(), account).map_err(|error| error.within(&source))?;
    Ok(Some((source, file)))
}

fn on_one_line(source: &Source, span: Span) -> String {
    let lines = source.text()[span.start..span.end].lines();
    let code = lines.flat_map(|line| line.split("//").next());
    let words: Vec<_> = code.flat_map(str::split_whitespace).collect();
    words.join(" ").replace(char::is_control, "\u{fffd}")
}

/// If `settings` give a properties file, and pick nothing from it or a list such as `1,3`: the text of each of
/// those properties, and the setting that picks it.
pub fn properties(settings: &[Setting], budget: &Budget) -> Checked<Vec<(String, Setting)>> {
    let Some((source, file)) = file_among(settings, &mut budget.account())? else {
        return Ok(Vec::new());
    };
    let places = match text_of(PROPERTY, settings) {
        None => Vec::from_iter(0..file.properties.len()),
        Some(list) if is_list(list.text(), &file) => {
            let place = |item| {
                let mut ambiguity = None;
                let place = pick(&Source::argument(PROPERTY, item), &source, &file, &mut ambiguity);
                ambiguity.map_or(place, Err)
            };
            list.text().split(',').map(place).collect::<Checked<_>>()?
        }
        Some(_) => Vec::new(),
    };
    let each = places.into_iter().map(|place| {
        (on_one_line(&source, file.properties[place].1), property(&format!("#{}", place + 1)))
    });
    Ok(each.collect())
}

/// What a model leaves for its user to give.
#[derive(Clone, Debug)]
pub struct Blanks {
    /// The text of each property in the properties file.
    pub properties: Vec<String>,
    /// Whether such a file is given, even one that cannot be read.
    pub has_file: bool,
    /// The constants that have no value in the model or in that file.
    pub constants: Vec<(String, Type)>,
}

/// The blanks of `model`, and of any properties file among the `settings`.
pub fn blanks(model: &Source, settings: &[Setting], budget: &Budget) -> Checked<Blanks> {
    let mut account = budget.account();
    let model = syntax::model(model.text(), &mut account)?;
    let file = file_among(settings, &mut account).ok().flatten();
    let all = [&model.definitions].into_iter().chain(file.iter().map(|it| &it.1.definitions));
    let open = all.flat_map(|it| &it.constants).filter(|it| it.value.is_none());
    let listed = file
        .iter()
        .flat_map(|(source, file)| file.properties.iter().map(|it| on_one_line(source, it.1)));
    Ok(Blanks {
        properties: listed.collect(),
        has_file: settings.iter().any(is_properties_file),
        constants: open.map(|it| (it.name.name.to_string(), it.ty.clone())).collect(),
    })
}

pub(crate) struct Request<'a> {
    /// The property, the text that it is in, and its own text. A model that is only checked has none.
    pub property: Option<(Property, Arc<Source>, String)>,
    /// The properties file.
    pub file: Option<(Arc<Source>, PropertiesFile)>,
    /// Those of its named properties that the property refers to, directly or not.
    pub references: Vec<(Name, Property)>,
    pub constants: Vec<&'a Setting>,
    /// Whether the model is only to be checked.
    pub is_checked: bool,
    /// Says so if what picks the property is the name of one and the number of another.
    ambiguity: Option<Diagnostic>,
}

impl<'a> Request<'a> {
    pub fn read(
        model: &ModelFile,
        settings: &'a [Setting],
        account: &mut Account,
    ) -> Checked<Self> {
        let (file, mut ambiguity) = (file_among(settings, account)?, None);
        let is_checked = settings.iter().any(|setting| setting.path == EVERYWHERE);
        let defined = defined_names(model, file.as_ref().map(|it| &it.1.definitions));
        let place = match (text_of(PROPERTY, settings), &file) {
            (None, _) if is_checked => None,
            (Some(list), Some((_, file))) if is_list(list.text(), file) => {
                if !is_checked {
                    let message = "this needs one property, and not a list";
                    return Err(Diagnostic::at(whole(&list), message).within(&list));
                }
                None
            }
            (Some(wanted), Some((source, file)))
                if is_pick(wanted.text(), file, &model.definitions, &defined) =>
            {
                let place = pick(&wanted, source, file, &mut ambiguity)?;
                Some((source.clone(), file.properties[place].1))
            }
            (Some(own), _) => Some((own.clone(), whole(&own))),
            (None, Some((source, file))) if file.properties.len() == 1 => {
                Some((source.clone(), file.properties[0].1))
            }
            (None, Some((source, file))) => {
                let (name, count) = (source.name(), file.properties.len());
                return Err(Diagnostic::new(format!(
                    "`{name}` has {count} properties, and this needs one"
                ))
                .help("pick it by name or number, or write it out: `--prop 1`"));
            }
            (None, None) => {
                return Err(Diagnostic::new("a PRISM model needs a property")
                    .help("add one, as in `--prop 'Pmax=? [ F \"done\" ]'`, or a file of them with `--props`"));
            }
        };
        let parse = |source: &Arc<Source>, part: Span, account: &mut Account| {
            syntax::property(source.text(), part, &|name| defined.contains(name), account)
                .map_err(|error| error.within(source))
        };
        let (mut property, mut references) = (None, Vec::new());
        if let Some((source, part)) = place {
            let parsed = parse(&source, part, account)?;
            if let Some((own, file)) = &file {
                for (name, part) in
                    referred_to((&source, parsed.formula.span), (own, file), account)
                {
                    references.push((name, parse(own, part, account)?));
                }
            }
            let text = on_one_line(&source, parsed.formula.span);
            property = Some((parsed, source, text));
        }
        let constants = settings.iter().filter(|setting| !is_about_property(setting)).collect();
        Ok(Self { property, file, references, constants, is_checked, ambiguity })
    }

    /// Fails if what is asked can be read in two ways.
    pub fn check(&self) -> Checked<()> {
        let in_file = self.file.iter().flat_map(|(source, file)| {
            let referred = self.references.iter().map(|(_, it)| &it.ambiguity);
            [&file.ambiguity].into_iter().chain(referred).map(move |it| (source, it))
        });
        let in_property = self.property.iter().map(|(it, source, _)| (source, &it.ambiguity));
        let written =
            in_file.chain(in_property).flat_map(|(source, it)| Some(it.clone()?.within(source)));
        written.chain(self.ambiguity.clone()).next().map_or(Ok(()), Err)?;
        // Other settings are made in order, but PRISM's option has each constant once.
        let mut listed = self.constants.iter().filter(|it| it.value.source.name() == "--const");
        let mut met = HashSet::new();
        match listed.find(|it| !met.insert(&it.path)) {
            Some(Setting { path, span, value }) => {
                Err(Diagnostic::at(*span, format!("`--const` sets `{path}` twice"))
                    .within(&value.source))
            }
            None => Ok(()),
        }
    }
}

/// The place in `file` of the property that `text` names, with or without quotes.
fn named(text: &str, file: &PropertiesFile) -> Option<usize> {
    let name = text.trim().trim_matches('"');
    file.properties.iter().position(|(own, _)| own.as_ref().is_some_and(|it| *it.name == *name))
}

/// The name and the place of each property of a file that the text at `first` refers to, directly or not.
fn referred_to(
    first: (&Source, Span),
    (source, file): (&Source, &PropertiesFile),
    account: &mut Account,
) -> Vec<(Name, Span)> {
    let named = file.properties.iter().flat_map(|(name, part)| Some((&name.as_ref()?.name, *part)));
    let (mut unmet, mut found) = (HashMap::<_, _>::from_iter(named), Vec::new());
    let mut quoted = syntax::quoted_names(first.0.text(), first.1, account);
    while let Some(Ident { name, .. }) = quoted.pop() {
        if let Some(part) = unmet.remove(&name) {
            quoted.extend(syntax::quoted_names(source.text(), part, account));
            found.push((name, part));
        }
    }
    found
}

/// Whether `text` has no symbol that a formula would need.
fn is_bare(text: &str) -> bool {
    !text.contains(|letter| "[(<>=!&|+-*/^?,".contains(letter))
}

/// Whether `text` is meant to pick from `file`, and is no formula itself.
fn is_pick(
    text: &str,
    file: &PropertiesFile,
    model: &Definitions,
    defined: &HashSet<&str>,
) -> bool {
    let word = text.trim();
    let is_formula = defined.contains(word)
        || word.strip_prefix('"').and_then(|it| it.strip_suffix('"')).is_some_and(|label| {
            let labels = [model, &file.definitions].into_iter().flat_map(|it| &it.labels);
            labels.map(|it| &*it.0.name).chain(BUILT_IN_LABELS).any(|it| it == label)
        })
        || matches!(word, "true" | "false");
    named(text, file).is_some() || is_bare(text) && !is_formula
}

/// Whether `text` picks several properties from `file`.
fn is_list(text: &str, file: &PropertiesFile) -> bool {
    let is_item = |item| is_bare(item) || named(item, file).is_some();
    text.contains(',') && named(text, file).is_none() && text.split(',').all(is_item)
}

/// The place in `file` of the property that is `wanted`. `#2` is always a number and `"2"` always
/// a name. A bare `2` may be either, which is an `ambiguity` if it is both.
fn pick(
    wanted: &Arc<Source>,
    source: &Source,
    file: &PropertiesFile,
    ambiguity: &mut Option<Diagnostic>,
) -> Checked<usize> {
    let (text, all) = (wanted.text().trim(), &file.properties);
    let number = text.strip_prefix('#').unwrap_or(text).parse::<usize>().ok();
    let numbered = number.filter(|it| (1..=all.len()).contains(it)).map(|it| it - 1);
    let named = named(text, file).filter(|_| number.is_none() || !text.starts_with('#'));
    if named.zip(numbered).is_some_and(|(named, numbered)| named != numbered) {
        let message = format!("`{text}` is the name of one property, and the number of another");
        let help = format!(
            "write `--prop '\"{text}\"'` for the name, or `--prop '#{text}'` for the number"
        );
        *ambiguity = Some(Diagnostic::at(whole(wanted), message).help(help).within(wanted));
    }
    named.or(numbered).ok_or_else(|| {
        let name = text.trim_matches('"');
        let names = all.iter().flat_map(|(name, _)| name).map(|it| &*it.name);
        let note =
            format!("it has {}, and these names: {}", all.len(), listing(names.clone(), "and"));
        Diagnostic::at(whole(wanted), format!("`{}` has no property `{name}`", source.name()))
            .note(note)
            .maybe_help(suggest(name, names))
            .within(wanted)
    })
}

fn defined_names<'a>(model: &'a ModelFile, more: Option<&'a Definitions>) -> HashSet<&'a str> {
    let mut names: Vec<_> = model.globals.iter().map(|it| &it.name).collect();
    for definitions in [&model.definitions].into_iter().chain(more) {
        names.extend(definitions.constants.iter().map(|it| &it.name));
        names.extend(definitions.formulas.iter().map(|it| &it.0));
    }
    for module in &model.modules {
        match &module.content {
            Content::Own(body) => names.extend(body.variables.iter().map(|it| &it.name)),
            Content::Renamed(_, changes) => names.extend(changes.iter().map(|[_, new]| new)),
        }
    }
    names.into_iter().map(|ident| &*ident.name).collect()
}

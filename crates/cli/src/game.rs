//! The one way from GAME, its parameters and its property to a loaded game.

use std::path::{Path, PathBuf};

use bestchance_engine::{
    Axis, Budget, Diagnostic, Family, Loaded, OutputFile, Position, Program, Question, Setting,
    Source, is_built_in, prism, read_parameters, read_properties,
};
use clap::Args;

use crate::arguments::{Limits, has_extension};
use crate::habits::{ConstantRange, is_properties_name};

/// A game, as every command that studies one takes it.
#[derive(Clone, Debug, Args)]
pub struct Game {
    /// A built-in game's name, a rules file, a PRISM model, or a saved solution
    #[arg(value_name = "GAME")]
    pub path: PathBuf,
    /// For a PRISM model: a file of properties, as with --props
    #[arg(value_name = "PROPERTIES", conflicts_with = "props")]
    properties: Option<PathBuf>,
    #[command(flatten)]
    pub setup: Setup,
    /// For a PRISM model: the property, or its name or number in the file of --props
    #[arg(long, aliases = ["pf", "property"], value_name = "TEXT", allow_hyphen_values = true)]
    prop: Option<String>,
    /// For a PRISM model: a file of properties
    #[arg(long, value_name = "FILE")]
    props: Option<PathBuf>,
}

/// What every command that runs rules takes.
#[derive(Clone, Debug, Args)]
pub struct Setup {
    /// Set a parameter, such as opponent=2,2,10 or red.hp=90
    #[arg(short = 'p', value_name = "NAME=VALUE")]
    pub settings: Vec<String>,
    /// Set several, as PRISM does: N=3,p=0.7, or a range N=1:10 or p=0:0.1:1; -p wins
    #[arg(long = "const", alias = "constants", value_name = "NAME=VALUE,...")]
    constants: Vec<String>,
    /// Read parameters from a TOML or JSON file, or from standard input with -; -p wins
    #[arg(long, value_name = "FILE")]
    pub params: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
}

impl Setup {
    /// Fails if the parameters are to come from standard input, which has `other` things to give.
    pub fn leave_stdin_for(&self, other: &str) -> Result<(), Diagnostic> {
        match self.params.as_deref() == Some(Path::new("-")) {
            true => Err(Diagnostic::new(format!(
                "standard input cannot give both the parameters and {other}"
            ))
            .help("put the parameters in a file, or set them with `-p`")),
            false => Ok(()),
        }
    }

    /// The settings, in the order in which they are made.
    pub fn settings(&self, budget: &Budget) -> Result<Vec<Setting>, Diagnostic> {
        self.settings_with(false, budget)
    }

    /// The same. If constants can have ranges, each takes its first value.
    fn settings_with(&self, has_ranges: bool, budget: &Budget) -> Result<Vec<Setting>, Diagnostic> {
        let mut settings =
            self.params.as_deref().map_or(Ok(Vec::new()), |file| read_parameters(file, budget))?;
        for text in self.constants.iter().flat_map(|list| assignments(list)) {
            let range = ConstantRange::of(text).filter(|_| has_ranges);
            let first = range
                .map(|it| it.axis().map(|_| format!("{}={}", it.name, it.first)))
                .transpose()?;
            settings.push(Setting::parse("--const", first.as_deref().unwrap_or(text))?);
        }
        for text in &self.settings {
            settings.push(Setting::parse("-p", text)?);
        }
        Ok(settings)
    }
}

/// The parts of `list`. A comma divides it only before `name=`, so a value may be a list too.
fn assignments(list: &str) -> Vec<&str> {
    let mut ends = list.match_indices(',').map(|(comma, _)| comma).collect::<Vec<_>>();
    ends.retain(|comma| list[comma + 1..].split(',').next().is_some_and(|next| next.contains('=')));
    let starts = [0].into_iter().chain(ends.iter().map(|comma| comma + 1));
    let ends = ends.iter().copied().chain([list.len()]);
    let parts = starts.zip(ends).map(|(start, end)| list[start..end].trim());
    parts.filter(|part| !part.is_empty()).collect()
}

impl Game {
    /// The file of properties, and the property or the choice among them.
    fn properties(&self) -> (Option<&Path>, Option<&str>) {
        match (self.props.as_deref().or(self.properties.as_deref()), self.prop.as_deref()) {
            (None, Some(name)) if is_properties_name(name) => (Some(Path::new(name)), None),
            both => both,
        }
    }

    fn is_model(&self) -> bool {
        prism::is_model_name(&self.path.to_string_lossy()) || self.properties() != (None, None)
    }

    /// The constants that `--const` gives a range, unless `-p` sets them.
    pub fn ranges(&self) -> Result<Vec<Axis>, Diagnostic> {
        let Setup { settings, constants, .. } = &self.setup;
        let is_set =
            |name| settings.iter().any(|it| it.split('=').next().map(str::trim) == Some(name));
        let all = constants.iter().flat_map(|list| assignments(list)).flat_map(ConstantRange::of);
        all.filter(|it| self.is_model() && !is_set(it.name)).map(|it| it.axis()).collect()
    }

    /// The settings of the parameters, and of the property. A constant with a range has its first value.
    pub fn settings(&self, budget: &Budget) -> Result<Vec<Setting>, Diagnostic> {
        let is_rules = is_built_in(&self.path) || has_extension(Some(&self.path), "game");
        if let Some(stray) = self.properties.as_ref().filter(|_| is_rules) {
            return Err(Diagnostic::new(format!("unexpected argument `{}`", stray.display()))
                .note("only a PRISM model is followed by a file, which has its properties")
                .help("set a parameter as in `-p NAME=VALUE`"));
        }
        let mut settings = self.setup.settings_with(self.is_model(), budget)?;
        let (file, property) = self.properties();
        settings.extend(file.map(read_properties).transpose()?.map(prism::properties_file));
        settings.extend(property.map(prism::property));
        Ok(settings)
    }

    pub fn load(&self, budget: &Budget) -> Result<Loaded, Diagnostic> {
        if let Some(Axis { name, .. }) = self.ranges()?.first() {
            return Err(Diagnostic::new(format!("`{name}` has a range, and this needs one value"))
                .help("`solve`, `sweep` and `plot` take ranges"));
        }
        Loaded::new(&self.path, self.settings(budget)?, budget)
    }

    /// The game, to be checked. A model needs no property for that, and those of a file are all read.
    pub fn load_to_check(&self, budget: &Budget) -> Result<Loaded, Diagnostic> {
        let mut settings = self.settings(budget)?;
        let properties = prism::properties(&settings, budget)?;
        if !properties.is_empty() {
            let family = Family::new(&self.path, settings.clone(), budget)?;
            for (_, pick) in properties {
                family.load(&[pick], budget)?;
            }
        }
        settings.extend(self.is_model().then(prism::everywhere));
        Loaded::new(&self.path, settings, budget)
    }

    /// The files that are read beside GAME.
    pub fn other_inputs(&self) -> Vec<&Path> {
        let params = self.setup.params.as_deref().filter(|it| *it != Path::new("-"));
        params.into_iter().chain(self.properties().0).collect()
    }

    /// The place `file`, which must be none of this game's files. There is none for `-`.
    pub fn output(&self, file: Option<&Path>) -> Result<Option<OutputFile>, Diagnostic> {
        let file = file.filter(|it| *it != Path::new("-"));
        file.map(|file| OutputFile::new(file, &self.path, &self.other_inputs())).transpose()
    }
}

/// The question that `--at` asks, or else that of the start.
pub fn question(program: &Program, at: Option<&str>) -> Result<Question, Diagnostic> {
    Question::parse_or_start(program, at.map(|text| Source::argument("--at", text)))
}

/// The position of `question`, for play to begin at.
pub fn start(program: &Program, question: Question) -> Result<Position, Diagnostic> {
    if question.history.is_some() {
        return Err(Diagnostic::new("an export cannot begin within a round")
            .help(format!("give just the position: `{}`", program.show(&question.position))));
    }
    match question.seen.first() {
        None => Ok(question.position),
        Some((_, given)) => Err(Diagnostic::at(given.span, "an export cannot begin within a turn")
            .help(format!("give just the position: `{}`", program.show(&question.position)))
            .within(&given.source)),
    }
}

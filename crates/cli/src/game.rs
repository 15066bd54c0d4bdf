//! The one way from GAME, its parameters and its property to a loaded game.

use std::path::{Path, PathBuf};

use bestchance_engine::{
    Budget, Diagnostic, Family, Loaded, OutputFile, Position, Program, Question, Setting, Source,
    prism, read_parameters, read_properties,
};
use clap::Args;

use crate::arguments::Limits;

/// A game, as every command that studies one takes it.
#[derive(Clone, Debug, Args)]
pub struct Game {
    /// A built-in game's name, a rules file, a PRISM model, or a saved solution
    #[arg(value_name = "GAME")]
    pub path: PathBuf,
    #[command(flatten)]
    pub setup: Setup,
    /// For a PRISM model: the property, or its name or number in the file of --props
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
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
    /// Set several, as PRISM does: N=3,p=0.7; -p wins
    #[arg(long = "const", value_name = "NAME=VALUE,...")]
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
        let mut settings =
            self.params.as_deref().map_or(Ok(Vec::new()), |file| read_parameters(file, budget))?;
        for text in self.constants.iter().flat_map(|list| assignments(list)) {
            settings.push(Setting::parse("--const", text)?);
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
    /// The settings of the parameters, and of the property.
    pub fn settings(&self, budget: &Budget) -> Result<Vec<Setting>, Diagnostic> {
        let mut settings = self.setup.settings(budget)?;
        settings.extend(
            self.props.as_deref().map(read_properties).transpose()?.map(prism::properties_file),
        );
        settings.extend(self.prop.as_deref().map(prism::property));
        Ok(settings)
    }

    pub fn load(&self, budget: &Budget) -> Result<Loaded, Diagnostic> {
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
        let is_model = prism::is_model_name(&self.path.to_string_lossy()) || self.props.is_some();
        settings.extend(is_model.then(prism::everywhere));
        Loaded::new(&self.path, settings, budget)
    }

    /// The files that are read beside GAME.
    pub fn other_inputs(&self) -> Vec<&Path> {
        let params = self.setup.params.as_deref().filter(|it| *it != Path::new("-"));
        params.into_iter().chain(self.props.as_deref()).collect()
    }

    /// The game, to be loaded with further parameters.
    pub fn family(&self, budget: &Budget) -> Result<Family, Diagnostic> {
        Family::new(&self.path, self.settings(budget)?, budget)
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

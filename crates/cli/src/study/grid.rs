//! What `sweep` and `plot` share: the grid of parameters, and the output of a table with gaps.

use bestchance_engine::{
    Axis, Budget, Diagnostic, Failure, Family, Options, OutputFile, Setting, Source, Sweep,
    ValueTable, printable, with_separators,
};
use clap::Args;

use crate::game::Game;
use crate::output::{Output, deliver};
use crate::{grace, progress};

/// A game, and the parameters to vary.
#[derive(Debug, Args)]
pub struct ParameterGrid {
    /// Vary a parameter, as in armies=1..20, 'p=0..1 by 0.1' or n=2,4,8; at most twice
    #[arg(long, value_name = "NAME=VALUES")]
    over: Vec<String>,
    /// Answer for this position, in place of the start
    #[arg(long, value_name = "POSITION")]
    pub at: Option<String>,
    #[command(flatten)]
    pub game: Game,
}

impl ParameterGrid {
    /// That of the ranges among the constants of `game`.
    pub fn of_ranges(game: &Game, at: Option<&str>) -> Self {
        Self { over: Vec::new(), at: at.map(str::to_owned), game: game.clone() }
    }

    pub fn has_axes(&self) -> bool {
        !self.over.is_empty() || !self.game.ranges().is_ok_and(|ranges| ranges.is_empty())
    }

    /// The sweep, and its table.
    pub fn run(
        &self,
        options: Options,
        budget: &Budget,
    ) -> Result<(Sweep, ValueTable), Diagnostic> {
        self.run_with(self.game.settings(budget)?, options, budget)
    }

    /// The same, with these `settings` for the game.
    pub fn run_with(
        &self,
        settings: Vec<Setting>,
        options: Options,
        budget: &Budget,
    ) -> Result<(Sweep, ValueTable), Diagnostic> {
        let over = self.over.iter().map(|text| Axis::parse("--over", text));
        let mut axes = over.chain(self.game.ranges()?.into_iter().map(Ok));
        let (Some(x), y, None) = (axes.next(), axes.next(), axes.next()) else {
            return Err(Diagnostic::new("a sweep varies one parameter or two")
                .help("name each as in `--over armies=1..20`"));
        };
        let at = self.at.as_ref().map(|text| Source::argument("--at", text));
        let sweep = Sweep::new(
            Family::new(&self.game.path, settings, budget)?,
            (x?, y.transpose()?),
            at,
            options,
        )?;
        self.over.iter().try_for_each(|text| sweep.check_decimals("--over", text, budget))?;
        let cells = sweep.cells();
        progress::CELLS.add(0, cells);
        grace::extend();
        let table = sweep.run_promptly(budget, move || progress::CELLS.add(1, cells))?;
        Ok((sweep, table))
    }
}

/// The cell at `place`, such as `armies=7, zombies=true`.
pub fn cell_name(table: &ValueTable, place: usize) -> String {
    let each = table.coordinates(place).into_iter().map(|(name, value)| format!("{name}={value}"));
    printable(&each.collect::<Vec<_>>().join(", "))
}

/// Why each cell of `table` that has no answer has none, and then the first warning.
pub fn errors(table: &ValueTable) -> Vec<Diagnostic> {
    let each = table.cells.iter().enumerate().filter_map(|(place, cell)| {
        Some(
            cell.as_ref()
                .err()?
                .clone()
                .note(format!("in the sweep, at {}", cell_name(table, place))),
        )
    });
    let warning = table.cells.iter().flatten().find_map(|cell| cell.warning.as_deref());
    each.chain(warning.cloned()).collect()
}

/// The output for `table`, which reads as `text` and had these `errors`. The text goes to `file`, if
/// there is one, but after any error it replaces nothing.
pub fn output(
    file: Option<&OutputFile>,
    (table, text): (&ValueTable, String),
    mut errors: Vec<Diagnostic>,
) -> Result<Output, Failure> {
    let Some(file) = file.filter(|_| errors.iter().any(|error| !error.is_warning())) else {
        return Ok(Output { text: deliver(file, text)?, errors });
    };
    let (all, solved) = (table.cells.len(), table.cells.iter().flatten().count());
    let [all_text, solved_text] = [all, solved].map(|count| with_separators(count as u64));
    let warning = match solved {
        0 => file.write_incomplete("", "no cell has an answer"),
        _ if solved == all => file.write_incomplete(&text, "the target has no sure answer"),
        _ => file.write_incomplete(
            &text,
            &format!("only {solved_text} of the {all_text} cells could be solved"),
        ),
    };
    errors.insert(0, warning?);
    Ok(Output { text: String::new(), errors })
}

//! The commands, and the dispatch to each. Scripts rely on their names.

use std::path::PathBuf;
use std::time::Instant;

use bestchance_engine::results::{self, Checked, Games, Verified, timed_line};
use bestchance_engine::{BUILT_IN, Budget, BuiltIn, probe, verify};
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::arguments::Limits;
use crate::game::Game;
use crate::judge::Judge;
use crate::output::{Output, Stopped};
use crate::plain;
use crate::serve::Serve;
use crate::solve::Solve;
use crate::study::{Card, Compare, Dice, Export, Play, Plot, Simulate, Stats, Sweep};

/// The best chance to win a game of dice and choices, and how to play for it.
#[derive(Debug, Parser)]
#[command(name = "bestchance", version)]
#[command(after_help = "Example: bestchance solve conquest -p armies=50 -p opponent=20,20,20")]
pub enum Command {
    /// Give the value of a game, and of every move at its start
    #[command(after_help = "Example: bestchance solve last_throw --at 'throwing(3) die=5'")]
    Solve(Solve),
    /// Give the distribution of a roll of dice
    #[command(after_help = "Example: bestchance dice 4d6kh3 3d6 -o scores.svg")]
    Dice(Dice),
    /// Play a game with advice on every move, with real dice or rolled ones
    #[command(after_help = "Example: bestchance play pig -p target=30 --opponent --roll")]
    Play(Play),
    /// Give the chances to win, draw and lose, the expected length, and what is left at the end
    #[command(after_help = "Example: bestchance stats risk -p attackers=7 --of attacking")]
    Stats(Stats),
    /// Hold a strategy of your own, or random play, against the best one
    #[command(after_help = "Example: bestchance compare pig -p target=30 \
                            --strategy 'if pot < 20 { roll } else { hold }'")]
    Compare(Compare),
    /// Find a strategy that is short enough to remember, and what it loses
    #[command(after_help = "Example: bestchance card pig -p target=30 --size 3")]
    Card(Card),
    /// Play many games with a seed, and hold the result against the solved value
    #[command(after_help = "Example: bestchance simulate shut_the_box --games 1000 --seed 7")]
    Simulate(Simulate),
    /// Solve for each value of one or two parameters
    #[command(
        after_help = "Example: bestchance sweep conquest --over armies=10..25 --at-least 80%"
    )]
    Sweep(Sweep),
    /// Draw the value or the best move over two fields, or over parameters, as SVG
    #[command(
        after_help = "Example: bestchance plot pig -p target=30 -x me -y pot --show move -o pig.svg"
    )]
    Plot(Plot),
    /// Write the whole strategy as CSV or JSON Lines, or the game's tree for Gambit
    #[command(after_help = "Example: bestchance export shut_the_box -o strategy.csv")]
    Export(Export),
    /// Report mistakes in a game's rules, without solving it
    #[command(after_help = "Example: bestchance check my.game")]
    Check {
        #[command(flatten)]
        game: Game,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Check a saved solution against its rules, without trusting the solve that made it
    #[command(after_help = "Example: bestchance verify pig.solution")]
    Verify {
        /// A file that `solve --save` has written
        file: PathBuf,
        #[command(flatten)]
        limits: Limits,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// List the built-in games, or print the rules of one
    #[command(after_help = "Example: bestchance games conquest > my.game")]
    Games {
        /// The game whose rules to print
        name: Option<String>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Answer a contest problem, from standard input
    #[command(after_help = "Example: echo '10 {2, 2, 10}' | bestchance judge conquest")]
    Judge(Judge),
    /// Open a local web page, to write rules and see the best play
    #[command(after_help = "Example: bestchance serve --port 8080")]
    Serve(Serve),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Example: bestchance completions bash > bestchance.bash")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    pub fn wants_json(&self) -> bool {
        match self {
            Self::Solve(Solve { json, .. })
            | Self::Dice(Dice { json, .. })
            | Self::Stats(Stats { json, .. })
            | Self::Compare(Compare { json, .. })
            | Self::Card(Card { json, .. })
            | Self::Simulate(Simulate { json, .. })
            | Self::Sweep(Sweep { json, .. })
            | Self::Check { json, .. }
            | Self::Verify { json, .. }
            | Self::Games { json, .. } => *json,
            _ => false,
        }
    }

    pub fn limits(&self) -> Option<&Limits> {
        let game = match self {
            Self::Solve(Solve { game, .. })
            | Self::Play(Play { game, .. })
            | Self::Card(Card { game, .. })
            | Self::Export(Export { game, .. })
            | Self::Check { game, .. } => game,
            Self::Stats(Stats { profile, .. })
            | Self::Compare(Compare { profile, .. })
            | Self::Simulate(Simulate { profile, .. }) => &profile.game,
            Self::Sweep(Sweep { grid, .. }) | Self::Plot(Plot { grid, .. }) => &grid.game,
            Self::Judge(Judge { setup, .. }) => return Some(&setup.limits),
            Self::Verify { limits, .. } | Self::Dice(Dice { limits, .. }) => return Some(limits),
            Self::Games { .. } | Self::Serve(_) | Self::Completions { .. } => return None,
        };
        Some(&game.setup.limits)
    }

    /// Whether a signal to stop should let the command report what it has, and tidy up.
    pub fn stops_gracefully(&self) -> bool {
        let dies_at_once = matches!(self, Self::Play(_) | Self::Check { .. } | Self::Judge(_));
        self.limits().is_some() && !dies_at_once
    }
}

/// Runs `command`, and gives the output that it has not written itself.
pub fn run(command: &Command, budget: &Budget, started: Instant) -> Result<Output, Stopped> {
    Ok(Output::from(match command {
        Command::Solve(solve) => return solve.run(budget, started),
        Command::Sweep(sweep) => return Ok(sweep.run(budget, started)?),
        Command::Plot(plot) => return Ok(plot.run(budget)?),
        Command::Card(card) => return Ok(card.run(budget, started)?),
        Command::Play(play) => play.run(budget).map(|()| String::new())?,
        Command::Export(export) => export.run(budget).map(|()| String::new())?,
        Command::Dice(dice) => dice.run(budget, started)?,
        Command::Stats(stats) => stats.run(budget, started)?,
        Command::Compare(compare) => compare.run(budget, started)?,
        Command::Simulate(simulate) => simulate.run(budget, started)?,
        Command::Completions { shell } => completions(*shell),
        Command::Check { game, json } => {
            let program = game.load_to_check(budget)?.program;
            let probed = probe(&program, budget)?;
            if *json {
                timed_line(&Checked::from(probed), started)
            } else {
                plain::checked(&program, probed)
            }
        }
        Command::Verify { file, json, .. } => {
            let verified = verify(file, budget)?;
            if *json {
                timed_line(&Verified::from(verified), started)
            } else {
                plain::verified(file, &verified)
            }
        }
        Command::Games { name: None, json: false } => plain::games(BUILT_IN),
        Command::Games { name: None, json: true } => results::line(&Games::from(BUILT_IN)),
        Command::Games { name: Some(name), json: false } => BuiltIn::named(name)?.rules.to_owned(),
        Command::Games { name: Some(name), json: true } => {
            results::line(&Games::from(&[BuiltIn::named(name)?][..]))
        }
        Command::Judge(judge) => judge.run(budget)?,
        Command::Serve(serve) => serve.run().map(|()| String::new())?,
    }))
}

fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "bestchance", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

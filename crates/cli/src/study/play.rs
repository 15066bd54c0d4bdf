//! `bestchance play`: reads moves, rolls and commands, a line at a time.

mod adviser;
mod dealer;
mod input;
mod narrator;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Write};

use bestchance_engine::{
    BestPlay, Budget, Diagnostic, Failure, Names, Options, Player, Players, Seating, Session,
    printable,
};
use clap::Args;

use self::adviser::Adviser;
use self::dealer::Dealer;
use self::input::{Lines, entries};
use self::narrator::Narrator;
use crate::game::{Game, question};
use crate::output::written;
use crate::progress;

#[derive(Debug, Args)]
pub struct Play {
    /// Make the opponent's moves, as well as can be
    #[arg(long)]
    opponent: bool,
    /// Roll the dice, in place of asking how they fell
    #[arg(long)]
    roll: bool,
    /// The same seed gives the same rolls [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The side that you play: its name or label, first or second [default: first]
    #[arg(long, value_name = "NAME")]
    side: Option<String>,
    /// Begin at this position
    #[arg(long, value_name = "POSITION")]
    at: Option<String>,
    #[command(flatten)]
    pub game: Game,
}

/// What an entry asks for.
enum Order<'a> {
    Help,
    Outcomes(Option<&'a str>),
    Undo,
    Auto,
    At(&'a str),
    /// A move or a roll.
    Enter(&'a str),
}

/// Runs one game.
trait Host {
    /// What has happened since the last call, and what is waited for now.
    fn update(&mut self) -> String;
    fn is_over(&self) -> bool;
    /// Whether a move that is legal now has this name.
    fn has_move(&self, word: &str) -> bool;
    /// Gives the text to print.
    fn obey(&mut self, order: Order) -> Result<String, Failure>;
}

/// A game that is played through standard input and output.
struct Console {
    host: Box<dyn Host>,
    /// Whether a person is typing, who sees their own lines.
    is_typed: bool,
}

impl Play {
    pub fn run(&self, budget: &Budget) -> Result<(), Failure> {
        self.game.setup.leave_stdin_for("the moves")?;
        let loaded = self.game.load(budget)?;
        let program = loaded.program.clone();
        if self.opponent && program.players == Players::One {
            return Err(Diagnostic::new("this game has one player, and so no opponent").into());
        }
        let (start, names) = (question(&program, self.at.as_deref())?, Names::of(&program, budget));
        let user = self.side.as_ref().map_or(Ok(Player::First), |it| names.find(&program, it))?;
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let options = Options { precision: loaded.usual_precision(), ..Options::default() };
        let host: Box<dyn Host> = match loaded.best_play(options, budget)? {
            BestPlay::Secret(strategy) => Box::new(Dealer::new(*strategy, start, user, seed)?),
            BestPlay::Open(mut strategy) => {
                let (plays_opponent, rolls) = (self.opponent, self.roll);
                let seating = Seating { start: start.position, user, plays_opponent, rolls, seed };
                let session = Session::seeing(&mut strategy, seating, start.seen)?;
                Box::new(Adviser {
                    strategy: *strategy,
                    session,
                    narrator: Narrator::new(program, names, user),
                })
            }
        };
        Ok(written(Console { host, is_typed: io::stdin().is_terminal() }.read_entries())?)
    }
}

/// Shows `text` at once.
fn print_now(text: &str) -> io::Result<()> {
    progress::hide();
    let mut out = io::stdout();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

impl Console {
    fn read_entries(&mut self) -> io::Result<()> {
        if self.is_typed {
            print_now("Type `help` for the commands.\n")?;
        }
        print_now(&self.host.update())?;
        let mut lines = Lines::default();
        loop {
            // At the end, a person may still want to take a wrong entry back.
            if self.is_typed {
                print_now(if self.host.is_over() {
                    "\nPress Enter to leave, or type `undo`.\n> "
                } else {
                    "> "
                })?;
            }
            let goes_on = match lines.next() {
                None => return print_now(if self.is_typed { "\n" } else { "" }),
                Some(Ok(line)) => self.run_line(line.trim())?,
                Some(Err(unreadable)) => self.refuse(&unreadable),
            };
            if !goes_on {
                return Ok(());
            }
        }
    }

    /// Reports `error`, and tells whether to read on. Piped input may have no end, so it is dropped
    /// once it has run past the game's.
    fn refuse(&self, error: &Diagnostic) -> bool {
        progress::hide();
        let _ = writeln!(io::stderr(), "{error}");
        self.is_typed || !self.host.is_over()
    }

    /// Runs the entries on `line`, and tells whether to read another line.
    fn run_line(&mut self, line: &str) -> io::Result<bool> {
        let entries = match line {
            "" if self.is_typed => vec![if self.host.is_over() { ":quit" } else { ":auto" }],
            _ => entries(line),
        };
        for entry in entries {
            if !self.is_typed {
                print_now(&format!("> {}\n", printable(entry)))?;
            }
            progress::show();
            match self.run_entry(entry) {
                Ok(Some(text)) => print_now(&text)?,
                Ok(None) => return Ok(false),
                // The later entries on the line depend on this one, so they are dropped.
                Err(failure) => return Ok(self.refuse(&failure.diagnostic)),
            }
        }
        Ok(true)
    }

    /// Runs `entry`, and gives the text to print, or `None` if it ends the session.
    fn run_entry(&mut self, entry: &str) -> Result<Option<String>, Failure> {
        let (word, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        let command = if self.host.has_move(word) {
            String::new()
        } else {
            word.trim_start_matches(':').to_lowercase()
        };
        let order = match (&*command, rest.trim()) {
            ("quit" | "exit", "") => return Ok(None),
            ("help" | "?", "") => Order::Help,
            ("outcomes", name) => Order::Outcomes(Some(name).filter(|it| !it.is_empty())),
            ("undo", "") => Order::Undo,
            ("auto", "") => Order::Auto,
            ("at", text) => Order::At(text),
            _ => Order::Enter(entry),
        };
        self.host.obey(order).map(Some)
    }
}

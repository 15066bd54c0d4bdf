//! `bestchance play`: reads moves, rolls and commands, a line at a time.

mod input;
mod narrator;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Write};

use bestchance_engine::{
    Budget, Diagnostic, Failure, Names, Options, Player, Players, Prompt, Question, Seating,
    Session, Source, Strategy, printable,
};
use clap::Args;

use self::input::{Lines, entries};
use self::narrator::Narrator;
use crate::game::{Game, question};
use crate::output::written;
use crate::progress;

const HELP: &str = "\
Enter a move, such as `attack(stack=3)`, `attack 3` or `a 3`, or a roll, such as `6 6 5` or `665`. Or:
  auto             Play the best move, or roll, this once. On a terminal, Enter does the same.
  undo             Take back the last entry.
  outcomes [MOVE]  List what can come of a move, or of the roll or the moves that begin this turn.
  at POSITION      Go on from another position.
  quit             Stop.
A `;` divides several entries. If a move has the name of a command, write the command as `:undo`.
";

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

/// A session that is played through standard input and output.
struct Console {
    strategy: Strategy,
    session: Session,
    narrator: Narrator,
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
        let Question { position, seen } = question(&program, self.at.as_deref())?;
        let names = Names::of(&program, budget);
        let seating = Seating {
            start: position,
            user: self.side.as_ref().map_or(Ok(Player::First), |it| names.find(&program, it))?,
            plays_opponent: self.opponent,
            rolls: self.roll,
            seed: self.seed.unwrap_or_else(|| RandomState::new().hash_one(())),
        };
        let options = Options { precision: loaded.usual_precision(), ..Options::default() };
        let (mut strategy, narrator) =
            (loaded.strategy(options, budget)?, Narrator::new(program, names, seating.user));
        let session = Session::seeing(&mut strategy, seating, seen)?;
        let mut console =
            Console { strategy, session, narrator, is_typed: io::stdin().is_terminal() };
        Ok(written(console.read_entries())?)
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
        print_now(&self.narrator.update(&self.session))?;
        let mut lines = Lines::default();
        loop {
            // At the end, a person may still want to take a wrong entry back.
            if self.is_typed {
                print_now(if self.is_over() {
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

    fn is_over(&self) -> bool {
        matches!(self.session.prompt(), Prompt::Over(_))
    }

    /// Reports `error`, and tells whether to read on. Piped input may have no end, so it is dropped
    /// once it has run past the game's.
    fn refuse(&self, error: &Diagnostic) -> bool {
        progress::hide();
        let _ = writeln!(io::stderr(), "{error}");
        self.is_typed || !self.is_over()
    }

    /// Runs the entries on `line`, and tells whether to read another line.
    fn run_line(&mut self, line: &str) -> io::Result<bool> {
        let entries = match line {
            "" if self.is_typed => vec![if self.is_over() { ":quit" } else { ":auto" }],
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
        let Self { strategy, session, narrator, .. } = self;
        let (word, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        let is_move = matches!(session.prompt(), Prompt::Move { decision, .. }
            if decision.moves.iter().any(|each| each.name.split('(').next() == Some(word)));
        let command =
            if is_move { String::new() } else { word.trim_start_matches(':').to_lowercase() };
        match (&*command, rest.trim()) {
            ("quit" | "exit", "") => return Ok(None),
            ("help" | "?", "") => return Ok(Some(HELP.to_owned())),
            ("outcomes", name) => {
                let outcomes =
                    session.outcomes(strategy, Some(name).filter(|it| !it.is_empty()))?;
                return Ok(Some(narrator.outcomes(session, &outcomes)));
            }
            ("undo", "") if !session.undo() => {
                return Err(Diagnostic::new("there is nothing to undo").into());
            }
            ("undo", "") => {}
            ("auto", "") => session.enter_automatically(strategy)?,
            ("at", text) => {
                let place = Question::parse(strategy.program(), &Source::argument("at", text))?;
                session.jump(strategy, &place)?;
            }
            _ => session.enter(strategy, entry)?,
        }
        Ok(Some(narrator.update(session)))
    }
}

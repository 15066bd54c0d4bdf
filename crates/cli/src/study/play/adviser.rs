//! `play` for a game without secrets: advice at every move, with real dice or rolled ones.

use bestchance_engine::{Diagnostic, Failure, Prompt, Question, Session, Source, Strategy};

use super::narrator::Narrator;
use super::{Host, Order};

const HELP: &str = "\
Enter a move, such as `attack(stack=3)`, `attack 3` or `a 3`, or a roll, such as `6 6 5` or `665`. Or:
  auto             Play the best move, or roll, this once. On a terminal, Enter does the same.
  undo             Take back the last entry.
  outcomes [MOVE]  List what can come of a move, or of the roll or the moves that begin this turn.
  at POSITION      Go on from another position.
  quit             Stop.
A `;` divides several entries. If a move has the name of a command, write the command as `:undo`.
";

pub(super) struct Adviser {
    pub strategy: Strategy,
    pub session: Session,
    pub narrator: Narrator,
}

impl Host for Adviser {
    fn update(&mut self) -> String {
        self.narrator.update(&self.session)
    }

    fn is_over(&self) -> bool {
        matches!(self.session.prompt(), Prompt::Over(_))
    }

    fn has_move(&self, word: &str) -> bool {
        matches!(self.session.prompt(), Prompt::Move { decision, .. } if decision.has_move(word))
    }

    fn obey(&mut self, order: Order) -> Result<String, Failure> {
        let Self { strategy, session, narrator } = self;
        match order {
            Order::Help => return Ok(HELP.to_owned()),
            Order::Outcomes(name) => {
                let outcomes = session.outcomes(strategy, name)?;
                return Ok(narrator.outcomes(session, &outcomes));
            }
            Order::Undo if !session.undo() => {
                return Err(Diagnostic::new("there is nothing to undo").into());
            }
            Order::Undo => {}
            Order::Auto => session.enter_automatically(strategy)?,
            Order::At(text) => {
                let place = Question::parse(strategy.program(), &Source::argument("at", text))?;
                session.jump(strategy, &place)?;
            }
            Order::Enter(entry) => session.enter(strategy, entry)?,
        }
        Ok(self.update())
    }
}

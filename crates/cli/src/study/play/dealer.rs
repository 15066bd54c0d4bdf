//! `play` for a game with secrets: the solver deals, and plays the other side.

use bestchance_engine::wording::{sentence, spoken};
use bestchance_engine::{Deal, Diagnostic, Failure, Player, Question, SecretStrategy};

use super::narrator::own_heading;
use super::{Host, Order};
use crate::plain::{beliefs, move_table};

const HELP: &str = "\
Enter a move, such as `bid(n=1, f=3)` or `bid 1 3`. Or:
  auto  Draw a move from the best mix, this once. On a terminal, Enter does the same.
  undo  Take back your last move. The deal stays the same.
  quit  Stop.
A `;` divides several entries. If a move has the name of a command, write the command as `:undo`.
";

pub(super) struct Dealer {
    strategy: SecretStrategy,
    start: Question,
    user: Player,
    seed: u64,
    entries: Vec<Option<String>>,
    deal: Deal,
    /// How many of its lines have been told.
    told: usize,
}

impl Dealer {
    pub fn new(
        mut strategy: SecretStrategy,
        start: Question,
        user: Player,
        seed: u64,
    ) -> Result<Self, Failure> {
        let deal = strategy.deal(&start, user, seed, &[])?;
        Ok(Self { strategy, start, user, seed, entries: Vec::new(), deal, told: 0 })
    }

    /// Plays the game again with these `entries`, unless one is wrong.
    fn replay(&mut self, entries: Vec<Option<String>>) -> Result<(), Failure> {
        let deal = self.strategy.deal(&self.start, self.user, self.seed, &entries)?;
        if let Some(error) = deal.rejected {
            return Err(error.into());
        }
        (self.entries, self.deal) = (entries, deal);
        Ok(())
    }
}

impl Host for Dealer {
    fn update(&mut self) -> String {
        let (Deal { lines, decision, history, .. }, program) =
            (&self.deal, self.strategy.program());
        let fresh = lines.iter().skip(std::mem::replace(&mut self.told, lines.len()));
        let text = String::from_iter(fresh.map(|line| format!("{line}\n")));
        let Some(mut decision) = decision.clone() else { return text };
        decision.moves.iter_mut().for_each(|each| each.name = spoken(each));
        let heading =
            Vec::from_iter(["your move", history].into_iter().filter(|it| !it.is_empty()))
                .join(", ");
        let moves = move_table(program, &decision, own_heading(program), usize::MAX);
        format!("{text}\n{}:\n{moves}{}", sentence(&heading), beliefs(&decision))
    }

    fn is_over(&self) -> bool {
        self.deal.decision.is_none()
    }

    fn has_move(&self, word: &str) -> bool {
        self.deal.decision.as_ref().is_some_and(|it| it.has_move(word))
    }

    fn obey(&mut self, order: Order) -> Result<String, Failure> {
        let mut entries = self.entries.clone();
        match order {
            Order::Help => return Ok(HELP.to_owned()),
            Order::Outcomes(_) => {
                return Err(self.strategy.program().refusal_for_secrets("`outcomes`").into());
            }
            Order::At(_) => return Err(self.strategy.program().refusal_for_secrets("`at`").into()),
            Order::Undo => {
                _ = entries.pop().ok_or_else(|| Diagnostic::new("there is nothing to undo"))?
            }
            Order::Auto => entries.push(None),
            Order::Enter(text) => entries.push(Some(text.to_owned())),
        }
        self.replay(entries)?;
        Ok(self.update())
    }
}

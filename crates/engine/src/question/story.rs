//! Shows how play comes to a fault, or to a loop that scores.

use std::time::Duration;

use bestchance_compiler::Compiled;
use bestchance_lang::{Diagnostic, Fault};
use bestchance_platform::Instant;
use bestchance_solver::{Budget, Found, Halt, Kind, shortest_play};

use super::growth::with_separators;
use super::turn::Turn;

/// The effort spent on finding a shorter play than the one by which the solver came.
const SEARCH_POSITIONS: usize = 1_000_000;
const SEARCH_TIME: Duration = Duration::from_secs(1);
/// A longer play is shown by this many turns at each end.
const TURNS_AT_EACH_END: usize = 6;

pub(crate) struct Storyteller<'a> {
    pub game: &'a mut Compiled,
    pub budget: &'a Budget,
}

impl Storyteller<'_> {
    fn search(&mut self, from: &[u64], to: Option<&[u64]>) -> Found<Fault> {
        let budget = self.budget.until(Instant::now() + SEARCH_TIME);
        let mut found = shortest_play(self.game, from, to, SEARCH_POSITIONS, &budget);
        if let Found::Fault(play, _) | Found::Target(play) = &mut found {
            play.retain(|key| !self.game.is_afterstate(key));
        }
        found
    }

    /// The report on `fault`, at the end of `play`, or on one that a shorter play reaches.
    pub fn fault(&mut self, fault: Fault, play: &[&[u64]]) -> Diagnostic {
        match self.search(play[0], None) {
            Found::Fault(shorter, fault) => self.fault_after(fault, &shorter),
            _ => self.fault_after(fault, play),
        }
    }

    /// The report on `fault`, at the end of `play`.
    pub fn fault_after(&mut self, fault: Fault, play: &[impl AsRef<[u64]>]) -> Diagnostic {
        let program = self.game.program().clone();
        let last = play[play.len() - 1].as_ref();
        let (turn, described) = Turn::describe_fully(self.game, last, self.budget);
        // Of several faults in one turn, the way below leads to the one that has just been met.
        let fault = if let Err(Halt::Fault(own)) = described { own } else { fault };
        self.game.note_outgrown(&fault, last);
        let mut place = format!("at {}", program.show(&turn.position));
        let way = turn.way_to(turn.tape.end());
        if !way.is_empty() {
            place += &format!(", after {}", way.join(", "));
        }
        drop(turn);
        let report = Diagnostic::from(fault).within(&program.source).note(place);
        match play.len() {
            1 => report,
            _ => report.note(self.tell("a play that gets there:", play, false)),
        }
    }

    /// The report on a `round` that scores in its first turn, and that `play` leads near.
    pub fn scoring_loop(&mut self, play: &[&[u64]], round: &[Vec<u64>]) -> Diagnostic {
        let program = self.game.program().clone();
        let position = self.game.position(&round[0]);
        let message = format!("points can be scored for ever from {}", program.show(&position));
        let mut report =
            Diagnostic::at(program.rule(position.rule).span, message).within(&program.source).help(
                "endless play would have no total: make the loop end, as by a limit on the turns",
            );
        if play[0] != round[0] {
            report = report.note(match self.search(play[0], Some(&round[0])) {
                Found::Target(shorter) => self.tell("a play that gets there:", &shorter, false),
                _ => self.tell("a play that gets near:", play, false),
            });
        }
        report.note(self.tell("the loop:", round, true))
    }

    /// A line for each position of `play`, with the moves and rolls that lead on from it. They
    /// are ones that score, if there are such and `likes_points` is set.
    fn tell(&mut self, title: &str, play: &[impl AsRef<[u64]>], likes_points: bool) -> String {
        let mut lines = vec![title.to_owned()];
        let skipped = TURNS_AT_EACH_END..play.len().saturating_sub(TURNS_AT_EACH_END);
        let skipped = if skipped.len() > 1 { skipped } else { 0..0 };
        for (index, key) in play.iter().enumerate() {
            if !skipped.contains(&index) {
                lines.push(self.line(
                    key.as_ref(),
                    play.get(index + 1).map(AsRef::as_ref),
                    likes_points,
                ));
            } else if index == skipped.start {
                lines.push(format!(
                    "... {} more positions ...",
                    with_separators(skipped.len() as u64)
                ));
            }
        }
        lines.join("\n  ")
    }

    fn line(&mut self, key: &[u64], next: Option<&[u64]>, likes_points: bool) -> String {
        let position = self.game.program().show(&self.game.position(key));
        let Some(next) = next else { return position };
        let (turn, _) = Turn::describe_fully(self.game, key, self.budget);
        let leads_on =
            |&node: &_| turn.tape.kind(node).is_successor() && turn.tape.key(node) == next;
        let liked = if likes_points { turn.after_scoring() } else { Vec::new() };
        let Some(node) = liked.into_iter().chain(turn.tape.nodes()).find(leads_on) else {
            return position;
        };
        let mut way = turn.way_to(node);
        if turn.tape.kind(node) == Kind::Pass {
            way.push("the other player is to move".to_owned());
        }
        if way.is_empty() { position } else { format!("{position}: {}", way.join(", ")) }
    }
}

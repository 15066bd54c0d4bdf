//! `/api/play`: a game in progress. A request holds all that has been entered, so the server need
//! remember nothing, and an undo is a shorter list.

use bestchance_engine::results::Status;
use bestchance_engine::{
    Cause, Diagnostic, Failure, Names, Player, Question, Seating, Session, Strategy,
};
use serde::{Deserialize, Serialize};

use crate::context::{CachedSession, JobContext, Reuse};
use crate::describe;
use crate::job::{Job, question};
use crate::reply::{LogEntry, Mistake, Objective, Scene, ShownPrompt, log};
use crate::request::Entry;

/// The entries are limited because the session keeps a state for each, to undo to.
const MOST_ENTRIES: usize = 10_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Play {
    at: Option<String>,
    side: Option<String>,
    #[serde(default)]
    plays_opponent: bool,
    #[serde(default)]
    rolls: bool,
    #[serde(default)]
    seed: u64,
    #[serde(default)]
    entries: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    /// How many of the entries have been played.
    accepted: usize,
    /// What is wrong with the next entry, if there is one.
    rejected: Option<Mistake>,
    #[serde(flatten)]
    scene: Scene,
    prompt: ShownPrompt,
    events: Vec<LogEntry>,
    players: Vec<String>,
    #[serde(flatten)]
    objective: Objective,
}

impl Job for Play {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        Reuse::Always
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        if self.entries.len() > MOST_ENTRIES {
            let message = format!("a game may have {MOST_ENTRIES} entries");
            return Err(Diagnostic::new(message).into());
        }
        let budget = context.budget.clone();
        let cached = context.solution()?;
        let (strategy, latest) = (cached.strategy.open("`/api/play`")?, cached.played.take());
        let program = strategy.program().clone();
        let Question { position, seen, .. } = question(&program, self.at.as_deref())?;
        let names = Names::of(&program, &budget);
        let seating = Seating {
            start: position,
            user: self.side.as_ref().map_or(Ok(Player::First), |it| names.find(&program, it))?,
            plays_opponent: self.plays_opponent,
            rolls: self.rolls,
            seed: self.seed,
        };
        let latest = latest.filter(|it| it.seating == seating && it.at == self.at);
        let played = cached.played.insert(match latest {
            Some(played) => played,
            None => {
                let session = Session::seeing(strategy, seating.clone(), seen)?;
                CachedSession { seating, at: self.at, entries: Vec::new(), session }
            }
        });
        let rejected = match catch_up(played, strategy, &self.entries) {
            Err(failure) if failure.diagnostic.cause == Cause::Limit => return Err(failure),
            other => other.err().map(|failure| Mistake::from(*failure.diagnostic)),
        };
        let CachedSession { session, entries, .. } = played;
        Ok(Reply {
            status: Status::Ok,
            accepted: entries.len(),
            rejected,
            scene: Scene::of(&program, session),
            prompt: ShownPrompt::new(&program, session),
            events: log(&program, session),
            players: describe::players(&program, &names),
            objective: Objective::named(&program, &names),
        })
    }
}

/// Brings the session to `entries`: undoes those that differ, and enters the rest up to a wrong one.
fn catch_up(
    played: &mut CachedSession,
    strategy: &mut Strategy,
    entries: &[Entry],
) -> Result<(), Failure> {
    let shared = played.entries.iter().zip(entries).take_while(|(old, new)| old == new).count();
    played.entries.drain(shared..).for_each(|_| _ = played.session.undo());
    for entry in &entries[shared..] {
        match entry {
            Entry::Answer(Some(text)) => played.session.enter(strategy, text)?,
            Entry::Answer(None) => played.session.enter_automatically(strategy)?,
            Entry::Delegation { plays_opponent, rolls } => {
                played.session.delegate(strategy, *plays_opponent, *rolls)?
            }
        }
        played.entries.push(entry.clone());
    }
    Ok(())
}

//! A game in progress: what it waits for, and its log.

use bestchance_engine::{Event, Player, Players, Program, Prompt, Session};
use serde::Serialize;

use super::decision::Decision;
use super::value::Shown;

/// This many of the latest events are listed. Of earlier ones, only the mistakes are.
const MOST_EVENTS: usize = 2_000;

/// What a session waits for. Its values are the user's, as the scores and the reckoning are.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum ShownPrompt {
    Move {
        player: String,
        /// Such as "Your move".
        whose: String,
        seen: Vec<String>,
        #[serde(flatten)]
        decision: Decision,
    },
    Roll {
        whose: Option<String>,
        label: Option<String>,
        detail: Option<String>,
        roll: String,
        line: String,
        expected: String,
        choices: Vec<String>,
    },
    Paused,
    Over(Box<Reckoning>),
}

/// The result of a game, split into expectation, mistakes and luck.
#[derive(Serialize)]
pub struct Reckoning {
    result: String,
    expected: Shown,
    mistakes: Shown,
    opponent_mistakes: Shown,
    luck: Shown,
}

impl ShownPrompt {
    pub fn new(program: &Program, session: &Session) -> Self {
        let whose = |thing, player| session.names().whose(thing, player, session.user());
        match session.prompt() {
            Prompt::Move { player, decision, seen } => Self::Move {
                whose: whose(
                    if decision.chooser.is_some() { "hidden move" } else { "move" },
                    *player,
                ),
                seen: seen.clone(),
                player: player.name(program).to_owned(),
                decision: Decision::new(program, session.names(), decision, &|it| {
                    session.for_user(program, it)
                }),
            },
            Prompt::Roll { player, label, detail, text, line, expected, choices } => Self::Roll {
                whose: player.map(|it| whose("roll", it)),
                label: label.clone(),
                detail: detail.clone(),
                roll: text.clone(),
                line: line.clone(),
                expected: expected.clone(),
                choices: choices.clone(),
            },
            Prompt::Paused => Self::Paused,
            Prompt::Over(reckoning) => Self::Over(Box::new(Reckoning {
                result: reckoning.result.to_string(),
                expected: Shown::value(program, &reckoning.expected),
                mistakes: Shown::difference(program, &reckoning.mistakes),
                opponent_mistakes: Shown::difference(program, &reckoning.opponent_mistakes),
                luck: Shown::difference(program, &reckoning.luck),
            })),
        }
    }
}

/// A position of the game.
#[derive(Serialize)]
pub struct Scene {
    place: String,
    /// As the rules put it to the user.
    label: Option<String>,
    /// Whether the fields in `place` are as the opponent sees them.
    is_theirs: bool,
}

impl Scene {
    fn new(
        program: &Program,
        place: String,
        label: Option<&str>,
        [seated, user]: [Player; 2],
    ) -> Self {
        let is_theirs = program.players == Players::Two && seated != user;
        Self { place, label: label.map(str::to_owned), is_theirs }
    }

    /// The present one.
    pub fn of(program: &Program, session: &Session) -> Self {
        let (position, seated) = session.position();
        Self::new(program, program.show(position), session.label(), [seated, session.user()])
    }
}

/// An event, or a gap that stands for several.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum LogEntry {
    Turn(Scene),
    Move {
        player: String,
        subject: String,
        is_users: bool,
        name: String,
        words: String,
        cost: Option<Shown>,
        better: Option<String>,
    },
    Roll {
        whose: Option<String>,
        label: Option<String>,
        roll: String,
        result: String,
    },
    Score {
        gain: String,
        total: String,
    },
    Gap {
        events: usize,
    },
}

impl LogEntry {
    fn new(program: &Program, session: &Session, event: &Event) -> Self {
        let (names, user) = (session.names(), session.user());
        match event {
            Event::Turn { position, label, seated } => {
                Self::Turn(Scene::new(program, position.clone(), label.as_deref(), [*seated, user]))
            }
            Event::Move { player, name, words, mistake, .. } => Self::Move {
                player: player.name(program).to_owned(),
                subject: names.subject(*player, user).to_owned(),
                is_users: *player == user,
                name: name.clone(),
                words: words.clone(),
                cost: mistake.as_ref().map(|(cost, _)| Shown::difference(program, cost)),
                better: mistake.as_ref().map(|(_, better)| better.clone()),
            },
            Event::Roll { player, label, text, result, .. } => Self::Roll {
                whose: player.map(|it| names.whose("roll", it, user)),
                label: label.clone(),
                roll: text.clone(),
                result: result.clone(),
            },
            Event::Score { gain, total } => {
                Self::Score { gain: gain.to_string(), total: total.to_string() }
            }
        }
    }
}

/// The latest events, after each earlier mistake with its position. A gap stands for the rest.
pub fn log(program: &Program, session: &Session) -> Vec<LogEntry> {
    let events = session.events();
    let first_late = events.len().saturating_sub(MOST_EVENTS);
    let (mut lines, mut turn, mut unlisted) = (Vec::new(), 0, 0);
    for (place, each) in events.iter().enumerate() {
        if let Event::Turn { .. } = each {
            turn = place;
        }
        if place < first_late && !each.is_mistake() {
            continue;
        }
        for listed in [turn, place] {
            let Some(left_out) = listed.checked_sub(unlisted) else { continue };
            if left_out > 0 {
                lines.push(LogEntry::Gap { events: left_out });
            }
            lines.push(LogEntry::new(program, session, &events[listed]));
            unlisted = listed + 1;
        }
    }
    lines
}

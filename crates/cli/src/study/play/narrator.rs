//! Puts a game in progress into words.

use std::sync::Arc;

use bestchance_engine::wording::{difference, percentage, sentence, short, spoken, value_heading};
use bestchance_engine::{
    Bounds, Event, Figure, Fraction, Measure, Names, Next, Outcome, Player, Players, Program,
    Prompt, Reckoning, Session, with_separators,
};

use crate::plain::{move_table, table, without_empty_columns};

/// The most rolls that are listed for one outcome.
const MOST_WAYS: usize = 3;
/// The most events that are printed after one entry, apart from mistakes.
const MOST_EVENTS: usize = 200;

pub(super) struct Narrator {
    program: Arc<Program>,
    names: Names,
    user: Player,
    /// How many events have been told.
    told: usize,
    /// Whether the position of this turn has been shown.
    is_placed: bool,
}

/// The heading of a column of the user's own values.
pub(super) fn own_heading(program: &Program) -> String {
    match (&program.players, program.objective.measure) {
        (Players::One, _) => value_heading(program),
        (_, Measure::Chance) => "Your chance".to_owned(),
        (_, Measure::Score) => "Your score".to_owned(),
    }
}

impl Narrator {
    pub fn new(program: Arc<Program>, names: Names, user: Player) -> Self {
        Self { program, names, user, told: 0, is_placed: false }
    }

    fn name(&self, player: Player) -> &str {
        match self.program.players {
            Players::Sides(_) => self.names.player(player),
            _ if player == self.user => "you",
            _ => "the opponent",
        }
    }

    fn whose(&self, thing: &str, player: Player) -> String {
        sentence(&self.names.whose(thing, player, self.user))
    }

    /// `player` as the subject of `verb`.
    fn does(&self, player: Player, verb: &str) -> String {
        let ending = if player == self.user { "" } else { "s" };
        sentence(&format!("{} {verb}{ending}", self.names.subject(player, self.user)))
    }

    /// What has happened since the last call, and what the session waits for now.
    pub fn update(&mut self, session: &Session) -> String {
        let fresh = session.events().get(self.told..).unwrap_or_default();
        self.is_placed &= session.events().len() >= self.told
            && !fresh.iter().any(|event| matches!(event, Event::Turn { .. }));
        self.told = session.events().len();
        let lines = Vec::from_iter(fresh.iter().filter_map(|it| Some((it, self.event(it)?))));
        let (early, late) = lines.split_at(lines.len().saturating_sub(MOST_EVENTS));
        // A mistake counts in the reckoning, so it is told however much follows it.
        let mistakes = Vec::from_iter(early.iter().filter(|(event, _)| event.is_mistake()));
        let mut text = String::from_iter(mistakes.iter().map(|(_, line)| &**line));
        match early.len() - mistakes.len() {
            0 => {}
            1 => text += "... 1 more line ...\n",
            skipped => text += &format!("... {} more lines ...\n", with_separators(skipped as u64)),
        }
        text.extend(late.iter().map(|(_, line)| &**line));
        text + &self.prompt(session)
    }

    fn event(&self, event: &Event) -> Option<String> {
        Some(match event {
            Event::Move { player, words: name, mistake: Some((cost, best)), .. } => {
                let made = match *player == self.user {
                    true => name.clone(),
                    false => format!("{} {name}, which", self.does(*player, "play")),
                };
                let cost = difference(&self.program, cost);
                format!("{made} gives up {cost}: {best} was best.\n")
            }
            Event::Move { player, words: name, is_entered: false, .. } => {
                format!("{} {name}.\n", self.does(*player, "play"))
            }
            Event::Roll { player, label, text, result, is_entered: false } => {
                let roll = label.clone().unwrap_or_else(|| format!("`{text}`"));
                match player {
                    Some(it) => {
                        format!("{}, {roll}: {result}\n", self.whose("roll", *it))
                    }
                    None => format!("{}: {result}\n", sentence(&roll)),
                }
            }
            Event::Score { gain, total } => format!("You score {gain}, for a total of {total}.\n"),
            _ => return None,
        })
    }

    /// The position, from the user's side if the rules have a label for it.
    fn scene(&self, session: &Session) -> String {
        let (position, seated) = session.position();
        let is_theirs = self.program.players == Players::Two && seated != self.user;
        let view = if is_theirs { ", as the opponent sees it" } else { "" };
        match session.label() {
            Some(label) => format!("\n{label}\n"),
            None => format!("\nAt {}{view}.\n", self.program.show(position)),
        }
    }

    fn prompt(&mut self, session: &Session) -> String {
        let is_placed = std::mem::replace(&mut self.is_placed, true);
        let scene = if is_placed { String::new() } else { self.scene(session) };
        let (program, position) = (&self.program, self.program.show(session.position().0));
        match session.prompt() {
            Prompt::Move { player, decision, seen } => {
                let thing = if decision.chooser.is_some() { "hidden move" } else { "move" };
                let whose = self.whose(thing, *player);
                let seen = if seen.is_empty() {
                    String::new()
                } else {
                    format!(", with {}", seen.join("; "))
                };
                let mut decision = decision.clone();
                for each in &mut decision.moves {
                    each.name = spoken(each);
                    each.bounds = session.for_user(program, &each.bounds);
                }
                let table = move_table(program, &decision, own_heading(program), usize::MAX);
                format!("{scene}{whose}{seen}:\n{table}")
            }
            Prompt::Roll { player, label, detail, text, line, expected, .. } => {
                let whose = player.map(|it| self.whose("roll", it) + ". ");
                let roll = match label {
                    Some(label) => label.clone(),
                    None if line == text => format!("`{text}`"),
                    None => format!("`{text}` in `{line}`"),
                };
                let detail = detail.as_ref().map(|it| format!("{it}\n")).unwrap_or_default();
                format!("{scene}{detail}{}Enter {roll}: {expected}\n", whose.unwrap_or_default())
            }
            Prompt::Paused => {
                format!("\nPlay has come to {position}, and may never end. `auto` goes on.\n")
            }
            Prompt::Over(reckoning) => self.reckoning(reckoning),
        }
    }

    /// The end of a game that pays `payoff` to `player`.
    fn result(&self, payoff: &Fraction, player: Player) -> String {
        match (self.program.objective.measure, &self.program.players) {
            (Measure::Score, _) => "the end".to_owned(),
            (_, Players::One) if payoff.is_int() => {
                ["a loss", "a win"][usize::from(payoff.is_one())].to_owned()
            }
            _ if payoff.is_int() => {
                match self.name(if payoff.is_one() { player } else { player.other() }) {
                    "you" if self.program.players == Players::Two => "you win".to_owned(),
                    name => format!("{name} wins"),
                }
            }
            _ if self.program.grades_draws() => {
                format!("a draw, worth {payoff} to {}", self.name(player))
            }
            _ => "a draw".to_owned(),
        }
    }

    fn reckoning(&self, reckoning: &Reckoning) -> String {
        let (program, is_alone) = (&self.program, self.program.players == Players::One);
        let result = match program.objective.measure {
            Measure::Score => format!("a score of {}", reckoning.result),
            Measure::Chance => self.result(&reckoning.result, self.user),
        };
        let amount = |bounds: &Bounds| difference(program, bounds);
        let is_bad = reckoning.luck.upper() < 0.0;
        let mut rows = vec![
            ["Expected at the start".to_owned(), short(program, &reckoning.expected)],
            ["Lost by mistakes".to_owned(), amount(&reckoning.mistakes)],
            ["Gained from the opponent's".to_owned(), amount(&reckoning.opponent_mistakes)],
            match is_bad {
                true => ["Lost by bad luck".to_owned(), amount(&reckoning.luck.negated())],
                false => ["Gained by luck".to_owned(), amount(&reckoning.luck)],
            },
            ["Result".to_owned(), short(program, &Figure::exactly(&reckoning.result).bounds)],
        ];
        if is_alone {
            rows.remove(2);
        }
        let whose =
            if is_alone { String::new() } else { format!(" For {}:", self.name(self.user)) };
        format!("\nThe game is over: {result}.{whose}\n{}", table(&rows, "  "))
    }

    pub fn outcomes(&self, session: &Session, outcomes: &[Outcome]) -> String {
        let headings =
            ["Move", "Against", "Chance", "Exactly", "When", "Scores", "Then", "To move"];
        let mut rows = vec![headings.map(str::to_owned).to_vec()];
        rows.extend(outcomes.iter().map(|Outcome { played, reply, chance, ways, score, next }| {
            let (then, movers) = match next {
                Next::End(payoff) => (self.result(payoff, session.position().1), String::new()),
                Next::Play { place, .. } if self.program.players == Players::One => {
                    (place.clone(), String::new())
                }
                Next::Play { place, movers } => (
                    place.clone(),
                    movers.iter().map(|&it| self.name(it)).collect::<Vec<_>>().join(" and "),
                ),
            };
            let more = if ways.len() > MOST_WAYS { ", ..." } else { "" };
            vec![
                played.clone().unwrap_or_default(),
                reply.clone().unwrap_or_default(),
                percentage(&Figure::exactly(chance).bounds),
                chance.to_string(),
                ways[..ways.len().min(MOST_WAYS)].join(", ") + more,
                if score.is_zero() { String::new() } else { score.to_string() },
                then,
                movers,
            ]
        }));
        table(&without_empty_columns(rows), "  ")
    }
}

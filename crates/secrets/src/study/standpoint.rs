//! What one side knows: how that is written, and how it is found from a text.

use std::collections::BTreeSet;
use std::rc::Rc;

use bestchance_lang::program::{Players, Position};
use bestchance_lang::{Collection, Diagnostic, Source, listing};
use bestchance_solver::Side;
use foldhash::HashSet;

use crate::game::label::{Label, LabelId, Sort};
use crate::game::scene::{Infoset, ViewId};
use crate::game::spot::Spot;
use crate::game::trail::side_name;
use crate::{Solution, Stop};

/// Words that only make a history read well.
const FILLERS: [&str; 5] = ["holding", "seeing", "after", "then", "and"];

/// All that one side knows, at some point of a round.
#[derive(Clone, Debug)]
pub struct Standpoint {
    pub(crate) round: usize,
    pub(crate) spot: Rc<Spot>,
    /// Whose it is, as the seats were when the round began.
    pub side: Side,
    pub(crate) view: ViewId,
}

/// The first decisions of a game.
pub struct Opening {
    /// Some that no public move comes before.
    pub decisions: Vec<Standpoint>,
    /// Whether there are others.
    pub has_more: bool,
    /// Whether nothing is seen before them, and each side has at most one.
    pub is_straight: bool,
}

/// The words and numbers of `text`, without the names before a `=`.
fn words(text: &str) -> Vec<String> {
    let is_part = |letter: char| letter.is_alphanumeric() || "_-/.'=".contains(letter);
    let joined = Vec::from_iter(text.split('=').map(str::trim)).join("=");
    let each = joined.split(|it| !is_part(it)).filter_map(|word| word.rsplit('=').next());
    each.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// How many of the `typed` words spell `label`, if the first ones do. A bag or a set may come in any order.
fn spelled(label: &Label, typed: &[String]) -> Option<usize> {
    let mut own = words(&label.text);
    let mut typed = typed.get(..own.len())?.to_vec();
    if let [(_, _, ty)] = &label.values[..]
        && matches!(ty.collection(), Some(Collection::Bag | Collection::Set))
    {
        own.sort();
        typed.sort();
    }
    (own == typed).then_some(own.len())
}

impl Standpoint {
    fn at_start(round: usize, side: Side) -> Self {
        Self { round, spot: Spot::root(), side, view: 0 }
    }
}

impl Solution {
    pub(crate) fn infoset(&self, at: &Standpoint) -> Option<&Infoset> {
        self.round(at.round).scene(&at.spot).outlook(at.side).infoset(at.view)
    }

    /// The position at which the round of `at` began.
    pub fn origin(&self, at: &Standpoint) -> &Position {
        &self.positions[at.round]
    }

    /// The legal moves at `at`, where its side decides.
    pub fn moves(&self, at: &Standpoint) -> Vec<&Label> {
        self.infoset(at)
            .iter()
            .flat_map(|it| &it.moves)
            .map(|it| self.states.labels.get(*it))
            .collect()
    }

    /// What the side has seen and done in this round, such as "holding 2, after check, bet".
    pub fn history(&self, at: &Standpoint) -> String {
        let (mut parts, mut is_after) = (Vec::new(), false);
        for id in self.round(at.round).known(&at.spot, at.side, at.view) {
            let Label { sort, text, is_held, .. } = self.states.labels.get(id);
            let filler = match sort {
                Sort::Sealed(_) => continue,
                Sort::Private if *is_held => "holding ",
                Sort::Private => "seeing ",
                _ if is_after => "",
                _ => "after ",
            };
            is_after = *sort != Sort::Private;
            parts.push(format!("{filler}{text}"));
        }
        parts.join(", ")
    }

    /// `at` as a question names it: the round unless that is the first, the side, and its history.
    pub fn place(&self, at: &Standpoint) -> String {
        let (program, origin) = (self.program(), self.origin(at));
        let side = if program.players == Players::One { "" } else { side_name(program, at.side) };
        let history = self.history(at);
        let rest =
            Vec::from_iter([side, &history].into_iter().filter(|it| !it.is_empty())).join(", ");
        match (*origin == program.starts[0], rest.is_empty()) {
            (_, true) => program.show(origin),
            (true, _) => rest,
            _ => format!("{}: {rest}", program.show(origin)),
        }
    }

    /// What the side of `at` may see or do next. There is no label on the way to a new round, or for a sealed move.
    fn onward(&self, at: &Standpoint) -> Vec<(Option<LabelId>, Standpoint)> {
        let Some(round) = &self.rounds[at.round] else { return Vec::new() };
        let (scene, own) = (round.scene(&at.spot), at.side as usize);
        let views = (0..).zip(&scene.outlooks[own].views).filter_map(|(view, it)| {
            let label = it.after.filter(|(before, _)| *before == at.view)?.1;
            let public = scene.sequels.iter().position(|it| it.label == label).and_then(|place| {
                let hand = scene.sequels[place].views[own].iter().position(|it| *it == view)?;
                Some(Standpoint {
                    spot: round.after(&at.spot, place),
                    view: hand as ViewId,
                    ..at.clone()
                })
            });
            let is_sealed = matches!(self.states.labels.get(label).sort, Sort::Sealed(_));
            Some((
                (!is_sealed).then_some(label),
                public.unwrap_or(Standpoint { view, ..at.clone() }),
            ))
        });
        let exits =
            scene.exits.iter().filter(|it| it.views[own] == at.view).map(|it| round.exit(it.place));
        let exits = BTreeSet::from_iter(exits).into_iter().map(|exit| {
            let (next, is_swapped) = self.values.edges[at.round][exit];
            (None, Standpoint::at_start(next, if is_swapped { at.side.other() } else { at.side }))
        });
        views.chain(exits).collect()
    }

    fn decides(&self, at: &Standpoint) -> bool {
        self.rounds[at.round].is_some() && self.infoset(at).is_some()
    }

    /// The sides that play, the first one first.
    fn sides(&self) -> Vec<Side> {
        let first = self.program().first_side();
        [first, first.other()][..if self.program().players == Players::One { 1 } else { 2 }]
            .to_vec()
    }

    /// Up to the `most` first decisions from `start`, which has been explored.
    pub fn opening(&self, start: &Position, most: usize) -> Result<Opening, Stop> {
        let (root, mut decisions, mut is_straight) = (self.root(start), Vec::new(), true);
        for side in self.sides() {
            let (mut left, mut met) =
                (vec![(false, Standpoint::at_start(root, side))], HashSet::default());
            let before = decisions.len();
            while let Some((has_seen, at)) = left.pop().filter(|_| decisions.len() <= most) {
                self.budget().check_time()?;
                // Spots of one scene have the same decisions, so one stands for all that have none.
                let is_new = met.insert((at.round, at.spot.scene, at.side, at.view));
                if self.decides(&at) {
                    is_straight &= !has_seen && decisions.len() == before;
                    decisions.extend((is_new || at.spot.scene != 0).then_some(at));
                } else if is_new {
                    let is_move =
                        |label| matches!(self.states.labels.get(label).sort, Sort::Move(_));
                    let next =
                        self.onward(&at).into_iter().rev().filter(|it| !it.0.is_some_and(is_move));
                    left.extend(next.map(|(label, next)| (has_seen || label.is_some(), next)));
                }
            }
        }
        let has_more = decisions.len() > most;
        decisions.truncate(most);
        Ok(Opening { decisions, has_more, is_straight })
    }

    /// The decision of each side that `history` can mean, from `start`, which has been explored. There is at least one.
    pub fn find(&self, start: &Position, history: &Source) -> Result<Vec<Standpoint>, Stop> {
        let (root, all) = (self.root(start), words(history.text()));
        let is_named =
            |side: &Side| all.first() == Some(&side_name(self.program(), *side).to_lowercase());
        let (sides, typed) = match self.sides().into_iter().find(is_named) {
            Some(side) => (vec![side], &all[1..]),
            None => (self.sides(), &all[..]),
        };
        let (mut found, mut furthest) = (Vec::new(), (0, Vec::new()));
        for side in sides {
            let mut own = self.readings(Standpoint::at_start(root, side), typed, &mut furthest)?;
            if own.len() > 1 {
                let places = Vec::from_iter(own.iter().map(|it| self.place(it)));
                let Some(exact) = places.iter().position(|it| it.ends_with(history.text())) else {
                    let error =
                        Diagnostic::new(format!("`{}` can mean several decisions", history.text()));
                    return Err(error
                        .note(format!("such as {}", listing(places.iter().map(|it| &**it), "or")))
                        .into());
                };
                own = vec![own.swap_remove(exact)];
            }
            found.append(&mut own);
        }
        if found.is_empty() {
            Err(self.unfound(history, typed, furthest).into())
        } else {
            Ok(found)
        }
    }

    /// The decisions that the `typed` words lead to from `start`. `furthest` has the most words that could be read,
    /// and where that was.
    fn readings(
        &self,
        start: Standpoint,
        typed: &[String],
        furthest: &mut (usize, Vec<Standpoint>),
    ) -> Result<Vec<Standpoint>, Stop> {
        let (mut left, mut met, mut found) = (vec![(0, start)], HashSet::default(), Vec::new());
        while let Some((read, at)) = left.pop() {
            self.budget().check_time()?;
            if !met.insert((read, at.round, at.spot.scene, at.spot.firsts, at.side, at.view)) {
                continue;
            }
            if read > furthest.0 {
                *furthest = (read, Vec::new());
            }
            furthest.1.extend((read == furthest.0).then(|| at.clone()));
            if read == typed.len() && self.decides(&at) {
                found.push(at);
                continue;
            }
            for (label, next) in self.onward(&at) {
                let length =
                    label.map_or(Some(0), |it| spelled(self.states.labels.get(it), &typed[read..]));
                left.extend(length.map(|length| (read + length, next)));
            }
            if typed.get(read).is_some_and(|word| FILLERS.contains(&&**word)) {
                left.push((read + 1, at));
            }
        }
        Ok(found)
    }

    fn unfound(
        &self,
        history: &Source,
        typed: &[String],
        (read, ends): (usize, Vec<Standpoint>),
    ) -> Diagnostic {
        let (program, text) = (self.program(), history.text());
        if let Some(at) = ends.iter().find(|it| self.rounds[it.round].is_none()) {
            return Diagnostic::new(format!("no secret is left at `{text}`"))
                .help(format!("ask about the position: `{}`", program.show(self.origin(at))));
        }
        let next = ends.iter().flat_map(|it| self.onward(it)).filter_map(|it| it.0);
        let next = BTreeSet::from_iter(next.map(|it| &*self.states.labels.get(it).text));
        let message = match typed.get(read) {
            Some(word) => format!("`{word}` cannot come at that point of `{text}`"),
            None => format!("there is no decision at `{text}`"),
        };
        let note = match next.is_empty() {
            true => "the game is over there".to_owned(),
            false => format!("what comes next is {}", listing(next, "or")),
        };
        let mut error = Diagnostic::new(message).note(note);
        if program.players != Players::One {
            let sides = listing(self.sides().into_iter().map(|it| side_name(program, it)), "or");
            error = error.note(format!("a history may begin with {sides}"));
        }
        error.help("list all that one side has seen and done, in order, up to a move of its own")
    }
}

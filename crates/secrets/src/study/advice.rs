//! The moves of a decision, with their mix and their values, and what the side should believe there.
//!
//! Values and beliefs are those against the other side's mix. Where that never comes, the other side is taken to have
//! made as few slips as possible, and to play its mix from then on.

use std::collections::BTreeMap;

use bestchance_lang::program::Position;
use bestchance_solver::{Account, Fraction, Limit, Side};

use super::standpoint::Standpoint;
use crate::game::label::Label;
use crate::game::scene::{History, Infoset};
use crate::game::trail::side_name;
use crate::solve::compose::counted_on;
use crate::solve::form::Form;
use crate::solve::scalar::{Interval, Proof};
use crate::{Ends, Solution, Stop};

/// A round with no more than these is cheap in fractions.
const FEW_ENTRIES: u64 = 500;

/// A decision. Values are those of its round, and count the points of the present turn and of later ones.
pub struct Advice {
    /// Each legal move, how often it is played, and its value with the best play after it.
    pub moves: Vec<(Label, f64, Ends)>,
    /// What may be so, and its chance, the likeliest first. It is empty if the side knows all that the rules name.
    pub beliefs: Vec<(String, Ends)>,
    /// Whether the other side's strategy ever comes here.
    pub is_expected: bool,
}

/// A decision, as a table of the whole strategy has it.
pub struct Row<'a> {
    /// Where it is.
    pub at: &'a Standpoint,
    /// The moves that are played, and how often.
    pub moves: Vec<(&'a Label, Fraction)>,
    /// Its value, if the other side's strategy ever comes here.
    pub value: Option<Ends>,
}

/// One side's best response to a plan of the other.
struct Response<S> {
    plan: Vec<S>,
    /// By sequence: with the exits at their lower ends, and at their upper ones if those differ.
    gains: Vec<Vec<S>>,
}

trait AnyResponse {
    /// The chance that the other side plays all of its `sequence`.
    fn reach(&self, sequence: u32) -> Ends;
    /// What the own `sequence` brings, times the chance that the other side and the dice allow it.
    fn gain(&self, sequence: usize) -> Ends;
}

impl<S: Proof> AnyResponse for Response<S> {
    fn reach(&self, sequence: u32) -> Ends {
        Side::BOTH.map(|side| self.plan[sequence as usize].end(side).max(Fraction::ZERO))
    }

    fn gain(&self, sequence: usize) -> Ends {
        Side::BOTH.map(|side| self.gains[side as usize % self.gains.len()][sequence].end(side))
    }
}

/// `above` over `below`, whose lower end is above 0.
fn quotient(above: &Ends, below: &Ends) -> Ends {
    Side::BOTH.map(|side| {
        let [a, b] = below.each_ref().map(|end| &above[side as usize] / end);
        if side == Side::Maximiser { a.min(b) } else { a.max(b) }
    })
}

fn sum<'a>(all: impl IntoIterator<Item = &'a Ends>) -> Ends {
    all.into_iter().fold(Ends::default(), |[lower, upper], it| [lower + &it[0], upper + &it[1]])
}

/// Advises one side in one round.
struct Adviser<'a> {
    solution: &'a Solution,
    round: usize,
    side: Side,
    form: Form,
    usual: Box<dyn AnyResponse>,
    is_exact: bool,
    _account: Account,
}

impl<'a> Adviser<'a> {
    fn new(
        solution: &'a Solution,
        round: usize,
        side: Side,
        is_exact: bool,
    ) -> Result<Self, Limit> {
        let (form, mut account) =
            (Form::new(solution.round(round), solution.budget())?, solution.budget().account());
        account.charge(2 * size_of::<Interval>() * form.sequences())?;
        // Fractions tell a sure result from a nearly sure one.
        let is_exact = is_exact || solution.round(round).size().entries <= FEW_ENTRIES;
        let usual = Box::new(Response::<Interval> { plan: Vec::new(), gains: Vec::new() });
        let adviser = Self { solution, round, side, form, usual, is_exact, _account: account };
        Ok(Self { usual: adviser.response(&[], is_exact), ..adviser })
    }

    /// The response to the other side's mix, with its `slips` played too. Those are in order.
    fn response(&self, slips: &[usize], is_exact: bool) -> Box<dyn AnyResponse> {
        if is_exact {
            Box::new(self.respond::<Fraction>(slips))
        } else {
            Box::new(self.respond::<Interval>(slips))
        }
    }

    fn respond<S: Proof>(&self, slips: &[usize]) -> Response<S> {
        let (mix, exits) = (
            self.solution.mix(self.round, self.side.other()),
            self.solution.values.exits(self.round),
        );
        let weight = |it: usize| {
            if slips.binary_search(&it).is_ok() { S::of_double(1.0) } else { mix.weight(it) }
        };
        let plan = self.form.tree(self.side.other()).plan(weight);
        let ends =
            &Side::BOTH[..if exits.iter().all(|[lower, upper]| lower == upper) { 1 } else { 2 }];
        let each = |end: &Side| {
            self.form.responses(&self.form.payoffs(self.side, &counted_on(&exits, *end)), &plan)
        };
        Response { gains: ends.iter().map(each).collect(), plan }
    }

    /// The other side's latest sequence in `member`.
    fn theirs(&self, at: &Standpoint, member: &History) -> u32 {
        let other = self.side.other();
        self.solution.round(self.round).sequence(&at.spot, other, member.views[other as usize])
    }

    /// The chance of each member, if the side itself plays to come here.
    fn masses(&self, response: &dyn AnyResponse, at: &Standpoint, infoset: &Infoset) -> Vec<Ends> {
        let each =
            |it: &History| response.reach(self.theirs(at, it)).map(|reach| reach * &it.chance);
        infoset.members.iter().map(each).collect()
    }

    /// The moves outside the other side's mix, on the ways to those members that need the fewest.
    fn slips(&self, at: &Standpoint, infoset: &Infoset) -> Vec<usize> {
        let other = self.side.other();
        let (forks, mix) = (&self.form.tree(other).forks, self.solution.mix(self.round, other));
        let parent = |&own: &usize| {
            (own > 0)
                .then(|| forks[forks.partition_point(|it| it.moves().end <= own)].parent as usize)
        };
        let ways = infoset.members.iter().map(|member| {
            let way = std::iter::successors(Some(self.theirs(at, member) as usize), parent);
            Vec::from_iter(way.filter(|it| *it > 0 && !mix.plays(*it)))
        });
        let ways = Vec::from_iter(ways);
        let fewest = ways.iter().map(Vec::len).min();
        let mut slips =
            Vec::from_iter(ways.into_iter().filter(|way| Some(way.len()) == fewest).flatten());
        slips.sort_unstable();
        slips
    }

    fn advise(&self, at: &Standpoint) -> Advice {
        let infoset = self.solution.infoset(at).expect("the side decides here");
        let slips = self.slips(at, infoset);
        let mut special = (!slips.is_empty()).then(|| self.response(&slips, self.is_exact));
        if sum(&self.masses(special.as_deref().unwrap_or(&*self.usual), at, infoset))[0].is_zero() {
            // The chance of coming here is too small for a double.
            special = Some(self.response(&slips, true));
        }
        let response = special.as_deref().unwrap_or(&*self.usual);
        let (masses, mix) =
            (self.masses(response, at, infoset), self.solution.mix(self.round, self.side));
        let (total, first) = (sum(&masses), at.spot.sequence(self.side, infoset.first) as usize);
        let moves = (first..).zip(self.solution.moves(at)).map(|(sequence, label)| {
            (
                label.clone(),
                mix.weight(sequence),
                self.within_range(quotient(&response.gain(sequence), &total)),
            )
        });
        let mut beliefs = Vec::<(String, Ends)>::new();
        let mut places = BTreeMap::new();
        for (state, mass) in
            self.solution.unknowns(infoset).into_iter().zip(&masses).filter(|it| !it.1[1].is_zero())
        {
            let place = *places.entry(state.clone()).or_insert(beliefs.len());
            beliefs.extend((place == beliefs.len()).then(|| (state, Ends::default())));
            beliefs[place].1 = sum([&beliefs[place].1, mass]);
        }
        beliefs.retain(|(state, _)| !state.is_empty());
        beliefs
            .iter_mut()
            .for_each(|(_, mass)| *mass = quotient(mass, &total).map(|it| it.min(Fraction::ONE)));
        // Chances that differ only by rounding keep the order of the rules.
        beliefs
            .sort_by_cached_key(|(_, [lower, _])| -(lower.to_f64().value() * 1e9).round() as i64);
        Advice { moves: moves.collect(), beliefs, is_expected: slips.is_empty() }
    }

    fn within_range(&self, ends: Ends) -> Ends {
        if self.solution.values.is_chance {
            ends.map(|it| it.clamp(Fraction::ZERO, Fraction::ONE))
        } else {
            ends
        }
    }

    fn row<'b>(&'b self, at: &'b Standpoint, infoset: &Infoset) -> Row<'b> {
        let (mix, first) = (
            self.solution.mix(self.round, self.side),
            at.spot.sequence(self.side, infoset.first) as usize,
        );
        let moves = (first..).zip(self.solution.moves(at)).filter(|it| mix.plays(it.0));
        let total = sum(&self.masses(&*self.usual, at, infoset));
        let value = (!total[0].is_zero()).then(|| {
            let gains =
                Vec::from_iter((first..first + infoset.moves.len()).map(|it| self.usual.gain(it)));
            let best =
                [0, 1].map(|end| self.side.best(gains.iter().map(|it| &it[end]), |it| *it).clone());
            self.within_range(quotient(&best, &total))
        });
        Row {
            at,
            moves: moves.map(|(sequence, label)| (label, mix.weight(sequence))).collect(),
            value,
        }
    }
}

impl Solution {
    /// The advice at each of `decisions`, whose rounds are solved. If it `is_exact`, so is its arithmetic.
    pub fn advise(&self, decisions: &[Standpoint], is_exact: bool) -> Result<Vec<Advice>, Stop> {
        let mut all = Vec::new();
        for alike in decisions.chunk_by(|a, b| (a.round, a.side) == (b.round, b.side)) {
            let adviser = Adviser::new(self, alike[0].round, alike[0].side, is_exact)?;
            all.extend(alike.iter().map(|at| adviser.advise(at)));
        }
        Ok(all)
    }

    /// Shows `visit` each decision that play can reach from `start`, which is solved, for as long as it says so.
    pub fn for_each_row(
        &self,
        start: &Position,
        is_exact: bool,
        visit: &mut dyn FnMut(Row) -> bool,
    ) -> Result<(), Stop> {
        let (root, first) = (self.root(start), self.program().first_side());
        let components = self.values.components([root].into_iter(), self.budget())?;
        let rounds = components.iter().rev().flat_map(|it| it.members.iter().rev().copied());
        for round in rounds.filter(|it| self.rounds[*it].is_some()) {
            for side in [first, first.other()] {
                let adviser = Adviser::new(self, round, side, is_exact)?;
                for (at, infoset) in self.decisions(round, side) {
                    self.budget().check_time()?;
                    if !visit(adviser.row(&at, infoset)) {
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }

    /// Every decision of `side` in a `round`, in the order of its forks.
    pub(crate) fn decisions(
        &self,
        round: usize,
        side: Side,
    ) -> impl Iterator<Item = (Standpoint, &Infoset)> {
        self.round(round).spots().flat_map(move |spot| {
            let infosets = self.round(round).scene(&spot).outlook(side).infosets.iter();
            infosets
                .map(move |it| (Standpoint { round, spot: spot.clone(), side, view: it.view }, it))
        })
    }

    /// For each member of `infoset`, those of its fields, named rolls and secret moves that not all members share.
    fn unknowns(&self, infoset: &Infoset) -> Vec<String> {
        let (states, program) = (&self.states, self.program());
        let facts = infoset.members.iter().map(|member| {
            let choice = states.choice(member.node);
            let position = &states.place(choice.place).position;
            let rule = program.rule(position.rule);
            let seen = program.decisions[choice.id.0]
                .seen_in_order()
                .into_iter()
                .map(|id| &rule.locals[id.0]);
            let named = rule.locals.iter().zip(&position.fields).chain(seen.zip(&choice.seen));
            let named = named
                .map(|(local, value)| format!("{}={}", local.name, value.show_briefly(&local.ty)));
            // The arguments of a secret move are among those, for as long as they are in scope.
            let mut facts = Vec::from_iter([format!("at {}", rule.name)].into_iter().chain(named));
            for label in choice.secrets.iter().map(|it| states.labels.get(*it)) {
                let is_named = |(name, value, ty): &(_, bestchance_lang::Value, _)| {
                    facts.contains(&format!("{name}={}", value.show_briefly(ty)))
                };
                let text = if label.values.iter().all(is_named) {
                    label.text.split('(').next().unwrap_or_default()
                } else {
                    &label.text
                };
                facts.push(format!(
                    "{} played {text}",
                    side_name(program, label.mover().expect("it is a move"))
                ));
            }
            facts
        });
        let facts = Vec::from_iter(facts);
        let shared = Vec::from_iter(
            facts[0].iter().filter(|fact| facts.iter().all(|own| own.contains(fact))),
        );
        let each = facts.iter().map(|own| {
            Vec::from_iter(own.iter().filter(|it| !shared.contains(it)).map(|it| &**it))
        });
        let texts = Vec::from_iter(each.map(|own| own.join(", ")));
        let has_any = texts.iter().any(|it| !it.is_empty());
        texts
            .into_iter()
            .map(|it| if has_any && it.is_empty() { "none of these".to_owned() } else { it })
            .collect()
    }
}

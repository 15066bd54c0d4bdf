//! Finds a strategy that is short enough for a card, and proves what it loses.
//!
//! For each kind of [choice], a [decision list](list) is [fitted](fit) to a sample of [visits]: first those of best play,
//! and then those of the best card so far. That only proposes cards. Each is scored by solving the game that it induces, and the
//! numbers of the best are then moved one at a time for as long as that gains.

mod choice;
mod fit;
mod list;
mod term;
mod threshold;
mod visits;

use std::collections::HashSet;
use std::sync::Arc;

use bestchance_lang::program::Players;
use bestchance_lang::{Cause, Diagnostic, Expression, Program, Question, Source};
use bestchance_solver::{Bounds, Side};

use self::choice::Choice;
use self::fit::{Fitted, Problem};
pub use self::list::CardTable;
use self::list::{List, Writer, numerals};
use self::term::Given;
use super::profile::{InducedGame, LoadedProfile};
use super::{Policy, StrategyProfile};
use crate::question::answer::Figure;
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::solution::Strategy;

/// The sizes that are tried if none is asked for, and the most that may be.
const USUAL_SIZES: [usize; 4] = [1, 2, 4, 8];
const MOST_SIZE: usize = 64;
/// How often the visits of a card are sampled, and the share that earlier samples then keep.
const RESAMPLES: usize = 2;
const EARLIER_SHARE: f64 = 0.3;
/// The cards that are scored after each fit, and for each number of the best one in the end.
const SCORED: usize = 4;
const SCORED_PER_NUMBER: usize = 8;
/// A large game has fewer scored: as many as have this many decisions together, but at least two at each step.
const SCORED_DECISIONS: usize = 1 << 20;
/// Best play that now and then errs, so that it comes to every decision.
const ERRING: &str = "if chance(1/16) { random }\nbest";

/// What card is wanted.
#[derive(Clone, Debug)]
pub struct CardRequest {
    /// Where play begins.
    pub start: Question,
    /// Whose card it is.
    pub player: Player,
    /// The most numbers in it. Without that, a few sizes are tried.
    pub size: Option<usize>,
    /// Expressions in the fields that it may use.
    pub expressions: Vec<Arc<Source>>,
    /// Names of moves whose choices are left to the best strategy.
    pub left_to_best: Vec<String>,
}

/// A short strategy.
#[derive(Clone, Debug)]
pub struct Card {
    /// Its text, in the language of strategies.
    pub strategy: String,
    /// The numerals in that.
    pub numbers: usize,
    /// Its tables again, for reading.
    pub tables: Vec<CardTable>,
    /// Its value against the best reply.
    pub value: Figure,
    /// How much worse that is than best play.
    pub loss: Figure,
}

/// What a search for cards has found.
#[derive(Clone, Debug)]
pub struct Cards {
    /// Each is longer and better than the one before. There is at least one, and just one if a size was asked for.
    pub cards: Vec<Card>,
    /// The value of best play.
    pub optimum: Figure,
    /// The moves whose choices the cards leave to the best strategy.
    pub left_to_best: Vec<String>,
    /// As in a [`Comparison`](super::Comparison).
    pub choices_matter: bool,
    /// The limit that cut the search short, if one did.
    pub limit: Option<Diagnostic>,
}

/// A list for each choice that has been met, and is not left to the best strategy.
type Lists = Vec<List>;

struct Search<'a> {
    strategy: &'a mut Strategy,
    request: &'a CardRequest,
    choices: Vec<Choice>,
    wanted: Vec<Option<usize>>,
    given: Vec<Given>,
    samples: usize,
    /// The most decisions that a sample has been drawn from.
    decisions: usize,
    tried: HashSet<String>,
    /// Random play, and the best card so far with its lists. The search goes on from that even while it is the worse.
    random: Option<Card>,
    best: Option<(Card, Lists)>,
    optimum: Option<Figure>,
}

impl Card {
    fn is_better_than(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|it| &it.loss.bounds);
        own.is_below(theirs) || !theirs.is_below(own) && self.numbers < other.numbers
    }

    fn is_costly(&self) -> bool {
        Bounds::of_doubles(0.0, 0.0).is_below(&self.loss.bounds)
    }
}

fn fitted(choices: &[Choice]) -> impl Iterator<Item = &Choice> {
    choices.iter().filter(|it| it.is_met())
}

fn problems(choices: &[Choice]) -> Vec<Problem<'_>> {
    let is_alone = |own: &Choice| choices.iter().filter(|it| it.rule == own.rule).count() == 1;
    fitted(choices).map(|choice| choice.problem(is_alone(choice))).collect()
}

/// The ways to take one list from the `beams` of each choice that cost least, within `size` numbers.
fn combinations(beams: &[Vec<Vec<Fitted>>], size: usize) -> Vec<Lists> {
    let mut all = vec![(0, 0.0, Lists::new())];
    for beams in beams {
        let lists = || {
            beams.iter().enumerate().flat_map(|(size, beam)| beam.iter().map(move |it| (size, it)))
        };
        let longer = all.iter().flat_map(|(numbers, cost, before)| {
            let fitting = lists().filter(move |it| numbers + it.0 <= size);
            fitting.map(move |(size, (own, list))| {
                (numbers + size, cost + own, [before, std::slice::from_ref(list)].concat())
            })
        });
        let (mut longer, mut counts) = (Vec::from_iter(longer), vec![0; size + 1]);
        longer.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        longer.retain(|it| {
            counts[it.0] += 1;
            counts[it.0] <= SCORED
        });
        all = longer;
    }
    all.into_iter().map(|it| it.2).collect()
}

/// The text of the `lists` for these `choices`, and its tables. Choices without a list are played at random.
fn write(
    program: &Program,
    choices: &[Choice],
    lists: &[List],
    is_frugal: bool,
) -> (String, Vec<CardTable>) {
    let mut prefix = "limits".to_owned();
    while program.source.text().contains(&prefix) {
        prefix.insert_str(0, "my_");
    }
    let is_baseline = lists.is_empty();
    let (mut writer, mut lists, mut lines) =
        (Writer::new(&prefix, is_frugal), lists.iter(), Vec::new());
    let kinds = Vec::from_iter(choices.chunk_by(|a, b| a.rule == b.rule));
    for own in &kinds {
        let (mut steps, mut last) = (Vec::new(), None);
        // A last `best` would also play the choices that are still to get their lists.
        let is_unfitted = is_baseline && own.iter().any(|it| !it.is_left);
        for choice in *own {
            match choice.is_met().then(|| lists.next()).flatten() {
                Some(list) => steps.extend(writer.lines(list, &choice.terms, &choice.texts)),
                None if choice.is_left && !is_unfitted => last = Some("best"),
                None => last = last.or(Some("random")),
            }
        }
        steps.extend(last.map(str::to_owned));
        match kinds.len() {
            1 => lines = steps,
            _ => {
                let indented = String::from_iter(steps.iter().map(|step| format!("    {step}\n")));
                lines.push(format!("at {} {{\n{indented}}}", program.rule(own[0].rule).name));
            }
        }
    }
    let text = [writer.constants, lines].concat().join("\n");
    (if text.is_empty() { "random".to_owned() } else { text }, writer.tables)
}

fn written(text: &str) -> Policy {
    Policy::Written(Source::argument("the card", text))
}

impl Search<'_> {
    fn profile(
        &mut self,
        policy: Policy,
        against: Option<Policy>,
    ) -> Result<LoadedProfile, Failure> {
        let CardRequest { start, player, .. } = self.request;
        LoadedProfile::new(
            self.strategy,
            &StrategyProfile { start: start.clone(), player: *player, policy, against },
        )
    }

    /// Adds the decisions of play by `text` to the samples.
    fn sample(&mut self, text: &str, against: Policy) -> Result<(), Failure> {
        let against = Some(against).filter(|_| self.strategy.program().players != Players::One);
        let profile = &mut self.profile(written(text), against)?;
        let induced = &mut InducedGame { strategy: self.strategy, profile };
        self.samples += 1;
        let (met, decisions) = visits::sample(induced, &self.wanted, self.samples)?;
        self.decisions = self.decisions.max(decisions);
        choice::add_sample(&mut self.choices, (induced, &mut self.given), &met, EARLIER_SHARE)
    }

    /// Values the card of these `lists`, or else random play, unless that has been done or it exceeds `size`. Tells whether
    /// it is the best so far, if it was valued.
    fn score(&mut self, lists: Option<Lists>, size: usize) -> Result<Option<bool>, Failure> {
        let (program, own) = (self.strategy.program(), lists.as_deref().unwrap_or_default());
        let mut texts = [false, true]
            .into_iter()
            .map(|is_frugal| write(program, &self.choices, own, is_frugal));
        let Some((text, tables)) =
            texts.find(|it| numerals(&it.0) <= size).filter(|it| self.tried.insert(it.0.clone()))
        else {
            return Ok(None);
        };
        let valued = self.profile(written(&text), None).and_then(|mut profile| {
            let mut induced = InducedGame { strategy: self.strategy, profile: &mut profile };
            induced.require_a_best_strategy()?;
            Ok((induced.value()?, profile.terms))
        });
        let (value, terms) = match valued {
            // It plays an illegal move somewhere that the sample lacks.
            Err(failure) if failure.diagnostic.cause == Cause::Mistake && lists.is_some() => {
                return Ok(None);
            }
            valued => valued?,
        };
        let loss = if terms.side == Side::Maximiser {
            terms.optimum.minus(&value)
        } else {
            value.minus(&terms.optimum)
        };
        self.optimum = Some(terms.optimum);
        let card = Card { numbers: numerals(&text), strategy: text, tables, value, loss };
        let is_better = self.best.as_ref().is_none_or(|best| card.is_better_than(&best.0));
        match lists {
            None => self.random = Some(card),
            Some(lists) if is_better => self.best = Some((card, lists)),
            Some(_) => {}
        }
        Ok(Some(is_better))
    }

    /// How many of the `wanted` cards may be scored in one step.
    fn affordable(&self, wanted: usize) -> usize {
        wanted.min((SCORED_DECISIONS / self.decisions).max(2))
    }

    /// The card to give, so far.
    fn winner(&self) -> Option<&Card> {
        let best = self.best.as_ref().map(|it| &it.0);
        best.filter(|it| self.random.as_ref().is_none_or(|random| it.is_better_than(random)))
            .or(self.random.as_ref())
    }

    fn is_done(&self) -> bool {
        self.winner().is_some_and(|it| !it.is_costly())
    }

    /// Scores the first few of these `cards` that are valid.
    fn score_some(&mut self, cards: Vec<Lists>, size: usize) -> Result<(), Failure> {
        let mut scored = 0;
        for lists in cards.into_iter().take(4 * SCORED) {
            if scored < self.affordable(SCORED) && !self.is_done() {
                scored += usize::from(self.score(Some(lists), size)?.is_some());
            }
        }
        Ok(())
    }

    /// Moves single numbers of the best card, for as long as that gains. Those that the sample speaks for come first.
    fn tune(&mut self, size: usize) -> Result<(), Failure> {
        let numbers = self.best.as_ref().map_or(0, |it| it.0.numbers.min(8));
        let mut left = 2 * self.affordable(SCORED_PER_NUMBER / 2 * numbers);
        'tuning: while let Some((_, lists)) = self.best.clone().filter(|_| !self.is_done()) {
            let mut near = Vec::new();
            for (place, problem) in problems(&self.choices).iter().enumerate() {
                let cost = problem.cost(&lists[place]);
                let others = lists[place].neighbours(problem.terms).into_iter();
                near.extend(
                    others.map(|it| (problem.cost(&it) - cost, place, it)).filter(|it| it.0 != 0.0),
                );
            }
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, place, list) in near {
                let mut other = lists.clone();
                other[place] = list;
                let is_better = if left > 0 { self.score(Some(other), size)? } else { None };
                left -= usize::from(is_better.is_some());
                if is_better == Some(true) {
                    continue 'tuning;
                }
            }
            break;
        }
        Ok(())
    }

    /// Improves on the best card so far, within `size` numbers.
    fn improve(&mut self, size: usize) -> Result<(), Failure> {
        for round in 0..=RESAMPLES {
            if self.is_done() {
                break;
            } else if let Some((card, _)) = self.best.as_ref().filter(|_| round > 0) {
                // A choice that best play never comes to keeps having no list.
                for choice in self.choices.iter().filter(|it| !it.is_met()) {
                    choice.decisions.iter().for_each(|&it| self.wanted[it] = None);
                }
                self.sample(
                    &format!("if chance(1/8) {{ best }}\n{}", card.strategy),
                    Policy::Best,
                )?;
            } else if round > 0 {
                break;
            }
            let (problems, budget) = (problems(&self.choices), self.strategy.budget());
            let beams =
                problems.iter().map(|it| it.search(size, budget)).collect::<Result<Vec<_>, _>>()?;
            self.score_some(combinations(&beams, size), size)?;
        }
        self.tune(size)
    }

    /// As [`improve`](Self::improve). A small game goes by way of the usual sizes, so that more numbers never give a worse card.
    fn grow_to(&mut self, size: usize) -> Result<(), Failure> {
        if self.samples == 0 {
            self.sample(ERRING, written(ERRING))?;
            let is_small = self.affordable(SCORED) == SCORED;
            for smaller in USUAL_SIZES.into_iter().filter(|&it| is_small && it < size) {
                self.improve(smaller)?;
            }
        }
        self.improve(size)
    }
}

impl Strategy {
    /// The best short strategies that a search finds. At a limit, it gives those that it has.
    pub fn cards(&mut self, request: &CardRequest) -> Result<Cards, Failure> {
        if request.size > Some(MOST_SIZE) {
            return Err(Diagnostic::new(format!("a card may have up to {MOST_SIZE} numbers"))
                .help("`export` gives the whole strategy")
                .into());
        }
        let program = self.program().clone();
        let owner = match &program.players {
            Players::Sides(sides) => Some(sides[usize::from(request.player == Player::Second)].1),
            _ => None,
        };
        let (choices, wanted) = choice::choices(&program, owner, &request.left_to_best)?;
        let read = |text: &Arc<Source>| {
            if text.text().trim().contains(['#', '\n']) {
                return Err(Diagnostic::new(
                    "an expression for a card must be one line, with no `#`",
                ));
            }
            Ok((text.text().trim().to_owned(), Expression::new(&program, text, self.budget())?))
        };
        let given = request.expressions.iter().map(read).collect::<Result<_, Diagnostic>>()?;
        let left_to_best = choices.iter().filter(|it| it.is_left).flat_map(|it| it.moves.keys());
        let left_to_best = Vec::from_iter(std::collections::BTreeSet::from_iter(
            left_to_best.map(|it| it.to_string()),
        ));
        let (tried, random, best, optimum) = Default::default();
        let mut search = Search {
            strategy: self,
            request,
            choices,
            wanted,
            given,
            samples: 0,
            decisions: 1,
            tried,
            random,
            best,
            optimum,
        };
        // Any bounds that a limit leaves here are those of best play, and not of a card.
        search.score(None, 0).map_err(|failure| Failure { so_far: None, ..failure })?;
        let (mut cards, mut limit, mut choices_matter) = (Vec::<Card>::new(), None, true);
        for size in request.size.map_or(Vec::from(USUAL_SIZES), |size| vec![size]) {
            let improved = match search.is_done() && search.samples == 0 {
                true => search.profile(Policy::Random, None).and_then(|mut profile| {
                    let mut induced =
                        InducedGame { strategy: search.strategy, profile: &mut profile };
                    induced.can_choices_matter().map(|it| choices_matter = it)
                }),
                false => search.grow_to(size),
            };
            let best = search.winner().cloned();
            cards.extend(
                best.filter(|best| cards.last().is_none_or(|it| it.strategy != best.strategy)),
            );
            match improved {
                Err(failure) if failure.diagnostic.cause == Cause::Limit => {
                    limit = Some(*failure.diagnostic)
                }
                improved => improved?,
            }
            if limit.is_some() || search.is_done() {
                break;
            }
        }
        // A later card may have no more numbers than an earlier one.
        let numbers = Vec::from_iter(cards.iter().map(|it| it.numbers));
        let mut later = (1..).map(|next| &numbers[next..]);
        cards.retain(|card| {
            later.next().is_some_and(|it| it.iter().all(|&other| other > card.numbers))
        });
        let optimum = search.optimum.expect("random play has been valued");
        let limit = limit
            .map(|it| it.note("the search was cut short, so a better card may have been missed"));
        Ok(Cards { cards, optimum, left_to_best, choices_matter, limit })
    }
}

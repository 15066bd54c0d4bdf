//! Random small games, held against the matrix game of all their pure strategies.
//!
//! The oracle plays the steps that the rules are written from, so it shares nothing with the language or the solver
//! for secrets. The ordinary solver values its matrix.

use std::collections::BTreeMap;

use bestchance_engine::{Fraction, Options, Policy, StrategyProfile};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::{ask, assert_encloses, exact, question, rounded, strategy};

const MOST_STRATEGIES: usize = 40;

/// A table, read at the sum of some variables, each times a factor.
#[derive(Clone)]
struct Formula(Vec<i64>, Vec<(usize, i64)>);

/// Players are 0 and 1, as they sit at the start. Each roll and move sets the next variable, to 0 or 1.
enum Step {
    /// Who sees it, and the sixths of a chance that it is 1.
    Roll([bool; 2], Formula),
    Show([bool; 2], Formula),
    /// Whose, and whether it is secret.
    Move(usize, bool),
    Both(bool),
    Score(Formula),
    /// Ends the game if the first is odd, with the second as its result.
    End(Formula, Formula),
    /// A new position, which keeps only these variables. The players may change seats.
    Position(Vec<usize>, bool),
}

struct Game {
    steps: Vec<Step>,
    has_sides: bool,
    /// "win", "highest score" or "lowest score".
    goal: &'static str,
}

impl Formula {
    fn random(random: &mut Pcg64Mcg, live: &[usize], range: std::ops::RangeInclusive<i64>) -> Self {
        let terms = live.iter().map(|it| (*it, random.random_range(0..7))).collect();
        Self((0..7).map(|_| random.random_range(range.clone())).collect(), terms)
    }

    fn at(&self, values: &[i64]) -> i64 {
        self.0[self.1.iter().map(|(it, factor)| values[*it] * factor).sum::<i64>() as usize % 7]
    }

    fn text(&self) -> String {
        let terms =
            String::from_iter(self.1.iter().map(|(it, factor)| format!(" + {factor} * v{it}")));
        format!("{:?}[(0{terms}) % 7]", self.0)
    }
}

impl Game {
    fn random(seed: u64) -> Self {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let (has_sides, goal) =
            (random.random(), ["win", "highest score", "lowest score"][random.random_range(0..3)]);
        let results = if goal == "win" { 0..=4 } else { -5..=5 };
        let (mut steps, mut live, mut count, mut seat) = (Vec::new(), Vec::new(), 0, 0);
        for _ in 0..random.random_range(3..9) {
            let (audience, before) = ([random.random(), random.random()], count);
            match random.random_range(0..12) {
                0..3 => steps.push(Step::Roll(audience, Formula::random(random, &live, 0..=6))),
                3 => steps.push(Step::Show(audience, Formula::random(random, &live, 0..=1))),
                4..7 => steps.push(Step::Move(
                    if has_sides { random.random_range(0..2) } else { seat },
                    random.random(),
                )),
                7 => steps.push(Step::Both(random.random())),
                8 if goal != "win" => {
                    steps.push(Step::Score(Formula::random(random, &live, -5..=5)))
                }
                8 | 9 => steps.push(Step::End(
                    Formula::random(random, &live, 0..=2),
                    Formula::random(random, &live, results.clone()),
                )),
                _ => {
                    let share = if random.random() { 0.8 } else { 0.2 };
                    live.retain(|_| random.random_bool(share));
                    let passes = !has_sides && random.random();
                    seat ^= usize::from(passes);
                    steps.push(Step::Position(live.clone(), passes));
                }
            }
            count += match steps.last().unwrap() {
                Step::Roll(..) | Step::Move(..) => 1,
                Step::Both(_) => 2,
                _ => 0,
            };
            live.extend(before..count);
        }
        steps.push(Step::End(
            Formula(vec![1; 7], Vec::new()),
            Formula::random(random, &live, results),
        ));
        Self { steps, has_sides, goal }
    }

    fn rules(&self) -> String {
        let players = if self.has_sides { "sides a, b" } else { "players 2" };
        let mut text = format!(
            "{players}\ngoal {}\nstart p0\nposition p0 {{\nlet none = 0 seen by nobody\n",
            self.goal
        );
        let (mut count, mut seat, mut open) = (0, 0, 1);
        let scores = if self.has_sides { "a scores" } else { "score" };
        for (place, step) in self.steps.iter().enumerate() {
            let name = |player: usize| {
                if self.has_sides { ["a", "b"][player] } else { ["me", "you"][player ^ seat] }
            };
            let who =
                |audience: &[bool; 2]| audience.iter().position(|it| *it).map_or("nobody", name);
            let secret = |is_secret: &bool| if *is_secret { " in secret" } else { "" };
            let sign = if seat == 0 { "" } else { "-" };
            text += &match step {
                Step::Roll(audience, sixths) => {
                    let seen = if *audience == [true; 2] {
                        String::new()
                    } else {
                        format!(" seen by {}", who(audience))
                    };
                    count += 1;
                    format!(
                        "let v{} = if chance({} / 6) {{ 1 }} else {{ 0 }}{seen}\n",
                        count - 1,
                        sixths.text()
                    )
                }
                Step::Show([true, true], value) => format!("show {}\n", value.text()),
                Step::Show(audience, value) => {
                    format!("show {} to {}\n", value.text(), who(audience))
                }
                Step::Move(player, is_secret) => {
                    let choose = if self.has_sides {
                        format!("{} chooses", name(*player))
                    } else {
                        "choose".to_owned()
                    };
                    (count, open) = (count + 1, open + 2);
                    format!("{choose}{} {{ go(v{} in 0 to 1) {{\n", secret(is_secret), count - 1)
                }
                Step::Both(is_secret) => {
                    let [own, other] = [count + seat, count + 1 - seat];
                    count += 2;
                    format!(
                        "both choose{} {{ go(v{own} in 0 to 1); go(v{other} in 0 to 1) }}\n",
                        secret(is_secret)
                    )
                }
                Step::Score(amount) => format!("{scores} {sign}{}\n", amount.text()),
                Step::End(test, result) => {
                    let ending = match (self.goal, seat) {
                        ("win", 0) => format!("draw worth {} / 4", result.text()),
                        ("win", _) => format!("draw worth 1 - {} / 4", result.text()),
                        _ => format!("{scores} {sign}{}; end", result.text()),
                    };
                    format!("if {} % 2 == 1 {{ {ending} }}\n", test.text())
                }
                Step::Position(kept, passes) => {
                    let fields = Vec::from_iter(kept.iter().map(|it| format!("v{it}"))).join(", ");
                    let (verb, closing) =
                        (if *passes { "pass" } else { "goto" }, "}\n".repeat(open));
                    (seat, open) = (seat ^ usize::from(*passes), 1);
                    format!("{verb} q{place}({fields})\n{closing}position q{place}({fields}) {{\n")
                }
            };
        }
        text + &"}\n".repeat(open)
    }

    /// Adds each way in which `play` can go on to `ends`.
    fn unfold(&self, step: usize, mut play: Play, ends: &mut Vec<Play>) {
        let mut go_on = |play: Play| self.unfold(step + 1, play, ends);
        match &self.steps[step] {
            Step::Roll(audience, sixths) => {
                let sixths = sixths.at(&play.values);
                for (value, sixths) in
                    [(0, 6 - sixths), (1, sixths)].into_iter().filter(|it| it.1 > 0)
                {
                    let mut own = play.clone();
                    own.chance *= Fraction::from(sixths) / Fraction::from(6);
                    own.values.push(value);
                    own.tell(*audience, value);
                    go_on(own);
                }
            }
            Step::Show(audience, value) => {
                play.tell(*audience, value.at(&play.values));
                go_on(play);
            }
            Step::Move(player, is_secret) => (0..2).for_each(|value| {
                let mut own = play.moved(*player, value);
                own.tell([!is_secret; 2], value);
                go_on(own);
            }),
            Step::Both(is_secret) => {
                [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().for_each(|values| {
                    let mut own = play.moved(0, values[0]).moved(1, values[1]);
                    values.into_iter().for_each(|value| own.tell([!is_secret; 2], value));
                    go_on(own);
                })
            }
            Step::Score(amount) => {
                play.result += Fraction::from(amount.at(&play.values));
                go_on(play);
            }
            Step::End(test, result) if test.at(&play.values) % 2 == 1 => {
                play.result += Fraction::from(result.at(&play.values))
                    / Fraction::from(if self.goal == "win" { 4 } else { 1 });
                ends.push(play);
            }
            Step::End(..) | Step::Position(..) => go_on(play),
        }
    }

    /// The rules of the matrix game, unless a player has too many strategies.
    fn matrix(&self) -> Option<String> {
        let mut ends = Vec::new();
        self.unfold(0, Play { chance: Fraction::ONE, ..Play::default() }, &mut ends);
        let [rows, columns] = [0, 1].map(|player| {
            // What a player knows tells its earlier moves, so a decision matters only to strategies that have made them.
            let mut strategies = vec![BTreeMap::new()];
            for moves in ends.iter().map(|it| &it.moves[player]) {
                for (place, (known, _)) in moves.iter().enumerate() {
                    let split = |own: BTreeMap<Vec<i64>, i64>| match follows(&own, &moves[..place])
                        && !own.contains_key(known)
                    {
                        true => Vec::from_iter((0..2).map(|it| {
                            own.clone().into_iter().chain([(known.clone(), it)]).collect()
                        })),
                        false => vec![own],
                    };
                    strategies = strategies.into_iter().flat_map(split).collect();
                    (strategies.len() <= MOST_STRATEGIES).then_some(())?;
                }
            }
            Some(strategies)
        });
        let (rows, columns) = (rows?, columns?);
        let entries = rows
            .iter()
            .flat_map(|row| columns.iter().map(move |column| (row, column)))
            .map(|(row, column)| {
                let plays = ends
                    .iter()
                    .filter(|it| follows(row, &it.moves[0]) && follows(column, &it.moves[1]));
                let value = plays.fold(Fraction::ZERO, |sum, it| sum + &it.chance * &it.result);
                format!("{} / {}", value.numerator(), value.denominator())
            });
        let (entries, height, width) =
            (Vec::from_iter(entries).join(", "), rows.len(), columns.len());
        let goal = if self.goal == "win" { "highest score" } else { self.goal };
        Some(format!(
            "players 2\ngoal {goal}\nconst entries = [{entries}]\nstart p
            position p {{ both choose {{ row(i in 1 to {height}); column(j in 1 to {width}) }}
            score entries[(i - 1) * {width} + j - 1]; end }}"
        ))
    }
}

fn follows(strategy: &BTreeMap<Vec<i64>, i64>, moves: &[(Vec<i64>, i64)]) -> bool {
    moves.iter().all(|(known, value)| strategy.get(known) == Some(value))
}

#[derive(Clone, Default)]
struct Play {
    values: Vec<i64>,
    known: [Vec<i64>; 2],
    /// Each player's moves, with what it knew then.
    moves: [Vec<(Vec<i64>, i64)>; 2],
    chance: Fraction,
    result: Fraction,
}

impl Play {
    fn tell(&mut self, audience: [bool; 2], value: i64) {
        self.known
            .iter_mut()
            .zip(audience)
            .filter(|it| it.1)
            .for_each(|(known, _)| known.push(value));
    }

    fn moved(&self, player: usize, value: i64) -> Self {
        let mut own = self.clone();
        own.moves[player].push((own.known[player].clone(), value));
        own.known[player].push(value);
        own.values.push(value);
        own
    }
}

fn games() -> u64 {
    std::env::var("RANDOM_GAMES").map_or(400, |count| count.parse().unwrap())
}

#[test]
fn values_are_those_of_the_matrix_of_all_pure_strategies() {
    let (mut checked, mut mixed) = (0, 0);
    for game in (0..games()).map(Game::random) {
        let (rules, Some(matrix)) = (game.rules(), game.matrix()) else { continue };
        let truth = ask(&matrix, "", exact());
        let value = truth.exact.unwrap();
        assert_eq!(ask(&rules, "", exact()).exact.as_ref(), Some(&value), "{rules}");
        assert_encloses(&ask(&rules, "", rounded()), &value);
        let rough = ask(&rules, "", Options { precision: 1e-2, ..rounded() });
        assert!(rough.bounds.contains(&value), "{rules}");
        checked += 1;
        mixed += u64::from(truth.decision.unwrap().played().weight < 1.0);
    }
    assert!(checked > games() / 2 && mixed > games() / 40, "{checked} games, {mixed} with a mix");
}

#[test]
fn each_decision_is_found_by_its_name_and_games_agree_with_the_value() {
    let mut misses = 0;
    for seed in 0..games() / 4 {
        let (rules, mut rows) = (Game::random(seed).rules(), Vec::new());
        let mut strategy = strategy(&rules, &[], exact());
        let (program, start) = (strategy.program().clone(), question(strategy.program(), ""));
        strategy
            .for_each_row(&start, &mut |row| {
                rows.push(row);
                true
            })
            .unwrap();
        for row in rows.iter().step_by(1 + rows.len() / 8) {
            let at = format!("{}: {}, {}", row.position, row.player, row.history);
            let answer = strategy
                .ask(&question(&program, &at))
                .unwrap_or_else(|it| panic!("{}\n{rules}", it.diagnostic));
            let played = answer
                .decision
                .as_ref()
                .unwrap()
                .moves
                .iter()
                .find(|it| it.name == row.name)
                .unwrap();
            assert_eq!(played.weight, row.weight, "{at}\n{rules}");
            assert!(row.value.as_ref().is_none_or(|it| it.exact == answer.exact), "{at}\n{rules}");
        }
        let profile =
            StrategyProfile { against: Some(Policy::Random), ..StrategyProfile::best(start) };
        misses += u64::from(!strategy.simulate(&profile, 400, seed).unwrap().agrees());
    }
    assert!(misses <= games() / 4 / 8, "{misses} samples miss their values");
}

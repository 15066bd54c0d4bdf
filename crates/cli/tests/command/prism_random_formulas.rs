//! Formulas on random games, in every state, against plain iteration.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

use crate::support::{bestchance, number};

const STATES: usize = 6;
const TARGET: usize = STATES - 1;
const STEPS: usize = 600;

/// Its reward, and four outcomes that are as likely.
type Move = (usize, [usize; 4]);

/// For each state, whether it is the maximiser's, and its moves. Every state is initial.
struct Game(Vec<(bool, Vec<Move>)>);

impl Game {
    fn random(random: &mut Pcg64) -> Self {
        let states = (0..STATES).map(|state| {
            let moves = (0..random.random_range(1..=2)).map(|_| {
                let some = [(); 2].map(|()| random.random_range(0..STATES));
                (random.random_range(0..3), [(); 4].map(|()| some[random.random_range(0..2)]))
            });
            let moves = moves.collect();
            (random.random(), if state == 0 { vec![(1, [0; 4])] } else { moves })
        });
        Self(states.collect())
    }

    fn text(&self) -> String {
        let (mut commands, mut rewards, mut actions) =
            (String::new(), String::new(), [String::new(), String::new()]);
        for (state, (is_max, moves)) in self.0.iter().enumerate() {
            for (place, (reward, next)) in moves.iter().enumerate() {
                let (action, next) =
                    (format!("[a{state}_{place}]"), next.map(|it| format!("1/4:(s'={it})")));
                commands += &format!("{action} s={state} -> {};\n", next.join(" + "));
                rewards += &format!("{action} true : {reward}/2;\n");
                actions[usize::from(*is_max)] += &format!(", {action}");
            }
        }
        let [low, high] = actions;
        format!(
            "smg player high m{high} endplayer player low n{low} endplayer
            module m s : [0..{TARGET}];\n{commands}endmodule module n endmodule
            rewards\n{rewards}endrewards init true endinit"
        )
    }

    /// The value of each state after so many `steps`, where halves of rewards are remembered up to `most`.
    /// `ending` gives that of a state with so many, if it ends the game.
    fn values(
        &self,
        (steps, most): (usize, usize),
        ending: impl Fn(usize, usize) -> Option<f64>,
    ) -> Vec<f64> {
        let mut values = vec![[0.0; STATES]; most + 1];
        for _ in 0..=steps {
            let row = |gathered: usize| {
                std::array::from_fn(|state| {
                    let (is_max, moves) = &self.0[state];
                    let each = moves.iter().map(|(reward, next)| {
                        next.iter().map(|&it| values[most.min(gathered + reward)][it]).sum::<f64>()
                            / 4.0
                    });
                    let best = || each.reduce(if *is_max { f64::max } else { f64::min }).unwrap();
                    ending(state, gathered).unwrap_or_else(best)
                })
            };
            values = (0..=most).map(row).collect();
        }
        values[0].to_vec()
    }

    fn reaching(&self, steps: usize, is_target: impl Fn(usize) -> bool) -> Vec<f64> {
        self.values((steps, 0), |state, _| is_target(state).then_some(1.0))
    }

    /// Where some path, or every path, comes to a target.
    fn eventually(&self, is_some: bool, is_target: impl Fn(usize) -> bool) -> Vec<bool> {
        (0..STATES).fold(Vec::from_iter((0..STATES).map(is_target)), |known, _| {
            let each = self.0.iter().zip(&known).map(|((_, moves), &holds)| {
                let mut next = moves.iter().flat_map(|it| it.1).map(|it| known[it]);
                holds || if is_some { next.any(|it| it) } else { next.all(|it| it) }
            });
            each.collect()
        })
    }
}

#[test]
fn formulas_agree_with_iteration_in_every_state() {
    let (mut finite, mut infinite) = (0, 0);
    let seeds = std::env::var("RANDOM_GAMES").map_or(40, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let game = Game::random(&mut Pcg64::seed_from_u64(seed));
        let truths = |all: Vec<bool>| Vec::from_iter(all.into_iter().map(f64::from));
        let (soon, ever) =
            (game.reaching(2, |it| it == TARGET), game.reaching(STEPS, |it| it == TARGET));
        let (some, every) =
            (game.eventually(true, |it| it == TARGET), game.eventually(false, |it| it % 5 == 0));
        let bounded = |least: usize, most: usize| {
            game.values((STEPS, most + 1), move |state, gathered| match gathered {
                _ if gathered > most => Some(0.0),
                _ => (state == TARGET && gathered >= least).then_some(1.0),
            })
        };
        let forfeited = |steps| {
            game.values((steps, 2 * steps), |state, gathered| {
                (state == TARGET).then_some(gathered as f64 / 2.0)
            })
        };
        let expected = [
            (
                "<<high>> Pmax=? [ F <<high>> P>=1/4 [ F<=2 s=5 ] ]",
                game.reaching(STEPS, |it| soon[it] >= 0.25),
            ),
            ("<<high>> P>=1 [ F s=5 ]", truths(ever.iter().map(|&it| it > 1.0 - 1e-6).collect())),
            ("<<low>> P>=1 [ G s!=5 ]", truths(ever.iter().map(|&it| it == 0.0).collect())),
            ("E [ F s=5 ]", truths(some.clone())),
            ("E [ G s>0 & s<5 ]", truths(every.iter().map(|it| !it).collect())),
            ("A [ F !E [ F s=5 ] ]", truths(game.eventually(false, |it| !some[it]))),
            ("<<high>> Pmax=? [ F{1}<=1.5 s=5 ]", bounded(0, 3)),
            ("<<high>> Pmax=? [ F{1}[1,2] s=5 ]", bounded(2, 4)),
            ("<<high>> Rmax=? [ F0 s=5 ]", forfeited(STEPS / 2)),
        ];
        let file: String = expected
            .iter()
            .map(|it| format!("filter(state, filter(printall, {}), s=0);\n", it.0))
            .collect();
        let run = bestchance("solve m.prism p.props --json")
            .file("m.prism", game.text())
            .file("p.props", file);
        let all: Value = serde_json::from_str(&run.end().stdout).unwrap();
        let earlier = forfeited(STEPS / 4);
        for (place, (property, values)) in expected.iter().enumerate() {
            let (answer, is_f0) = (&all["answers"][place], property.contains("F0"));
            let context =
                format!("seed {seed}, {property}: {answer}, not {values:?}\n{}", game.text());
            if is_f0 && answer["error"]["message"] == "there is no method for `F0` in this game" {
                continue;
            }
            for (state, &value) in values.iter().enumerate() {
                // Under `F0`, iteration closes in from below, and may be slow to.
                let growth = if is_f0 { value - earlier[state] } else { 0.0 };
                match &answer["states"].as_array().expect(&context)[state]["value"] {
                    Value::Bool(truth) => assert_eq!(f64::from(*truth), value, "{context}"),
                    Value::String(_) => assert!((infinite += 1, growth > 0.01).1, "{context}"),
                    found => {
                        finite += usize::from(is_f0 && value > 0.0);
                        assert!(
                            (-1e-9..=1e-6 + 3.0 * growth).contains(&(number(found) - value)),
                            "{context}"
                        );
                    }
                }
            }
        }
    }
    assert!(finite >= 40 && infinite >= 4, "{finite} and {infinite}");
}

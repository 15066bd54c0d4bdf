//! Best play that is followed in rows, held against the chain of single positions.

use bestchance_engine::{
    Budget, Figure, Method, Options, Player, Policy, Row, Stats, StrategyProfile,
};

use crate::support::{assert_near, best, family, question, rounded, strategy_with, text};

/// Rows that read themselves both ways, leaves that slide and that do not, and choices within choices. No
/// two moves tie.
const CLIMB: &str = "goal highest score
    position camp(day: 0 to 12, height: 0 to 90) {
        if day == 12 { if height > 40 { score 7 }; end with height = height + 1 }
        score 1/3
        goto wall(day, height, d3)
    }
    position wall(day: 0 to 12, height: 0 to 90, grip: 1 to 3) {
        choose {
            climb if height < 85 {
                if chance(grip / 7) { score 2; goto wall(day, height + d4, grip) }
                choose {
                    hang { score 1/11; goto camp(day + 1, height) }
                    drop { if chance(1/13) { end }; score 1; goto ledge(day, 3) }
                }
            }
            rest { score grip; goto ledge(day, height) }
        }
    }
    position ledge(day: 0 to 12, height: 0 to 90) {
        if height > 0 and chance(2/9) { goto ledge(day, height - 1) }
        goto camp(day + 1, height)
    }
    start camp(0, 0)";

/// Seats that swap, with `ENDING` at the last round.
const TUG: &str = "players 2
    GOAL
    position turn(round: 0 to 14, rope: 0 to 80) {
        if round == 14 { ENDING }
        choose {
            pull { if chance(1/17) { SLIP }; goto haul(round, min(80, rope + d5)) }
            hold { if chance(3/7) { goto turn(round + 1, rope) }; pass turn(round + 1, max(0, rope - 1)) }
        }
    }
    position haul(round: 0 to 14, rope: 0 to 80) {
        if chance(2/5) { pass turn(round + 1, rope) }
        goto turn(round + 1, rope)
    }
    start turn(0, 20)";

fn figures(stats: &Stats) -> Vec<(String, &Figure)> {
    let mut all = vec![("endless".to_owned(), &stats.endless)];
    if let Some(results) = &stats.results {
        all.extend([
            ("win".into(), &results.win),
            ("draw".into(), &results.draw),
            ("loss".into(), &results.loss),
        ]);
    }
    let length = stats.length.as_ref().unwrap();
    all.extend(length.passes.iter().chain([&length.moves]).map(|it| ("count".into(), it)));
    for visits in &length.visits {
        all.extend([&visits.count, &visits.only_to_end].map(|it| (visits.position.clone(), it)));
    }
    for own in stats.score.iter().chain(&stats.finals) {
        let name = |value| format!("{} {:?} {value}", own.of, own.ends_early_at);
        all.extend(own.outcomes.iter().map(|(value, chance)| (name(value), chance)));
    }
    all
}

/// The figures, and the positions that were solved singly for them.
fn stats(
    rules: &str,
    player: Player,
    of: &str,
    (method, threads): (Method, usize),
) -> (Stats, u64) {
    let budget = Budget::unlimited().with_threads(threads);
    let loaded = family(rules, &[]).load(&[], &budget).unwrap_or_else(|error| panic!("{error}"));
    let mut strategy = loaded.strategy(Options { method, ..Options::default() }, &budget).unwrap();
    let profile = StrategyProfile { player, ..best(&strategy) };
    strategy.ask(&profile.start).unwrap();
    let before = strategy.effort();
    (strategy.stats(&profile, &[text(of)]).unwrap(), strategy.effort() - before)
}

#[test]
fn rows_give_the_figures_of_the_chain() {
    let to_win = TUG.replace("GOAL", "").replace("SLIP", "draw");
    let to_win = to_win.replace(
        "ENDING",
        "if rope > 33 and chance(19/23) { win }; if chance(rope / 211) { win }; lose",
    );
    let to_score = TUG.replace("GOAL", "goal highest score").replace("SLIP", "score 3");
    let to_score = to_score.replace("ENDING", "if rope > 33 { score 5 }; score 1; end");
    let to_top = CLIMB.replace("goal highest score", "").replace("{ end }", "{ lose }");
    let to_top = to_top.replace(
        "if height > 40 { score 7 }; end with height = height + 1",
        "if chance((height + 1) / 97) { win }; lose with height = height + 1",
    );
    let to_top = ["score 1/3", "score 2;", "score 1/11;", "score 1;", "score grip;"]
        .iter()
        .fold(to_top, |rules, score| rules.replace(score, ""))
        .replace("hang {", "hang { if chance(1/19) { lose };");
    // A climb can score in too many ways for rows, so some of its tasks are chains.
    for (rules, player, of, is_all_in_rows) in [
        (CLIMB, Player::First, "height", false),
        (&to_top, Player::First, "height", true),
        (&to_win, Player::First, "rope", true),
        (&to_win, Player::Second, "rope", true),
        (&to_score, Player::First, "rope", true),
        (&to_score, Player::Second, "round", true),
    ] {
        let ways = [(Method::Rows, 1), (Method::Rows, 2), (Method::OneTask, 1)];
        let [(alone, effort), (shared, _), (known, _)] =
            ways.map(|way| stats(rules, player, of, way));
        assert_eq!((effort == 0, alone.positions), (is_all_in_rows, known.positions), "{rules}");
        let [alone, shared, known] = [&alone, &shared, &known].map(figures);
        assert!(alone.len() == known.len() && known.len() > 10, "{rules}");
        for (((name, own), (_, same)), (known_name, known)) in alone.iter().zip(&shared).zip(&known)
        {
            let (own, known) = (&own.bounds, &known.bounds);
            assert_eq!((name, own), (known_name, &same.bounds));
            assert!(!own.is_below(known) && !known.is_below(own), "{name}: {own:?}, {known:?}");
            assert!(own.upper() - own.lower() <= 1e-11 * own.upper(), "{name}: {own:?}");
        }
    }
}

#[test]
fn the_outcomes_of_yahtzee_solve_no_position_singly() {
    let budget = Budget::unlimited().with_threads(1);
    let loaded = family("yahtzee", &[]).load(&[], &budget).unwrap();
    let mut strategy = loaded.strategy(Options::default(), &budget).unwrap();
    let start = question(&strategy, "turn([ones, fours, sixes, full_house, yahtzee], 30, false)");
    strategy.ask(&start).unwrap();
    let before = strategy.effort();
    let stats = strategy.stats(&StrategyProfile::best(start), &[]).unwrap();
    assert_eq!(strategy.effort(), before);
    let outcomes = stats.score.unwrap().outcomes;
    let terms = outcomes
        .iter()
        .map(|(score, it)| score.to_string().parse::<f64>().unwrap() * it.bounds.middle());
    assert!((terms.sum::<f64>() - stats.value.bounds.middle()).abs() < 1e-9);
    let turns = stats.length.unwrap().visits.into_iter().find(|it| it.position == "turn");
    assert!(turns.unwrap().count.bounds.contains(&6.into()));
}

#[test]
fn a_bare_step_is_not_taken_for_an_end() {
    let rules = "position walk(n: 0 to 200, x: 0 to 300) { if n == 200 or x >= 60 { lose }; goto step(n, x) }
        position step(n: 0 to 200, x: 0 to 300) { goto walk(n + 1, min(x + d2 - 1, 300)) }
        start walk(0, 0)";
    let visits = stats(rules, Player::First, "n", (Method::Rows, 1)).0.length.unwrap().visits;
    assert_near(&visits[0].only_to_end, 1.0);
}

/// Rows take the one good `gate` for a fault, as its neighbours are.
#[test]
fn a_move_that_is_void_in_rows_is_still_played() {
    let rules = "position walk(n: 0 to 100, x: 0 to 300) {
            if n == 100 { choose { quit { lose }; go { goto gate(n, 4) } } }
            if n == 99 { choose { on { goto walk(n + 1, x) }; off { goto bad(n + 1, x) } } }
            if chance(1/2) { goto walk(n + 1, min(x + 1, 300)) }
            goto walk(n + 1, x)
        }
        position gate(n: 0 to 100, x: 0 to 300) { if x == 4 { win } }
        position bad(n: 0 to 100, x: 0 to 300) { choose { stay { goto bad(n, x) }; quit { lose } } }
        start walk(0, 0)";
    assert_near(
        &stats(rules, Player::First, "n", (Method::Automatic, 1)).0.results.unwrap().win,
        1.0,
    );
}

#[test]
fn proved_moves_outlast_a_frontier_that_is_dropped() {
    let rules = "position walk(n: 0 to 100, x: 0 to 300) {
            if n == 100 { goto a(n, x) }
            goto walk(n + 1, min(x + d2 - 1, 300))
        }
        position a(n: 0 to 100, x: 0 to 300) { choose { turn { goto b(n, x) }; quit { lose } } }
        position b(n: 0 to 100, x: 0 to 300) { choose { turn { goto a(n, x) }; try { if d2 == 1 { win }; lose } } }
        position chain(n) { if n == 300000 { lose }; goto chain(n + 1) }
        start walk(0, 0)";
    let mut strategy = rounded(rules, &[]);
    for at in ["walk(0, 0)", "a(100, 50)", "b(100, 50)", "chain(0)", "a(100, 50)"] {
        strategy.ask(&question(&strategy, at)).unwrap();
    }
    let answer = strategy.ask(&question(&strategy, "b(100, 50)")).unwrap();
    assert_eq!(answer.decision.unwrap().played().name, "try");
}

#[test]
fn rows_list_what_single_positions_do() {
    let named = "position p(n: 0 to 30, x: 0 to 200) {
            if n == 30 { if chance((x + 1) / 211) { win }; lose }
            let die = d3
            choose { add(k in [die, 4]) { if chance(k / 37) { lose }; goto p(n + 1, min(200, x + k)) }; skip { goto p(n + 1, x) } }
        }
        start p(0, 0)";
    for (rules, settings) in [(CLIMB, &[][..]), (named, &[]), ("pig", &["target=30"])] {
        let [(listed, effort), (known, _)] = [Method::Rows, Method::OneTask].map(|method| {
            let mut strategy =
                strategy_with(rules, settings, Options { method, ..Options::default() });
            let (start, mut rows) = (best(&strategy).start, Vec::new());
            strategy.ask(&start).unwrap();
            let add = |batch: &mut Vec<_>, row: &Row| {
                let place = format!("{} {:?} {:?}", row.position, row.data, row.line);
                batch.push((place, row.name.clone(), row.value.bounds.clone()));
            };
            let (before, mut take) = (strategy.effort(), |batch| (rows.extend(batch), true).1);
            strategy.for_each_row(&start.position, &add, &mut take).unwrap();
            rows.sort_by(|a, b| a.0.cmp(&b.0));
            (rows, strategy.effort() - before)
        });
        assert!(
            listed.len() == known.len() && effort < known.len() as u64 / 10,
            "{effort}\n{rules}"
        );
        for (own, known) in listed.iter().zip(&known) {
            assert!(own.0 == known.0 && own.1 == known.1, "{own:?} {known:?}");
            assert!(!own.2.is_below(&known.2) && !known.2.is_below(&own.2), "{own:?} {known:?}");
        }
    }
}

/// Each position leads to a hundred of the next stage, and all of those to the same few.
#[test]
fn many_ways_to_few_exits_take_little_memory() {
    let rules = "position p(a: 0 to 1200, s: 0 to 15, n: 0 to 1) {
            if n == 1 { if a > 500 and chance(1/3) { win }; lose }
            if a >= 1000 { lose }
            if chance(999/1000) { goto p(a + 1, s, 0) }
            goto p(a + uniform(0, 99), s, 1)
        }
        start p(0, uniform(0, 15), 0)";
    let budget = Budget::new(None, 12_000_000);
    let loaded = family(rules, &[]).load(&[], &budget).unwrap();
    let mut strategy = loaded.strategy(Options::default(), &budget).unwrap();
    let profile = best(&strategy);
    let stats = strategy.stats(&profile, &[]).unwrap();
    assert_near(&stats.results.unwrap().win, stats.value.bounds.middle());
}

/// A cycle, and a player who does not play best, each need single positions. Their values come from rows.
#[test]
fn moves_that_are_looked_up_in_rows_give_the_same_figures() {
    let [own, shared, known] =
        [(Method::Rows, 1), (Method::Rows, 2), (Method::OneTask, 1)].map(|(method, threads)| {
            let budget = Budget::unlimited().with_threads(threads);
            let loaded = family("pig", &["target=40"]).load(&[], &budget).unwrap();
            let mut strategy =
                loaded.strategy(Options { method, ..Options::default() }, &budget).unwrap();
            let policy = Policy::Written(text("if pot < 9 { roll } else { hold }"));
            let profiles = [best(&strategy), StrategyProfile { policy, ..best(&strategy) }];
            let all = profiles.each_ref().map(|profile| strategy.stats(profile, &[]).unwrap());
            let mut bounds =
                Vec::from_iter(all.iter().flat_map(figures).map(|it| it.1.bounds.clone()));
            let mistakes = strategy.compare(&profiles[1], 5).unwrap().mistakes;
            bounds.extend(mistakes.iter().map(|it| it.cost.clone()));
            (bounds, Vec::from_iter(mistakes.into_iter().map(|it| it.place)))
        });
    assert_eq!(own, shared);
    assert!(own.1 == known.1 && own.1.len() == 5 && own.0.len() == known.0.len());
    for (own, known) in own.0.iter().zip(&known.0) {
        assert!(!own.is_below(known) && !known.is_below(own), "{own:?}, {known:?}");
    }
}

/// Moves `a` and `b` tie, but round differently, and an opponent who errs can tell them apart.
#[test]
fn ties_are_settled_alike_for_a_value_and_for_its_sums() {
    let rules = "sides me, you
        position p(s: 0 to 12, tag: 0 to 12, x: 0 to 200) {
            if s == 12 { if chance(x / 201) { me wins } else { you wins } }
            me chooses { a { goto qa(s, tag, x) }; b { goto qb(s, tag, x) } }
        }
        position qa(s: 0 to 12, tag: 0 to 12, x: 0 to 200) { goto r(s + 1, min(12, tag + 1), min(200, x + d3 + d7)) }
        position qb(s: 0 to 12, tag: 0 to 12, x: 0 to 200) { goto qc(s, tag, min(200, x + d7)) }
        position qc(s: 0 to 12, tag: 0 to 12, x: 0 to 200) { goto r(s + 1, tag, min(200, x + d3)) }
        position r(s: 0 to 12, tag: 0 to 12, x: 0 to 200) {
            you chooses { on { goto p(s, tag, x) }; quit if tag % 2 == 1 { me wins } }
        }
        start p(0, 0, 30)";
    let mut strategy = rounded(rules, &[]);
    let partly = |at| Policy::Written(text(&format!("if x == {at} {{ best }} else {{ a }}")));
    for policy in [Policy::Best, partly(33), partly(50)] {
        for against in [Some(Policy::Random), None] {
            let profile = StrategyProfile { policy: policy.clone(), against, ..best(&strategy) };
            let stats = strategy.stats(&profile, &[]).unwrap();
            assert_near(&stats.results.unwrap().win, stats.value.bounds.middle());
            assert_near(&strategy.compare(&profile, 3).unwrap().value, stats.value.bounds.middle());
        }
    }
}

#[test]
fn afterstates_are_followed_in_rows_and_are_not_counted() {
    let rules = include_str!("../../../cli/benches/peers/rules/yahtzee_plain.game")
        .replace("start card(set(box), 0)", "start card(set([sixes, full_house]), 45)");
    let [(in_rows, effort), (single, _)] = [Method::Rows, Method::Positions]
        .map(|method| stats(&rules, Player::First, "upper", (method, 1)));
    assert_eq!(effort, 0);
    // Ties may be settled otherwise, which changes only how often dice are kept.
    assert_near(&in_rows.value, single.value.bounds.middle());
    let length = in_rows.length.unwrap();
    let visits = |name| &length.visits.iter().find(|it| it.position == name).unwrap().count;
    assert_eq!(length.visits.len(), 2);
    assert_near(visits("card"), 3.0);
    assert_near(&length.moves, visits("rolled").bounds.middle());
    let outcomes = in_rows.score.unwrap().outcomes;
    let terms = outcomes
        .iter()
        .map(|(score, it)| score.to_string().parse::<f64>().unwrap() * it.bounds.middle());
    assert_near(&in_rows.value, terms.sum());
}

//! Rules as they are first written have their known values, at work that does not grow with their size.

use bestchance_engine::{Answer, Budget, Options, Solution};
use bestchance_solver::Fraction;

use crate::support::{built_in, program, ratio, start};

/// The answer to `rules` for `n`, and how many steps of the rules it took.
fn solved(rules: &str, n: i64) -> (Answer, u64) {
    let (program, options) =
        (program(rules, &[&format!("n={n}")]), Options { explains: true, ..Options::default() });
    let answer =
        Solution::new(&program, options, &Budget::unlimited()).unwrap().ask(&start(&program));
    let answer = answer.unwrap_or_else(|failure| panic!("{}", failure.diagnostic));
    let steps = answer.explanation.as_ref().unwrap().steps;
    (answer, steps)
}

#[test]
fn a_chance_that_follows_a_field_is_worked_out_once_for_a_run() {
    let harmonic = (1..=3000).fold(Fraction::ZERO, |sum, k| sum + ratio(1, k));
    for is_new in [
        "chance(left / n)",
        "chance(1 - (n - left) / n)",
        "uniform(1, n) <= left",
        "draw([1, 0], [3 * left, 3 * (n - left)]) == 1",
    ] {
        let rules = format!(
            "goal lowest score
            param n = 1
            position coupons(left: 0 to n) {{
                if left == 0 {{ end }}
                score 1
                if {is_new} {{ goto coupons(left - 1) }}
                goto coupons(left)
            }}
            start coupons(n - 1)"
        );
        let [(answer, few), (_, many)] = [3001, 300_000].map(|n| solved(&rules, n));
        assert!(answer.bounds.contains(&(&harmonic * ratio(3001, 1))), "{is_new}");
        // The start is also written with each face of a named roll, which is given up after a moment.
        assert!(
            many < few + 1_000_000 * (1 + 4 * u64::from(is_new.contains("uniform"))),
            "{many} against {few}: {is_new}"
        );
    }
}

#[test]
fn rows_whose_chances_drift_run_along_a_field_that_leaves_an_order() {
    for (fields, order) in [("ones, twos, threes", [0, 1, 2]), ("threes, ones, twos", [2, 0, 1])] {
        let goto = |all: [&str; 3]| format!("goto table({})", order.map(|at| all[at]).join(", "));
        let rules = format!(
            "goal lowest score
            param n = 1
            position table({}: 0 to n) {{
                if ones + twos + threes == 0 {{ end }}
                score 1
                let found = draw([0, 1, 2, 3], [n - ones - twos - threes, ones, twos, threes])
                if found == 1 {{ {} }}
                if found == 2 {{ {} }}
                if found == 3 {{ {} }}
                {}
            }}
            start {}",
            fields.replace(',', ": 0 to n,"),
            goto(["ones - 1", "twos", "threes"]),
            goto(["ones + 1", "twos - 1", "threes"]),
            goto(["ones", "twos + 1", "threes - 1"]),
            goto(["ones", "twos", "threes"]),
            &goto(["0", "0", "n"])[5..],
        );
        assert!(solved(&rules, 2).0.bounds.contains(&ratio(63, 8)));
        let explanation = solved(&rules, 90).0.explanation.unwrap();
        assert!(explanation.share_in_rows > 0.99, "{explanation:?}");
    }
}

#[test]
fn the_work_of_a_uniform_step_hardly_grows_with_its_width() {
    let rules = "goal lowest score
        param n = 1
        position square(at: 0 to 19999) {
            score 1
            let next = at + uniform(1, n)
            if next > 19999 { end }
            goto square(next)
        }
        start square(0)";
    let [(_, narrow), (answer, wide)] = [200, 20_000].map(|n| solved(rules, n));
    assert!(wide < 8 * narrow, "{wide} against {narrow}");
    // With as many faces as squares, it takes (1 + 1/n)^(n - 1) spins.
    let spins = (19_999.0 * (1.0f64 / 20_000.0).ln_1p()).exp();
    assert!((answer.bounds.middle() - spins).abs() < 1e-11, "{:?}", answer.bounds);
}

#[test]
fn a_wide_step_that_is_rounded_takes_one_turn_for_each_position() {
    for landing in ["(next // 200 + 1) * 200", "next - next % 200 + 200"] {
        let rules = format!(
            "param n = 1
            position at(x: 0 to 200 * n) {{
                let next = x + uniform(1, 200)
                if next >= 200 * n {{ win }}
                if next % 200 == 7 {{ lose }}
                goto at({landing})
            }}
            start at(0)"
        );
        let explanation = solved(&rules, 1000).0.explanation.unwrap();
        assert!(
            explanation.afterstates.is_empty() && explanation.turns < 20_000,
            "{explanation:?}"
        );
    }
}

#[test]
fn wide_rolls_that_are_compared_with_fields_need_no_ranges() {
    let rules = "goal lowest score
        param n = 1
        position found(kinds, parts) {
            if kinds == n and parts == n { end }
            score 1
            let a = uniform(1, n)
            let b = uniform(1, n)
            goto found(if a > kinds { kinds + 1 } else { kinds }, if b > parts { parts + 1 } else { parts })
        }
        start found(0, 0)";
    let ranged = rules.replace("found(kinds, parts)", "found(kinds: 0 to n, parts: 0 to n)");
    let [(free, steps), (known, _)] = [rules, &ranged].map(|rules| solved(rules, 300));
    assert!(!free.bounds.is_below(&known.bounds) && !known.bounds.is_below(&free.bounds));
    // Writing each of the 90,000 turns whole would take thousands of times as many.
    assert!(steps < 20_000_000, "{steps}");
}

/// The answer to a draft of the benchmark, with its explanation.
fn draft(rules: &str, settings: &[&str]) -> Answer {
    let (program, options) =
        (program(rules, settings), Options { explains: true, ..Options::default() });
    Solution::new(&program, options, &Budget::unlimited()).unwrap().ask(&start(&program)).unwrap()
}

macro_rules! rules {
    ($name:literal) => {
        include_str!(concat!("../../../cli/benches/peers/rules/", $name, ".game"))
    };
}

#[test]
fn turns_that_only_hand_a_field_on_are_written_once_for_all_its_values() {
    for (rules, settings, value, most_turns) in [
        (rules!("hog"), &["target=400"][..], 0.514_863_207_540, 4_000),
        (rules!("farkle_for_two"), &["target=50"], 0.569_115_931_446, 15_000),
        (
            rules!("bear_off"),
            &["first=6,6,6,6,6,6", "second=6,6,6,6,6,6"],
            0.651_200_212_282,
            600_000,
        ),
    ] {
        let answer = draft(rules, settings);
        assert!((answer.bounds.middle() - value).abs() < 1e-10, "{:?}", answer.bounds);
        let explanation = answer.explanation.unwrap();
        assert!(
            explanation.methods.contains(&"tabulated turns") && explanation.turns < most_turns,
            "{explanation:?}"
        );
    }
}

#[test]
fn one_more_die_or_tank_is_no_cliff() {
    for (rules, size, others) in
        [(rules!("hog"), "most", "target=5"), (rules!("tanks"), "n", "rounds=2")]
    {
        let steps = [19, 20, 21].map(|count| {
            draft(rules, &[&format!("{size}={count}"), others]).explanation.unwrap().steps
        });
        assert!(steps.windows(2).all(|pair| 2 * pair[1] < 3 * pair[0]), "{steps:?}");
    }
}

#[test]
fn two_wide_rolls_take_the_work_of_their_sum_and_not_of_their_product() {
    let [small, large] = [40, 80].map(|n| {
        draft(rules!("infantry"), &[&format!("attackers={n}"), &format!("defenders={n}")])
            .explanation
            .unwrap()
            .steps
    });
    // There are four times the positions.
    assert!(large < 10 * small, "{large} against {small}");
}

#[test]
fn yahtzee_takes_little_work_with_or_without_its_jokers() {
    let few = "set([ones, fours, sixes, full_house, yahtzee, chance])";
    let [plain, no_jokers, jokers] = [
        (rules!("yahtzee_plain"), &[][..]),
        (built_in("yahtzee"), &["joker=none"]),
        (built_in("yahtzee"), &[]),
    ]
    .map(|(rules, settings)| {
        draft(&rules.replace("(set(box), 0", &format!("({few}, 0")), settings)
    });
    assert!(!plain.bounds.is_below(&no_jokers.bounds) && !no_jokers.bounds.is_below(&plain.bounds));
    for answer in [plain, no_jokers, jokers] {
        // A turn that is followed whole takes thousands of steps at each position.
        let steps = answer.explanation.unwrap().steps;
        assert!(steps < 4 * answer.positions, "{steps} for {}", answer.positions);
    }
}

#[test]
fn an_exact_score_stays_exact_where_chances_drift() {
    for (prize, toll) in [(0, ""), (5, ""), (0, "score r - r")] {
        let rules = format!(
            "goal highest score
            param n = 1
            position urn(r: 0 to n, b: 0 to n) {{
                if r == 0 or b == 0 {{ score {prize}; end }}
                if chance(r / (r + b)) {{ goto urn(r - 1, b) }}
                {toll}
                goto urn(r, b - 1)
            }}
            start urn(n, n)"
        );
        let bounds = solved(&rules, 100).0.bounds;
        assert_eq!([bounds.lower(), bounds.upper()], [f64::from(prize); 2]);
    }
}

#[test]
fn moves_are_grouped_only_where_their_source_proves_that_play_goes_on() {
    let is_grouped = |allowed: &str| {
        let rules = format!(
            "goal highest score
            param n = 1
            fn allowed(open, luck) {{ {allowed} }}
            position play(open: set of 1 to 9, luck: 0 to 40, tries: 0 to 2) {{
                choose {{
                    retry if tries > 0 {{ goto play(open, if d2 == 1 {{ 3 }} else {{ 4 }}, tries - 1) }}
                    fill(box in allowed(open, luck)) {{ goto filled(open - [box], luck) }}
                }}
            }}
            position filled(open: set of 1 to 9, luck: 0 to 40) {{
                if len(open) == 0 {{ end }}
                goto play(open, luck, 2)
            }}
            start play(set(1 to 9), 1, 2)"
        );
        !solved(&rules, 1).0.explanation.unwrap().afterstates.is_empty()
    };
    assert!(is_grouped("if luck in open { return set([luck]) }; return open"));
    assert!(is_grouped("let low = open - [9]; return if len(low) > 0 { low } else { open }"));
    assert!(!is_grouped("if luck not in open { return open + [luck] }; return open"));
    assert!(!is_grouped(
        "if luck in open { return open } else if luck == 7 { return set([luck]) }; return open"
    ));
    assert!(!is_grouped("var all = open - [9]; all = open + [luck]; return all"));
}

#[test]
fn a_group_of_moves_that_is_rarely_empty_is_no_mistake() {
    let rules = "goal highest score
        param n = 1
        position play(open: set of 1 to 9, luck: 0 to 40, tries: 0 to 2) {
            if luck == n and tries == 0 { end }
            choose {
                retry if tries > 0 { goto play(open, if d100 == 1 { luck + 1 } else { luck }, tries - 1) }
                fill(box in open) { score box; goto filled(open - [box], luck) }
            }
        }
        position filled(open: set of 1 to 9, luck: 0 to 40) {
            if len(open) == 0 and luck != 6 { end }
            goto play(open, luck, 2)
        }
        start play(set(1 to 9), 0, 2)";
    let failure = |rules: &str| {
        let program = program(rules, &["n=39"]);
        let answer = Solution::new(&program, Options::default(), &Budget::unlimited())
            .unwrap()
            .ask(&start(&program));
        answer.map_err(|it| it.diagnostic.message.clone()).map(|it| it.bounds)
    };
    assert!(failure(rules).unwrap_err().contains("no move is legal"), "{:?}", failure(rules));
    let guarded = rules.replace("luck == n and tries == 0", "len(open) == 0 and tries == 0");
    assert!(failure(&guarded).unwrap().contains(&45.into()));
    assert!(
        !solved(&guarded.replace("luck != 6", "luck != 50"), 1)
            .0
            .explanation
            .unwrap()
            .afterstates
            .is_empty()
    );
}

#[test]
fn a_function_that_gives_a_chance_keeps_the_rows() {
    let rules = "param n = 1
        fn odds(hp) { if hp > 100 { return 1/2 }; return 2/5 }
        position duel(a: 0 to n, b: 0 to n) {
            if a == 0 { lose }
            if b == 0 { win }
            if chance(odds(a)) and chance(odds(b) + 1/2) { goto duel(a, b - 1) }
            goto duel(a - 1, b)
        }
        start duel(n, n)";
    let explanation = solved(rules, 1000).0.explanation.unwrap();
    assert!(explanation.share_in_rows > 0.99 && explanation.turns < 20_000, "{explanation:?}");
}

#[test]
fn steps_that_many_turns_share_are_not_inlined_into_each() {
    let rules = "players 2
        param n = 1
        position turn(me: list[3] of 0 to n, you: list[3] of 0 to n) { goto run(me, you) }
        position run(me: list[3] of 0 to n, you: list[3] of 0 to n) {
            choose {
                step(i in 0 to 2) if me[i] < n {
                    let next = [me[j] + (if j == i { 1 } else { 0 }) for j in 0 to 2]
                    if sum(next) == 3 * n { win }
                    if chance(1 / (i + 3)) { pass turn(you, next) }
                    goto run(next, you)
                }
            }
        }
        start turn([0, 0, 0], [0, 0, 0])";
    // There are about 6^6 positions of each kind.
    assert!(solved(rules, 5).0.positions > 3 * 6u64.pow(6) / 2);
}

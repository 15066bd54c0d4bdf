//! Rules as they are first written have their known values, at work that does not grow with their size.

use bestchance_engine::{Answer, Budget, Options, Solution};
use bestchance_solver::Fraction;

use crate::support::{program, ratio, start};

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

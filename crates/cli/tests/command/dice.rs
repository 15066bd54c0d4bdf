//! `bestchance dice`, against throws that are listed one by one, and against closed forms.

use std::collections::BTreeMap;

use bestchance_engine::Fraction;
use serde_json::Value;

use crate::support::{assert_value, bestchance, mistakes, number, outputs};

fn dice(roll: &str, options: &str) -> Value {
    bestchance(&format!("dice '{roll}' {options}")).json(0)
}

fn outcomes(rolled: &Value) -> &[Value] {
    rolled["outcomes"].as_array().unwrap()
}

fn fraction(figure: &Value) -> Fraction {
    figure["exact"].as_str().unwrap().parse().unwrap()
}

#[track_caller]
fn assert_holds(figure: &Value, truth: f64) {
    let slack = 1e-14 * truth.abs();
    let holds =
        number(&figure["lower"]) <= truth + slack && truth - slack <= number(&figure["upper"]);
    assert!(holds, "not {truth}: {figure}");
}

/// Every figure of `roll` is that of `result` over all throws of `count` dice with these `faces`.
#[track_caller]
fn assert_throws(roll: &str, (count, faces): (u32, &[i64]), result: impl Fn(&mut [i64]) -> i64) {
    let throw = |digits: usize| {
        Vec::from_iter((0..count).map(|die| faces[digits / faces.len().pow(die) % faces.len()]))
    };
    let mut results = Vec::from_iter((0..faces.len().pow(count)).map(|it| result(&mut throw(it))));
    results.sort_unstable();
    let all = results.len();
    let share = |ways: i64| Fraction::from(ways) / Fraction::from(all);
    let chance =
        |test: &dyn Fn(i64) -> bool| share(results.iter().filter(|it| test(**it)).count() as i64);
    let rolled = dice(roll, "--exact");
    assert_eq!(outcomes(&rolled).len(), results.chunk_by(i64::eq).count(), "{roll}");
    for each in outcomes(&rolled) {
        let own = each["outcome"].as_i64().unwrap();
        let found = [each, &each["at_least"], &each["at_most"]].map(fraction);
        assert_eq!(
            found,
            [chance(&|it| it == own), chance(&|it| it >= own), chance(&|it| it <= own)],
            "{roll}"
        );
    }
    let mean = share(results.iter().sum());
    let variance = share(results.iter().map(|it| it * it).sum()) - mean.sqr();
    assert_eq!(fraction(&rolled["mean"]), mean, "{roll}");
    assert_value(&rolled["deviation"], variance.to_f64().value().sqrt());
    assert_value(&rolled["median"], (results[(all - 1) / 2] + results[all / 2]) as f64 / 2.0);
}

fn sum_of(ranks: std::ops::Range<usize>) -> impl Fn(&mut [i64]) -> i64 {
    move |throw| {
        throw.sort_unstable();
        throw[ranks.clone()].iter().sum()
    }
}

const D6: &[i64] = &[1, 2, 3, 4, 5, 6];

#[test]
fn notation_means_what_players_mean() {
    for roll in [
        "4d6kh3",
        "4D6K3",
        "4d6dl1",
        "4d6DL",
        "sum(highest(3, dice(4, 6)))",
        "sum(dice(4, 6)[0 to 2])",
    ] {
        assert_throws(roll, (4, D6), sum_of(1..4));
    }
    for roll in ["5d6kl2", "5d6dh3", "sum(x for x in lowest(2, dice(5, 6)))"] {
        assert_throws(roll, (5, D6), sum_of(0..2));
    }
    assert_throws("2d20kl1", (2, &Vec::from_iter(1..=20)), sum_of(0..1));
    assert_throws("2D6+1", (2, D6), |throw| throw[0] + throw[1] + 1);
    assert_throws("D6-d6kh1", (2, D6), |throw| throw[0] - throw[1]);
    assert_throws("d%-1", (1, &Vec::from_iter(1..=100)), |throw| throw[0] - 1);
    assert_throws("4dF", (4, &[-1, 0, 1]), sum_of(0..4));
    assert_throws("5dfkh2", (5, &[-1, 0, 1]), sum_of(3..5));
    assert_throws("3d6kh0 + 7", (1, D6), |_| 7);
}

#[test]
fn rolls_are_made_again_as_often_as_is_said() {
    let until = |throw: &[i64], again: &[i64]| {
        throw.iter().position(|it| !again.contains(it)).unwrap_or(throw.len() - 1)
    };
    assert_throws("reroll(d6, [1, 2])", (2, D6), |throw| throw[until(throw, &[1, 2])]);
    assert_throws("reroll(d6, 1, 3)", (4, D6), |throw| throw[until(throw, &[1])]);
    assert_throws("explode(d6, 5 to 6, 3)", (4, D6), |throw| {
        throw[..=until(throw, &[5, 6])].iter().sum()
    });
    assert_throws("explode(d1, 1, 2)", (1, D6), |_| 3);
    assert_throws("binomial(5, 1/3)", (5, &[1, 0, 0]), sum_of(0..5));
    assert_throws("binomial(2, 1) + binomial(3, 0) + binomial(0, 0.5)", (1, D6), |_| 2);
    assert_throws("d6^2 - 2^d6", (2, D6), |throw| throw[0].pow(2) - (1 << throw[1]));
}

#[test]
fn the_bounds_of_an_exploding_die_hold_however_early_it_is_cut_off() {
    for precision in ["1", "1e-3", "1e-9", "1e-14"] {
        let rolled = dice("d6!", &format!("--precision {precision}"));
        let mut listed = 0.0;
        for each in outcomes(&rolled) {
            let own = each["outcome"].as_i64().unwrap() as i32;
            let chance = 6f64.powi(-1 - own / 6);
            let at_least = chance * f64::from(7 - own % 6);
            assert_ne!(own % 6, 0);
            assert_holds(each, chance);
            assert_holds(&each["at_least"], at_least);
            assert_holds(&each["at_most"], 1.0 - at_least + chance);
            listed += chance;
        }
        assert!(1.0 - listed <= number(&rolled["unlisted"]) + 1e-14, "{precision}");
        assert_holds(&rolled["mean"], 4.2);
        assert_holds(&rolled["deviation"], 10.64f64.sqrt());
        assert_holds(&rolled["median"], 3.5);
    }
}

#[test]
fn the_mean_of_any_expression_allows_for_its_exploding_dice() {
    // A d6! has the mean 4.2, and its square the mean 28.28.
    for (roll, mean) in [
        ("3d6! + 1", 13.6),
        ("10 - d6!", 5.8),
        ("d6! * d6!", 4.2 * 4.2),
        ("d6!^2 / 0.001", 28280.0),
        ("sum(explode(draw([0, 0, 0, 1]), 1) for i in 1 to d4!)", 10.0 / 9.0),
        ("explode(d6, 5 to 6)", 5.25),
        ("explode(draw([-3, 0, 1]), -3)", -1.0),
        ("2d6!kh1 + 2d6!kl1", 8.4),
        ("reroll(d2!, 1)", 4.0),
    ] {
        assert_holds(&dice(roll, "--precision 1")["mean"], mean);
        assert_value(&dice(roll, "")["mean"], mean);
    }
    let falling = dice("10 - d2!", "--precision 1");
    for each in outcomes(&falling) {
        let explosions = (9 - each["outcome"].as_i64().unwrap() as i32) / 2;
        assert_holds(&each["at_most"], 0.5f64.powi(explosions));
    }
    let unbounded = dice("(3/2)^d2!", "");
    assert!(unbounded["mean"].is_null() && unbounded["note"].as_str().unwrap().contains("no mean"));
    assert_value(&outcomes(&dice("d6! > 7", ""))[1], 5.0 / 36.0);
}

#[test]
fn large_pools_have_the_means_of_their_order_statistics() {
    // The die of a rank shows a face or more if more dice than its rank do.
    let mean = |count: i32, kept: i32, at_least: &mut dyn Iterator<Item = f64>| -> f64 {
        let ways = |hits: i32| {
            (0..hits).map(|it| f64::from(count - it) / f64::from(it + 1)).product::<f64>()
        };
        let term = |p: f64, hits: i32| ways(hits) * p.powi(hits) * (1.0 - p).powi(count - hits);
        at_least
            .flat_map(|p| (1..=count).map(move |hits| term(p, hits) * f64::from(hits.min(kept))))
            .sum()
    };
    let is_near =
        |roll: &str, mean: f64| (number(&dice(roll, "")["mean"]["value"]) - mean).abs() < 1e-9;
    for (count, sides, kept) in [(20, 10, 5), (100, 6, 3), (50, 20, 10)] {
        let at_least = &mut (1..=sides).map(|face| f64::from(face) / f64::from(sides));
        assert!(is_near(&format!("{count}d{sides}kh{kept}"), mean(count, kept, at_least)));
    }
    let at_least =
        &mut (0..300).map(|below| 0.1f64.powi(below / 10 + 1) * f64::from(10 - below % 10));
    assert!(is_near("6d10!kh3", mean(6, 3, at_least)));
    assert_eq!(outcomes(&dice("highest(2, dice(40, 10))", "")).len(), 55);
}

#[test]
fn stats_gives_the_figures_that_dice_does() {
    let stats = |options: &str| {
        let rules = "goal highest score\nposition p { score 4d6kh3; end }\nstart p";
        bestchance(&format!("stats my.game {options}")).file("my.game", rules).json(0)["distributions"][0].take()
    };
    let (exact, rounded, rolled) = (stats("--exact"), stats(""), dice("4d6kh3", "--exact"));
    for key in ["outcomes", "deviation", "median"] {
        assert_eq!(exact[key], rolled[key]);
    }
    assert_value(&rounded["deviation"], number(&rolled["deviation"]["value"]));
    assert_value(&rounded["median"], 12.0);
    for (own, truth) in outcomes(&rounded).iter().zip(outcomes(&rolled)) {
        ["at_least", "at_most"]
            .iter()
            .for_each(|key| assert_value(&own[key], number(&truth[key]["value"])));
    }
}

#[test]
fn stats_leaves_out_what_unlisted_scores_could_upset() {
    let rules =
        "goal highest score\nposition p { if chance(1/3) { end }; score 1; goto p }\nstart p";
    let score =
        bestchance("stats my.game").file("my.game", rules).json(0)["distributions"][0].take();
    assert!(score["deviation"].is_null());
    assert_value(&score["median"], 1.0);
    for (own, each) in (0..).zip(outcomes(&score)) {
        assert_holds(&each["at_least"], (2.0f64 / 3.0).powi(own));
    }
}

#[test]
fn outcomes_go_by_how_they_are_shown_and_words_keep_their_order() {
    let named = dice(r#"{name: "axe", edge: d2}"#, "");
    assert_value(&outcomes(&named)[0], 1.0);
    let rules = "words size { small, large }\nposition p(s: size) { win }\nstart p(draw(size))";
    let text = bestchance("stats my.game --of s").file("my.game", rules).output();
    assert!(text.find("small").unwrap() < text.find("large").unwrap(), "{text}");
}

#[test]
fn files_hold_lines_or_a_picture_in_which_text_stays_text() {
    let run = bestchance(r#"dice 'draw(["=1+1", "<b>"])' -o rolls.svg"#);
    assert_eq!(run.output(), "");
    let picture = run.read("rolls.svg");
    assert!(picture.contains("&lt;b&gt;") && !picture.contains("<b>"), "{picture}");
    let run = run.then(r#"dice 'draw(["=1+1", "<b>"])' -o rolls.csv"#);
    assert_eq!(run.output(), "");
    assert!(run.read("rolls.csv").contains(",'=1+1,0.5,"));
    let several = bestchance("dice d4 2d6").json(0);
    let counts = several["distributions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["of"].as_str().unwrap(), outcomes(it).len()));
    assert_eq!(BTreeMap::from_iter(counts), BTreeMap::from([("d4", 4), ("2d6", 11)]));
}

#[test]
fn a_roll_that_is_too_large_ends_at_a_limit() {
    assert!(bestchance("dice 3000d3000 --timeout 0.2").report(3).contains("limit"));
    assert!(bestchance("dice 'dice(40, 40)'").report(3).contains("outcomes"));
    assert!(bestchance("dice 'explode(d1000, 2 to 1000)'").report(3).contains("too often"));
}

#[test]
fn plain_output() {
    let lines = [
        "d3 --exact",
        "d2 2d2",
        "'d20 >= 15' 'highest(2, dice(3, 2))'",
        "2d2 --csv --exact",
        "d4! --csv --precision 1",
    ];
    insta::assert_snapshot!(outputs(lines.map(|line| bestchance(&format!("dice {line}")))));
}

#[test]
fn bad_rolls() {
    let lines = [
        "''",
        "'2d6 +'",
        "2d",
        "4d6kx3",
        "4d6r1",
        "4d6kh5",
        "d0",
        "99999999999999999999d6",
        "d1!",
        "'explode(d6, 1 to 6)'",
        "'explode(2d6)'",
        "'d10!>8'",
        "d6! --exact",
        "'highest(3, 4d6)'",
        "'highest(dice(4, 6), 3)'",
        "'reroll(3, 1)'",
        "'binomial(3, 70)'",
        "'6 // (d6 - 1)'",
        "d6 -o d6.png",
    ];
    insta::assert_snapshot!(mistakes(lines.map(|line| bestchance(&format!("dice {line}")))));
}

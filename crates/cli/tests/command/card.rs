//! Short strategies, with their proved cost.

use serde_json::Value;

use crate::support::{Run, bestchance, number};

const FARKLE: &str = include_str!("data/farkle.game");

fn on(rules: &str, line: &str) -> Run {
    bestchance(line).file("my.game", rules)
}

fn strategy(card: &Value) -> &str {
    card["strategy"].as_str().unwrap()
}

/// The card has no more than `size` numerals, and `compare` with `game` gives it the same value.
#[track_caller]
fn assert_true(card: &Value, size: usize, (rules, game): (&str, &str)) {
    let numerals =
        strategy(card).split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).count();
    assert!(numerals <= size && card["numbers"] == numerals, "{card}");
    let compared = on(rules, &format!("compare {game} --strategy card.txt"))
        .file("card.txt", strategy(card))
        .json(0);
    for key in ["value", "lower", "upper", "loss"] {
        assert_eq!(card[key], compared[key], "{card}");
    }
}

fn loss(card: &Value) -> f64 {
    number(&card["loss"]["upper"])
}

#[test]
fn longer_cards_for_pig_lose_less_and_beat_every_fixed_hold() {
    let found = bestchance("card pig -p target=50").json(0);
    let cards = found["cards"].as_array().unwrap();
    assert!(cards.len() > 1, "{found}");
    assert!(cards.is_sorted_by(|a, b| loss(a) > loss(b) && number(&a["numbers"]) < number(&b["numbers"])), "{found}");
    cards.iter().for_each(|card| assert_true(card, 8, ("", "pig -p target=50")));
    assert_eq!(found["strategy"], cards[cards.len() - 1]["strategy"]);
    let short = bestchance("card pig -p target=50 --size 2").json(0);
    for hold in [10, 15, 20, 25, 30] {
        let fixed = bestchance(&format!(
            "compare pig -p target=50 --strategy 'if pot < {hold} {{ roll }} else {{ hold }}'"
        ))
        .json(0);
        assert!(number(&short["upper"]) >= number(&fixed["lower"]), "{short}");
    }
}

#[test]
fn five_thresholds_play_farkle_without_loss() {
    let card = on(FARKLE, "card my.game -p cap=70 --size 5").json(0);
    assert_true(&card, 5, (FARKLE, "my.game -p cap=70"));
    assert!(card["numbers"] != 0 && strategy(&card).contains("bank"), "{card}");
    assert!(loss(&card) < 1e-6 && card["left_to_best"] == serde_json::json!(["keep"]), "{card}");
}

#[test]
fn a_card_reads_rolls_words_and_the_expressions_that_it_is_given() {
    let rules = "goal lowest score
        words coin { heads, tails }
        position p(a: 1 to 9, b: 1 to 9) {
            let side = draw(coin)
            choose {
                even { score if (a * b % 2 == 0) == (side == heads) { 0 } else { 1 } }
                odd { score if (a * b % 2 == 0) == (side == heads) { 1 } else { 0 } }
            }
            end
        }
        fn is_even(a, b) { return a * b % 2 == 0 }
        start p(d9, d9)";
    assert!(loss(&on(rules, "card my.game --size 0").json(0)) > 0.1);
    let card = on(rules, "card my.game --size 0 --use 'is_even(a, b)'").json(0);
    assert_true(&card, 0, (rules, "my.game"));
    assert!(loss(&card) < 1e-9, "{card}");
}

#[test]
fn a_card_plays_only_legal_moves_at_every_kind_of_position() {
    for (game, size) in [
        ("blackjack -p splits=0", 4),
        ("conquest -p armies=8 -p opponent=3,2", 1),
        ("risk -p attackers=4 -p defenders=4 --side defender", 2),
    ] {
        let card = bestchance(&format!("card {game} --size {size}")).json(0);
        assert_true(&card, size, ("", game));
        assert!(
            number(&card["loss"]["lower"]) <= loss(&bestchance(&format!("compare {game}")).json(0)),
            "{card}"
        );
    }
}

#[test]
fn choices_can_be_left_to_the_best_strategy() {
    let card = bestchance("card last_throw --best keep").json(0);
    assert!(
        strategy(&card) == "best" && loss(&card) < 1e-9 && card["choices_matter"] == true,
        "{card}"
    );
    assert!(bestchance("card last_throw --best kept").report(1).contains("keep"));
}

#[test]
fn a_card_says_if_choices_do_not_matter() {
    assert!(bestchance("card random_nim").output().contains("Choices do not matter"));
    assert_eq!(bestchance("card snakes_and_ladders --size 3").json(0)["choices_matter"], false);
}

#[test]
fn a_search_that_is_cut_short_gives_a_true_card() {
    let mut run = bestchance("card pig -p target=60 --size 40 --json");
    let ended = run.end_timed_out(|it| it.stdout.contains("strategy"));
    let card: Value = serde_json::from_str(&ended.stdout).unwrap();
    assert!(card["status"] == "limit" && ended.stderr.contains("cut short"), "{card}");
    assert_true(&card, 40, ("", "pig -p target=60"));
}

#[test]
fn a_wrong_request_is_refused() {
    for (options, message) in [
        ("--size 65", "up to 64"),
        ("--use 'pott'", "pott"),
        ("--use '1 // pot'", "division by zero"),
        ("--side third", "third"),
    ] {
        let report = bestchance(&format!("card pig -p target=10 {options}")).report(1);
        assert!(report.contains(message), "{report}");
    }
}

const NIM: &str = "players 2
position t(n: 0 to 14) {
    if n == 0 { lose }
    choose { take(k in 1 to 3) if k <= n { if chance(0.1) { pass t(n) }; pass t(n - k) } }
}
start t(13)";

#[test]
fn more_numbers_give_no_worse_a_card() {
    let losses =
        [2, 4, 8, 16].map(|size| loss(&on(NIM, &format!("card my.game --size {size}")).json(0)));
    assert!(
        losses.is_sorted_by(|a, b| a + 1e-9 >= *b) && losses[3] < losses[0] - 0.01,
        "{losses:?}"
    );
}

#[test]
fn an_expression_that_a_card_cannot_use_is_refused() {
    for (expression, reason) in [("n / 2", "whole numbers and truths"), ("n # heap", "no `#`")] {
        let refused = on(NIM, &format!("card my.game --size 2 --use '{expression}'")).json(1);
        assert!(refused["error"]["message"].as_str().unwrap().contains(reason), "{refused}");
    }
}

#[test]
fn a_side_goes_by_its_label_too() {
    let [by_label, by_name] =
        ["Snorlax", "blue"].map(|side| bestchance(&format!("card duel --side {side}")).json(0));
    assert_eq!(by_label["value"], by_name["value"]);
}

//! `play`, on piped input.

use crate::support::*;

#[test]
fn a_game_against_the_opponent_ends_with_its_reckoning() {
    let entries = "roll; 5\nhold\nundo\noutcomes roll\nr; 2; hold # too early\n6; 6";
    let run = bestchance("play pig -p target=10 --opponent").input(entries);
    insta::assert_snapshot!(run.output());
}

#[test]
fn bad_entries_say_what_was_expected_and_play_goes_on() {
    let entries = "7\n5; kep; keep\nat throwing(x)\n\u{1b}[2J\nundo; undo; undo\n6; keep";
    let ended = bestchance("play last_throw -p throws=2").input(entries).end();
    assert_eq!(ended.status, 0);
    assert!(ended.stdout.contains("a score of 6") && !ended.stdout.contains('\u{1b}'));
    insta::assert_snapshot!(ended.stderr);
}

#[test]
fn a_seed_repeats_the_rolls() {
    let game = |seed: u32| {
        let line = format!("play pig -p target=20 --opponent --roll --seed {seed}");
        bestchance(&line).input("auto\n".repeat(5)).end().stdout
    };
    assert_eq!(game(1), game(1));
    assert_ne!(game(1), game(2));
}

#[test]
fn input_may_come_from_any_editor() {
    let plain = bestchance("play last_throw").input("5\nkeep\n").output();
    let wide = "\u{feff}5\r\nkeep\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [Vec::from("\u{feff}5\r\nkeep"), wide] {
        assert_eq!(bestchance("play last_throw").input(input).output(), plain);
    }
}

#[test]
fn a_card_is_entered_as_it_is_seen_and_an_empty_hand_needs_brackets() {
    let played = bestchance("play goofspiel -p cards=3").input("3").output();
    assert!(played.contains("with prize 3:") && !played.contains("prize 2"), "{played}");
    let rules =
        "position a { choose { keep(kept in [[1], [n for n in [1] if n > 1]]) { win } } }; start a";
    let run = |entry| bestchance("play my.game").file("my.game", rules).input(entry).end();
    assert!(run("keep").stderr.contains("several moves"));
    assert!(run("keep []").stdout.contains("a win"));
}

#[test]
fn play_may_begin_after_a_roll() {
    let played = bestchance("play last_throw --at 'throwing(2) die=6'").input("keep").output();
    assert!(played.contains("Expected at the start  6\n") && !played.contains("Enter"), "{played}");
    let jumped = bestchance("play last_throw").input("at throwing(2) die=5; keep").output();
    assert!(jumped.contains("a score of 5"), "{jumped}");
}

#[test]
fn scores_and_values_say_whose_they_are() {
    let run = bestchance("play goofspiel -p cards=2 --side second").input("2; bid 1; bid 2");
    let played = run.output();
    assert!(played.contains("You score 2, for a total of 2."), "{played}");
    assert_eq!(played.matches("hidden move").count(), played.matches("Your score").count());
    assert!(played.contains("The opponent's hidden move, with prize 2:"), "{played}");
}

#[test]
fn a_mistake_is_told_however_many_lines_follow_it() {
    let rules = "goal highest score
        position first { choose { good { score 1; goto run(0) }; bad { goto run(0) } } }
        position run(n) { if n == 201 { end }; score 1; goto run(n + 1) }
        start first";
    let played = bestchance("play my.game").file("my.game", rules).input("bad").output();
    assert!(played.contains("bad gives up 1: good was best.\n... 1 more line ...\n"), "{played}");
}

#[test]
fn the_slower_fighter_gets_advice_under_their_name() {
    let run = bestchance("play duel --side snorlax").input("flame\nmiss\n55\n");
    let ended = run.end();
    insta::assert_snapshot!(ended.stdout + &ended.stderr);
}

#[test]
fn labels_stay_text() {
    let rules = r#"sides a as "\u001b[1m{title}", b as "\u001b[1m{title}"
        param title = "\u001b[2J\r\n\u202e"
        position p as "{title}{[[title]]}{{\u0007}}" {
            a chooses { go { if (d6 as "\u009b{title}") == 6 { a wins } } }
            b wins
        }
        start p"#;
    let ended = bestchance("play my.game").file("my.game", rules).input("go; 7\n6").end();
    let all = ended.stdout + &ended.stderr;
    assert!(all.contains("{\u{fffd}}") && all.contains(" (a) wins"), "{all}");
    assert!(!all.contains(|it: char| it == '\u{202e}' || it.is_control() && it != '\n'), "{all:?}");
}

#[test]
fn mistakes_in_labels_are_shown_where_they_are() {
    let each = [
        r#"d6 as "a {b}""#,
        r#"d6 as "a {n""#,
        r#"d6 as "a } b""#,
        r#"d6 as "{}""#,
        r#"d6 as "{n n}""#,
        r#"d6 as "{d6}""#,
        r#"d6 as "\q {n}""#,
        r#"n as "a""#,
        r#"d6 as "a" naming {six: true}"#,
        "d6 shown as 1",
        "n shown as true",
    ];
    let errors = each.map(|roll| {
        let rules = format!("position p(n) {{\n    let x = {roll}\n    win\n}}\nstart p(0)");
        bestchance("check my.game").file("my.game", rules).end().stderr
    });
    insta::assert_snapshot!(errors.concat());
}

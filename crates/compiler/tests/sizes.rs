//! Large rules compile soon, or are refused soon.

use std::sync::Arc;

use bestchance_compiler::Compiled;
use bestchance_lang::{Program, Source, check};
use bestchance_solver::{Budget, Exact, Fraction, Game, Halt, Limit, Policy, Solver};

fn program(header: &str, body: &str) -> Arc<Program> {
    let rules =
        format!("goal highest score\n{header}\nposition p(n) {{\n{body}\nend\n}}\nstart p(1)");
    Arc::new(check(&Source::file("test.game", &rules), &[], &Budget::unlimited()).unwrap())
}

#[test]
fn working_out_constants_stops_at_the_deadline() {
    // Each of these is slow enough to need a look at the clock.
    let body = "let a = len(long + [1])\n".repeat(30_000);
    let program = program("const long = 1 to 3000000", &body);
    let compiled = Compiled::new(program, &Budget::unlimited().with_polls(10));
    assert!(matches!(compiled, Err(Halt::Limit(Limit::Time))));
}

#[test]
fn a_long_run_of_rolls_compiles() {
    const TOSSES: usize = 400;
    let tosses = "if d2 == n { end }\nscore n\n".repeat(TOSSES);
    let half = Fraction::ONE / Fraction::from(2);
    let expected = (0..TOSSES).fold(Fraction::ZERO, |rest, _| (rest + Fraction::ONE) * &half);
    for body in [
        tosses.clone(),
        format!("if n > 0 {{\n{tosses}end\n}}\nscore 5"),
        format!("let back = -2 * n\nif n > 0 {{\n{tosses}score 2\n}}\nscore back"),
    ] {
        let budget = Budget::unlimited();
        let mut game = Compiled::new(program("", &body), &budget).unwrap();
        let start = game.starts().remove(0);
        let value = Solver::new(&game, Exact, Policy::ONE_TASK, &budget).value(&mut game, &start);
        assert_eq!(value.unwrap().finite(), Some(&expected));
    }
}

#[test]
fn one_statement_with_hundreds_of_loops_is_refused() {
    let body = format!("let faces = [1 {}]", "for i in 1 to n ".repeat(300));
    let Err(Halt::Fault(error)) = Compiled::new(program("", &body), &Budget::unlimited()) else {
        panic!("it was not refused");
    };
    assert_eq!(error.message, "these rules are too large to compile");
}

/// The expected score of `body`, where each roll of the rules as they are written would multiply the work.
fn mean(header: &str, body: &str) -> Fraction {
    let budget = Budget::new(None, 64 << 20).with_polls(2000);
    let mut game = Compiled::new(program(header, body), &budget).unwrap();
    let start = game.starts().remove(0);
    let value = Solver::new(&game, Exact, Policy::ONE_TASK, &budget).value(&mut game, &start);
    value.unwrap().finite().unwrap().clone()
}

#[test]
fn a_series_of_rolls_takes_work_that_does_not_multiply() {
    let lets = String::from_iter((0..30).map(|place| format!("let x{place} = d6\n")));
    let sum = Vec::from_iter((0..30).map(|place| format!("x{place}"))).join(" + ");
    for (header, body) in [
        ("", "score d6\n".repeat(30)),
        ("", format!("{lets}score {sum}")),
        ("", format!("score {}", ["d6"; 30].join(" + "))),
        (&format!("fn f() {{ {lets}return {sum} }}"), "score f()".into()),
        ("fn f() { var all = 0; for i in 1 to 30 { all += d6 }; return all }", "score f()".into()),
        ("", "score sum(x for x in dice(30 * n, 6))".into()),
        ("", "let all = [d6 for i in 1 to 30]; score sum(all)".into()),
        ("", "let all = dice(30, 6); score sum(all[i] for i in 0 to 3) + sum(all[i] for i in 4 to 29)".into()),
    ] {
        assert_eq!(mean(header, &body), Fraction::from(105), "{header}{body}");
    }
}

#[test]
fn a_loop_that_returns_takes_no_work_for_what_has_returned() {
    let until = "fn f() { for i in 1 to 1000000 { if i >= 3 or chance(1/2) { return i } } }";
    assert_eq!(mean(until, "score 4 * f()"), Fraction::from(7));
    let summed =
        "fn f() { var all = 0; for i in 1 to 100000 { all += d2; if all >= 2 { return i } } }";
    assert_eq!(mean(summed, "score 2 * f()"), Fraction::from(3));
}

#[test]
fn a_loop_that_may_return_in_each_round_has_its_mean_whether_or_not_results_come_again() {
    let chance = Fraction::from(123) / Fraction::from(1000);
    for period in [1000, 37, 2] {
        let rounds = format!(
            "fn f() {{ for i in 1 to 90 {{ if chance(0.123) {{ return i % {period} }} }}; return 5 }}"
        );
        let onward = |later, round: u32| {
            &chance * Fraction::from(round % period) + (Fraction::ONE - &chance) * later
        };
        assert_eq!(mean(&rounds, "score f()"), (1..=90).rev().fold(Fraction::from(5), onward));
    }
}

#[test]
fn a_pool_of_a_hundred_dice_has_its_known_means() {
    let of_tenths = |tenths: u32| (Fraction::from(tenths) / Fraction::from(10)).pow(100);
    let highest = (0..10).fold(Fraction::from(10), |rest, face| rest - of_tenths(face));
    assert_eq!(mean("", "score dice(100, 10)[0]"), highest);
    assert_eq!(mean("", "score max(dice(100, 10))"), highest);
    assert_eq!(mean("", "score count(x >= 8 for x in dice(100, 10))"), Fraction::from(30));
    assert_eq!(mean("", "if 1 not in dice(100, 10) { score 1 }"), of_tenths(9));
}

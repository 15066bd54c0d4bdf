//! What is worked out before play keeps to the limits, and a roll that is too large is refused at once.

use crate::prism_meaning::solve;
use crate::support::{bestchance, solve_rules};

fn scoring(header: &str, amount: &str) -> String {
    format!("goal highest score\n{header}\nposition p {{\nscore {amount}\nend\n}}\nstart p")
}

const LARGE: [&str; 7] = [
    "const c = 1 to 9000000",
    "param c = 1 to 9000000",
    "require len(1 to 9000000) > 0, \"never\"",
    "const c = [x * y for x in 1 to 2000 for y in 1 to 2000]",
    "const c = [(x, x / 7) for x in 1 to 1000000]",
    "const c = subsets(bag(1 to 20))",
    "const a = 1 to 1000000\nconst c = a + a + a + a + a",
];

#[test]
fn constants_keep_to_the_memory_limit() {
    for header in LARGE {
        let report = solve_rules(scoring(header, "1"), "--max-memory 60M").report(3);
        assert!(report.contains("memory limit was reached while loading"), "{report}");
        let line = 1 + header.lines().count();
        assert!(report.contains(&format!("my.game:{line}:")), "{report}");
    }
    let sweep = bestchance("sweep my.game --over n=3,9000000 --max-memory 60M")
        .file("my.game", scoring("param n = 3\nconst c = 1 to n", "c[d2]"))
        .end();
    assert!(
        sweep.stdout.contains("2.5") && sweep.stderr.contains("while loading"),
        "{}",
        sweep.stderr
    );
}

#[cfg(target_os = "linux")]
#[test]
fn constants_do_not_abort_when_the_system_has_little_memory() {
    let ended = solve_rules(scoring(LARGE[0], "c[d2]"), "").end_within(400_000);
    assert!(ended.status == 3 && ended.stderr.contains("memory limit"), "{}", ended.stderr);
}

#[test]
fn a_model_keeps_to_the_memory_limit() {
    let constants: String =
        (1..20_000).map(|it| format!("const double c{it} = pow(3.0, 8000) + {it};\n")).collect();
    let sum: String = (1..20_000).map(|it| format!("c{it} > 0 & ")).collect();
    let long = format!("dtmc {constants} module m x : bool; [] {sum} true -> true; endmodule");
    let starts =
        "dtmc module m x : [0..2000]; y : [0..2000]; [] true -> true; endmodule init true endinit";
    for model in [&long, starts] {
        let report = solve(model, "P>0 [ F true ]", "--max-memory 70M").report(3);
        assert!(report.contains("memory limit was reached while loading"), "{report}");
    }
}

#[test]
fn a_roll_with_too_many_outcomes_is_refused_before_any_is_listed() {
    for (amount, outcomes) in [
        ("max(deal(7, 1 to 52))", "133784560"),
        ("max(deal(45, 1 to 52))", "133784560"),
        ("max(deal(8, [card // 2 for card in 0 to 79]))", "271656775"),
        ("max(deal(500, 1 to 1000))", "over 18446744073709551615"),
        ("len(set(dice(20, 20)))", "68923264410"),
        ("20000d1000", "19980001"),
        ("d20000000", "20000000"),
        ("[d6 for n in 1 to 10][3]", "60466176"),
        ("len(set(bag([d20 for n in 1 to 20])))", "68923264410"),
        ("len(set([d25 for n in 1 to 25]))", "33554431"),
    ] {
        // The outcomes that are allowed would need far more memory than this.
        let report = solve_rules(scoring("", amount), "--max-memory 40M").report(3);
        assert!(report.contains(&format!("this has {outcomes} outcomes")), "{amount}: {report}");
        assert!(report.contains("my.game:4:"), "{report}");
    }
    let alike = scoring("", "sum(deal(26, [card % 2 for card in 1 to 52]))");
    assert_eq!(solve_rules(alike, "--exact").json(0)["exact"], "13");
}

//! The command lines that users of PRISM and Storm type.

use serde_json::{Value, json};

use crate::prism_formulas::COIN;
use crate::support::{Run, bestchance};

fn run(line: &str) -> Run {
    let properties =
        "\"sure\": P>=1 [ F \"done\" ];\n\"cost\": Rmin=? [ F \"done\" ];\nfilter(max, s) > 2";
    let biased = COIN
        .replace("const int N;", "const int N; const double p;")
        .replace("1/2 : (s'=s+1) + 1/2", "p : (s'=s+1) + 1-p");
    bestchance(line)
        .file("coin.prism", COIN)
        .file("coin.props", properties)
        .file("biased.nm", biased)
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn their_options_work() {
    for line in [
        "solve coin.prism coin.props -const N=2 -prop 2",
        "solve coin.prism coin.props -const N=2 -property cost -exact",
        "solve coin.prism -const N=2 -pf 'Rmin=? [ F s=N ]'",
        "coin.prism -pctl 'Rmin=? [ F s=N ]' -const N=2",
        "solve coin.props --prism coin.prism --constants N=2 --prop cost",
        "--prism coin.prism --constants N=2 --prop 'Rmin=? [ F s=N ]'",
        "solve --prism=coin.prism --constants N=2 --pf 'Rmin=? [ F s=N ]'",
    ] {
        assert!(run(line).output().starts_with("Expected reward: 4\n"), "{line}");
    }
    let all = run("--prism coin.prism --prop coin.props --constants N=3").json(0);
    assert_eq!(column(&all["answers"], "value"), json!([true, 6.0, true]));
    let some = run("solve coin.prism coin.props -const N=2 -prop 3,sure").json(0);
    assert_eq!(column(&some["answers"], "value"), json!([false, true]));
    assert!(run("check coin.prism coin.props -const N=1:3").output().contains("play reaches"));
}

#[test]
fn a_range_of_a_constant_is_a_sweep() {
    for command in ["solve", "sweep"] {
        let sweep =
            run(&format!("{command} coin.prism coin.props --const N=1:3 --prop cost")).json(0);
        assert_eq!(column(&sweep["cells"], "value"), json!([2.0, 4.0, 6.0]));
    }
    let grid =
        run("solve biased.nm -const N=1:2:4,p=0:0.1:0.3 -pf 'Pmax=? [ F<=1 s=N ]' --exact").json(0);
    assert_eq!(
        column(&grid["cells"], "exact"),
        json!(["0", "0", "1/10", "0", "1/5", "0", "3/10", "0"])
    );
    assert_eq!(grid["cells"][7]["parameters"], json!({"N": 3, "p": 0.3}));
    let each = run("solve coin.prism coin.props --const N=2:3").json(0);
    assert_eq!(each["answers"][2]["property"], "filter(max, s) > 2");
    assert_eq!(column(&each["answers"][2]["cells"], "value"), json!([false, true]));
    assert!(
        run("solve coin.prism coin.props --const N=2:3")
            .output()
            .ends_with("2  does not hold\n3  holds\n")
    );
    assert_eq!(
        run("solve coin.prism coin.props --const N=1:3 -p N=5 --prop 2").json(0)["value"],
        10.0
    );
}

#[test]
fn mistakes_are_named() {
    for (line, message) in [
        ("solve coin.prism coin.props -const N=3:1", "ends below its start"),
        ("solve coin.prism coin.props -const N=1:0:3", "a step above 0"),
        ("solve coin.prism coin.props -const N=1:10:2", "longer than it"),
        ("solve coin.prism coin.props -const N=1:x", "not made of numbers"),
        ("solve coin.prism coin.props -const N=1:2,N=3 -prop 1", "sets `N` twice"),
        ("solve coin.prism coin.props -const N=1:2 -prop 1 --save s", "need one value"),
        ("export coin.prism coin.props -const N=1:2 -prop 1", "needs one value"),
        ("export coin.prism coin.props -const N=1 -prop 1,2", "not a list"),
        ("solve coin.prism coin.props -const N=1 -prop 1,9", "no property `9`"),
        ("solve pig 100", "unexpected argument `100`"),
    ] {
        let report = run(line).report(1);
        assert!(report.contains(message), "{line}: {report}");
    }
}

//! State formulas, bounds on rewards and `F0`. Every value here is worked out by hand.

use serde_json::{Value, json};

use crate::prism_meaning::{CHAIN, solve};
use crate::support::{assert_value, best_moves, bestchance};

pub const COIN: &str = "mdp
const int N;
module m
  s : [0..N];
  [toss] s<N -> 1/2 : (s'=s+1) + 1/2 : true;
  [] s=N -> true;
endmodule
label \"done\" = s=N;
rewards \"tosses\" [toss] true : 1; endrewards
";

/// From 0 it goes to 1 or 2, or gambles between 2 and 3. 1 loops, 2 goes back, and 3 is a deadlock.
const FORK: &str = "mdp
module m
  s : [0..4];
  [left] s=0 -> (s'=1);
  [gamble] s=0 -> 1/4:(s'=2) + 3/4:(s'=3);
  [] s=1 -> true;
  [] s=2 -> 1/2:(s'=0) + 1/2:true;
endmodule
";

/// The answers to these `properties`, from one file, with and without `--exact`.
#[track_caller]
fn assert_answers(model: &str, options: &str, expected: &[(&str, &str)]) {
    let file: String =
        expected.iter().map(|it| format!("{};\n", it.0)).chain(["true".to_owned()]).collect();
    for exact in ["", "--exact"] {
        let run = bestchance(&format!("solve m.prism p.props --json {options} {exact}"));
        let ended = run.file("m.prism", model).file("p.props", &file).end();
        assert_eq!(ended.status, 0, "{}", ended.stderr);
        let all: Value = serde_json::from_str(&ended.stdout).unwrap();
        for (place, &(property, value)) in expected.iter().enumerate() {
            let (answer, (above, below)) =
                (&all["answers"][place], value.split_once('/').unwrap_or((value, "1")));
            match value {
                "true" | "false" => assert_eq!(answer["value"], value == "true", "{property}"),
                "inf" | "-inf" => assert_eq!(answer["value"], value, "{property}"),
                _ if !exact.is_empty() => assert_eq!(answer["exact"], value, "{property}"),
                _ => assert_value(
                    answer,
                    above.parse::<f64>().unwrap() / below.parse::<f64>().unwrap(),
                ),
            }
        }
    }
}

#[test]
fn filters_range_over_reachable_states() {
    assert_answers(
        COIN,
        "--const N=2",
        &[
            (r#"filter(forall, "init" => P>=1 [ F "done" ])"#, "true"),
            (r#"filter(forall, P>=1 [ F "done" ])"#, "true"),
            (r#"filter(state, Rmin=? [ F "done" ], s=0)"#, "4"),
            (r#"Rmin=? [ F "done" {s=1} ]"#, "2"),
            ("filter(forall, s<=N)", "true"),
            (r#"1 - Pmax=? [ F<=2 "done" ]"#, "3/4"),
            (r#"<<*>> P>=0.25 [ F<=2 "done" ]"#, "true"),
        ],
    );
    // The chances of 3 are 2/3, 1, 0 and 1, and the steps to the end 8/3, 1, 0 and 0.
    assert_answers(
        CHAIN,
        "",
        &[
            ("filter(min, P=? [ F s=3 ], s!=2)", "2/3"),
            ("filter(max, P=? [ F s=3 ], s!=1 & s<3)", "2/3"),
            ("filter(sum, P=? [ F s=3 ])", "8/3"),
            ("filter(+, s)", "6"),
            ("filter(avg, s)", "3/2"),
            (r#"filter(avg, R=? [ F "end" ])"#, "11/12"),
            ("filter(count, P>=2/3 [ F s=3 ])", "3"),
            ("filter(count, P>2/3 [ F s=3 ])", "2"),
            ("filter(first, s+P=? [ F s=3 ], s>0)", "2"),
            ("filter(exists, P<=0 [ F s=3 ])", "true"),
            ("filter(&, P>0 [ F s=3 ])", "false"),
            ("filter(sum, s, filter(argmax, P=? [ F s=3 ]))", "4"),
            ("filter(state, s, filter(argmin, P=? [ F s=3 ], s!=2))", "0"),
            ("filter(argmax, s)", "false"),
            ("filter(store, P=? [ F s=3 ])", "2/3"),
            ("filter(max, R=? [ F s=3 ])", "inf"),
            ("filter(min, R=? [ F s=3 ], s<3)", "1"),
            ("P=? [ F s=3 {s<2}{min} ]", "2/3"),
            ("P>0.7 [ F s=3 {s<2} ]", "false"),
            (r#"R{"fees"}=? [ C {"init"} ]"#, "inf"),
        ],
    );
    // 4 is in range, but play never comes there.
    assert_answers(
        FORK,
        "",
        &[
            ("filter(max, s)", "3"),
            (r#"filter(state, s, "deadlock")"#, "3"),
            (r#"filter(count, !"init")"#, "3"),
        ],
    );
}

#[test]
fn bounds_carry_through_arithmetic() {
    assert_answers(
        CHAIN,
        "",
        &[
            ("P=? [ F s=3 ] / P=? [ F s=2 ]", "2"),
            ("P=? [ F s=3 ] - 2 * P=? [ F s=2 ]", "0"),
            ("P=? [ F s=3 ] = 2/3", "true"),
            ("P=? [ F s=3 ] < 2/3", "false"),
            ("floor(3 * P=? [ F s=3 ])", "2"),
            ("pow(P=? [ F s=2 ], 2) + s", "1/9"),
            ("P>0.5 [ F s=3 ] ? 7 : 1/0", "7"),
            ("s=0 | 1/s > P=? [ F s=1 ]", "true"),
            ("R=? [ F s=3 ] > 1e30", "true"),
            ("1 - 2 * R=? [ F s=3 ]", "-inf"),
            ("min(3, R=? [ F s=3 ]) + 1 / R=? [ F s=3 ]", "3"),
            ("2 + 3", "5"),
        ],
    );
    for property in [r#"1 - Pmax=? [ F<=60 "done" ]"#, r#"2 - 1 * Pmax=? [ F<=60 "done" ] - 1"#] {
        let tiny = solve(COIN, property, "-p N=1").json(0);
        assert!((tiny["value"].as_f64().unwrap() * 2f64.powi(60) - 1.0).abs() < 1e-6, "{tiny}");
    }
    assert_eq!(solve(CHAIN, "2 * P=? [ F s=3 ]", "--mod 7").json(0)["residue"], "6");
    assert_eq!(solve(CHAIN, "s + P=? [ F s=3 ]", "--at 'state(3)'").json(0)["value"], 4.0);
    assert_eq!(solve(CHAIN, "P=? [ F s=3 ] / 2", "").output(), "Value: 0.333333333333\n");
    assert_eq!(solve(CHAIN, "s=0", "").output(), "The property holds.\n");
}

#[test]
fn what_bounds_leave_open_is_undecided() {
    let rooted = "dtmc module m x : [0..2]; [] x=0 -> pow(0.5,0.5):(x'=1) + 1-pow(0.5,0.5):(x'=2); [] x>0 -> true; endmodule";
    for property in ["P=? [ F x=1 ] = pow(0.5,0.5)", "P=? [ F P>=pow(0.5,0.5) [ X x=1 ] ]"] {
        let report = solve(rooted, property, "").report(3);
        assert!(report.starts_with("error: undecided") && report.contains("x=0"), "{report}");
    }
    assert_value(&solve(rooted, "pow(P=? [ F x=1 ], 2)", "").json(0), 0.5);
    assert!(solve(rooted, "2 * P=? [ F x=1 ]", "--exact").report(1).contains("irrational"));
}

#[test]
fn operators_nest_in_paths() {
    assert_answers(
        FORK,
        "",
        &[
            ("Pmax=? [ F P>=1 [ X s=3 ] ]", "1"),
            ("Pmax=? [ X P<=0 [ F s=1 ] ]", "3/4"),
            ("Pmin=? [ G Pmax>=1/2 [ X s=0 | s=1 ] ]", "0"),
            ("Pmax=? [ X Pmax=? [ X s=0 ] = 1/2 ]", "1/4"),
            ("1 - Pmax=? [ F<=1 s=3 ]", "1/4"),
            ("Tmin=? [ F A [ G s>0 ] ]", "1"),
            ("E [ F s=3 ]", "true"),
            ("E [ F s=4 ]", "false"),
            ("A [ X s>0 ]", "true"),
            ("A [ F s=1 | s=3 ]", "false"),
            ("P>=1 [ F s=1 | s=3 ]", "true"),
            ("E [ G s!=1 & s!=3 ]", "true"),
            ("A [ G E [ F s=1 | s=3 ] ]", "true"),
            ("E [ s=0 U s=2 ] & !A [ s=0 U s=2 ]", "true"),
            ("A [ s!=1 & s!=3 W s=1 | s=3 ]", "true"),
            ("E [ !F s=3 ]", "true"),
            ("<<*>> P>0.9 [ F s=3 ]", "true"),
            ("[[]] P>0.9 [ F s=3 ]", "true"),
            ("<<>> P>0 [ F s=3 ]", "false"),
            ("[[*]] P>0 [ F s=3 ]", "false"),
        ],
    );
    let nested = "Pmax=? [ X P<=0 [ F s=1 ] ]";
    let answer: Value = serde_json::from_str(&solve(FORK, nested, "--json").end().stdout).unwrap();
    assert_eq!(best_moves(&answer), ["gamble"]);
    let report = solve(FORK, nested, "--at 'state(4, 1)'").report(1);
    assert!(report.contains("play cannot reach this state"), "{report}");
    let export =
        bestchance(&format!("export m.prism --prop '{nested}'")).file("m.prism", FORK).end();
    assert!(export.status == 0 && export.stdout.contains("gamble"), "{}", export.stderr);
}

#[test]
fn large_models_are_checked_in_every_state() {
    // A fair walk from x reaches the top with the chance x/1200. Its variables need several digits, and 0 is not their least.
    let walk = "dtmc module m far : int init -5000000000; x : [-7..1200] init 600; odd : bool;
      [] x>0 & x<1200 -> 1/2:(x'=x+1)&(odd'=!odd) + 1/2:(x'=x-1)&(odd'=!odd); [] x=0 | x=1200 -> (far'=5000000000); endmodule";
    assert_answers(
        walk,
        "",
        &[
            ("filter(count, P>=1/4 [ F x=1200 ])", "902"),
            ("filter(sum, P=? [ F x=1200 ], far<0)", "1201/2"),
            ("filter(count, P>0 [ F x=1200 ] & P<1 [ F x=1200 ])", "1199"),
            ("P=? [ F P>=3/4 [ F x=1200 ] ]", "2/3"),
            ("filter(first, x, odd)", "1"),
        ],
    );
}

#[test]
fn a_threshold_of_0_or_1_in_a_large_model_needs_only_the_graph() {
    let grid = "mdp module m x : [0..120] init 60; y : [0..120] init 60;
      [] x>0 & x<120 -> 1/2:(x'=x+1) + 1/2:(x'=x-1); [] y>0 & y<120 -> 1/3:(y'=y+1) + 2/3:(y'=y-1); endmodule";
    for (property, holds, ends) in [
        ("P>=1 [ F x=0 | x=120 ]", true, [1.0, 1.0]),
        ("P>=1 [ F x=0 ]", false, [0.0, 1.0]),
        ("P>0 [ F x=0 ]", true, [0.0, 1.0]),
        ("P>0 [ G y>0 & y<120 ]", false, [0.0, 0.0]),
    ] {
        let answer: Value =
            serde_json::from_str(&solve(grid, property, "--json").end().stdout).unwrap();
        assert_eq!(
            json!([answer["value"], answer["lower"], answer["upper"]]),
            json!([holds, ends[0], ends[1]]),
            "{property}"
        );
    }
}

#[test]
fn ranges_and_lists_of_states() {
    let range = solve(CHAIN, "filter(range, R=? [ F s=3 ], s>0)", "--exact").json(0);
    assert_eq!((&range["value"], &range["exact"]), (&json!([0.0, "inf"]), &json!(["0", "inf"])));
    assert_eq!((&range["lower"], &range["upper"]), (&json!(0.0), &json!("inf")));
    let anywhere = format!("{CHAIN} init s<2 endinit");
    let text = "Probability: from 2/3 to 1\n";
    assert_eq!(solve(&anywhere, "P=? [ F s=3 ]", "--exact").output(), text);
    assert_eq!(solve(CHAIN, "P=? [ F s=3 {s<2}{max}{min} ]", "--exact").output(), text);
    assert_eq!(solve(&anywhere, "s=0", "").json(0)["value"], false);
    assert_eq!(solve(&anywhere, "2 * filter(max, s)", "").json(0)["value"], 6.0);
    let listed = |property| {
        let answer = solve(CHAIN, property, "--exact").json(0);
        let each = answer["states"].as_array().unwrap().iter();
        Vec::from_iter(each.map(|it| {
            format!("{} {}", it["state"].as_str().unwrap(), it["exact"].as_str().unwrap())
        }))
    };
    assert_eq!(listed("filter(print, P=? [ F s=3 ], s<3)"), ["state(s=0) 2/3", "state(s=1) 1"]);
    assert_eq!(listed("filter(printall, P=? [ F s=3 ], s>1)"), ["state(s=2) 0", "state(s=3) 1"]);
    assert_eq!(
        solve(CHAIN, "filter(print, s=1)", "").output(),
        "The property does not hold.\n  state(s=1)  true\n"
    );
}

#[test]
fn properties_refer_to_each_other() {
    assert_answers(
        CHAIN,
        "",
        &[
            (r#""odds": "good" / (1 - "good")"#, "2"),
            (r#""good": P=? [ F s=3 ]"#, "2/3"),
            (r#""sure": "good" >= 1"#, "false"),
            (r#"P=? [ X "sure" ]"#, "1/3"),
            (r#""best": filter(max, "good", "end")"#, "1"),
            (r#""best" + "good""#, "5/3"),
        ],
    );
    let run = |property: &str| {
        let run = bestchance(&format!("solve m.pm p.props --exact --prop '{property}'"));
        run.file("m.pm", CHAIN)
            .file("p.props", "\"good\": P=? [ F s=3 ]\n\"broken\": S=? [ s=1 ]")
            .json(0)
    };
    assert_eq!(run(r#"1 - "good""#)["exact"], "1/3");
    assert_eq!(run(r#""end""#)["value"], false);
}

#[test]
fn names_of_operators_can_be_names_of_the_model() {
    let model = "dtmc const T = 2; const double P = 0.5; const R = 1; const double A = 0.1;
      module m time : [0..3]; [] time<3 -> P:(time'=time+1) + 1-P:true; [] time=3 -> true; endmodule";
    assert_answers(
        model,
        "",
        &[
            ("P=? [ F<=T time>=T ]", "1/4"),
            ("P>=P [ F time=T ]", "true"),
            ("P>=A [ T<3 U[1,T] time=R {time=0} ]", "true"),
            ("P=? [ F time<=R {time=T} ]", "0"),
            ("T=? [ F time=T ] + T", "6"),
            ("T<=4 [ F time=T ] & T<=2", "true"),
        ],
    );
}

#[test]
fn paths_are_bounded_by_rewards() {
    // k tries of `go` cost k/4, and the step from 1 costs 10.
    assert_answers(
        CHAIN,
        "",
        &[
            (r#"P=? [ F{"fees"}<=0.5 s=1 ]"#, "1/2"),
            (r#"P=? [ F{"fees"}<0.5 s=1 ]"#, "1/3"),
            (r#"P=? [ F{"fees"}<=0.6 s=1 ]"#, "1/2"),
            (r#"P=? [ F{"fees"}>0.25 s=1 ]"#, "1/3"),
            (r#"P=? [ F{"fees"}=0.5 s=1 ]"#, "1/6"),
            (r#"P=? [ F{"fees"}=0.4 s=1 ]"#, "0"),
            (r#"P=? [ F{"fees"}<0 s=0 ]"#, "0"),
            (r#"P=? [ F{"fees"}[10.5,10.75] s=3 ]"#, "1/4"),
            (r#"P=? [ F{"fees"}>=100 s=3 ]"#, "2/3"),
            (r#"P=? [ F^{rew{"fees"}<=10.25} s=3 ]"#, "1/3"),
            (r#"P=? [ s=0 U{rew{"fees"}>=0.5, steps<=3} s>0 ]"#, "3/8"),
            (r#"P=? [ F{"fees"}>=0.5,{"steps"}<=2 s=2 ]"#, "1/12"),
            (r#"P=? [ G{"fees"}<=0.25 s=0 ]"#, "1/2"),
            (r#"T=? [ F "end" ]"#, "8/3"),
        ],
    );
    let stuck = "dtmc module m x : [0..2] init 2; [] x=2 -> (x'=1); endmodule rewards true : x/3; [] true : 100; endrewards";
    assert_answers(stuck, "", &[("P=? [ F{1}=102 true ]", "1"), ("P=? [ F rew=101.5 true ]", "0")]);
    let odd = "dtmc module m x : [1..3] init 3; [] true -> true; endmodule rewards true : 1/x; endrewards";
    assert!(solve(odd, "P=? [ F{1}>=1 true ]", "").report(1).contains("1/3 is no multiple of 1"));
    let run = solve(CHAIN, r#"P=? [ F{"fees"}<=0.5 s=1 ]"#, "--save s");
    assert!(run.output().contains("50 %"));
    assert_eq!(run.then("verify s").json(0)["status"], "verified");
}

#[test]
fn under_f0_a_missed_target_forfeits_all() {
    // Each round earns 1, and a tenth of them lose all. Stopping after the ninth is best: 9 * 0.9^8.
    let greed = "smg player p m endplayer
      module m s : [0..2]; [] s=0 -> (s'=1); [] s=0 -> 0.9:true + 0.1:(s'=2); [] s>0 -> true; endmodule
      rewards s=0 : 1; endrewards";
    assert_answers(
        greed,
        "",
        &[
            ("<<p>> Rmax=? [ F0 s=1 ]", "387420489/100000000"),
            ("<<p>> Rmin=? [ F0 s=1 ]", "0"),
            ("<<p>> R>=3.87420489 [ F0 s=1 ]", "true"),
            ("<<p>> R>3.87420489 [ F0 s=1 ]", "false"),
            ("<<p>> Rmax=? [ F0 s>0 ]", "10"),
        ],
    );
    assert_answers(
        &greed.replace("0.9:true + 0.1:(s'=2)", "true"),
        "",
        &[("Rmax=? [ F0 s=1 ]", "inf")],
    );
    // In a `dtmc`, the reward goes with the command that is taken.
    let either =
        "dtmc module m s : [0..2]; [a] s=0 -> (s'=1); [b] s=0 -> (s'=2); [] s>0 -> true; endmodule
      rewards [a] true : 3; [b] true : 100; endrewards";
    assert_answers(either, "", &[("R=? [ F0 s=1 ]", "3/2")]);
}

#[test]
fn without_a_coalition_all_players_go_one_way() {
    let game = "smg player ann [go] endplayer player bob [left], [right] endplayer
      module m s : [0..3] init 3; [go] s=3 -> (s'=0); [left] s=0 -> (s'=1); [right] s=0 -> (s'=2); endmodule";
    assert_answers(
        game,
        "",
        &[
            ("Pmax=? [ F s=1 ]", "1"),
            ("Pmin=? [ F s=1 ]", "0"),
            ("P>0 [ F s=1 ]", "false"),
            ("<<*>> P>0 [ F s=1 ]", "true"),
            ("1 - <<ann>> Pmax=? [ F s=1 ]", "1"),
            ("<<bob>> P>0 [ F s=1 ] & !<<ann>> P>0 [ F s=1 ]", "true"),
            ("<<bob>> Pmax=? [ F s=0 & P>0 [ X s=1 ] ]", "0"),
        ],
    );
}

#[test]
fn a_renamed_module_can_be_renamed() {
    let modules = "mdp const one = 1; const two = 2; const three = 3;
      module a x : [0..3]; [go] x=0 -> (x'=one); endmodule
      module b = a [x=y, one=two, go=on] endmodule\n";
    let third = "module c = b [y=z, two=three, one=two, on=off] endmodule\n";
    assert_answers(
        &format!("{modules}{third}"),
        "",
        &[("Pmax=? [ X z=3 & y=0 ]", "1"), ("filter(max, x+y+z)", "6")],
    );
    let early = modules.replace("module b", &format!("{third} module b"));
    assert!(solve(&early, "true", "").report(1).contains("not made yet"));
}

//! Wrong models and properties are reported, and what is not supported is refused by name.

use crate::prism_meaning::{CHAIN, solve};
use crate::support::{bestchance, mistakes};

fn model(kind: &str, body: &str) -> String {
    format!("{kind}\nmodule m\n  x : [0..3];\n  [] x=0 -> (x'=1);\n  {body}\nendmodule\n")
}

#[test]
fn mistakes_in_play_show_the_line_the_state_and_a_path() {
    let dtmc = |body| solve(&model("dtmc", body), "P=? [ F false ]", "");
    let game = |kind, players: &str, body| {
        solve(&(model(kind, body) + players), "<<1>> Pmax=? [ F false ]", "")
    };
    let csg = |body: &str| {
        let players = "csg player p m endplayer player q n endplayer\nmodule n [c] true -> true; [d] true -> true; endmodule";
        solve(
            &format!("{players}\nmodule m\n  x : [0..1];\n  {body}\nendmodule"),
            "<<p>> Pmax=? [ F x=1 ]",
            "",
        )
    };
    insta::assert_snapshot!(mistakes([
        dtmc("[] x=1 -> 0.5:(x'=2) + 0.4:(x'=3);"),
        dtmc("[] x>0 -> x/4:(x'=x+1) + 3/4:true;"),
        dtmc("[] x>0 -> 0.333333:(x'=1) + 0.333333:(x'=2) + 0.333333:(x'=3);"),
        dtmc("[] x>0 -> x:(x'=x+1) + 1-x:true;"),
        dtmc("[] x>0 -> (x'=x+2);"),
        dtmc("[] x>0 -> 1/2:(x'=x-1) +\n    1/2:(x'=x+2);"),
        dtmc("[] x>0 -> (x'=mod(3,x-1));"),
        dtmc("[] x>0 & 1/(x-1) > 0 -> true;"),
        dtmc("[] x>0 -> (x'=2^(-x));"),
        solve(
            &(model("mdp", "[] x>0 -> (x'=2);") + "rewards x=1 : -1; endrewards"),
            "Rmin=? [ F x=2 ]",
            ""
        ),
        game(
            "smg",
            "player p m endplayer player q [b] endplayer",
            "[] x>0 -> true;\n  [b] x=1 -> true;"
        ),
        game("smg", "player p m endplayer", "[a] x=1 -> true;\n  [b] x=1 -> true;"),
        csg("[a] true -> true;\n  [a] x=0 -> (x'=1);"),
        csg("[a,c] true -> (x'=1);"),
    ]));
}

#[test]
fn mistakes_in_the_text() {
    let text = |text: &str| solve(text, "P=? [ F false ]", "");
    let dtmc = |body| text(&model("dtmc", body));
    insta::assert_snapshot!(mistakes([
        text(""),
        text("dtmc const N; const double p; module m x : [0..N]; endmodule"),
        solve("dtmc const N; module m x : [0..N]; endmodule", "P=? [ F x=1 ]", "--const n=2"),
        solve("dtmc const N; module m x : [0..N]; endmodule", "P=? [ F x=1 ]", "-p N=2.5"),
        solve("dtmc const N=1; module m x : [0..N]; endmodule", "P=? [ F x=1 ]", "-p N=2"),
        text("dtmc const a = b; const b = a; module m x : [0..a]; endmodule"),
        text("dtmc const a = 1/0 > 1 ? 1 : 2; module m x : [0..a]; endmodule"),
        text("dtmc module m x : [3..1]; endmodule"),
        text("dtmc module m x : [0..1] init 2; endmodule"),
        text("dtmc module m x : [0..1]; y : [0..x]; endmodule"),
        text("dtmc module m x : bool; y : bool; endmodule module n = m [x=z] endmodule"),
        text("dtmc module m x : bool; endmodule module n [] true -> (x'=true); endmodule"),
        text(
            "dtmc global g : bool; module m [a] true -> (g'=true); endmodule module n = m [b=c] endmodule"
        ),
        text("dtmc module m x : bool; endmodule init x & !x endinit"),
        dtmc("[] x=1 -> (x'=x/2);"),
        dtmc("[] x -> true;"),
        dtmc("[] y=1 -> true;"),
        dtmc("[] x=1 -> (x'=1) & (x'=2);"),
        dtmc("[] x=1 -> (x'=x');"),
        dtmc("[] x=1 -> (x'=2)"),
        dtmc("[] x=1 # 2 -> true;"),
    ]));
}

#[test]
fn mistakes_in_the_property() {
    let choice = model("mdp", "[] x>0 -> true;");
    let game = model("smg", "[] x>0 -> true;") + "player one m endplayer";
    let rooted = model("dtmc", "[] x>0 -> pow(0.5,0.5):(x'=2) + 1-pow(0.5,0.5):(x'=3);");
    insta::assert_snapshot!(mistakes([
        bestchance("solve m.nm").file("m.nm", CHAIN),
        bestchance("solve pig --prop 'P=? [ F true ]'"),
        solve(CHAIN, "P=? [ F \"ends\" ]", ""),
        solve(CHAIN, "P=? [ F end ]", ""),
        solve(CHAIN, "R{\"fee\"}=? [ F \"end\" ]", ""),
        solve(CHAIN, "P>=1.5 [ F \"end\" ]", ""),
        solve(CHAIN, "P=? [ F<0 \"end\" ]", ""),
        solve(CHAIN, "P=? [ F<=s \"end\" ]", ""),
        solve(CHAIN, "P=? [ \"end\" ]", ""),
        solve(CHAIN, "P=? [ F 1/s > 1 ]", ""),
        solve(&choice, "P=? [ F x=1 ]", ""),
        solve(&choice, "Rmin=? [ F x=1 ]", ""),
        solve(&choice, "<<1>> Pmax=? [ F x=1 ]", ""),
        solve(&game, "[[1]] Pmax=? [ F x=1 ]", ""),
        solve(&game, "<<2>> Pmax=? [ F x=1 ]", ""),
        solve(&(choice.clone() + "init true endinit"), "Pmax=? [ F x=1 ]", "--mod 7"),
        solve(&rooted, "P=? [ F<=2 x=2 ]", "--exact"),
    ]));
}

#[test]
fn mistakes_in_formulas() {
    let file = |text: &str| {
        bestchance("solve m.nm p.props --prop 1").file("m.nm", CHAIN).file("p.props", text)
    };
    let formula = |text| solve(CHAIN, text, "");
    insta::assert_snapshot!(mistakes([
        formula("filter(mean, P=? [ F s=1 ])"),
        formula("filter(max, P>0 [ F s=1 ])"),
        formula("filter(forall, P=? [ F s=1 ])"),
        formula("filter(count, true, s>3)"),
        formula("filter(state, s, s>1)"),
        formula("1 + filter(range, s)"),
        formula("P=? [ F s=1 {s=0}{min}{min} ]"),
        formula("P=? [ F P=? [ X s=1 ] ]"),
        formula("P>=P=? [ F s=1 ] [ F s=2 ]"),
        formula("filter(sum, 1/(s-1))"),
        formula("R=? [ F s=1 ] - R=? [ F s=2 ]"),
        formula("P=? [ F{\"fee\"}<=1 s=1 ]"),
        file("\"a\": \"b\" + 1;\n\"b\": P=? [ F \"a\" > 0 ];"),
        file("\"a\": \"c\";\n\"c\": P=? [ F ];"),
        solve(CHAIN, "2 * P=? [ F s=1 ]", "--save s"),
        solve(CHAIN, "P=? [ F P>0 [ X s=3 ] ]", "--save s"),
        bestchance("export m.nm --prop '2 * P=? [ F s=1 ]'").file("m.nm", CHAIN),
    ]));
}

#[test]
fn what_is_not_supported_is_named() {
    let refuses = |model: &str, property: &str, name: &str| {
        let report = solve(model, property, "").report(1);
        let first = report.lines().next().unwrap();
        assert!(first.contains(name) && first.ends_with("not supported"), "{property}: {report}");
    };
    for (kind, name) in [
        ("ctmc", "ctmc"),
        ("stochastic", "ctmc"),
        ("pta", "pta"),
        ("pomdp", "pomdp"),
        ("tptg", "tptg"),
    ] {
        refuses(&model(kind, ""), "P=? [ F x=1 ]", name);
    }
    refuses("module m c : clock; endmodule", "Pmax=? [ F true ]", "pta");
    refuses(
        &model("mdp", "[] x=1 -> [0.1,0.9]:true + [0.1,0.9]:(x'=2);"),
        "Pmax=? [ F true ]",
        "intervals",
    );
    for (property, name) in [
        ("P=? [ G F s=1 ]", "LTL"),
        ("P=? [ F (s=1 & X s=3) ]", "LTL"),
        ("P=? [ s=0 U s=1 U s=3 ]", "LTL"),
        ("P=? [ (F s=1) & (F s=2) ]", "LTL"),
        ("P=? [ X (s=0 U s=1) ]", "LTL"),
        ("P=? [ F s=1 | G s=0 ]", "LTL"),
        ("R=? [ (F s=1) & (F s=3) ]", "LTL"),
        ("R=? [ s=0 U s=1 ]", "LTL"),
        ("multi(Pmax=? [ F s=1 ], P>=0.5 [ F s=2 ])", "multi-objective"),
        ("<<1>> (P>=0.5 [ F s=1 ] & P>=0.5 [ F s=2 ])", "multi-objective"),
        ("<<1:2>>max=? (P[ F s=1 ] + P[ F s=2 ])", "equilibria"),
        ("<<1,2:3>>min=? (R[ F s=1 ] + R[ F s=2 ])", "equilibria"),
        ("S=? [ s=1 ]", "steady-state"),
        ("R=? [ S ]", "steady-state"),
        ("E [ F<=2 s=1 ]", "bounds under `E`"),
        ("A [ G F s=1 ]", "LTL"),
        ("P=? [ F P>0.5 [ G F s=3 ] ]", "LTL"),
        ("1 - S=? [ s=1 ]", "steady-state"),
        ("R=? [ F<=3 s=1 ]", "bounds on `F`"),
        ("R=? [ C{\"fees\"}<=3 ]", "bounds on rewards"),
        ("R=? [ C{discount=0.9} ]", "discounted"),
    ] {
        refuses(CHAIN, property, name);
    }
}

#[test]
fn a_threshold_that_nothing_settles_is_undecided() {
    let model = "csg player p m endplayer player q n endplayer
    module m [a] true -> true; [b] true -> true; endmodule module n = m [a=c, b=d] endmodule
    module judge s : [0..2]; [a,c] true -> (s'=1); [b,d] true -> 1/2:(s'=1) + 1/2:true; [a,d] true -> (s'=2); [b,c] true -> (s'=2); endmodule";
    // The value is the square root of 2, less 1.
    let answer = solve(model, "<<p>> P>0.414213562373095048801688724 [ s=0 U s=1 ]", "").json(3);
    assert!(answer["error"]["message"].as_str().unwrap().starts_with("undecided"), "{answer}");
    assert!(answer["lower"].as_f64() > Some(0.414_213_562) && answer["value"].is_null());
    assert_eq!(solve(model, "<<p>> P>0.4142135 [ s=0 U s=1 ]", "").json(0)["value"], true);
}

#[test]
fn a_model_is_checked_without_a_property() {
    let check = |text: &str| bestchance("check m.prism").file("m.prism", text);
    assert!(check(CHAIN).output().contains("play reaches (4)"));
    assert!(check(&model("mdp", "[] x>0 -> (x'=x+1);")).report(1).contains("4 is out of range"));
    assert!(check(&format!("{CHAIN} label \"odd\" = t=1;")).report(1).contains("`t`"));
}

#[test]
fn huge_texts_are_refused() {
    let doubling: String =
        (0..60).map(|it| format!("formula f{} = f{it} + f{it};\n", it + 1)).collect();
    let wide = model("dtmc", "[] f60 > 0 -> true;") + "formula f0 = x;" + &doubling;
    assert!(solve(&wide, "P=? [ F x=2 ]", "").report(3).contains("too large"));
    for (open, close) in
        [("(", ")"), ("!", ""), ("-", ""), ("min(1,", ")"), ("x*", ""), ("x=0?1:", "")]
    {
        let deep =
            model("dtmc", &format!("[] {}x{} -> true;", open.repeat(50_000), close.repeat(50_000)));
        assert!(solve(&deep, "P=? [ F x=2 ]", "").report(1).contains("deeply"), "{open}");
    }
    let unbounded = "dtmc module m x : int; endmodule init x>0 endinit";
    assert!(solve(unbounded, "P>0 [ F x=2 ]", "").report(3).contains("too many initial states"));
}

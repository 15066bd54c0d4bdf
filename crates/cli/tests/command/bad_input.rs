//! The reports on bad parameters, and on games and files that cannot be read.

use insta::assert_snapshot;

use crate::support::{bestchance, mistakes, solve_rules};

#[test]
fn parameters() {
    let lines = [
        "conquest -p armys=3",
        "conquest -p armies",
        "conquest -p armies=",
        "conquest -p armies=many",
        "conquest -p armies=2.5",
        "conquest -p armies=1,000",
        "conquest -p armies=99999999999999999999",
        "conquest -p opponent=2,x",
        "conquest -p 'opponent=[2, 2'",
        "conquest -p opponent[3]=1",
        "duel -p ties=toss",
        "duel -p red.health=90",
    ];
    assert_snapshot!(mistakes(lines.map(|line| bestchance(&format!("solve {line}")))));
}

#[test]
fn conquest_needs_armies_and_held_territories() {
    let settings = ["armies=0", "opponent=2,0,3", "opponent=[]"];
    assert_snapshot!(mistakes(settings.map(|p| bestchance(&format!("solve conquest -p {p}")))));
}

#[test]
fn parameter_files() {
    let files = [
        ("p.toml", "armies = 4\noponent = [1]\n"),
        ("p.toml", "armies: 4\n"),
        ("p.toml", "armies = 4\narmies = 5\n"),
        ("p.toml", "armies = 2024-01-02\n"),
        ("p.toml", "armies = inf\n"),
        ("p.json", "{\"armies\": 4,\n \"opponent\": [1, true]}"),
        ("p.toml", "armies =\u{a0}4\n"),
        ("p.toml", ""),
        ("p.json", "\u{feff}\r\n"),
        ("p.json", "{\"armies\": 4"),
        ("p.json", "{\"armies\": 4, \"armies\": 5}"),
        ("p.json", "{\"armies\": null}"),
        ("p.json", "[4, [1, 1]]"),
    ];
    assert_snapshot!(mistakes(files.map(|(name, text)| {
        bestchance(&format!("solve conquest --params {name}")).file(name, text)
    })));
}

/// These reports list the built-in games or quote the system, so only a part of each is fixed.
#[test]
fn games_and_files_that_cannot_be_read() {
    for (run, part) in [
        (bestchance("solve conqest"), "did you mean `conquest`?"),
        (bestchance("games dual"), "did you mean `duel`?"),
        (bestchance("solve my").file("my.game", ""), "did you mean `my.game`?"),
        (bestchance("solve absent.game"), "cannot read `absent.game`"),
        (bestchance("solve ."), "cannot read `.`"),
        (bestchance("solve conquest --params absent.toml"), "cannot read `absent.toml`"),
        (solve_rules(b"PK\x03\x04\x14\0\0\0", ""), "`my.game` is not a text file"),
        (solve_rules("", ""), "`start"),
    ] {
        let report = run.report(1);
        assert!(report.contains(part), "no {part:?} in:\n{report}");
    }
}

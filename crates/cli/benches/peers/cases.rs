//! What is measured, and the targets.

pub struct Case {
    pub name: &'static str,
    /// The arguments of `bestchance`, divided by spaces. It must print JSON or a bare number.
    pub ours: &'static str,
    pub peer: Peer,
    /// Standard input, for both sides.
    pub input: Input,
    /// The input of a run that does no real work, whose time is taken off on both sides.
    pub start_up: Option<Input>,
    /// How often each side runs. Its best time counts.
    pub rounds: usize,
    /// How far apart the two answers may be.
    pub tolerance: f64,
    pub targets: &'static [Target],
}

/// A program to compare with. Its files are in the folder of baselines.
pub enum Peer {
    /// C++ whose last line of output starts with the answer.
    Cpp {
        source: &'static str,
        arguments: &'static str,
    },
    Storm {
        model: &'static str,
        constants: &'static str,
        property: &'static str,
        is_exact: bool,
    },
    /// `bestchance` with other arguments.
    Ourselves {
        name: &'static str,
        arguments: &'static str,
    },
}

#[derive(Clone, Copy)]
pub enum Input {
    Nothing,
    /// Two fighters with this HP each, so evenly matched that neither is sure to win.
    Duel {
        hp: u32,
        equal_speeds: bool,
    },
}

impl Input {
    pub fn text(self) -> String {
        let Self::Duel { hp, equal_speeds } = self else { return String::new() };
        let second_speed = if equal_speeds { 90 } else { 70 };
        format!(
            "{hp} 70 120 60 120 90
            1 Fire
            100 80 Fire Special
            60 100 Fire Physical
            120 70 Rock Physical
            90 95 Dragon Special
            {hp} 65 130 70 110 {second_speed}
            1 Fighting
            75 100 Fighting Physical
            120 70 Fighting Special
            100 85 Dark Special
            80 90 Normal Physical
            "
        )
    }
}

pub enum Target {
    /// Our time is at most this many times the peer's.
    TimesAsLong(f64),
    /// The peer's time is at least this many times ours.
    TimesFaster(f64),
    /// Our peak resident memory is at most this.
    Megabytes(f64),
}

pub const CASES: &[Case] = &[
    Case {
        name: "conquest 200 v 60,60,60",
        ours: "solve conquest -p armies=200 -p opponent=60,60,60 --json",
        peer: Peer::Cpp { source: "conquest.cpp", arguments: "200 60 60 60" },
        input: Input::Nothing,
        start_up: None,
        rounds: 5,
        tolerance: 1e-9,
        targets: &[Target::TimesAsLong(3.0), Target::Megabytes(150.0)],
    },
    Case {
        name: "conquest 50 v 20,20,20",
        ours: "solve conquest -p armies=50 -p opponent=20,20,20 --json",
        peer: Peer::Storm {
            model: "conquest.prism",
            constants: "ARMIES=50,D1=20,D2=20,D3=20",
            property: r#"Pmax=? [F "win"]"#,
            is_exact: false,
        },
        input: Input::Nothing,
        start_up: None,
        rounds: 5,
        tolerance: 1e-6,
        targets: &[Target::TimesFaster(50.0)],
    },
    Case {
        name: "duel 500 HP",
        ours: "judge duel",
        peer: Peer::Cpp { source: "duel.cpp", arguments: "9" },
        input: Input::Duel { hp: 500, equal_speeds: false },
        start_up: Some(Input::Duel { hp: 1, equal_speeds: false }),
        rounds: 25,
        tolerance: 1e-6,
        targets: &[Target::TimesAsLong(3.0)],
    },
    Case {
        name: "duel 500 HP, equal speeds",
        ours: "judge duel",
        peer: Peer::Cpp { source: "duel.cpp", arguments: "9" },
        input: Input::Duel { hp: 500, equal_speeds: true },
        start_up: Some(Input::Duel { hp: 1, equal_speeds: true }),
        rounds: 25,
        tolerance: 1e-6,
        targets: &[Target::TimesAsLong(3.0)],
    },
    Case {
        name: "pig to 100",
        ours: "solve pig -p target=100 --json",
        peer: Peer::Cpp { source: "pig.cpp", arguments: "100" },
        input: Input::Nothing,
        start_up: None,
        rounds: 5,
        tolerance: 1e-9,
        targets: &[Target::TimesAsLong(20.0), Target::Megabytes(100.0)],
    },
    Case {
        name: "exact conquest 50 v 20,20,20",
        ours: "solve conquest -p armies=50 -p opponent=20,20,20 --exact --json",
        peer: Peer::Storm {
            model: "conquest.prism",
            constants: "ARMIES=50,D1=20,D2=20,D3=20",
            property: r#"Pmax=? [F "win"]"#,
            is_exact: true,
        },
        input: Input::Nothing,
        start_up: None,
        rounds: 2,
        tolerance: 1e-15,
        targets: &[Target::TimesFaster(50.0)],
    },
    Case {
        name: "exact snakes and ladders",
        ours: "solve snakes_and_ladders --exact --json",
        peer: Peer::Ourselves { name: "rounded", arguments: "solve snakes_and_ladders --json" },
        input: Input::Nothing,
        start_up: None,
        rounds: 15,
        tolerance: 1e-9,
        targets: &[Target::TimesAsLong(50.0)],
    },
    Case {
        name: "exact pig to 20",
        ours: "solve pig -p target=20 --exact --json",
        peer: Peer::Ourselves { name: "rounded", arguments: "solve pig -p target=20 --json" },
        input: Input::Nothing,
        start_up: None,
        rounds: 15,
        tolerance: 1e-9,
        targets: &[Target::TimesAsLong(50.0)],
    },
    Case {
        name: "residue of random nim 40,40,40,40",
        ours: "solve random_nim -p piles=40,40,40,40 --mod 998244353 --json",
        peer: Peer::Ourselves {
            name: "rounded",
            arguments: "solve random_nim -p piles=40,40,40,40 --json",
        },
        input: Input::Nothing,
        start_up: None,
        rounds: 5,
        tolerance: 1e-9,
        targets: &[Target::TimesAsLong(10.0)],
    },
    Case {
        name: "residue of conquest 100 v 40,40,40",
        ours: "solve conquest -p armies=100 -p opponent=40,40,40 --mod 998244353 --json",
        peer: Peer::Ourselves {
            name: "--exact",
            arguments: "solve conquest -p armies=100 -p opponent=40,40,40 --exact --json",
        },
        input: Input::Nothing,
        start_up: None,
        rounds: 3,
        tolerance: 1e-9,
        targets: &[Target::TimesAsLong(1.0)],
    },
    Case {
        name: "residue of duel 500 HP",
        ours: "solve duel -p red.hp=500 -p blue.hp=500 --mod 998244353 --json",
        peer: Peer::Ourselves {
            name: "--exact",
            arguments: "solve duel -p red.hp=500 -p blue.hp=500 --exact --json",
        },
        input: Input::Nothing,
        start_up: None,
        rounds: 5,
        tolerance: 1e-9,
        targets: &[Target::TimesAsLong(1.0)],
    },
];

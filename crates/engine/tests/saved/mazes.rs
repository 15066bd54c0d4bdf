//! Random rules that are dense in cycles, ties, stalls and tiny chances.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

struct Maze {
    rng: Pcg64,
    rooms: usize,
    /// 1, 2, or 3 for named sides.
    players: usize,
    scores: bool,
    hides: bool,
    names: usize,
}

pub fn rules(seed: u64) -> String {
    let mut rng = Pcg64::seed_from_u64(seed);
    let (rooms, players) = (rng.random_range(1..=5), rng.random_range(1..=3));
    let (scores, hides) = (rng.random_bool(0.5), players > 1 && rng.random_bool(0.3));
    let mut maze = Maze { rng, rooms, players, scores, hides, names: 0 };
    let mut text = ["", "players 2\n", "sides red, blue\n"][players - 1].to_owned();
    if scores {
        text += maze.pick(&["goal highest score\n", "goal lowest score\n"]);
    }
    for room in 0..rooms {
        text += &format!("position room{room} {{ {} }}\n", maze.tree(3));
    }
    text + "start room0\n"
}

impl Maze {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.rng.random_range(0..options.len())]
    }

    fn verb(&mut self, verb: &str) -> String {
        match self.players {
            3 => format!("{} {verb}s", self.pick(&["red", "blue"])),
            _ => verb.to_owned(),
        }
    }

    fn tree(&mut self, depth: usize) -> String {
        let kind = if depth == 0 { 0 } else { self.rng.random_range(0..8) };
        if kind < 2 {
            return self.leaf();
        }
        let (one, other) = (self.tree(depth - 1), self.tree(depth - 1));
        self.names += 1;
        let name = self.names;
        match kind {
            2 => {
                let chance = self.pick(&["1/2", "1/3", "0.9", "1/1000000007 / 1000000009"]);
                format!("if chance({chance}) {{ {one} }} else {{ {other} }}")
            }
            // Every such roll has one name, so that inner ones shadow outer ones.
            3 => format!("let die = d3; if die > 1 {{ {one} }} else {{ {other} }}"),
            4 | 5 if self.hides => format!(
                "both choose {{ hide(a{name} in 1 to 2); seek(b{name} in 1 to 3) }}; \
                 if a{name} == b{name} {{ {one} }} else if b{name} == 3 {{ {} }} else {{ {other} }}",
                self.leaf()
            ),
            _ => format!("{} {{ one {{ {one} }}; other {{ {other} }} }}", self.verb("choose")),
        }
    }

    fn leaf(&mut self) -> String {
        let ends = self.rng.random_bool(0.35);
        let chance_to_score = if ends {
            0.8
        } else if self.players == 1 {
            0.4
        } else {
            0.1
        };
        let mut text = String::new();
        if self.scores && self.rng.random_bool(chance_to_score) {
            text = format!("{} {}; ", self.verb("score"), self.pick(&["1", "-1", "-2", "1/3"]));
        }
        let room = self.rng.random_range(0..self.rooms);
        text + &match (ends, self.scores) {
            (true, true) => "end".to_owned(),
            (true, false) => {
                let result = self.pick(&["win", "lose"]);
                self.verb(result)
            }
            _ if self.players == 2 => format!("{} room{room}", self.pick(&["goto", "pass"])),
            _ => format!("goto room{room}"),
        }
    }
}

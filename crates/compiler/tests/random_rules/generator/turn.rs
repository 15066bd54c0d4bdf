//! Random statements of a turn.

use super::{Choices, Field, Generator, TYPES, Ty};

impl Generator {
    fn side(&mut self, verb: &str) -> String {
        match self.players {
            3 => format!("{} {verb}s", self.pick(&["east", "west"])),
            _ => verb.to_owned(),
        }
    }

    pub(super) fn binding(&mut self) -> String {
        let ty = self.pick(&TYPES);
        let value = self.expr(ty, 3);
        match ty {
            Ty::Pair => {
                format!("let ({}, {}) = {value}\n", self.declare(Ty::Int), self.declare(Ty::Bool))
            }
            Ty::List | Ty::Bag if self.reckless() => {
                format!(
                    "let ({}, {}) = {value} + [1]\n",
                    self.declare(Ty::Int),
                    self.declare(Ty::Int)
                )
            }
            _ => format!("let {} = {value}\n", self.declare(ty)),
        }
    }

    pub(super) fn block(&mut self, depth: usize, must_end: bool) -> String {
        self.scoped(|this| {
            let mut text = String::new();
            for _ in 0..this.below(2 + depth) {
                text += &match this.below(if depth == 0 { 2 } else { 5 }) {
                    _ if this.choices == Choices::AlsoHidden && this.below(4) == 0 => {
                        this.both_choose()
                    }
                    0 => this.binding(),
                    1 if this.scores => this.score() + "\n",
                    1 => this.binding(),
                    2 => this.choose(depth, false),
                    _ => this.branches(depth, false),
                };
            }
            text + &match this.below(if depth == 0 { 2 } else { 4 }) {
                _ if !must_end && this.below(2) == 0 => String::new(),
                0 if depth < 2 && this.below(2) == 0 => this.finish() + "\n",
                0 | 1 => this.goto(),
                2 => this.choose(depth, true),
                _ => this.branches(depth, true),
            }
        })
    }

    fn branches(&mut self, depth: usize, must_end: bool) -> String {
        let text =
            format!("if {} {{\n{}}}", self.expr(Ty::Bool, 2), self.block(depth - 1, must_end));
        match (must_end && !self.reckless()) || self.below(2) == 0 {
            true => format!("{text} else {{\n{}}}\n", self.block(depth - 1, must_end)),
            false => text + "\n",
        }
    }

    fn choose(&mut self, depth: usize, must_end: bool) -> String {
        let mut text = self.side("choose") + " {\n";
        for index in 0..=self.below(2) {
            text += &self.scoped(|this| {
                let head = this.without_rolls(|this| {
                    let arguments: Vec<_> =
                        (0..this.pick(&[0, 0, 1, 1, 2])).map(|_| this.source()).collect();
                    let guard =
                        (this.below(2) == 0).then(|| format!("if {}", this.expr(Ty::Bool, 2)));
                    format!("m{index}({}) {}", arguments.join(", "), guard.unwrap_or_default())
                });
                format!("{head} {{\n{}}}\n", this.block(depth - 1, must_end))
            });
        }
        match self.reckless() {
            true => text + "}\n",
            false => format!("{text}}} else {{\n{}}}\n", self.block(depth - 1, must_end)),
        }
    }

    /// Leaves the names of both moves declared.
    fn both_choose(&mut self) -> String {
        let labels = match self.players {
            3 => self.pick(&[["", ""], ["east: ", "west: "], ["west: ", "east: "]]),
            _ => ["", ""],
        };
        let mut chosen = Vec::new();
        let [first, second] = labels.map(|label| {
            self.scoped(|this| {
                let mark = this.scope.len();
                let head = this.without_rolls(Self::hidden_head);
                chosen.extend_from_slice(&this.scope[mark..]);
                format!("{label}{head}")
            })
        });
        // Twice over, so that what follows is more likely to depend on them.
        self.scope.extend(chosen.iter().chain(&chosen).cloned());
        format!("both choose {{\n{first}\n{second}\n}}\n")
    }

    /// There is no `else` to fall back on, so unless it is reckless this has a legal move.
    fn hidden_head(&mut self) -> String {
        let name = format!("m{}", self.below(2));
        let count = self.pick(&[0, 1, 1, 1, 1, 2]);
        if self.reckless() {
            let arguments: Vec<_> = (0..count).map(|_| self.source()).collect();
            return format!("{name}({}) if {}", arguments.join(", "), self.expr(Ty::Bool, 2));
        }
        let (mut arguments, mut guard) = (Vec::new(), String::new());
        for _ in 0..count {
            let (items, ty) = self.pick(&[
                ("[I, 1, I]", Ty::Int),
                ("G + [1]", Ty::Int),
                ("S + [1]", Ty::Int),
                ("(I % 2 to 1)", Ty::Int),
                ("[F, F]", Ty::Fraction),
                ("[U, U]", Ty::Unit),
                ("[P, P]", Ty::Pair),
                ("colour", Ty::Colour),
            ]);
            let items = self.fill(items, 1);
            let pattern = match ty {
                Ty::Pair => format!("({}, {})", self.declare(Ty::Int), self.declare(Ty::Bool)),
                _ => self.declare(ty),
            };
            if ty == Ty::Int && self.below(2) == 0 {
                guard = format!(" if {pattern} == 1 or {}", self.expr(Ty::Bool, 2));
            }
            arguments.push(format!("{pattern} in {items}"));
        }
        format!("{name}({}){guard}", arguments.join(", "))
    }

    /// `name in sequence`, with the name declared.
    pub(super) fn source(&mut self) -> String {
        let (items, ty) = match self.below(10) {
            0 => (self.fill("subsets(set([I % 3, I % 3]))", 1), Ty::Set),
            1 => (self.fill("[F, F]", 1), Ty::Fraction),
            2 => ("colour".to_owned(), Ty::Colour),
            4 => (self.fill("subsets([I % 2, 1])", 1), Ty::Bag),
            3 => (self.fill("[U, U]", 1), Ty::Unit),
            _ => {
                let ty = self.pick(&[Ty::List, Ty::Bag, Ty::Set]);
                (self.expr(ty, 1), Ty::Int)
            }
        };
        format!("{} in {items}", self.declare(ty))
    }

    fn score(&mut self) -> String {
        let ty = self.pick(&[Ty::Int, Ty::Fraction]);
        format!("{} {}", self.side("score"), self.expr(ty, 3))
    }

    pub(super) fn finish(&mut self) -> String {
        match self.scores {
            true => self.score() + "; end",
            false => {
                let (win, lose) = (self.side("win"), self.side("lose"));
                let draw = match self.reckless() {
                    true => "draw worth F",
                    false => self.pick(&["draw", "draw", "draw worth 0.3", "draw worth I % 4 / 3"]),
                };
                let draw = self.fill(draw, 1);
                format!(
                    "if {} {{ {win} }} else if {} {{ {draw} }} else {{ {lose} }}",
                    self.expr(Ty::Bool, 2),
                    self.expr(Ty::Bool, 1)
                )
            }
        }
    }

    /// Either the clock runs down, or `x` moves one way, or, rarely, play can loop.
    fn goto(&mut self) -> String {
        let (low, high) = self.x_range;
        let target = self.below(self.positions.len());
        let verb = if self.players == 2 { self.pick(&["goto", "pass"]) } else { "goto" };
        let others = self.other_fields(target);
        let x = self.pick(&["x", "x + 1", "x - I % 3", "x + I % 2", "I", "I"]);
        let x = self.fill(x, 2);
        let x = if self.reckless() { x } else { format!("max({low}, min({high}, {x}))") };
        let onward = format!("{verb} p{target}(t - 1, {x}{others})\n");
        let (test, step) = match (high % 2 == 0) != self.reckless() {
            true => (format!("x > {}", low + 1), "-"),
            false => (format!("x < {}", high - 1), "+"),
        };
        match self.below(2) {
            0 => format!(
                "if {test} {{ {verb} p{target}(t, x {step} {}{others}) }}\n{onward}",
                self.pick(&[1, 2])
            ),
            _ => onward,
        }
    }

    /// Now and then, the name of a field of this kind, so that it is passed on unchanged.
    fn field_like(&mut self, wanted: Field) -> Option<String> {
        let (name, _) = self.own_fields.iter().find(|(_, field)| *field == wanted)?.clone();
        (self.below(3) == 0).then_some(name)
    }

    pub(super) fn other_fields(&mut self, position: usize) -> String {
        let mut text = String::new();
        for field in self.positions[position].clone() {
            if let Some(name) = self.field_like(field) {
                text += &format!(", {name}");
                continue;
            }
            let item = if self.reckless() { "I" } else { "I % 3 - 1" };
            let pattern = match field {
                Field::Small => item.to_owned(),
                Field::Unranged => "I % 2 * 4000000000000".to_owned(),
                Field::Bool => "B".to_owned(),
                Field::Colour => "C".to_owned(),
                Field::List(_) | Field::Bag(_) if self.reckless() => "L".to_owned(),
                Field::List(length @ 4..) | Field::Bag(length @ 4..) => {
                    format!("[{item}] + [k % 2 for k in 2 to {length}]")
                }
                Field::List(length) | Field::Bag(length) => {
                    format!("[{}]", vec![item; length].join(", "))
                }
                Field::Varying(..) if self.reckless() => "L".to_owned(),
                Field::Varying(_, most) => match self.below(2) {
                    0 => format!("[{}]", vec![item; 1 + self.below(most.min(2))].join(", ")),
                    _ => format!("[{item}] + [k % 2 for k in 2 to 1 + I % {most}]"),
                },
                Field::Set(..) if self.reckless() => "S".to_owned(),
                Field::Set(low, high) => match self.below(2) {
                    0 => format!("set(max({low}, k % 3 * {high} // 2) for k in S)"),
                    _ => format!("set([{high}, I % 2 + 1]) - S"),
                },
            };
            text += &format!(", {}", self.fill(&pattern, 1));
        }
        text
    }
}

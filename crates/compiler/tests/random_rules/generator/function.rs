//! Random functions, with variables and loops.

use super::{Function, Generator, TYPES, Ty};

/// The variables in scope.
type Variables = Vec<(String, Ty)>;

impl Generator {
    pub(super) fn function(&mut self) -> String {
        let arguments: Vec<_> = (0..self.below(3)).map(|_| self.pick(&TYPES)).collect();
        let result = self.pick(&TYPES);
        let rolls = self.pick(&[0, 0, 1, 2]);
        self.rolls_left = rolls;
        let text = self.scoped(|this| {
            let names: Vec<_> = arguments.iter().map(|&ty| this.declare(ty)).collect();
            let mut variables = Variables::new();
            let mut body = String::new();
            if this.below(2) == 0 {
                body += &this.variable(result, &mut variables);
            }
            body += &this.steps(2, result, &mut variables);
            if let Some((name, _)) = variables.iter().find(|(_, ty)| *ty == result) {
                body += &format!("if {} or knob > 1 {{ return {name} }}\n", this.expr(Ty::Bool, 0));
            }
            let last = format!("return {}", this.expr(result, 3));
            let last = if this.reckless() {
                format!("if {} {{ {last} }}", this.expr(Ty::Bool, 1))
            } else {
                last
            };
            format!("fn f{}({}) {{\n{body}{last}\n}}\n", this.functions.len(), names.join(", "))
        });
        self.functions.push(Function { arguments, result, rolls: rolls > 0 });
        text
    }

    /// Statements that can run to their end. They leave their names declared.
    fn steps(&mut self, depth: usize, result: Ty, variables: &mut Variables) -> String {
        let mut text = String::new();
        for _ in 0..self.below(2 + depth) + usize::from(!variables.is_empty()) {
            text += &match self.below(if depth == 0 { 5 } else { 9 }) {
                0 => self.binding(),
                1 => {
                    format!("if {} {{ return {} }}\n", self.expr(Ty::Bool, 2), self.expr(result, 2))
                }
                2..5 if !variables.is_empty() => self.assignment(variables),
                2..5 => {
                    let ty = self.pick(&TYPES);
                    self.variable(ty, variables)
                }
                5 | 6 => self.scoped(|this| this.repeat(depth, result, variables)),
                _ => {
                    let condition = self.expr(Ty::Bool, 2);
                    let [then, otherwise] = [(); 2].map(|()| self.inner(depth, result, variables));
                    format!("if {condition} {{\n{then}}} else {{\n{otherwise}}}\n")
                }
            };
        }
        text
    }

    fn inner(&mut self, depth: usize, result: Ty, variables: &Variables) -> String {
        self.scoped(|this| {
            let steps = this.steps(depth - 1, result, &mut variables.clone());
            match this.below(8) {
                0 => format!("{steps}return {}\n", this.expr(result, 1)),
                _ => steps,
            }
        })
    }

    fn variable(&mut self, ty: Ty, variables: &mut Variables) -> String {
        // Some start with a narrower type than they will need.
        let pattern = match ty {
            Ty::List => self.pick(&["L", "[I, I]", "[1, 2, 3]"]),
            Ty::Fraction => self.pick(&["F", "I"]),
            _ => "",
        };
        let value = if pattern.is_empty() { self.expr(ty, 1) } else { self.fill(pattern, 1) };
        let name = self.declare(ty);
        variables.push((name.clone(), ty));
        self.scope.push((name.clone(), ty));
        format!("var {name} = {value}\n")
    }

    fn assignment(&mut self, variables: &Variables) -> String {
        let (name, ty) = &variables[self.below(variables.len())];
        let pattern = match ty {
            Ty::List if self.reckless() => "#[I] = I",
            Ty::List => self.pick(&[
                "if len(#) > 0 { #[I % len(#)] = I }",
                "if len(#) > 1 { #[1] += I }",
                "# += [I]",
                "",
            ]),
            Ty::Int => self.pick(&["# += I", "# -= I", "# *= I % 3", ""]),
            Ty::Fraction => self.pick(&["# += F", ""]),
            Ty::Set | Ty::Bag => self.pick(&["# += [I]", "# -= [I]", ""]),
            _ => "",
        };
        match pattern {
            "" => format!("{name} = {}\n", self.expr(*ty, 1)),
            _ => self.fill(pattern, 1).replace('#', name) + "\n",
        }
    }

    /// A roll in a loop multiplies the interpreter's work, so such a loop is short, and the last.
    fn repeat(&mut self, depth: usize, result: Ty, variables: &Variables) -> String {
        if self.rolls_left > 0 && self.below(2) == 0 {
            self.rolls_left = 1;
            let head = format!("for {} in 1 to 2", self.declare(Ty::Int));
            let body = self.inner(1, result, variables);
            return format!("{head} {{\n{body}}}\n");
        }
        let mut head = format!("for {}", self.source());
        self.without_rolls(|this| {
            match this.below(4) {
                0 => head += &format!(" for {}", this.source()),
                1 => head += &format!(" if {}", this.expr(Ty::Bool, 1)),
                _ => {}
            }
            format!("{head} {{\n{}}}\n", this.inner(depth, result, variables))
        })
    }
}

//! Which outcome of a command comes about.

use std::collections::BTreeSet;

use bestchance_lang::program::{Function, FunctionId, Roll, Statement};
use bestchance_lang::{Span, Type};
use bestchance_solver::Fraction;

use super::step::Taken;
use super::writer::Writer;
use crate::model::Command;
use crate::term::{Head, Term};

/// Probabilities may miss a sum of 1 by one part in this many, as printed doubles do. They are then
/// scaled.
const TOLERANCE: u64 = 1_000_000_000_000;

fn probabilities(command: &Command) -> Vec<Term> {
    command.outcomes.iter().map(|outcome| outcome.probability.clone()).collect()
}

fn weighted(numbers: Term, weights: Term) -> Term {
    Term::new(Head::Roll(Roll::Weighted), vec![numbers, weights], Type::Int)
}

/// Tests that `probabilities` must not pass, each with its message and the number for that.
fn mistakes(probabilities: &[Term]) -> Vec<(Term, &'static str, Term)> {
    let negative =
        |it: &Term| (it.is_less(&0i64.into()), "the probability {} is negative", it.clone());
    let sum = Term::sum(probabilities.to_vec(), Span::NOWHERE);
    let [least, most] = [TOLERANCE - 1, TOLERANCE + 1]
        .map(|it| Term::from(Fraction::from(it) / Fraction::from(TOLERANCE)));
    let message = "the probabilities add up to {}, not to 1\ndecimals are read exactly, so write a third as `1/3`";
    let is_off = sum.is_less(&least).or(&most.is_less(&sum));
    probabilities.iter().map(negative).chain([(is_off, message, sum)]).collect()
}

/// Whether the probabilities are known to be right.
fn is_plain(command: &Command) -> bool {
    mistakes(&probabilities(command)).iter().all(|(is_wrong, ..)| is_wrong.truth() == Some(false))
}

impl Writer<'_> {
    /// The number of the outcome, counting on through the commands.
    pub(super) fn outcome(&mut self, Taken { commands, place }: &Taken) -> Term {
        let mut count = 0;
        let numbers = commands.iter().map(|command| {
            count += command.outcomes.len();
            (count - command.outcomes.len()..count).map(Term::from).collect::<Vec<_>>()
        });
        let numbers: Vec<_> = numbers.collect();
        if commands.iter().all(|command| is_plain(command)) {
            if count == commands.len() {
                return place.clone();
            }
            let weights: Vec<_> = commands.iter().map(|it| probabilities(it)).collect();
            if let [only] = &weights[..]
                && only.iter().all(|it| *it == only[0])
            {
                return Term::new(
                    Head::Roll(Roll::Uniform),
                    vec![0i64.into(), (count - 1).into()],
                    Type::Int,
                );
            }
            let [numbers, weights] = [numbers, weights].map(|lists| {
                place.select(&lists.iter().map(|it| Term::list(it)).collect::<Vec<_>>())
            });
            return weighted(numbers, weights);
        }
        let each = commands.iter().zip(&numbers).map(|(command, numbers)| match &numbers[..] {
            [only] if is_plain(command) => only.clone(),
            _ if is_plain(command) => {
                weighted(Term::list(numbers), Term::list(&probabilities(command)))
            }
            _ => self.checked_roll(command, numbers),
        });
        place.select(&each.collect::<Vec<_>>())
    }

    /// A call of a function of the variables that the probabilities read. Its results are remembered,
    /// so the fractions are worked out and checked only once for each set of those values.
    fn checked_roll(&mut self, command: &Command, numbers: &[Term]) -> Term {
        let (mut read, written) = (BTreeSet::new(), probabilities(command));
        for probability in &written {
            probability.for_each_head(&mut |head| {
                read.extend(if let Head::Local(it) = head { Some(*it) } else { None })
            });
        }
        let read: Vec<_> = read.into_iter().collect();
        let arguments: Vec<_> =
            read.iter().map(|&it| self.model.variables[it].term.clone()).collect();
        let outer = std::mem::take(&mut self.locals);
        let own: Vec<_> = arguments.iter().map(|argument| self.local("", &argument.ty).1).collect();
        let as_argument = |head: &Head| match head {
            Head::Local(variable) => {
                read.binary_search(variable).ok().map(|place| own[place].clone())
            }
            _ => None,
        };
        let mut body = Vec::new();
        let weights: Vec<_> =
            written.iter().map(|it| self.bind(&mut body, &it.substituted(&as_argument))).collect();
        for (is_wrong, message, number) in mistakes(&weights) {
            self.refuse(&mut body, &is_wrong, message, (&number, command.outcomes_span));
        }
        let list = Term::list(&weights);
        body.push(Statement::Return(
            self.expr(&weighted(Term::list(numbers), list).at(command.outcomes_span)),
        ));
        let (span, arity, locals) =
            (command.span, read.len(), std::mem::replace(&mut self.locals, outer));
        self.functions.push(Function {
            is_one_roll: false,
            span,
            arity,
            locals,
            body,
            result: Type::Int,
            rolls: true,
            explosion: None,
        });
        Term::new(Head::Call(FunctionId(self.functions.len() - 1)), arguments, Type::Int)
    }
}

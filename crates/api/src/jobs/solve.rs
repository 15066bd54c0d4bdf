//! `/api/solve`: the value of a position, and its moves.

use bestchance_engine::results::Status;
use bestchance_engine::wording::{HEADLINE_DIGITS, why_infinite};
use bestchance_engine::{
    Answer, Bounds, Failure, LineWork, Names, Options, Players, Program, Question, SecretStrategy,
    ask_once, number,
};
use serde::{Deserialize, Serialize};

use crate::context::{JobContext, Reuse};
use crate::describe;
use crate::job::{Job, question};
use crate::reply::{Chooser, Decision, Objective, OtherMoves, Shown, ShownMove};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solve {
    at: Option<String>,
    #[serde(default)]
    exact: bool,
    #[serde(default)]
    explain: bool,
}

#[derive(Serialize)]
pub struct Reply {
    status: Status,
    range: String,
    place: String,
    moves: Vec<ShownMove>,
    after_rolling: Vec<Decision>,
    more_after_rolling: bool,
    positions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<String>,
    /// The verdict on a model's property.
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_off: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Explained>,
    /// The fields of the first place where there is a choice.
    first_choice: Option<describe::Place>,
    /// Whether `/api/replies` may have some.
    has_replies: bool,
    #[serde(flatten)]
    value: Shown,
    #[serde(flatten)]
    objective: Objective,
    #[serde(flatten)]
    chooser: Option<Chooser>,
    #[serde(flatten)]
    others: Option<OtherMoves>,
}

#[derive(Serialize)]
struct Explained {
    facts: Vec<[String; 2]>,
    lines: Vec<LineWork>,
}

impl Reply {
    fn new(program: &Program, names: &Names, question: &Question, answer: &Answer) -> Self {
        let decision = |it| Decision::new(program, names, it, &Bounds::clone);
        let (place, moves, chooser, others) = match answer.decision.as_ref().map(decision) {
            Some(it) => (it.place, it.moves, Some(it.chooser), Some(it.others)),
            None => (program.show(&question.position), Vec::new(), None, None),
        };
        let first = answer.decision.as_ref().or(answer.after_rolling.first());
        Self {
            status: Status::Solved,
            range: number::range(&answer.bounds, HEADLINE_DIGITS),
            first_choice: describe::place(program, first.map_or(&place, |it| &it.place)),
            has_replies: matches!(program.players, Players::Sides(_))
                && answer.decision.as_ref().is_some_and(|it| !it.is_mixed()),
            place,
            moves,
            after_rolling: answer.after_rolling.iter().map(decision).collect(),
            more_after_rolling: answer.more_after_rolling,
            positions: answer.positions,
            exact: answer.exact.as_ref().map(ToString::to_string),
            holds: answer.holds,
            note: why_infinite(program, &answer.bounds),
            cut_off: answer.cut_off.as_ref().map(|it| it.text.clone()),
            explanation: answer
                .explanation
                .as_ref()
                .map(|it| Explained { facts: it.facts(), lines: it.lines.clone() }),
            value: Shown::value(program, &answer.bounds),
            objective: Objective::named(program, names),
            chooser,
            others,
        }
    }
}

impl Job for Solve {
    type Reply = Reply;

    fn reuse(&self) -> Reuse {
        if self.exact || self.explain { Reuse::Never } else { Reuse::IfCached }
    }

    fn run(self, context: &mut JobContext) -> Result<Reply, Failure> {
        let program = match context.cache {
            Some(cached) => cached.strategy.program().clone(),
            None => context.game.load(&context.budget)?,
        };
        let question = question(&program, self.at.as_deref())?;
        let options = Options { exact: self.exact, explains: self.explain, ..Options::default() };
        let answer = match context.cache {
            Some(cached) => cached.strategy.ask(&question)?,
            None if program.has_secrets() => {
                SecretStrategy::new(&program, options, &context.budget).ask(&question)?
            }
            None => ask_once(&program, &question, options, &context.budget)?,
        };
        Ok(Reply::new(&program, &Names::of(&program, &context.budget), &question, &answer))
    }
}

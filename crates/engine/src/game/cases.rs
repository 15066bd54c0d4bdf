//! Answers the cases of a contest problem, with one solve for all that share their rules.

use std::collections::HashMap;
use std::sync::Arc;

use bestchance_lang::program::Position;
use bestchance_lang::{Contest, Diagnostic, InputFormat, Question, Role, Setting, Source, Value};
use bestchance_solver::{Budget, Measure};

use crate::question::answer::Answer;
use crate::question::attempt::Failure;
use crate::question::growth::limit_message;
use crate::solution::{Options, Solution};

/// About what a case and its answer take, with a few moves.
const BYTES_PER_CASE: usize = 3000;

/// One case of the input.
pub struct Case {
    /// Its number, from 1, if the input has several.
    pub number: Option<u64>,
    /// A setting for each entry that is a parameter, and its value.
    pub parameters: Vec<(Setting, Value)>,
}

/// Rules that declare their input.
pub struct Problem {
    rules: Arc<Source>,
    settings: Vec<Setting>,
    /// Their input.
    pub format: InputFormat,
    /// Whether their value is a chance.
    pub is_chance: bool,
}

impl Case {
    /// `error`, which concerns this case.
    pub fn blame(number: Option<u64>, error: Diagnostic) -> Diagnostic {
        number.iter().fold(error, |error, number| error.note(format!("in case {number}")))
    }
}

impl Problem {
    /// Checks `rules`, with `settings` for parameters that the input does not give.
    pub fn new(
        rules: Arc<Source>,
        settings: Vec<Setting>,
        budget: &Budget,
    ) -> Result<Self, Diagnostic> {
        let Contest { program, format, .. } = Contest::new(&rules, &settings, budget)?;
        let is_read =
            |it: &&Setting| format.entries.iter().any(|entry| &*entry.name == it.parameter());
        if let Some(setting) = settings.iter().find(is_read) {
            let message =
                format!("`{}` is read from the input, so it cannot be set", setting.parameter());
            return Err(Diagnostic::at(setting.span, message).within(&setting.value.source));
        }
        Ok(Self {
            rules,
            settings,
            format,
            is_chance: program.objective.measure == Measure::Chance,
        })
    }

    /// The values that `case` has for the entries of this `role`.
    fn values(&self, case: &Case, role: Role) -> Vec<Value> {
        let entries = self.format.entries.iter().filter(|it| it.role != Role::Length);
        let own = entries.zip(&case.parameters).filter(|(entry, _)| entry.role == role);
        own.map(|(_, (_, value))| value.clone()).collect()
    }

    fn load(&self, case: &Case, budget: &Budget) -> Result<Contest, Diagnostic> {
        let settings = self.settings.iter().chain(case.parameters.iter().map(|it| &it.0));
        Contest::new(&self.rules, &Vec::from_iter(settings.cloned()), budget)
            .map_err(|error| Case::blame(case.number, error))
    }

    /// What `word` makes of the answer to each of `cases`, unless any fails. The answers may lack their moves.
    pub fn answers(
        &self,
        cases: &[Case],
        options: Options,
        budget: &Budget,
        word: impl Fn(&Answer) -> String,
    ) -> Result<Vec<String>, Failure> {
        let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (place, case) in cases.iter().enumerate() {
            let group = *places.entry(self.values(case, Role::Rules)).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(place);
        }
        let mut words = vec![String::new(); cases.len()];
        for group in groups {
            let mut account = budget.account();
            account
                .charge(group.len() * BYTES_PER_CASE)
                .map_err(|limit| limit_message(limit, "by the cases alone"))?;
            let mut contest = self.load(&cases[group[0]], budget)?;
            let questions = group
                .iter()
                .map(|&place| self.start(&mut contest, &cases[place], budget).map(Question::about));
            let questions = questions.collect::<Result<Vec<_>, _>>()?;
            contest.program.refuse_secrets("`judge`")?;
            let answers = Solution::new(&contest.program, options, budget)?.values(&questions);
            for (place, answer) in group.into_iter().zip(answers) {
                let blamed = |failure: Failure| {
                    Failure::from(Case::blame(cases[place].number, *failure.diagnostic))
                };
                words[place] = word(&answer.map_err(blamed)?);
            }
        }
        Ok(words)
    }

    /// Where `case` starts in the game of `contest`, which has its rules.
    fn start(
        &self,
        contest: &mut Contest,
        case: &Case,
        budget: &Budget,
    ) -> Result<Position, Diagnostic> {
        match contest.start(&self.values(case, Role::Start)) {
            Some(position) => Ok(position),
            None => Ok(self.load(case, budget)?.program.starts[0].clone()),
        }
    }
}

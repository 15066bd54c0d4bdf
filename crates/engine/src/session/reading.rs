//! Reads the result of a draw as people type it: `6 6 5`, `665`, `K` or `yes`.

use bestchance_lang::program::{DecisionId, Expr};
use bestchance_lang::{
    Collection, Diagnostic, Interrupt, LegalMove, Oracle, Source, Span, Throw, Type, Value,
};
use bestchance_solver::Budget;

use super::draw::{Draw, Kind, excerpt, only_result, thrown};
use super::spelling::{next_word, words};

impl Draw {
    /// Takes a result off the front of `text`. Tells also whether it was worked out from several draws.
    pub fn read(
        &self,
        text: &mut &str,
        source: &Source,
        budget: &Budget,
    ) -> Result<(Value, bool), Diagnostic> {
        let given = words(text);
        let take = |words: &mut &[String]| self.take_whole_or_parts(words, source, budget);
        let as_shown = self.item_shown_as(text.trim()).map(|value| ((value, false), given.len()));
        let as_words = || {
            let mut rest = &given[..];
            take(&mut rest).map(|value| (value, given.len() - rest.len()))
        };
        let as_digits = || {
            let run = given.first().filter(|it| it.chars().all(|digit| digit.is_ascii_digit()))?;
            // If `11` can be a sum, no run of two digits may stand for two dice.
            let longest = match &self.kind {
                &Kind::Dice { count, sides, is_summed: true } => {
                    count.saturating_mul(sides).to_string().len()
                }
                Kind::Item(items) if self.ty == Type::Int => {
                    items.iter().map(|it| it.0.int().to_string().len()).max()?
                }
                _ => 0,
            };
            let run = Some(run).filter(|it| it.len() > longest)?;
            let digits = Vec::from_iter(run.chars().map(String::from));
            let mut rest = &digits[..];
            take(&mut rest).filter(|_| rest.is_empty()).map(|value| (value, 1))
        };
        let Some((value, used)) = as_shown.or_else(as_words).or_else(as_digits) else {
            let message = match &self.label {
                Some(label) => format!("`{}` is not possible for {label}", excerpt(text)),
                None => format!("`{}` is not a result of `{}`", excerpt(text), self.text),
            };
            return Err(Diagnostic::new(message).note(format!("expected {}", self.expected())));
        };
        (0..used).for_each(|_| _ = next_word(text));
        *text = if used == given.len() { "" } else { text.trim() };
        Ok(value)
    }

    fn item_shown_as(&self, text: &str) -> Option<Value> {
        let Kind::Item(items) = &self.kind else { return None };
        items.iter().map(|it| &it.0).find(|item| item.show(&self.ty) == text).cloned()
    }

    /// A roll of several draws is given by its result alone, or else by all its draws. Among other
    /// words, that result could not be told from the first draw.
    fn take_whole_or_parts(
        &self,
        words: &mut &[String],
        source: &Source,
        budget: &Budget,
    ) -> Option<(Value, bool)> {
        let Some((formula, arguments)) = &self.parts else {
            return Some((self.take(words)?, false));
        };
        let mut rest = *words;
        if let Some(value) = self.take(&mut rest).filter(|_| rest.is_empty()) {
            *words = rest;
            return Some((value, false));
        }
        let mut parts = Parts { whole: self, words, source, budget };
        Some((formula.run(arguments.clone(), &mut parts).ok()?, true))
    }

    fn take(&self, words: &mut &[String]) -> Option<Value> {
        match &self.kind {
            Kind::Number(low, high) => self.take_number(words, *low, *high).map(Value::Int),
            Kind::Chance(_) => match &*self.unnamed(words.split_off_first()?, &Type::Bool) {
                "yes" | "y" | "true" => Some(true.into()),
                "no" | "n" | "false" => Some(false.into()),
                _ => None,
            },
            // Among other numbers, a sum could not be told from a die.
            &Kind::Dice { count, sides, is_summed: true } if words.len() == 1 => {
                self.take_number(words, count, count.saturating_mul(sides)).map(Value::Int)
            }
            Kind::Dice { count, sides, is_summed } => {
                let faces = (0..*count).map(|_| self.take_number(words, 1, *sides));
                Some(thrown(faces.collect::<Option<_>>()?, *is_summed))
            }
            Kind::Item(items) => {
                let items: Vec<_> = items.iter().map(|(item, _)| item.clone()).collect();
                self.take_item(words, &items, &self.ty).map(|place| items[place].clone())
            }
            Kind::Deal(count, bag) => {
                let mut left = bag.clone();
                let dealt = (0..*count).map(|_| {
                    self.take_item(words, &left, self.ty.part(0)).map(|it| left.swap_remove(it))
                });
                Some(Value::collect(Collection::Bag, dealt.collect::<Option<_>>()?))
            }
        }
    }

    /// `word`, or the `ty` that the rules have given it as a name to.
    fn unnamed(&self, word: &str, ty: &Type) -> String {
        let named = self.names.iter().find(|it| it.2 == *ty && it.0.to_lowercase() == word);
        named.map_or_else(|| word.to_owned(), |it| it.1.show(ty).to_lowercase())
    }

    fn take_number(&self, words: &mut &[String], low: i64, high: i64) -> Option<i64> {
        let number = self.unnamed(words.split_off_first()?, &Type::Int).parse().ok();
        number.filter(|number| (low..=high).contains(number))
    }

    /// Takes one of `items` off the front of `given`, and gives its place. The one of the most words wins.
    fn take_item(&self, given: &mut &[String], items: &[Value], ty: &Type) -> Option<usize> {
        let typed = Vec::from_iter(given.iter().map(|word| self.unnamed(word, ty)));
        let spellings =
            items.iter().map(|item| item.show(ty)).enumerate().flat_map(|(place, it)| {
                [(place, words(&it.replace('_', " "))), (place, words(&it))]
            });
        let fitting = spellings.filter(|(_, own)| !own.is_empty() && typed.starts_with(own));
        let (place, own) = fitting.max_by_key(|(_, own)| own.len())?;
        *given = &given[own.len()..];
        Some(place)
    }
}

/// Answers each draw within a `whole` roll from `words`.
struct Parts<'a, 'w> {
    whole: &'a Draw,
    words: &'a mut &'w [String],
    source: &'a Source,
    budget: &'a Budget,
}

impl Oracle for Parts<'_, '_> {
    fn has_time(&mut self) -> bool {
        self.budget.check_time().is_ok()
    }

    fn throw(&mut self, throw: &Throw, _: Span) -> Option<i64> {
        Some(only_result(throw))
    }

    fn draw(&mut self, expr: &Expr, operands: &[Value]) -> Option<Result<Value, Interrupt>> {
        let draw =
            Draw { names: self.whole.names.clone(), ..Draw::new(self.source, expr, operands)? };
        Some(draw.take(self.words).ok_or(Interrupt::Unanswered))
    }

    fn choose(&mut self, _: DecisionId, _: &[LegalMove]) -> Option<usize> {
        None
    }
}

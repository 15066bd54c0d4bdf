//! Takes a session forward: by a move, by a roll, and on to the next thing that the user must enter.

use bestchance_lang::label::spoken;
use bestchance_lang::program::{DecisionId, Players, Position, Statement};
use bestchance_lang::{Ending, MidTurn, Played, Program, Question, Value};
use bestchance_solver::{Budget, Fraction, Side};

use super::deferral::Deferral;
use super::draw::Draw;
use super::replay::{Entry, Reached, Record};
use super::{Event, Prompt, Request, Session, State};
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::report::wording;
use crate::solution::Strategy;
use crate::study::sample::sample;

/// Play pauses after this many turns in which the user has had nothing to do.
const MOST_IDLE_TURNS: usize = 1000;

impl Session {
    fn begin_turn(&mut self, program: &Program, position: Position, budget: &Budget) {
        let seated = self.state.seated;
        let label = self.names.position(&position, seated == self.user, budget);
        let is_blank_start =
            self.events.is_empty() && position == program.starts[0] && position.fields.is_empty();
        let label = label.or_else(|| is_blank_start.then(|| "A new game.".to_owned()));
        self.events.push(Event::Turn { position: program.show(&position), label, seated });
        // Where both choose at once, the turn and its rolls belong to neither.
        let is_own = program.players == Players::Two
            && !has_hidden_choice(program, &program.rule(position.rule).body);
        self.state.roller = is_own.then_some(seated);
        self.state.position = position;
        self.state.mid_turn = None;
        self.state.entries.clear();
    }

    /// Begins a turn at `place`: at its start, or at the decision that sees what `place` names.
    pub(super) fn begin_at(
        &mut self,
        strategy: &mut Strategy,
        place: &Question,
    ) -> Result<(), Failure> {
        self.begin_turn(strategy.program(), place.position.clone(), strategy.budget());
        if place.seen.is_empty() {
            return Ok(());
        }
        let turn = strategy.turn(&strategy.game().key(&place.position), true)?;
        let node = turn.decision_seeing(&place.seen)?.node;
        let seat = turn.seats().into_iter().find(|seat| seat.node == node);
        let seen = seat.expect("every decision has a seat").seen;
        if let Some(Event::Turn { position, .. }) = self.events.last_mut() {
            *position = turn.place_seeing(&seen);
        }
        let decision = DecisionId(turn.tape.tag(node) as usize);
        self.state.mid_turn = Some(MidTurn { decision, seen });
        Ok(())
    }

    /// Plays until the user has something to do.
    pub(super) fn play_on(&mut self, strategy: &mut Strategy) -> Result<(), Failure> {
        let (program, mut turns) = (strategy.program().clone(), 0);
        (self.state.request, self.state.prompt) = (Request::Nothing, Prompt::Paused);
        while turns < MOST_IDLE_TURNS {
            strategy.budget().check_time()?;
            let is_users = match self.replay(strategy.budget())? {
                None => {
                    let deferral = self.state.deferral.as_ref().expect("only that holds play up");
                    self.state.prompt = deferral.draw.prompt(None);
                    self.state.request = Request::Deferred(deferral.draw.clone().into());
                    !self.state.rolls
                }
                Some(Reached::End(played)) => {
                    turns += 1;
                    self.end_turn(&program, played, strategy.budget())
                }
                Some(Reached::Draw(draw)) if self.defer(&draw) => false,
                Some(Reached::Draw(draw)) => {
                    self.state.prompt = draw.prompt(self.state.roller);
                    self.state.request = Request::Draw(draw);
                    !self.state.rolls
                }
                Some(Reached::Move(id, seen)) => {
                    let player = self.ask_for_move(strategy, (id, &seen))?;
                    player == self.user || !self.state.plays_opponent
                }
            };
            if is_users {
                break;
            }
            self.answer_request();
        }
        Ok(())
    }

    /// How far the turn gets, or none if that takes the roll that has waited.
    fn replay(&mut self, budget: &Budget) -> Result<Option<Reached>, Failure> {
        let State { position, mid_turn, entries, deferral, seated, .. } = &mut self.state;
        let record = Record { position, mid_turn: mid_turn.as_ref(), entries };
        let Some(deferral) = deferral else {
            return self.replayer.replay(record, None, budget).map(Some);
        };
        let each =
            deferral.scores.iter().map(|it| self.replayer.replay(record, Some(&it.0), budget));
        let reached = each.collect::<Result<_, _>>()?;
        Ok(deferral.merge(reached, if *seated == Player::First { 1 } else { -1 }))
    }

    /// Lets `draw` wait for the end of the game, and tells whether it does. Only one roll can wait.
    fn defer(&mut self, draw: &Draw) -> bool {
        let State { deferral, entries, .. } = &mut self.state;
        if deferral.is_none() {
            *deferral = Deferral::of(draw);
        }
        let waits = deferral.as_ref().is_some_and(|it| it.draw == *draw);
        entries.extend(waits.then_some(Entry::Deferred));
        waits
    }

    /// Sets the prompt for a decision, and tells whose it is.
    fn ask_for_move(
        &mut self,
        strategy: &mut Strategy,
        (id, seen): (DecisionId, &[Value]),
    ) -> Result<Player, Failure> {
        let question = Question::about(self.state.position.clone());
        strategy.reach(std::slice::from_ref(&question))?;
        // A position that is shown in place of the solver's may need more room in a key.
        let turn = strategy.first_turn(&question)?;
        let seats = turn.seats();
        let seat = turn.seat_of(&seats, id, seen);
        let mut decision = strategy.decision(&turn, seat.node, &turn.place_seeing(&seat.seen))?;
        if let Some(other) = decision.opponent.take().filter(|other| other.side == seat.side) {
            decision = *other;
        }
        let is_swapped = self.state.seated == Player::Second;
        let player = Player::of(seat.side, strategy.program()).swapped(is_swapped);
        self.state.request = Request::Move { node: seat.node, side: seat.side };
        let has_news = self.state.mid_turn.is_some() || !self.state.entries.is_empty();
        let seen = seat.seen.iter().filter(|_| has_news).map(|(id, value)| {
            let local = turn.local(*id);
            format!("{} {}", local.name.replace('_', " "), spoken(value, &local.ty))
        });
        self.state.prompt = Prompt::Move { player, decision, seen: seen.collect() };
        if strategy.program().players != Players::One {
            self.state.roller =
                strategy.program().decisions[id.0].chooser.is_none().then_some(player);
        }
        Ok(player)
    }

    /// Makes the move or the roll that is asked for, if any.
    pub(super) fn answer_request(&mut self) {
        let State { request, prompt, random, .. } = &mut self.state;
        match (request, prompt) {
            (Request::Draw(draw) | Request::Deferred(draw), _) => {
                let value = draw.sample(random);
                self.make_draw(value, false);
            }
            (_, Prompt::Move { decision, .. }) => {
                let place = sample(decision.moves.iter().map(|it| it.weight).enumerate(), random);
                self.make_move(place, false);
            }
            _ => {}
        }
    }

    pub(super) fn make_move(&mut self, place: usize, is_entered: bool) {
        let state = &mut self.state;
        state.request = Request::Nothing;
        let Prompt::Move { player, decision, .. } =
            std::mem::replace(&mut state.prompt, Prompt::Paused)
        else {
            unreachable!("a move has been asked for")
        };
        let made = &decision.moves[place];
        let mistake = (!made.best).then(|| (made.cost.clone(), wording::spoken(decision.played())));
        if let Some((cost, _)) = &mistake {
            state.ledger.add_mistake(player, cost);
        }
        state.entries.push(Entry::Move(place));
        let event = Event::Move {
            player,
            name: made.name.clone(),
            words: wording::spoken(made),
            mistake,
            is_entered,
        };
        match decision.chooser.is_some() && decision.side == Side::Maximiser {
            true => state.withheld = Some(event),
            false => self.events.extend(state.withheld.take().into_iter().chain([event])),
        }
    }

    pub(super) fn make_draw(&mut self, value: Value, is_entered: bool) {
        let state = &mut self.state;
        state.prompt = Prompt::Paused;
        let (draw, player, deferral) = match std::mem::replace(&mut state.request, Request::Nothing)
        {
            Request::Draw(draw) => (draw, state.roller, None),
            Request::Deferred(draw) => (draw, None, state.deferral.take()),
            _ => return,
        };
        let result = draw.show(&value);
        self.events.push(Event::Roll {
            player,
            label: draw.label,
            text: draw.text,
            result,
            is_entered,
        });
        let Some(deferral) = deferral else { return state.entries.push(Entry::Draw(value)) };
        for entry in state.entries.iter_mut().filter(|it| matches!(it, Entry::Deferred)) {
            *entry = Entry::Draw(value.clone());
        }
        if let Some((_, score)) = deferral.scores.into_iter().find(|it| it.0 == value) {
            self.add_score(Player::First, score);
        }
    }

    fn add_score(&mut self, player: Player, score: Fraction) {
        if !score.is_zero() {
            let (gain, total) = self.state.ledger.add_score(player, score);
            self.events.push(Event::Score { gain, total });
        }
    }

    /// Tells whether the game is over.
    fn end_turn(
        &mut self,
        program: &Program,
        Played { score, ending }: Played,
        budget: &Budget,
    ) -> bool {
        self.add_score(self.state.seated, score);
        let State { ledger, seated, prompt, .. } = &mut self.state;
        let next = match ending {
            Ending::Goto(next) => next,
            Ending::Pass(next) => {
                *seated = seated.other();
                next
            }
            Ending::Finish(payoff) => {
                *prompt = Prompt::Over(ledger.close(program, *seated, payoff).into());
                return true;
            }
        };
        self.begin_turn(program, next, budget);
        false
    }
}

fn has_hidden_choice(program: &Program, block: &[Statement]) -> bool {
    block.iter().any(|statement| {
        matches!(statement, Statement::Choose(it) if program.decisions[it.decision.0].chooser.is_some())
            || statement.blocks().into_iter().any(|inner| has_hidden_choice(program, inner))
    })
}

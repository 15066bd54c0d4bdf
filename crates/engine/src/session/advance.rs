//! Takes a session forward: by a move, by a roll, and on to the next thing that the user must enter.

use bestchance_lang::program::{DecisionId, Position};
use bestchance_lang::{Ending, LegalMove, MidTurn, Played, Program, Question, Value};
use bestchance_solver::Side;

use super::replay::{Entry, Reached, replay};
use super::{Event, Prompt, Request, Session, State};
use crate::question::attempt::Failure;
use crate::question::roles::Player;
use crate::solution::Strategy;
use crate::study::sample::sample;

/// Play pauses after this many turns in which the user has had nothing to do.
const MOST_IDLE_TURNS: usize = 1000;

impl Session {
    pub(super) fn begin_turn(&mut self, program: &Program, position: Position) {
        self.events
            .push(Event::Turn { position: program.show(&position), seated: self.state.seated });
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
        self.begin_turn(strategy.program(), place.position.clone());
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
            let is_users = match replay(
                &program,
                &self.state.position,
                self.state.mid_turn.as_ref(),
                &self.state.entries,
                strategy.budget(),
            )? {
                Reached::End(played) => {
                    turns += 1;
                    self.end_turn(&program, played)
                }
                Reached::Draw(draw) => {
                    (self.state.prompt, self.state.request) = (draw.prompt(), Request::Draw(draw));
                    !self.state.rolls
                }
                Reached::Move(id, seen, legal) => {
                    let player = self.ask_for_move(strategy, (id, &seen), legal)?;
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

    /// Sets the prompt for a decision, and tells whose it is.
    fn ask_for_move(
        &mut self,
        strategy: &mut Strategy,
        (id, seen): (DecisionId, &[Value]),
        legal: Vec<LegalMove>,
    ) -> Result<Player, Failure> {
        strategy.reach(&[Question::about(self.state.position.clone())])?;
        let turn = strategy.turn(&strategy.game().key(&self.state.position), true)?;
        let seats = turn.seats();
        let seat = turn.seat_of(&seats, id, seen);
        let mut decision = strategy.decision(&turn, seat.node, &turn.place_seeing(&seat.seen))?;
        if let Some(other) = decision.opponent.take().filter(|other| other.side == seat.side) {
            decision = *other;
        }
        let is_swapped = self.state.seated == Player::Second;
        let player = Player::of(seat.side, strategy.program()).swapped(is_swapped);
        self.state.request = Request::Move { node: seat.node, side: seat.side, legal };
        self.state.prompt = Prompt::Move { player, decision };
        Ok(player)
    }

    /// Makes the move or the roll that is asked for, if any.
    pub(super) fn answer_request(&mut self) {
        let State { request, prompt, random, .. } = &mut self.state;
        match (request, prompt) {
            (Request::Draw(draw), _) => {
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
        let Prompt::Move { player, decision } =
            std::mem::replace(&mut state.prompt, Prompt::Paused)
        else {
            unreachable!("a move has been asked for")
        };
        let made = &decision.moves[place];
        let mistake = (!made.best).then(|| (made.cost.clone(), decision.played().name.clone()));
        if let Some((cost, _)) = &mistake {
            state.ledger.add_mistake(player, cost);
        }
        state.entries.push(Entry::Move(place));
        let event = Event::Move { player, name: made.name.clone(), mistake, is_entered };
        match decision.chooser.is_some() && decision.side == Side::Maximiser {
            true => state.withheld = Some(event),
            false => self.events.extend(state.withheld.take().into_iter().chain([event])),
        }
    }

    pub(super) fn make_draw(&mut self, value: Value, is_entered: bool) {
        self.state.prompt = Prompt::Paused;
        if let Request::Draw(draw) = std::mem::replace(&mut self.state.request, Request::Nothing) {
            self.events.push(Event::Roll {
                result: draw.show(&value),
                text: draw.text,
                is_entered,
            });
            self.state.entries.push(Entry::Draw(value));
        }
    }

    /// Tells whether the game is over.
    fn end_turn(&mut self, program: &Program, Played { score, ending }: Played) -> bool {
        let State { ledger, seated, prompt, .. } = &mut self.state;
        if !score.is_zero() {
            let (gain, total) = ledger.add_score(*seated, score);
            self.events.push(Event::Score { gain, total });
        }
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
        self.begin_turn(program, next);
        false
    }
}

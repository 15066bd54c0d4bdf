//! The options that give a strategy profile: a strategy for each player.

use bestchance_engine::{BestPlay, Budget, Diagnostic, Names, Policy, StrategyProfile};
use clap::Args;

use crate::arguments::Accuracy;
use crate::game::{Game, question};

/// A game, and a strategy profile for it.
#[derive(Debug, Args)]
pub struct Profile {
    /// Play so: best, random, a strategy such as 'if pot < 20 { roll } else { hold }', its file, or an exported CSV
    #[arg(long, value_name = "STRATEGY")]
    strategy: Option<String>,
    /// The opponent's strategy, in the same forms [default: the best reply]
    #[arg(long, value_name = "STRATEGY")]
    against: Option<String>,
    /// Whose strategy and figures these are: a side's name, first or second [default: first]
    #[arg(long, value_name = "NAME")]
    side: Option<String>,
    /// Begin at this position
    #[arg(long, value_name = "POSITION")]
    at: Option<String>,
    #[command(flatten)]
    accuracy: Accuracy,
    #[command(flatten)]
    pub game: Game,
}

impl Profile {
    /// The game's best strategy, and the profile. Without `--strategy`, its player follows `usual`.
    pub fn load(
        &self,
        usual: Policy,
        budget: &Budget,
    ) -> Result<(BestPlay, StrategyProfile), Diagnostic> {
        let loaded = self.game.load(budget)?;
        let program = &loaded.program;
        let strategies = StrategyProfile {
            start: question(program, self.at.as_deref())?,
            player: Names::side(program, self.side.as_deref(), budget)?,
            policy: self
                .strategy
                .as_ref()
                .map_or(Ok(usual), |it| Policy::parse("--strategy", it))?,
            against: self.against.as_ref().map(|it| Policy::parse("--against", it)).transpose()?,
        };
        let options = self.accuracy.options(loaded.usual_precision());
        Ok((loaded.best_play(options, budget)?, strategies))
    }
}

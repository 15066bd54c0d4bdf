//! Games with secrets.

mod answers;
mod files;
mod language;
mod random_games;
mod rounds;
mod studies;
mod support;

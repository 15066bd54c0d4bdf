//! From text to syntax trees. What is known to be beyond this crate is refused here, by name.

pub mod ast;
mod cursor;
mod expression;
mod model;
mod path;
mod property;
mod system;

pub use self::expression::FUNCTIONS;
pub use self::model::model;
pub use self::property::{properties_file, property, quoted_names};

//! From text to a syntax tree.
//!
//! ```text
//! file       = { item }     items, statements and heads without a block end at a line end or ";"
//! item       = "players" number | "sides" name [label] "," name [label]
//!            | "goal" ("win" | ("highest" | "lowest") "score")
//!            | ("param" | "const") name "=" expr | "require" expr "," text
//!            | "words" name "{" { name [","] } "}" | "table" name "{" header { row } "}"
//!            | "fn" name "(" names ")" block
//!            | "position" name ["(" fields ")"] ["worth" range] [label] block
//!            | "start" target | "input" ["cases"] "{" { entry [","] } "}"
//! entry      = name { "[" (number | name [("+" | "-") number]) "]" } [":" "letters"]
//! field      = name [":" (range | "bool" | name | ("bag" | "list") "[" expr "]" ["of" range]
//!                               | "set" "of" range)]
//! block      = "{" { statement } "}"
//! statement  = "let" pattern "=" expr ["seen" "by" name] | "show" expr ["to" name]
//!            | "if" expr block ["else" (block | if)] | "return" expr
//!            | ("goto" | "pass") target | "score" expr
//!            | ending ["with" name "=" expr {"," ...}]
//!            | "choose" moves | name ("chooses" moves | "scores" expr)
//!            | "both" "choose" ["in" "secret"] "{" [name ":"] head [name ":"] head "}"
//!            | "var" name "=" expr | name { "[" expr "]" } ["+" | "-" | "*"] "=" expr
//!            | clauses block
//! ending     = "win" | "lose" | "draw" ["worth" expr] | "end" | name ("wins" | "loses")
//! moves      = ["in" "secret"] "{" { head block } "}" ["else" block]
//! head       = name ["(" pattern "in" expr {"," ...} ")"] ["if" expr]
//! target     = name ["(" exprs ")"]
//! pattern    = name | "(" pattern "," patterns ")"
//! label      = "as" text { text }     in which "{" expr "}" stands for a value
//! expr       = plain [label ["naming" expr] ["at" "end"] | "shown" "as" expr]
//! plain      = operands joined by, from loose to tight:
//!              or; and; not; == != < <= > >= in, not in; to; + -; * / // %; unary -; ^
//! operand    = primary { "[" expr "]" | "." name }
//! primary    = number | dice | text | name | name "(" (exprs | generator) ")"
//!            | "(" exprs ")" | "[" (exprs | generator) "]"
//!            | "{" name ":" expr {"," ...} "}" | "{" ["-"] number ":" expr {"," ...} "}"
//!            | "if" expr "{" expr "}" "else" ("{" expr "}" | if)
//! generator  = expr clauses ["by" expr]
//! clauses    = "for" pattern "in" expr { "for" pattern "in" expr | "if" expr }
//! ```
//!
//! Keywords are ordinary names to the lexer, and mean something only where the grammar has them.
//! The grammar of `dice` is in their [module](dice).

pub mod ast;
mod cursor;
mod dice;
mod expression;
mod item;
mod label;
mod lexer;
mod secret;
mod statement;
mod strategy;

pub use cursor::Parser;
pub use dice::dice_named;
pub use item::parse;
pub use lexer::{Token, is_name, number_value};
pub use strategy::{Advice, parse_expression, parse_roll, parse_strategy};

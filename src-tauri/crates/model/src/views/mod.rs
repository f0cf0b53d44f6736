//! What the API takes and answers. Programs are written against these types, so ids here are plain
//! numbers, and no field is ever renamed or removed.

mod attention;
mod connectors;
mod groups;
mod inbox;
mod lenient;
mod rules;
mod watches;

pub use attention::*;
pub use connectors::*;
pub use groups::*;
pub use inbox::*;
pub use rules::*;
pub use watches::*;

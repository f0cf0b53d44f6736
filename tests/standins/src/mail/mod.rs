//! Mail: a real Dovecot, and a relay in front of it that can be made to fail.

mod dovecot;
mod relay;

pub use dovecot::Dovecot;
pub use relay::MailRelay;

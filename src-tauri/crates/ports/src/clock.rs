//! Wall-clock time, behind a trait so that tests can pause it and make it jump.

/// An instant on the wall clock.
pub type Time = chrono::DateTime<chrono::Utc>;

pub trait Clock: Send + Sync + 'static {
    fn now(&self) -> Time;

    /// How far local time is from UTC at that instant.
    fn offset(&self, at: Time) -> chrono::FixedOffset {
        *at.with_timezone(&chrono::Local).offset()
    }
}

/// The machine's own clock.
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Time {
        chrono::Utc::now()
    }
}

//! Locking without poison.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A plugin's panic must fail that plugin alone, and no lock in Perch guards an invariant that a
/// panic could leave half made.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Former names, kept so that code written against version 0.1.0 still compiles.

pub use crate::memory::{
    trim_memory_when_idle as keep_lean, use_single_malloc_arena as share_one_heap,
};
pub use crate::signals::shutdown_signal as told_to_quit;

/// Runs `cleanup` and exits when the display goes.
#[cfg(target_os = "linux")]
pub fn on_display_lost(cleanup: impl Fn() + Send + Sync + 'static) {
    crate::watch_display(move || {
        cleanup();
        std::process::exit(0);
    });
}

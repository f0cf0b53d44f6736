//! Gives freed memory back to the OS, which glibc by itself rarely does.

use std::time::Duration;

use tokio::sync::watch;

const TRIM_DELAY: Duration = Duration::from_secs(5);

/// Trims the heap a moment after each burst of `activity`, and does nothing while there is none.
pub async fn trim_memory_when_idle(mut activity: watch::Receiver<()>) {
    loop {
        tokio::time::sleep(TRIM_DELAY).await;
        activity.mark_unchanged();
        trim_memory();
        if activity.changed().await.is_err() {
            return;
        }
    }
}

#[allow(unsafe_code, reason = "only libc offers this")]
pub fn trim_memory() {
    // SAFETY: it takes no pointer, and locks the heaps that it works on.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Makes glibc use one arena for all threads, since each extra arena keeps its own half-used pages.
/// Call it before starting a thread. It suits a program that mostly sleeps.
#[allow(unsafe_code, reason = "only libc offers this")]
pub fn use_single_malloc_arena() {
    // SAFETY: it only sets a number.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Makes glibc take memory from the OS in large steps, and not a page at a time. Call it before
/// starting a thread. It suits a program that works hard and then ends.
#[allow(unsafe_code, reason = "only libc offers this")]
pub fn grow_heap_in_large_steps() {
    // SAFETY: it only sets a number.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 32 * 1024 * 1024);
    }
}

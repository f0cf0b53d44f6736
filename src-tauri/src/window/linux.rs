//! What the window's process sets up on Linux before it starts a thread.

/// WebKit's DMA-BUF renderer leaves the window blank with NVIDIA's driver, and fails to repaint it
/// on X11 without a compositor. Perch's pages do not need it.
#[allow(unsafe_code, reason = "WebKit takes this setting only from the environment")]
pub fn prepare() {
    const VARIABLE: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    let at_risk = std::env::var_os("WAYLAND_DISPLAY").is_none()
        || std::path::Path::new("/sys/module/nvidia").exists();
    if at_risk && std::env::var_os(VARIABLE).is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var(VARIABLE, "1") };
    }
    // A list of processes would otherwise show the number of the descriptor that it was started by.
    let _ = std::fs::write("/proc/self/comm", "perch-window");
}

//! Checks which desktop services are available.

use perch_ports::DesktopPart;

#[cfg(all(unix, not(target_os = "macos")))]
pub async fn survey() -> Vec<DesktopPart> {
    let bus = zbus::Connection::session().await.ok();
    let offers = async |name: &str| {
        let names = zbus::fdo::DBusProxy::new(bus.as_ref()?).await.ok()?;
        let known = names
            .list_names()
            .await
            .ok()?
            .into_iter()
            .chain(names.list_activatable_names().await.unwrap_or_default());
        known.into_iter().find(|known| known.as_str() == name).map(drop)
    };
    let part = |name, found: bool, advice: &str| DesktopPart {
        name,
        problem: (!found).then(|| advice.to_owned()),
    };
    vec![
        part(
            "D-Bus",
            bus.is_some(),
            "There is no session bus, so the keyring, notifications and the tray cannot be reached. Start Perch from your desktop session.",
        ),
        part(
            "Notifications",
            offers("org.freedesktop.Notifications").await.is_some(),
            "No notification service is running. Start your desktop's, or one such as dunst. Alerts wait until then.",
        ),
        part(
            "Tray",
            offers("org.kde.StatusNotifierWatcher").await.is_some(),
            "No tray is running. On GNOME, turn on the extension \"AppIndicator and KStatusNotifierItem Support\". Until then, launch Perch again to open its window.",
        ),
    ]
}

/// The menu bar is always there.
#[cfg(target_os = "macos")]
pub async fn survey() -> Vec<DesktopPart> {
    let problem = crate::notifications::problem().await.map(str::to_owned);
    vec![
        DesktopPart { name: "Notifications", problem },
        DesktopPart { name: "Tray", problem: None },
    ]
}

/// Where Microsoft offers what draws the window.
#[cfg(windows)]
pub const WEBVIEW_PAGE: &str = "https://developer.microsoft.com/microsoft-edge/webview2/";

#[cfg(windows)]
pub async fn survey() -> Vec<DesktopPart> {
    let notifications = crate::notifications::problem().await.map(str::to_owned);
    let tray = "The taskbar is not running. Launch Perch again to open its window.";
    let window = format!("Perch's window needs Microsoft's WebView2. Get it from {WEBVIEW_PAGE}");
    vec![
        DesktopPart { name: "Notifications", problem: notifications },
        DesktopPart { name: "Tray", problem: (!has_taskbar()).then(|| tray.to_owned()) },
        DesktopPart { name: "Window", problem: (!has_webview()).then_some(window) },
    ]
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "only the Win32 API knows")]
fn has_taskbar() -> bool {
    use windows::Win32::UI::WindowsAndMessaging::FindWindowW;
    // SAFETY: the name is a constant that ends in a zero.
    unsafe { FindWindowW(windows::core::w!("Shell_TrayWnd"), None) }.is_ok()
}

/// By the registry values that Microsoft tells installers to read.
#[cfg(windows)]
fn has_webview() -> bool {
    use windows_registry::{CURRENT_USER, LOCAL_MACHINE};
    const CLIENT: &str = r"Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}";
    [(LOCAL_MACHINE, r"Software\WOW6432Node"), (CURRENT_USER, "Software")].iter().any(
        |(hive, root)| {
            let version =
                hive.open(format!(r"{root}\{CLIENT}")).and_then(|key| key.get_string("pv"));
            version.is_ok_and(|version| !matches!(&*version, "" | "0.0.0.0"))
        },
    )
}

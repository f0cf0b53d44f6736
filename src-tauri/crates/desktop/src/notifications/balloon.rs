//! The balloon of the tray's icon, for a Windows without toasts. There is one at a time.

#![allow(unsafe_code, reason = "only the Win32 API has balloons")]

use std::sync::Mutex;
use std::sync::atomic::{AtomicIsize, Ordering};

use perch_ports::{NotifyError, Sound, locked};
use windows::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows::Win32::UI::Shell::{
    DefSubclassProc, NIF_INFO, NIIF_INFO, NIIF_NOSOUND, NIIF_WARNING, NIM_MODIFY,
    NIN_BALLOONUSERCLICK, NOTIFYICONDATAW, SetWindowSubclass, Shell_NotifyIconW,
};
use windows::Win32::UI::WindowsAndMessaging::WM_USER;

use super::{Request, redeem_ticket};

/// The tray library numbers icons from 1, and keeps the number to itself.
const ICON_IDS: std::ops::RangeInclusive<u32> = 1..=8;

static WINDOW: AtomicIsize = AtomicIsize::new(0);
/// The link of the latest balloon's click.
static LINK: Mutex<String> = Mutex::new(String::new());

/// Takes the handle of the window that owns the tray's icon. Call it on that window's thread.
pub fn use_tray_window(window: isize) {
    WINDOW.store(window, Ordering::Relaxed);
    // SAFETY: the procedure has the right signature, and a stale handle only makes the call fail.
    let _ = unsafe { SetWindowSubclass(HWND(window as _), Some(hear_clicks), 1, 0) };
}

unsafe extern "system" fn hear_clicks(
    window: HWND,
    message: u32,
    icon: WPARAM,
    event: LPARAM,
    _: usize,
    _: usize,
) -> LRESULT {
    if message >= WM_USER && event.0 == NIN_BALLOONUSERCLICK as isize {
        redeem_ticket(&locked(&LINK));
    }
    // SAFETY: it passes on the arguments that it was given.
    unsafe { DefSubclassProc(window, message, icon, event) }
}

pub fn show(Request { notification, extras, .. }: &Request, link: &str) -> Result<(), NotifyError> {
    let mut data = NOTIFYICONDATAW {
        szInfoTitle: wide(&notification.title),
        // An empty text would take the balloon away.
        szInfo: wide(if notification.body.is_empty() { " " } else { &notification.body }),
        dwInfoFlags: if notification.urgent { NIIF_WARNING } else { NIIF_INFO },
        ..NOTIFYICONDATAW::default()
    };
    if extras.sound == Some(Sound::Off) {
        data.dwInfoFlags |= NIIF_NOSOUND;
    }
    if !send(data) {
        return Err(NotifyError(
            "this Windows has no toasts, and Perch is not in the tray.".into(),
        ));
    }
    link.clone_into(&mut locked(&LINK));
    Ok(())
}

pub fn close(link: &str) {
    if *locked(&LINK) == link {
        send(NOTIFYICONDATAW::default());
    }
}

fn send(mut data: NOTIFYICONDATAW) -> bool {
    data.cbSize = size_of::<NOTIFYICONDATAW>() as u32;
    data.hWnd = HWND(WINDOW.load(Ordering::Relaxed) as _);
    data.uFlags = NIF_INFO;
    ICON_IDS.into_iter().any(|id| {
        data.uID = id;
        // SAFETY: the structure is whole, and its texts end in a zero.
        !data.hWnd.is_invalid() && unsafe { Shell_NotifyIconW(NIM_MODIFY, &data) }.as_bool()
    })
}

fn wide<const N: usize>(text: &str) -> [u16; N] {
    let mut buffer = [0; N];
    buffer[..N - 1].iter_mut().zip(text.encode_utf16()).for_each(|(slot, unit)| *slot = unit);
    buffer
}

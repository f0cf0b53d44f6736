//! Events that are in the calendar and need no reminder: cancelled ones, and declined invitations.

use super::document::{Component, Property};

/// What Outlook puts before the title of a cancelled or declined meeting, in its main languages.
const TITLE_PREFIXES: &str = "canceled|cancelled|canceled event|cancelled event|abgesagt|annulé|\
    annulée|cancelado|cancelada|annullato|annullata|geannuleerd|inställt|inställd|avbokat|avlyst|\
    annulleret|aflyst|peruutettu|anulowano|anulowane|odwołano|zrušeno|zrušené|lemondva|anulat|\
    iptal edildi|ακυρώθηκε|отменено|скасовано|בוטל|キャンセル済み|キャンセル|已取消|취소됨|\
    declined|abgelehnt|refusé|refusée|rechazado|rechazada|rifiutato|recusado|geweigerd";

pub fn is_cancelled(event: &Component) -> bool {
    matches!(&*event.text("STATUS").to_uppercase(), "CANCELLED" | "CANCELED")
        || is_cancelled_by_title(event)
}

/// Outlook keeps `STATUS:CONFIRMED`. It also frees the time, which tells its prefix from a title
/// that happens to begin with the same word.
fn is_cancelled_by_title(event: &Component) -> bool {
    let is_free = event.text("TRANSP").eq_ignore_ascii_case("TRANSPARENT")
        || event.text("X-MICROSOFT-CDO-BUSYSTATUS").eq_ignore_ascii_case("FREE");
    is_free
        && event.text("SUMMARY").split_once([':', '：']).is_some_and(|(prefix, _)| {
            let prefix = prefix.trim().replace('İ', "i").to_lowercase();
            TITLE_PREFIXES.split('|').any(|known| known == prefix)
        })
}

pub fn is_declined_by(event: &Component, email: &str) -> bool {
    let is_user = |attendee: &Property| {
        let address = attendee.value.split_once(':').map_or(attendee.value, |(_, rest)| rest);
        // iCloud names an attendee by an account, and gives the address as a parameter.
        let mut addresses = attendee.parameter("EMAIL").into_iter().chain([address]);
        addresses.any(|address| address.trim().eq_ignore_ascii_case(email))
    };
    event.all("ATTENDEE").filter(is_user).any(|attendee| {
        attendee.parameter("PARTSTAT").is_some_and(|answer| answer.eq_ignore_ascii_case("DECLINED"))
    })
}

pub fn is_address(text: &str) -> bool {
    let parts = text.split_once('@');
    parts.is_some_and(|(name, host)| !name.is_empty() && !host.is_empty())
        && !text.contains(char::is_whitespace)
}

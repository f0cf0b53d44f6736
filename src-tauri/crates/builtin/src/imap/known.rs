//! The big mail providers, which are known without asking anyone.

pub struct Known {
    pub name: &'static str,
    pub host: &'static str,
    /// Of its addresses. One that ends in a dot stands for all of its country domains.
    domains: &'static str,
    /// Where its mail servers are, for customers with a domain of their own.
    exchanges: &'static str,
    /// What it takes in place of the usual password, and the page where that is made.
    pub needs: &'static str,
    pub page: &'static str,
}

const APP_PASSWORD: &str = "It takes an app password, and not your usual one.";
const CODE: &str = "Turn on IMAP in its settings, and use the code that it gives as the password.";

const KNOWN: &[Known] = &[
    Known {
        name: "Gmail",
        host: "imap.gmail.com",
        domains: "gmail.com googlemail.com",
        exchanges: "google.com googlemail.com",
        needs: "It takes an app password, and not your usual one. Making one needs 2-Step Verification.",
        page: "https://myaccount.google.com/apppasswords",
    },
    Known {
        name: "Microsoft",
        host: "outlook.office365.com",
        domains: "outlook. hotmail. live. msn.com",
        exchanges: "outlook.com mx.microsoft",
        needs: "It takes no password. Register an app with Microsoft, paste its client ID, and sign in.",
        page: "https://aka.ms/AppRegistrations",
    },
    Known {
        name: "iCloud",
        host: "imap.mail.me.com",
        domains: "icloud.com me.com mac.com",
        exchanges: "icloud.com",
        needs: "It takes an app-specific password, which you make under Sign-In and Security.",
        page: "https://account.apple.com/account/manage",
    },
    Known {
        name: "Fastmail",
        host: "imap.fastmail.com",
        domains: "fastmail.",
        exchanges: "messagingengine.com",
        needs: APP_PASSWORD,
        page: "https://app.fastmail.com/settings/security",
    },
    Known {
        name: "Yahoo",
        host: "imap.mail.yahoo.com",
        domains: "yahoo. ymail.com rocketmail.com",
        exchanges: "",
        needs: APP_PASSWORD,
        page: "https://login.yahoo.com/account/security",
    },
    Known {
        name: "AOL",
        host: "imap.aol.com",
        domains: "aol.",
        exchanges: "",
        needs: APP_PASSWORD,
        page: "https://login.aol.com/account/security",
    },
    Known {
        name: "Zoho",
        host: "imap.zoho.com",
        domains: "zoho.com zohomail.com",
        exchanges: "zoho.com",
        needs: "Turn on IMAP in its settings. With two-factor sign-in, it takes an app password.",
        page: "https://accounts.zoho.com/home#security/app_password",
    },
    Known {
        name: "Yandex",
        host: "imap.yandex.com",
        domains: "yandex. ya.ru",
        exchanges: "yandex.net yandex.ru",
        needs: "Turn on IMAP in its settings. It takes an app password.",
        page: "https://id.yandex.com/security/app-passwords",
    },
    Known {
        name: "GMX",
        host: "imap.gmx.net",
        domains: "gmx.net gmx.de gmx.at gmx.ch",
        exchanges: "",
        needs: "Turn on IMAP in its settings, and use your usual password.",
        page: "https://www.gmx.net/",
    },
    Known {
        name: "QQ Mail",
        host: "imap.qq.com",
        domains: "qq.com foxmail.com",
        exchanges: "",
        needs: CODE,
        page: "https://mail.qq.com/",
    },
    Known {
        name: "NetEase",
        host: "imap.163.com",
        domains: "163.com",
        exchanges: "",
        needs: CODE,
        page: "https://mail.163.com/",
    },
    Known {
        name: "NetEase",
        host: "imap.126.com",
        domains: "126.com",
        exchanges: "",
        needs: CODE,
        page: "https://mail.126.com/",
    },
    Known {
        name: "Proton Mail",
        host: "127.0.0.1",
        domains: "proton.me protonmail.com protonmail.ch pm.me",
        exchanges: "protonmail.ch",
        needs: "It is reached through Proton Mail Bridge on this computer. Use the password that the Bridge shows.",
        page: "https://proton.me/mail/bridge",
    },
];

pub fn by_domain(domain: &str) -> Option<&'static Known> {
    // Yahoo Japan is another company.
    let is_its = |known: &str| match domain.strip_prefix(known).filter(|_| known.ends_with('.')) {
        Some(ending) => is_public_suffix(ending) && domain != "yahoo.co.jp",
        None => domain == known,
    };
    KNOWN.iter().find(|known| known.domains.split(' ').any(is_its))
}

pub fn by_exchange(host: &str) -> Option<&'static Known> {
    let is_its = |domain: &str| host.ends_with(&format!(".{domain}"));
    KNOWN.iter().find(|known| known.exchanges.split_whitespace().any(is_its))
}

pub fn by_host(host: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|known| known.host == host && !host.starts_with("127."))
}

/// Whether a name is like `com`, `de` or `co.uk`, under which anyone can register one.
pub fn is_public_suffix(name: &str) -> bool {
    match name.split_once('.') {
        Some((second, country)) => {
            country.len() == 2
                && ["co", "com", "net", "org", "ac", "edu", "gov", "ne", "or"].contains(&second)
        }
        None => name.len() == 2 || ["com", "net", "org"].contains(&name),
    }
}

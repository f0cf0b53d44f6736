//! Dovecot on loopback, with its settings and one mailbox in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime};

use chrono::Utc;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use crate::Time;

/// Runs Dovecot until its own input closes, which also happens when the tests are killed.
const SUPERVISOR: &str = r#"PATH="$PATH:/usr/sbin:/usr/local/sbin:/opt/homebrew/sbin"
dovecot -F -c "$1" & read -r _; kill $!; wait"#;

/// Clones are handles to one server, which stops with the last of them.
#[derive(Clone)]
pub struct Dovecot(Arc<Running>);

struct Running {
    supervisor: Child,
    root: TempDir,
    ports: [u16; 2],
    authority: String,
    serial: AtomicU32,
}

impl Drop for Running {
    fn drop(&mut self) {
        // Waiting closes the supervisor's input, which stops Dovecot.
        let _ = self.supervisor.wait();
    }
}

impl Dovecot {
    pub const USER: &str = "robin@example.org";
    pub const PASSWORD: &str = "s33d \"and\" suet\\é";

    pub async fn start() -> Self {
        Self::with("").await
    }

    /// With more lines of Dovecot's settings.
    pub async fn with(extra: &str) -> Self {
        let mut log = String::new();
        // Another test may take a free port before Dovecot does.
        for _ in 0..3 {
            let dovecot = Self::launch(extra);
            match dovecot.ready().await {
                Ok(()) => return dovecot,
                Err(said) => log = said,
            }
        }
        panic!("Dovecot did not start. `scripts/install tests` installs it.\n{log}");
    }

    fn launch(extra: &str) -> Self {
        // The paths of its sockets must be short.
        let root =
            tempfile::Builder::new().prefix("dovecot-").tempdir_in("/tmp").expect("a folder");
        let listeners =
            [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").expect("a port"));
        let ports = listeners.map(|listener| listener.local_addr().expect("its address").port());
        let file =
            |name: &str, text: &str| fs::write(root.path().join(name), text).expect("a file");
        let authority = certify(file);
        file("users", &format!("{}:{{PLAIN}}{}\n", Self::USER, Self::PASSWORD));
        file("dovecot.conf", &(configuration(root.path(), ports) + extra + "\n"));
        make_folder(&root.path().join("mail"));
        share(root.path());
        let supervisor = Command::new("sh")
            .args(["-c", SUPERVISOR, "sh"])
            .arg(root.path().join("dovecot.conf"))
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(fs::File::create(root.path().join("errors")).expect("a file"))
            .spawn()
            .expect("a shell");
        Self(Arc::new(Running { supervisor, root, ports, authority, serial: AtomicU32::new(1) }))
    }

    async fn ready(&self) -> Result<(), String> {
        let began = Instant::now();
        let read = |name| fs::read_to_string(self.0.root.path().join(name)).unwrap_or_default();
        loop {
            if read("log").contains("starting up")
                && let Ok(mut stream) = TcpStream::connect(("127.0.0.1", self.port())).await
                && stream.read_u8().await.is_ok()
            {
                return Ok(());
            }
            let said = read("errors") + &read("log");
            if said.contains("Fatal")
                || said.contains("not found")
                || began.elapsed().as_secs() > 60
            {
                return Err(said);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// Plain, with STARTTLS on offer.
    pub fn port(&self) -> u16 {
        self.0.ports[0]
    }

    pub fn tls_port(&self) -> u16 {
        self.0.ports[1]
    }

    /// The CA of its certificate, which is for `localhost`, `mail.test` and `imap.gmail.com`.
    pub fn authority(&self) -> String {
        self.0.authority.clone()
    }

    /// Dovecot looks at its passwords once a second, so this ends in the next one.
    pub fn set_password(&self, password: &str) {
        let users = format!("{}:{{PLAIN}}{password}\n", Self::USER);
        fs::write(self.0.root.path().join("users"), users).expect("a file");
        let second = Utc::now().timestamp();
        while Utc::now().timestamp() == second {
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Makes the folder if need be. Its name is in modified UTF-7, with dots between its levels.
    pub fn folder(&self, name: &str) -> PathBuf {
        let mail = self.0.root.path().join("mail");
        let path = if name == "INBOX" { mail } else { mail.join(format!(".{name}")) };
        make_folder(&path);
        path
    }

    /// A short mail with this subject, as its sender would write it now.
    pub fn compose(&self, subject: &str) -> String {
        format!(
            "From: Wren <wren@example.org>\r\nTo: {}\r\nSubject: {subject}\r\nDate: {}\r\nMessage-ID: <{}@example.org>\r\n\r\nAbout {subject}.\r\n",
            Self::USER,
            Utc::now().to_rfc2822(),
            self.serial()
        )
    }

    pub fn receive(&self, subject: &str) {
        self.deliver("INBOX", self.compose(subject), Utc::now());
    }

    pub fn deliver(&self, folder: &str, mail: impl AsRef<[u8]>, arrived: Time) {
        let folder = self.folder(folder);
        let name = format!("{}.test", 1_000_000_000 + self.serial());
        let draft = folder.join("tmp").join(&name);
        fs::write(&draft, mail).expect("a file");
        let file = fs::File::options().write(true).open(&draft).expect("that file");
        file.set_modified(SystemTime::from(arrived)).expect("its date");
        share(&draft);
        fs::rename(draft, folder.join("new").join(name)).expect("a delivery");
    }

    /// The files of a folder's mails, oldest first.
    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        let list = |part| fs::read_dir(self.folder(folder).join(part)).expect("a folder").flatten();
        let mut files: Vec<_> = list("new").chain(list("cur")).map(|entry| entry.path()).collect();
        files.sort_by_key(|file| file.file_name().map(ToOwned::to_owned));
        files
    }

    /// Each mail's flags as Maildir spells them, oldest first. `S` is seen.
    pub fn flags(&self, folder: &str) -> Vec<String> {
        let flags =
            |file: PathBuf| file.to_string_lossy().split(":2,").nth(1).unwrap_or("").to_owned();
        self.files(folder).into_iter().map(flags).collect()
    }

    /// Reads a mail in another program.
    pub fn mark_seen(&self, folder: &str, place: usize) {
        let file = &self.files(folder)[place];
        let name = file.file_name().expect("a name").to_string_lossy();
        let seen = format!("{}:2,S", name.split(':').next().unwrap_or_default());
        fs::rename(file, self.folder(folder).join("cur").join(seen)).expect("a new name");
    }

    /// Gives a folder a new UIDVALIDITY, and its mails the UIDs from 1 on.
    pub fn renumber(&self, folder: &str) {
        let folder = self.folder(folder);
        let validity = self.serial();
        let draft = folder.join("tmp/uidlist");
        fs::write(&draft, format!("3 V{validity} N1\n")).expect("a file");
        share(&draft);
        fs::rename(draft, folder.join("dovecot-uidlist")).expect("a new list");
    }

    fn serial(&self) -> u32 {
        self.0.serial.fetch_add(1, Ordering::Relaxed)
    }
}

fn make_folder(path: &Path) {
    for folder in ["", "tmp", "new", "cur"].map(|part| path.join(part)) {
        if fs::create_dir(&folder).is_ok() {
            share(&folder);
        }
    }
}

/// Under root, Dovecot handles mail as another user.
#[cfg_attr(windows, allow(unused_variables, reason = "Windows has no modes"))]
fn share(path: &Path) {
    #[cfg(unix)]
    if identity("-u") == "0" {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(path, fs::Permissions::from_mode(0o777)).expect("its permissions");
    }
}

fn identity(option: &str) -> &'static str {
    static KNOWN: std::sync::LazyLock<[(&str, String); 3]> = std::sync::LazyLock::new(|| {
        ["-u", "-un", "-gn"].map(|option| {
            let said = Command::new("id").arg(option).output().expect("id").stdout;
            (option, String::from_utf8_lossy(&said).trim().to_owned())
        })
    });
    KNOWN.iter().find(|(known, _)| *known == option).map_or("", |(_, value)| value)
}

/// Writes a certificate and its key, and returns its CA.
fn certify(write: impl Fn(&str, &str)) -> String {
    let crate::Identity { certificate, key, authority } =
        crate::intranet::certify(&["localhost", "mail.test", "imap.gmail.com"]);
    write("certificate.pem", &certificate.pem());
    write("key.pem", &key.serialize_pem());
    authority
}

fn configuration(root: &Path, [plain, secure]: [u16; 2]) -> String {
    let root = root.display();
    let user = identity("-un");
    let group = identity("-gn");
    let users = match identity("-u") {
        "0" => "mail_uid = nobody\nmail_gid = nogroup".to_owned(),
        _ => format!(
            "mail_uid = {user}\nmail_gid = {group}\ndefault_login_user = {user}\ndefault_internal_user = {user}\ndefault_internal_group = {group}"
        ),
    };
    format!(
        "{users}
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
first_valid_uid = 1
mail_location = maildir:{root}/mail:INDEX=MEMORY
mail_fsync = never
ssl_cert = <{root}/certificate.pem
ssl_key = <{root}/key.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = static
  args = home={root}/mail
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain}
  }}
  inet_listener imaps {{
    port = {secure}
  }}
}}
"
    )
}

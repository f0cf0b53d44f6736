//! `manuals FOLDER` writes man pages and shell completions, laid out as under `/usr/share`.

#[allow(dead_code, reason = "only the description of the arguments is used")]
#[path = "../src-tauri/crates/cli/src/args.rs"]
mod args;

use std::path::PathBuf;
use std::{fs, io};

use clap::{Command, CommandFactory, arg};
use clap_complete::Shell;

fn main() -> io::Result<()> {
    let share = std::env::args_os().nth(1).map(PathBuf::from);
    let share = share.ok_or_else(|| io::Error::other("Usage: manuals FOLDER"))?;
    let folder = |name: &str| fs::create_dir_all(share.join(name)).map(|()| share.join(name));
    for mut program in [perch(), args::Args::command()] {
        let name = program.get_name().to_owned();
        clap_mangen::generate_to(program.clone(), folder("man/man1")?)?;
        for (shell, place, file) in [
            (Shell::Bash, "bash-completion/completions", name.clone()),
            (Shell::Zsh, "zsh/vendor-completions", format!("_{name}")),
            (Shell::Fish, "fish/vendor_completions.d", format!("{name}.fish")),
        ] {
            let mut file = fs::File::create(folder(place)?.join(file))?;
            clap_complete::generate(shell, &mut program, &name, &mut file);
        }
    }
    Ok(())
}

/// `perch` reads its one argument without clap, to stay small.
fn perch() -> Command {
    Command::new("perch")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Each update once, and a word when it cannot see")
        .long_about(
            "Perch sits in the tray and watches the services that you depend on. A second launch \
             opens the first one's window. PERCH_HOME names the data folder. For the command \
             line, see perchctl(1).",
        )
        .arg(arg!(--hidden "Start in the tray, without a window").conflicts_with("LINK"))
        .arg(arg!([LINK] "A page to show, such as perch://inbox or perch://settings/plugins/NAME"))
}

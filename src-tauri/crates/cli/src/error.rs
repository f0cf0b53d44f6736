//! How a command fails, and the exit status that goes with it.

use std::io;
use std::process::ExitCode;

use perch_engine::{ApiError, ErrorCode};

use crate::output::printable;

pub type Outcome = Result<ExitCode, CliError>;

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error("Perch stopped before it answered. Check whether the command took effect.")]
    Interrupted,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl CliError {
    /// Whether the engine went away, so that the next one can be asked.
    pub fn is_handover(&self) -> bool {
        matches!(self, Self::Interrupted | Self::Api(ApiError { code: ErrorCode::Stopping, .. }))
    }

    pub fn report(self) -> ExitCode {
        let text = match &self {
            // The reader closed the pipe early, as `head` does. That is not an error.
            Self::Io(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Api(ApiError { code, message, field, detail, .. }) => {
                let field = field.iter().map(|field| format!("{field}: ")).collect::<String>();
                let hint = match (code, detail) {
                    (ErrorCode::Keyring, _) => " For a variable, use --secret-env KEY=VAR.".into(),
                    (_, Some(detail)) => format!(" ({detail})"),
                    _ => String::new(),
                };
                format!("{field}{message}{hint}")
            }
            _ => self.to_string(),
        };
        eprintln!("perchctl: {}", printable(&text));
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

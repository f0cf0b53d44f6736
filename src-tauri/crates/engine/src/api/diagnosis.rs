//! `perchctl doctor`, and the same checks in the window.

use std::time::Duration;

use perch_model::ApiError;
use perch_ports::{Delivery, DesktopPart};
use perch_store::rescue;

use super::*;
use crate::engine::Engine;

const DESKTOP_WAIT: Duration = Duration::from_secs(3);

pub(super) async fn diagnose(
    engine: &Engine,
    Diagnose { thorough }: Diagnose,
) -> Result<Diagnosis, ApiError> {
    let overview = engine.call(GetOverview {}).await?;
    let desktop = async {
        let silent = DesktopPart {
            name: "Desktop",
            problem: Some("The desktop does not answer. Log out and in again.".into()),
        };
        tokio::time::timeout(DESKTOP_WAIT, engine.notifications.survey_desktop())
            .await
            .unwrap_or(vec![silent])
    };
    let (keyring, desktop, database) =
        tokio::join!(engine.vault.problem(), desktop, database_problem(engine, thorough));
    let network = match engine.connectivity.has_route() {
            false => Some("This computer has no network route. Connect to a network.".into()),
            true if overview.offline => Some("Several hosts cannot be reached. Check the connection or the proxy, or sign in to the network.".into()),
            true => None,
        };
    let check = |name: &str, problem| Check { name: name.to_owned(), problem };
    let mut checks = vec![check("Keyring", keyring.map(|problem| problem.to_string()))];
    checks.extend(desktop.into_iter().map(|part| check(part.name, part.problem)));
    checks.extend([
        check("Network", network),
        check("Database", database.or(overview.storage_problem.clone())),
    ]);
    Ok(Diagnosis { report: report(&checks, &overview), checks })
}

pub(super) async fn send_test_notification(
    engine: &Engine,
    _: SendTestNotification,
) -> Result<(), ApiError> {
    match engine.notifications.show_test().await? {
        Delivery::Shown => Ok(()),
        Delivery::Logged => {
            Err(ApiError::failed("This Perch has no desktop, so it went to the log."))
        }
    }
}

async fn database_problem(engine: &Engine, thorough: bool) -> Option<String> {
    let writing = engine
        .store
        .write_quietly(move |db| if thorough { rescue::check_integrity(db) } else { Ok(()) });
    let checked = match writing.await {
        Ok(()) if thorough => engine.store.update_index().await,
        outcome => outcome,
    };
    checked.err().map(|error| error.to_string())
}

/// Made to be pasted in public: it has no settings, names, addresses or error texts.
fn report(checks: &[Check], overview: &Overview) -> String {
    use std::env::consts::{ARCH, OS};
    let head = format!("Perch {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"));
    let checks = checks
        .iter()
        .map(|check| format!("{}: {}", check.name, check.problem.as_deref().unwrap_or("ok")));
    let connectors = overview.connectors.iter().map(|one| {
        let cause = one.failure.as_ref().map(|failure| {
            format!(", {:?} {}", failure.kind, failure.field.as_deref().unwrap_or_default())
        });
        let line = format!(
            "Connector of {}: {:?}, {} failures{}",
            one.plugin,
            one.state,
            one.failures,
            cause.unwrap_or_default()
        );
        line.trim_end().to_owned()
    });
    std::iter::once(head).chain(checks).chain(connectors).collect::<Vec<_>>().join("\n")
}

//! Whether the open windows can do the idle handover that is asked of them.

use super::super::report::Row;
use crate::app::App;
use crate::app::windows::OpenWindow;
use crate::config::Idle;

pub fn checks(app: &App) -> Vec<Row> {
    let check = |window: &OpenWindow| {
        let lack = match (window.controls.mod_listens, window.controls.can_idle) {
            (None, _) => "does not run the plugin's mod",
            (_, Some(false)) => "does not say when its prompt cache lapses",
            _ => return None,
        };
        let detail = format!("window {} {lack}, so nothing is done while you are away", window.pid);
        Some(Row::warning("idle", detail, "upgrade Claude Code, and leave its prompt caching on"))
    };
    let windows = app.open_windows().unwrap_or_default();
    windows.iter().filter(|window| window.dials.idle != Idle::Off).filter_map(check).collect()
}

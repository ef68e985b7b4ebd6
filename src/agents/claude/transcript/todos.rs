//! The to-do items that are still open, from the calls that changed the list, newest first.

use std::collections::HashMap;

use super::keys::FollowedTool;
use super::wire::Input;
use crate::agents::rows::json::number;

/// How many calls are looked at.
const MOST_CALLS: usize = 200;

#[derive(Default)]
pub(super) struct TodoList {
    /// The last status and subject of each task.
    tasks: HashMap<String, (String, String)>,
    was_written: bool,
    calls: usize,
}

impl TodoList {
    pub fn wants(&self, tool: FollowedTool) -> bool {
        self.calls < MOST_CALLS && !(tool == FollowedTool::TodoWrite && self.was_written)
    }

    /// The items that a call made and that no later one closed.
    pub fn opened(&mut self, tool: FollowedTool, input: &Input, output: &str) -> Vec<String> {
        let is_open = |status: &str| !["completed", "deleted", "cancelled"].contains(&status);
        self.calls += 1;
        match tool {
            FollowedTool::TodoWrite if !self.was_written => {
                self.was_written = true;
                input.todos.iter().filter(|todo| is_open(&todo.status)).map(|todo| todo.subject.to_owned()).collect()
            }
            FollowedTool::TaskUpdate => {
                let (status, subject) = self.tasks.entry(input.task_id.to_owned()).or_default();
                for (last, given) in [(status, &input.status), (subject, &input.subject)] {
                    if last.is_empty() {
                        last.push_str(given);
                    }
                }
                Vec::new()
            }
            FollowedTool::TaskCreate => {
                let id = output.split_once('#').and_then(|(_, rest)| number(rest));
                let (status, subject) = id.and_then(|id| self.tasks.remove(&id.to_string())).unwrap_or_default();
                let subject = if subject.is_empty() { input.subject.to_owned() } else { subject };
                Vec::from_iter(is_open(&status).then_some(subject))
            }
            _ => Vec::new(),
        }
    }
}

//! Claude Code's stream-json: the lines that we write, and the events that we make of the lines it prints.

use serde_json::{Value, json};

use crate::text;

#[derive(Debug, PartialEq)]
pub enum StreamEvent {
    /// One content block of a reply in the main conversation. A reply's blocks share its id.
    Reply { id: String, context_tokens: u64, text: String },
    /// A reply's tool calls have all run, and the client waits for [`proceed`] or [`halt`].
    Checkpoint { request: String, in_subagent: bool, model_window: Option<u64> },
    /// The answer to [`ask_cost`]: the window's running total, if the client could tell.
    Cost(Option<f64>),
    /// The client waits for a prompt.
    Idle(TurnResult),
}

/// How the work on one prompt ended.
#[derive(Debug, PartialEq)]
pub struct TurnResult {
    pub cost_usd: f64,
    /// Calls that were denied permission, each as a rule that would allow it.
    pub denied: Vec<String>,
    pub error: Option<String>,
}

const COST_REQUEST: &str = "cost";

/// Asks to be called between replies, the one place where work can pause with no call cut short.
pub fn subscribe() -> Value {
    request("subscribe", json!({"subtype": "initialize", "hooks": {"PostToolBatch": [{"hookCallbackIds": ["auto"]}]}}))
}

pub fn ask_cost() -> Value {
    request(COST_REQUEST, json!({"subtype": "get_usage", "skip_behaviors": true}))
}

pub fn prompt(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

pub fn proceed(checkpoint: &str) -> Value {
    response(checkpoint, json!({}))
}

pub fn halt(checkpoint: &str) -> Value {
    response(checkpoint, json!({"continue": false, "stopReason": "[clear-resume] Paused for a handover."}))
}

fn request(id: &str, request: Value) -> Value {
    json!({"type": "control_request", "request_id": id, "request": request})
}

fn response(id: &str, response: Value) -> Value {
    json!({"type": "control_response", "response": {"subtype": "success", "request_id": id, "response": response}})
}

/// `None` for the many lines that do not concern us.
pub fn decode(line: &str) -> Option<StreamEvent> {
    let line: Value = serde_json::from_str(line).ok()?;
    match line["type"].as_str()? {
        "assistant" if line["parent_tool_use_id"].is_null() => reply(&line["message"]),
        "control_request" if line["request"]["subtype"] == "hook_callback" => Some(StreamEvent::Checkpoint {
            request: string(&line["request_id"]),
            in_subagent: line["request"]["input"]["agent_id"].is_string(),
            model_window: line["request"]["input"]["context_window"]["context_window_size"].as_u64(),
        }),
        "control_response" if line["response"]["request_id"] == COST_REQUEST => {
            Some(StreamEvent::Cost(line["response"]["response"]["session"]["total_cost_usd"].as_f64()))
        }
        "result" => Some(StreamEvent::Idle(outcome(&line))),
        _ => None,
    }
}

fn reply(message: &Value) -> Option<StreamEvent> {
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    (message["model"] != "<synthetic>").then(|| StreamEvent::Reply {
        id: string(&message["id"]),
        context_tokens: inputs.iter().filter_map(|name| message["usage"][name].as_u64()).sum(),
        text: items(&message["content"]).filter_map(|block| block["text"].as_str()).collect(),
    })
}

fn outcome(result: &Value) -> TurnResult {
    // These only end one prompt's work. The policy sees a spent budget for itself.
    let hit_a_limit = matches!(result["subtype"].as_str(), Some("error_max_budget_usd" | "error_max_turns"));
    let error = (result["is_error"] == true && !hit_a_limit).then(|| {
        let messages: Vec<_> = items(&result["errors"]).chain([&result["result"]]).filter_map(Value::as_str).collect();
        text::line(&messages.join("; "), 300)
    });
    TurnResult {
        cost_usd: result["total_cost_usd"].as_f64().unwrap_or_default(),
        denied: items(&result["permission_denials"]).map(allowing_rule).collect(),
        error,
    }
}

/// A rule for `--allowedTools`: the tool, narrowed to the program if it is a shell command.
fn allowing_rule(denial: &Value) -> String {
    let tool = text::line(&string(&denial["tool_name"]), 100);
    let program = denial["tool_input"]["command"].as_str().and_then(|command| {
        let is_plain = |word: &&str| word.chars().all(|c| c.is_ascii_alphanumeric() || "./_-".contains(c));
        command.split_whitespace().next().filter(is_plain).filter(|_| !command.contains(['&', '|', ';', '\n']))
    });
    match program {
        Some(program) if tool == "Bash" => format!("Bash({program} *)"),
        _ => tool,
    }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

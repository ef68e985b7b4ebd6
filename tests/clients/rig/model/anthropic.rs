//! Anthropic's Messages API, as Claude Code calls it.

use serde_json::{Value, json};

use super::{Block, Decoded, HttpAnswer, HttpCall, Lane, Reply, Request, Wire, items};

pub struct Messages;

impl Wire for Messages {
    fn decode(&self, call: &HttpCall) -> Option<Decoded> {
        match call.path.as_str() {
            "/v1/messages" => Some(Decoded::Turn(turn(call))),
            "/v1/messages/count_tokens" => {
                let count = json!({"input_tokens": call.body.to_string().len() / 4});
                Some(Decoded::Answered(HttpAnswer::json(200, &count)))
            }
            _ => None,
        }
    }

    fn encode(&self, request: &Request, reply: &Reply, serial: usize) -> HttpAnswer {
        if let Some(status) = reply.error {
            let kind = if status == 429 { "rate_limit_error" } else { "api_error" };
            let error = json!({"type": "error", "error": {"type": kind, "message": "scripted error"}});
            return HttpAnswer::json(status, &error);
        }
        let message = message(&request.body["model"], reply, serial);
        if request.body["stream"] == true {
            HttpAnswer::events(stream(&message))
        } else {
            HttpAnswer::json(200, &message)
        }
    }
}

fn turn(call: &HttpCall) -> Request {
    let messages = items(&call.body["messages"]);
    let answered = messages.iter().rposition(|message| message["role"] == "assistant").map_or(0, |last| last + 1);
    let new_text = text_of(&messages[answered..]);
    let tools: Vec<_> = items(&call.body["tools"]).iter().filter_map(|t| t["name"].as_str()).map(Into::into).collect();
    let lane = if new_text.contains("create a detailed summary of") {
        Lane::Compaction
    } else if call.headers.contains_key("x-claude-code-agent-id") {
        Lane::Subagent
    } else if tools.is_empty() {
        Lane::Side
    } else {
        Lane::Main
    };
    Request { lane, text: text_of(messages), new_text, tools, body: call.body.clone() }
}

/// The text in messages or content blocks, at any depth.
fn text_of(parts: &[Value]) -> String {
    let text = |part: &Value| match part["text"].as_str().or(part["content"].as_str()) {
        Some(text) => text.to_owned(),
        None => text_of(items(&part["content"])),
    };
    parts.iter().map(text).collect::<Vec<_>>().join("\n")
}

fn message(model: &Value, reply: &Reply, serial: usize) -> Value {
    let block = |(index, block): (usize, &Block)| match block {
        Block::Text(text) => json!({"type": "text", "text": text}),
        Block::Call { tool, input } => {
            json!({"type": "tool_use", "id": format!("toolu_{serial}_{index}"), "name": tool, "input": input})
        }
    };
    let calls = reply.blocks.iter().any(|block| matches!(block, Block::Call { .. }));
    json!({
        "id": format!("msg_{serial}"), "type": "message", "role": "assistant", "model": model,
        "content": reply.blocks.iter().enumerate().map(block).collect::<Vec<_>>(),
        "stop_reason": if calls { "tool_use" } else { "end_turn" },
        "usage": {
            "input_tokens": 10,
            "cache_creation_input_tokens": 90,
            "cache_read_input_tokens": reply.context_tokens - 100,
            "output_tokens": reply.output_tokens,
        },
    })
}

fn stream(message: &Value) -> Vec<Value> {
    let mut opening = message.clone();
    opening["content"] = json!([]);
    opening["stop_reason"] = Value::Null;
    opening["usage"]["output_tokens"] = json!(1);
    let mut events = vec![json!({"type": "message_start", "message": opening})];
    for (index, block) in items(&message["content"]).iter().enumerate() {
        let mut empty = block.clone();
        let delta = if block["type"] == "text" {
            empty["text"] = json!("");
            json!({"type": "text_delta", "text": block["text"]})
        } else {
            empty["input"] = json!({});
            json!({"type": "input_json_delta", "partial_json": block["input"].to_string()})
        };
        events.extend([
            json!({"type": "content_block_start", "index": index, "content_block": empty}),
            json!({"type": "content_block_delta", "index": index, "delta": delta}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    events.extend([
        json!({"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}),
        json!({"type": "message_stop"}),
    ]);
    events
}

//! The Gemini API, as Gemini CLI calls it.

use serde_json::{Value, json};

use super::{Block, Decoded, HttpAnswer, HttpCall, Reply, Request, Wire, items};

pub struct GenerateContent;

impl Wire for GenerateContent {
    fn decode(&self, call: &HttpCall) -> Option<Decoded> {
        let declared = items(&call.body["tools"]).iter().flat_map(|group| items(&group["functionDeclarations"]));
        let tools = declared.filter_map(|tool| tool["name"].as_str()).map(Into::into).collect();
        let is_reply = |content: &Value| content["role"] == "model";
        call.path.ends_with(":streamGenerateContent").then(|| Decoded::turn(call, "contents", is_reply, tools))
    }

    fn encode(&self, _: &Request, reply: &Reply, _: usize) -> HttpAnswer {
        let part = |block: &Block| match block {
            Block::Text(text) => json!({"text": text}),
            Block::Call { tool, input } => json!({"functionCall": {"name": tool, "args": input}}),
        };
        let content = json!({"role": "model", "parts": reply.blocks.iter().map(part).collect::<Vec<_>>()});
        let (read, written) = (reply.context_tokens, reply.output_tokens);
        let usage =
            json!({"promptTokenCount": read, "candidatesTokenCount": written, "totalTokenCount": read + written});
        HttpAnswer::events([
            json!({"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}),
        ])
    }
}

// Makes the tool calls on standard input through the official TypeScript SDK, and prints what came back.
// Usage: client.js SERVER [ARGUMENT ...]
import { json } from "node:stream/consumers";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "0" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const tools = (await client.listTools()).tools.map((tool) => tool.name);
const replies = [];
for (const call of await json(process.stdin)) {
  const { content, isError = false } = await client.callTool(call);
  replies.push({ text: content.map((block) => block.text).join(""), isError });
}
await client.close();
console.log(JSON.stringify({ tools, replies }));

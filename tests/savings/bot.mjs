// A bot that keeps its whole history, and knows nothing of policies.
const parameters = { type: "object", properties: { order_id: { type: "string" } }, required: ["order_id"] };
const tools = [{ type: "function", function: { name: "lookup_order", description: "Look up an order.", parameters } }];
const messages = [{ role: "system", content: "Answer questions about orders." }];

async function ask() {
  const body = JSON.stringify({ model: "gpt-4o", tools, messages });
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: "POST", body });
  messages.push((await response.json()).choices[0].message);
  return messages.at(-1).tool_calls ?? [];
}

for (let turn = 0; turn < 25; turn++) {
  messages.push({ role: "user", content: `Look up order ORD${7000 + turn}.` });
  for (let calls = await ask(); calls.length; calls = await ask()) {
    const content = Array.from({ length: 150 }, (_, n) => `scan ${turn} left the depot in lane ${n}`).join("\n");
    messages.push(...calls.map((call) => ({ role: "tool", tool_call_id: call.id, content })));
  }
}

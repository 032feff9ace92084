// A mock model on loopback. It speaks the streaming APIs of Anthropic, OpenAI
// and Google, makes a fixed list of tool calls, and keeps what it was sent.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

// textOf joins the text in a string or a list of content blocks.
const textOf = (content) => (typeof content === "string" ? content : content.map((block) => block.text ?? "").join(""));

// findOffered returns the tool that has a name: ours, whatever prefix the client gave it, or else its own.
const findOffered = (tools, name) =>
  tools.find((tool) => new RegExp(`fsu_+${name}$`).test(tool.name)) ?? tools.find((tool) => tool.name === name);

// Each API says which tools a request offers, how to call one of ours and which
// results it carries, and gives the events of a reply that makes one call, or none.
const anthropic = {
  path: /\/messages(\?|$)/,
  tools: (body) => (body.tools ?? []).filter((tool) => !tool.defer_loading).map((tool) => ({ name: tool.name, schema: tool.input_schema })),
  find: findOffered,
  results: (body) =>
    body.messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === "tool_result")
      .map((block) => textOf(block.content)),
  reply(id, tool, args) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = tool
      ? [{ type: "tool_use", id, name: tool.name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(args) }]
      : [{ type: "text", text: "" }, { type: "text_delta", text: "Done." }];
    return [
      { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", model: "mock", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

// Codex offers no MCP tool up front, but lets a model call any. Its newer models
// do so from a script, and see what the script prints.
const openai = {
  path: /\/responses$/,
  tools: (body) => body.tools ?? body.input.flatMap((item) => item.tools ?? []).flatMap((namespace) => namespace.tools ?? []),
  find: (tools, name) => ({ name, scripted: tools.some((tool) => tool.name === "exec") }),
  results: (body) => body.input.filter((item) => item.type.endsWith("_call_output")).map((item) => textOf(item.output)),
  reply(id, tool, args) {
    let item = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    if (tool?.scripted) {
      const input = `text((await tools.mcp__fsu__${tool.name}(${JSON.stringify(args)})).content[0].text)`;
      item = { type: "custom_tool_call", call_id: id, name: "exec", input };
    } else if (tool) {
      item = { type: "function_call", call_id: id, namespace: "mcp__fsu", name: tool.name, arguments: JSON.stringify(args) };
    }
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

const google = {
  path: /:streamGenerateContent/,
  tools: (body) =>
    (body.tools ?? []).flatMap((entry) => entry.functionDeclarations ?? []).map((tool) => ({ name: tool.name, schema: tool.parametersJsonSchema })),
  find: findOffered,
  results: (body) =>
    body.contents
      .flatMap((content) => content.parts)
      .filter((part) => part.functionResponse)
      .map(({ functionResponse: { response } }) => response.output ?? response.error),
  reply(id, tool, args) {
    const part = tool ? { functionCall: { id, name: tool.name, args } } : { text: "Done." };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

// startModel serves a model that makes calls, each a tool's name and its
// arguments, one to a turn. It stops at a tool that it was not offered.
export async function startModel(calls) {
  const seen = { requests: [], tools: [], results: [] };
  const server = createServer(async (request, response) => {
    const api = [anthropic, openai, google].find(({ path }) => path.test(request.url));
    if (!api) {
      response.writeHead(404).end();
      return;
    }
    const body = await json(request);
    const tools = api.tools(body);
    const results = api.results(body);
    const [name, args] = calls[results.length] ?? [];
    // A request with no tools is a side task, such as naming the conversation.
    if (tools.length > 0) {
      seen.requests.push(body);
      seen.tools = tools;
      // Clients shorten old results later on, so each is kept as it first came.
      seen.results.push(...results.slice(seen.results.length));
    }
    const tool = name && api.find(tools, name);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.reply(`call_${results.length}`, tool, args)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, seen, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}

// Call codeStats with an official TypeScript client: node count.js FLAVOUR COMMAND ARGS...
const [flavour, command, ...args] = process.argv.slice(2);
const [core, stdio] =
  flavour === "1.x"
    ? ["@modelcontextprotocol/sdk/client/index.js", "@modelcontextprotocol/sdk/client/stdio.js"]
    : ["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"];
const { Client } = await import(core);
const { StdioClientTransport } = await import(stdio);

const options = flavour === "stateless" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const client = new Client({ name: "tests", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, args }));
await client.listTools(); // from here on, the client checks results against the output schemas
await client.listResources();
const result = await client.callTool({ name: "codeStats", arguments: {} });
console.log(JSON.stringify(result.structuredContent));
await client.close();

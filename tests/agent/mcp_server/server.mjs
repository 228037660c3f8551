// An MCP server on the official SDK. It lists the files of the folder that it was started in.
import { readdirSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const server = new McpServer({ name: "index", version: "1.0.0" });
server.registerTool(
  "find",
  { description: "Find a symbol in the repository.", inputSchema: z.object({ symbol: z.string() }) },
  ({ symbol }) => {
    const files = readdirSync(".").filter((name) => name.endsWith(".py"));
    return { content: [{ type: "text", text: `${process.env.LABEL}: ${symbol} may be in ${files}` }] };
  },
);
await server.connect(new StdioServerTransport());

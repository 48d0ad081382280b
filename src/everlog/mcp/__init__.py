"""The MCP server, over standard input and output. docs/mcp.md describes its tools."""

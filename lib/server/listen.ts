import { once } from "node:events";
import type { Server } from "node:http";
import { errorCode, PlugportError } from "../format/errors.ts";

/** Returns the port, which the system picks when asked for 0. */
export async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const code = errorCode(error);
    if (code === "EADDRINUSE")
      throw new PlugportError(
        "port-taken",
        `Port ${port} is already in use.`,
        "Stop what uses it, or choose another with --port.",
      );
    throw new PlugportError(
      "listen-failed",
      `Cannot listen on ${host}, port ${port} (${code}).`,
      "Choose another --host or --port.",
    );
  }
  const address = server.address();
  return typeof address === "object" && address ? address.port : port;
}

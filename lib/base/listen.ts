import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { InputError } from "./errors";

/** Starts a server, and returns the port that it got. */
export async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === "EADDRINUSE"
        ? `Port ${port} is in use. Choose another with --port.`
        : `Cannot listen on ${host}:${port}: ${message}`,
    );
  }
  return (server.address() as AddressInfo).port;
}

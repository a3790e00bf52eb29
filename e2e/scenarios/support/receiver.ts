import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "@/lib/base/listen";

export const SECRET_PATH = "/hooks/T0-very-secret";

/** A chat's webhook on loopback. It answers with `status`, and keeps each request. */
export async function startReceiver() {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { status } = receiver;
    requests.push({ status, at: Date.now(), path: request.url, headers: request.headers, body: await json(request) });
    response.writeHead(status).end(`No such hook: ${request.url}`);
  });
  const receiver = {
    status: 200,
    url: `http://127.0.0.1:${await listen(server, "127.0.0.1", 0)}${SECRET_PATH}`,
    requests,
    accepted: () => requests.filter(({ status }) => status === 200).map(({ body }) => body),
    close: () => server.close().closeAllConnections(),
  };
  return receiver;
}

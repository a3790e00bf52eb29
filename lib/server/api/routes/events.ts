import { REMEMBERED_MS } from "@/lib/server/access/permissions";
import { CHANGE_EVENT } from "../../views/constants";
import type { RateLimits } from "../limits";
import { type Call, route } from "../route";

function streamOf({ dashboard, whole, visitorNow }: Call<unknown, unknown>, onEnd: () => void) {
  let end: (() => void) | undefined;
  return new ReadableStream<string>({
    start(controller) {
      // The headers are not sent until there is a first chunk.
      controller.enqueue("retry: 1000\n\n");
      const unsubscribe = dashboard.subscribe(() => controller.enqueue(`event: ${CHANGE_EVENT}\ndata: {}\n\n`));
      // It ends with the session or the permission. Until then, the comment keeps proxies from closing it.
      const checking = setInterval(async () => {
        const isStillTheirs = await visitorNow().then(
          (visitor) => whole.within(visitor) === dashboard,
          () => false,
        );
        if (!end) return;
        if (isStillTheirs) return controller.enqueue(":\n\n");
        end();
        controller.close();
      }, REMEMBERED_MS).unref();
      end = () => {
        end = undefined;
        clearInterval(checking);
        unsubscribe();
        onEnd();
      };
    },
    cancel: () => end?.(),
  });
}

export const eventsRoute = (limits: RateLimits) =>
  route({
    method: "GET",
    path: "/events",
    summary: "Server-sent events. Each `change` means that any answer may differ now",
    mediaTypes: ["text/event-stream"],
    answer(call) {
      const headers = {
        "content-type": "text/event-stream",
        "cache-control": "no-cache, no-transform",
        "x-accel-buffering": "no",
      };
      if (call.request.method === "HEAD") return new Response(null, { headers });
      const stream = streamOf(call, limits.openStream(call.visitor.user));
      return new Response(stream.pipeThrough(new TextEncoderStream()), { headers });
    },
  });

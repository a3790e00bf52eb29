import { sharedDashboard } from "@/lib/dashboard/api";
import { CHANGE_EVENT } from "@/lib/dashboard/views";

export function GET() {
  let unsubscribe = () => {};
  const stream = new ReadableStream<string>({
    start(controller) {
      // The headers are not sent until there is a first chunk.
      controller.enqueue("retry: 1000\n\n");
      unsubscribe = sharedDashboard().subscribe(() => controller.enqueue(`event: ${CHANGE_EVENT}\ndata: {}\n\n`));
    },
    cancel: () => unsubscribe(),
  });
  return new Response(stream.pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "text/event-stream", "cache-control": "no-cache, no-transform" },
  });
}

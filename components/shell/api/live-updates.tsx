import { IsRestoringProvider, useQueryClient } from "@tanstack/react-query";
import { createContext, type ReactNode, useContext, useEffect, useState, useSyncExternalStore } from "react";
import { CHANGE_EVENT } from "@/lib/server/views/constants";
import { apiUrl } from "../navigation/urls";
import { freshnessOf, type Stream } from "./freshness";
import { usePercentRead, useStatus } from "./queries";
import { createRefresher } from "./refresher";

const RECONNECT_MS = 3000;
/** A proxy can hold a stream back for good, and the page must show all the same. */
const STREAM_PATIENCE_MS = 1000;
const CONNECTING: Stream = { state: "connecting" };
const StreamContext = createContext<Stream>(CONNECTING);

export function useFreshness() {
  const status = useStatus();
  const isStarting = usePercentRead() !== undefined;
  return freshnessOf(isStarting ? { error: null, dataUpdatedAt: 0 } : status, useContext(StreamContext));
}

function onVisibilityChange(notify: () => void) {
  document.addEventListener("visibilitychange", notify);
  return () => document.removeEventListener("visibilitychange", notify);
}

/**
 * No query is sent until the event stream is open. Any change is then either in an answer or told by an event, so
 * nothing has to be asked twice. A query that could not wait for the stream is asked again once that opens.
 */
export function LiveUpdates({ children }: { children: ReactNode }) {
  const [mayAsk, setMayAsk] = useState(false);
  return (
    <IsRestoringProvider value={!mayAsk}>
      <EventStream onSettled={setMayAsk}>{children}</EventStream>
    </IsRestoringProvider>
  );
}

function EventStream({ onSettled, children }: { onSettled: (isSettled: true) => void; children: ReactNode }) {
  const client = useQueryClient();
  const [stream, setStream] = useState<Stream>(CONNECTING);
  const isStarting = usePercentRead() !== undefined;
  const hidden = useSyncExternalStore(
    onVisibilityChange,
    () => document.hidden,
    () => false,
  );

  useEffect(() => {
    // Browsers allow six connections to a host, so streams in background tabs would freeze the one in use.
    if (hidden || isStarting) return onSettled(true);
    const refresh = createRefresher(client);
    let source: EventSource;
    let retry: ReturnType<typeof setTimeout>;
    const patience = setTimeout(onSettled, STREAM_PATIENCE_MS, true);
    const follow = (next: (last: Stream) => Stream) => {
      // The first time, no query is active yet, so this sends nothing.
      refresh();
      setStream(next);
      onSettled(true);
    };
    const connect = () => {
      source = new EventSource(apiUrl("/events"));
      source.addEventListener(CHANGE_EVENT, refresh);
      source.onopen = () => follow(() => ({ state: "open" }));
      source.onerror = () => {
        // The browser's own retry gives up for good after an error status.
        source.close();
        retry = setTimeout(connect, RECONNECT_MS);
        follow((last) => (last.state === "lost" ? last : { state: "lost", since: new Date().toISOString() }));
      };
    };
    connect();
    return () => {
      clearTimeout(retry);
      clearTimeout(patience);
      source.close();
      setStream(CONNECTING);
    };
  }, [client, hidden, isStarting, onSettled]);

  return <StreamContext value={stream}>{children}</StreamContext>;
}

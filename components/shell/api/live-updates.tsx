import { useQueryClient } from "@tanstack/react-query";
import { createContext, type ReactNode, useContext, useEffect, useState, useSyncExternalStore } from "react";
import { CHANGE_EVENT } from "@/lib/server/views/constants";
import { apiUrl } from "../navigation/urls";
import { freshnessOf, type Stream } from "./freshness";
import { useStatus } from "./queries";
import { createRefresher } from "./refresher";

const RECONNECT_MS = 3000;
const CONNECTING: Stream = { state: "connecting" };
const StreamContext = createContext<Stream>(CONNECTING);

export const useFreshness = () => freshnessOf(useStatus(), useContext(StreamContext));

function onVisibilityChange(notify: () => void) {
  document.addEventListener("visibilitychange", notify);
  return () => document.removeEventListener("visibilitychange", notify);
}

export function LiveUpdates({ children }: { children: ReactNode }) {
  const client = useQueryClient();
  const [stream, setStream] = useState<Stream>(CONNECTING);
  const hidden = useSyncExternalStore(
    onVisibilityChange,
    () => document.hidden,
    () => false,
  );

  useEffect(() => {
    // Browsers allow six connections to a host, so streams in background tabs would freeze the one in use.
    if (hidden) return;
    const refresh = createRefresher(client);
    let source: EventSource;
    let retry: ReturnType<typeof setTimeout>;
    const connect = () => {
      source = new EventSource(apiUrl("/events"));
      source.addEventListener(CHANGE_EVENT, refresh);
      source.onopen = () => {
        setStream({ state: "open" });
        refresh();
      };
      source.onerror = () => {
        // The browser's own retry gives up for good after an error status.
        source.close();
        retry = setTimeout(connect, RECONNECT_MS);
        setStream((last) => (last.state === "lost" ? last : { state: "lost", since: new Date().toISOString() }));
        refresh();
      };
    };
    connect();
    return () => {
      clearTimeout(retry);
      source.close();
      setStream(CONNECTING);
    };
  }, [client, hidden]);

  return <StreamContext value={stream}>{children}</StreamContext>;
}

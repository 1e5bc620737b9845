// Follows an artifact's events, and resumes by sequence number after any break.

import { API, call, failedWith } from "./api";

export interface ArtifactEvent {
  type: string;
  seq: number;
  version?: number;
  thread?: string;
  collection?: string;
  document?: string;
  decision?: string;
  asset?: string;
}

export interface Watcher {
  event(event: ArtifactEvent): void;
  connection(live: boolean): void;
  /** The artifact can no longer be read, so nothing more will come. */
  refused(error: unknown): void;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

/** Returns a function that stops watching. */
export function watch(artifact: string, since: number, watcher: Watcher): () => void {
  let socket: WebSocket;
  let delay = FIRST_RETRY_MS;
  let stopped = false;

  function connect() {
    if (stopped) return;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${API}watch?artifact=${artifact}&since=${since}`);
    socket.onmessage = ({ data }) => {
      const event: ArtifactEvent = JSON.parse(data);
      since = event.seq;
      if (event.type !== "connected") return watcher.event(event);
      delay = FIRST_RETRY_MS;
      watcher.connection(true);
    };
    socket.onclose = reconnect;
  }

  async function reconnect() {
    if (stopped) return;
    if (delay > FIRST_RETRY_MS) watcher.connection(false);
    // A browser does not say why a websocket was refused, so ask.
    const error = await call("artifacts.get", { artifact }).catch((error) => error);
    if (failedWith(error, "not_signed_in", "not_allowed", "not_found")) return watcher.refused(error);
    setTimeout(connect, delay * (0.5 + Math.random()));
    delay = Math.min(delay * 2, LAST_RETRY_MS);
  }

  connect();
  return () => {
    stopped = true;
    socket.close();
  };
}

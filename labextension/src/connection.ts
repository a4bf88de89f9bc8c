/** The page's one way to the server extension: its REST routes and its WebSocket. */

import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';
import { Token, UUID } from '@lumino/coreutils';
import { type ISignal, Signal } from '@lumino/signaling';

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 15_000;
/** A socket that a proxy or a sleep has cut may never say so, so a quiet one is pinged. */
const QUIET_MS = 20_000;
const PONG_MS = 10_000;
/** A request on such a connection would hang too, and hold up every later save. */
const ANSWER_MS = 90_000;
const SLOWEST_BYTES_PER_MS = 20;
/** The browser copies a string several times on the page's own thread, and a blob once. */
const LONGEST_STRING_BODY = 100_000;

/** Anything on the socket. Only the events of the log have a `seq`, and `hello`. */
export interface IAgentMessage {
  type: string;
  seq?: number;
  [field: string]: unknown;
}

export type Query = Record<string, string | number | undefined>;

export class AgentError extends Error {
  constructor(
    message: string,
    /** The HTTP status, or 0 if no answer came. */
    readonly status: number,
    /** Whether the answer had our `X-Jupyter-Agent` header, and so was not Jupyter's or a proxy's. */
    readonly ours: boolean
  ) {
    super(message);
  }

  /** The server gave no answer or is stopping, so the request may or may not have had its effect. */
  get lost(): boolean {
    return [0, 502, 503, 504].includes(this.status) && (!this.ours || this.status === 503);
  }

  /** The disk is full, or the file is read-only. */
  get unwritable(): boolean {
    return this.ours && this.status === 507;
  }

  /** The server runs, but without agents: our extension is off, or another server has the root. */
  get unavailable(): boolean {
    return this.status === 423 || (this.status === 404 && !this.ours);
  }
}

export interface IAgentConnection {
  /** This page's id. */
  readonly tab: string;
  /** True from a `hello` until the socket closes. */
  readonly connected: boolean;
  readonly connectedChanged: ISignal<IAgentConnection, boolean>;
  /** Every message, the log's events included. Those come once each, in order. */
  readonly received: ISignal<IAgentConnection, IAgentMessage>;
  /** After each `hello`. Messages with no `seq` may have been missed before it. */
  readonly greeted: ISignal<IAgentConnection, void>;
  /** `route` is under `api/agent/` and is not yet escaped. Rejects with an `AgentError`. */
  request<T>(method: string, route: string, body?: unknown, query?: Query): Promise<T>;
  /** Dropped while not connected, so say it again when `greeted`. */
  send(message: IAgentMessage): void;
}

export const IAgentConnection = new Token<IAgentConnection>(
  'jupyter-agent:IAgentConnection',
  'The routes and the WebSocket of the Jupyter Agent server extension.'
);

function address(base: string, route: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = URLExt.objectToQueryString(Object.fromEntries(given));
  return URLExt.join(base, 'api/agent', URLExt.encodeParts(route)) + (given.length ? search : '');
}

function asBlob(json: string): Blob {
  return new Blob([json], { type: 'application/json' });
}

export class AgentConnection implements IAgentConnection {
  readonly tab = UUID.uuid4();
  readonly connectedChanged = new Signal<this, boolean>(this);
  readonly received = new Signal<this, IAgentMessage>(this);
  readonly greeted = new Signal<this, void>(this);

  private socket: WebSocket | null = null;
  private greetedOnSocket = false;
  private dialling = false;
  private seq: number | undefined;
  private retryMs = FIRST_RETRY_MS;
  private timer: number | undefined;
  private watchdog: number | undefined;

  constructor(private readonly settings: ServerConnection.ISettings) {}

  get connected(): boolean {
    return this.greetedOnSocket;
  }

  async request<T>(method: string, route: string, body?: unknown, query: Query = {}): Promise<T> {
    const url = address(this.settings.baseUrl, route, query);
    const json = body === undefined ? undefined : JSON.stringify(body);
    const patience = new AbortController();
    const sent = json && json.length > LONGEST_STRING_BODY ? asBlob(json) : json;
    const init = { method, body: sent, signal: patience.signal };
    const deadline = window.setTimeout(
      () => {
        patience.abort();
        // The next `hello` makes up for what was missed.
        if (route !== 'status') {
          this.drop();
        }
      },
      route === 'status' ? PONG_MS : ANSWER_MS + (json?.length ?? 0) / SLOWEST_BYTES_PER_MS
    );
    let response: Response;
    let text: string;
    try {
      response = await ServerConnection.makeRequest(url, init, this.settings).finally(() =>
        window.clearTimeout(deadline)
      );
      text = await response.text();
    } catch {
      throw new AgentError('The Jupyter server cannot be reached.', 0, false);
    }
    const ours = response.headers.has('X-Jupyter-Agent');
    if (!response.ok || !ours) {
      const message = ours
        ? (JSON.parse(text) as { message: string }).message
        : `Jupyter Agent did not answer (${response.status} ${response.statusText}).`;
      throw new AgentError(message, response.status, ours);
    }
    // A server that had no agents may have been restarted with them.
    if (route !== 'status') {
      void this.connect();
    }
    return (text ? JSON.parse(text) : undefined) as T;
  }

  send(message: IAgentMessage): void {
    if (this.connected) {
      this.socket?.send(JSON.stringify(message));
    }
  }

  /** Open the socket now, unless it is open. A server without agents is not asked on a timer. */
  async connect(): Promise<void> {
    if (this.socket || this.dialling) {
      return;
    }
    window.clearTimeout(this.timer);
    this.dialling = true;
    try {
      // A socket that fails does not say why, and a request does.
      const status = await this.request<{ seq: number; ready: boolean }>('GET', 'status');
      if (!status.ready) {
        return;
      }
      // The log is shorter than we remember if the store was replaced.
      this.seq = this.seq === undefined ? undefined : Math.min(this.seq, status.seq);
      this.open();
    } catch (error) {
      if (!(error instanceof AgentError && error.unavailable)) {
        this.retry();
      }
    } finally {
      this.dialling = false;
    }
  }

  /** The page is back in use or on the network: make sure of the socket. */
  wake(): void {
    if (this.connected) {
      this.ping();
    } else {
      void this.connect();
    }
  }

  private ping(): void {
    this.send({ type: 'ping' });
    this.unlessHeard(PONG_MS, () => this.drop());
  }

  private unlessHeard(ms: number, act: () => void): void {
    window.clearTimeout(this.watchdog);
    this.watchdog = window.setTimeout(act, ms);
  }

  /** It does not wait for `onclose`, which waits for the other end. */
  private drop(): void {
    if (this.socket) {
      window.clearTimeout(this.watchdog);
      this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
      this.socket = null;
      this.setConnected(false);
      this.retry();
    }
  }

  private open(): void {
    const { wsUrl, appendToken, token } = this.settings;
    const query = { tab: this.tab, after: this.seq, token: (appendToken && token) || undefined };
    this.socket = new this.settings.WebSocket(address(wsUrl, 'ws', query));
    this.socket.onmessage = event => this.hear(JSON.parse(event.data as string) as IAgentMessage);
    this.socket.onclose = () => this.drop();
    this.unlessHeard(QUIET_MS, () => this.drop());
  }

  private hear(message: IAgentMessage): void {
    this.unlessHeard(QUIET_MS, () => this.ping());
    if (message.type === 'pong') {
      return;
    }
    if (message.type !== 'hello') {
      this.seq = message.seq ?? this.seq;
      this.received.emit(message);
      return;
    }
    // The events that we missed follow the hello, so its number is ours only the first time.
    this.seq ??= message.seq;
    this.retryMs = FIRST_RETRY_MS;
    this.setConnected(true);
    this.received.emit(message);
    this.greeted.emit();
  }

  private setConnected(connected: boolean): void {
    if (connected !== this.greetedOnSocket) {
      this.greetedOnSocket = connected;
      this.connectedChanged.emit(connected);
    }
  }

  private retry(): void {
    this.timer = window.setTimeout(() => void this.connect(), this.retryMs);
    this.retryMs = Math.min(this.retryMs * 2, LAST_RETRY_MS);
  }
}

export const connectionPlugin: JupyterFrontEndPlugin<IAgentConnection> = {
  id: 'jupyter-agent:connection',
  description: 'Connects the page to the Jupyter Agent server extension.',
  autoStart: true,
  provides: IAgentConnection,
  activate: app => {
    const connection = new AgentConnection(app.serviceManager.serverSettings);
    window.addEventListener('online', () => connection.wake());
    document.addEventListener('visibilitychange', () => !document.hidden && connection.wake());
    connection.wake();
    return connection;
  }
};

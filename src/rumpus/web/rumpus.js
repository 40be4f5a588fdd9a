/** The Rumpus client. It has no dependencies, and speaks Socket.IO over a WebSocket itself. */

/**
 * @typedef {{id: number, seat: number, team: number | null, name: string, account: number | null,
 *   connected: boolean, is_bot: boolean, ready: boolean}} Player
 * @typedef {{id: number, name: string, seat: number, team: number | null, account: number | null, is_bot: boolean,
 *   rank: number, won: boolean, score: number | null, points: number}} Placing
 * @typedef {{code: string, game: string, phase: string, deadline: number | null, players: Player[],
 *   spectators: number, host: number | null, seats: number, min_players: number, teams: number, start: string,
 *   chat: boolean, has_bot: boolean, fill_with_bots: boolean, locked: boolean, private: boolean, password: boolean,
 *   result: Placing[] | null}} RoomInfo
 * @typedef {{room: string, game: string, phase: string, players: number, seats: number, host: string | null,
 *   open: boolean, password: boolean, private: boolean}} Listing
 * @typedef {{name?: string, password?: string, spectate?: boolean, seat?: number, args?: object,
 *   options?: object}} Entering
 * @typedef {{game: string, name?: string, options?: object}} Ticket
 * @typedef {{code: string, members: {name: string, leader: boolean}[], queued: string | null}} Party
 * @typedef {{name: string, data: any, seat?: number}} GameEvent
 * @typedef {{n: number, name: string, args: any, at: number}} Pending `at` is the room's clock when it was made.
 * @typedef {"connecting" | "online" | "offline"} Status
 * @typedef {{url?: string, token?: string, storage?: Pick<Storage, "getItem" | "setItem"> | null}} Settings
 * @typedef {{ok: boolean, [key: string]: any}} Answer
 */

const NAMESPACE = "/rumpus";
const QUIET_SECONDS = 4;
const ENDED = { ok: false, code: "ended", message: "You are no longer in this room." };
const MOST_PENDING = 256;
const SEAT_IS_LOST = ["no_such_room", "seat_gone", "bad_token"];

const seconds = () => performance.now() / 1000;

/** A request that was turned down. `message` is a sentence for the player. */
export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.name = "Refusal";
    this.code = code;
  }
}

/**
 * The patched value. Nothing is changed in place, and what the patch leaves alone keeps its identity.
 * @param {any} value @param {any} patch @returns {any}
 */
export function applyPatch(value, patch) {
  if (patch === null || typeof patch !== "object") return patch;
  if (Array.isArray(patch)) {
    if (patch.length === 1) return patch[0];
    for (let i = 0; i < patch.length; i += 3) {
      value = value.slice(0, patch[i]).concat(patch[i + 2], value.slice(patch[i] + patch[i + 1]));
    }
    return value;
  }
  const copy = Array.isArray(value) ? [...value] : { ...value };
  for (const [key, change] of Object.entries(patch)) {
    if (Array.isArray(change) && !change.length) delete copy[key];
    else {
      // A key may be a player's text, and assigning to "__proto__" would not make a key.
      const patched = applyPatch(copy[key], change);
      Object.defineProperty(copy, key, { value: patched, enumerable: true, writable: true, configurable: true });
    }
  }
  return copy;
}

/** @template {Record<string, unknown>} Events */
class Emitter {
  /** @type {Set<{name: keyof Events, listener: (data: any) => void}>} */
  #listeners = new Set();

  /**
   * @template {keyof Events} Name
   * @param {Name} name @param {(data: Events[Name]) => void} listener @param {{signal?: AbortSignal}} [until]
   * @returns {() => void} Stops listening.
   */
  on(name, listener, { signal } = {}) {
    const entry = { name, listener };
    const stop = () => void this.#listeners.delete(entry);
    if (!signal?.aborted) this.#listeners.add(entry);
    signal?.addEventListener("abort", stop, { once: true });
    return stop;
  }

  /** Removes every listener. */
  off() {
    this.#listeners.clear();
  }

  /** @template {keyof Events} Name @param {Name} name @param {Events[Name]} data */
  _emit(name, data) {
    for (const entry of [...this.#listeners]) {
      try {
        if (entry.name === name && this.#listeners.has(entry)) entry.listener(data);
      } catch (error) {
        // A page's mistake must not keep the next listener, or the next patch, from its turn.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}

/** One WebSocket, from its handshake to its end. */
class Line {
  /** @type {Map<number, (answer: Answer) => void>} */
  #waiting = new Map();
  #asked = 0;
  #quiet = 0;
  #patience = 3;
  #closed = false;
  #socket;
  #watchdog;
  #owner;

  /**
   * @param {URL} url @param {object} auth
   * @param {{opened(): void, heard(name: string, data: any): void, probe(): boolean, closed(): void}} owner
   */
  constructor(url, auth, owner) {
    this.#owner = owner;
    this.#socket = new WebSocket(url);
    this.#socket.onmessage = ({ data }) => this.#read(data, auth);
    this.#socket.onclose = this.#socket.onerror = () => this.close();
    this.#watchdog = setInterval(() => this.#watch(), QUIET_SECONDS * 1000);
  }

  /** @param {string} event @param {object} argument @param {(answer: Answer) => void} [answered] */
  send(event, argument, answered) {
    const body = JSON.stringify([event, argument]);
    if (answered) this.#waiting.set(++this.#asked, answered);
    if (this.#closed) this.#giveUp();
    else this.#socket.send(`42${NAMESPACE},${answered ? this.#asked : ""}${body}`);
  }

  /** @param {string} event @param {object} argument @returns {Promise<Answer>} */
  ask(event, argument) {
    return new Promise((resolve) => this.send(event, argument, resolve));
  }

  close() {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#watchdog);
    this.#socket.onmessage = null;
    this.#socket.close();
    this.#owner.closed();
    this.#giveUp();
  }

  #giveUp() {
    const waiting = [...this.#waiting.values()];
    this.#waiting.clear();
    for (const answered of waiting) answered({ ok: false, code: "disconnected", message: "The connection was lost." });
  }

  /** A dead network closes nothing, so a quiet line is asked to speak and is dropped if it does not. */
  #watch() {
    this.#quiet += 1;
    if (this.#quiet > this.#patience) this.close();
    else if (this.#quiet === 2 && this.#owner.probe()) this.#quiet = this.#patience;
  }

  /** @param {string} packet @param {object} auth */
  #read(packet, auth) {
    this.#quiet = 0;
    if (packet[0] === "2") this.#socket.send("3");
    else if (packet[0] === "1") this.close();
    else if (packet[0] === "0") {
      const { pingInterval, pingTimeout } = JSON.parse(packet.slice(1));
      this.#patience = Math.max(3, Math.ceil((pingInterval + pingTimeout) / 1000 / QUIET_SECONDS));
      this.#socket.send(`40${NAMESPACE},${JSON.stringify(auth)}`);
    } else if (packet[0] === "4") {
      const start = packet.indexOf("[");
      if (packet[1] === "0") this.#owner.opened();
      else if (packet[1] === "2") {
        const [name, data] = JSON.parse(packet.slice(start));
        this.#owner.heard(name, data);
      } else if (packet[1] === "3") {
        const id = Number(packet.slice(packet.indexOf(",") + 1, start));
        const answered = this.#waiting.get(id);
        this.#waiting.delete(id);
        answered?.(JSON.parse(packet.slice(start))[0]);
      } else this.close();
    }
  }
}

/** @param {Answer} answer */
function accepted(answer) {
  if (!answer.ok) throw new Refusal(answer.code, answer.message);
  return answer;
}

/**
 * Plays stamped values back a little late, so that there is always a next one to move toward.
 * @template Value
 */
export class Interpolator {
  /** @type {{time: number, value: Value}[]} */
  #samples = [];
  #offset = 0;
  #target = 0;
  #read = 0;

  /** @param {number} [delay] Seconds behind the newest value. Two ticks is a good choice. */
  constructor(delay = 0.1) {
    this.delay = delay;
  }

  /** @param {number} time The room's clock when the value was true. @param {Value} value */
  push(time, value, arrived = seconds()) {
    const offset = time - arrived;
    const last = this.#samples.at(-1);
    if (!last || time < last.time || Math.abs(offset - this.#offset) > 0.5) {
      this.#samples = [];
      this.#offset = this.#target = offset;
      this.#read = arrived;
    } else if (time - last.time > 2 * this.delay) {
      // Nothing is sent while nothing changes, so the old value held until just now.
      this.#samples.push({ time: time - this.delay, value: last.value });
    }
    // The quickest arrivals tell the truth about the clocks; late ones are mostly jitter.
    this.#target += (offset - this.#target) * (offset > this.#target ? 1 : 0.02);
    this.#samples.push({ time, value });
    while (this.#samples.length > 2 && this.#samples[1].time < time - this.delay - 1) this.#samples.shift();
  }

  /** Draw `from + (to - from) * t`. `time` is the moment shown, on the room's clock. */
  sample(now = seconds()) {
    const most = Math.max(0, now - this.#read) * 0.1;
    this.#read = now;
    this.#offset += Math.min(most, Math.max(-most, this.#target - this.#offset));
    const time = now + this.#offset - this.delay;
    const next = this.#samples.findIndex((sample) => sample.time > time);
    const to = this.#samples.at(next);
    if (!to) throw new Error("Push a value before taking a sample.");
    const from = next > 0 ? this.#samples[next - 1] : to;
    return { from: from.value, to: to.value, t: from === to ? 1 : (time - from.time) / (to.time - from.time), time };
  }
}

/**
 * A seat, or a place among the spectators, and all that it can see.
 * @template [Public=any], [Private=any]
 * @extends {Emitter<{change: Room<Public, Private>, event: GameEvent, pending: Pending[], status: Status,
 *   ended: string}>}
 */
export class Room extends Emitter {
  /** @type {{room: RoomInfo, public: Public, private: Private, now: number, me: number}} */
  #view = /** @type {any} */ (null);
  /** @type {number | undefined} */
  #seq;
  /** @type {Map<number, {action: Pending, settle: (answer: Answer) => void}>} */
  #actions = new Map();
  #made = 0;
  #applied = 0;
  #offset = 0;
  /** @type {{trip: number, offset: number}[]} */
  #timings = [];
  #timed = -Infinity;
  /** @type {Line | null} */
  #line = null;
  #client;

  /** Why the room is over for this client, once it is. @type {string | null} */
  ended = null;
  /** Seconds to the server and back. */
  latency = 0;

  /** @param {Client} client @param {string} code @param {string} token */
  constructor(client, code, token) {
    super();
    this.#client = client;
    this.code = code;
    this.token = token;
  }

  get public() {
    return this.#view.public;
  }

  get private() {
    return this.#view.private;
  }

  get info() {
    return this.#view.room;
  }

  /** This client's player id. Spectators have one too. */
  get id() {
    return this.#view.me;
  }

  /** This client's player, or null for a spectator. */
  get me() {
    return this.info.players.find((player) => player.id === this.id) ?? null;
  }

  get playing() {
    return !["lobby", "finished", "closed"].includes(this.info.phase);
  }

  get online() {
    return this.#line !== null;
  }

  /** The room's clock at this moment, in seconds. */
  get now() {
    return seconds() + this.#offset;
  }

  /** The room's clock when the view last changed. */
  get time() {
    return this.#view.now;
  }

  /** The actions that the server has not yet answered, oldest first. */
  get pending() {
    return [...this.#actions.values()].map(({ action }) => action).filter(({ n }) => n > this.#applied);
  }

  /**
   * Has an action applied once, however often the connection drops. The view shows its effect when this resolves.
   * @param {string} name @param {object} [args] @returns {Promise<any>} What the action returned.
   */
  async act(name, args = {}) {
    if (this.ended) throw new Refusal("ended", "You are no longer in this room.");
    if (this.#actions.size >= MOST_PENDING) throw new Refusal("too_many_pending", "Waiting for the server.");
    const action = { n: ++this.#made, name, args: JSON.parse(JSON.stringify(args)), at: this.now };
    const answer = await new Promise((settle) => {
      this.#actions.set(action.n, { action, settle });
      this.#transmit(action);
      this._emit("pending", this.pending);
    });
    return accepted(answer).result;
  }

  /**
   * Sends an action that the next one makes obsolete, such as steering. It is dropped while offline.
   * @param {string} name @param {object} [args]
   */
  send(name, args = {}) {
    this.#line?.send("act", { name, args });
  }

  /**
   * @param {"ready" | "start" | "add_bot" | "rematch" | "sit" | "kick" | "lock" | "chat"} event
   * @param {object} [argument]
   */
  async request(event, argument = {}) {
    if (!this.#line) throw new Refusal("disconnected", "You are not connected to the room just now.");
    accepted(await this.#line.ask(event, argument));
  }

  /** Gives the seat up for good. */
  leave() {
    return this.#client._depart(this, "left");
  }

  /** Steps away as if the connection had dropped. `client.resume({room})` comes back while the seat is kept. */
  suspend() {
    return this.#client._depart(this, "suspended");
  }

  /** A buffer that follows this room's views. @param {number} [delay] */
  interpolate(delay) {
    /** @type {Interpolator<{public: Public, private: Private}>} */
    const buffer = new Interpolator(delay);
    const push = () => buffer.push(this.time, { public: this.public, private: this.private });
    this.on("change", push);
    push();
    return buffer;
  }

  /** The number of the last message, once there is a view. */
  get _seq() {
    return this.#seq;
  }

  /** @param {Line | null} line */
  _attach(line) {
    if (line === this.#line) return;
    this.#line = line;
    this.#timings = [];
    this._time();
    for (const { action } of this.#actions.values()) this.#transmit(action);
    this._emit("status", line ? "online" : "offline");
  }

  /** @param {string} name @param {any} data */
  _receive(name, data) {
    if (name === "view") {
      this.#seq = data.seq;
      this.#view = data;
      this.#applied = data.n;
      this.#made = Math.max(this.#made, data.n);
      if (!this.#timings.length) this.#offset = data.now + this.latency / 2 - seconds();
    } else if (this.#seq === undefined) return;
    else this.#seq += 1;
    if (name === "patch") {
      this.#view = applyPatch(this.#view, data);
      this.#offset = Math.max(this.#offset, data.now - seconds());
      if (seconds() - this.#timed > (this.#timings.length < 4 ? 0.5 : 5)) this._time();
    }
    if (name === "event") {
      this.#client._emit("event", data);
      this._emit("event", data);
    } else {
      this.#client._emit("change", this);
      this._emit("change", this);
    }
  }

  /** Sets the clock by the quickest of the latest round trips. */
  _time() {
    const sent = (this.#timed = seconds());
    this.#line?.send("time", {}, ({ ok, now }) => {
      if (!ok) return;
      const trip = seconds() - sent;
      this.#timings = [...this.#timings.slice(-5), { trip, offset: now + trip / 2 - seconds() }];
      const best = this.#timings.reduce((a, b) => (b.trip < a.trip ? b : a));
      this.latency = best.trip;
      this.#offset = best.offset;
    });
  }

  /** @param {string} reason @param {boolean} answersFollow An action that closes its room is answered after that news. */
  _end(reason, answersFollow) {
    const waiting = answersFollow && this.online;
    this.ended = reason;
    this.#line = null;
    if (!waiting) {
      for (const { settle } of this.#actions.values()) settle(ENDED);
      this.#actions.clear();
    }
    this._emit("ended", reason);
  }

  /** @param {Pending} action */
  #transmit({ n, name, args }) {
    this.#line?.send("act", { name, args, n }, (answer) => {
      if (answer.code === "disconnected" && !this.ended) return;
      this.#actions.get(n)?.settle(this.ended && !answer.ok ? ENDED : answer);
      this.#actions.delete(n);
      this._emit("pending", this.pending);
    });
  }
}

/**
 * A connection that keeps itself up, and keeps its seat, party and ticket across drops and reloads.
 * @extends {Emitter<{status: Status, room: Room, change: Room, event: GameEvent, ended: {room: Room, reason: string},
 *   queue: Ticket | null, party: Party | null, error: Refusal}>}
 */
export class Client extends Emitter {
  /** @type {Status} */
  status = "connecting";
  /** @type {Party | null} */
  party = null;
  /**
   * What outlives a reload. `leaving` holds the tokens of seats that the server may not know we gave up.
   * @type {{seats: Record<string, {token: string, game?: string}>, room: string | null, leaving: string[],
   *   ticket: Ticket | null, party: {code: string, name?: string} | null}}
   */
  #kept = { seats: {}, room: null, leaving: [], ticket: null, party: null };
  /** @type {Room | null} */
  #room = null;
  /** @type {Line | null} */
  #line = null;
  /** @type {Set<() => void>} */
  #sleepers = new Set();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retry;
  #failures = 0;
  #closing = new AbortController();
  #url;
  #auth;
  #storage;

  /** @param {Settings} [settings] */
  constructor({ url = import.meta.url, token, storage = tabStorage() } = {}) {
    super();
    this.#url = new URL("/socket.io/?EIO=4&transport=websocket", url);
    this.#url.protocol = this.#url.protocol.replace("http", "ws");
    this.#auth = token ? { token } : {};
    this.#storage = storage;
    Object.assign(this.#kept, JSON.parse(storage?.getItem(`rumpus:${this.#url.host}`) ?? "{}"));
    const { room, seats } = this.#kept;
    if (room) this.#room = new Room(this, room, seats[room].token);
    for (const event of ["online", "visibilitychange"]) {
      globalThis.addEventListener?.(event, () => this.#line ?? this.#dial(), { signal: this.#closing.signal });
    }
    this.#dial();
    /** The room that this tab was in before a reload, or null. */
    this.restored = this.#viewed(this.#room).catch(() => null);
  }

  get room() {
    return this.#room?._seq === undefined ? null : this.#room;
  }

  /** What this client is queueing for, or null. */
  get ticket() {
    return this.#kept.ticket;
  }

  /** The seats that this tab has taken and not left. Some may have expired. */
  get seats() {
    return Object.entries(this.#kept.seats).map(([room, { game }]) => ({ room, game }));
  }

  /** @param {Entering & {game: string, private?: boolean}} request */
  create(request) {
    return this.#enter("create", request);
  }

  /** @param {Entering & ({room: string} | {game: string})} request */
  join(request) {
    return this.#enter("join", request);
  }

  /** Returns to a seat by its token, or to this tab's or account's seat in a room. @param {{room?: string, token?: string}} seat */
  async resume({ room = "", token = this.#kept.seats[room]?.token }) {
    try {
      return await this.#enter("resume", token ? { token } : { room });
    } catch (error) {
      if (error instanceof Refusal && SEAT_IS_LOST.includes(error.code)) delete this.#kept.seats[room];
      this.#changed();
      throw error;
    }
  }

  /** @param {{game?: string, mine?: boolean}} [filter] @returns {Promise<Listing[]>} */
  async list(filter = {}) {
    return (await this.request("list", filter)).rooms;
  }

  /** Waits for a match. @param {Ticket} ticket @returns {Promise<Room | null>} Null if the ticket is withdrawn. */
  async queue(ticket) {
    await this.#until(() => this.status === "online");
    const before = this.#room;
    // The match can come before the acknowledgement.
    this.#setTicket((ticket = { ...ticket }));
    try {
      await this.request("queue", ticket);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "disconnected")) {
        if (this.ticket === ticket) this.#setTicket(null);
        throw error;
      }
    }
    await this.#until(() => this.ticket !== ticket);
    return this.#viewed(this.#room === before ? null : this.#room);
  }

  async unqueue() {
    if (this.status === "online") await this.request("unqueue");
    this.#setTicket(null);
  }

  /** @param {{name?: string}} [request] @returns {Promise<string>} The code that friends join by. */
  createParty(request = {}) {
    return this.#enterParty("party_create", request);
  }

  /** @param {{code: string, name?: string}} request */
  joinParty(request) {
    return this.#enterParty("party_join", request);
  }

  async leaveParty() {
    if (this.status === "online") await this.request("party_leave");
    this.#setParty(null);
  }

  /** Any native request, sent once the connection is up. @param {string} event @param {object} [argument] */
  async request(event, argument = {}) {
    return accepted(await (await this.#connected()).ask(event, argument));
  }

  /** Starts a new connection, as is needed after logging in or out. @param {{token?: string}} [auth] */
  reconnect(auth = this.#auth) {
    this.#auth = auth;
    if (this.status === "online") this.#setStatus("connecting");
    this.#dial();
  }

  /** Hangs up for good. The seat is kept for the game's grace period. */
  close() {
    this.#closing.abort();
    this.#dial();
    this.#setStatus("offline");
    if (this.#room) this.#end("suspended");
  }

  /** @param {Room} room @param {"left" | "suspended"} reason */
  async _depart(room, reason) {
    if (room !== this.#room) return;
    const line = room.online ? this.#line : null;
    if (reason === "left") this.#kept.leaving.push(room.token);
    this.#end(reason);
    if (reason === "left" && line) await this.#giveUp(line, room.token);
    else this.reconnect();
  }

  /** @param {Line} line @param {string} token */
  async #giveUp(line, token) {
    if ((await line.ask("leave", {})).code === "disconnected") return;
    this.#kept.leaving = this.#kept.leaving.filter((other) => other !== token);
    this.#changed();
  }

  #dial() {
    clearTimeout(this.#retry);
    const old = this.#line;
    this.#line = null;
    old?.close();
    this.#room?._attach(null);
    if (this.#closing.signal.aborted) return;
    /** @type {Line} */
    const line = new Line(this.#url, this.#auth, {
      opened: () => void this.#catchUp(line),
      heard: (name, data) => this.#hear(line, name, data),
      probe: () => (this.#room?._time(), this.#room?.online ?? false),
      closed: () => line === this.#line && this.#lost(),
    });
    this.#line = line;
  }

  #lost() {
    this.#line = null;
    // The spread keeps the players of a restarted server from all coming back at once.
    const wait = Math.min(4000, 200 * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    this.#retry = setTimeout(() => this.#dial(), wait);
    this.#room?._attach(null);
    this.#setStatus("offline");
  }

  /** Asks a new connection for all that the last one had. @param {Line} line */
  async #catchUp(line) {
    for (const token of this.#kept.leaving) {
      await line.ask("resume", { token });
      await this.#giveUp(line, token);
    }
    if (this.#room) await this.#reclaim(line, this.#room);
    const { party, ticket } = this.#kept;
    const rejoined = party ? await line.ask("party_join", party) : { ok: true };
    if (line !== this.#line) return;
    if (!rejoined.ok) {
      this.#setParty(null);
      this.#setTicket(null);
      this._emit("error", new Refusal("party_lost", "Your party ended with the connection. Start a new one."));
    } else if (ticket && ticket === this.ticket) {
      const { ok, code, message } = await line.ask("queue", ticket);
      if (line !== this.#line) return;
      if (!ok) this.#hear(line, "unqueued", { reason: code, message });
    }
    this.#failures = 0;
    this.#setStatus("online");
  }

  /** @param {Line} line @param {Room} room */
  async #reclaim(line, room) {
    const { ok, code } = await line.ask("resume", { token: room.token, seq: room._seq });
    if (room !== this.#room || line !== this.#line) return;
    if (ok) room._attach(line);
    else if (SEAT_IS_LOST.includes(code)) this.#end(code);
    else line.close();
  }

  /** @param {Line} line @param {string} name @param {any} data */
  #hear(line, name, data) {
    const room = this.#room;
    if (room && (name === "patch" || name === "event")) room._receive(name, data);
    else if (name === "view" && room && room.code === data.room.code) {
      const first = room._seq === undefined;
      room._receive(name, data);
      if (!first || room !== this.#room) return;
      this.#kept.seats[room.code].game = room.info.game;
      this.#changed();
      this._emit("room", room);
    } else if (name === "ended" && room?.code === data.room) this.#end(data.reason, true);
    else if (name === "party") this.#setParty(data);
    else if (name === "error") this._emit("error", new Refusal(data.code, data.message));
    else if (name === "unqueued") {
      this.#setTicket(null);
      this._emit("error", new Refusal(data.reason, data.message));
    } else if (name === "matched") {
      void (this.room?.me && room?.playing ? room.suspend() : room?.leave());
      const matched = this.#seat(data.room, data.token);
      this.#setTicket(null);
      if (line === this.#line) void this.#reclaim(line, matched);
    }
  }

  /** @param {string} event @param {object} request */
  async #enter(event, request) {
    if (this.#room) throw new Refusal("already_seated", "Leave this room before you enter another.");
    const line = await this.#connected();
    // The view follows the acknowledgement at once, so the room has to exist before anything is awaited.
    const { room, ...answer } = await new Promise((resolve) =>
      line.send(event, request, (answer) => {
        const room = answer.ok ? this.#seat(answer.room, answer.token) : null;
        room?._attach(line);
        resolve({ ...answer, room });
      }),
    );
    accepted(answer);
    return /** @type {Room} */ (await this.#viewed(room));
  }

  /** @param {string} code @param {string} token */
  #seat(code, token) {
    this.#kept.seats[code] = { token };
    this.#kept.room = code;
    this.#room = new Room(this, code, token);
    this.#changed();
    return this.#room;
  }

  /** @param {Room | null} room */
  async #viewed(room) {
    await this.#until(() => !room || room._seq !== undefined || room.ended !== null);
    if (room?.ended) throw new Refusal(room.ended, "That room is gone.");
    return room;
  }

  /** @param {string} reason */
  #end(reason, answersFollow = false) {
    const room = /** @type {Room} */ (this.#room);
    this.#room = this.#kept.room = null;
    if (reason !== "suspended" && reason !== "replaced") delete this.#kept.seats[room.code];
    room._end(reason, answersFollow);
    this.#changed();
    this._emit("ended", { room, reason });
  }

  /** @param {string} event @param {{name?: string}} request */
  async #enterParty(event, request) {
    const { code } = await this.request(event, request);
    this.#kept.party = { code, name: request.name };
    this.#changed();
    return code;
  }

  /** @param {Party | null} party */
  #setParty(party) {
    this.party = party;
    if (!party) this.#kept.party = null;
    this.#changed();
    this._emit("party", party);
  }

  /** @param {Ticket | null} ticket */
  #setTicket(ticket) {
    this.#kept.ticket = ticket;
    this.#changed();
    this._emit("queue", ticket);
  }

  /** @param {Status} status */
  #setStatus(status) {
    const differs = status !== this.status;
    this.status = status;
    this.#changed();
    if (differs) this._emit("status", status);
  }

  #changed() {
    this.#storage?.setItem(`rumpus:${this.#url.host}`, JSON.stringify(this.#kept));
    for (const wake of this.#sleepers) wake();
    this.#sleepers.clear();
  }

  async #connected() {
    while (this.status !== "online" || !this.#line) await this.#until(() => this.status === "online");
    return this.#line;
  }

  /** @param {() => boolean} condition */
  async #until(condition) {
    while (!condition()) {
      if (this.#closing.signal.aborted) throw new Refusal("disconnected", "This client is closed.");
      await new Promise((wake) => this.#sleepers.add(() => wake(null)));
    }
  }
}

/** Each tab is its own player. A browser that blocks storage throws when it is so much as named. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

/** Connects to the server that this module came from, or to `url`. @param {Settings} [settings] */
export function connect(settings) {
  return new Client(settings);
}

// Runs the real JavaScript clients for tests/node.py. Commands arrive and reports leave as JSON lines.
import { createInterface } from "node:readline";
import { io } from "socket.io-client";
import io2 from "socket.io-client-2";
import { WebSocket } from "ws";

const EVENT_PACKETS = [2, 5];
const clients = new Map();

/** Binary values cross the bridge as `{$bytes: BASE64}`. */
function packBytes(key, value) {
  const original = this[key];
  const binary = original instanceof ArrayBuffer || ArrayBuffer.isView(original);
  return binary ? { $bytes: Buffer.from(original).toString("base64") } : value;
}

function unpackBytes(key, value) {
  return typeof value?.$bytes === "string" ? Buffer.from(value.$bytes, "base64") : value;
}

function openSocketIo({ url, version, transports, query, auth, headers }, report) {
  const options = { forceNew: true, reconnection: false, transports, extraHeaders: headers, rejectUnauthorized: false };
  // A 2.x client has no auth, and its users put their credentials in the query.
  const socket =
    version === 2 ? io2(url, { ...options, query: { ...query, ...auth } }) : io(url, { ...options, query, auth });
  const refused = (error) => {
    const status = error.data?.status ?? (typeof error.description === "number" ? error.description : null);
    report("refused", { message: error.message ?? error, status });
  };
  socket.on("connect", () => report("open"));
  socket.on("connect_error", refused);
  socket.on("disconnect", (reason) => report("closed", { reason }));
  const heard = (name, ...args) => report("event", { name, args });
  if (version === 2) {
    socket.on("error", refused);
    socket.io.on("packet", ({ type, nsp, data }) => nsp === socket.nsp && EVENT_PACKETS.includes(type) && heard(...data));
  } else {
    socket.onAny(heard);
  }
  const engine = socket.io.engine;
  return {
    emit: ({ name, args }) => socket.emit(name, ...args),
    call: ({ name, args, call }) => socket.emit(name, ...args, (...answer) => report("ack", { call, args: answer })),
    upgraded: ({ call }) => {
      const done = () => report("ack", { call, args: [] });
      return engine.transport.name === "websocket" ? done() : engine.once("upgrade", done);
    },
    close: () => socket.close(),
    drop: () => (engine.transport.ws ? engine.transport.ws.terminate() : engine.close()),
  };
}

function openWebSocket({ url, headers }, report) {
  const socket = new WebSocket(url, { headers, rejectUnauthorized: false });
  socket.on("open", () => report("open"));
  socket.on("unexpected-response", async (request, response) => {
    const message = Buffer.concat(await response.toArray()).toString();
    report("refused", { message, status: response.statusCode });
  });
  socket.on("error", (error) => report("refused", { message: error.message, status: null }));
  socket.on("close", (code) => report("closed", { reason: code }));
  socket.on("message", (text) => {
    const value = JSON.parse(text);
    report("event", { name: value.type ?? null, args: [value] });
  });
  return {
    send: ({ value }) => socket.send(typeof value === "string" || Buffer.isBuffer(value) ? value : JSON.stringify(value)),
    close: () => socket.close(),
    drop: () => socket.terminate(),
  };
}

const openers = { socketio: openSocketIo, websocket: openWebSocket };

for await (const line of createInterface({ input: process.stdin })) {
  const { client, command, ...details } = JSON.parse(line, unpackBytes);
  if (command in openers) {
    const report = (kind, fields) => console.log(JSON.stringify({ client, kind, ...fields }, packBytes));
    clients.set(client, openers[command](details, report));
  } else {
    clients.get(client)[command](details);
  }
}
process.exit();

// The compared workloads on Socket.IO. It has no state sync, so `sync` sends the movers and never the things.
import { createServer } from "node:http";

import { Server } from "socket.io";

import { DECK, move, placeMover } from "./rules.js";

const http = createServer();
const io = new Server(http, { serveClient: false });
io.engine.on("connection", (raw) => (raw.request = null));

/** @type {Map<string, {game: string, seats: number, taken: number, turn: number, scores: number[]}>} */
const rooms = new Map();

/** @param {string} code @param {string} game @param {number} seats */
function start(code, game, seats) {
  const movers = Array.from({ length: seats }, (_, seat) => placeMover(seat));
  if (game === "stream") setInterval(() => movers.forEach((mover) => io.to(code).emit("moved", move(mover))), 25);
  if (game === "sync") setInterval(() => io.to(code).emit("patch", movers.map(move)), 50);
}

io.on("connection", (socket) => {
  socket.on("create", ({ game, options }, ack) => {
    const code = String(rooms.size);
    rooms.set(code, { game, seats: options.seats, taken: 0, turn: 0, scores: [0, 0, 0, 0, 0, 0] });
    join({ room: code }, ack);
  });
  socket.on("join", join);

  /** @param {{room: string}} request @param {(answer: object) => void} ack */
  function join({ room: code }, ack) {
    const room = rooms.get(code);
    if (!room) return ack({ ok: false });
    const seat = room.taken++;
    socket.join(code);
    socket.on("send", (data) => io.to(code).emit("message", { data, seat }));
    socket.on("play", (stamp) => {
      room.turn += 1;
      room.scores[seat] += 1;
      io.to(code).emit("played", { seat, card: room.turn % DECK, stamp });
      io.to(code).emit("scored", { scores: room.scores, stamp });
      io.to(code).emit("next", { turn: room.turn, stamp });
    });
    ack({ ok: true, room: code, seat });
    if (room.taken === room.seats) start(code, room.game, room.seats);
  }
});
http.listen(Number(process.argv[2]), "127.0.0.1", 4096);

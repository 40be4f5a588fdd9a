// The compared workloads as Colyseus rooms. Each turns the patch timer off and patches exactly when it has to.
import { Room, defineRoom, defineServer } from "@colyseus/core";
import { StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { DECK, HAND, move, placeMover, placeThing } from "./rules.js";

/** @typedef {import("@colyseus/core").Client} Client */

class Seated extends Room {
  /** @param {{seats: number, things?: number}} options */
  onCreate(options) {
    this.maxClients = options.seats;
    // With neither a timestep nor a patch rate, a room would run its clock 60 times a second.
    this.setTimestep(() => {}, 2 ** 31 - 1);
    this.patchRate = null;
  }

  /** @param {Client} client */
  onJoin(client) {
    client.userData = this.clients.length - 1;
    if (this.clients.length === this.maxClients) this.start();
  }

  start() {}
}

class Relay extends Seated {
  messages = {
    send: (/** @type {Client} */ client, /** @type {string} */ data) => {
      this.broadcast("message", { data, seat: client.userData });
    },
  };
}

class Turn extends Seated {
  turn = 0;
  scores = [0, 0, 0, 0, 0, 0];
  messages = {
    play: (/** @type {Client} */ client, /** @type {string} */ stamp) => {
      this.turn += 1;
      this.scores[client.userData] += 1;
      this.broadcast("played", { seat: client.userData, card: this.turn % DECK, stamp });
      this.broadcast("scored", { scores: this.scores, stamp });
      this.broadcast("next", { turn: this.turn, stamp });
    },
  };
}

class Stream extends Seated {
  start() {
    const movers = this.clients.map((_, seat) => placeMover(seat));
    this.setTimestep(() => {
      for (const mover of movers) this.broadcast("moved", move(mover));
    }, 25);
  }
}

const Point = schema({ id: t.uint16(), x: t.uint16(), y: t.uint16() }, "Point");
const World = schema({ movers: t.array(Point), things: t.array(Point) }, "World");

class Sync extends Seated {
  state = new World();

  /** @param {{seats: number, things?: number}} options */
  onCreate(options) {
    super.onCreate(options);
    for (let n = 0; n < (options.things ?? 0); n++) this.state.things.push(new Point(placeThing(n)));
  }

  start() {
    this.clients.forEach((_, seat) => this.state.movers.push(new Point(placeMover(seat))));
    this.setTimestep(() => {
      this.state.movers.forEach(move);
      this.broadcastPatch();
    }, 50);
  }
}

const Hand = schema({ cards: t.array("uint8") }, "Hand");
const Table = schema(
  { turn: t.uint32(), played: t.array("uint8"), stamp: t.string(), hands: t.array(Hand).view() },
  "Table",
);

class Hidden extends Seated {
  state = new Table({ turn: 0, stamp: "" });
  messages = {
    play: (/** @type {Client} */ client, /** @type {string} */ stamp) => {
      const { state } = this;
      state.turn += 1;
      const { cards } = state.hands[client.userData];
      const place = state.turn % HAND;
      state.played[client.userData] = cards[place];
      cards[place] = (cards[place] + 1) % DECK;
      state.stamp = stamp;
      this.broadcastPatch();
    },
  };

  /** @param {Client} client */
  onJoin(client) {
    super.onJoin(client);
    const hand = new Hand();
    for (let n = 0; n < HAND; n++) hand.cards.push(client.userData * HAND + n);
    this.state.hands.push(hand);
    this.state.played.push(0);
    client.view = new StateView();
    client.view.add(hand);
    this.broadcastPatch();
  }
}

const server = defineServer({
  transport: new WebSocketTransport(),
  greet: false,
  rooms: {
    relay: defineRoom(Relay),
    turn: defineRoom(Turn),
    stream: defineRoom(Stream),
    sync: defineRoom(Sync),
    hidden: defineRoom(Hidden),
  },
});
await server.listen(Number(process.argv[2]), "127.0.0.1", 4096);

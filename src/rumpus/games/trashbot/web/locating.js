// Playing on foot, by the device's location.

import { toast } from "/rumpus/notices.js";

/** @import {Place, Room} from "./types.js" */

export class Locator {
  /** @type {number | null} */
  #watch = null;
  /** @type {Place | null} */
  #latest = null;
  #room;
  #changed;

  /** @param {Room} room @param {() => void} changed */
  constructor(room, changed) {
    this.#room = room;
    this.#changed = changed;
    room.on("status", () => this.#report());
  }

  /** Whether the device has been asked. */
  get on() {
    return this.#watch !== null;
  }

  /** Whether it has answered. */
  get fixed() {
    return this.#latest !== null;
  }

  /** Whether to start unasked: after a reload, or where it is allowed and shows the player to no stranger. */
  async expected() {
    const { info, private: sight, id } = this.#room;
    if (sight?.me) return sight.me.location !== null;
    const alone = info.players.every((player) => player.is_bot || player.id === id);
    return (info.private || alone) && (await navigator.permissions?.query({ name: "geolocation" }))?.state === "granted";
  }

  start() {
    if (!isSecureContext) return toast("Browsers give a location only to pages on HTTPS. Walk on the map instead.");
    this.#watch ??= navigator.geolocation.watchPosition(
      ({ coords }) => {
        this.#latest = { lat: coords.latitude, lng: coords.longitude };
        this.#report();
        this.#changed();
      },
      (error) => {
        const denied = error.code === error.PERMISSION_DENIED;
        if (this.fixed && !denied) return; // A lost fix comes back by itself.
        this.stop();
        toast(`${denied ? "Your browser keeps your location private" : "Your device has no location"}. Walk on the map instead.`);
      },
      { enableHighAccuracy: true, timeout: 30_000 },
    );
    this.#changed();
  }

  stop() {
    if (this.#watch === null) return;
    navigator.geolocation.clearWatch(this.#watch);
    this.#watch = this.#latest = null;
    this.#changed();
  }

  #report() {
    if (this.#latest && this.#room.playing) this.#room.send("locate", { location: this.#latest });
  }
}

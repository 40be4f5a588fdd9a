/** The game's sounds, made from oscillators and noise. */

const SETTING = "rumpus:bomberman:muted";

export class Sounds {
  /** @type {AudioContext | null} */
  #audio = null;
  #muted = localStorage.getItem(SETTING) === "true";

  /** @param {AbortSignal} signal */
  constructor(signal) {
    // Browsers allow sound only once the player has pressed something.
    for (const gesture of ["keydown", "pointerup"]) addEventListener(gesture, () => (this.#audio ??= new AudioContext()), { signal });
    signal.addEventListener("abort", () => this.#audio?.close());
  }

  get muted() {
    return this.#muted;
  }

  set muted(muted) {
    this.#muted = muted;
    localStorage.setItem(SETTING, String(muted));
  }

  /** @param {number} loudness From 0 to 1. */
  boom(loudness) {
    const audio = this.#audio;
    if (!audio || this.#muted || loudness <= 0) return;
    const buffer = audio.createBuffer(1, 4000, 8000);
    buffer.copyToChannel(Float32Array.from({ length: buffer.length }, () => Math.random() * 2 - 1), 0);
    const noise = new AudioBufferSourceNode(audio, { buffer });
    noise.connect(new BiquadFilterNode(audio, { frequency: 420 })).connect(fade(audio, 0.7 * loudness, 0.5));
    noise.start();
  }

  /** A note that slides between two pitches. @param {number} from @param {number} to @param {number} seconds */
  chirp(from, to, seconds) {
    const audio = this.#audio;
    if (!audio || this.#muted) return;
    const note = new OscillatorNode(audio, { type: "triangle", frequency: from });
    note.frequency.exponentialRampToValueAtTime(to, audio.currentTime + seconds);
    note.connect(fade(audio, 0.2, seconds));
    note.start();
    note.stop(audio.currentTime + seconds);
  }
}

/** @param {AudioContext} audio @param {number} volume @param {number} seconds */
function fade(audio, volume, seconds) {
  const node = new GainNode(audio);
  node.gain.setValueAtTime(volume, audio.currentTime).exponentialRampToValueAtTime(0.002, audio.currentTime + seconds);
  node.connect(audio.destination);
  return node;
}

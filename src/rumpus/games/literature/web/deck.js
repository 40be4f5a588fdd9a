/** The cards, their sets and their names. */

export const JOKER = "JOKER";

/** @type {Record<string, string>} */
const SUITS = { C: "Clubs", D: "Diamonds", S: "Spades", H: "Hearts" };
/** @type {Record<string, string>} */
const COURT = { J: "Jack", Q: "Queen", K: "King", A: "Ace" };
const HALVES = { Low: ["2", "3", "4", "5", "6", "7"], High: ["9", "10", "J", "Q", "K", "A"] };

/** @type {Record<string, string[]>} */
export const SETS = Object.fromEntries([
  ...Object.entries(SUITS).flatMap(([letter, suit]) =>
    Object.entries(HALVES).map(([half, ranks]) => [`${half} ${suit}`, ranks.map((rank) => rank + letter)]),
  ),
  ["Jokers", [...Object.keys(SUITS).map((letter) => `8${letter}`), JOKER, JOKER]],
]);

/** @param {string} card */
export function parts(card) {
  return card === JOKER ? { rank: "", suit: JOKER } : { rank: card.slice(0, -1), suit: card.slice(-1) };
}

/** @param {string} card */
export function cardName(card) {
  const { rank, suit } = parts(card);
  return card === JOKER ? "Joker" : `${COURT[rank] ?? rank} of ${SUITS[suit]}`;
}

/** The sets of which a hand has cards, each with those cards. @param {string[]} hand */
export function groups(hand) {
  return Object.entries(SETS)
    .map(([set, cards]) => ({ set, cards: hand.filter((card) => cards.includes(card)) }))
    .filter(({ cards }) => cards.length);
}

/** A set's six cards, each with whether the hand has it. The two jokers count apart. @param {string} set @param {string[]} hand */
export function sixOf(set, hand) {
  return SETS[set].map((card, place, cards) => ({
    card,
    held: hand.filter((own) => own === card).length > place - cards.indexOf(card),
  }));
}

// Randomness that is the same in every story, on every run.

import { type Realm, whenRead } from "./realm.ts";

export function seedRandomness(win: Realm): void {
  let state = 0;
  // A Weyl sequence through an integer hash: well spread, and no repeat within 2^32 draws.
  const next = () => {
    state = (state + 0x9e3779b9) | 0;
    let x = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
    return (x ^ (x >>> 15)) >>> 0;
  };
  win.Math.random = () => next() / 2 ** 32;
  whenRead<Crypto>(win, "crypto", (crypto) => {
    Object.assign(crypto, {
      getRandomValues(array: ArrayBufferView) {
        const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
        bytes.set(bytes.map(next));
        return array;
      },
      randomUUID: () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (next() % 16).toString(16)),
    });
  });
}

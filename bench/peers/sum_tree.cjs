// The sum tree of ../sum_tree.cpp in alien-signals. `node sum_tree.cjs INPUTS ROUNDS EDITS` prints
// the seconds taken and the last total. It times the rounds, or with none, the cold evaluation.
'use strict';

const { signal, computed } = require('alien-signals');

// The generator of std::minstd_rand, so that both sides make the same edits.
function generator() {
  let state = 1;
  return () => (state = (state * 48271) % 2147483647);
}

function build(inputs) {
  const terms = Array.from({ length: inputs }, () => signal(1));
  const sum = (position) => {
    if (position >= inputs) {
      return terms[position - inputs];
    }
    const left = sum(2 * position);
    const right = sum(2 * position + 1);
    return computed(() => left() + right());
  };
  return { terms, root: sum(1) };
}

function timed(work) {
  globalThis.gc();
  const start = process.hrtime.bigint();
  const total = work();
  return [Number(process.hrtime.bigint() - start) / 1e9, total];
}

function cold(inputs) {
  return timed(() => build(inputs).root());
}

function edited(inputs, rounds, edits) {
  const { terms, root } = build(inputs);
  const values = new Int32Array(inputs).fill(1);
  const random = generator();
  let total = root();
  return timed(() => {
    for (let round = 0; round !== rounds; ++round) {
      for (let i = 0; i !== edits; ++i) {
        const index = random() % inputs;
        terms[index](++values[index]);
      }
      total = root();
    }
    return total;
  });
}

const [inputs, rounds, edits] = process.argv.slice(2).map(Number);
for (let i = 0; i !== 5; ++i) {
  cold(1 << 13);  // These give the compiler its time.
  edited(1 << 13, 1000, 4);
}
console.log(...(rounds === 0 ? cold(inputs) : edited(inputs, rounds, edits)));

// A mixed load for timing: calls, floats, arrays, maps, objects, strings and regular expressions.

function calls() {
  /** @type {(n: number) => number} */
  const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
  return fibonacci(29);
}

function floats() {
  let inside = 0;
  for (let y = -1; y < 1; y += 1 / 64) {
    for (let x = -2; x < 1; x += 1 / 64) {
      let re = 0;
      let im = 0;
      let iterations = 0;
      for (; iterations < 100 && re * re + im * im < 4; iterations++) {
        const next = re * re - im * im + x;
        im = 2 * re * im + y;
        re = next;
      }
      if (iterations === 100) inside++;
    }
  }
  return inside;
}

function arrays() {
  const composite = new Uint8Array(600000);
  const primes = [];
  for (let i = 2; i < composite.length; i++) {
    if (composite[i]) continue;
    primes.push((i * 7919) % 10007);
    for (let multiple = i * i; multiple < composite.length; multiple += i) composite[multiple] = 1;
  }
  const counts = new Map();
  for (const prime of primes.sort((a, b) => a - b)) counts.set(prime, (counts.get(prime) ?? 0) + 1);
  return counts.size;
}

function objects() {
  class Tree {
    /** @param {number} depth */
    constructor(depth) {
      /** @type {Tree | null} */
      this.left = depth ? new Tree(depth - 1) : null;
      /** @type {Tree | null} */
      this.right = depth ? new Tree(depth - 1) : null;
    }
    /** @returns {number} */
    size() {
      return this.left && this.right ? 1 + this.left.size() + this.right.size() : 1;
    }
  }
  let nodes = 0;
  for (let round = 0; round < 40; round++) nodes += new Tree(12).size();
  return nodes;
}

function strings() {
  const words = Array.from({ length: 40000 }, (_, i) => (i * 2654435761).toString(36));
  const text = words.join(" ").replace(/[aeiou]+/g, (vowels) => vowels.toUpperCase());
  return JSON.parse(JSON.stringify(text.split(" ").sort())).filter((/** @type {string} */ word) => /^\d.*[A-Z]/.test(word)).length;
}

[calls, floats, arrays, objects, strings].map((part) => `${part.name} ${part()}`).join("\n");

"use strict";
// The model's steps, each of which gives one number for a case. NaN is a gap.

const orGap = (value) => value ?? NaN;
const ELEMENTARY = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  power: (a, b) => (b === b ? a ** b + 0 * a : NaN),
  exp: Math.exp, log: Math.log, log10: Math.log10, sqrt: Math.sqrt, floor: Math.floor, abs: Math.abs,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  less: (a, b) => +(a < b),
  equal: (a, b) => +(a === b),
  gap: (a) => +(a !== a),
  if: (a, b, c) => (a ? b : c),
  float32: Math.fround,
  feature: (a) => a,
};
const WIDTH = 9; // numbers for an edge: where its child's edges begin and end, and then its test, factors and value

async function unpack(packed) {
  const text = atob(packed), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const fields = new Float64Array(await new Response(stream).arrayBuffer()), n = fields.length / WIDTH;
  const first = new Int32Array(fields[n - 1] + 2), edges = new Float64Array(fields.length);
  for (let edge = 0; edge < n; edge++) first[fields[edge] + 1] = (edge + 1) * WIDTH;
  for (let edge = 0; edge < n; edge++) {
    const child = fields[n + edge];
    edges[edge * WIDTH] = first[child];
    edges[edge * WIDTH + 1] = child && first[child + 1];
    for (let field = 2; field < WIDTH; field++) edges[edge * WIDTH + field] = fields[field * n + edge];
  }
  return { edges, rootsEnd: first[1] };
}

// Reasons change one feature at a time, so a tree is walked again only if it last tested an input that has changed.
function walker({ edges, rootsEnd }, given, found) {
  const inputs = new Float64Array(given.length), sums = new Float64Array(rootsEnd / WIDTH);
  const tested = new Int32Array(sums.length); // a bit for each input; beyond 32, inputs share them
  let bits = 0;
  function walk(start, end, weight) {
    let total = 0;
    for (let at = start; at < end; at += WIDTH) {
      const input = edges[at + 2] | 0, cell = inputs[input];
      const factor = cell !== cell ? edges[at + 7] : cell > edges[at + 3] && cell <= edges[at + 4] ? edges[at + 5] : edges[at + 6];
      const reaching = weight * factor;
      bits |= 1 << input;
      if (reaching > 1e-100) total += edges[at + 1] ? walk(edges[at] | 0, edges[at + 1] | 0, reaching) : reaching * edges[at + 8];
    }
    return total;
  }
  tested.fill(-1);
  return () => {
    let changed = 0, total = 0;
    for (let at = 0; at < given.length; at++) {
      if (!Object.is(inputs[at], found[given[at]])) changed |= 1 << at;
      inputs[at] = found[given[at]];
    }
    for (let tree = 0; inputs[0] && tree < sums.length; tree++) {
      if (tested[tree] & changed) {
        bits = 0;
        sums[tree] = walk(tree * WIDTH, (tree + 1) * WIDTH, inputs[0]);
        tested[tree] = bits;
      }
      total += sums[tree];
    }
    return total;
  };
}

function compiled([kind, given, data], found, tables) {
  const [a, b = a, c = a] = given;
  switch (kind) {
    case "constant":
      return () => orGap(data);
    case "number":
      return (row) => orGap(row[data]);
    case "category": {
      const codes = new Map(data[1].map(([word, code]) => [word, orGap(code)]));
      return (row) => codes.get(row[data[0]]) ?? -1;
    }
    case "lookup":
      return () => orGap(data.at(found[a] === found[a] ? found[a] : -2));
    case "curve":
      return () => {
        const [places, heights] = data, value = found[a];
        let low = 0, high = places.length - 1;
        if (value <= places[low] || value >= places[high]) return heights[value <= places[low] ? low : high];
        while (high - low > 1) {
          const middle = (low + high) >> 1;
          if (places[middle] <= value) low = middle;
          else high = middle;
        }
        return heights[low] + ((heights[high] - heights[low]) / (places[high] - places[low])) * (value - places[low]);
      };
    case "sum":
      return () => {
        let total = data[0];
        for (let at = 0; at < given.length; at++) total += data[at + 1] * found[given[at]];
        return total;
      };
    case "trees":
      return walker(tables[data], given, found);
  }
  const operation = ELEMENTARY[kind];
  return () => operation(found[a], found[b], found[c]);
}

async function loadModel({ steps, outputs, tables }) {
  const found = new Float64Array(steps.length), unpacked = await Promise.all(tables.map(unpack));
  const code = steps.map((step) => compiled(step, found, unpacked));
  const reading = [], scoring = [], features = [], followsFeatures = [];
  steps.forEach(([kind, given, data], at) => {
    const scores = given.some((argument) => followsFeatures[argument]);
    (scores ? scoring : reading).push(at);
    followsFeatures[at] = scores || kind === "feature";
    if (kind === "feature") features.push([data, at]);
  });
  function run(places, row) {
    for (const at of places) {
      const value = code[at](row);
      found[at] = Number.isFinite(value) ? value : NaN;
    }
  }
  return {
    // From what was typed, in the order of the fields, to the features.
    read(row) {
      run(reading, row);
      const cells = [];
      for (const [place, at] of features) cells[place] = found[at];
      return cells;
    },
    probabilities(cells) {
      for (const [place, at] of features) found[at] = orGap(cells[place]);
      run(scoring);
      return outputs.map((at) => found[at]);
    },
  };
}

// Shapley contributions to one output. It yields often, so that the page stays alive with a large model.
function* explain(model, { columns, reference, orders }, cells, output) {
  const n = columns.length, parts = columns.map(() => 0), score = (row) => model.probabilities(row)[output];
  const starts = [], end = score(cells);
  for (const row of reference) {
    starts.push(score(row));
    yield;
  }
  for (const [turn, order] of orders.entries()) {
    const row = [...reference[turn % reference.length]];
    let before = starts[turn % reference.length];
    for (const place of order) {
      row[columns[place]] = cells[columns[place]];
      const after = place === order[n - 1] ? end : score(row);
      parts[place] += (after - before) / orders.length;
      before = after;
      yield;
    }
  }
  const factorial = (k) => (k > 1 ? k * factorial(k - 1) : 1);
  for (let subset = 0; !orders.length && subset < 2 ** n; subset++) {
    const changed = columns.filter((_, place) => (subset >> place) & 1), size = changed.length;
    let worth = 0;
    for (const origin of reference) {
      worth += score(origin.map((cell, column) => (changed.includes(column) ? cells[column] : cell))) / reference.length;
      yield;
    }
    columns.forEach((column, place) => {
      const weight = changed.includes(column) ? factorial(size - 1) * factorial(n - size) : -factorial(size) * factorial(n - size - 1);
      parts[place] += (worth * weight) / factorial(n);
    });
  }
  return { base: starts.reduce((a, b) => a + b) / starts.length, parts };
}

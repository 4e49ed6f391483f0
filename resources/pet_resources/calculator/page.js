// The form and the answer. Names and categories only ever become text nodes.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const DAY = 86400000, MOST_REASONS = 7, MOST_FLAGS = 4, ANOTHER = "(another category)";

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// With more digits near the threshold, so that rounding never seems to cross it.
function percent(probability) {
  if (probability < 0.0005) return "<0.1%";
  if (probability > 0.9995) return ">99.9%";
  const seemsAcross = (digits) => +probability.toFixed(digits + 2) >= content.threshold !== probability >= content.threshold;
  let digits = probability < 0.0995 || probability >= 0.99 ? 1 : 0;
  while (digits < 4 && seemsAcross(digits)) digits++;
  return `${(100 * probability).toFixed(digits)}%`;
}

// A long name may break after an underscore.
const breakable = (text) => make("span", {}, ...text.split("_").flatMap((part, at) => (at ? ["_", make("wbr"), part] : [part])));

function typed(kind, value, digits = 7) {
  if (value === null || value !== value) return "";
  if (kind === "date") return new Date(value * DAY).toISOString().slice(0, 10);
  if (kind === "time") return new Date(Math.round(value * 1440) * 60000).toISOString().slice(11, 16);
  return kind === "nominal" ? value : String(+(kind === "percent" ? 100 * value : value).toPrecision(digits));
}

function shown(feature, value) {
  if (value === null || value !== value) return "not known";
  if (feature.kind === "nominal") return feature.categories[value] ?? "another category";
  const unit = feature.kind === "percent" ? "%" : feature.unit && ` ${feature.unit}`;
  return typed(feature.kind, value, Math.abs(value) < 1000 ? 4 : 7) + unit;
}

// Undefined for what is no number. 1,234 is refused, since it could be about one or about a thousand.
function parsed(kind, control) {
  const text = control.value.trim().replace("−", "-");
  if (kind === "nominal") return control.value;
  if (control.validity.badInput) return undefined;
  if (!text) return NaN;
  if (kind === "date" || kind === "time") return control.valueAsNumber / DAY;
  if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text) || /^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) return undefined;
  const value = Number(text.replace(",", ".")) / (kind === "percent" ? 100 : 1);
  return Math.abs(value) < 3.4e38 ? value : undefined;
}

function makeField(input, at) {
  const id = `input-${at}`, type = ["date", "time"].includes(input.kind) ? input.kind : "text";
  const options = [["Not known", ""], ...input.choices.map((label) => [label, label])];
  if (input.kind === "nominal") options.push(["Another category", ANOTHER]);
  const control = options.length > 1
    ? make("select", { id }, ...options.map(([text, value]) => new Option(text, value)))
    : make("input", { id, type, placeholder: "Not known", inputMode: /^\d/.test(input.hint) ? "decimal" : "text" }); // a keypad has no minus
  const label = make("label", { htmlFor: id }, breakable(input.title), make("small", {}, type === "text" ? input.hint : ""));
  const problem = make("p", { className: "problem" });
  const box = make("div", { className: "control" }, control, make("small", {}, input.unit));
  return { input, control, problem, element: make("div", { className: "field", hidden: !input.isRead }, label, box, problem) };
}

// What is odd about each feature's value, by its place.
function oddities(cells) {
  const found = new Map();
  for (const place of content.explainer.columns) {
    const feature = content.features[place], value = cells[place], [low, high] = feature.range;
    if (value === undefined) continue;
    if (value !== value) {
      if (!feature.hadGaps) found.set(place, `${feature.title} is not known, but always was in training.`);
    } else if (feature.kind === "nominal") {
      if (!feature.seen[value]) found.set(place, `${feature.title} has a category that no training row had.`);
    } else if (value < low || value > high) {
      const range = `${shown(feature, low)} to ${shown(feature, high)}`;
      found.set(place, `${feature.title} is ${shown(feature, value)}, outside the training range of about ${range}.`);
    }
  }
  return found;
}

function bar(label, className, from, to, text, scale) {
  const piece = make("i", { className }, make("b", {}, text));
  piece.style.left = `${(100 * Math.min(from, to)) / scale}%`;
  piece.style.width = `${(100 * Math.abs(to - from)) / scale}%`;
  return [make("span", { className }, breakable(label)), make("div", { className: "track" }, piece)];
}

function showReasons({ base, parts }, cells, probability) {
  const ranked = content.explainer.columns.flatMap((column, place) => {
    const feature = content.features[column], part = parts[place];
    // A feature that the model never reads has no part, and no cell either.
    return Math.abs(part) > 1e-12 ? [{ label: `${feature.title}: ${shown(feature, cells[column])}`, part }] : [];
  });
  ranked.sort((a, b) => Math.abs(b.part) - Math.abs(a.part));
  const rest = ranked.length > MOST_REASONS + 1 ? ranked.splice(MOST_REASONS) : [];
  ranked.sort((a, b) => (b.part > 0) - (a.part > 0));
  if (rest.length) ranked.push({ label: `${rest.length} other features`, part: rest.reduce((sum, r) => sum + r.part, 0) });
  const ends = [base];
  for (const { part } of ranked) ends.push(ends.at(-1) + part);
  const scale = Math.max(...ends, 0.001);
  const bars = ranked.flatMap(({ label, part }, at) => {
    const points = (part > 0 ? "+" : "−") + Math.abs(100 * part).toFixed(Math.abs(part) < 0.0995 ? 1 : 0);
    return bar(label, part > 0 ? "up" : "down", ends[at], ends[at + 1], points, scale);
  });
  byId("reasons").replaceChildren(
    ...bar("Average case", "", 0, base, percent(base), scale),
    ...bars,
    ...bar("This case", "total", 0, probability, percent(probability), scale),
  );
  byId("reasons").classList.remove("stale");
}

let latest = 0;
async function answer(model, fields) {
  const turn = ++latest, row = fields.map(({ input, control }) => parsed(input.kind, control));
  const isWhole = !row.includes(undefined), cells = model.read(row), odd = oddities(cells);
  const flags = [...odd.values()];
  fields.forEach(({ input, element, problem }, at) => {
    const size = Math.abs(row[at]), [least, greatest] = input.sizes;
    const isFar = input.feature === null && size > 0 && (size < least / 2 || size > 2 * greatest);
    if (isFar) flags.push(`${input.title} is far from its values in training. Check its unit.`);
    const wanted = { date: "a whole date", time: "a whole time" }[input.kind] ?? "a number, such as 1234.5";
    problem.textContent = row[at] === undefined ? `Type ${wanted}.` : isFar || odd.has(input.feature) ? "Unlike the training rows" : "";
    element.classList.toggle("odd", problem.textContent !== "");
  });
  const probabilities = model.probabilities(cells), probability = Math.max(...probabilities);
  const output = probabilities.indexOf(probability), inHundred = isWhole ? Math.round(100 * probability) : 0;
  byId("probability").textContent = isWhole ? percent(probability) : "–";
  byId("probability").dataset.exact = isWhole ? probabilities : "";
  [...byId("dots").children].forEach((dot, at) => dot.classList.toggle("on", at < inHundred));
  byId("frequency").textContent = isWhole ? `${inHundred ? `About ${inHundred}` : "Under 1"} in 100 cases like this one` : "Correct the marked value";
  const isAbove = probability >= content.threshold, threshold = `${+(100 * content.threshold).toPrecision(4)}%`;
  byId("decision").textContent = isWhole && content.threshold !== null ? `${isAbove ? "At or above" : "Below"} the ${threshold} threshold` : "";
  byId("decision").classList.toggle("warning", isAbove);
  byId("detail").hidden = !isWhole;
  if (!isWhole) return;

  if (flags.length > MOST_FLAGS + 1) flags.push(`${flags.splice(MOST_FLAGS).length} more values are unusual.`);
  if (flags.length) flags.push("So this probability is less sure than usual.");
  byId("flags").replaceChildren(...flags.map((text) => make("li", {}, text)));
  if (content.classes.length) byId("event").textContent = `Most likely: ${content.classes[output]}`;
  byId("classes").replaceChildren(
    ...content.classes.flatMap((label, at) => bar(label, at === output ? "total" : "", 0, probabilities[at], percent(probabilities[at]), 1)),
  );
  byId("why").textContent = `Why ${percent(probability)}?`;
  if (!content.explainer.reference.length) return;
  byId("reasons").classList.add("stale");
  const work = explain(model, content.explainer, cells, output);
  for (let pause = performance.now() + 50; turn === latest; ) {
    const { done, value } = work.next();
    if (done) return showReasons(value, cells, probability);
    if (performance.now() > pause) {
      await new Promise((resume) => setTimeout(resume));
      pause = performance.now() + 50;
    }
  }
}

function check(model) {
  const found = content.checks.map((row) => model.probabilities(model.read(row)));
  const passes = found.every((each, at) => each.every((p, output) => Math.abs(p - content.expected[at][output]) < 1e-6));
  byId("checked").textContent = passes ? "Checked against PET Lab" : "Do not use: this page fails its check cases";
  byId("checked").classList.toggle("warning", !passes);
  const line = (heading, cells) => make("tr", {}, make("th", {}, heading), ...cells.map((cell) => make("td", {}, cell)));
  const exact = (rows) => rows.map((each) => each.map((p) => `${(100 * p).toFixed(4)}%`).join(", "));
  byId("checks").append(
    ...content.inputs.flatMap(({ title, kind, isRead }, at) =>
      isRead ? [line(title, content.checks.map((row) => typed(kind, row[at]) || "not known"))] : [],
    ),
    line("PET Lab gives", exact(content.expected)),
    line("This page gives", exact(found)),
  );
}

const ready = loadModel(content).then((model) => {
  const fields = content.inputs.map(makeField);
  function reset() {
    for (const { input, control } of fields) control.value = typed(input.kind, input.start);
    answer(model, fields);
  }
  byId("fields").append(...fields.map((field) => field.element));
  byId("dots").append(...Array.from({ length: 100 }, () => make("i")));
  for (const id of ["why-heading", "caution"]) byId(id).hidden = !content.explainer.reference.length;
  byId("case").addEventListener("input", () => answer(model, fields));
  byId("case").addEventListener("submit", (event) => event.preventDefault());
  byId("reset").addEventListener("click", reset);
  check(model);
  reset();
  return model;
});
ready.catch(() => {
  byId("checked").textContent = "This browser cannot run the calculator. Use one from 2023 or later.";
  byId("checked").classList.add("warning");
});

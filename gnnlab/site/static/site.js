// Chooses a recording from the address, and shows it. Every number and word comes from Python.
const index = JSON.parse(document.getElementById("index").textContent);
const Chart = charts();
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const parameters = () => new URLSearchParams(location.search);
const plotly = document.getElementById("plotly");
const plotlyLoaded = new Promise((resolve) => plotly?.addEventListener("load", resolve));
if (location.protocol !== "file:") Chart.plotlySource = async () => (await fetch(plotly.src)).text();

if (plotly) Chart.warmUp();

const KEPT = 40;
const packed = new Map(), arriving = new Map();
window.gnnlab = { arrived: (name, text) => arriving.get(name)(text) };

function fetched(name) {
  if (!packed.has(name)) {
    if (packed.size > KEPT) packed.delete(packed.keys().next().value);
    packed.set(name, new Promise((resolve, reject) => {
      arriving.set(name, resolve);
      const script = Object.assign(document.createElement("script"), { src: `${index.root}recordings/${name}.js` });
      script.onload = () => script.remove();
      script.onerror = () => { packed.delete(name); script.remove(); reject(); };
      document.head.append(script);
    }));
  }
  return packed.get(name);
}

async function recording(name) {
  const text = atob(await fetched(name)), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const unpacked = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  const [content, shared] = unpacked.split("\n"), lists = JSON.parse(shared);
  return JSON.parse(content, (_, value) => (value?.$ === undefined ? value : lists[value.$]));
}

// A number that was not recorded snaps to the nearest that was.
function positionOf({ values, start }, given) {
  const exact = values.indexOf(given?.toLowerCase()), gaps = values.map((value) => Math.abs(value - parseFloat(given)));
  if (exact >= 0 || values.includes(given)) return Math.max(exact, values.indexOf(given));
  return gaps.some(isNaN) ? start : gaps.indexOf(Math.min(...gaps));
}

const fileOf = (panel, at) => panel.files[panel.uses.map((name) => at[name]).join(".")];
const filesAt = (at) => Object.values(index.panels).map((panel) => fileOf(panel, at));
const aloneAt = (at) => Object.entries(index.panels).find(([name, panel]) => name === parameters().get("figure") && fileOf(panel, at))?.[0];

function positions(given = parameters()) {
  const at = Object.fromEntries(Object.entries(index.controls).map(([name, one]) => [name, positionOf(one, given.get(name))]));
  return filesAt(at).includes(undefined) ? positions(new URLSearchParams()) : at;
}

function go(changes, method = "pushState") {
  const next = parameters();
  for (const [name, value] of Object.entries(changes)) value == null ? next.delete(name) : next.set(name, value);
  history[method](null, "", `?${next}`);
  show();
}

// One drag is one step of the history.
let dragged = null;
function moved(name, position) {
  const changes = { epoch: null };
  if (filesAt({ ...positions(), [name]: position }).includes(undefined)) for (const other in index.controls) changes[other] = null;
  go({ ...changes, [name]: index.controls[name].values[position] }, dragged === name ? "replaceState" : "pushState");
  dragged = name;
}

function showControls(at) {
  for (const [name, { values, labels, start }] of Object.entries(index.controls)) {
    const input = document.getElementById(name), here = String(filesAt(at));
    const disabled = values.every((_, i) => String(filesAt({ ...at, [name]: i })) === here);
    // A choice that has no effect here must not seem to name what is shown.
    Object.assign(input, { disabled, value: disabled && input.type !== "range" ? start : at[name] });
    if (input.type === "range") input.ariaValueText = input.previousElementSibling.value = labels[at[name]];
  }
}

// Each new figure gets a frame of its own, so that the first is seen without waiting for the rest.
let turn = Promise.resolve();
const inTurn = () => (turn = turn.then(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))));

async function showPanel(section, at) {
  const name = section.dataset.panel, panel = index.panels[name], file = fileOf(panel, at), alone = aloneAt(at);
  const [above, root, below] = all(":scope > div", section);
  section.hidden = !file || (alone && alone !== name);
  if (section.hidden || !section.isNear) return;
  const isNew = section.file !== file;
  if (isNew) {
    Object.assign(section, { file, ariaBusy: true });
    section.loading = Promise.all([recording(file), plotlyLoaded]).then(([found]) => found, () => null);
  }
  const content = await section.loading;
  if (section.file !== file) return;
  if (isNew) {
    above.innerHTML = content ? content.above ?? "" : '<p class="feedback wrong">This recording did not load. Check the connection, and reload.</p>';
    below.innerHTML = content?.below ?? "";
    root.hidden = !content?.figure;
    if (!content) section.file = null;
  }
  const scrubbed = parameters().get(panel.scrubber) ?? panel.at;
  for (const link of all("[data-live]", below)) {
    const [path, query] = link.dataset.live.split("?"), there = new URLSearchParams(query);
    if (scrubbed != null && !content.replays) there.set(panel.scrubber, scrubbed);
    Object.assign(link, { href: `${index.app}${path}?${there}`, target: "_blank" });
  }
  for (const link of all("[data-alone]", below)) link.href = `?${new URLSearchParams({ ...Object.fromEntries(parameters()), figure: name })}`;
  if (content?.figure) {
    const last = +content.figure.frames?.at(-1).name;
    const replays = isNew && content.replays && scrubbed == null && !matchMedia("(prefers-reduced-motion)").matches;
    section.chart ??= new Chart(root);
    section.chart.tell = (_, value) => (content.replays && value === last ? scrubbed != null && go({ epoch: null }) : go({ [panel.scrubber]: value }));
    if (isNew) section.chart.setPlaying(false);
    if (isNew) await inTurn();
    if (section.file === file) await section.chart.show({ name, at: scrubbed == null ? null : +scrubbed }, content.figure, replays);
  }
  section.ariaBusy = false;
}

// What one step of a slider would show is fetched ahead, once the page itself is drawn.
function fetchAhead(at) {
  const near = all(".panel").filter((section) => section.file).map((section) => index.panels[section.dataset.panel]);
  const steps = all(".controls input").flatMap(({ id }) => [-1, 1].map((by) => ({ ...at, [id]: at[id] + by })));
  for (const step of steps) for (const file of near.map((panel) => fileOf(panel, step))) if (file) fetched(file).catch(() => {});
}

async function show() {
  const at = positions(), present = parameters().get("present") === "true";
  document.documentElement.classList.toggle("present", (document.getElementById("present").checked = present));
  document.documentElement.classList.toggle("alone", !!aloneAt(at));
  for (const link of all("nav a, .bar a, .contents a")) link.search = present ? "present=true" : "";
  showControls(at);
  await Promise.all(all(".panel").map((section) => showPanel(section, at)));
  fetchAhead(at);
}

function showAnswer(main, text) {
  const feedback = all("[data-answer]").find((one) => one.dataset.answer === text), alone = parameters().get("figure");
  for (const one of all("[data-answer]")) one.hidden = one !== feedback;
  const [question, answered] = all(".question, .answered", main);
  answered.hidden = !(question.hidden = alone ? alone !== "patient" : !!feedback);
  return feedback ?? question;
}

function startStep(main) {
  const { step } = main.dataset;
  const answer = (text) => { progress.save({ answers: { [step]: text } }); showAnswer(main, text).focus(); };
  for (const button of all(".question > div > button")) button.onclick = () => answer(button.value);
  document.getElementById("again").onclick = () => answer(null);
  if (!parameters().has("figure")) progress.save({ last: step });
  showAnswer(main, progress.load().answers[step]);
}

function showContents() {
  const { answers, last } = progress.load(), given = parameters(), links = all("a[data-step]");
  const asked = links.find((link) => link.pathname.endsWith(`/${given.get("lesson")}-${given.get("step") ?? 1}.html`));
  if (asked) return location.replace(asked.pathname + location.search); // as the app's addresses have it
  for (const link of links) link.classList.toggle("seen", JSON.parse(link.dataset.answers).includes(answers[link.dataset.step]));
  for (const lesson of all(".contents li")) lesson.querySelector(".done").hidden = !!lesson.querySelector("a:not(.seen)");
  const reached = links.find((link) => link.dataset.step === last);
  if (reached) Object.assign(document.getElementById("continue"), { href: reached.href, textContent: `Continue at ${reached.textContent}` });
}

for (const name in index.controls) {
  const input = document.getElementById(name);
  input.oninput = () => moved(name, +input.value);
  input.onchange = () => (dragged = null);
}
document.getElementById("present").onchange = ({ target }) => go({ present: target.checked || null });
const nearing = new IntersectionObserver((entries) => {
  for (const entry of entries) entry.target.isNear ||= entry.isIntersecting;
  show();
}, { rootMargin: "60px" });
all(".panel").forEach((section) => nearing.observe(section));
all("main[data-step]").forEach(startStep);
if (document.querySelector(".contents")) addEventListener("pageshow", showContents);
addEventListener("popstate", show);
matchMedia("(prefers-color-scheme: dark)").onchange = show;
show();

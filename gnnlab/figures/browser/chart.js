// Draws a Plotly figure in place, so that updates never remount or flicker.
// It is one function, so that a saved page can carry its source.
function charts() {
  const GLIDE_MS = 300, PLAY_MS = 260, LEAST_HEIGHT = 190;
  const hasWebGL = () => (window.gnnlabWebGL ??= !!document.createElement("canvas").getContext("webgl"));
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  const isRecord = (value) => value?.constructor === Object;
  const merged = (base, change) => isRecord(base) && isRecord(change)
    ? { ...base, ...Object.fromEntries(Object.entries(change).map(([k, v]) => [k, merged(base[k], v)])) }
    : change;
  const asVectors = (traces) => traces.map((t) => (t.type === "scattergl" ? { ...t, type: "scatter" } : t));
  const MARKUP = `<p class="heading"></p><div class="view"><div class="plot" role="img"></div></div>
    <div class="scrub" hidden><button class="play">Play</button>
    <input type="range" min="0" max="0" value="0"><output></output>
    <button class="html" title="Save as one HTML file that plays" hidden>HTML</button></div>
    <p class="caption"><b role="status"></b><span></span></p>
    <div class="save" role="group"><button class="png" title="Save as PNG">PNG</button><button class="svg" title="Save as SVG">SVG</button></div>`;
  document.head.append(Object.assign(document.createElement("style"), { textContent: CHART_CSS }));

  function atFrame({ data, layout, frames }, index) {
    const frame = frames?.[index];
    if (!frame) return { data, layout };
    const changed = (trace, i) => merged(trace, frame.data[frame.traces.indexOf(i)] ?? {});
    return { data: data.map(changed), layout: merged(layout, frame.layout) };
  }

  const moved = (from, to) => from.length === to.length && from[0].x.length === to[0].x.length
    && to[0].x.some((x, i) => x !== from[0].x[i]);

  function between(from, to, share) {
    const mix = (a, b) => b.map((value, i) => a[i] + (value - a[i]) * share);
    return to.map((t, i) => t.type === "scattergl" && from[i]?.x.length === t.x.length
      ? { ...t, x: mix(from[i].x, t.x), y: mix(from[i].y, t.y) } : t);
  }

  return class Chart {
    static warmUp = hasWebGL; // the first context starts the browser's graphics, which takes a while

    // tell(event, value) hears of a "click" on a point, and of the position of a released "scrub".
    constructor(root, tell = () => {}) {
      root.innerHTML = MARKUP;
      const find = (selector) => root.querySelector(selector);
      Object.assign(this, { root, tell, plot: find(".plot"), slider: find("input"), play: find(".play"), find, turn: 0, reported: [] });
      this.slider.oninput = () => { this.setPlaying(false); this.draw(); };
      this.slider.onchange = () => this.report();
      this.play.onclick = () => (this.playing ? this.stop() : this.setPlaying(true));
      for (const format of ["png", "svg"]) find(`.${format}`).onclick = () => this.save(format);
      find(".html").onclick = () => this.savePage();
      // Plotly reports a tap twice, and takes a finger that scrolls the page for one.
      this.plot.addEventListener("pointerdown", () => (this.pressed = true), true);
      this.plot.addEventListener("pointercancel", () => (this.pressed = false), true);
      this.resizes = new ResizeObserver(() => {
        const width = this.plot.offsetWidth;
        if (this.plot.data && width && width !== this.plot.layout.width) this.draw();
      });
      this.resizes.observe(this.plot);
      // A sleep or a driver's reset takes the WebGL context. If that goes on, SVG takes over.
      this.plot.addEventListener("webglcontextlost", ({ target }) => {
        if (!this.plot.contains(target)) return;
        if ((this.losses = (this.losses ?? 0) + 1) > 2) window.gnnlabWebGL = false;
        Plotly.purge(this.plot);
        this.plot.replaceChildren();
        this.shown = null;
        this.draw();
      }, true);
    }

    // head is the chart's name, where its scrubber is `at`, and whether its points are `clickable`.
    // The figure may be JSON. Given `replay`, it plays from its first frame.
    async show(head, json, replay) {
      // The address echoes what this chart has reported, perhaps after the scrubber has moved on.
      const echoed = this.reported.splice(0, this.reported.indexOf(head.at) + 1).length;
      const jumped = head.at !== this.head?.at && !echoed, ink = getComputedStyle(this.root).color;
      this.head = head;
      if (json === this.json && ink === this.ink && !jumped) return;
      Object.assign(this, { json, ink, figure: typeof json === "string" ? JSON.parse(json) : json });
      const { frames, layout } = this.figure, names = String(frames?.map((frame) => frame.name));
      this.find(".scrub").hidden = !frames;
      this.find(".html").hidden = !Chart.plotlySource;
      if (frames && (jumped || names !== this.names)) {
        const value = head.at == null ? layout.meta.start : frames.findLastIndex((frame) => +frame.name <= head.at);
        Object.assign(this.slider, { max: frames.length - 1, value, ariaLabel: layout.meta.scrub });
      }
      this.names = names;
      if (replay) this.slider.value = 0;
      await this.draw();
      if (replay && json === this.json) this.setPlaying(true);
    }

    report() {
      const at = +this.figure.frames[this.slider.value].name;
      if (at === (this.reported.at(-1) ?? this.head.at)) return;
      this.reported.push(at);
      this.tell("scrub", at);
    }

    stop() {
      this.setPlaying(false);
      this.report();
    }

    async draw() {
      const turn = ++this.turn;
      const { data, layout } = (this.current = atFrame(this.figure, +this.slider.value));
      const { color, fontFamily, fontSize } = getComputedStyle(this.root);
      this.plot.style.minWidth = `${layout.meta.min_width ?? 0}px`;
      layout.meta.name = this.head.name;
      layout.width = this.plot.offsetWidth;
      const scrolls = layout.width > this.root.offsetWidth, lead = layout.meta.lead ? `${layout.meta.lead} ` : "";
      if (this.find(".caption b").textContent !== lead) this.find(".caption b").textContent = lead; // it is read aloud once
      const sentences = [layout.meta.caption, this.head.clickable && layout.meta.hint, scrolls && "Scroll sideways for the rest."];
      this.find(".caption span").textContent = sentences.filter(Boolean).join(" ");
      this.plot.ariaLabel = this.find(".save").ariaLabel = layout.meta.title;
      this.find(".heading").textContent = layout.meta.heading ? layout.meta.title : "";
      this.slider.ariaValueText = this.find("output").textContent = layout.meta.position ?? `${layout.meta.scrub} ${this.figure.frames?.[this.slider.value].name}`;
      const height = this.heightFor(layout.height);
      // Large type would crowd a figure that has had to shrink.
      const size = Math.min(0.86 * parseFloat(fontSize), Math.max(13, Math.min(height / 24, layout.width / 34)));
      layout.font = { color, family: fontFamily, size };
      this.plot.style.height = `${height}px`;
      this.find(".view").tabIndex = scrolls ? 0 : -1;
      const paint = async (traces) => {
        const began = performance.now();
        const config = { displayModeBar: false, showTips: false, plotGlPixelRatio: Math.min(devicePixelRatio, 2) };
        await Plotly.react(this.plot, hasWebGL() ? traces : asVectors(traces), { ...structuredClone(layout), height }, config);
        this.shown = traces;
        return performance.now() - began;
      };
      // Glide only as fast as this machine paints, leaving it most of its time for training.
      const from = this.shown, began = performance.now();
      while (from && layout.meta.glide && this.cost < GLIDE_MS / 8 && moved(from, data)) {
        const share = (performance.now() - began + 3 * this.cost) / GLIDE_MS;
        if (share >= 1) break;
        this.cost = await paint(between(from, data, share));
        await pause(2 * this.cost);
        if (turn !== this.turn) return;
      }
      this.cost = await paint(data);
      this.plot.removeAllListeners("plotly_click");
      if (this.head.clickable) this.plot.on("plotly_click", ({ points }) => this.click(points[0].customdata));
    }

    click(point) {
      if (!this.pressed || point == null) return;
      this.pressed = false;
      this.tell("click", point);
    }

    // Where it should fit the screen, it gives up height so that its Play button and caption show.
    heightFor(wanted) {
      let top = 0;
      for (let box = this.root; box; box = box.offsetParent) top += box.offsetTop;
      const room = innerHeight - top - (this.root.offsetHeight - this.plot.offsetHeight) - 6;
      const fits = this.root.closest(".gnnlab-fit, .st-key-lesson-figure") && innerWidth > 800 && top < innerHeight / 2 + 60;
      // It never grows back while it is shown, since each frame's caption has its own length.
      const kept = this.screen === `${innerWidth} ${innerHeight} ${top}` ? this.room : Infinity;
      Object.assign(this, { screen: `${innerWidth} ${innerHeight} ${top}`, room: Math.min(room, kept) });
      return fits ? Math.min(wanted, Math.max(this.room, LEAST_HEIGHT)) : wanted;
    }

    async setPlaying(playing) {
      const run = (this.playing = playing && {});
      this.play.textContent = playing ? "Pause" : "Play";
      if (playing && this.slider.value === this.slider.max) this.slider.value = 0;
      while (run && run === this.playing) {
        await Promise.all([this.draw(), pause(PLAY_MS)]);
        if (run !== this.playing) return;
        if (this.slider.value === this.slider.max) return this.stop();
        this.slider.stepUp();
      }
    }

    get filename() {
      return `${this.figure.layout.meta.file}-${this.head.name}`;
    }

    save(format) {
      const { data, layout } = this.current, { alone } = layout.meta;
      const paper_bgcolor = getComputedStyle(this.root).getPropertyValue("--paper");
      const width = Math.max(alone.width, layout.width), scale = format === "png" ? 3 : 1;
      const figure = { data: asVectors(data), layout: structuredClone(merged(layout, { ...alone, width, paper_bgcolor })) };
      Plotly.downloadImage(figure, { format, filename: this.filename, width, height: alone.height, scale });
    }

    // One file with this very script, for a slide.
    async savePage() {
      const { meta } = this.figure.layout, computed = getComputedStyle(this.root);
      const page = document.implementation.createHTMLDocument(meta.title);
      const add = (parent, tag, ...content) => { const made = parent.appendChild(page.createElement(tag)); made.append(...content); return made; };
      page.documentElement.lang = "en";
      page.head.prepend(page.createElement("meta"));
      page.head.firstChild.setAttribute("charset", "utf-8");
      for (const name of ["--ink", "--paper", "--edge", "--accent"]) page.body.style.setProperty(name, computed.getPropertyValue(name));
      page.body.style.cssText += "margin: 1rem 1.5rem; color: var(--ink); background: var(--paper); font: 17px sans-serif; --font: sans-serif";
      for (const line of meta.runs ?? [meta.title]) add(add(page.body, "div"), "b", line);
      const legend = add(page.body, "p");
      for (const [glyph, colour, name] of meta.classes ?? []) {
        add(legend, "span", glyph).style.color = colour;
        legend.append(`\u00a0${name}\u2003 `);
      }
      add(page.body, "div").className = "gnnlab-chart";
      const head = { name: this.head.name, at: +this.figure.frames[this.slider.value].name };
      const given = JSON.stringify([head, this.figure]).replaceAll("<", "\\u003c");
      add(page.body, "script", await Chart.plotlySource());
      add(page.body, "script", `new ((${charts})())(document.querySelector(".gnnlab-chart")).show(...${given});`);
      const href = URL.createObjectURL(new Blob(["<!doctype html>", page.documentElement.outerHTML], { type: "text/html" }));
      Object.assign(document.createElement("a"), { href, download: `${this.filename}.html` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }

    close() {
      this.turn++;
      this.playing = null;
      this.resizes.disconnect();
      // Browsers allow few WebGL contexts, and drop a visible chart's when old ones linger.
      const contexts = [...this.plot.querySelectorAll(".gl-canvas-context, .gl-canvas-focus")].map((c) => c.__data__?.regl?._gl);
      if (this.plot.data) Plotly.purge(this.plot);
      for (const context of contexts) context?.getExtension("WEBGL_lose_context")?.loseContext();
    }
  };
}

// The browser asks for each redraw, so a slow one is never sent more than it can draw.
const APART_MS = 80, RETRY_MS = 2000, LOOK_MS = 150;

export default function ({ data, parentElement: host, setTriggerValue }) {
  const after = (ms) => (host.timer = setTimeout(tick, ms)), drawnAt = Date.now();
  const areChartsDrawn = () => [...document.querySelectorAll(".gnnlab-chart")].every((chart) => chart.querySelector(".plot")?.data);
  const part = () => host.closest("[class*=st-key-live-]");
  const isInView = () => part()?.getBoundingClientRect().top < 0.85 * innerHeight;
  const hasItsTurn = () => Date.now() - drawnAt > data.below.ms && !document.querySelector("[data-gnnlab-first=true]");
  // Until the charts above it are drawn, it is higher up than it will be, and would delay them.
  const isNeeded = () => !data.below || (areChartsDrawn() && (isInView() || hasItsTurn()));
  // Until the last Back is confirmed, its page may be gone. If that takes long, a tick repeats the Back.
  const mayBeGone = (tab = window.gnnlabTab) => tab && !tab.confirmed && Date.now() - tab.reportedAt < RETRY_MS;
  function tick() {
    if (!isNeeded() || mayBeGone()) return after(LOOK_MS);
    // Streamlit merges triggers that fire together, and then redraws only one of their parts.
    if (Date.now() - window.gnnlabTickedAt < APART_MS) return after(APART_MS);
    setTriggerValue("tick", (window.gnnlabTickedAt = Date.now()));
    after(data.ms + RETRY_MS);
  }
  clearTimeout(host.timer);
  host.dataset.gnnlabBusy = data.ms > 0;
  host.dataset.gnnlabFirst = data.ms > 0 && !data.below;
  // A machine that paints slowly has few cores to spare, so it gets a longer rest.
  const painting = [...(part()?.querySelectorAll(".gnnlab-chart") ?? [])].reduce((sum, { chart }) => sum + (chart?.cost ?? 0), 0);
  if (data.ms) after(data.ms + Math.min(painting, data.ms / 3));
  return () => clearTimeout(host.timer);
}

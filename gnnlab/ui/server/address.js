// The browser's history is written here alone: one entry for each action, and none for a redraw.
const tab = (window.gnnlabTab ??= { visit: null, confirmed: true });
const root = new URL(document.querySelector('script[src*="static/js/"]').src.split("static/js/")[0]);
let storage = {};
try {
  storage = sessionStorage;
} catch {} // a frame may be refused it

function withEmbedding(address) {
  const url = new URL(address, root);
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (name.startsWith("embed")) url.searchParams.append(name, value);
  }
  return url;
}

function push(address) {
  const url = withEmbedding(address), toAnotherPage = url.pathname !== location.pathname;
  if (url.href === location.href) return;
  tab.pushState(null, "", url);
  if (toAnotherPage) dispatchEvent(new PopStateEvent("popstate")); // which makes Streamlit open it
  // A host that shows the app in a frame keeps its own address in step by this message.
  else if (parent !== window) parent.postMessage({ stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams: url.search }, "*");
}

// As state and not as a trigger, so that no later message can crowd it out.
function report() {
  const visit = { number: (tab.visit = Math.random()), query: location.search.slice(1), token: tab.token };
  Object.assign(tab, { confirmed: false, reportedAt: Date.now() });
  setTimeout(() => tab.setStateValue("visit", visit));
}

// Streamlit's links to the pages carry no parameters.
function follow(event) {
  const link = event.target.closest?.("a[data-testid*=Nav]");
  const address = link && tab.pages[new URL(link.href).pathname.slice(root.pathname.length)];
  if (address == null) return;
  link.href = withEmbedding(address);
  if (event.type !== "click") return;
  event.stopPropagation();
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  push(address);
}

if (!tab.pushState) {
  tab.pushState = history.pushState.bind(history);
  // A page that was drawn before the last Back would add itself to the history on arrival.
  history.pushState = (...entry) => tab.confirmed && tab.pushState(...entry);
  addEventListener("popstate", report);
  const app = document.querySelector("[data-test-connection-state]");
  const onConnection = {
    CONNECTED: report, // after a long break the server has a new session, which knows none of this page's widgets
    DISCONNECTED_FOREVER: () => location.reload(), // Streamlit gives up on a message that it cannot read
  };
  new MutationObserver(() => onConnection[app.dataset.testConnectionState]?.())
    .observe(app, { attributeFilter: ["data-test-connection-state"] });
  for (const type of ["pointerover", "focusin", "click"]) addEventListener(type, follow, true);
}

export default function ({ data, setStateValue }) {
  tab.token ??= storage.gnnlabToken ?? data.token;
  const isNew = tab.session !== data.session;
  const restarted = isNew && (tab.session || tab.token !== data.token);
  Object.assign(tab, { setStateValue, session: data.session, pages: data.pages });
  if (restarted || (data.awaits && tab.visit === null)) report();
  tab.confirmed = data.visit === tab.visit;
  // A late reply from the page just left makes Streamlit ask for that page again.
  const here = location.pathname.slice(root.pathname.length);
  if (tab.confirmed && here in data.pages && here !== data.page) dispatchEvent(new PopStateEvent("popstate"));
  if (!tab.confirmed) return;
  tab.token = storage.gnnlabToken = data.token; // it finds this tab's upload again, after a reload too
  if (data.move != null) push(data.move);
}

// Hands the server's packed figures to the shared chart.
CHART_SCRIPT
const Chart = charts();

// Streamlit's own script shows where the server is, also under a proxy's sub-path.
const server = document.querySelector('script[src*="static/js/"]').src.split("static/js/")[0];
const src = `${server}component/PLOTLY_COMPONENT/plotly.min.js`;
Chart.plotlySource = async () => (await fetch(src)).text();
const loadPlotly = () => (window.gnnlabPlotly ??= new Promise(function attempt(onload) {
  const script = Object.assign(document.createElement("script"), { src, onload });
  script.onerror = () => { script.remove(); setTimeout(attempt, 2000, onload); };
  document.head.append(script);
}));

async function show(root, bytes) {
  const received = (root.received = {}), cut = bytes.indexOf(10);
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, cut)));
  const packed = new Blob([bytes.subarray(cut + 1)]).stream();
  const [json] = await Promise.all([new Response(packed.pipeThrough(new DecompressionStream("gzip"))).text(), loadPlotly()]);
  if (received === root.received) await root.chart.show(head, json);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".gnnlab-chart");
  root.chart ??= new Chart(root);
  root.chart.tell = setTriggerValue;
  show(root, data);
  return () => {
    root.chart?.close();
    root.chart = root.received = null;
  };
}

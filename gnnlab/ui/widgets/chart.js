// Hands the server's packed figures to the shared chart.
PLOTLY_SCRIPT
CHART_SCRIPT
const Chart = charts();
Chart.plotlySource = async () => (await fetch(await window.gnnlabPlotly)).text();

async function show(root, bytes) {
  const received = (root.received = {}), cut = bytes.indexOf(10);
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, cut)));
  const packed = new Blob([bytes.subarray(cut + 1)]).stream();
  const [json] = await Promise.all([new Response(packed.pipeThrough(new DecompressionStream("gzip"))).text(), window.gnnlabPlotly]);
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

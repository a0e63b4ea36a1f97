// Loads plotly.js, once. Streamlit's own script shows where the server is, also under a proxy's sub-path.
window.gnnlabPlotly ??= new Promise(function attempt(loaded) {
  const server = document.querySelector('script[src*="static/js/"]').src.split("static/js/")[0];
  const script = Object.assign(document.createElement("script"), { src: `${server}component/COMPONENT/plotly.min.js` });
  script.onload = () => loaded(script.src);
  script.onerror = () => { script.remove(); setTimeout(attempt, 2000, loaded); };
  document.head.append(script);
});

// The lab extension defines this element, so the widget shares its card and the page's one socket.
const TAG = 'jupyter-agent-approvals';

function initialize({ model }) {
  let stop;
  const watch = () => {
    stop?.();
    stop = customElements.get(TAG)?.watch(model.get('session'), pending => {
      model.set('pending', pending);
      model.save_changes();
    });
  };
  watch();
  model.on('change:session', watch);
  return () => stop?.();
}

function render({ model, el }) {
  const card = document.createElement(TAG);
  // The element replaces this text, if it is defined.
  card.textContent = 'Approvals need JupyterLab or Notebook 7, with the Jupyter Agent extension.';
  const filter = () => card.setAttribute('session', model.get('session') ?? '');
  filter();
  model.on('change:session', filter);
  el.append(card);
}

export default { initialize, render };

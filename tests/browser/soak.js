// A user's edits, through Lab's own commands and editors. Each returns the text that it found in
// its cell, and runs in one go, so that no merge falls between the look and the edit.
window.soak = (() => {
  const panel = () => jupyterapp.shell.currentWidget;
  const command = name => void jupyterapp.commands.execute(`notebook:${name}`);
  const active = () => panel().content.activeCell;

  function write(text, line, column) {
    const { editor, model } = active();
    if (editor) {
      editor.setCursorPosition({ line, column });
      editor.replaceSelection(text);
    } else {
      // Lab gives a cell its editor only once it is in sight.
      const above = model.sharedModel.source.split('\n').slice(0, line);
      const at = above.reduce((sum, { length }) => sum + length + 1, column);
      model.sharedModel.updateSource(at, at, text);
    }
  }

  function type({ line, marker }) {
    const lines = active().model.sharedModel.source.split('\n');
    const index = lines.findIndex(text => text.startsWith(`# ${line}:`));
    write(` ${marker}`, index, lines[index].length);
  }

  function retype(step, kind) {
    type(step);
    command(`change-cell-to-${kind}`);
    return kind;
  }

  const edits = {
    type,
    insert({ source, flip }) {
      command(flip ? 'insert-cell-above' : 'insert-cell-below');
      write(source, 0, 0);
    },
    delete: () => command('delete-cell'),
    move: ({ flip }) => command(flip ? 'move-cell-up' : 'move-cell-down'),
    retype: step => retype(step, active().model.type === 'code' ? 'markdown' : 'code'),
    attach(step) {
      if (active().model.type === 'code') {
        return retype(step, 'markdown');
      }
      // Lab drops an attachment that the text does not show.
      type({ ...step, marker: `![](attachment:${step.marker}.png)` });
      active().model.attachments.set(`${step.marker}.png`, { 'image/png': 'AAAA' });
      return 'attach';
    },
    metadata: ({ marker, flip }) => (flip ? panel() : active()).model.setMetadata(marker, true),
    run() {
      if (panel().sessionContext.session?.kernel?.connectionStatus === 'connected') {
        command('run-cell');
      }
    }
  };

  // Lab shows a dialog when a save or the server fails. Each is reported, and then closed.
  new MutationObserver(() => {
    for (const dialog of document.querySelectorAll('.jp-Dialog')) {
      setTimeout(() => {
        void reportDialog(dialog.textContent);
        dialog.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape', keyCode: 27 }));
      }, 100);
    }
  }).observe(document.body, { childList: true });

  return step => {
    const { content } = panel();
    content.deselectAll();
    const texts = content.widgets.filter(({ model }) => model.type !== 'code');
    const cells = step.what === 'attach' && texts.length ? texts : content.widgets;
    content.activeCellIndex = content.widgets.indexOf(cells[Math.floor(step.place * cells.length)]);
    const { source } = active().model.sharedModel;
    return { source, kind: edits[step.what](step) };
  };
})();

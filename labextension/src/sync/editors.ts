/**
 * Spares a long notebook two things that Lab does to all of its editors when one cell comes or goes.
 * Neither changes what is shown, so if Lab stops doing them, nothing here has any effect.
 */

import type { Notebook } from '@jupyterlab/notebook';

/** The prefix of the class names that CodeMirror makes up. */
const GENERATED_CLASS = '.\u037c';

/**
 * When the active cell's index shifts, Lab sets each other editor's cursor to where it already is.
 * Each then measures itself, which makes the browser lay out every cell that is out of sight.
 */
export function withCursorsAtRest(views: Iterable<Notebook>, change: () => void): void {
  const editors = [...views]
    .flatMap(view => view.widgets.flatMap(cell => cell.editor ?? []))
    .filter(editor => !Object.hasOwn(editor, 'setCursorPosition'));
  const stay = (): void => undefined;
  editors.forEach(editor => (editor.setCursorPosition = stay));
  try {
    change();
  } finally {
    editors.forEach(editor => Reflect.deleteProperty(editor, 'setCursorPosition'));
  }
}

/**
 * Each new editor writes CodeMirror's style sheet again, and the browser then matches it against the
 * whole page. This skips a write that changes nothing, as style-mod 4.1.5 does and Lab 4.7's does not.
 */
export function keepEditorStyles(): void {
  const sheet = [...document.head.getElementsByTagName('style')].find(style =>
    style.textContent.startsWith(GENERATED_CLASS)
  );
  if (sheet && !Object.hasOwn(sheet, 'textContent')) {
    const read = (): string => Reflect.get(Node.prototype, 'textContent', sheet)!;
    Object.defineProperty(sheet, 'textContent', {
      configurable: true,
      get: read,
      set: (text: string) => {
        if (text !== read()) {
          Reflect.set(Node.prototype, 'textContent', text, sheet);
        }
      }
    });
  }
}

/** A `%%agent` cell holds prose, and someone who types in one is about to need the agent. */

import { Compartment, EditorState, type Extension, Prec } from '@codemirror/state';
import { EditorView } from '@codemirror/view';

const MAGIC = /^\s*%%agent(\s|$)/;
/** Enough to find the magic below a few blank lines. */
const HEAD = 200;

/** While the text is a prompt, `plain` overrides its language, and typing calls `onTyping`. */
export function promptEditing(source: string, plain: Extension, onTyping: () => void): Extension {
  const mode = new Compartment();
  const [prose, code] = [[Prec.highest(plain), EditorView.lineWrapping], []];
  return [
    mode.of(MAGIC.test(source.slice(0, HEAD)) ? prose : code),
    EditorState.transactionExtender.of(({ docChanged, startState, newDoc }) => {
      const wanted = docChanged && (MAGIC.test(newDoc.sliceString(0, HEAD)) ? prose : code);
      return wanted && wanted !== mode.get(startState)
        ? { effects: mode.reconfigure(wanted) }
        : null;
    }),
    EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some(change => change.isUserEvent('input')) && mode.get(state) === prose) {
        onTyping();
      }
    })
  ];
}

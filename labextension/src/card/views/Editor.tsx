import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { indentUnit } from '@codemirror/language';
import { Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { jupyterTheme } from '@jupyterlab/codemirror';
import React, { useLayoutEffect, useMemo, useRef } from 'react';

import { nameOf, UNSEEN } from '../state/listing';
import { UNSEEN_MARK, useLanguage } from './Code';
import { keepKeys } from './controls';

interface IEditorProps {
  /** It may also change in another view of the same request. */
  text: string;
  language: string;
  autoFocus: boolean;
  onChange: (text: string) => void;
  onSubmit: () => void;
  onEscape: () => void;
}

function unseenCharacters(): Extension {
  return highlightSpecialChars({
    specialChars: new RegExp(UNSEEN, 'gu'),
    render: code =>
      Object.assign(document.createElement('span'), UNSEEN_MARK, {
        textContent: nameOf(String.fromCodePoint(code))
      })
  });
}

/** Code to change before it is approved. Tab leaves it, so that the buttons can be reached. */
export function Editor(props: IEditorProps): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();
  const latest = useRef(props);
  latest.current = props;
  const syntax = useMemo(() => new Compartment(), []);
  const support = useLanguage(props.language);

  useLayoutEffect(() => {
    const { text, autoFocus } = latest.current;
    const bind = (key: string, act: 'onSubmit' | 'onEscape') => ({
      key,
      run: (): boolean => (latest.current[act](), true)
    });
    const keys = [bind('Shift-Enter', 'onSubmit'), bind('Mod-Enter', 'onSubmit')];
    const extensions = [
      keymap.of([...keys, ...defaultKeymap, ...historyKeymap, bind('Escape', 'onEscape')]),
      history(),
      lineNumbers(),
      unseenCharacters(),
      jupyterTheme,
      syntax.of([]),
      indentUnit.of('    '),
      // CodeMirror would show a lone carriage return as a line break, which it may not be.
      /\r(?!\n)/.test(text) ? EditorState.lineSeparator.of('\n') : [],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'The code to approve', tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (docChanged && !transactions.some(one => one.annotation(Transaction.remote))) {
          latest.current.onChange(state.doc.toString());
        }
      })
    ];
    const editor = new EditorView({ parent: host.current!, doc: text, extensions });
    view.current = editor;
    if (autoFocus) {
      editor.focus();
    }
    return () => editor.destroy();
  }, [syntax]);
  useLayoutEffect(
    () => view.current!.dispatch({ effects: syntax.reconfigure(support ?? []) }),
    [syntax, support]
  );
  useLayoutEffect(() => {
    const { state } = view.current!;
    const insert = state.toText(props.text);
    if (!insert.eq(state.doc)) {
      const changes = { from: 0, to: state.doc.length, insert };
      view.current!.dispatch({ changes, annotations: Transaction.remote.of(true) });
    }
  }, [props.text]);

  return <div ref={host} className="jp-Agent-editor" onKeyDown={keepKeys} />;
}

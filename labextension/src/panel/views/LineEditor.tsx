import React from 'react';

/** The server's limit for a name. */
const LONGEST = 200;

interface ILineEditorProps {
  label: string;
  initial: string;
  /** With the text after Enter, and with null after Escape or a blur. */
  onDone: (text: string | null) => void;
}

/** Edits a name in place. */
export function LineEditor({ label, initial, onDone }: ILineEditorProps): JSX.Element {
  return (
    <input
      className="jp-Agent-field"
      aria-label={label}
      placeholder={label}
      title="Enter keeps it, and Escape does not"
      defaultValue={initial}
      maxLength={LONGEST}
      spellCheck={false}
      autoFocus
      onFocus={({ target }) => target.select()}
      onBlur={() => document.hasFocus() && onDone(null)}
      onKeyDown={event => {
        if (['Enter', 'Escape'].includes(event.key) && !event.nativeEvent.isComposing) {
          event.preventDefault();
          event.stopPropagation();
          onDone(event.key === 'Enter' ? event.currentTarget.value.trim() : null);
        }
      }}
    />
  );
}

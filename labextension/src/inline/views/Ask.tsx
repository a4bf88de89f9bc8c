/** Asking the agent about one cell. */

import React, { useState } from 'react';

import { ActionButton, TextBox } from '../../card/views/controls';
import { sparkIcon } from '../icons';

export interface IAsker {
  fix(cell: string): void;
  /** Ends the prompt for an edit. With no text, nothing is sent. */
  finishPrompt(text?: string): void;
}

export function FixButton({ cell, asker }: { cell: string; asker: IAsker }): JSX.Element {
  return (
    <div className="jp-Agent-fix">
      <ActionButton icon={sparkIcon} onClick={() => asker.fix(cell)}>
        Fix with agent
      </ActionButton>
    </div>
  );
}

export interface IDraft {
  text: string;
  /** What was selected in the cell when the prompt opened. */
  selection: string;
}

/** The text is kept in `draft` too, since Lab makes a cell anew when it is moved. */
export function EditPrompt({ draft, asker }: { draft: IDraft; asker: IAsker }): JSX.Element {
  const [text, setText] = useState(draft.text);
  const send = (): void => void (text.trim() && asker.finishPrompt(text.trim()));
  const cancel = (): void => asker.finishPrompt();
  return (
    <div
      className="jp-Agent-inset jp-Agent-row jp-Agent-editPrompt"
      role="group"
      aria-label="Edit with the agent"
    >
      <TextBox
        label={`How should the agent change ${draft.selection ? 'the selection' : 'this cell'}?`}
        value={text}
        onChange={value => setText((draft.text = value))}
        onSubmit={send}
        onEscape={cancel}
      />
      <ActionButton look="primary" busy={!text.trim()} onClick={send}>
        Send
      </ActionButton>
      <ActionButton onClick={cancel}>Cancel</ActionButton>
    </div>
  );
}

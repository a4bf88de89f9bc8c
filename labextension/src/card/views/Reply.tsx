import React from 'react';

import { ActionButton, Message, TextBox } from './controls';
import { useAction } from './hooks';

interface IReplyProps {
  draft: string;
  /** A request waits that a reply would cancel. */
  cancels: boolean;
  setDraft: React.Dispatch<React.SetStateAction<string>>;
  send: (text: string) => Promise<void>;
  /** Called at the first keystroke of each reply. */
  prepare: () => void;
}

export function Reply({ draft, cancels, setDraft, send, prepare }: IReplyProps): JSX.Element {
  const { busy, problem, run } = useAction();
  const onChange = (text: string): void => {
    if (!draft) {
      prepare();
    }
    setDraft(text);
  };
  const submit = (): void => {
    if (draft.trim() && !busy) {
      // The text stays until the server has it, and what was typed meanwhile stays after that.
      const sent = (): void =>
        setDraft(now => (now.startsWith(draft) ? now.slice(draft.length) : now));
      run(() => send(draft.trim()).then(sent));
    }
  };
  return (
    <div className="jp-Agent-reply">
      <div className="jp-Agent-row">
        <TextBox
          label="Reply to the agent"
          placeholder={cancels ? 'A reply cancels the request' : undefined}
          value={draft}
          onChange={onChange}
          onSubmit={submit}
        />
        <ActionButton
          look={draft.trim() ? 'primary' : 'plain'}
          busy={busy || !draft.trim()}
          onClick={submit}
        >
          Reply
        </ActionButton>
      </div>
      <Message tone="error">{problem}</Message>
    </div>
  );
}

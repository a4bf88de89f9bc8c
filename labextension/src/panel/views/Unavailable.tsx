import React from 'react';

import { ActionButton, Icon } from '../../card/views/controls';
import { useAction } from '../../card/views/hooks';
import { panelIcon } from '../icons';
import type { IDirectory } from '../state/directory';
import { useHost } from './host';

/** Why there can be no agent on this server for now. */
export function Unavailable({ cause }: { cause: NonNullable<IDirectory['blocked']> }): JSX.Element {
  const { model } = useHost();
  const { busy, run } = useAction();
  return (
    <div className="jp-Agent-notice" role="alert">
      <Icon icon={panelIcon} />
      <h3>{cause === 'off' ? 'The server extension is off' : 'The agent cannot run now'}</h3>
      {cause === 'off' ? (
        <>
          <p>Turn it on where the Jupyter server runs, and then restart the server:</p>
          <code>jupyter server extension enable jupyter_agent</code>
        </>
      ) : (
        // Not as Markdown, which would change a path. The server puts a command in backticks.
        <p>
          {cause.problem
            .split('`')
            .map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
        </p>
      )}
      <p>Your notebooks open and save as usual.</p>
      <ActionButton busy={busy} onClick={() => run(() => model.load())}>
        Check again
      </ActionButton>
    </div>
  );
}

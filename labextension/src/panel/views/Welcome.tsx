import { PathExt } from '@jupyterlab/coreutils';
import React from 'react';

import { ActionButton, focusCard, Icon } from '../../card/views/controls';
import { panelIcon } from '../icons';
import { useHost } from './host';

const STARTERS = [
  'Explain this notebook',
  'Find and fix its errors',
  'Explore the data, and plot it'
];

/** Stands where the conversation will be. A starter is put in the draft, and not sent. */
export function Welcome({ notebook }: { notebook: string | null }): JSX.Element {
  const { model } = useHost();
  const start = (text: string): void => {
    model.drafts.add(model.value.draft, { text, attachments: [] });
    model.write({});
    focusCard(document.activeElement);
  };
  return (
    <div className="jp-Agent-notice">
      <Icon icon={panelIcon} />
      <h3>{notebook ? `Work on ${PathExt.basename(notebook)}` : 'No notebook is open'}</h3>
      <p>
        {notebook
          ? 'The agent reads your cells and outputs, and adds and runs cells in your kernel.'
          : 'Open one to work on it together, or ask about the files on this server.'}
      </p>
      {notebook &&
        STARTERS.map(text => (
          <ActionButton key={text} onClick={() => start(text)}>
            {text}
          </ActionButton>
        ))}
    </div>
  );
}

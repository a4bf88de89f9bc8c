import { addBelowIcon, checkIcon, copyIcon } from '@jupyterlab/ui-components';
import React, { useState } from 'react';

import { Code } from '../../card/views/Code';
import { copyText } from '../../card/views/controls';
import { useElapsed, useWatched } from '../../card/views/hooks';
import type { IFenceProps } from '../../card/views/Markdown';
import { useHost } from './host';
import { IconButton } from './IconButton';

const TICK_MS = 1500;

export function CopyButton({ text, label }: { text: string; label: string }): JSX.Element {
  const [copies, setCopies] = useState(0);
  const fresh = !useElapsed(TICK_MS, copies) && copies > 0;
  const copy = (): void => {
    copyText(text);
    setCopies(copies + 1);
  };
  return (
    <IconButton
      icon={fresh ? checkIcon : copyIcon}
      label={fresh ? 'Copied' : label}
      onClick={copy}
    />
  );
}

/** A block of code in an answer, which can be taken into the notebook. */
export function Snippet({ code, language }: IFenceProps): JSX.Element {
  const host = useHost();
  const { surroundings } = host;
  const hasNotebook = useWatched(surroundings.changed, () => surroundings.value.panel !== null);
  return (
    <div className="jp-Agent-snippet">
      <Code code={code} language={language} />
      <div className="jp-Agent-snippetTools">
        <CopyButton text={code} label="Copy the code" />
        {hasNotebook && (
          <IconButton
            icon={addBelowIcon}
            label="Insert below the active cell"
            onClick={() => host.insert(code)}
          />
        )}
      </div>
    </div>
  );
}

import React from 'react';

import type { KeysOf } from '../ids';

interface IKeysProps {
  keysOf: KeysOf;
  /** What each command does, in a word or two. */
  hints: Record<string, string>;
}

/** A reminder of the shortcuts, as the user has set them. */
export function Keys({ keysOf, hints }: IKeysProps): JSX.Element {
  return (
    <div className="jp-Agent-keys">
      {Object.entries(hints).map(
        ([command, hint]) =>
          keysOf(command) && (
            <span key={command}>
              <kbd>{keysOf(command)}</kbd> {hint}
            </span>
          )
      )}
    </div>
  );
}

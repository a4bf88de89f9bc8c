import { checkIcon, undoIcon } from '@jupyterlab/ui-components';
import React from 'react';

import { Code } from '../../card/views/Code';
import { ActionButton, Icon, Message } from '../../card/views/controls';
import { sparkIcon } from '../icons';
import { CommandIDs, type KeysOf } from '../ids';
import { type ICellChange, kindOf } from '../rules/change';
import type { Obstacle } from '../rules/revert';
import type { Review } from '../state/review';
import { Keys } from './Keys';

const OBSTACLES: Record<Obstacle, string> = {
  clash: 'The same lines have been edited since, so your text stays as it is.',
  edited: 'This cell has been edited since the agent added it, so it stays with your text.',
  deleted: 'This cell has been deleted since.'
};

interface IMarkProps {
  change: ICellChange;
  review: Review;
}

/** In the margin of a changed cell. It takes no room, so the page does not move. */
export function Mark({ change, review }: IMarkProps): JSX.Element {
  const label = `The agent ${kindOf(change)} this cell. Review…`;
  return (
    <button
      className="jp-Agent-changeMark"
      data-kind={kindOf(change)}
      title={label}
      aria-label={label}
      // One command reaches them all, and each would be a stop on the way through the notebook.
      tabIndex={-1}
      onClick={() => review.open(null, change)}
    >
      <Icon icon={sparkIcon} />
    </button>
  );
}

/** Where deleted cells were. `change` is the first of them. */
export function Gap({ change, review, count }: IMarkProps & { count: number }): JSX.Element {
  return (
    <div className="jp-Agent-gap">
      The agent deleted {count === 1 ? 'a cell' : `${count} cells`} here.
      <ActionButton look="quiet" onClick={() => review.open(null, change)}>
        Review
      </ActionButton>
    </div>
  );
}

interface IChangeProps extends IMarkProps {
  /** The language of the notebook's code. */
  language: string;
  keysOf: KeysOf;
  busy: boolean;
  obstacle: Obstacle | undefined;
  /** The input right above shows the cell as the agent left it. */
  showsAbove: boolean;
}

/** The change that is under review. */
export function Change(props: IChangeProps): JSX.Element {
  const { change, review, keysOf, busy, obstacle, showsAbove } = props;
  const { before, after } = change;
  const kind = kindOf(change);
  const type = (after ?? before)?.cell_type;
  const language = type === 'code' ? props.language : type === 'markdown' ? type : '';
  const title = `The agent ${kind} this cell`;
  const hints = {
    [CommandIDs.keep]: 'keep',
    [CommandIDs.revert]: 'revert',
    [CommandIDs.next]: 'next'
  };
  return (
    <div className="jp-Agent-inset jp-Agent-change" role="group" aria-label={title} tabIndex={-1}>
      <div className="jp-Agent-requestHead">
        <strong>{title}</strong>
      </div>
      {kind !== 'moved' && !(kind === 'added' && showsAbove) && (
        <Code code={after?.source ?? ''} language={language} before={before?.source ?? ''} />
      )}
      <Message tone="warn">{obstacle && OBSTACLES[obstacle]}</Message>
      <div className="jp-Agent-row">
        <ActionButton
          look="primary"
          icon={checkIcon}
          busy={busy}
          onClick={() => void review.keep()}
        >
          {kind === 'deleted' ? 'Keep deleted' : 'Keep'}
        </ActionButton>
        <ActionButton icon={undoIcon} busy={busy} onClick={() => void review.revert()}>
          {kind === 'deleted' ? 'Restore' : 'Revert'}
        </ActionButton>
        <Keys keysOf={keysOf} hints={hints} />
      </div>
    </div>
  );
}

import type { LabIcon } from '@jupyterlab/ui-components';
import React, { type ReactNode } from 'react';

import { Icon } from '../../card/views/controls';

interface IIconButtonProps {
  icon: LabIcon;
  label: string;
  /** The tooltip, if it says more than the label. */
  title?: string;
  primary?: boolean;
  pressed?: boolean;
  /** It ignores clicks, but unlike a disabled button it keeps the focus. */
  idle?: boolean;
  onClick: () => void;
  children?: ReactNode;
}

export function IconButton(props: IIconButtonProps): JSX.Element {
  const { icon, label, title = label, primary, pressed, idle, onClick, children } = props;
  return (
    <button
      type="button"
      className={`jp-Agent-iconButton${primary ? ' jp-mod-primary' : ''}`}
      aria-label={label}
      title={title}
      aria-pressed={pressed}
      aria-disabled={idle}
      onClick={() => !idle && onClick()}
    >
      <Icon icon={icon} />
      {children}
    </button>
  );
}

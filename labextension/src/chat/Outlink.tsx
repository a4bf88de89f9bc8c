import { launchIcon } from '@jupyterlab/ui-components';
import React, { type ReactNode } from 'react';

import { Icon } from '../card/views/controls';

interface IOutlinkProps {
  href: string;
  label?: string;
  children: ReactNode;
}

/** A link to Slack, which opens a tab of its own and does not tell it this server's address. */
export function Outlink({ href, label, children }: IOutlinkProps): JSX.Element {
  return (
    <a
      className="jp-AgentChat-link"
      href={href}
      target="_blank"
      rel="noreferrer"
      aria-label={label}
    >
      {children}
      <Icon icon={launchIcon} />
    </a>
  );
}

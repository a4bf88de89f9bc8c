import React, { useEffect, useState } from 'react';

import type { IAgentConnection } from '../connection';

export interface ISetupProps {
  connection: IAgentConnection;
  /** The user has connected a model, or has chosen to go on with one that was found. */
  onReady: () => void;
}

/** What was found on this server. */
export function Setup({ connection }: ISetupProps): JSX.Element {
  const [found, setFound] = useState<{ name: string; problem: string }[]>([]);
  useEffect(() => {
    void connection
      .request<{ runtimes: typeof found }>('GET', 'runtimes')
      .then(answer => setFound(answer.runtimes));
  }, [connection]);
  return (
    <ul>
      {found.map(({ name, problem }) => (
        <li key={name}>
          {name}: {problem || 'Ready'}
        </li>
      ))}
    </ul>
  );
}

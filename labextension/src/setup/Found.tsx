import React from 'react';

import { Markdown } from '../card/views/Markdown';
import type { IRuntime } from './protocol';

const TITLES: Record<string, string> = { api: 'A key or a local model', claude: 'Claude Code' };

/** A problem's first sentence is its cause. The rest can be long, with commands and paths. */
function Problem({ text }: { text: string }): JSX.Element {
  const end = text.indexOf('. ') + 1;
  return end ? (
    <details>
      <summary>{text.slice(0, end)}</summary>
      <Markdown text={text.slice(end)} />
    </details>
  ) : (
    <Markdown text={text} />
  );
}

function Finding({ runtime }: { runtime: IRuntime }): JSX.Element {
  const { name, ready, model, provider, problem } = runtime;
  return (
    <li data-ready={ready}>
      <div className="jp-AgentSetup-finding">
        <span>{TITLES[name] ?? name}</span>
        <span>{ready ? 'Ready' : 'Not ready'}</span>
      </div>
      <div className="jp-AgentSetup-hint">
        {ready ? (
          `${model ?? 'Its own choice of model'}, from ${provider}`
        ) : (
          <Problem text={problem} />
        )}
      </div>
    </li>
  );
}

/** Each runtime: ready, or why not. */
export function Found({ runtimes }: { runtimes: IRuntime[] }): JSX.Element {
  return (
    <ul className="jp-AgentSetup-found" aria-label="Found on this server">
      {runtimes
        .filter(runtime => !runtime.recording)
        .map(runtime => (
          <Finding key={runtime.name} runtime={runtime} />
        ))}
    </ul>
  );
}

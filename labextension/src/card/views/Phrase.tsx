import React from 'react';

import { Visible } from './Code';

/** One line of someone else's text, which cannot hide a character or reorder the words around it. */
export function Phrase({ text }: { text: string }): JSX.Element {
  return (
    <bdi className="jp-Agent-phrase" dir="ltr">
      <Visible text={text} oneLine />
    </bdi>
  );
}

/** The server quotes a rule's command in backticks, and the command may hold more of them. */
const QUOTED_COMMAND = /^([^`]*Run (?:exactly )?)`(.+)`([^`]*)$/;

/** A phrase that may name a rule, whose command is then set as code. */
export function RulePhrase({ text }: { text: string }): JSX.Element {
  const [, before, command, after] = QUOTED_COMMAND.exec(text) ?? [];
  return command ? (
    <span className="jp-Agent-phrase">
      <Phrase text={before} />
      <code>
        <Phrase text={command} />
      </code>
      <Phrase text={after} />
    </span>
  ) : (
    <Phrase text={text} />
  );
}

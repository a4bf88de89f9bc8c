/** What a request says: who asks, for what, where, and until when. */

import React, { useMemo } from 'react';

import type { IPlan, IRequest } from '../protocol';
import { rendersFaithfully } from '../state/faithful';
import { rowsOf } from '../state/listing';
import { byWhom, counted, moment } from '../state/wording';
import { Code, Visible } from './Code';
import { ActionButton, scrollable } from './controls';
import { useAction } from './hooks';
import { Markdown } from './Markdown';
import { Phrase } from './Phrase';
import { useServices } from './services';
import { Whole } from './Whole';

/** As in code.css. Fewer lines overflow only by wrapping, and their number then says nothing. */
const LINES_IN_BOX = 13;

function Place({ request: { path, notebook, cells } }: { request: IRequest }): JSX.Element {
  const services = useServices();
  const showing = useAction();
  return (
    <>
      {path ? (
        <Phrase text={path} />
      ) : (
        notebook && (
          <ActionButton
            look="quiet"
            onClick={() => showing.run(() => services.reveal(notebook, cells[0]))}
          >
            <Phrase text={notebook} />
          </ActionButton>
        )
      )}
      {showing.problem}
    </>
  );
}

export function Heading({ request }: { request: IRequest }): JSX.Element {
  const { title, expires_at } = request;
  return (
    <div className="jp-Agent-requestHead">
      <strong>
        <Phrase text={title} />
      </strong>
      <span className="jp-Agent-place">
        <Place request={request} />
        <time dateTime={expires_at} title="With no answer by then, it is denied">
          Expires {moment(expires_at)}
        </time>
      </span>
    </div>
  );
}

/** The owner knows what they asked for in the session before them, so that needs no line. */
export function Asker({
  request,
  named
}: {
  request: IRequest;
  named: boolean;
}): JSX.Element | null {
  const { session_name, model, person } = request.asker;
  const guest = !person.is_owner;
  if (!guest && !named) {
    return null;
  }
  // A guest picks their own name, but not their id.
  const by = guest ? (person.name ? `${person.name} (${person.id})` : person.id) : null;
  const asked = `Turn started ${byWhom({ by, where: person.where })}`;
  const session = named && [`“${session_name || 'New session'}”`, model];
  return (
    <div className="jp-Agent-asker" data-guest={guest}>
      {guest && <span className="jp-Agent-badge">Guest</span>}
      <span className="jp-Agent-facts">
        {[asked, ...(session || [])].map((fact, at) => fact && <Phrase key={at} text={fact} />)}
      </span>
    </div>
  );
}

export function Listing({
  request: { code, language, before }
}: {
  request: IRequest;
}): JSX.Element {
  const label = useMemo(() => {
    const rows = rowsOf(code, before);
    const changed = rows.filter(row => row.change !== 'same').length;
    const all =
      rows.length > LINES_IN_BOX ? `Show all ${counted(rows.length, 'line')}` : 'Show all the code';
    return changed && changed < rows.length ? `${all}, ${counted(changed, 'line')} changed` : all;
  }, [code, before]);
  return (
    <Whole label={label}>
      <Code code={code} language={language} before={before} />
    </Whole>
  );
}

/** The model's words can be long, but the server's list of what is allowed is never folded. */
export function Plan({ plan, grants }: { plan: IPlan; grants: readonly string[] }): JSX.Element {
  const { summary, risks, category } = plan;
  const formatted = useMemo(() => rendersFaithfully(summary), [summary]);
  return (
    <>
      <Whole label="Show the whole plan">
        <div className="jp-Agent-plan" role="group" aria-label="The agent's plan" {...scrollable}>
          {formatted ? (
            <Markdown text={summary} />
          ) : (
            <p>
              <Visible text={summary} />
            </p>
          )}
          {Object.entries({ Risks: risks, Category: category }).map(
            ([name, text]) =>
              text && (
                <p key={name}>
                  <span className="jp-Agent-term">{name}:</span> <Visible text={text} />
                </p>
              )
          )}
        </div>
      </Whole>
      <div className="jp-Agent-grants">
        {grants.length
          ? 'For this turn, approving lets the agent:'
          : 'Approving allows no step. Each still asks as usual.'}
        {grants.length > 0 && (
          <ul aria-label="What approving allows">
            {grants.map((grant, at) => (
              <li key={at}>
                <Phrase text={grant} />
              </li>
            ))}
          </ul>
        )}
      </div>
    </>
  );
}

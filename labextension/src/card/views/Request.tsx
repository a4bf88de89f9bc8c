import React, { type ReactNode, useRef, useState } from 'react';

import { AgentError } from '../../connection';
import type { IDecision, IRequest } from '../protocol';
import { hidesCharacters } from '../state/listing';
import { Code, Visible } from './Code';
import { ActionButton, focusCard, Message, TextBox } from './controls';
import { useAction } from './hooks';
import { Outdated } from './Outdated';
import { useServices } from './services';

const CONFLICT = 409;

const REST_OF_TURN = (
  <span title="Approve the rest of this turn">
    Approve the rest<span className="jp-Agent-ifWide"> of this turn</span>
  </span>
);

interface IRequestProps {
  request: IRequest;
  /** Its turn has ended, as after a restart of the server. */
  orphaned?: boolean;
  /** All that would run is the input right above, in plain sight. */
  codeAbove?: boolean;
  /** The server has a decision: this one, or, if `late`, one that was made elsewhere first. */
  onSettled: (late: boolean) => void;
}

function Place({ request: { path, notebook, cells, code } }: { request: IRequest }): JSX.Element {
  const services = useServices();
  const showing = useAction();
  const lines = code.split('\n').length;
  const place = <Visible text={path ?? notebook ?? ''} />;
  return (
    <span className="jp-Agent-place">
      {notebook && !path ? (
        <ActionButton
          look="quiet"
          onClick={() => showing.run(() => services.reveal(notebook, cells[0]))}
        >
          {place}
        </ActionButton>
      ) : (
        <span>{place}</span>
      )}
      {showing.problem ?? (lines > 1 && <span>{lines} lines</span>)}
    </span>
  );
}

/** A pending request, with all that it would do. */
export function Request({ request, orphaned, codeAbove, onSettled }: IRequestProps): JSX.Element {
  const { connection } = useServices();
  const { busy, problem, run } = useAction();
  const [note, setNote] = useState<string | null>(null);
  const box = useRef<HTMLDivElement>(null);
  const { id, kind, title, code, language, before, caution } = request;

  const decide = (decision: IDecision): void =>
    run(async () => {
      focusCard(box.current);
      try {
        await connection.request('POST', `approvals/${id}`, decision);
        onSettled(false);
      } catch (error) {
        if (!(error instanceof AgentError && error.status === CONFLICT)) {
          throw error;
        }
        onSettled(true);
      }
    });
  const button = (label: ReactNode, decision: IDecision, look?: 'primary'): JSX.Element => (
    <ActionButton look={look} busy={busy} onClick={() => decide(decision)}>
      {label}
    </ActionButton>
  );
  const denial: IDecision = { decision: 'deny', note: note?.trim() || undefined };
  const cancel = (): void => {
    focusCard(box.current);
    setNote(null);
  };

  return (
    <div
      ref={box}
      className="jp-Agent-request"
      data-request={id}
      role="group"
      aria-label={`Request: ${title}`}
    >
      <div className="jp-Agent-requestHead">
        <strong>
          <Visible text={title} />
        </strong>
        <Place request={request} />
      </div>
      <Message tone="warn">{caution && <Visible text={caution} />}</Message>
      <Message tone="warn">
        {hidesCharacters(code) && 'This holds invisible characters. Each is shown by its number.'}
      </Message>
      <Outdated request={request} />
      {!codeAbove && (code || before) && <Code code={code} language={language} before={before} />}
      <Message>
        {orphaned && 'The turn that asked was cut off. Approving starts a new one.'}
      </Message>
      {note === null ? (
        <div className="jp-Agent-row">
          {button('Approve', { decision: 'approve' }, 'primary')}
          {kind === 'tool' &&
            !caution &&
            button(REST_OF_TURN, { decision: 'approve', rest_of_turn: true })}
          {button('Deny', denial)}
          {kind === 'tool' && !orphaned && (
            <ActionButton look="quiet" onClick={() => setNote('')}>
              Deny with a note…
            </ActionButton>
          )}
        </div>
      ) : (
        <div className="jp-Agent-row">
          <TextBox
            label="What should the agent do instead?"
            value={note}
            autoFocus
            onChange={setNote}
            onSubmit={() => !busy && decide(denial)}
            onEscape={cancel}
          />
          {button('Deny', denial, 'primary')}
          <ActionButton onClick={cancel}>Cancel</ActionButton>
        </div>
      )}
      <Message tone="error">{problem}</Message>
    </div>
  );
}

interface IRequestsProps {
  requests: readonly IRequest[];
  isOrphaned?: (request: IRequest) => boolean;
  codeAbove?: boolean;
  /** Load the requests anew. The socket may be down, and then brings no news of a decision. */
  refresh: () => Promise<void>;
}

export function Requests({
  requests,
  isOrphaned,
  codeAbove,
  refresh
}: IRequestsProps): JSX.Element {
  const [late, setLate] = useState(false);
  const onSettled = (wasLate: boolean): void => {
    setLate(wasLate);
    void refresh();
  };
  return (
    <>
      {late && (
        <div className="jp-Agent-row jp-Agent-late">
          <Message>That request had already been answered elsewhere, so nothing changed.</Message>
          <ActionButton look="quiet" onClick={() => setLate(false)}>
            Dismiss
          </ActionButton>
        </div>
      )}
      {requests.map(request => (
        <Request
          key={request.id}
          request={request}
          orphaned={isOrphaned?.(request)}
          codeAbove={codeAbove}
          onSettled={onSettled}
        />
      ))}
    </>
  );
}

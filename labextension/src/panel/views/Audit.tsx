import { caretRightIcon } from '@jupyterlab/ui-components';
import React, { memo, type ReactNode, useEffect, useState } from 'react';

import type { IRequest } from '../../card/protocol';
import { gistOf } from '../../card/state/listing';
import { byWhom, capitalised, counted, moment } from '../../card/state/wording';
import { Code, Visible } from '../../card/views/Code';
import { ActionButton, focusCard, Icon, Message } from '../../card/views/controls';
import { useAction, useFeed, useOwnFeed } from '../../card/views/hooks';
import { Phrase, RulePhrase } from '../../card/views/Phrase';
import { Listing, Plan } from '../../card/views/Proposed';
import { useServices } from '../../card/views/services';
import { grouped, History, type IEntry, isFreeRead, namesStarter } from '../state/history';
import { useHost } from './host';
import { nameOf } from './State';

/** The audit keeps this much of a step's code. */
const KEPT = 2000;

const ACTIONS: Record<string, string | undefined> = {
  requested: 'Asked',
  'answer.refused': 'Answer refused',
  'rule.added': 'Rule made',
  'rule.revoked': 'Rule revoked',
  'mode.changed': 'Mode changed'
};

/** The request has the whole of the code, its diff, and any edit. */
function WholeRequest({ id, asked }: { id: string; asked: boolean }): JSX.Element {
  const { connection } = useServices();
  const { problem, run } = useAction();
  const [request, setRequest] = useState<IRequest | null>(null);
  useEffect(
    () => run(() => connection.request<IRequest>('GET', `approvals/${id}`).then(setRequest)),
    [connection, id, run]
  );
  if (!request) {
    return <Message tone="error">{problem}</Message>;
  }
  const { plan, grants, code, before, edited, caution } = request;
  return plan ? (
    <Plan plan={plan} grants={grants} />
  ) : code || before ? (
    <Listing request={{ ...request, code: asked ? code : (edited ?? code) }} />
  ) : (
    <Message>{caution ? <Phrase text={caution} /> : 'It has no code.'}</Message>
  );
}

function Details({ entry: { action, approval, code } }: { entry: IEntry }): JSX.Element {
  if (approval && action !== 'allowed') {
    return <WholeRequest id={approval} asked={action !== 'approved'} />;
  }
  return (
    <>
      <Code code={code!} language="" />
      <Message>
        {code!.length >= KEPT && 'Only the start is kept here. The conversation has all of it.'}
      </Message>
    </>
  );
}

interface IRowProps {
  action: string;
  label: string;
  time: string;
  title: string;
  code?: string | null;
  facts?: (string | null | undefined)[];
  /** What a click unfolds. */
  children?: ReactNode;
}

function Row({ action, label, time, title, code, facts = [], children }: IRowProps): JSX.Element {
  const [open, setOpen] = useState(false);
  const head = (
    <>
      <span>
        <strong>{label}</strong> <RulePhrase text={title} />
      </span>
      {children && <Icon icon={caretRightIcon} />}
    </>
  );
  return (
    <li className="jp-Agent-audited" data-action={action}>
      {children ? (
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          {head}
        </button>
      ) : (
        <div>{head}</div>
      )}
      {code && !open && (
        <div className="jp-Agent-gist">
          <Visible text={gistOf(code)} />
        </div>
      )}
      <div className="jp-Agent-facts">
        <time dateTime={time} title={new Date(time).toLocaleString('en')}>
          {moment(time)}
        </time>
        {facts.map((fact, at) => fact && <RulePhrase key={at} text={fact} />)}
      </div>
      {open && <div className="jp-Agent-auditDetails">{children}</div>}
    </li>
  );
}

const Entry = memo(function Entry({ entry, session }: { entry: IEntry; session?: string }) {
  const { action, time, title, target, reason, approval, code } = entry;
  const why = reason && action === 'denied' ? `“${reason}”` : reason;
  const place = target && !`${title} ${reason}`.includes(target) ? target : null;
  const who = byWhom(entry);
  return (
    <Row
      {...{ action, time, title, code }}
      label={ACTIONS[action] ?? capitalised(action)}
      facts={[who && namesStarter(entry) ? `turn started ${who}` : who, why, place, session]}
    >
      {(approval || code) && <Details entry={entry} />}
    </Row>
  );
});

/** Of one session, or else of all. */
export function Audit({ session }: { session?: string }): JSX.Element {
  const history = useOwnFeed(connection => new History(connection, session), session);
  const { value, failure } = useFeed(history);
  const sessions = useFeed(useHost().model.directory).value?.sessions ?? [];
  const { busy, run } = useAction();
  const names = new Map(sessions.map(one => [one.id, `“${nameOf(one)}”`]));
  const row = (entry: IEntry): JSX.Element => (
    <Entry
      key={entry.seq}
      entry={entry}
      session={session ? undefined : (names.get(entry.session) ?? 'A deleted session')}
    />
  );
  const reads = (group: IEntry[]): JSX.Element => (
    <Row
      key={group.at(-1)!.seq}
      action="allowed"
      label="Allowed"
      time={group[0].time}
      title={counted(group.length, 'read')}
      facts={[group[0].reason]}
    >
      <ul>{group.map(row)}</ul>
    </Row>
  );
  const older = async (): Promise<void> => {
    const button = document.activeElement;
    await history.older();
    if (!history.snapshot.value?.more) {
      focusCard(button);
    }
  };
  return (
    <>
      <ul aria-label="History">
        {grouped(value?.entries ?? []).map(group =>
          isFreeRead(group[0]) && group.length > 1 ? reads(group) : row(group[0])
        )}
      </ul>
      <Message>{value?.entries.length === 0 && 'Nothing has been asked or allowed yet.'}</Message>
      <Message tone="error">{failure}</Message>
      {value?.more && (
        <ActionButton busy={busy} onClick={() => run(older)}>
          Show older
        </ActionButton>
      )}
    </>
  );
}

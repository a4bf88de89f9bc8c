import React from 'react';

import type { IRule, Surface } from '../protocol';
import { spelledOut } from '../state/listing';
import type { Rules } from '../state/rules';
import { byWhom, moment } from '../state/wording';
import { ActionButton, focusCard, Message } from './controls';
import { useAction, useFeed } from './hooks';
import { Phrase, RulePhrase } from './Phrase';

/** The rules in force, each with its way out. */
export function RuleList({ rules, where }: { rules: Rules; where: Surface }): JSX.Element {
  const { value, failure, connected } = useFeed(rules);
  const { busy, problem, run } = useAction();
  const revoke = (rule: IRule): void => {
    focusCard(document.activeElement);
    run(() => rules.revoke(rule, where));
  };
  return (
    <>
      {!!value?.length && (
        <ul className="jp-Agent-rules" aria-label="Rules">
          {value.map(rule => (
            <li key={rule.id}>
              <div>
                <RulePhrase text={rule.text} />
                <div className="jp-Agent-facts">
                  {rule.sessionName && <Phrase text={`“${rule.sessionName}”`} />}
                  <Phrase text={`Made ${byWhom(rule)}`} />
                  <time dateTime={rule.created_at}>{moment(rule.created_at)}</time>
                </div>
              </div>
              <ActionButton
                label={`Revoke: ${spelledOut(rule.text)}`}
                busy={busy}
                onClick={() => revoke(rule)}
              >
                Revoke
              </ActionButton>
            </li>
          ))}
        </ul>
      )}
      <Message tone="error">{problem ?? (connected && failure)}</Message>
    </>
  );
}

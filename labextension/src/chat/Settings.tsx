import React, { type KeyboardEvent, useState } from 'react';

import { ActionButton, Message } from '../card/views/controls';
import { useAction } from '../card/views/hooks';
import { Field } from '../setup/Field';
import type { ISetting, Save } from './protocol';

interface ISettingsProps {
  fields: ISetting[];
  /** The button's words. */
  verb: string;
  primary?: boolean;
  /** Said once it is saved, if nothing else on the screen shows that. */
  done?: string;
  save: Save;
}

function placeholderOf({ secret, set, variable, value }: ISetting): string | undefined {
  if (secret && set) {
    return variable ? value : 'Saved. Paste another to replace it';
  }
  return undefined;
}

/** Only what was typed is sent, so a token is kept without ever being in the page. */
export function Settings({ fields, verb, primary, done, save }: ISettingsProps): JSX.Element {
  const [edits, setEdits] = useState<Record<string, string>>({});
  const [saved, setSaved] = useState(false);
  const { busy, problem, run } = useAction();
  const send = (values: Record<string, string>): void =>
    run(async () => {
      setSaved(false);
      await save(values);
      setEdits(now => Object.fromEntries(Object.entries(now).filter(([k, v]) => values[k] !== v)));
      setSaved(true);
    });
  const submit = (): void => {
    const typed = fields.filter(({ name, secret }) =>
      secret ? edits[name]?.trim() : name in edits
    );
    // The server takes no changes as a wish to reconnect, which only the tokens' button means.
    if (typed.length || fields.some(({ secret }) => secret)) {
      send(Object.fromEntries(typed.map(({ name }) => [name, edits[name]])));
    }
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && !event.nativeEvent.isComposing && !busy) {
      event.preventDefault();
      submit();
    }
  };
  const input = (field: ISetting): JSX.Element => (
    <div key={field.name} onKeyDown={onKeyDown}>
      <Field
        field={field}
        label={field.label}
        hint={field.hint}
        secret={field.secret}
        value={edits[field.name] ?? (field.secret ? '' : field.value)}
        placeholder={placeholderOf(field)}
        onChange={value => {
          setSaved(false);
          setEdits(now => ({ ...now, [field.name]: value }));
        }}
      />
    </div>
  );
  const isExtra = ({ secret, required }: ISetting): boolean => secret && !required;
  return (
    <div className="jp-AgentSetup-form">
      {fields.filter(field => !isExtra(field)).map(input)}
      {fields.filter(isExtra).map(field => (
        <details key={field.name}>
          <summary>
            {field.label} ({field.set ? 'set' : 'optional'})
          </summary>
          {input(field)}
          {field.set && !field.variable && (
            <ActionButton look="quiet" busy={busy} onClick={() => send({ [field.name]: '' })}>
              Remove it
            </ActionButton>
          )}
        </details>
      ))}
      <div className="jp-Agent-row">
        <ActionButton look={primary ? 'primary' : 'plain'} busy={busy} onClick={submit}>
          {verb}
        </ActionButton>
        <span className="jp-AgentSetup-hint" aria-live="polite">
          {saved && done}
        </span>
      </div>
      <Message tone="error">{problem}</Message>
    </div>
  );
}

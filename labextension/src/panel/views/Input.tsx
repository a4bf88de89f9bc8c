import React, { type KeyboardEvent, useEffect, useId, useRef, useState } from 'react';
import { flushSync } from 'react-dom';

import { Icon } from '../../card/views/controls';
import { type IOption, triggerAt } from '../state/completion';
import { distinct, type IDraft } from '../state/drafts';
import { KIND_ICONS } from './Chip';
import { useOptions } from './completion';
import { useHost, useStore } from './host';

interface IMenuProps {
  id: string;
  options: readonly IOption[];
  current: IOption;
  onPick: (option: IOption) => void;
}

function Menu({ id, options, current, onPick }: IMenuProps): JSX.Element {
  useEffect(() => {
    document
      .getElementById(`${id}-${options.indexOf(current)}`)!
      .scrollIntoView({ block: 'nearest' });
  }, [id, options, current]);
  return (
    <ul
      id={id}
      className="jp-Agent-menu"
      role="listbox"
      aria-label="Completions"
      tabIndex={0}
      // The focus stays in the text.
      onMouseDown={event => event.preventDefault()}
    >
      {options.map((option, index) => (
        <li
          key={`${option.kind} ${option.insert}`}
          id={`${id}-${index}`}
          role="option"
          aria-selected={option === current}
          data-kind={option.kind}
          onClick={() => onPick(option)}
        >
          {option.kind !== 'command' && <Icon icon={KIND_ICONS[option.kind]} />}
          <span className="jp-Agent-clipped">{option.label}</span>
          <span className="jp-Agent-gist">{option.detail}</span>
        </li>
      ))}
    </ul>
  );
}

interface IInputProps {
  draft: IDraft;
  notebook: string | null;
  placeholder: string;
  onSubmit: () => void;
}

/** The message's text, with completion of `/` and `@`. */
export function Input({ draft, notebook, placeholder, onSubmit }: IInputProps): JSX.Element {
  const host = useHost();
  const { sendWith } = useStore(host.settings);
  const box = useRef<HTMLTextAreaElement>(null);
  const menu = useId();
  /** Null while no menu is wanted: from Escape, a move of the caret or a blur, until more is typed. */
  const [caret, setCaret] = useState<number | null>(null);
  const [chosen, setChosen] = useState<string>();
  const { text } = draft;
  const trigger = caret === null ? null : triggerAt(text, caret);
  const options = useOptions(trigger, notebook);
  // By its text, so that the choice stays put when slower kinds of option arrive.
  const current: IOption | undefined =
    options.find(({ insert }) => insert === chosen) ?? options[0];

  const pick = ({ insert, attachment }: IOption): void => {
    const head = text.slice(0, trigger!.start) + insert;
    flushSync(() => {
      host.model.write({
        text: head + text.slice(caret!).replace(/^ /, ''),
        attachments: distinct([...draft.attachments, ...(attachment ? [attachment] : [])])
      });
      setCaret(head.length);
    });
    box.current!.setSelectionRange(head.length, head.length);
  };

  /** What a key does, if it is ours. */
  const actionOf = ({
    key,
    shiftKey,
    ctrlKey,
    metaKey,
    altKey
  }: KeyboardEvent): (() => void) | null => {
    const plain = !(shiftKey || ctrlKey || metaKey || altKey);
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (current && plain && step) {
      return () =>
        setChosen(options.at((options.indexOf(current) + step) % options.length)!.insert);
    }
    const typedOut = current?.kind === 'command' && current.insert === `${text} `;
    if (current && plain && (key === 'Tab' || (key === 'Enter' && !typedOut))) {
      return () => pick(current);
    }
    if (key === 'Escape') {
      return current ? () => setCaret(null) : host.leave;
    }
    const sends = ctrlKey || metaKey || shiftKey === (sendWith === 'Shift+Enter');
    return key === 'Enter' && sends ? onSubmit : null;
  };

  return (
    <div className="jp-Agent-textBox" data-text={text}>
      <textarea
        ref={box}
        className="jp-Agent-input"
        rows={1}
        aria-label="Message to the agent"
        aria-autocomplete="list"
        aria-controls={current && menu}
        aria-activedescendant={current && `${menu}-${options.indexOf(current)}`}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => {
          host.model.write({ text: target.value });
          setCaret(target.selectionStart);
          setChosen(undefined);
        }}
        onSelect={() => setCaret(at => (at === box.current!.selectionStart ? at : null))}
        onBlur={() => setCaret(null)}
        onKeyDown={event => {
          const action = event.nativeEvent.isComposing ? null : actionOf(event);
          if (action) {
            event.preventDefault();
            event.stopPropagation();
            action();
          }
        }}
      />
      {current && <Menu id={menu} options={options} current={current} onPick={pick} />}
    </div>
  );
}

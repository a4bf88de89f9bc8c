import { Clipboard } from '@jupyterlab/apputils';
import { Button, type LabIcon } from '@jupyterlab/ui-components';
import React, { type KeyboardEvent, type ReactNode } from 'react';

/** Keep keys from Lab's shortcuts, which would move, run or delete cells. Save still works. */
export function keepKeys(event: KeyboardEvent): void {
  if (!((event.ctrlKey || event.metaKey) && event.key === 's')) {
    event.stopPropagation();
  }
}

/** Lab's way of copying takes the focus, which this gives back. */
export function copyText(text: string): void {
  const focused = document.activeElement as HTMLElement;
  Clipboard.copyToSystem(text);
  focused.focus({ preventScroll: true });
}

/** For an area that scrolls, so that the keyboard can scroll it. */
export const scrollable = {
  tabIndex: 0,
  onKeyDown: (event: KeyboardEvent): void => {
    if (/^(Arrow|Page|Home|End)/.test(event.key)) {
      event.stopPropagation();
    }
  }
};

export function Icon({ icon }: { icon: LabIcon }): JSX.Element {
  return (
    <span className="jp-Agent-icon" aria-hidden>
      <icon.react tag="span" />
    </span>
  );
}

interface IActionButtonProps {
  look?: 'primary' | 'plain' | 'quiet';
  icon?: LabIcon;
  title?: string;
  /** A busy button ignores clicks, but unlike a disabled one it keeps the focus. */
  busy?: boolean;
  name?: string;
  /** For a screen reader, if the words are the same as a neighbour's. */
  label?: string;
  expanded?: boolean;
  onClick: () => void;
  children: ReactNode;
}

export function ActionButton(props: IActionButtonProps): JSX.Element {
  const {
    look = 'plain',
    icon,
    title,
    busy = false,
    name,
    label,
    expanded,
    onClick,
    children
  } = props;
  return (
    <Button
      type="button"
      className={`jp-Agent-button jp-mod-${look}`}
      title={title}
      name={name}
      aria-label={label}
      aria-expanded={expanded}
      aria-disabled={busy}
      // The second half of a double click could land on a request that nobody has read.
      onClick={event => !busy && event.detail < 2 && onClick()}
    >
      {icon && <Icon icon={icon} />}
      {children}
    </Button>
  );
}

interface IMessageProps {
  tone?: 'info' | 'warn' | 'error';
  children: ReactNode;
}

/** A sentence to the user. It takes no room while there is nothing to say. */
export function Message({ tone = 'info', children }: IMessageProps): JSX.Element | null {
  return children ? (
    <div className={`jp-Agent-message jp-mod-${tone}`} role={tone === 'info' ? 'note' : 'alert'}>
      {children}
    </div>
  ) : null;
}

interface ITextBoxProps {
  label: string;
  placeholder?: string;
  value: string;
  autoFocus?: boolean;
  onChange: (value: string) => void;
  onSubmit: () => void;
  onEscape?: () => void;
}

/** It grows with its text. Enter submits, and Shift+Enter breaks the line. */
export function TextBox(props: ITextBoxProps): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    keepKeys(event);
    if (event.nativeEvent.isComposing) {
      return;
    }
    if (event.key === 'Enter' && !event.shiftKey) {
      event.preventDefault();
      props.onSubmit();
    } else if (event.key === 'Escape') {
      (props.onEscape ?? (() => focusCard(event.currentTarget)))();
    }
  };
  return (
    <div className="jp-Agent-textBox" data-text={props.value}>
      <textarea
        rows={1}
        aria-label={props.label}
        placeholder={props.placeholder ?? props.label}
        value={props.value}
        autoFocus={props.autoFocus}
        onChange={event => props.onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}

/** Give the focus to the card or panel around a control that is about to go, so that it is not lost. */
export function focusCard(control: Element | null): void {
  control?.closest<HTMLElement>('.jp-Agent-card, .jp-Agent-panel')?.focus({ preventScroll: true });
}

import React, { useId } from 'react';

import type { IField } from './protocol';

interface IFieldProps {
  label: string;
  field: IField;
  value: string;
  placeholder?: string;
  hint?: string;
  secret?: boolean;
  /** With these, the field is a list to choose from. */
  choices?: string[];
  onChange: (value: string) => void;
}

export function Field(props: IFieldProps): JSX.Element {
  const { label, field, value, placeholder, secret, choices, onChange } = props;
  const id = useId();
  const hint = field.variable ? (
    <>
      Fixed by <code>{field.variable}</code> in the server’s environment.
    </>
  ) : (
    props.hint
  );
  const describedBy = hint ? `${id}-hint` : undefined;
  const shared = { id, value, className: 'jp-Agent-field', 'aria-describedby': describedBy };
  return (
    <div className="jp-AgentSetup-field">
      <label htmlFor={id}>{label}</label>
      {choices?.length && !field.variable ? (
        <select {...shared} onChange={event => onChange(event.target.value)}>
          {[...new Set([...choices, value])].map(choice => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          {...shared}
          type={secret ? 'password' : 'text'}
          // For "off", a browser would still fill in the password of Jupyter's own login.
          autoComplete={secret ? 'new-password' : 'off'}
          autoCapitalize="off"
          spellCheck={false}
          readOnly={Boolean(field.variable)}
          placeholder={placeholder}
          onChange={event => onChange(event.target.value)}
        />
      )}
      {hint && (
        <div className="jp-AgentSetup-hint" id={`${id}-hint`}>
          {hint}
        </div>
      )}
    </div>
  );
}
